// The DAGs of the translation's lane and of the naive one.
import { getOrCreate, perObject } from "../collections";
import type { Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { eventPartitions } from "../plan/events";
import { plannedDagsOf } from "../plan/definitions";
import type { PlannedDag, PlannedTask, Row } from "../plan/types";
import { DEFAULT_MAX_ACTIVE_RUNS, type DagDescription, type TaskDescription } from "./airflow/description";
import type { Trigger } from "./dagster/triggers";

/** Where a trigger's runs show: in the runs of these DAGs, or with `asset`, in the task of theirs that updates it. */
export interface Probe {
  readonly dagIds: readonly string[];
  readonly asset?: Key;
}

export interface Lane {
  readonly dags: readonly DagDescription[];
  /** A trigger without one does not have this lane. */
  readonly probes: ReadonlyMap<Trigger, Probe>;
}

function assetsOfTask({ work }: PlannedTask): Key[] {
  if (work.kind !== "computation") return [];
  return [...work.assets.map(({ key }) => key), ...work.fused.flatMap(({ outputs }) => [...outputs.values()])];
}

function lengthOf({ work }: PlannedTask): number {
  if (work.kind === "computation") return work.assets.length > 0 ? 1 + work.fused.length : 0;
  return work.kind === "op-job" ? 1 : 0;
}

/** What a run status sensor starts is left out, as it is from Dagster's lane. */
function startsOf({ work }: PlannedTask, dag: PlannedDag): string[] {
  if (work.kind === "start-dag") return [work.dagId];
  return work.kind === "requests" && work.trigger === dag.trigger ? [...work.targets.values()] : [];
}

function describePlanned(dag: PlannedDag, { plan, settings }: Analysis): DagDescription {
  const tasks = new Map<string, TaskDescription>();
  for (const task of dag.tasks) {
    const { work } = task;
    const assets = work.kind === "computation" ? work.assets : [];
    const partitioned = new Set(
      assets.filter((asset) => asset.partitions).map(({ key }) => plan.airflowAsset(key).uri),
    );
    tasks.set(task.id, {
      after: task.after.flatMap((id) => tasks.get(id) ?? []),
      assets: assetsOfTask(task),
      length: lengthOf(task),
      starts: startsOf(task, dag),
      outlets: task.outlets.map(({ uri }) => ({
        uri,
        addsKeys:
          eventPartitions(dag, work.kind === "signal" || partitioned.has(uri), settings.airflowVersion) !== undefined,
      })),
    });
  }
  const { id, schedule, keys, guards, catchupFrom, maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS } = dag;
  const timing = {
    startDate: catchupFrom ?? dag.startDate,
    endDate: dag.endDate,
    catchup: catchupFrom !== undefined,
    airflowVersion: settings.airflowVersion,
  };
  return { id, schedule, keys, guards, timing, maxActiveRuns, tasks: [...tasks.values()] };
}

const descriptionsIn = perObject((_: Analysis) => new Map<PlannedDag | Row, DagDescription>());

/** Describes a translation's DAG, or a row's look-alike, once for all simulations: it can have thousands of tasks. */
function describeOnce(source: PlannedDag | Row, analysis: Analysis, describe: () => DagDescription): DagDescription {
  return getOrCreate(descriptionsIn(analysis), source, describe);
}

function plannedProbe(trigger: Trigger): Probe {
  const { row } = trigger;
  if (trigger.kind !== "condition") return { dagIds: row.dag ? [row.dag.id] : [] };
  // Each branch of a condition can have a DAG of its own.
  return { dagIds: plannedDagsOf(row).map(({ id }) => id), asset: trigger.node.key };
}

export function translationLane(group: readonly Trigger[], analysis: Analysis): Lane {
  const dags = new Set(group.flatMap(({ row }) => plannedDagsOf(row)));
  return {
    dags: [...dags].map((dag) =>
      describeOnce(dag, analysis, () => ({ ...describePlanned(dag, analysis), plannedAt: analysis.now })),
    ),
    probes: new Map(group.map((trigger) => [trigger, plannedProbe(trigger)])),
  };
}

/** Every trigger that has a look-alike gets it, with no guard and Airflow's default limit on runs. */
export function naiveLane(group: readonly Trigger[], translation: Lane, analysis: Analysis): Lane {
  const dags = new Map(translation.dags.map((dag) => [dag.id, dag]));
  const probes = new Map<Trigger, Probe>();
  const mainDags = new Set(group.map(({ row }) => row.dag));
  for (const trigger of group) {
    const { dag, naive } = trigger.row;
    if (!dag || !naive) continue;
    const { schedule, catchupFrom } = naive;
    const lookAlike = {
      ...dag,
      schedule,
      catchupFrom,
      guards: [],
      maxActiveRuns: undefined,
      startDate: undefined,
      endDate: undefined,
    };
    dags.set(
      dag.id,
      describeOnce(trigger.row, analysis, () => describePlanned(lookAlike, analysis)),
    );
    // The look-alike is one DAG, where the translation may need several.
    const extras = trigger.kind === "condition" ? trigger.row.companions : [];
    for (const extra of extras) if (!mainDags.has(extra)) dags.delete(extra.id);
    probes.set(trigger, plannedProbe(trigger));
  }
  return { dags: [...dags.values()], probes };
}

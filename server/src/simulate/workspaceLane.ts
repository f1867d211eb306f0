// The DAGs that are really in the workspace. Where a trigger has none yet, its translation stands in.
import { plannedDagsOf } from "../plan/definitions";
import { getOrCreate, inDependencyOrder, perObject } from "../collections";
import type { AirflowDag, AirflowProject, AirflowTask } from "../airflow/model";
import type { Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { behaviourOf } from "../plan/compare/behaviour";
import { assetsAwaitedBy } from "../plan/expressions";
import { DEFAULT_MAX_ACTIVE_RUNS, type DagDescription, type TaskDescription } from "./airflow/description";
import type { Trigger } from "./dagster/triggers";
import type { Lane, Probe } from "./lanes";

export interface WorkspaceLane extends Lane {
  /** Why a trigger's own DAG is left out. */
  readonly unreadable: ReadonlyMap<Trigger, string>;
}

/** A task with outlets takes the assumed run time, and any other none. `planned` is the planned DAG of the same id. */
function describeReal(
  dag: AirflowDag,
  planned: DagDescription | undefined,
  keysByUri: ReadonlyMap<string, Key>,
  analysis: Analysis,
): DagDescription {
  const { schedule, guards, keys, tasks: steps } = behaviourOf(dag, analysis);
  const behaviours = new Map(steps.map((step) => [step.task, step]));
  const plannedOutlets = new Map(
    planned?.tasks.flatMap(({ outlets, length }) =>
      outlets.map((outlet) => [outlet.uri, { ...outlet, length }] as const),
    ),
  );
  const tasks = new Map<AirflowTask, TaskDescription>();
  for (const task of inDependencyOrder(dag.tasks, ({ upstream }) => upstream).ordered) {
    const { outlets = [], starts = [] } = behaviours.get(task) ?? {};
    const uris = outlets.map(({ uri }) => uri);
    tasks.set(task, {
      after: [...task.upstream].flatMap((each) => tasks.get(each) ?? []),
      assets: uris.flatMap((uri) => keysByUri.get(uri) ?? []),
      length: uris[0] === undefined ? 0 : (plannedOutlets.get(uris[0])?.length ?? 1),
      starts,
      outlets: uris.map((uri) => ({
        uri,
        addsKeys: keys.kind !== "none" && (plannedOutlets.get(uri)?.addsKeys ?? true),
      })),
    });
  }
  // A launcher names its targets inside the user's function, where they cannot be seen.
  const seen = new Set([...tasks.values()].flatMap(({ starts }) => starts));
  const launches =
    seen.size > 0
      ? []
      : (planned?.tasks.filter(({ starts, outlets }) => starts.length > 0 && outlets.length === 0) ?? []);
  const { id, timing, maxActiveRuns = DEFAULT_MAX_ACTIVE_RUNS } = dag;
  return { id, schedule, keys, guards, timing, maxActiveRuns, tasks: [...tasks.values(), ...launches] };
}

function probeOf(trigger: Trigger, matched: readonly DagDescription[]): Probe {
  const named = matched.filter(({ id }) => id === trigger.row.dag?.id);
  const asset = trigger.kind === "condition" ? trigger.node.key : undefined;
  const producing = matched.filter(({ tasks }) => tasks.some(({ assets }) => asset && assets.includes(asset)));
  if (producing.length > 0) return { dagIds: producing.map(({ id }) => id), asset };
  const companions = new Set(trigger.row.companions.map(({ id }) => id));
  return { dagIds: (named.length > 0 ? named : matched.filter(({ id }) => !companions.has(id))).map(({ id }) => id) };
}

const dagsById = perObject(({ dags }: AirflowProject) => new Map(dags.map((dag) => [dag.id, dag])));

export function workspaceLane(group: readonly Trigger[], translation: Lane, analysis: Analysis): WorkspaceLane {
  const { airflow, comparison, plan } = analysis;
  const probes = new Map<Trigger, Probe>();
  const unreadable = new Map<Trigger, string>();
  if (airflow.dags.length === 0) return { dags: [], probes, unreadable };

  const uriOf = (key: Key): string => plan.airflowAsset(key).uri;
  const nodes = group.flatMap(({ watches, updates }) => [...watches, ...updates]);
  const keysByUri = new Map(nodes.map(({ key }) => [uriOf(key), key]));
  const planned = new Map(translation.dags.map((dag) => [dag.id, dag]));
  const described = new Map<AirflowDag, DagDescription>();
  const describe = (dag: AirflowDag): DagDescription =>
    getOrCreate(described, dag, () => describeReal(dag, planned.get(dag.id), keysByUri, analysis));

  const real = new Set<AirflowDag>();
  const standIns = new Map(planned);
  for (const trigger of group) {
    const { dags } = comparison.matchOf(trigger.row);
    const [reason] = dags
      .map(describe)
      .flatMap(({ schedule }) => (schedule.kind === "unfinished" ? schedule.reason : []));
    if (reason) unreadable.set(trigger, `Its DAG in the workspace is not simulated: ${reason}.`);
    if (reason || dags.length === 0) continue;
    probes.set(trigger, probeOf(trigger, dags.map(describe)));
    for (const dag of dags) real.add(dag);
    for (const { id } of plannedDagsOf(trigger.row)) {
      standIns.delete(id);
      const namesake = dagsById(airflow).get(id);
      if (namesake) real.add(namesake);
    }
  }

  // A real DAG may wait on assets that Dagster's trigger does not. Whatever produces those runs too.
  const producersFor = (dag: AirflowDag): AirflowDag[] => {
    const { schedule, guards } = describe(dag);
    const guarded = guards.flatMap((guard) => ("deps" in guard ? guard.deps.map(({ asset }) => asset) : []));
    return [...assetsAwaitedBy(schedule), ...guarded]
      .filter(({ uri }) => !keysByUri.has(uri))
      .flatMap(({ uri }) => airflow.assets.get(uri)?.places ?? [])
      .flatMap((place) => (place.role === "produces" && place.dag) || []);
  };
  for (const dag of inDependencyOrder(real, producersFor).ordered) standIns.set(dag.id, describe(dag));
  return { dags: [...standIns.values()], probes, unreadable };
}

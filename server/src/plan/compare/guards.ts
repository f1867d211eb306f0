/** Holds the tasks that lead a DAG against the guards that were planned. */
import type { AirflowDag, AirflowProject, AirflowTask } from "../../airflow/model";
import { textArgument } from "../../airflow/origin";
import { helperOf } from "../../airflow/read/generated";
import { type Gate, gateOf, isExternalSensor, triggerRuleOf } from "../../airflow/tasks/gates";
import { producersOf } from "../../airflow/tasks/outletKeys";
import type { AirflowAsset, Guard, GuardedDep, PlannedDag } from "../types";
import { assetsOf } from "./behaviour";
import { generatedGuard, isSame } from "./helpers";
import { isGenerated } from "./staleness";
import { tickSensorFaults } from "./tickSensors";
import type { Difference, Sides } from "./types";
import { namesText } from "./wording";
import { listOf } from "../words";

interface Leader extends Gate {
  /** Set for a generated guard, whose arguments say exactly what it does. */
  readonly guard: Guard | undefined;
}

function depsOf(guard: Guard): readonly GuardedDep[] {
  if ("dep" in guard) return [guard.dep];
  return "deps" in guard ? guard.deps : [];
}

/** The gates that every task with one of the planned outlets has to pass. */
function leadersOf(project: AirflowProject, planned: PlannedDag, dag: AirflowDag): Leader[] {
  const uris = new Set(planned.tasks.flatMap(({ outlets }) => outlets.map(({ uri }) => uri)));
  const producers = dag.tasks.filter(({ outlets }) => assetsOf(project, outlets).some(({ uri }) => uris.has(uri)));
  const work = producers.length > 0 ? producers : dag.tasks.filter(({ downstream }) => downstream.size === 0);
  const gates = dag.tasks.flatMap((task) => gateOf(task) ?? []);
  // A task that follows one of the work's tasks cannot come before them all.
  const later = heldBy(work.flatMap(({ downstream }) => [...downstream]));
  return gates.flatMap((gate) => {
    if (later.has(gate.task)) return [];
    const held = heldBy([gate.task]);
    const made = helperOf(gate.task.fn);
    return work.every((task) => held.has(task)) ? [{ ...gate, guard: made && generatedGuard(project, dag, made) }] : [];
  });
}

/** These tasks, and those that do not run if they are skipped. */
function heldBy(tasks: readonly AirflowTask[]): Set<AirflowTask> {
  const held = new Set(tasks);
  const runsAnyway = (task: AirflowTask): boolean =>
    /^(all_done\w*|always|none_failed|all_skipped|(one|all)_failed)$/.test(triggerRuleOf(task));
  for (const task of held) for (const next of task.downstream) if (!runsAnyway(next)) held.add(next);
  return held;
}

export function guardDifferences(
  sides: Pick<Sides, "airflow" | "now">,
  planned: PlannedDag,
  dag: AirflowDag,
): Difference[] {
  const project = sides.airflow;
  const isGuard = (task: AirflowTask): boolean => helperOf(task.fn)?.helper.startsWith("gates.") === true;
  if (planned.guards.length === 0 && !dag.tasks.some(isGuard)) return [];
  const leaders = leadersOf(project, planned, dag);
  const unplanned = leaders
    .filter(({ guard }) => guard && !planned.guards.some(({ kind }) => kind === guard.kind))
    .map(({ task }): Difference => {
      const text = `${task.id} holds back runs that Dagster starts.`;
      return { rule: "translation-mismatch", aspect: "guard", dag, span: placeIn(dag, task), text };
    });
  // A guard that only saves a repeated run is not asked of a hand-written DAG: `a | b` alone is the usual translation.
  const isOptional = (guard: Guard): boolean =>
    guard.kind === "not-run-together" && guard.dagIds.every((id) => guard.detours?.includes(id));
  const needed = isGenerated(dag) ? planned.guards : planned.guards.filter((guard) => !isOptional(guard));
  return [...needed.flatMap((guard) => differenceFor(sides, guard, leaders, dag) ?? []), ...unplanned];
}

/** Where the DAG's own file makes a task, which may be a call to a helper. */
export function placeIn(dag: AirflowDag, task: AirflowTask): Difference["span"] {
  const places = [...task.origin.callers, task.origin.name];
  return places.findLast(({ unit }) => unit.file === dag.origin.call.unit.file) ?? task.origin.name;
}

function differenceFor(
  sides: Pick<Sides, "airflow" | "now">,
  guard: Guard,
  leaders: Leader[],
  dag: AirflowDag,
): Difference | undefined {
  const rule = guard.kind === "updated-since-tick" ? "on-cron-inversion" : "translation-mismatch";
  const covers = (leader: Leader, dep?: GuardedDep): boolean =>
    leader.guard ? generatedCovers(guard, leader, dep) : handWrittenCovers(sides.airflow, guard, leader, dep);
  const deps = depsOf(guard);
  const sensors = leaders.filter(
    ({ guard, waits, readsEvents, task }) => !guard && waits && (readsEvents || isExternalSensor(task)),
  );
  const faults = new Map(
    guard.kind === "updated-since-tick" ? sensors.map((each) => [each, tickSensorFaults(sides, dag, each, deps)]) : [],
  );
  const faultOf = (leader: Leader, { asset }: GuardedDep): string | undefined => faults.get(leader)?.get(asset.uri);
  const uncovered = deps.filter((dep) => !leaders.some((leader) => covers(leader, dep) && !faultOf(leader, dep)));
  if (deps.length > 0 ? uncovered.length === 0 : leaders.some((leader) => covers(leader))) return undefined;

  const wanted = purposeOf(
    guard,
    uncovered.map(({ asset }) => asset),
  );
  const [missed] = uncovered;
  const faulty = missed && leaders.find((leader) => covers(leader, missed));
  if (faulty) {
    const text = `Dagster ${wanted}; ${faulty.task.id} ${faultOf(faulty, missed)}.`;
    return { rule, aspect: "guard", dag, span: placeIn(dag, faulty.task), text };
  }
  const near = leaders.find((leader) =>
    leader.guard ? leader.guard.kind === guard.kind : deps.length > 0 && leader.readsEvents && !hasGroups(guard),
  );
  if (near) {
    const text = `Dagster ${wanted}; ${near.task.id} ${shortcomingOf(near, guard)}.`;
    return { rule, aspect: "guard", dag, span: placeIn(dag, near.task), text };
  }
  const opaque = leaders.find(
    (leader) => !leader.guard && (leader.waits || leader.task.outlets.length === 0) && !isExternalSensor(leader.task),
  );
  const text = opaque
    ? `Dagster ${wanted}; whether ${opaque.task.id} does the same cannot be read from source.`
    : `Dagster ${wanted}; this DAG does not.`;
  return { rule: opaque ? undefined : rule, aspect: "guard", dag, span: dag.scheduleSpan, text };
}

function generatedCovers(wanted: Guard, { guard, readsEvents }: Leader, dep: GuardedDep | undefined): boolean {
  const settings = (each: Guard): object => {
    const partitions = each.kind === "latest-window" && { ...each.partitions, kind: "time" };
    return { ...each, partitions, deps: undefined, dep: undefined, onTimeout: undefined, detours: undefined };
  };
  if (!guard || !isSame(settings(guard), settings(wanted))) return false;
  return (
    !dep ||
    (readsEvents && depsOf(guard).some((other) => other.asset.uri === dep.asset.uri && isSame(other.keys, dep.keys)))
  );
}

function handWrittenCovers(project: AirflowProject, guard: Guard, gate: Gate, dep: GuardedDep | undefined): boolean {
  if (guard.kind === "not-run-together") return gate.readsSources;
  if (hasGroups(guard)) return false;
  if (!dep) return gate.readsKey && (gate.readsClock || gate.readsRunTime);
  if (guard.kind === "updated-since-tick" && awaitsProducer(project, gate.task, dep.asset)) return true;
  const inlets = assetsOf(project, gate.task.inlets);
  if (!gate.readsEvents || !inlets.some(({ uri }) => uri === dep.asset.uri)) return false;
  if ((gate.passesOnAny && inlets.length > 1) || (dep.keys && !gate.readsKey)) return false;
  if (guard.kind === "deps-present" || guard.kind === "still-missing") return true;
  return gate.waits && (guard.kind === "earlier-keys" || gate.readsRunTime);
}

/** Which groups of deps a hand-written sensor settles for cannot be read. */
function hasGroups(guard: Guard): boolean {
  return guard.kind === "updated-since-tick" && guard.enough !== undefined;
}

function awaitsProducer(project: AirflowProject, task: AirflowTask, { uri }: AirflowAsset): boolean {
  const awaited = isExternalSensor(task) && textArgument(task, "external_dag_id");
  return producersOf(project.assets.get(uri)).some(({ dag }) => dag.id === awaited);
}

function purposeOf(guard: Guard, assets: readonly AirflowAsset[]): string {
  switch (guard.kind) {
    case "updated-since-tick":
      return `waits after each tick until ${namesText(assets)} ${assets.length > 1 ? "have" : "has"} updated`;
    case "deps-present":
      return `does not run while ${namesText(assets, "or")} is missing`;
    case "earlier-keys":
      return `holds each key until the earlier keys of ${namesText(assets)} are there`;
    case "still-missing":
      return `runs only while ${namesText(assets)} is missing`;
    case "latest-window":
      return "runs only the latest partition, and ignores updates to older ones";
    case "not-run-together":
      return `does not run again after ${listOf(guard.dagIds, "or")} has built this asset along with its upstream`;
  }
}

function shortcomingOf(leader: Leader, guard: Guard): string {
  if (leader.guard) return "is set up for other assets, partitions or ticks";
  if (leader.passesOnAny) return "passes as soon as one of them has";
  if ((guard.kind === "updated-since-tick" || guard.kind === "earlier-keys") && !leader.waits)
    return "looks once and does not wait";
  if (guard.kind === "updated-since-tick" && !leader.readsRunTime) return "does not compare with this run's tick";
  return depsOf(guard).some(({ keys }) => keys) && !leader.readsKey
    ? "ignores partition keys"
    : "does not look at that";
}

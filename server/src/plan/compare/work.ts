/** Holds what a DAG's runs do against the plan: its assets, their order, its watchdogs, relays and callbacks. */
import { addTo } from "../../collections";
import { awaitedBy } from "../../airflow/conditions";
import type { AirflowDag, AirflowProject, AirflowTask } from "../../airflow/model";
import { functionOf } from "../../airflow/objects/decorators";
import { given, itemsOf } from "../../airflow/origin";
import { helperOf } from "../../airflow/read/generated";
import { isOperator, taskCode } from "../../airflow/tasks/code";
import { checksStaleness, durationsIn, gateOf, ignoresFailures } from "../../airflow/tasks/gates";
import type { Graph, GraphNode, Sensor } from "../../dagster/model";
import { cronScheduleOf, shortestGap } from "../../time";
import { SECOND } from "../../zones";
import type { AirflowAsset, PlannedDag, PlannedTask, TaskWork, Watch } from "../types";
import { assetsOf, dagsStartedBy } from "./behaviour";
import { feedersOf, hasWork, isPlaceholder } from "./bodies";
import { placeIn } from "./guards";
import { generatedFreshness, isSame } from "./helpers";
import { isGenerated } from "./staleness";
import type { Difference } from "./types";
import { duration, listOf } from "../words";

export interface Placed {
  readonly dag: AirflowDag;
  readonly task: AirflowTask;
}

/** The tasks of some DAGs, by what they update and what they are called. */
export class TaskIndex {
  private readonly byUri = new Map<string, Placed[]>();
  private readonly byName = new Map<string, Placed[]>();
  readonly all: Placed[];
  /** By name. */
  readonly outlets = new Map<string, AirflowAsset>();

  constructor(
    private readonly project: AirflowProject,
    dags: readonly AirflowDag[],
  ) {
    this.all = dags.flatMap((dag) => dag.tasks.map((task) => ({ dag, task })));
    for (const placed of this.all) {
      const { id, fn, outlets } = placed.task;
      for (const name of new Set([id, ...id.split("."), fn?.name ?? id])) addTo(this.byName, name, placed);
      for (const asset of assetsOf(project, outlets)) {
        addTo(this.byUri, asset.uri, placed);
        this.outlets.set(asset.name, asset);
      }
    }
  }

  updating({ uri }: Pick<AirflowAsset, "uri">): readonly Placed[] {
    return this.byUri.get(uri) ?? [];
  }

  named(name: string): readonly Placed[] {
    return this.byName.get(name) ?? [];
  }

  watching({ uri }: AirflowAsset): Placed[] {
    return this.all.filter(
      ({ task }) => assetsOf(this.project, task.inlets).some((inlet) => inlet.uri === uri) && checksStaleness(task),
    );
  }

  /** The tasks that do the work of a planned one. */
  doing({ id, outlets }: PlannedTask): Placed[] {
    return [...new Set([...this.named(id), ...outlets.flatMap((asset) => this.updating(asset))])];
  }
}

interface Work {
  readonly project: AirflowProject;
  readonly planned: PlannedDag;
  /** The DAG that its trigger starts. */
  readonly dag: AirflowDag;
  readonly tasks: TaskIndex;
  /** The ids that a planned DAG goes by in the workspace. */
  idsOf(plannedId: string): readonly string[];
  readonly now: number;
}

export function workDifferences(work: Work): Difference[] {
  const { planned, dag } = work;
  const byId = new Map(planned.tasks.map((task) => [task.id, task]));
  return [
    ...planned.tasks.flatMap((task) => taskDifferences(work, task)),
    ...planned.tasks.flatMap((task) => task.after.flatMap((id) => orderDifference(work, byId.get(id), task) ?? [])),
    ...planned.tasks.flatMap((task) => repetitionOf(work, task) ?? []),
    ...planned.tasks.flatMap((task) => bodyDifferences(work, task)),
    ...planned.callbacks.flatMap((sensor) => callbackDifference(dag, sensor) ?? []),
  ];
}

function differs(dag: AirflowDag, text: string, more: Partial<Difference> = {}): Difference {
  return { rule: "translation-mismatch", aspect: "work", dag, span: dag.origin.name, text, ...more };
}

function secondsBetweenRuns({ schedule }: AirflowDag, now: number): number {
  if (schedule.kind !== "time") return 0;
  const { timetable } = schedule;
  return (
    (timetable.kind === "delta" ? timetable.every : shortestGap("airflow", cronScheduleOf(timetable), now)) / SECOND
  );
}

function callbackDifference(dag: AirflowDag, sensor: Sensor): Difference | undefined {
  const status = sensor.monitoredRuns?.status.toLowerCase();
  const callbacks = [dag.origin, ...dag.tasks]
    .flatMap((owner) => given(owner, `on_${status}_callback`) ?? [])
    .flatMap(itemsOf)
    .filter(({ value }) => helperOf(functionOf(value))?.helper !== "steps.hook");
  const names = callbacks.map(({ value }) =>
    helperOf(functionOf(helperOf(functionOf(value))?.argument("evaluate")))?.argument("name"),
  );
  // Any callback that someone has written may be the one.
  if (names.includes(undefined) || (names.includes(sensor.name) && sensor.jobs.length === 0)) return undefined;
  const isUnfinished = !sensor.fn || sensor.jobs.length > 0 || (status !== "success" && status !== "failure");
  const text = `In Dagster ${sensor.name} reacts to these runs; no callback of ${dag.id} does the same.`;
  return differs(dag, text, { sensor, isUnfinished, ...(isUnfinished && { rule: undefined }) });
}

function taskDifferences(context: Work, task: PlannedTask): Difference[] {
  const { planned, dag, tasks, idsOf } = context;
  const { work } = task;
  if (work.kind === "unfinished" || (work.kind === "op-job" && work.job.graph?.nodes.length === 0)) return [];
  if (work.kind === "watch") return watchDifferences(work.watch, context);
  if (work.kind === "requests" && tasks.all.length > 0) return requestDifferences(work, context);
  if (work.kind === "start-dag") {
    const ids = idsOf(work.dagId);
    const starts = tasks.all.some((placed) => dagsStartedBy(placed.task).some((id) => ids.includes(id)));
    return starts ? [] : [differs(dag, `Each run has to start ${work.dagId}; no task of this DAG does.`)];
  }
  // A task that cannot be read may be the one that is missing.
  const isOpaque = tasks.all.some(({ task: { outlets } }) => outlets.some(({ target }) => target.kind === "unknown"));
  const rule = isOpaque || dag.doubts.length > 0 ? undefined : "translation-mismatch";
  if (task.outlets.length === 0) {
    const isNamed = tasks.named(task.id).length > 0 || checksOf(task).some((name) => tasks.named(name).length > 0);
    if (isNamed || (work.kind !== "computation" && tasks.all.length > 0)) return [];
    return [
      differs(dag, `Dagster also runs ${task.id} in ${planned.id}; this DAG has no task of that name.`, { rule }),
    ];
  }
  return task.outlets
    .filter((asset) => tasks.updating(asset).length === 0)
    .map((asset) => {
      const namesake = tasks.outlets.get(asset.name);
      if (!namesake)
        return differs(dag, `Dagster updates ${asset.name} here; no task of this DAG has ${asset.uri} as an outlet.`, {
          asset,
          rule,
        });
      const [placed = { dag, task: undefined }] = tasks.updating(namesake);
      const text = `Dagster's ${asset.name} is ${asset.uri}; this DAG updates ${namesake.uri}. If that is meant, put it in the uris setting.`;
      return differs(placed.dag, text, {
        asset,
        span: placed.task ? placeIn(placed.dag, placed.task) : dag.origin.name,
      });
    });
}

/** Two DAGs of one deployment that each do all of a task's work, each time that Dagster does it once. */
function repetitionOf({ project, tasks }: Work, task: PlannedTask): Difference | undefined {
  const { id, work, outlets } = task;
  const [asset] = outlets;
  const firstOp = work.kind === "op-job" ? work.job.graph?.nodes[0] : undefined;
  const doing = asset && work.kind === "computation" ? tasks.updating(asset) : firstOp && tasks.named(firstOp.name);
  const [first, ...others] = (doing ?? []).map(({ dag }) => dag).filter(({ schedule }) => schedule.kind !== "manual");
  const deploymentOf = ({ path }: AirflowDag): string | undefined => project.files.get(path)?.deployment;
  const second = first && others.find((dag) => dag.id !== first.id && deploymentOf(dag) === deploymentOf(first));
  return second && differs(second, `Dagster runs ${id} once; both ${first.id} and this DAG run it.`, { task });
}

function bodyDifferences(work: Work, task: PlannedTask): Difference[] {
  const { dag, tasks } = work;
  const graph = task.work.kind === "op-job" ? task.work.job.graph : undefined;
  const body = task.work.kind === "computation" ? task.work.computation.body : graph;
  const doing = graph ? tasks.all : tasks.doing(task);
  const [first] = doing;
  if (!body || !first) return [];
  if (!doing.every((placed) => isPlaceholder(placed.task)) || !hasWork(body))
    return graph && dag.doubts.length === 0 ? opDifferences(work, graph) : [];
  const text = `${first.task.id} does nothing, and in Dagster ${task.id} has work to do.`;
  return [differs(first.dag, text, { rule: undefined, isUnfinished: true, task })];
}

/** Ops are told by their names. A task with another name may do the work of any of them. */
function opDifferences({ dag, tasks }: Work, { nodes }: Graph): Difference[] {
  const tasksOf = ({ name, definition }: GraphNode): readonly Placed[] =>
    tasks.named(name).length > 0 ? tasks.named(name) : tasks.named(definition.name);
  const byName = new Map(nodes.map((node) => [node.name, tasksOf(node)]));
  const named = new Set([...byName.values()].flat());
  const hasOthers = tasks.all.some((each) => !named.has(each) && !helperOf(each.task.fn) && !gateOf(each.task));
  return nodes.flatMap(({ name, inputs }) => {
    const own = byName.get(name) ?? [];
    const [first] = own;
    if (!first) return hasOthers ? [] : [differs(dag, `Dagster also runs ${name}; this DAG has no task of that name.`)];
    const skipped = [...inputs.values()].flatMap(feedersOf).find((feeder) => {
      const earlier = new Set(byName.get(feeder)?.flatMap((each) => (each.dag === first.dag ? [each.task] : [])));
      return earlier.size > 0 && !own.some(({ task }) => follows(task, earlier));
    });
    const text = `Dagster runs ${name} after ${skipped}; this DAG does not wait for it.`;
    return skipped ? [differs(first.dag, text, { span: placeIn(first.dag, first.task) })] : [];
  });
}

function checksOf({ work }: PlannedTask): string[] {
  return work.kind === "computation" ? [work.computation.name, ...work.checks.map(({ name }) => name)] : [];
}

function follows(later: AirflowTask, earlier: ReadonlySet<AirflowTask>): boolean {
  if (!ignoresFailures(later) && [...earlier].some((task) => later.upstream.has(task))) return true;
  const seen = new Set([later]);
  for (const task of seen) {
    if (earlier.has(task)) return true;
    if (!ignoresFailures(task)) for (const before of task.upstream) seen.add(before);
  }
  return false;
}

function orderDifference(
  { project, tasks }: Work,
  before: PlannedTask | undefined,
  task: PlannedTask,
): Difference | undefined {
  const earlier = before ? tasks.doing(before) : [];
  const later = tasks.doing(task);
  const [first] = later;
  if (!before || !first || earlier.length === 0 || first.dag.doubts.length > 0) return undefined;
  const earlierTasks = new Set(earlier.map((placed) => placed.task));
  const awaitsEarlierDag = ({ dag }: Placed): boolean =>
    earlier.every((placed) => placed.dag !== dag) && assetsOf(project, awaitedBy(dag.schedule)).length > 0;
  if (later.some((placed) => follows(placed.task, earlierTasks) || awaitsEarlierDag(placed))) return undefined;
  const text = `Dagster runs ${task.id} after ${before.id}; this DAG does not wait for it.`;
  return differs(first.dag, text, { span: placeIn(first.dag, first.task), asset: task.outlets[0] });
}

/** A sensor's or schedule's function decides what runs. A DAG may start other DAGs for it, or do the work itself. */
function requestDifferences({ trigger, targets }: TaskWork & { kind: "requests" }, work: Work): Difference[] {
  const { dag, tasks, idsOf } = work;
  if (targets.size === 0 || isGenerated(dag)) return [];
  const all = tasks.all.map(({ task }) => task);
  if ([...targets.values()].some((id) => idsOf(id).slice(1).includes(dag.id))) {
    const text = `In Dagster ${trigger.name} decides which runs to start; no task of this DAG can skip or is mapped.`;
    return all.some((task) => task.mappedAt || gateOf(task)) ? [] : [differs(dag, text)];
  }
  const text = `In Dagster ${trigger.name} starts runs of ${listOf([...targets.keys()])}; no task of this DAG can be seen to start any.`;
  return all.some(mayStartRuns) ? [] : [differs(dag, text, { rule: undefined })];
}

function mayStartRuns(task: AirflowTask): boolean {
  if (task.outlets.length > 0 || isOperator(task, /Trigger.*Dag/i)) return true;
  return taskCode(task).some(({ words }) => [...words].some((word) => /trigger_?dag|dag_?runs/i.test(word)));
}

function watchDifferences({ asset, rule }: Watch, { dag, tasks, now }: Work): Difference[] {
  const checks = tasks.watching(asset);
  const [first] = checks;
  const unnamed = tasks.all.find(
    ({ task }) => task.inlets.length === 0 && task.outlets.length === 0 && !helperOf(task.fn),
  );
  if (rule.kind === "unknown") return [];
  if (!first && unnamed) {
    const text = `Dagster checks the freshness of ${asset.name}; what ${unnamed.task.id} checks cannot be read from source.`;
    return [differs(dag, text, { asset, rule: undefined })];
  }
  if (!first)
    return [differs(dag, `Dagster checks the freshness of ${asset.name}; no task of this DAG does.`, { asset })];
  const seconds =
    rule.kind === "window" ? rule.failSeconds : rule.kind === "deadline" ? rule.lowerBoundSeconds : undefined;
  const agrees = ({ task }: Placed): boolean => {
    const made = helperOf(task.fn);
    if (made) return isSame(generatedFreshness(made), rule);
    const lengths = rule.kind === "window" ? durationsIn(task) : [];
    return lengths.length === 0 || lengths.includes((seconds ?? 0) * SECOND);
  };
  if (checks.some(agrees)) {
    const gap = rule.kind === "window" && !isGenerated(dag) ? secondsBetweenRuns(dag, now) : 0;
    if (gap <= (seconds ?? Infinity)) return [];
    const text = `Dagster allows ${asset.name} ${duration(seconds ?? 0)}; this DAG looks only every ${duration(gap)}.`;
    return [differs(dag, text, { asset, span: dag.scheduleSpan })];
  }
  const limit = [
    ...(seconds === undefined ? [] : [`allows it ${duration(seconds)}`]),
    ...(rule.kind === "window" && rule.warnSeconds ? [`warns after ${duration(rule.warnSeconds)}`] : []),
    ...(rule.kind === "window" ? [] : [`expects it by "${rule.cron}" (${rule.timezone})`]),
  ].join(" and ");
  const text = `For ${asset.name} Dagster ${limit}; ${first.task.id} has other limits.`;
  return [differs(first.dag, text, { asset, span: placeIn(first.dag, first.task) })];
}

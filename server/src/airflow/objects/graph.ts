/** DAGs, groups and tasks while a file builds them, and the edges between tasks. */
import { PySet, Sequence } from "../../python/containers";
import type { PyObject } from "../../python/heap";
import type { Runtime } from "../../python/runtime";
import type { Span } from "../../python/syntax/span";
import { type FunctionValue, type Instance, Unknown, type Value } from "../../python/values";
import type { Argument, Origin } from "../model";
import { entriesOf, given, idText, leavesOf } from "../origin";

/** Recorded for each DAG that is made. */
export class DagDraft {
  readonly tasks = new Map<string, TaskDraft>();
  readonly groupIds = new Set<string>();
  /** The highest `__n` suffix that each id has had. */
  readonly suffixes = new Map<string, number>();
  readonly doubts: Unknown[];
  readonly defaults: ReadonlyMap<string, Argument>;
  /** Airflow registers a DAG that is used in `with`, even if no global holds it. */
  entered = false;

  constructor(
    readonly value: Instance,
    readonly id: string,
    readonly origin: Origin,
    runtime: Runtime,
    readonly fn?: FunctionValue,
  ) {
    this.doubts = runtime.conditions.map((condition) => condition.unknown);
    this.defaults = entriesOf(given(origin, "default_args"));
  }

  doubt(why: Unknown | undefined): void {
    if (why && !this.doubts.includes(why)) this.doubts.push(why);
  }
}

export interface GroupDraft {
  readonly kind: "group";
  readonly dag: DagDraft | undefined;
  readonly parent: GroupDraft | undefined;
  /** What the ids of its children start with. */
  readonly prefix: string;
  readonly defaults: ReadonlyMap<string, Argument>;
  readonly mappedAt: Span | undefined;
  /** Those of its subgroups too. */
  readonly tasks: Set<TaskDraft>;
}

export interface TaskSpec {
  readonly origin: Origin;
  readonly classes: readonly string[];
  readonly placedAt: Span;
  /** A decorated function's id, which gets a suffix when it is taken. */
  readonly defaultId?: string;
  readonly fn?: FunctionValue;
  readonly passed?: ReadonlyMap<string, Argument>;
  /** What may pass a decorated function more than `passed`. */
  readonly passedDoubt?: Unknown;
  readonly mappedAt?: Span;
}

export interface TaskDraft extends TaskSpec {
  readonly kind: "task";
  readonly id: string;
  readonly value: Instance;
  readonly defaults: ReadonlyMap<string, Argument>;
  readonly upstream: Set<TaskDraft>;
  readonly downstream: Set<TaskDraft>;
  dag: DagDraft | undefined;
  role: "work" | "setup" | "teardown";
}

/** `Label("...")`, which passes edges through. */
export interface LabelDraft {
  readonly kind: "label";
  readonly before: TaskDraft[];
  readonly after: TaskDraft[];
}

type Node = TaskDraft | GroupDraft | LabelDraft;

/** By the Python objects that stand for them. A task has several: its operator, and each reference to its result. */
export const nodes = new WeakMap<PyObject, Node>();
export const dags = new WeakMap<PyObject, DagDraft>();

export function nodeOf(value: Value | undefined): Node | undefined {
  return value && typeof value === "object" ? nodes.get(value) : undefined;
}

export function taskOf(value: Value | undefined): TaskDraft | undefined {
  const node = nodeOf(value);
  return node?.kind === "task" ? node : undefined;
}

function newContext(): { dags: DagDraft[]; groups: GroupDraft[] } {
  return { dags: [], groups: [] };
}

/** The `with` blocks that are open. */
export function contextOf(runtime: Runtime): ReturnType<typeof newContext> {
  return runtime.state(newContext);
}

/** The DAG and group that something new belongs to: those that it names, or else the open ones. */
export function placeOf(runtime: Runtime, origin: Origin, groupParameter: string): [DagDraft?, GroupDraft?] {
  const context = contextOf(runtime);
  const named = nodeOf(given(origin, groupParameter)?.value);
  const namedGroup = named?.kind === "group" ? named : undefined;
  const dagValue = given(origin, "dag")?.value;
  const namedDag = dagValue && typeof dagValue === "object" ? dags.get(dagValue) : undefined;
  const dag = namedDag ?? namedGroup?.dag ?? context.dags.at(-1);
  return [dag, namedGroup ?? context.groups.findLast((group) => group.dag === dag)];
}

/** `load`, then `load__1`, `load__2`. */
export function freshId(dag: DagDraft | undefined, id: string): string {
  if (!dag || !(dag.tasks.has(id) || dag.groupIds.has(id))) return id;
  const stem = id.replace(/__\d+$/, "");
  return `${stem}__${(dag.suffixes.get(stem) ?? 0) + 1}`;
}

export function noteSuffix(dag: DagDraft, id: string): void {
  const [, stem = "", suffix] = /^(.*)__(\d+)$/.exec(id) ?? [];
  if (suffix) dag.suffixes.set(stem, Math.max(Number(suffix), dag.suffixes.get(stem) ?? 0));
}

export function addTask(runtime: Runtime, value: Instance, spec: TaskSpec): TaskDraft {
  const { origin } = spec;
  const [dag, group] = placeOf(runtime, origin, "task_group");
  const named = given(origin, "task_id")?.value ?? spec.defaultId ?? origin.doubt;
  const written = (group?.prefix ?? "") + idText(named);
  const mayCollide = spec.defaultId !== undefined || typeof named !== "string";
  const task: TaskDraft = {
    ...spec,
    kind: "task",
    id: mayCollide ? freshId(dag, written) : written,
    value,
    mappedAt: spec.mappedAt ?? group?.mappedAt,
    defaults: new Map([...((group ?? dag)?.defaults ?? []), ...entriesOf(given(origin, "default_args"))]),
    upstream: new Set(),
    downstream: new Set(),
    dag: undefined,
    role: "work",
  };
  nodes.set(value, task);
  value.attributes.set("task_id", named instanceof Unknown ? named : task.id);
  for (let parent = group; parent; parent = parent.parent) parent.tasks.add(task);
  if (dag) adopt(runtime, dag, task);
  dag?.doubt(named instanceof Unknown ? named : origin.doubt);
  for (const argument of [...origin.arguments.values(), ...(spec.passed?.values() ?? [])])
    readResults(runtime, task, argument);
  return task;
}

/** A task follows each task whose result is among its arguments. */
export function readResults(runtime: Runtime, task: TaskDraft, argument: Argument): void {
  for (const { value } of leavesOf(argument)) {
    const source = taskOf(value);
    if (source && source.value !== value) connect(runtime, [source], [task]);
  }
}

export function adopt(runtime: Runtime, dag: DagDraft, task: TaskDraft): void {
  dag.value.willChange();
  task.dag = dag;
  dag.tasks.set(task.id, task);
  noteSuffix(dag, task.id);
  dag.doubt(runtime.conditions.at(-1)?.unknown);
}

/** `before >> after`, where each is a task, a result, a group, a label or a list of them. */
export function link(runtime: Runtime, before: Value, after: Value): void {
  const [firsts, seconds] = [members(before), members(after)];
  const unknown = [...firsts, ...seconds].find((value) => value instanceof Unknown);
  const [earlier, later] = [
    firsts.flatMap((each) => nodeOf(each) ?? []),
    seconds.flatMap((each) => nodeOf(each) ?? []),
  ];
  const [ends, starts] = [earlier.flatMap(leavesOfNode), later.flatMap(rootsOfNode)];
  for (const node of earlier) if (node.kind === "label") node.after.push(...starts);
  for (const node of later) if (node.kind === "label") node.before.push(...ends);
  if (unknown) for (const task of [...ends, ...starts]) task.dag?.doubt(unknown);
  connect(runtime, ends, starts);
}

export function members(value: Value): Value[] {
  if (!(value instanceof Sequence || value instanceof PySet)) return [value];
  return value.doubt ? [...value.items, value.doubt] : value.items;
}

function connect(runtime: Runtime, earlier: readonly TaskDraft[], later: readonly TaskDraft[]): void {
  runtime.spend(earlier.length * later.length);
  for (const first of earlier) {
    for (const second of later) {
      const dag = first.dag ?? second.dag;
      for (const task of [first, second]) if (dag && !task.dag) adopt(runtime, dag, task);
      dag?.value.willChange();
      dag?.doubt(runtime.conditions.at(-1)?.unknown);
      first.downstream.add(second);
      second.upstream.add(first);
    }
  }
}

export function rootsOfNode(node: Node): TaskDraft[] {
  if (node.kind !== "group") return node.kind === "task" ? [node] : node.after;
  return [...node.tasks].filter((task) => ![...task.upstream].some((other) => node.tasks.has(other)));
}

/** What follows a group waits for its last tasks, but not for its teardowns. */
export function leavesOfNode(node: Node): TaskDraft[] {
  if (node.kind !== "group") return node.kind === "task" ? [node] : node.before;
  const counts = (task: TaskDraft): boolean => node.tasks.has(task) && task.role !== "teardown";
  const onlySetsUp = (task: TaskDraft): boolean =>
    task.role === "setup" && [...task.downstream].some((other) => node.tasks.has(other));
  return [...node.tasks].filter((task) => counts(task) && !onlySetsUp(task) && ![...task.downstream].some(counts));
}

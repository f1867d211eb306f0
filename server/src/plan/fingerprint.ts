/** Hashes of what Dagster definitions say and do. Comments, layout and position make no difference. */
import { createHash } from "node:crypto";
import type { Computation, Graph, Job, Op, Parameter } from "../dagster/model";
import { PyDict, PySet, Sequence } from "../python/containers";
import { PyObject } from "../python/heap";
import type { Scope } from "../python/scope";
import type { ClassDef, FunctionDef, Lambda, Node } from "../python/syntax/ast";
import { boundNames, freeReferences } from "../python/syntax/scopes";
import { SourceFile } from "../python/syntax/sourceFile";
import { textOf } from "../python/syntax/span";
import { children, walk } from "../python/syntax/walk";
import {
  Bytes,
  ClassValue,
  Float,
  FunctionValue,
  Instance,
  ModuleValue,
  NativeObject,
  Unknown,
  type Value,
} from "../python/values";
import type { PlannedDag } from "./types";

type Code = FunctionDef | Lambda | ClassDef;

/** Fields of the model that say where a definition is, or that lead to another definition with a hash of its own. */
const LEFT_OUT = new Set(["origin", "why", "doubt", "computation", "job", "jobs", "checks"]);

export function digest(content: string | Uint8Array, length: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}

/** By a name such as `asset raw/orders`: each definition that the DAG is made from. */
export function fingerprintsOf(dag: PlannedDag): Map<string, string> {
  const hasher = new Hasher();
  const prints = new Map<string, string>();
  const add = (name: string, ...parts: unknown[]): void => void prints.set(name, hasher.hash(parts));
  const resourcesOf = (keys: string[], own?: Computation | Job): unknown[] =>
    keys.map((key) => own?.resources.get(key) ?? dag.location.resources.get(key));
  const work = (computation: Computation): string =>
    hasher.hash(computation, resourcesOf(resourceKeysOf(computation.body), computation));

  const triggers = [dag.trigger, ...dag.callbacks];
  for (const task of dag.tasks.map((each) => each.work)) {
    if (task.kind === "requests") triggers.push(task.trigger);
    if (task.kind === "watch") add(`freshness of ${task.watch.asset.name}`, task.watch.rule, task.watch.partitions);
    if (task.kind !== "computation") continue;
    const code = [task.computation, ...task.fused].map(work);
    for (const asset of task.assets) add(`asset ${asset.key}`, asset, code);
    for (const check of task.checks) add(`check ${check.asset}:${check.name}`, check, code);
  }
  for (const trigger of triggers.filter((each) => each !== undefined))
    add(`${"crons" in trigger ? "schedule" : "sensor"} ${trigger.name}`, trigger, resourcesOf(resourceNames(trigger)));
  const { job } = dag;
  if (job)
    add(
      `job ${job.name}`,
      { ...job, assets: job.assets.toSorted() },
      job.graph && resourcesOf(resourceKeysOf(job.graph), job),
    );
  return new Map([...prints].sort(([a], [b]) => (a < b ? -1 : 1)));
}

function resourceNames({ parameters }: { readonly parameters: readonly Parameter[] }): string[] {
  return parameters.filter(({ role }) => role === "resource").map(({ name }) => name);
}

function resourceKeysOf(body: Op | Graph | { readonly kind: "opaque" }): string[] {
  if (body.kind === "opaque") return [];
  if (body.kind === "graph") return body.nodes.flatMap((node) => resourceKeysOf(node.definition));
  const managers = body.outputs.map(({ ioManagerKey }) => ioManagerKey ?? "io_manager");
  return [...body.resourceKeys, ...resourceNames(body), ...managers];
}

/** What one object is in itself, and the functions, classes and containers that it leads to. */
interface Summary {
  readonly hash: string;
  readonly next: readonly PyObject[];
}

class Hasher {
  private readonly summaries = new Map<PyObject, Summary>();

  /** Covers everything that can be reached. The order in which it is reached does not count, so cycles do no harm. */
  hash(...parts: unknown[]): string {
    const reached = new Set<PyObject>();
    const text = this.spell(parts, reached);
    const hashes = new Set<string>();
    for (const object of reached) {
      const { hash, next } = this.summaryOf(object);
      hashes.add(hash);
      for (const each of next) reached.add(each);
    }
    return digest(text + [...hashes].sort().join(), 8);
  }

  private summaryOf(object: PyObject): Summary {
    let summary = this.summaries.get(object);
    if (!summary) {
      const next = new Set<PyObject>();
      summary = { hash: digest(this.spell(contentsOf(object), next), 16), next: [...next] };
      this.summaries.set(object, summary);
    }
    return summary;
  }

  /** Plain data as text. Python objects are only named, and are added to `reached`. */
  private spell(data: unknown, reached: Set<PyObject>): string {
    return JSON.stringify(data, (field, value: unknown) => {
      if (value instanceof PyObject) {
        reached.add(value);
        return value instanceof FunctionValue || value instanceof ClassValue ? value.name : "object";
      }
      const isSpan = typeof value === "object" && value !== null && "unit" in value;
      if (isSpan || LEFT_OUT.has(field)) return undefined;
      return value instanceof Map ? [...value] : typeof value === "bigint" ? String(value) : value;
    });
  }
}

function contentsOf(object: PyObject): unknown {
  if (object instanceof Float) return object.value;
  if (object instanceof Bytes) return object.latin1;
  if (object instanceof Sequence) return object.items;
  if (object instanceof PyDict) return object.entries();
  if (object instanceof PySet) return [...object.slots.values()];
  if (object instanceof Instance) return [object.cls, object.attributes];
  if (object instanceof Unknown) return [object.display, object.origin?.call.args, object.origin?.call.kwargs];
  if (object instanceof FunctionValue)
    return [shapeOf(object.node), valuesRead(object.node, object.scope), object.defaults];
  if (object instanceof ClassValue && object.definition)
    return [shapeOf(object.definition.node), valuesRead(object.definition.node, object.definition.scope)];
  // Of a library's object, such as an EnvVar or a path, the text says what it stands for.
  return object instanceof NativeObject ? Object.values(object).filter((each) => typeof each === "string") : null;
}

/** A syntax tree without its positions. */
function shapeOf(code: Code): unknown[] {
  const shape: unknown[] = [];
  walk(code, (node) => {
    const facts = Object.entries(node).flatMap(([field, value]: [string, unknown]) => {
      if (Array.isArray(value)) return [value.map((item) => (typeof item === "string" ? item : item && 1))];
      return (value !== null && typeof value === "object") || field === "from" || field === "to" ? [] : [value];
    });
    shape.push(facts, children(node).length);
  });
  return shape;
}

/** The globals and closure variables that the code reads, with `module.member` followed. */
function valuesRead(code: Code, scope: Scope): [string, Value][] {
  const parents = new Map<Node, Node | null>();
  walk(code, (node, parent) => void parents.set(node, parent));
  const changing = namesFromClock(code);
  return freeReferences(code).flatMap((name): [string, Value][] => {
    let value = changing.has(name.id) ? undefined : scope.lookup(name.id);
    let parent = parents.get(name);
    for (; value instanceof ModuleValue && parent?.kind === "Attribute"; parent = parents.get(parent))
      value = value.attributes.get(parent.attr);
    return value === undefined ? [] : [[name.id, value]];
  });
}

const clockNames = new WeakMap<object, ReadonlySet<string>>();

/** The globals of the code's file that are computed from the time of import, and so differ from day to day. */
function namesFromClock({ unit: { file } }: Code): ReadonlySet<string> {
  if (!(file instanceof SourceFile)) return new Set();
  const known = clockNames.get(file.statements);
  if (known) return known;
  const names = new Set<string>();
  for (const statement of file.statements) {
    if (statement.kind !== "Assign" && statement.kind !== "AnnAssign") continue;
    const reads = /\b(now|utcnow|today|time|strftime)\(/.test(textOf(statement));
    if (reads || freeReferences(statement).some(({ id }) => names.has(id)))
      for (const name of boundNames(statement)) names.add(name);
  }
  clockNames.set(file.statements, names);
  return names;
}

/** Hashes of what Dagster definitions say and do. Comments, layout and position make no difference. */
import { createHash } from "node:crypto";
import type { Computation, Graph, Job, Op, Parameter } from "../dagster/model";
import { PyDict, PySet, Sequence } from "../python/containers";
import { PyObject } from "../python/heap";
import type { Scope } from "../python/scope";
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
import { namesFromClock, syntaxOf, type Syntax } from "./codeShape";
import type { PlannedDag } from "./types";

/** Fields of the model that say where a definition is, or that lead to another definition with a hash of its own. */
const LEFT_OUT = new Set(["origin", "why", "doubt", "computation", "job", "jobs", "checks"]);

export function digest(content: string | Uint8Array, length: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}

/** By a name such as `asset raw/orders`: each definition that the DAG is made from. */
export function fingerprintsOf(dag: PlannedDag): ReadonlyMap<string, string> {
  const known = dagPrints.get(dag);
  // An edit inside a function's body leaves the plan as it is.
  if (known && [...known.code].every((read) => syntaxOf(read.code) === read)) return known.prints;
  const hasher = new Hasher();
  const prints = hashDefinitions(dag, hasher);
  dagPrints.set(dag, { prints, code: hasher.code });
  return prints;
}

const dagPrints = new WeakMap<PlannedDag, { prints: ReadonlyMap<string, string>; code: ReadonlySet<Syntax> }>();

function hashDefinitions(dag: PlannedDag, hasher: Hasher): Map<string, string> {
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
  /** Of a function or class, as it was when summarized. */
  readonly syntax?: Syntax;
}

const summaries = new WeakMap<PyObject, Summary>();

class Hasher {
  /** The functions and classes that were reached. */
  readonly code = new Set<Syntax>();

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
    const definition =
      object instanceof FunctionValue ? object : object instanceof ClassValue ? object.definition : undefined;
    const syntax = definition && syntaxOf(definition.node);
    if (syntax) this.code.add(syntax);
    const known = summaries.get(object);
    if (known && known.syntax === syntax) return known;
    const next = new Set<PyObject>();
    const code = definition && syntax && [syntax.shape, valuesRead(syntax, definition.scope)];
    const summary = { hash: digest(this.spell([code, contentsOf(object)], next), 16), next: [...next], syntax };
    summaries.set(object, summary);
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
  if (object instanceof FunctionValue) return object.defaults;
  // Of a library's object, such as an EnvVar or a path, the text says what it stands for.
  return object instanceof NativeObject ? Object.values(object).filter((each) => typeof each === "string") : null;
}

/** The globals and closure variables that the code reads, with `module.member` followed. */
function valuesRead({ code, references }: Syntax, scope: Scope): (Value | undefined)[] {
  const changing = namesFromClock(code);
  return references.map(([name = "", ...attributes]) => {
    const variable = changing.has(name) ? undefined : scope.lookup(name);
    return attributes.reduce(
      (value, each) => (value instanceof ModuleValue ? value.attributes.get(each) : value),
      variable,
    );
  });
}

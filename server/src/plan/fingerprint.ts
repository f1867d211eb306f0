/** Hashes of what Dagster definitions say and do. Comments, layout and position make no difference. */
import { createHash } from "node:crypto";
import { addTo } from "../collections";
import type { Computation, Graph, Job, Op, Parameter, Resource } from "../dagster/model";
import { PyDict, PySet, Sequence } from "../python/containers";
import { PyObject } from "../python/heap";
import type { Program } from "../python/program";
import { bodyOf } from "../python/syntax/body";
import type { Text } from "../python/syntax/span";
import { walk } from "../python/syntax/walk";
import { Bytes, ClassValue, Float, FunctionValue, Instance, NativeObject, Unknown, type Value } from "../python/values";
import { syntaxOf, type Syntax } from "./codeShape";
import { OuterValues } from "./outerValues";
import type { Trace } from "./sourceTrace";
import type { PlannedDag } from "./types";

/** Fields of the model that say where a definition is, or that lead to another definition with a hash of its own. */
const LEFT_OUT = new Set(["origin", "why", "doubt", "computation", "job", "jobs", "checks"]);

export function digest(content: string | Uint8Array, length: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}

/**
 * By a name such as `asset raw/orders`: each definition that the DAG is made from. After a dash comes a hash of its own
 * function bodies alone, if it has any.
 */
export function fingerprintsOf(dag: PlannedDag, program: Program): ReadonlyMap<string, string> {
  const known = dagPrints.get(dag);
  // An edit inside a function's body leaves the plan as it is.
  const { resources } = dag.location;
  const isBoundAlike = known && [...known.bound].every(([key, resource]) => resources.get(key) === resource);
  if (isBoundAlike && known.files.every(isAsRead) && known.traces.every((trace) => trace.holds())) return known.prints;
  const hasher = new Hasher(program);
  const bound = new Map<string, Resource | undefined>();
  const prints = hashDefinitions(dag, hasher, (key) => bound.set(key, resources.get(key)).get(key));
  const byFile = new Map<Text, Syntax[]>();
  for (const syntax of hasher.code) addTo(byFile, syntax.code.unit.file, syntax);
  const files = Array.from(byFile, ([file, code]) => ({ file, text: file.text, code }));
  dagPrints.set(dag, { prints, bound, files, traces: [...hasher.traces] });
  return prints;
}

/** Whether two fingerprints of one definition show that its own function bodies differ. */
export function differInBody(left = "", right = ""): boolean {
  const [before, after] = [left, right].map((print) => print.split("-")[1]);
  return before !== undefined && after !== undefined && before !== after;
}

/** The code that was hashed in one file, and the latest text in which all of it was unchanged. */
interface FileRead {
  readonly file: Text;
  text: string;
  readonly code: readonly Syntax[];
}

const dagPrints = new WeakMap<
  PlannedDag,
  {
    prints: ReadonlyMap<string, string>;
    bound: ReadonlyMap<string, Resource | undefined>;
    files: readonly FileRead[];
    traces: readonly Trace[];
  }
>();

function isAsRead(read: FileRead): boolean {
  if (read.text === read.file.text) return true;
  if (read.code.some((syntax) => syntaxOf(syntax.code) !== syntax)) return false;
  read.text = read.file.text;
  return true;
}

function functionsOf(body: Op | Graph | { readonly kind: "opaque" } | undefined): Value[] {
  if (body?.kind === "graph") return body.nodes.flatMap(({ definition }) => functionsOf(definition));
  return body?.kind === "op" ? [body.fn] : [];
}

/** The fields that tell two bodies apart well enough to word a message. */
const WORDS = /^(id|attr|arg|op|value|name)$/;

const bodyHashes = new WeakMap<Syntax, string>();

function bodyHashOf({ node }: FunctionValue): string {
  const syntax = syntaxOf(node);
  const known = bodyHashes.get(syntax);
  if (known) return known;
  const words: unknown[] = [];
  walk(node.kind === "Lambda" ? node.body : bodyOf(node), (each) => {
    words.push(each.kind);
    for (const field in each) {
      const value: unknown = Reflect.get(each, field);
      if (typeof value !== "object" && WORDS.test(field)) words.push(field, value);
    }
  });
  const hash = digest(words.join(" "), 8);
  bodyHashes.set(syntax, hash);
  return hash;
}

function hashDefinitions(
  dag: PlannedDag,
  hasher: Hasher,
  resourceAt: (key: string) => Resource | undefined,
): Map<string, string> {
  const prints = new Map<string, string>();
  const add = (name: string, own: (Value | undefined)[], ...parts: unknown[]): void => {
    const bodies = own.filter((value) => value instanceof FunctionValue).map(bodyHashOf);
    prints.set(name, hasher.hash(parts) + (bodies.length > 0 ? `-${digest(bodies.join(), 4)}` : ""));
  };
  const resourcesOf = (keys: string[], own?: Computation | Job): unknown[] =>
    keys.map((key) => own?.resources.get(key) ?? resourceAt(key));
  const work = (computation: Computation): string =>
    hasher.hash(computation, resourcesOf(resourceKeysOf(computation.body), computation));

  const triggers = [dag.trigger, ...dag.callbacks];
  for (const task of dag.tasks.map((each) => each.work)) {
    if (task.kind === "requests") triggers.push(task.trigger);
    if (task.kind === "watch") add(`freshness of ${task.watch.asset.name}`, [], task.watch.rule, task.watch.partitions);
    if (task.kind !== "computation") continue;
    const code = [task.computation, ...task.fused].map(work);
    const own = functionsOf(task.computation.body);
    for (const asset of task.assets) add(`asset ${asset.key}`, own, asset, code);
    for (const check of task.checks) add(`check ${check.asset}:${check.name}`, own, check, code);
  }
  for (const trigger of triggers.filter((each) => each !== undefined))
    add(
      `${"crons" in trigger ? "schedule" : "sensor"} ${trigger.name}`,
      [trigger.fn],
      trigger,
      resourcesOf(resourceNames(trigger)),
    );
  const { job } = dag;
  if (job)
    add(
      `job ${job.name}`,
      functionsOf(job.graph),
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
  readonly traces: readonly Trace[];
}

const summaries = new WeakMap<PyObject, Summary>();

class Hasher {
  /** The functions and classes that were reached. */
  readonly code = new Set<Syntax>();
  /** The source that stood in for values. */
  readonly traces = new Set<Trace>();

  constructor(private readonly program: Program) {}

  /** Covers everything that can be reached. The order in which it is reached does not count, so cycles do no harm. */
  hash(...parts: unknown[]): string {
    const reached = new Set<PyObject>();
    const text = this.spell(parts, reached);
    const hashes = new Set<string>();
    for (const object of reached) {
      const { hash, next, traces } = this.summaryOf(object);
      for (const trace of traces) this.traces.add(trace);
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
    if (known && known.syntax === syntax && known.traces.every((trace) => trace.holds())) return known;
    const next = new Set<PyObject>();
    const outer = definition && new OuterValues(this.program, definition.scope);
    const code = syntax && [syntax.shape, outer?.readBy(syntax)];
    const contents = object instanceof FunctionValue ? outer?.defaultsOf(object) : contentsOf(object);
    const hash = digest(this.spell([code, contents], next), 16);
    const summary = { hash, next: [...next], syntax, traces: outer?.traces ?? [] };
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
  // Of a library's object, such as an EnvVar or a path, the text says what it stands for.
  return object instanceof NativeObject ? Object.values(object).filter((each) => typeof each === "string") : null;
}

/** Hashes of what Dagster definitions say and do. Comments, layout and position make no difference. */
import type { Computation, Graph, Job, Op, Parameter, Resource } from "../dagster/model";
import type { Program } from "../python/program";
import { bodyOf } from "../python/syntax/body";
import { walk } from "../python/syntax/walk";
import { FunctionValue, type Value } from "../python/values";
import { syntaxOf, type Syntax } from "./codeShape";
import { digest, Hasher, SourceWatch } from "./hasher";
import type { PlannedDag } from "./types";

export { digest };

type Prints = ReadonlyMap<string, string>;

/**
 * By a name such as `asset raw/orders`: each definition that the DAG is made from. After a dash comes a hash of its own
 * function bodies alone, if it has any.
 */
export function fingerprintsOf(dag: PlannedDag, program: Program): Prints {
  return hashed(dag, program).prints;
}

/** As release 0.1.0 wrote them, with the place of the project's folder wherever code reaches it. */
export function placedFingerprintsOf(dag: PlannedDag, program: Program): Prints {
  const known = hashed(dag, program);
  if (!known.metFolder) return known.prints;
  return (known.placed ??= hashDefinitions(dag, new Hasher(program, "where it is")));
}

/** A DAG's fingerprints, and what they were made from. */
interface Hashed {
  readonly prints: Prints;
  readonly metFolder: boolean;
  placed?: Prints;
  /** The hash of each resource that was looked up in the location, which is made anew more often than it changes. */
  readonly bound: ReadonlyMap<string, string | undefined>;
  readonly source: SourceWatch;
}

const hashedDags = new WeakMap<PlannedDag, Hashed>();
const hashedResources = new WeakMap<Resource, { readonly hash: string; readonly source: SourceWatch }>();

/** A DAG outlasts edits to the bodies of its functions, and to its location's resources. */
function hashed(dag: PlannedDag, program: Program): Hashed {
  const hashAt = (key: string): string | undefined => hashOfResource(dag.location.resources.get(key), program);
  const known = hashedDags.get(dag);
  if (known?.source.holds() && [...known.bound].every(([key, hash]) => hashAt(key) === hash)) return known;
  const hasher = new Hasher(program, "anywhere");
  const keys = new Set<string>();
  const prints = hashDefinitions(dag, hasher, keys);
  const bound = new Map(Array.from(keys, (key) => [key, hashAt(key)]));
  const fresh = { prints, metFolder: hasher.metFolder, bound, source: new SourceWatch(hasher, program) };
  hashedDags.set(dag, fresh);
  return fresh;
}

function hashOfResource(resource: Resource | undefined, program: Program): string | undefined {
  if (!resource) return undefined;
  const known = hashedResources.get(resource);
  if (known?.source.holds()) return known.hash;
  const hasher = new Hasher(program, "anywhere");
  const hash = hasher.hash(resource);
  hashedResources.set(resource, { hash, source: new SourceWatch(hasher, program) });
  return hash;
}

/** Whether two fingerprints of one definition show that its own function bodies differ. */
export function differInBody(left = "", right = ""): boolean {
  const [before, after] = [left, right].map((print) => print.split("-")[1]);
  return before !== undefined && after !== undefined && before !== after;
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

/** Adds to `lookedUp` the keys that it looks up among the location's resources. */
function hashDefinitions(dag: PlannedDag, hasher: Hasher, lookedUp?: Set<string>): Prints {
  const resourceAt = (key: string): Resource | undefined => {
    lookedUp?.add(key);
    return dag.location.resources.get(key);
  };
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

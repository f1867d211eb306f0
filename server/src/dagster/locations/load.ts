/** What Dagster loads from an entry module. */
import { basename } from "node:path";
import { concatenated, perObject } from "../../collections";
import type { Evaluation, Problem } from "../../python/evaluation";
import type { Program } from "../../python/program";
import type { Runtime } from "../../python/runtime";
import { FunctionValue, type ModuleValue, Unknown, unwrap, type Value } from "../../python/values";
import { Args } from "../api/args";
import { AssetsDefinition } from "../api/assetsDefinition";
import { Definitions, isLoadable, merge } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { definitionsIn, loadFrom } from "../api/loaders";
import { NodeDefinition } from "../api/ops";
import { LazyDefinitions, Repository } from "../api/repositories";
import { loadDefsFolder } from "../components/defsFolder";
import type { Contents } from "./build";
import type { Entry } from "./declared";

/** One repository of a location. Most locations have just one, which has no name. */
export interface Part {
  readonly name?: string;
  readonly contents: Contents;
}

/** The same object for as long as nothing that it read changes. */
export interface Loaded {
  readonly parts: readonly Part[];
  /** Every evaluation that it depends on. */
  readonly reached: ReadonlySet<Evaluation>;
}

type Root = LazyDefinitions | Definitions | Repository;

/** A module's loadable objects, of the kind that Dagster prefers. */
export function rootsIn(module: ModuleValue): readonly Root[] {
  return rootsAmong(module.attributes.snapshot());
}

const rootsAmong = perObject((globals: ReadonlyMap<string, Value>): readonly Root[] => {
  const roots = new Set<Root>();
  const add = (value: Value): void => {
    const inner = unwrap(value);
    if (inner instanceof LazyDefinitions || inner instanceof Definitions || inner instanceof Repository)
      roots.add(inner);
  };
  globals.forEach((value) => (value instanceof Unknown ? value.alternatives?.forEach(add) : add(value)));
  for (const type of roots.size > 0 ? [LazyDefinitions, Definitions, Repository] : []) {
    const found = [...roots].filter((root) => root instanceof type);
    if (found.length > 0) return found;
  }
  return [];
});

export function homeOf(root: Root): ModuleValue {
  if (root instanceof LazyDefinitions) return root.home;
  return (root instanceof Repository ? root.definitions : root).draft.home;
}

function partsOf(runtime: Runtime, { attribute, autoloads }: Entry): Part[] {
  const { module } = runtime;
  const args = Args.of("Definitions", runtime, []);
  const merged = (values: readonly Value[]): Part[] => {
    const items = values.map((value) => ({ value, span: value instanceof Unknown ? value.span : runtime.span }));
    return [{ contents: merge(args, items).draft }];
  };
  const named = attribute === undefined ? undefined : runtime.getAttribute(module, attribute);
  const roots = named === undefined ? rootsIn(module) : [named];
  // Dagster refuses a module with several, unless one is named.
  const chosen = roots.length > 1 && roots[0] instanceof Definitions ? lastMade(roots, module) : roots;
  const values = chosen.map((root) => {
    if (root instanceof LazyDefinitions) return root.load(runtime);
    return root instanceof FunctionValue ? runtime.call(root) : root;
  });
  const repositories = values.filter((value) => value instanceof Repository);
  if (repositories.length > 0) {
    return repositories.map(({ name, definitions }) => ({
      name: repositories.length > 1 ? name : undefined,
      contents: { ...definitions.draft, isRepository: true },
    }));
  }
  if (values.length > 0) return merged(values);
  const lost = module.attributes.get("defs");
  if (lost instanceof Unknown && lost.symbol === undefined) return merged([lost]);
  const { directory } = module;
  const isEmpty = definitionsIn(module, isLoadable).length === 0;
  if (autoloads && directory !== undefined && (isEmpty || basename(directory) === "defs")) {
    return merged([loadDefsFolder(args, directory, { stopsAtDefinitions: true })]);
  }
  return merged(looseTargets(args, module));
}

/** With no `Definitions`, Dagster takes a module's op job, or else its graph, or else its assets. */
function looseTargets(args: Args, module: ModuleValue): Value[] {
  const values = [...module.attributes.values()];
  const jobs = values.filter((value) => value instanceof JobDefinition && value.draft.graph);
  const graphs = values.filter((value) => value instanceof NodeDefinition && value.draft.node.kind === "graph");
  if (jobs.length > 0) return jobs;
  return graphs.length > 0
    ? graphs
    : loadFrom(args, [module], (value) => value instanceof AssetsDefinition, "the assets");
}

/** The one called `defs` or, failing that, the newest, which is the one that the others were merged into. */
function lastMade(roots: readonly Value[], module: ModuleValue): Value[] {
  const conventional = module.attributes.get("defs");
  if (conventional instanceof Definitions) return [conventional];
  return roots
    .filter((root) => root instanceof Definitions)
    .sort((left, right) => left.serial - right.serial)
    .slice(-1);
}

const results = new WeakMap<Evaluation, Loaded>();

export function load(program: Program, entry: Entry): Loaded | undefined {
  const evaluation = program.evaluateFile(entry.path);
  if (!evaluation) return undefined;
  const task = program.task(
    evaluation,
    `dagster location ${entry.attribute ?? ""} ${entry.autoloads ?? false}`,
    (runtime) => partsOf(runtime, entry),
  );
  let loaded = results.get(task.evaluation);
  if (!loaded) {
    const nothing: Contents = { members: [], resources: new Map(), resourceArguments: [], gaps: [] };
    loaded = { parts: task.result ?? [{ contents: nothing }], reached: reachedFrom([task.evaluation]) };
    results.set(task.evaluation, loaded);
  }
  return loaded;
}

export function reachedFrom(evaluations: readonly Evaluation[]): Set<Evaluation> {
  const reached = new Set(evaluations);
  for (const evaluation of reached) for (const imported of evaluation.imports) reached.add(imported);
  return reached;
}

export function problemsOf(evaluations: Iterable<Evaluation>): Problem[] {
  return concatenated([...evaluations].map(({ problems }) => problems));
}

/** A planned task as the steps that Dagster would run for it, with graphs flattened. Each becomes one Airflow task. */
import type {
  Asset,
  Attached,
  Check,
  Computation,
  Graph,
  GraphSource,
  Hook,
  Job,
  Key,
  Op,
  Retry,
} from "../../dagster/model";
import type { Unknown, Value } from "../../python/values";

export interface OutputOf {
  readonly node: StepNode;
  readonly output: string;
}

/** Where an input's value comes from. */
export type Flow =
  | ({ readonly kind: "output"; readonly collects: boolean } & OutputOf)
  | { readonly kind: "fan-in"; readonly flows: readonly Flow[] }
  | { readonly kind: "asset"; readonly key: Key }
  | { readonly kind: "value"; readonly value: Value }
  /** An input of the graph at this path that nothing feeds, so that it comes from the run config. */
  | { readonly kind: "given"; readonly graph: string; readonly name: string };

export interface StepNode {
  readonly id: string;
  /** Its path in run config: the names of the graphs around it, then its own. */
  readonly name: string;
  readonly op: Op;
  readonly inputs: ReadonlyMap<string, Flow>;
  /** By output name. */
  readonly assets: Map<string, Asset>;
  /** By the output that stands for each, where there is one. */
  readonly checks: Map<string, Check>;
  readonly retry?: Attached<Retry | Unknown>;
  readonly hooks: readonly Hook[];
  /** A graph around it that computes the config of its ops. */
  readonly configuredBy?: Graph;
  /** The dynamic output for each of whose values it runs. */
  readonly mappedOver?: OutputOf;
}

export function outputsRead(flow: Flow): (Flow & { kind: "output" })[] {
  if (flow.kind === "fan-in") return flow.flows.flatMap(outputsRead);
  return flow.kind === "output" ? [flow] : [];
}

export function upstreamOf(node: StepNode): (Flow & { kind: "output" })[] {
  return [...node.inputs.values()].flatMap(outputsRead);
}

export function isDynamic({ node, output }: OutputOf): boolean {
  return node.op.outputs.some(({ name, dynamic }) => name === output && dynamic);
}

/** What a graph or job gives to every op inside it. */
interface Inherited {
  readonly configuredBy?: Graph;
  readonly path: readonly string[];
  readonly retry?: Attached<Retry | Unknown>;
  readonly hooks: readonly Hook[];
}

/** A job's own `config` is its run config, which is another matter. */
function mapsConfig({ origin, configured }: Graph): boolean {
  return configured ?? (origin.api !== "job" && (origin.arguments.get("config")?.value ?? null) !== null);
}

class Flattener {
  readonly nodes: StepNode[] = [];

  constructor(
    private readonly job: Job | undefined,
    private readonly idFor: (path: readonly string[]) => string,
  ) {}

  /** Gives the flows of the definition's outputs. */
  add(definition: Op | Graph, inputs: ReadonlyMap<string, Flow>, inherited: Inherited): Map<string, Flow> {
    return definition.kind === "op"
      ? this.addOp(definition, inputs, inherited)
      : this.addGraph(definition, inputs, inherited);
  }

  private addOp(
    op: Op,
    inputs: ReadonlyMap<string, Flow>,
    { path, retry, hooks, configuredBy }: Inherited,
  ): Map<string, Flow> {
    const mapped = [...inputs.values()].flatMap(outputsRead).filter(({ collects }) => !collects);
    const node: StepNode = {
      id: this.idFor(path),
      name: path.join("."),
      op,
      inputs,
      assets: new Map(),
      checks: new Map(),
      configuredBy,
      retry: retry ?? op.retry ?? this.job?.retry,
      hooks: [...new Set([...op.hooks, ...hooks, ...(this.job?.hooks ?? [])])],
      mappedOver: mapped.find(isDynamic) ?? mapped.find((flow) => flow.node.mappedOver)?.node.mappedOver,
    };
    this.nodes.push(node);
    return new Map(op.outputs.map(({ name }) => [name, { kind: "output", node, output: name, collects: false }]));
  }

  private addGraph(graph: Graph, inputs: ReadonlyMap<string, Flow>, inherited: Inherited): Map<string, Flow> {
    const outputs = new Map<string, Map<string, Flow>>();
    const configuredBy = inherited.configuredBy ?? (mapsConfig(graph) ? graph : undefined);
    const resolve = (source: GraphSource): Flow[] => {
      if (source.kind === "fan-in") return [{ kind: "fan-in", flows: source.sources.flatMap(resolve) }];
      if (source.kind === "asset" || source.kind === "value") return [source];
      if (source.kind === "graph-input")
        return [inputs.get(source.name) ?? { kind: "given", graph: inherited.path.join("."), name: source.name }];
      const flow = outputs.get(source.node)?.get(source.output);
      const collects = source.dynamic === "collect";
      return flow ? [collects && flow.kind === "output" ? { ...flow, collects } : flow] : [];
    };
    const resolveAll = (sources: ReadonlyMap<string, GraphSource>): Map<string, Flow> =>
      new Map([...sources].flatMap(([name, source]) => resolve(source).map((flow) => [name, flow] as const)));
    for (const { name, definition, inputs: sources, retry, hooks } of graph.nodes) {
      const inner = { configuredBy, path: [...inherited.path, name], retry, hooks: [...inherited.hooks, ...hooks] };
      outputs.set(name, this.add(definition, resolveAll(sources), inner));
    }
    return resolveAll(graph.outputs);
  }
}

export function nodesOfJob(job: Job, graph: Graph, claimId: (wanted: string) => string): StepNode[] {
  const flattener = new Flattener(job, (path) => claimId(path.join(".")));
  flattener.add(graph, new Map(), { path: [], hooks: [] });
  return flattener.nodes;
}

export interface Work {
  readonly id: string;
  readonly computation: Computation;
  readonly assets: readonly Asset[];
  readonly checks: readonly Check[];
}

export function nodesOfComputation(
  { id, computation, assets, checks }: Work,
  body: Op | Graph,
  job: Job | undefined,
): StepNode[] {
  const flattener = new Flattener(job, (path) => [id, ...path.slice(1)].join("."));
  const inputs = new Map(
    Array.from(computation.inputs, ([name, key]): [string, Flow] => [name, { kind: "asset", key }]),
  );
  const outputs = flattener.add(body, inputs, { path: [body.name], hooks: [] });
  const byKey = new Map(assets.map((asset) => [asset.key, asset]));
  for (const [name, flow] of outputs) {
    const asset = byKey.get(computation.outputs.get(name) ?? "");
    if (asset && flow.kind === "output") flow.node.assets.set(flow.output, asset);
  }
  for (const check of checks) {
    const name = `${check.asset.replaceAll("/", "__").replace(/[-.]/g, "_")}_${check.name}`;
    const flow = outputs.get(name);
    if (flow?.kind === "output") flow.node.checks.set(flow.output, check);
    else flattener.nodes.at(-1)?.checks.set(name, check);
  }
  const isWanted = (node: StepNode): boolean => node.assets.size + node.checks.size > 0;
  if ([...outputs.values()].flatMap(outputsRead).every(({ node }) => isWanted(node))) return flattener.nodes;
  // For part of a graph's outputs, Dagster runs only the ops that lead to them.
  const needed = new Set(flattener.nodes.filter(isWanted));
  for (const node of needed) for (const read of upstreamOf(node)) needed.add(read.node);
  return flattener.nodes.filter((node) => needed.has(node));
}

export function isOptional({ node, output }: OutputOf): boolean {
  return node.op.outputs.some(({ name, required }) => name === output && !required);
}

/** An asset stays updated when its own blocking check fails, so a second task does the failing. */
export function isGated({ assets, checks, mappedOver }: StepNode): boolean {
  return assets.size > 0 && !mappedOver && [...checks.values()].some(({ blocking }) => blocking);
}

/** Dagster runs a step as long as each input has a source that produced something, which a skip need not prevent. */
export function outlastsSkips(node: StepNode): boolean {
  const reads = [...node.inputs.values()].map(outputsRead);
  return reads.some((outputs) => outputs.length > 1 || outputs.some(({ collects }) => collects));
}

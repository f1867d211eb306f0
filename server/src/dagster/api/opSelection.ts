/** The part of a graph that a job's `op_selection` keeps. */
import { indexBy } from "../../collections";
import type { Graph, GraphNode, GraphSource } from "../model";
import { clauseOf } from "../selection/parse";
import type { Args } from "./args";

/** The names of the nodes that an input reads. */
export function upstreamOf(source: GraphSource): string[] {
  if (source.kind === "fan-in") return source.sources.flatMap(upstreamOf);
  return source.kind === "output" ? [source.node] : [];
}

function reach(start: string, next: (name: string) => readonly string[], depth = 0): Set<string> {
  const reached = new Set([start]);
  for (let frontier = [start], left = depth; left > 0 && frontier.length > 0; left--) {
    frontier = frontier.flatMap(next).filter((name) => !reached.has(name) && reached.add(name));
  }
  return reached;
}

/** The names that clauses such as `*load+` select. A clause that names no node stands for itself. */
function namesFor({ nodes }: Graph, clauses: readonly string[]): string[] {
  const parents = new Map(nodes.map((node) => [node.name, [...node.inputs.values()].flatMap(upstreamOf)]));
  const children = indexBy(parents.keys(), (name) => parents.get(name) ?? []);
  return clauses.flatMap((text) => {
    const { name = text, up, down } = clauseOf(text) ?? {};
    return [
      ...reach(name, (each) => parents.get(each) ?? [], up),
      ...reach(name, (each) => children.get(each) ?? [], down),
    ];
  });
}

function subset(args: Args, graph: Graph, paths: readonly (readonly string[])[]): Graph {
  const byNode = indexBy(paths, (path) => path.slice(0, 1));
  const nodes = new Map<string, GraphNode>();
  const kept = (source: GraphSource): GraphSource[] => {
    if (source.kind === "fan-in") return [{ ...source, sources: source.sources.flatMap(kept) }];
    if (source.kind !== "output") return [source];
    const from = nodes.get(source.node)?.definition;
    return from && (from.kind === "op" || from.outputs.has(source.output)) ? [source] : [];
  };
  const keptOf = (sources: ReadonlyMap<string, GraphSource>): Map<string, GraphSource> =>
    new Map([...sources].flatMap(([name, source]) => kept(source).map((each) => [name, each] as const)));
  for (const node of graph.nodes) {
    const inner = byNode.get(node.name)?.flatMap((path) => (path.length > 1 ? [path.slice(1)] : []));
    if (!inner) continue;
    const isPart = node.definition.kind === "graph" && inner.length > 0;
    const definition = isPart ? subset(args, node.definition, inner) : node.definition;
    nodes.set(node.name, { ...node, definition, inputs: keptOf(node.inputs) });
  }
  for (const name of byNode.keys()) {
    if (!nodes.has(name)) args.refuse(`${graph.name} has no step called ${name}`, args.span("op_selection"));
  }
  return { ...graph, nodes: [...nodes.values()], outputs: keptOf(graph.outputs) };
}

export function selectedOps(args: Args, graph: Graph): Graph {
  const clauses = args.texts("op_selection", "the steps");
  if (clauses.length === 0 || clauses.join() === "*") return graph;
  // One dotted path makes Dagster read every clause as a path.
  const paths = clauses.some((clause) => clause.includes(".")) ? clauses : namesFor(graph, clauses);
  return subset(
    args,
    graph,
    paths.map((path) => path.split(".")),
  );
}

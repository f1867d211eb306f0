import { graphlib, layout } from "@dagrejs/dagre";
import type { AssetGraph } from "../../../server/src/lsp/protocol";

export type GraphNode = AssetGraph["nodes"][number];
export type GraphEdge = AssetGraph["edges"][number];

/** `x` and `y` are the centre. */
export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly dags: readonly (Box & { readonly id: string })[];
  readonly nodes: readonly (Box & { readonly node: GraphNode; readonly label: string })[];
  readonly edges: readonly { readonly edge: GraphEdge; readonly points: readonly { x: number; y: number }[] }[];
}

export const CHARACTER_WIDTH = 6.8;
const LONGEST_LABEL = { LR: 46, TB: 32 };

// Names come from the user's code, and the layout library keeps them as keys of plain objects.
const nodeKey = (id: string): string => `asset ${id}`;
const dagKey = (id: string): string => `dag ${id}`;

/** The end of a key or id is what tells it from its neighbours. */
export function shortened(name: string, length: number): string {
  return name.length > length ? `…${name.slice(1 - length)}` : name;
}

/** The assets nearest to `centre`, as far as `steps` away, and no more than `limit`. */
export function neighbourhood(graph: AssetGraph, centre: readonly string[], steps: number, limit: number): AssetGraph {
  const included = new Set(centre.slice(0, limit));
  for (let step = 0; step < steps; step++) {
    const reached = graph.edges.filter(({ from, to }) => included.has(from) !== included.has(to));
    for (const { from, to } of reached) if (included.size < limit) included.add(from).add(to);
  }
  return {
    nodes: graph.nodes.filter(({ id }) => included.has(id)),
    edges: graph.edges.filter(({ from, to }) => included.has(from) && included.has(to)),
  };
}

/** The parts that share no edge and no DAG, largest first. Drawn one by one, they wrap to fit the panel. */
export function islandsOf({ nodes, edges }: AssetGraph): AssetGraph[] {
  const links = new graphlib.Graph();
  for (const { id, dagId } of nodes) links.setEdge(nodeKey(id), dagId === null ? nodeKey(id) : dagKey(dagId));
  for (const { from, to } of edges) links.setEdge(nodeKey(from), nodeKey(to));
  return graphlib.alg
    .components(links)
    .map((keys) => ({
      nodes: nodes.filter(({ id }) => keys.includes(nodeKey(id))),
      edges: edges.filter(({ to }) => keys.includes(nodeKey(to))),
    }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}

export function drawingOf({ nodes, edges }: AssetGraph, direction: "LR" | "TB"): Drawing {
  const graph = new graphlib.Graph({ compound: true });
  graph.setGraph({
    rankdir: direction,
    nodesep: 18,
    ranksep: 56,
    edgesep: direction === "LR" ? 24 : 4,
    marginx: 8,
    marginy: 8,
  });
  const dagIds = [...new Set(nodes.flatMap(({ dagId }) => dagId ?? []))];
  for (const id of dagIds) graph.setNode(dagKey(id), {});
  const labelOf = ({ name, keyed }: GraphNode): string =>
    (keyed ? "▦ " : "") + shortened(name, LONGEST_LABEL[direction]);
  for (const node of nodes) {
    const { id, dagId } = node;
    const characters = Math.max(labelOf(node).length, shortened(dagId ?? "", LONGEST_LABEL[direction]).length);
    graph.setNode(nodeKey(id), { width: characters * CHARACTER_WIDTH + 20, height: 26 });
    if (dagId !== null) graph.setParent(nodeKey(id), dagKey(dagId));
  }
  for (const { from, to } of edges) graph.setEdge(nodeKey(from), nodeKey(to), {});
  layout(graph);
  const boxOf = (key: string): Box => {
    const { x, y, width, height } = graph.node(key);
    return { x, y, width, height };
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    dags: dagIds.map((id) => ({ id, ...boxOf(dagKey(id)) })),
    nodes: nodes.map((node) => ({ node, label: labelOf(node), ...boxOf(nodeKey(node.id)) })),
    edges: edges.map((edge) => ({ edge, points: graph.edge(nodeKey(edge.from), nodeKey(edge.to)).points })),
  };
}

import type { Computation, GraphNode, Op } from "../model";

/** Every node of a graph, those of nested graphs included. */
export function nodesIn(body: Computation["body"] | undefined): GraphNode[] {
  return body?.kind === "graph" ? body.nodes.flatMap((node) => [node, ...nodesIn(node.definition)]) : [];
}

export function opsIn(body: Computation["body"] | undefined): Op[] {
  if (body?.kind !== "graph") return body?.kind === "op" ? [body] : [];
  const definitions = [body, ...nodesIn(body).map(({ definition }) => definition)];
  return [...new Set(definitions.filter((definition) => definition?.kind === "op"))];
}

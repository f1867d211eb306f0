import type { FunctionDef } from "../../python/syntax/ast";
import { FunctionValue } from "../../python/values";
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

type DefinedFunction = FunctionValue & { readonly node: FunctionDef };

/** Whether it is a function of the project's own, and no lambda. */
export function isDefinedFunction(value: unknown): value is DefinedFunction {
  return value instanceof FunctionValue && value.node.kind !== "Lambda";
}

export function functionsIn(body: Computation["body"] | undefined): DefinedFunction[] {
  return opsIn(body)
    .map(({ fn }) => fn)
    .filter(isDefinedFunction);
}

import type { Expression, Node } from "../../python/syntax/ast";
import { argumentsFor, type Reach, type Reached } from "./reach";
import { ancestors, nodesOf, type Scan } from "./scan";

const MAX_DEPTH = 4;

export function isCursor(node: Node): boolean {
  return node.kind === "Attribute" && node.attr === "cursor";
}

/** Whether the sensor's cursor goes into a value: directly, through a helper, or through the loop that gathers it. */
export function dependsOnCursor(reach: Reach, within: Reached, expression: Expression, depth = 0): boolean {
  const { scan } = within;
  const pending = new Set<Node>([expression]);
  const names = new Set<string>();
  for (const next of pending) {
    for (const node of nodesOf(next)) {
      if (isCursor(node) || (node.kind === "Call" && readsCursor(reach, node))) return true;
      if (node.kind !== "Name" || names.has(node.id)) continue;
      names.add(node.id);
      for (const source of [...(scan.assigned.get(node.id) ?? []), ...loopsGathering(scan, node.id)])
        pending.add(source);
    }
  }
  const given = within.fn.node.params.flatMap(({ name }) => (names.has(name) ? argumentsFor(reach, within, name) : []));
  return depth < MAX_DEPTH && given.some((each) => each && dependsOnCursor(reach, each.from, each.argument, depth + 1));
}

function readsCursor({ sites, functions }: Reach, call: Node): boolean {
  const target = sites.find((site) => site.call === call)?.target;
  return functions.some(({ fn, scan }) => fn === target && scan.attributes.some(isCursor));
}

/** The loops that change a variable which was set before them. */
function loopsGathering(scan: Scan, name: string): Node[] {
  const loopOf = (node: Node): Node | undefined => ancestors(scan, node).find(({ kind }) => kind === "For");
  const [first, ...later] = scan.assigned.get(name) ?? [];
  if (!first || loopOf(first)) return [];
  const isIt = (node: Node): boolean => node.kind === "Name" && node.id === name;
  const changes = scan.nodes.filter(
    (node) =>
      (node.kind === "Subscript" && node.ctx === "Store" && isIt(node.value)) ||
      (node.kind === "Attribute" && /^(append|add|extend)$/.test(node.attr) && isIt(node.value)),
  );
  return [...later, ...changes].flatMap((node) => loopOf(node) ?? []);
}

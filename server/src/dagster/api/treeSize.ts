/** Conditions and selections may share branches, so a short loop can build a tree that nothing could walk. */
import { LimitExceeded } from "../../python/errors";
import { LIMITS } from "../../python/limits";

interface Size {
  readonly nodes: number;
  readonly depth: number;
}

const LEAF: Size = { nodes: 1, depth: 1 };
const sizes = new WeakMap<object, Size>();

function sizeOf<Node extends object>(node: Node, childrenOf: (node: Node) => readonly Node[]): Size {
  const children = childrenOf(node);
  let size = children.length === 0 ? LEAF : sizes.get(node);
  if (!size) {
    let { nodes, depth } = LEAF;
    for (const child of children) {
      const inner = sizeOf(child, childrenOf);
      nodes += inner.nodes;
      depth = Math.max(depth, inner.depth + 1);
    }
    sizes.set(node, (size = { nodes, depth }));
  }
  return size;
}

/** Stops the statement that is building it, if it is too large. */
export function checkTreeSize<Node extends object>(
  what: string,
  root: Node,
  childrenOf: (node: Node) => readonly Node[],
): void {
  const { nodes, depth } = sizeOf(root, childrenOf);
  const { treeNodes, treeDepth } = LIMITS;
  if (nodes > treeNodes)
    throw new LimitExceeded(`it builds ${what} of more than ${treeNodes.toLocaleString("en")} parts`);
  if (depth > treeDepth) throw new LimitExceeded(`it builds ${what} that nests more than ${treeDepth} deep`);
}

/** The one place that talks to tree-sitter. */
import { readFileSync } from "node:fs";
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { packageFile } from "../../packageFile";
import { reject, type Concrete, type ParsedUnit } from "./concrete";
import { disguise } from "./disguise";
import { LIMITS, limitProblem, Rejection } from "./problems";
import { endsPlaceholder, NAME, shapeOf, type Shape } from "./shape";
import { countUpTo } from "./span";

let parser: Parser | undefined;
let loading: Promise<void> | undefined;

/** Await this once; everything else in this folder is synchronous. */
export function loadParser(): Promise<void> {
  return (loading ??= load());
}

async function load(): Promise<void> {
  await Parser.init({ wasmBinary: readFileSync(packageFile("grammars/web-tree-sitter.wasm")) });
  const language = await Language.load(readFileSync(packageFile("grammars/tree-sitter-python.wasm")));
  parser = new Parser().setLanguage(language);
}

/** A node of a shape's tree. Each end is one of the shape's `edges`, plus a distance if it lies inside an f-string. */
interface Template {
  readonly type: string;
  readonly fromEdge: number;
  readonly fromDistance: number;
  readonly toEdge: number;
  readonly toDistance: number;
  readonly children: readonly Template[];
}

const NO_CHILDREN: readonly never[] = [];
const CACHE_LIMIT = 200_000;
const TOO_DEEP = limitProblem(`it nests more than ${LIMITS.treeDepth} deep`);

/** By the text of a shape. Null if it has an error. */
const templates = new Map<string, readonly Template[] | null>();
let cachedLength = 0;

/** The statements of a unit. Throws a `Rejection` if it has any error. */
export function parse(unit: ParsedUnit): readonly Concrete[] {
  const shape = shapeOf(unit.text);
  let found = templates.get(shape.text);
  if (found === undefined) {
    found = parseShape(shape.text, shape) ?? parseShape(disguise(shape.text), shape);
    if (cachedLength > CACHE_LIMIT) {
      templates.clear();
      cachedLength = 0;
    }
    templates.set(shape.text, found);
    cachedLength += shape.text.length;
  }
  return fill(found ?? reject(), shape.edges, unit);
}

function fill(nodes: readonly Template[], edges: readonly number[], unit: ParsedUnit): readonly Concrete[] {
  if (nodes.length === 0) return NO_CHILDREN;
  return nodes.map((node) => ({
    type: node.type,
    unit,
    from: (edges[node.fromEdge] ?? 0) + node.fromDistance,
    to: (edges[node.toEdge] ?? 0) + node.toDistance,
    children: fill(node.children, edges, unit),
  }));
}

function parseShape(text: string, shape: Shape): readonly Template[] | null {
  if (!parser) throw new Error("Await loadParser() before parsing Python.");
  const tree = parser.parse(text);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    return tree.rootNode.hasError ? null : readChildren(cursor, shape, 0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function readChildren(cursor: TreeCursor, shape: Shape, depth: number): readonly Template[] {
  if (depth > LIMITS.treeDepth) throw new Rejection(TOO_DEEP);
  if (!cursor.gotoFirstChild()) return NO_CHILDREN;
  const children: Template[] = [];
  do {
    const type = cursor.nodeType;
    if (type !== "," && type !== "comment" && type !== "line_continuation")
      children.push(readNode(type, cursor, shape, depth));
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return children;
}

function readNode(type: string, cursor: TreeCursor, shape: Shape, depth: number): Template {
  const from = cursor.startIndex;
  const to = cursor.endIndex;
  const first = countUpTo(shape.starts, from) - 1;
  const last = countUpTo(shape.starts, to - 1) - 1;
  const lastStart = shape.starts[last] ?? 0;
  const isPlaceholder = endsPlaceholder(shape, last, to);
  const isLeaf = type === "identifier" || type === "string_content" || (type === "string" && isPlaceholder);
  return {
    type: type === "integer" && shape.text[from] === NAME ? "identifier" : type,
    fromEdge: 2 * first,
    fromDistance: from - (shape.starts[first] ?? 0),
    toEdge: isPlaceholder ? 2 * last + 1 : 2 * last,
    toDistance: isPlaceholder ? 0 : to - lastStart,
    children: isLeaf ? NO_CHILDREN : readChildren(cursor, shape, depth + 1),
  };
}

/** The one place that talks to tree-sitter. It reads each shape once, and keeps the tree as a template. */
import { readFileSync } from "node:fs";
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { packageFile } from "../../packageFile";
import { disguise } from "./disguise";
import { LIMITS, limitProblem, Rejection } from "./problems";
import { countUpTo } from "./span";
import { isPlaceholder, NAME } from "./tokens";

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

/** A node of a shape's tree. It runs from one token of the shape to another, and may lie inside an f-string. */
export interface Template {
  readonly type: string;
  readonly first: number;
  readonly last: number;
  /** From the start of its first token to its own. */
  readonly fromDistance: number;
  /** From the start of its last token to its own end, or `WHOLE_TOKEN`. */
  readonly toDistance: number;
  readonly children: readonly Template[];
}

export const WHOLE_TOKEN = -1;
export const NO_CHILDREN: readonly never[] = [];
export const TOO_DEEP = limitProblem(`it nests more than ${LIMITS.treeDepth} deep`);
const CACHE_LIMIT = 100_000;
/** Any other node whose type is a token's text is just that token. */
const NAMED_AFTER_KEYWORD = new Set(["await", "lambda", "type", "yield"]);

/** The shapes that can stand in one place: as a statement, or as the only item between two brackets. */
export class Setting {
  /** Null for a shape that has an error. */
  private readonly templates = new Map<string, readonly Template[] | null>();
  private cachedLength = 0;

  constructor(
    private readonly before = "",
    private readonly after = "",
  ) {}

  known(shape: string): readonly Template[] | null | undefined {
    return this.templates.get(shape);
  }

  learn(tokens: readonly string[]): readonly Template[] | null {
    const shape = tokens.join("");
    const text = this.before + shape + this.after;
    const found = this.parse(text, tokens) ?? this.parse(disguise(text), tokens);
    if ((this.cachedLength += shape.length) > CACHE_LIMIT) {
      this.templates.clear();
      this.cachedLength = shape.length;
    }
    this.templates.set(shape, found);
    return found;
  }

  private parse(text: string, tokens: readonly string[]): readonly Template[] | null {
    if (!parser) throw new Error("Await loadParser() before parsing Python.");
    const tree = parser.parse(text);
    if (!tree) return null;
    const { rootNode } = tree;
    const start = this.before.length;
    const isItem = start > 0;
    const holder = isItem ? rootNode.descendantForIndex(start - 1, text.length - this.after.length + 1) : rootNode;
    const cursor = (holder ?? rootNode).walk();
    try {
      if (rootNode.hasError) return null;
      const nodes = new TreeReader(cursor, tokens, start).readChildren(0);
      return !isItem ? nodes : nodes.length === 3 ? nodes.slice(1, 2) : null;
    } finally {
      cursor.delete();
      tree.delete();
    }
  }
}

/** Each question to the cursor crosses into WebAssembly, so a token's own text answers what it can. */
class TreeReader {
  private readonly starts: number[] = [];

  constructor(
    private readonly cursor: TreeCursor,
    private readonly tokens: readonly string[],
    start: number,
  ) {
    for (const token of tokens) {
      this.starts.push(start);
      start += token.length;
    }
  }

  readChildren(depth: number): readonly Template[] {
    const { cursor } = this;
    if (depth > LIMITS.treeDepth) throw new Rejection(TOO_DEEP);
    if (!cursor.gotoFirstChild()) return NO_CHILDREN;
    const children: Template[] = [];
    do {
      const type = cursor.nodeType;
      if (type !== "," && type !== "comment" && type !== "line_continuation") children.push(this.readNode(type, depth));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return children;
  }

  private readNode(type: string, depth: number): Template {
    const { cursor, starts, tokens } = this;
    const from = cursor.startIndex;
    const first = countUpTo(starts, from) - 1;
    const token = tokens[first] ?? "";
    const fromDistance = from - (starts[first] ?? 0);
    const isSymbol = fromDistance === 0 && type === token && !NAMED_AFTER_KEYWORD.has(type);
    const to = isSymbol || (type === "identifier" && token === NAME) ? from + token.length : cursor.endIndex;
    const last = countUpTo(starts, to - 1) - 1;
    const lastToken = tokens[last] ?? "";
    const toDistance = to - (starts[last] ?? 0);
    const isWhole = toDistance === lastToken.length && isPlaceholder(lastToken);
    const isLeaf = isSymbol || type === "identifier" || type === "string_content" || (type === "string" && isWhole);
    return {
      type: type === "integer" && token === NAME ? "identifier" : type,
      first,
      last,
      fromDistance,
      toDistance: isWhole ? WHOLE_TOKEN : toDistance,
      children: isLeaf ? NO_CHILDREN : this.readChildren(depth + 1),
    };
  }
}

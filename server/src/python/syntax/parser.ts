/** The one place that talks to tree-sitter. */
import { readFileSync } from "node:fs";
import { Language, Parser, type TreeCursor } from "web-tree-sitter";
import { packageFile } from "../../packageFile";
import { reject, type Concrete, type ParsedUnit } from "./concrete";
import { disguise, disguiseRareForms } from "./disguise";
import { LIMITS, limitProblem, Rejection } from "./problems";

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

/** The statements of a unit. Throws a `Rejection` if it has any error. */
export function parse(unit: ParsedUnit): readonly Concrete[] {
  const text = disguise(unit.text);
  return parseText(text, unit) ?? parseText(disguiseRareForms(text), unit) ?? reject();
}

function parseText(text: string, unit: ParsedUnit): readonly Concrete[] | undefined {
  if (!parser) throw new Error("Await loadParser() before parsing Python.");
  const tree = parser.parse(text);
  if (!tree) return undefined;
  const cursor = tree.walk();
  try {
    return tree.rootNode.hasError ? undefined : readChildren(cursor, unit, 0);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function readChildren(cursor: TreeCursor, unit: ParsedUnit, depth: number): Concrete[] {
  if (depth > LIMITS.treeDepth) throw new Rejection(limitProblem(`it nests more than ${LIMITS.treeDepth} deep`));
  const children: Concrete[] = [];
  if (!cursor.gotoFirstChild()) return children;
  do {
    const type = cursor.nodeType;
    if (type === "," || type === "comment" || type === "line_continuation") continue;
    children.push({
      type,
      unit,
      from: cursor.startIndex,
      to: cursor.endIndex,
      children: readChildren(cursor, unit, depth + 1),
    });
  } while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return children;
}

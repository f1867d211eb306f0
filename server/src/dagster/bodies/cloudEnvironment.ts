import type { Node, StringConstant } from "../../python/syntax/ast";
import type { SourceFile } from "../../python/syntax/sourceFile";
import { dottedName, walk } from "../../python/syntax/walk";
import { bodyTextOf } from "../../python/syntax/body";

const PREFIX = "DAGSTER_CLOUD_";
const READER = /(^|\.)(getenv|environ|environ\.get|EnvVar|EnvVar\.int)$/;

const found = new WeakMap<SourceFile, { text: string; reads: readonly StringConstant[] }>();

/** The names of Dagster+'s own variables, where a file reads them. */
export function cloudVariableReads(file: SourceFile): readonly StringConstant[] {
  const { text } = file;
  let known = found.get(file);
  if (known?.text !== text) found.set(file, (known = { text, reads: text.includes(PREFIX) ? readsIn(file) : [] }));
  return known.reads;
}

function readsIn(file: SourceFile): StringConstant[] {
  const reads: StringConstant[] = [];
  walk(file.statements, (node, parent) => {
    if (node.kind === "FunctionDef" && !bodyTextOf(node).includes(PREFIX)) {
      walk([...node.decoratorList, ...node.params], (inner, outer) => void collect(inner, outer));
      return false;
    }
    collect(node, parent);
    return undefined;
  });
  return reads;

  function collect(node: Node, parent: Node | null | undefined): void {
    if (node.kind === "Constant" && node.type === "str" && node.value.startsWith(PREFIX) && parent) {
      if (READER.test(readerOf(node, parent) ?? "")) reads.push(node);
    }
  }
}

function readerOf(name: Node, parent: Node): string | null {
  if (parent.kind === "Call" && parent.args[0] === name) return dottedName(parent.func);
  if (parent.kind === "Subscript" && parent.ctx === "Load") return dottedName(parent.value);
  return parent.kind === "Compare" && parent.comparators[0] ? dottedName(parent.comparators[0]) : null;
}

import type { Name, Node, StringConstant } from "../../python/syntax/ast";
import type { SourceFile } from "../../python/syntax/sourceFile";
import { dottedName, walk } from "../../python/syntax/walk";
import { bodyTextOf } from "../../python/syntax/body";

export const CLOUD_PREFIX = "DAGSTER_CLOUD_";
const READER = /(^|\.)(getenv|environ|environ\.(get|pop|setdefault)|EnvVar|EnvVar\.int)$/;

/** The names of Dagster+'s own variables, where a file reads them. */
export function cloudVariableReads(file: SourceFile): StringConstant[] {
  const aliases = new Map<string, string>();
  const constants = new Map<string, StringConstant>();
  const uses: { readonly name: Name | StringConstant; readonly reader: string }[] = [];
  const mentions = (text: string): boolean => [CLOUD_PREFIX, ...constants.keys()].some((name) => text.includes(name));
  walk(file.statements, (node, parent) => {
    if (node.kind === "FunctionDef" && !mentions(bodyTextOf(node))) {
      walk([...node.decoratorList, ...node.params], collect);
      return false;
    }
    collect(node, parent);
    return undefined;
  });
  const reads = uses
    .filter(({ reader }) => READER.test(reader.replace(/^\w+/, (first) => aliases.get(first) ?? first)))
    .flatMap(({ name }) => (name.kind === "Name" ? (constants.get(name.id) ?? []) : [name]));
  return [...new Set(reads)];

  function collect(node: Node, parent: Node | null | undefined): undefined {
    if (node.kind === "ImportFrom") for (const { name, asname } of node.names) aliases.set(asname ?? name, name);
    const isVariable = node.kind === "Constant" && node.type === "str" && node.value.startsWith(CLOUD_PREFIX);
    if (!parent || !(isVariable || (node.kind === "Name" && constants.has(node.id)))) return;
    const [target] = parent.kind === "Assign" ? parent.targets : parent.kind === "AnnAssign" ? [parent.target] : [];
    if (isVariable && target?.kind === "Name") constants.set(target.id, node);
    const reader = readerOf(node, parent);
    if (reader) uses.push({ name: node, reader });
  }
}

function readerOf(name: Node, parent: Node): string | null {
  if (parent.kind === "Call" && parent.args[0] === name) return dottedName(parent.func);
  if (parent.kind === "Subscript" && parent.ctx === "Load") return dottedName(parent.value);
  return parent.kind === "Compare" && parent.comparators[0] ? dottedName(parent.comparators[0]) : null;
}

import type { Node } from "../python/syntax/ast";
import type { SourceFile } from "../python/syntax/sourceFile";
import { walk } from "../python/syntax/walk";
import { holdsOffset } from "./rowPlaces";

export interface StringLiteral {
  readonly text: string;
  readonly node: Node;
  readonly parent?: Node;
}

export function stringOf(node: Node): string | undefined {
  return node.kind === "Constant" && typeof node.value === "string" ? node.value : undefined;
}

/** The string literal under the cursor. */
export function stringAt(file: SourceFile, offset: number): StringLiteral | undefined {
  let found: StringLiteral | undefined;
  walk(file.statements, (node, parent) => {
    if (!holdsOffset(node, file.path, offset)) return false;
    const text = stringOf(node);
    if (text !== undefined) found = { text, node, parent: parent ?? undefined };
    return undefined;
  });
  return found;
}

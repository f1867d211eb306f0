/** Function bodies, which are parsed only when asked for. */
import type { ClassDef, FunctionDef, Statement } from "./ast";
import { Piece, type Block } from "./block";
import type { Span } from "./span";

function blockOf(fn: FunctionDef): Block {
  if (!(fn.unit instanceof Piece)) throw new Error(`${fn.name} does not come from a source file.`);
  return fn.unit.blockAfter(fn.header.to);
}

/** The same array until the body's text changes, so results can be cached by it. */
export function bodyOf(fn: FunctionDef): readonly Statement[] {
  return blockOf(fn).statements;
}

/** From the start of the first statement to the end of the last. Parses nothing. */
export function bodyTextOf(fn: FunctionDef): string {
  return blockOf(fn).text;
}

export function bodySpanOf(fn: FunctionDef): Span {
  return blockOf(fn).span;
}

/** As written, with its indentation. Parses at most one statement. */
export function docstringOf(definition: FunctionDef | ClassDef): string | null {
  if (definition.kind === "FunctionDef" && !/^\(*[ru]?["']/i.test(bodyTextOf(definition))) return null;
  const first = definition.kind === "ClassDef" ? definition.body[0] : blockOf(definition).firstStatement;
  return first?.kind === "Expr" && first.value.kind === "Constant" && first.value.type === "str"
    ? first.value.value
    : null;
}

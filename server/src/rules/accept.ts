/** The edits that accept a finding or a row. */
import type { FileChange, TextEdit } from "../emit/types";
import type { Row } from "../plan/types";
import { locate, type Span } from "../python/syntax/span";
import { acceptCommentsOf, lineStart } from "./acceptComments";
import type { Diagnostic } from "./types";

/** Accepts any row, whatever its deltas. */
export const WHOLE_ROW = "translation-mismatch";
export const UNUSED_ACCEPT = "unused-accept";

export function acceptEdit({ rule, span }: Pick<Diagnostic, "rule" | "span">, reason: string): FileChange | undefined {
  const edit = rule === UNUSED_ACCEPT ? undefined : insertion(rule, span, reason);
  return edit && { kind: "edit", path: span.unit.file.path, edits: [edit] };
}

/** Accepts the warnings that are about this row alone or, if it has none, the row itself. */
export function acceptRowEdits(row: Row, diagnostics: readonly Diagnostic[], reason: string): FileChange[] {
  const own = diagnostics.filter(
    ({ rows, severity }) => severity !== "hint" && rows?.includes(row) && rows.every(({ span }) => span === row.span),
  );
  const wanted =
    own.length > 0 ? own : [{ rule: row.deltas.find(({ rule }) => rule)?.rule ?? WHOLE_ROW, span: row.span }];
  return Array.from(
    Map.groupBy(wanted, ({ span }) => span.unit.file.path),
    ([path, inFile]) => ({
      kind: "edit",
      path,
      edits: inFile.flatMap(({ rule, span }) => insertion(rule, span, reason) ?? []),
    }),
  );
}

/** A line of its own above the span, or higher where that line would fall inside a string or after a backslash. */
function insertion(rule: string, span: Span, reason: string): TextEdit | undefined {
  const { path, text } = span.unit.file;
  if (path.endsWith(".json")) return undefined;
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const comment = `# dagshift: accept[${rule}] ${reason.replace(/\s+/g, " ")}`.trim();
  for (let start = lineStart(text, locate(span).start); ; start = lineStart(text, start - lineEnd.length)) {
    const at = start === 0 && text.startsWith("\uFEFF") ? 1 : start;
    const indent = /^[ \t]*/.exec(text.slice(at, at + 200))?.[0] ?? "";
    const edit = { start: at, end: at, text: indent + comment + lineEnd };
    if (start === 0) return edit;
    const edited = { path, text: text.slice(0, at) + edit.text + text.slice(at) };
    const isComment = acceptCommentsOf(edited).some((each) => locate(each.span).start === at + indent.length);
    if (isComment && !text.slice(0, start).trimEnd().endsWith("\\")) return edit;
  }
}

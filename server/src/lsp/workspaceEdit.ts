import type { CreateFile, TextDocumentEdit, TextEdit, WorkspaceEdit } from "vscode-languageserver";
import type { FileChange } from "../emit/types";
import type { Analysis } from "../plan/analysis";
import { rangeOf, spanAt } from "../python/syntax/span";
import { UserError } from "../userError";
import type { Context } from "./context";

const TOP = { line: 0, character: 0 };

function textEditsOf(analysis: Analysis, change: FileChange): TextEdit[] {
  if (change.kind === "create") return [{ range: { start: TOP, end: TOP }, newText: change.text }];
  const file = { path: change.path, text: analysis.program.text(change.path) ?? "" };
  return change.edits.map(({ start, end, text }) => ({ range: rangeOf(spanAt(file, start, end)), newText: text }));
}

/** A file is created without `overwrite`, so the editor refuses the whole edit rather than replace one. */
export function toWorkspaceEdit(context: Context, analysis: Analysis, changes: readonly FileChange[]): WorkspaceEdit {
  const { session, versions, capabilities } = context;
  const edited = changes.map((change) => ({
    change,
    uri: session.uriOf(change.path),
    edits: textEditsOf(analysis, change),
  }));
  const createsFiles = changes.some(({ kind }) => kind === "create");
  if (!createsFiles && !capabilities.workspace?.workspaceEdit?.documentChanges) {
    const byUri: Record<string, TextEdit[]> = {};
    for (const { uri, edits } of edited) (byUri[uri] ??= []).push(...edits);
    return { changes: byUri };
  }
  return {
    documentChanges: edited.flatMap(({ change, uri, edits }): (CreateFile | TextDocumentEdit)[] =>
      change.kind === "create"
        ? [
            { kind: "create", uri },
            { textDocument: { uri, version: null }, edits },
          ]
        : [{ textDocument: { uri, version: versions.get(uri) ?? null }, edits }],
    ),
  };
}

/** Applies changes as one edit, so that one undo takes them all back. */
export async function applyChanges(
  context: Context,
  analysis: Analysis,
  label: string,
  changes: readonly FileChange[],
): Promise<void> {
  if (changes.length === 0) return;
  const edit = toWorkspaceEdit(context, analysis, changes);
  const { applied, failureReason } = await context.connection.workspace.applyEdit({
    label,
    edit,
    metadata: { isRefactoring: true },
  });
  if (!applied) throw new UserError(`The editor did not apply "${label}"${failureReason ? `: ${failureReason}` : "."}`);
}

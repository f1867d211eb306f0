import * as vscode from "vscode";
import {
  CreateFile,
  TextDocumentEdit,
  TextEdit,
  type ApplyWorkspaceEditParams,
  type Range,
} from "vscode-languageclient/node";

export function rangeOf({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/**
 * The protocol can only create an empty file and then type into it, which leaves an unsaved tab for every helper
 * module. VS Code can create a file with its text, in the same single undoable edit.
 */
export async function applyEdit({ edit }: ApplyWorkspaceEditParams): Promise<{ applied: boolean }> {
  const changes = edit.documentChanges ?? [];
  const created = new Set(changes.filter(CreateFile.is).map(({ uri }) => uri));
  const result = new vscode.WorkspaceEdit();
  for (const { textDocument, edits } of changes.filter(TextDocumentEdit.is)) {
    const uri = vscode.Uri.parse(textDocument.uri);
    const textEdits = edits.filter(TextEdit.is);
    const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
    if (open && textDocument.version !== null && open.version !== textDocument.version) return { applied: false };
    if (created.has(textDocument.uri))
      result.createFile(uri, { contents: Buffer.from(textEdits.map(({ newText }) => newText).join("")) });
    else for (const { range, newText } of textEdits) result.replace(uri, rangeOf(range), newText);
  }
  return { applied: await vscode.workspace.applyEdit(result, { isRefactoring: true }) };
}

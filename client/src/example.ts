import * as vscode from "vscode";

/** Opens a copy of the example, since quick-fixes write into it. A copy made earlier is opened as the user left it. */
export async function openExample({ extensionUri, globalStorageUri }: vscode.ExtensionContext): Promise<void> {
  const { fs } = vscode.workspace;
  const copy = vscode.Uri.file(vscode.Uri.joinPath(globalStorageUri, "bikeshare").fsPath);
  const exists = await fs.stat(copy).then(
    () => true,
    () => false,
  );
  if (!exists) await fs.copy(vscode.Uri.joinPath(extensionUri, "examples", "bikeshare"), copy);
  await vscode.commands.executeCommand("vscode.openFolder", copy, {
    forceNewWindow: vscode.workspace.workspaceFolders !== undefined,
  });
}

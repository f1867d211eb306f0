import * as vscode from "vscode";
import type { ReportFormat } from "../../server/src/lsp/protocol";
import { pickFolder, withProgress } from "./prompts";
import type { Server } from "./server";

const FORMATS: readonly (vscode.QuickPickItem & { format: ReportFormat })[] = [
  { format: "html", label: "HTML", description: "One file, with the timelines" },
  { format: "md", label: "Markdown", description: "For a pull request" },
  { format: "csv", label: "CSV", description: "For a spreadsheet" },
  { format: "json", label: "JSON", description: "For other tools" },
];

export async function exportReport(server: Server, givenFolder: unknown): Promise<void> {
  const folder = await pickFolder(server, givenFolder);
  const choice =
    folder && (await vscode.window.showQuickPick(FORMATS, { placeHolder: "Export the equivalence table as" }));
  if (!choice) return;
  const { format, label } = choice;
  const target = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.joinPath(vscode.Uri.parse(folder), `dagshift-report.${format}`),
    filters: { [label]: [format] },
  });
  if (!target) return;
  const text = await withProgress("Dagshift: writing the report", (token) =>
    server.request("dagshift/export", { folder, format }, token),
  );
  if (text === undefined) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  void vscode.window.showInformationMessage(`Wrote ${vscode.workspace.asRelativePath(target)}.`);
}

import * as vscode from "vscode";
import type { Server } from "./server";

/** Shows how far the migration has come. It is hidden where there is no Dagster. */
export function showProgressInStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("dagshift.progress", vscode.StatusBarAlignment.Left);
  item.name = "Dagshift";
  item.command = "dagshift.panel.focus";
  const listener = server.onChanged(async () => {
    const folders = await server.request("dagshift/folders", {});
    const done = folders.reduce((sum, { progress }) => sum + progress.done, 0);
    const total = folders.reduce((sum, { progress }) => sum + progress.total, 0);
    const sentence = `Dagshift: ${done} of ${total} rows match or are accepted`;
    item.text = `$(${done === total ? "pass" : "arrow-swap"}) Airflow ${done}/${total}`;
    item.tooltip = sentence;
    item.accessibilityInformation = { label: sentence };
    if (total > 0) item.show();
    else item.hide();
  });
  return vscode.Disposable.from(item, listener);
}

import * as vscode from "vscode";
import type { Server } from "./server";

/** The URI of the folder that a command should work on. Undefined if there is none, or the user backs out. */
export async function pickFolder(server: Server, given: unknown): Promise<string | undefined> {
  if (typeof given === "string") return given;
  const folders = await server.request("dagshift/folders", {});
  if (folders.length === 0) void vscode.window.showInformationMessage("No open folder has Dagster definitions.");
  if (folders.length <= 1) return folders[0]?.uri;
  const items = folders.map(({ name, uri }) => ({ label: name, uri }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Which project?" }))?.uri;
}

/** Runs a request under a progress notification. Undefined if the user cancels it. */
export function withProgress<T>(
  title: string,
  work: (token: vscode.CancellationToken) => Promise<T>,
): Thenable<T | undefined> {
  return vscode.window.withProgress(
    { title, location: vscode.ProgressLocation.Notification, cancellable: true },
    (_, token) =>
      work(token).catch((error: unknown) => (token.isCancellationRequested ? undefined : Promise.reject(error))),
  );
}

import * as vscode from "vscode";
import type { ConversionPreview } from "../../server/src/lsp/protocol";
import { pickFolder, withProgress } from "./prompts";
import type { Server } from "./server";

const PREVIEW_SCHEME = "dagshift-preview";

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

function caveatsOf({ files, unfinished, leftovers }: ConversionPreview): string {
  const kept = files.filter(({ action }) => action === "kept-edited").length;
  return [
    kept > 0 ? ` ${counted(kept, "file")} that you edited will stay as ${kept === 1 ? "it is" : "they are"}.` : "",
    unfinished.length > 0
      ? ` ${counted(unfinished.length, "place")} could not be translated, and will raise until finished.`
      : "",
    leftovers.length > 0
      ? ` No longer generated, and Airflow will run them until you delete them: ${leftovers.join(", ")}.`
      : "",
  ].join("");
}

/** "Convert project": generates in the background, shows every change, and writes only once the user agrees. */
export class Converter implements vscode.TextDocumentContentProvider {
  private texts = new Map<string, string>();
  private previews = 0;

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  async convert(givenFolder: unknown): Promise<void> {
    const folder = await pickFolder(this.server, givenFolder);
    if (folder === undefined) return;
    const preview = await withProgress("Dagshift: converting the project", (token) =>
      this.server.request("dagshift/previewConversion", { folder }, token),
    );
    if (!preview) return;
    const out = vscode.Uri.file(preview.out);
    const changes = preview.files.filter(({ action }) => action === "create" || action === "update");
    const where = vscode.workspace.asRelativePath(out);
    if (changes.length === 0)
      return void vscode.window.showInformationMessage(`${where} is up to date.${caveatsOf(preview)}`);

    const previewTab = await this.showPreview(out, changes);
    const question = `Write ${counted(changes.length, "file")} to ${where}?${caveatsOf(preview)}`;
    const answer = await vscode.window.showInformationMessage(question, "Write files", "Cancel");
    if (previewTab && vscode.window.tabGroups.all.some(({ tabs }) => tabs.includes(previewTab))) {
      await vscode.window.tabGroups.close(previewTab);
    }
    if (answer !== "Write files") return;
    await this.server.request("dagshift/applyConversion", {});
    await vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.joinPath(out, "MIGRATION.md"));
  }

  private async showPreview(out: vscode.Uri, changes: ConversionPreview["files"]): Promise<vscode.Tab | undefined> {
    // The editor caches a document by its URI, so each preview gets its own.
    const query = String(this.previews++);
    this.texts = new Map();
    const resources = changes.map(({ path, action, text }) => {
      const onDisk = vscode.Uri.joinPath(out, path);
      const proposed = onDisk.with({ scheme: PREVIEW_SCHEME, query });
      this.texts.set(proposed.toString(), text ?? "A data file, copied as it is.");
      return [onDisk, action === "create" ? undefined : onDisk, proposed];
    });
    await vscode.commands.executeCommand("vscode.changes", "Dagshift: conversion preview", resources);
    return vscode.window.tabGroups.activeTabGroup.activeTab;
  }
}

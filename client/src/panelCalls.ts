import * as vscode from "vscode";
import type { CallName, PanelCalls } from "./messages";
import type { Server } from "./server";

export type CallHandlers = {
  readonly [Name in CallName]: (params: PanelCalls[Name]["params"]) => PromiseLike<PanelCalls[Name]["result"]>;
};

async function pickHistory(): Promise<PanelCalls["pickHistory"]["result"]> {
  const [file] =
    (await vscode.window.showOpenDialog({
      title: "Load Dagster materializations",
      filters: { "CSV or JSON Lines": ["csv", "tsv", "jsonl", "ndjson", "txt"] },
    })) ?? [];
  if (!file) return undefined;
  const bytes = await vscode.workspace.fs.readFile(file);
  return { name: file.path.slice(file.path.lastIndexOf("/") + 1), base64: Buffer.from(bytes).toString("base64") };
}

export function panelCalls(server: Server, extensionUri: vscode.Uri): CallHandlers {
  const { executeCommand } = vscode.commands;
  return {
    "dagshift/table": (params) => server.request("dagshift/table", params),
    "dagshift/timelines": (params) => server.request("dagshift/timelines", params),
    "dagshift/graph": (params) => server.request("dagshift/graph", params),
    "dagshift/reference": (params) => server.request("dagshift/reference", params),
    openSource: (address) => server.execute("dagshift.openSource", address),
    openTranslation: (address) => server.execute("dagshift.openTranslation", address),
    rewrite: (target) => server.execute("dagshift.rewriteAsDag", target),
    async accept(address) {
      const reason = await vscode.window.showInputBox({
        title: "Accept this delta",
        prompt: "Why does the difference do no harm? The reason goes into a comment, and into the table.",
        validateInput: (text) => (text.trim() ? undefined : "Give a reason that a reviewer can check."),
      });
      if (reason) await server.execute("dagshift.acceptRow", { ...address, reason });
    },
    explain: ({ rule }) =>
      executeCommand("markdown.showPreview", vscode.Uri.joinPath(extensionUri, "docs", "rules", `${rule}.md`)),
    pickHistory,
    openExample: () => executeCommand("dagshift.openExample"),
    convert: ({ folder }) => executeCommand("dagshift.convertProject", folder),
    exportReport: ({ folder }) => executeCommand("dagshift.exportReport", folder),
  };
}

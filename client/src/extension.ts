import * as vscode from "vscode";
import { Converter } from "./convert";
import { openExample } from "./example";
import { exportReport } from "./exportReport";
import { Panels } from "./panels";
import { Server } from "./server";
import { showProgressInStatusBar } from "./statusBar";

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context);
  const panels = new Panels(context, server);
  const converter = new Converter(server);
  const commands: Record<string, (argument: unknown) => unknown> = {
    "dagshift.openTab": () => panels.openTab(),
    "dagshift.showTimeline": () => panels.show({ type: "showView", view: "timeline" }),
    "dagshift.showReference": () => panels.show({ type: "showView", view: "reference" }),
    "dagshift.convertProject": (folder) => converter.convert(folder),
    "dagshift.exportReport": (folder) => exportReport(server, folder),
    "dagshift.openExample": () => openExample(context),
  };
  context.subscriptions.push(
    server,
    converter.register(),
    showProgressInStatusBar(server),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
  await server.start();
}

import * as vscode from "vscode";
import {
  LanguageClient,
  TransportKind,
  type LanguageClientOptions,
  type ShowDocumentParams,
} from "vscode-languageclient/node";
import type { Commands, InitializationOptions, Notifications, Requests } from "../../server/src/lsp/protocol";
import { applyEdit, rangeOf } from "./applyEdit";

/** The panel waits for a pause in typing, so that it never delays a diagnostic. */
const CHANGE_PAUSE_MS = 300;

/** A generated DAG opens beside its source. A source opens among the other text, never over the panel's tab. */
async function showDocument({ uri, selection, takeFocus }: ShowDocumentParams): Promise<{ success: boolean }> {
  const target = vscode.Uri.parse(uri);
  const { visibleTextEditors, activeTextEditor } = vscode.window;
  const showing = visibleTextEditors.find(({ document }) => document.uri.toString() === target.toString());
  const isPanelActive = vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview;
  const sourceColumn =
    (activeTextEditor ?? visibleTextEditors[0])?.viewColumn ?? (isPanelActive ? vscode.ViewColumn.Beside : undefined);
  await vscode.window.showTextDocument(target, {
    viewColumn: showing?.viewColumn ?? (takeFocus ? vscode.ViewColumn.Beside : sourceColumn),
    preserveFocus: !takeFocus,
    preview: !takeFocus,
    selection: selection && rangeOf(selection),
  });
  return { success: true };
}

/** The language server, with its requests typed. */
export class Server implements vscode.Disposable {
  private readonly client: LanguageClient;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly rowWanted = new vscode.EventEmitter<Notifications["dagshift/showRow"]>();
  readonly onChanged = this.changed.event;
  readonly onShowRow = this.rowWanted.event;

  constructor(context: vscode.ExtensionContext) {
    const options: LanguageClientOptions = {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "python", scheme })),
      initializationOptions: { panel: true } satisfies InitializationOptions,
      middleware: {
        window: { showDocument },
        workspace: { handleApplyEdit: applyEdit },
        provideCodeLenses: (document, token, next) =>
          vscode.workspace.getConfiguration("dagshift").get("codeLens") ? next(document, token) : [],
      },
    };
    const server = {
      module: context.asAbsolutePath("server/dist/cli.cjs"),
      args: ["lsp"],
      transport: TransportKind.stdio,
    };
    this.client = new LanguageClient("dagshift", "Dagshift", server, options);
    const pause = setTimeout(() => this.changed.fire(), CHANGE_PAUSE_MS);
    this.client.onNotification("dagshift/changed", () => void pause.refresh());
    this.client.onNotification("dagshift/showRow", (address) => this.rowWanted.fire(address));
  }

  start(): Promise<void> {
    return this.client.start();
  }

  request<Name extends keyof Requests>(
    name: Name,
    params: Requests[Name]["params"],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Name]["result"]> {
    return token ? this.client.sendRequest(name, params, token) : this.client.sendRequest(name, params);
  }

  execute<Name extends keyof Commands>(command: Name, argument: Commands[Name]): Promise<void> {
    return this.client.sendRequest("workspace/executeCommand", { command, arguments: [argument] });
  }

  dispose(): Promise<void> {
    return this.client.dispose();
  }
}

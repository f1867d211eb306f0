import * as vscode from "vscode";
import type { ToExtension, ToPanel } from "./messages";
import { panelCalls, type CallHandlers } from "./panelCalls";
import { loadPanelPage } from "./panelPage";
import type { Server } from "./server";

const VIEW_ID = "dagshift.panel";
const TAB_TYPE = "dagshift.tab";
const CURSOR_PAUSE_MS = 150;

type Host = vscode.WebviewView | vscode.WebviewPanel;

/** The panel in the side bar, and the same as an editor tab. */
export class Panels {
  private readonly ready = new Set<Host>();
  private readonly calls: CallHandlers;
  private tab?: vscode.WebviewPanel;
  /** For a panel that is still loading. */
  private undelivered?: ToPanel;
  private cursorTimer?: NodeJS.Timeout;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.calls = panelCalls(server, context.extensionUri);
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider(
        VIEW_ID,
        { resolveWebviewView: (view) => this.attach(view, "sidebar", view.onDidChangeVisibility) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      vscode.window.registerWebviewPanelSerializer(TAB_TYPE, {
        deserializeWebviewPanel: (tab) => Promise.resolve(this.attachTab(tab)),
      }),
      server.onChanged(() => this.postToVisible({ type: "changed" })),
      server.onShowRow((address) => void this.show({ type: "select", address, open: true })),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
    );
  }

  openTab(): void {
    if (this.tab) return this.tab.reveal();
    const options = { retainContextWhenHidden: true };
    this.attachTab(vscode.window.createWebviewPanel(TAB_TYPE, "Dagshift", vscode.ViewColumn.Active, options));
  }

  /** Brings a panel into view, if none is, and tells it something. */
  async show(message: ToPanel): Promise<void> {
    if (!this.isVisible()) await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    if (this.isVisible()) this.postToVisible(message);
    else this.undelivered = message;
  }

  private isVisible(): boolean {
    return [...this.ready].some((host) => host.visible);
  }

  private postToVisible(message: ToPanel): void {
    for (const host of this.ready) if (host.visible) void host.webview.postMessage(message);
  }

  private attachTab(tab: vscode.WebviewPanel): void {
    this.tab = tab;
    tab.iconPath = vscode.Uri.joinPath(this.context.extensionUri, "media", "icon.png");
    tab.onDidDispose(() => (this.tab = undefined));
    this.attach(tab, "tab", tab.onDidChangeViewState);
  }

  private attach(host: Host, place: "sidebar" | "tab", onVisibilityChange: vscode.Event<unknown>): void {
    const { webview } = host;
    const catchUp = (): void => {
      if (!host.visible || !this.ready.has(host) || !this.undelivered) return;
      void webview.postMessage(this.undelivered);
      this.undelivered = undefined;
    };
    let wasVisible = host.visible;
    onVisibilityChange(() => {
      if (host.visible && !wasVisible) void webview.postMessage({ type: "changed" } satisfies ToPanel);
      wasVisible = host.visible;
      catchUp();
    });
    webview.onDidReceiveMessage(async (message: ToExtension) => {
      if (message.type === "call") return void webview.postMessage(await this.answer(message));
      this.ready.add(host);
      catchUp();
    });
    host.onDidDispose(() => this.ready.delete(host));
    loadPanelPage(webview, this.context.extensionUri, place);
  }

  private async answer({ id, name, params }: Extract<ToExtension, { type: "call" }>): Promise<ToPanel> {
    try {
      const handler = this.calls[name] as (params: unknown) => PromiseLike<unknown>;
      return { type: "answer", id, result: await handler(params) };
    } catch (error) {
      return { type: "answer", id, error: error instanceof Error ? error.message : String(error) };
    }
  }

  private followCursor({
    textEditor: { document },
    selections: [selection],
    kind,
  }: vscode.TextEditorSelectionChangeEvent): void {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    // A selection that the panel itself made must not come back to it.
    if (!selection || (kind !== Keyboard && kind !== Mouse) || document.languageId !== "python" || !this.isVisible())
      return;
    const { line, character } = selection.active;
    clearTimeout(this.cursorTimer);
    this.cursorTimer = setTimeout(async () => {
      const address = await this.server.request("dagshift/rowAt", {
        uri: document.uri.toString(),
        position: { line, character },
      });
      if (address) this.postToVisible({ type: "select", address, open: false });
    }, CURSOR_PAUSE_MS);
  }
}

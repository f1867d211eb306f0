import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";

export const uriOf = (path: string) => URI.file(path).toString();
const pathOf = (uri: string) => URI.parse(uri).fsPath;

const FULL_CAPABILITIES = {
  workspace: {
    applyEdit: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, resourceOperations: ["create"] },
  },
  window: { showDocument: { support: true } },
  textDocument: { publishDiagnostics: { versionSupport: true }, hover: { contentFormat: ["markdown"] } },
};

/** A small editor that talks to any language server over the real protocol. Files are named relative to its first folder. */
export class LspClient {
  readonly process;
  readonly connection;
  readonly published = new Map<string, any[]>();
  readonly documents = new Map<string, TextDocument>();
  /** What the server logged, showed and asked, by method. */
  readonly received: { method: string; params: any }[] = [];
  /** Picks the answer to a question from the server. */
  answer = (_question): unknown => null;
  private waiting: (() => void)[] = [];
  private readonly answeredVersions = new Map<string, number>();

  constructor(
    [program, ...args]: string[],
    readonly folders: string[],
  ) {
    this.process = spawn(program, args, {
      stdio: ["pipe", "pipe", program === process.execPath ? "inherit" : "ignore"],
    });
    this.connection = createProtocolConnection(
      new StreamMessageReader(this.process.stdout),
      new StreamMessageWriter(this.process.stdin),
    );
    this.connection.onNotification((method, params) => {
      if (method !== "textDocument/publishDiagnostics") return void this.received.push({ method, params });
      this.published.set(params.uri, params.diagnostics);
      this.answeredVersions.set(params.uri, params.version);
      this.waiting.splice(0).forEach((wake) => wake());
    });
    this.connection.onRequest((method, params) => {
      this.received.push({ method, params });
      if (method === "workspace/applyEdit") return this.applyEdit(params.edit).then(() => ({ applied: true }));
      if (method === "window/showMessageRequest") return this.answer(params);
      if (method === "workspace/configuration") return params.items.map(() => null);
      return method === "window/showDocument" ? { success: true } : null;
    });
    this.connection.listen();
  }

  async initialize({ capabilities = FULL_CAPABILITIES as object, initializationOptions = undefined } = {}) {
    const workspaceFolders = this.folders.length
      ? this.folders.map((path) => ({ uri: uriOf(path), name: basename(path) }))
      : null;
    await this.request("initialize", {
      processId: process.pid,
      rootUri: null,
      workspaceFolders,
      capabilities,
      initializationOptions,
    });
    await this.notify("initialized", {});
    return this;
  }

  request(method: string, params: unknown, ...token): Promise<any> {
    return this.connection.sendRequest(method, params, ...token);
  }

  notify(method: string, params: unknown) {
    return this.connection.sendNotification(method, params);
  }

  uri(file: string) {
    return /^\w{2,}:/.test(file) ? file : uriOf(resolve(this.folders[0] ?? ".", file));
  }

  text(file: string) {
    const uri = this.uri(file);
    return this.documents.get(uri)?.getText() ?? readFileSync(pathOf(uri), "utf8").replace(/^\uFEFF/, "");
  }

  /** The place of the first `needle` in a file, as the parameters of a request. */
  at(file: string, needle: string) {
    const text = this.text(file);
    if (!text.includes(needle)) throw new Error(`${file} does not hold ${needle}`);
    const position = TextDocument.create("", "", 0, text).positionAt(text.indexOf(needle));
    return { textDocument: { uri: this.uri(file) }, position };
  }

  textIn({ uri, range }) {
    return TextDocument.create("", "", 0, this.text(uri)).getText(range);
  }

  /** Opens a file, and gives its diagnostics. */
  open(file: string, text = this.text(file)) {
    const uri = this.uri(file);
    this.documents.set(uri, TextDocument.create(uri, "python", 1, text));
    this.answeredVersions.delete(uri);
    this.notify("textDocument/didOpen", { textDocument: { uri, languageId: "python", version: 1, text } });
    return this.diagnosticsFor(uri, 1);
  }

  close(file: string) {
    this.documents.delete(this.uri(file));
    return this.notify("textDocument/didClose", { textDocument: { uri: this.uri(file) } });
  }

  /** Replaces the text between two offsets, without saving, and gives the file's new diagnostics. */
  splice(file: string, start: number, end: number, text: string) {
    const uri = this.uri(file);
    const document = this.documents.get(uri);
    const contentChanges = [{ range: { start: document.positionAt(start), end: document.positionAt(end) }, text }];
    TextDocument.update(document, contentChanges, document.version + 1);
    this.notify("textDocument/didChange", { textDocument: { uri, version: document.version }, contentChanges });
    return this.diagnosticsFor(uri, document.version);
  }

  async replace(file: string, before: string, after: string) {
    if (!this.documents.has(this.uri(file))) await this.open(file);
    const start = this.documents.get(this.uri(file)).offsetAt(this.at(file, before).position);
    return this.splice(file, start, start + before.length, after);
  }

  /** Says that files were created (1), changed (2) or deleted (3) on disk. */
  watched(...changes: [file: string, type: 1 | 2 | 3][]) {
    return this.notify("workspace/didChangeWatchedFiles", {
      changes: changes.map(([file, type]) => ({ uri: this.uri(file), type })),
    });
  }

  /** Resolves once all that was sent has been dealt with. The first round trip may overtake the publishing. */
  async settled() {
    for (let trip = 0; trip < 2; trip++) await this.request("dagshift/folders", {});
  }

  async diagnostics(file: string) {
    await this.settled();
    return this.published.get(this.uri(file)) ?? [];
  }

  codeActions(file: string, range, diagnostics = []) {
    return this.request("textDocument/codeAction", {
      textDocument: { uri: this.uri(file) },
      range,
      context: { diagnostics },
    });
  }

  async run({ edit = undefined, command = undefined }) {
    if (edit) await this.applyEdit(edit);
    if (command)
      await this.request("workspace/executeCommand", { command: command.command, arguments: command.arguments });
    await this.settled();
  }

  /** As in VS Code: new files are made empty on disk, and all text goes into unsaved buffers. */
  async applyEdit({ changes = {}, documentChanges = [] }) {
    const operations = [
      ...documentChanges,
      ...Object.entries(changes).map(([uri, edits]) => ({ textDocument: { uri }, edits })),
    ];
    for (const { kind, uri, textDocument, edits } of operations) {
      if (kind === "create") {
        if (existsSync(pathOf(uri))) throw new Error(`${uri} exists`);
        mkdirSync(dirname(pathOf(uri)), { recursive: true });
        writeFileSync(pathOf(uri), "");
        await this.watched([uri, 1]);
        continue;
      }
      const text = TextDocument.applyEdits(TextDocument.create("", "", 0, this.text(textDocument.uri)), edits);
      if (!textDocument.uri.endsWith(".py") && !this.documents.has(textDocument.uri))
        writeFileSync(pathOf(textDocument.uri), text);
      else if (this.documents.has(textDocument.uri))
        await this.splice(textDocument.uri, 0, this.text(textDocument.uri).length, text);
      else await this.open(textDocument.uri, text);
    }
  }

  saveAll() {
    for (const [uri, document] of this.documents) writeFileSync(pathOf(uri), document.getText());
  }

  receivedOf(method: string) {
    return this.received.filter((message) => message.method === method).map(({ params }) => params);
  }

  async stop() {
    await this.connection.sendRequest("shutdown");
    const exited = once(this.process, "exit");
    await this.connection.sendNotification("exit");
    const [status] = await exited;
    this.connection.dispose();
    return status;
  }

  private async diagnosticsFor(uri: string, version: number) {
    while (!(this.answeredVersions.get(uri) >= version)) await new Promise<void>((wake) => this.waiting.push(wake));
    return this.published.get(uri);
  }
}

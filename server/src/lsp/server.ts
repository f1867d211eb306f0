import {
  createConnection,
  DidChangeWatchedFilesNotification,
  FileChangeType,
  StreamMessageReader,
  TextDocuments,
  TextDocumentSyncKind,
  type InitializeParams,
  type ServerCapabilities,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { URI } from "vscode-uri";
import { loadParser } from "../python/syntax/parser";
import { VERSION } from "../version";
import type { Overrides } from "../workspace/settings";
import { CODE_ACTION_KINDS, codeActions } from "./codeActions";
import { codeLenses } from "./codeLens";
import { COMMAND_NAMES, executeCommand } from "./commands";
import { Context } from "./context";
import { DiagnosticsPublisher } from "./diagnostics";
import { hover } from "./hover";
import { definition, references } from "./navigation";
import { answerPanel } from "./panel";
import type { InitializationOptions } from "./protocol";
import { Session } from "./session";
import { PromptWriter } from "./writer";

/** Messages count runs up to the present, and projects compute keys from it. */
const CLOCK_REFRESH_MS = 3_600_000;
/** Lenses in other files can wait until typing pauses. */
const LENS_REFRESH_MS = 500;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: CODE_ACTION_KINDS },
  executeCommandProvider: { commands: COMMAND_NAMES },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

function foldersOf({ workspaceFolders, rootUri, rootPath }: InitializeParams): string[] {
  const root = rootUri ?? (rootPath ? URI.file(rootPath).toString() : undefined);
  return workspaceFolders?.map(({ uri }) => uri) ?? (root === undefined ? [] : [root]);
}

function followDocuments(context: Context, changed: (path?: string) => void): void {
  const { connection, session, versions } = context;
  const documents = new TextDocuments(TextDocument);
  const isPython = ({ uri, languageId }: TextDocument): boolean => languageId === "python" || uri.endsWith(".py");
  documents.onDidChangeContent(({ document }) => {
    if (!isPython(document)) return;
    versions.set(document.uri, document.version);
    session.setDocument(document.uri, document.getText());
    changed(session.pathOf(document.uri));
  });
  documents.onDidClose(({ document }) => {
    if (!versions.delete(document.uri)) return;
    session.setDocument(document.uri, undefined);
    changed();
  });
  // Not every editor watches files, but all report what they save.
  documents.onDidSave(({ document }) => {
    session.diskChanged([{ path: session.pathOf(document.uri), createdOrDeleted: true }]);
    changed();
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    session.diskChanged(
      changes.map(({ uri, type }) => ({
        path: session.pathOf(uri),
        createdOrDeleted: type !== FileChangeType.Changed,
      })),
    );
    changed();
  });
  documents.listen(connection);
}

/** Serves on standard input and output until the client says to exit. */
export async function serve(overrides: Overrides): Promise<void> {
  await loadParser();
  const connection = createConnection(new StreamMessageReader(process.stdin), new PromptWriter(process.stdout));
  // An editor that crashes never says to exit.
  process.stdin.on("close", () => process.exit());
  const session: Session = new Session(overrides, (message) => context.tell(message, "error"));
  const context = new Context(connection, session);
  const publisher = new DiagnosticsPublisher(context);
  let folders: string[] = [];

  const lensRefresh = setTimeout(() => {
    if (context.capabilities.workspace?.codeLens?.refreshSupport)
      void connection.sendRequest("workspace/codeLens/refresh");
  }, LENS_REFRESH_MS).unref();
  const changed = (path?: string): void => {
    publisher.schedule(path);
    lensRefresh.refresh();
  };

  connection.onInitialize((params) => {
    const options: InitializationOptions | undefined = params.initializationOptions;
    context.capabilities = params.capabilities;
    context.hasPanel = options?.panel === true;
    folders = foldersOf(params);
    return { capabilities: CAPABILITIES, serverInfo: { name: "Dagshift", version: VERSION } };
  });

  connection.onInitialized(() => {
    const { workspace } = context.capabilities;
    if (workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      // Any file can be read as data while a project is imported.
      void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: "**/*" }] });
    }
    if (workspace?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
        const kept = folders.filter((folder) => !removed.some(({ uri }) => uri === folder));
        folders = [...kept, ...added.map(({ uri }) => uri)];
        session.setFolders(folders);
        changed();
      });
    }
    session.setFolders(folders);
    changed();
    setInterval(() => {
      session.reload();
      changed();
    }, CLOCK_REFRESH_MS).unref();
  });

  followDocuments(context, changed);
  const answering =
    <Params, Result>(answer: (context: Context, params: Params) => Result | Promise<Result>) =>
    async (params: Params): Promise<Result> => {
      if (context.reading) await context.reading;
      return answer(context, params);
    };
  connection.onHover(answering(hover));
  connection.onDefinition(answering(definition));
  connection.onReferences(answering(references));
  connection.onCodeLens(answering(codeLenses));
  connection.onCodeAction(answering(codeActions));
  connection.onExecuteCommand(async (params) => {
    await executeCommand(context, params);
    changed();
  });
  answerPanel(context, changed);
  connection.listen();
}

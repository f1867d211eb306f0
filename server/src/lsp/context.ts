import {
  MessageType,
  ShowMessageNotification,
  type ClientCapabilities,
  type Connection,
  type Location,
  type Range,
  type TextDocumentPositionParams,
} from "vscode-languageserver";
import type { Analysis } from "../plan/analysis";
import type { Row } from "../plan/types";
import { offsetAt, rangeOf, type Span } from "../python/syntax/span";
import type { Findings } from "../rules/run";
import { UserError } from "../userError";
import type { Project } from "../workspace/project";
import { requireRow } from "../workspace/rowPlaces";
import type { InFolder, Notifications, RowAddress } from "./protocol";
import type { Session } from "./session";

const MESSAGE_TYPES = {
  error: MessageType.Error,
  warning: MessageType.Warning,
  information: MessageType.Info,
} as const;

export interface Cursor {
  readonly project: Project;
  readonly analysis: Analysis;
  readonly path: string;
  readonly offset: number;
}

/** What every feature needs of the connection and the session. */
export class Context {
  capabilities: ClientCapabilities = {};
  hasPanel = false;
  /** Set while the editor is being told that projects are about to be read. Requests wait, so as not to read them first. */
  reading?: Promise<void>;
  /** The versions of open documents, by URI. */
  readonly versions = new Map<string, number>();

  constructor(
    readonly connection: Connection,
    readonly session: Session,
  ) {}

  findingsOf(project: Project): Findings {
    return project.findings((rule, error) => this.logError(`Rule ${rule} failed`, error));
  }

  logError(what: string, error: unknown): void {
    this.connection.console.error(`${what}: ${error instanceof Error ? error.stack : String(error)}`);
  }

  tell(message: string, level: keyof typeof MESSAGE_TYPES = "information"): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type: MESSAGE_TYPES[level], message });
  }

  async show(uri: string, takeFocus: boolean, selection?: Range): Promise<void> {
    if (this.capabilities.window?.showDocument?.support)
      await this.connection.window.showDocument({ uri, takeFocus, selection });
    else this.tell(`See ${this.session.pathOf(uri)}${selection ? `:${selection.start.line + 1}` : ""}`);
  }

  notifyPanel<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    if (this.hasPanel) void this.connection.sendNotification(name, params);
  }

  locationOf(span: Span): Location {
    return { uri: this.session.uriOf(span.unit.file.path), range: rangeOf(span) };
  }

  folderOf(project: Project): string {
    const { root, detached } = project.options;
    const [onlyFile = root] = detached ? project.buffers.keys() : [];
    return this.session.uriOf(onlyFile);
  }

  cursorAt({ textDocument, position }: TextDocumentPositionParams): Cursor | undefined {
    const path = this.session.pathOf(textDocument.uri);
    const project = this.session.projectAt(path);
    const analysis = project?.analysis();
    const file = analysis?.program.source(path);
    return project && analysis && file && { project, analysis, path, offset: offsetAt(file, position) };
  }

  findProject({ folder }: InFolder): Project | undefined {
    const { projects } = this.session;
    const named = projects.find((project) => this.folderOf(project) === folder);
    return named ?? projects.find((project) => project.analysis().plan.rows.length > 0);
  }

  requireProject(where: InFolder): Project {
    const project = this.findProject(where);
    if (!project) throw new UserError("No open folder has Dagster definitions.");
    return project;
  }

  requireRow(address: RowAddress): { project: Project; row: Row } {
    const project = this.requireProject(address);
    return { project, row: requireRow(project.analysis().plan, address.rowId) };
  }
}

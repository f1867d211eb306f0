import { DiagnosticSeverity, type Diagnostic as ProtocolDiagnostic } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { getOrCreate } from "../collections";
import { packageFile } from "../packageFile";
import { rangeOf } from "../python/syntax/span";
import { type Findings, inOrder } from "../rules/run";
import type { Diagnostic } from "../rules/types";
import type { Project } from "../workspace/project";
import type { Context } from "./context";
import { showsProgress, withProgress } from "./progress";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
} as const;

const pageUris = new Map<string, string>();

function pageUriOf(rule: string): string {
  return getOrCreate(pageUris, rule, () => URI.file(packageFile(`docs/rules/${rule}.md`)).toString());
}

export function toProtocolDiagnostic(context: Context, diagnostic: Diagnostic): ProtocolDiagnostic {
  const { rule, severity, span, message, subjects, related = [] } = diagnostic;
  return {
    range: rangeOf(span),
    severity: SEVERITIES[severity],
    source: "dagshift",
    code: rule,
    codeDescription: { href: pageUriOf(rule) },
    message,
    relatedInformation: related.map((other) => ({ location: context.locationOf(other.span), message: other.message })),
    data: { subjects },
  };
}

/** What the client has for one file. */
interface Published {
  readonly uri: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The paths of the files that they point into. */
  readonly into: ReadonlySet<string>;
  /** Left out for a file that is being edited, whose diagnostics are sent whatever they are. */
  readonly json?: string;
}

function pathsIn(diagnostics: readonly Diagnostic[]): Set<string> {
  const paths = new Set<string>();
  for (const { span, related = [] } of diagnostics) {
    paths.add(span.unit.file.path);
    for (const other of related) paths.add(other.span.unit.file.path);
  }
  return paths;
}

/** Keeps the client's diagnostics equal to the session's, sending only the files in which something changed. */
export class DiagnosticsPublisher {
  private readonly published = new Map<string, Published>();
  private readonly edited = new Set<string>();
  private anyMayHaveMoved = false;
  private isPending = false;

  constructor(private readonly context: Context) {}

  /** Edits that have already arrived are taken together; nothing is waited for. Name the file if only one changed. */
  schedule(editedPath?: string): void {
    if (editedPath === undefined) this.anyMayHaveMoved = true;
    else this.edited.add(editedPath);
    if (this.isPending) return;
    this.isPending = true;
    const { context } = this;
    if (showsProgress(context) && context.session.projects.some(({ isWarm }) => !isWarm))
      context.reading = withProgress(context, "Reading the project", () => this.publish());
    else setImmediate(() => this.publish());
  }

  private publish(): void {
    this.isPending = false;
    this.context.reading = undefined;
    const current = this.currentByFile();
    const edited = [...this.edited];
    // The edited files come first, and always get an answer.
    for (const path of edited) this.send(path, current.get(path) ?? []);
    current.forEach((diagnostics, path) => {
      const before = this.published.get(path);
      const isUntouched =
        before?.diagnostics === diagnostics && !this.anyMayHaveMoved && !edited.some((each) => before.into.has(each));
      if (!isUntouched && !this.edited.has(path)) this.send(path, diagnostics);
    });
    if (this.published.size > current.size)
      for (const path of this.published.keys()) if (!current.has(path)) this.send(path, []);
    this.edited.clear();
    this.anyMayHaveMoved = false;
    this.context.notifyPanel("dagshift/changed", {});
  }

  private currentByFile(): Findings["byFile"] {
    const all = this.context.session.projects.map((project) => this.findingsIn(project));
    if (all.length === 1 && all[0]) return all[0];
    const joined = new Map<string, readonly Diagnostic[]>();
    for (const byFile of all)
      byFile.forEach((diagnostics, path) => joined.set(path, joined.get(path)?.concat(diagnostics) ?? diagnostics));
    return joined;
  }

  private findingsIn(project: Project): Findings["byFile"] {
    try {
      return this.context.findingsOf(project).byFile;
    } catch (error) {
      this.context.logError(`Could not analyse ${project.options.root}`, error);
      return new Map();
    }
  }

  private send(path: string, diagnostics: readonly Diagnostic[]): void {
    const { connection, session, versions } = this.context;
    const before = this.published.get(path);
    const uri = session.uriOf(path);
    const converted = inOrder(diagnostics).map((diagnostic) => toProtocolDiagnostic(this.context, diagnostic));
    const json = this.edited.has(path) ? undefined : JSON.stringify(converted);
    const into = before?.diagnostics === diagnostics ? before.into : pathsIn(diagnostics);
    if (diagnostics.length > 0) this.published.set(path, { uri, diagnostics, into, json });
    else this.published.delete(path);
    // A document is known by another spelling of its URI while it is open.
    if (before && before.uri !== uri) void connection.sendDiagnostics({ uri: before.uri, diagnostics: [] });
    if (json === undefined || json !== before?.json || uri !== before.uri)
      void connection.sendDiagnostics({ uri, version: versions.get(uri), diagnostics: converted });
  }
}

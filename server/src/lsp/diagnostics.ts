import { DiagnosticSeverity, type Diagnostic as ProtocolDiagnostic } from "vscode-languageserver";
import { URI } from "vscode-uri";
import { packageFile } from "../packageFile";
import { rangeOf } from "../python/syntax/span";
import type { Diagnostic } from "../rules/types";
import type { Context } from "./context";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
} as const;

const pageUris = new Map<string, string>();

function pageUriOf(rule: string): string {
  const uri = pageUris.get(rule) ?? URI.file(packageFile(`docs/rules/${rule}.md`)).toString();
  pageUris.set(rule, uri);
  return uri;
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

interface Published {
  readonly diagnostics: readonly Diagnostic[];
  readonly json: string;
}

function pointsInto({ span, related = [] }: Diagnostic, paths: ReadonlySet<string>): boolean {
  return paths.has(span.unit.file.path) || related.some((other) => paths.has(other.span.unit.file.path));
}

/** Keeps the client's diagnostics equal to the session's, sending only the files in which something changed. */
export class DiagnosticsPublisher {
  private published = new Map<string, Published>();
  private readonly edited = new Set<string>();
  private anyMayHaveMoved = false;
  private pending?: NodeJS.Immediate;

  constructor(private readonly context: Context) {}

  /** Edits that have already arrived are taken together; nothing is waited for. Name the file if only one changed. */
  schedule(editedPath?: string): void {
    if (editedPath === undefined) this.anyMayHaveMoved = true;
    else this.edited.add(editedPath);
    this.pending ??= setImmediate(() => this.publish());
  }

  private currentByFile(): Map<string, Diagnostic[]> {
    const { session } = this.context;
    // The edited files come first, and always get an answer.
    const byFile = new Map<string, Diagnostic[]>([...this.edited].map((path) => [path, []]));
    for (const project of session.projects) {
      try {
        for (const diagnostic of this.context.findingsOf(project).diagnostics) {
          const { path } = diagnostic.span.unit.file;
          const inFile = byFile.get(path);
          if (inFile) inFile.push(diagnostic);
          else byFile.set(path, [diagnostic]);
        }
      } catch (error) {
        this.context.logError(`Could not analyse ${project.options.root}`, error);
      }
    }
    return byFile;
  }

  private isUntouched(before: Published, diagnostics: readonly Diagnostic[]): boolean {
    return (
      !this.anyMayHaveMoved &&
      before.diagnostics.length === diagnostics.length &&
      diagnostics.every(
        (diagnostic, index) => diagnostic === before.diagnostics[index] && !pointsInto(diagnostic, this.edited),
      )
    );
  }

  publish(): void {
    clearImmediate(this.pending);
    this.pending = undefined;
    const { connection, session, versions } = this.context;
    const stale = this.published;
    this.published = new Map();
    for (const [path, diagnostics] of this.currentByFile()) {
      const uri = session.uriOf(path);
      const before = stale.get(uri);
      stale.delete(uri);
      if (before && this.isUntouched(before, diagnostics)) {
        this.published.set(uri, before);
        continue;
      }
      const converted = diagnostics.map((diagnostic) => toProtocolDiagnostic(this.context, diagnostic));
      const json = JSON.stringify(converted);
      if (diagnostics.length > 0) this.published.set(uri, { diagnostics, json });
      if (json !== before?.json || this.edited.has(path)) {
        void connection.sendDiagnostics({ uri, version: versions.get(uri), diagnostics: converted });
      }
    }
    for (const uri of stale.keys())
      void connection.sendDiagnostics({ uri, version: versions.get(uri), diagnostics: [] });
    this.edited.clear();
    this.anyMayHaveMoved = false;
    this.context.notifyPanel("dagshift/changed", {});
  }
}

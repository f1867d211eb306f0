import { displayPath } from "../paths";
import { rangeOf, type Range, type Span } from "../python/syntax/span";
import type { Diagnostic } from "../rules/types";
import type { Severity } from "../settings/settings";

export interface Place {
  /** Relative to the project. */
  readonly file: string;
  readonly range: Range;
}

/** A diagnostic as plain data. */
export interface ReportedFinding extends Place {
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly subjects: readonly string[];
  readonly related: readonly (Place & { readonly message: string })[];
}

function inSourceOrder(a: ReportedFinding, b: ReportedFinding): number {
  if (a.file !== b.file) return a.file < b.file ? -1 : 1;
  return a.range.start.line - b.range.start.line || a.range.start.character - b.range.start.character;
}

export function reportedFindings(root: string, diagnostics: readonly Diagnostic[]): ReportedFinding[] {
  const placeOf = (span: Span): Place => ({ file: displayPath(root, span.unit.file.path), range: rangeOf(span) });
  return diagnostics
    .map(({ rule, severity, span, message, subjects, related = [] }) => ({
      rule,
      severity,
      ...placeOf(span),
      message,
      subjects,
      related: related.map((other) => ({ ...placeOf(other.span), message: other.message })),
    }))
    .sort(inSourceOrder);
}

export function isFailing({ severity }: ReportedFinding): boolean {
  return severity === "error" || severity === "warning";
}

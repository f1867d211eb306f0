/** Runs every rule, and applies what the project says about their findings. */
import type { Analysis } from "../plan/analysis";
import { definitionOf } from "../plan/definitions";
import { addTo, groupBy } from "../plan/order";
import type { Row } from "../plan/types";
import { listOf } from "../plan/words";
import { locate, type Span, type Text } from "../python/syntax/span";
import { UNUSED_ACCEPT, WHOLE_ROW } from "./accept";
import { acceptCommentsOf, type AcceptComment } from "./acceptComments";
import { RULES } from "./registry";
import type { Diagnostic, Finding, Rule } from "./types";
import { unusedAcceptFinding } from "./unusedAccept";

export interface Findings {
  /** By file, then by position. */
  readonly diagnostics: Diagnostic[];
  /** By row id. */
  readonly accepted: ReadonlyMap<string, { rule: string; reason: string }[]>;
}

export function runRules(
  analysis: Analysis,
  onRuleError: (rule: string, error: unknown) => void,
  rules: readonly Rule[] = RULES,
): Findings {
  const { severity } = analysis.settings;
  const acceptances = new Acceptances(analysis);
  const diagnostics: Diagnostic[] = [];
  const silent = new Set([...severity].filter(([, level]) => level === "off").map(([name]) => name));
  const report = (rule: string, finding: Finding): void => {
    const level = severity.get(rule) ?? finding.severity;
    if (level !== "off") diagnostics.push({ ...finding, rule, severity: level });
  };

  for (const rule of rules) {
    if (silent.has(rule.name)) continue;
    try {
      const open = [...rule.check(analysis)].filter(
        (finding) =>
          !acceptances.accept(rule.name, finding) && !(rule.side === "dagster" && isTranslated(analysis, finding)),
      );
      for (const finding of onePerPlace(open)) report(rule.name, finding);
    } catch (error) {
      silent.add(rule.name);
      onRuleError(rule.name, error);
    }
  }
  const known = new Set(rules.map(({ name }) => name));
  for (const comment of acceptances.settleRows()) {
    if (!silent.has(comment.rule)) report(UNUSED_ACCEPT, unusedAcceptFinding(comment, known.has(comment.rule)));
  }
  return { diagnostics: inOrder(diagnostics), accepted: acceptances.byRow };
}

function isTranslated({ comparison }: Analysis, { rows = [] }: Finding): boolean {
  const isFaithful = (row: Row): boolean => {
    const match = comparison.matchOf(row);
    return ["asset", "check", "job"].includes(row.subject.kind) ? match.status === "matches" : match.triggerIsFaithful;
  };
  return rows.length > 0 && rows.every(isFaithful);
}

/** A factory, or a definition that many share, gets one finding for all of them. */
function onePerPlace(findings: readonly Finding[]): Finding[] {
  const places = groupBy(findings, ({ span, severity }) => {
    const { path, start, end } = locate(span);
    return `${start} ${end} ${severity} ${path}`;
  });
  return [...places.values()].flatMap(([first, ...rest]) => {
    if (!first || rest.length === 0) return first ?? [];
    const named = new Set(first.subjects);
    const isAboutOthers = ({ subjects }: Finding): boolean => subjects.some((subject) => !named.has(subject));
    const alike = [first, ...rest.filter((each) => each.message === first.message || isAboutOthers(each))];
    const different = rest.filter((each) => each.message !== first.message && !isAboutOthers(each));
    const subjects = [...new Set(alike.flatMap((each) => each.subjects))];
    const unnamed = alike.filter((each) => each.message !== first.message).flatMap((each) => each.subjects);
    const others = [...new Set(unnamed)].filter((subject) => !named.has(subject));
    const message =
      others.length > 0 ? `${first.message.replace(/\.$/, "")} (likewise ${listOf(others, "and", 2)}).` : first.message;
    const merged = { ...first, message, subjects, rows: [...new Set(alike.flatMap(({ rows }) => rows ?? []))] };
    return [merged, ...new Map(different.map((each) => [each.message, each])).values()];
  });
}

function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics
    .map((diagnostic) => ({ diagnostic, ...locate(diagnostic.span) }))
    .sort((a, b) => (a.path === b.path ? a.start - b.start : a.path < b.path ? -1 : 1))
    .map(({ diagnostic }) => diagnostic);
}

class Acceptances {
  readonly byRow = new Map<string, { rule: string; reason: string }[]>();
  private readonly used = new Set<AcceptComment>();

  constructor(private readonly analysis: Analysis) {}

  /** Whether a comment at the finding, or at a definition that it is about, accepts it. */
  accept(rule: string, { span, rows = [] }: Finding): boolean {
    const matches = (comment: AcceptComment): boolean => comment.rule === rule;
    const atFinding = covering([span]).find(matches);
    const comments = rows.map((row) => atFinding ?? covering(placesOf(row)).find(matches));
    rows.forEach((row, index) => this.record(row, comments[index]));
    if (atFinding) this.used.add(atFinding);
    return atFinding !== undefined || (rows.length > 0 && comments.every(Boolean));
  }

  /** Lets comments accept rows that have no finding, and returns the comments that accept nothing. */
  settleRows(): AcceptComment[] {
    const { files, program, plan } = this.analysis;
    const texts = new Set<Text>(files.flatMap((path) => program.source(path) ?? []));
    for (const row of plan.rows) {
      texts.add(row.span.unit.file);
      for (const comment of covering([row.span])) {
        if (comment.rule === WHOLE_ROW || row.deltas.some(({ rule }) => rule === comment.rule))
          this.record(row, comment);
      }
    }
    const byPath = new Map([...texts].map((text) => [text.path, text]));
    return [...byPath.values()].flatMap(acceptCommentsOf).filter((comment) => !this.used.has(comment));
  }

  private record(row: Row, comment: AcceptComment | undefined): void {
    if (!comment) return;
    this.used.add(comment);
    const { rule, reason } = comment;
    if (!this.byRow.get(row.id)?.some((each) => each.rule === rule)) addTo(this.byRow, row.id, { rule, reason });
  }
}

/** Where a row is defined, and where its factory is called. */
function placesOf(row: Row): Span[] {
  const { name, call, callers } = definitionOf(row.subject).origin;
  return [row.span, name, call, ...callers];
}

function covering(spans: readonly Span[]): AcceptComment[] {
  return spans.flatMap((span) => {
    const comments = acceptCommentsOf(span.unit.file);
    if (comments.length === 0) return [];
    const { start } = locate(span);
    return comments.filter(({ from, to }) => from <= start && start <= to);
  });
}

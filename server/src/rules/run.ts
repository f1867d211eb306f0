/** Runs every rule, and applies what the project says about their findings. */
import { addTo, groupBy, sameItems } from "../collections";
import type { Analysis } from "../plan/analysis";
import type { Row } from "../plan/types";
import { listOf } from "../plan/words";
import type { Program } from "../python/program";
import { locate } from "../python/syntax/span";
import { UNUSED_ACCEPT } from "./accept";
import { acceptCommentsIn, acceptedRows, isAccepted, type Acceptance } from "./acceptance";
import type { AcceptComment } from "./acceptComments";
import { RULES } from "./registry";
import type { Diagnostic, Finding, Rule } from "./types";
import { unusedAcceptFinding } from "./unusedAccept";

export interface Findings {
  /** By file, then by position. */
  readonly diagnostics: Diagnostic[];
  /** By row id. */
  readonly accepted: ReadonlyMap<string, { rule: string; reason: string }[]>;
}

/** One rule's findings, and what became of them. */
interface Outcome {
  readonly findings: readonly Finding[];
  readonly diagnostics: readonly Diagnostic[];
  readonly acceptances: readonly Acceptance[];
}

interface Run {
  readonly analysis: Analysis;
  readonly comments: readonly AcceptComment[];
  readonly outcomes: ReadonlyMap<Rule, Outcome>;
  readonly result: Findings;
}

/** Most edits change no finding, and then the last run's objects are returned as they are. */
const lastRuns = new WeakMap<Program, Run>();

export function runRules(
  analysis: Analysis,
  onRuleError: (rule: string, error: unknown) => void,
  rules: readonly Rule[] = RULES,
): Findings {
  const { settings, program, comparison, plan } = analysis;
  const comments = acceptCommentsIn(analysis);
  const last = lastRuns.get(program);
  const isAlike =
    last?.analysis.settings === settings &&
    last.analysis.comparison === comparison &&
    sameItems(last.comments, comments);
  const outcomes = new Map<Rule, Outcome>();
  for (const rule of rules) {
    if (settings.severity.get(rule.name) === "off") continue;
    try {
      const findings = [...rule.check(analysis)];
      const known = isAlike ? last.outcomes.get(rule) : undefined;
      outcomes.set(
        rule,
        known && sameItems(known.findings, findings) ? known : outcomeOf(rule, findings, analysis, comments),
      );
    } catch (error) {
      onRuleError(rule.name, error);
    }
  }
  const isUnchanged =
    isAlike && last.analysis.plan === plan && sameItems([...last.outcomes.values()], [...outcomes.values()]);
  const result = isUnchanged ? last.result : resultOf(analysis, comments, rules, outcomes);
  lastRuns.set(program, { analysis, comments, outcomes, result });
  return result;
}

function outcomeOf(
  rule: Rule,
  findings: readonly Finding[],
  analysis: Analysis,
  comments: readonly AcceptComment[],
): Outcome {
  const acceptances: Acceptance[] = [];
  const mayBeAccepted = comments.some((comment) => comment.rule === rule.name);
  const mayBeTranslated = rule.side === "dagster" && analysis.airflow.dags.length > 0;
  const open = findings.filter(
    (finding) =>
      !(mayBeAccepted && isAccepted(rule.name, finding, acceptances)) &&
      !(mayBeTranslated && isTranslated(analysis, finding)),
  );
  return {
    findings,
    acceptances,
    diagnostics: onePerPlace(open).map((finding) => diagnosticOf(rule.name, finding, analysis)),
  };
}

const diagnostics = new WeakMap<Finding, Diagnostic>();

function diagnosticOf(rule: string, finding: Finding, { settings }: Analysis): Diagnostic {
  const setting = settings.severity.get(rule);
  const severity = setting && setting !== "off" ? setting : finding.severity;
  let diagnostic = diagnostics.get(finding);
  if (diagnostic?.severity !== severity) diagnostics.set(finding, (diagnostic = { ...finding, rule, severity }));
  return diagnostic;
}

function resultOf(
  analysis: Analysis,
  comments: readonly AcceptComment[],
  rules: readonly Rule[],
  outcomes: Run["outcomes"],
): Findings {
  const acceptances = [
    ...[...outcomes.values()].flatMap((each) => each.acceptances),
    ...acceptedRows(analysis, comments),
  ];
  const accepted = new Map<string, { rule: string; reason: string }[]>();
  for (const {
    row,
    comment: { rule, reason },
  } of acceptances) {
    if (row && !accepted.get(row.id)?.some((each) => each.rule === rule)) addTo(accepted, row.id, { rule, reason });
  }

  // A rule that is off, or that failed, may be what a comment is for.
  const silent = new Set(rules.filter((rule) => !outcomes.has(rule)).map(({ name }) => name));
  const used = new Set(acceptances.map(({ comment }) => comment));
  const unused = (silent.has(UNUSED_ACCEPT) ? [] : comments)
    .filter((comment) => !used.has(comment) && !silent.has(comment.rule))
    .map((comment) =>
      unusedAcceptFinding(
        comment,
        rules.some(({ name }) => name === comment.rule),
      ),
    )
    .map((finding) => diagnosticOf(UNUSED_ACCEPT, finding, analysis));
  return { accepted, diagnostics: inOrder([...[...outcomes.values()].flatMap((each) => each.diagnostics), ...unused]) };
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
  const placeOf = ({ span, severity }: Finding): string => {
    const { start, end } = locate(span);
    return `${start} ${end} ${severity}`;
  };
  const places = [...groupBy(findings, ({ span }) => span.unit.file.path).values()].flatMap((inFile) =>
    inFile.length === 1 ? [inFile] : [...groupBy(inFile, placeOf).values()],
  );
  return places.flatMap(([first, ...rest]) => {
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

function inOrder(unsorted: readonly Diagnostic[]): Diagnostic[] {
  return unsorted
    .map((diagnostic) => ({ diagnostic, ...locate(diagnostic.span) }))
    .sort((a, b) => (a.path === b.path ? a.start - b.start : a.path < b.path ? -1 : 1))
    .map(({ diagnostic }) => diagnostic);
}

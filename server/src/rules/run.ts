/** Runs every rule, and applies what the project says about their findings. */
import { addTo, concatenated, sameItems } from "../collections";
import type { Analysis } from "../plan/analysis";
import type { Program } from "../python/program";
import { locate } from "../python/syntax/span";
import { UNUSED_ACCEPT } from "./accept";
import { acceptCommentsIn, acceptedRows, isAccepted, type Acceptance } from "./acceptance";
import type { AcceptComment } from "./acceptComments";
import { onePerPlace } from "./merge";
import { RULES } from "./registry";
import type { Diagnostic, Finding, Rule } from "./types";
import { unusedAccept, unusedAcceptFinding } from "./unusedAccept";

export interface Findings {
  /** By file, then by position. */
  readonly diagnostics: Diagnostic[];
  /** By path, in no order. A file's list, and the map, stay the same objects for as long as they would hold the same. */
  readonly byFile: ReadonlyMap<string, readonly Diagnostic[]>;
  /** By row id. */
  readonly accepted: ReadonlyMap<string, { rule: string; reason: string }[]>;
}

/** One rule's findings that are neither accepted nor translated, in all and by path. */
interface Outcome {
  readonly open: readonly Finding[];
  readonly byFile: ReadonlyMap<string, { readonly open: readonly Finding[]; readonly shown: readonly Diagnostic[] }>;
}

type Outcomes = ReadonlyMap<Rule, Outcome>;

/** Most edits change few findings, and what was made of the others is kept. */
const lastRuns = new WeakMap<Program, { settings: Analysis["settings"]; outcomes: Outcomes; result: Findings }>();

export function runRules(
  analysis: Analysis,
  onRuleError: (rule: string, error: unknown) => void,
  rules: readonly Rule[] = RULES,
): Findings {
  const { settings, program } = analysis;
  const known = lastRuns.get(program);
  const last = known?.settings === settings ? known : undefined;
  const comments = acceptCommentsIn(analysis);
  const acceptances: Acceptance[] = [];
  const outcomes = new Map<Rule, Outcome>();
  const add = (rule: Rule, open: readonly Finding[]): void =>
    void outcomes.set(rule, outcomeOf(rule, open, analysis, last?.outcomes.get(rule)));

  // A rule that is off, or that failed, may be what a comment is for.
  const silent = new Set<string>();
  for (const rule of rules) {
    try {
      if (settings.severity.get(rule.name) === "off") silent.add(rule.name);
      else if (rule !== unusedAccept) add(rule, openFindings(rule, analysis, comments, acceptances));
    } catch (error) {
      silent.add(rule.name);
      onRuleError(rule.name, error);
    }
  }
  const all = acceptances.concat(acceptedRows(analysis, comments));
  if (!silent.has(UNUSED_ACCEPT)) {
    const used = new Set(all.map(({ comment }) => comment));
    const unused = comments.filter((comment) => !used.has(comment) && !silent.has(comment.rule));
    const isRule = (comment: AcceptComment): boolean => rules.some(({ name }) => name === comment.rule);
    add(
      unusedAccept,
      unused.map((comment) => unusedAcceptFinding(comment, isRule(comment))),
    );
  }
  const result = resultOf(filesOf(outcomes, last?.outcomes, last?.result.byFile), all);
  lastRuns.set(program, { settings, outcomes, result });
  return result;
}

function openFindings(
  rule: Rule,
  analysis: Analysis,
  comments: readonly AcceptComment[],
  acceptances: Acceptance[],
): readonly Finding[] {
  const found = rule.check(analysis);
  let findings: readonly Finding[] = Array.isArray(found) ? found : [...found];
  if (findings.length === 0) return findings;
  if (comments.some((comment) => comment.rule === rule.name))
    findings = findings.filter((finding) => !isAccepted(rule.name, finding, acceptances));
  const mayBeTranslated = rule.side === "dagster" && analysis.airflow.dags.length > 0;
  return mayBeTranslated ? findings.filter((finding) => !isTranslated(analysis, finding)) : findings;
}

function isTranslated({ comparison }: Analysis, { rows = [] }: Finding): boolean {
  return rows.length > 0 && rows.every((row) => comparison.isTranslated(row));
}

function outcomeOf({ name }: Rule, open: readonly Finding[], { settings }: Analysis, known?: Outcome): Outcome {
  if (known && sameItems(known.open, open)) return known;
  const setting = settings.severity.get(name);
  const diagnosticOf = ({ severity, span, message, subjects, related, rows, fixes }: Finding): Diagnostic => {
    const chosen = setting && setting !== "off" ? setting : severity;
    return { rule: name, severity: chosen, span, message, subjects, related, rows, fixes };
  };
  const byFile = new Map<string, { open: readonly Finding[]; shown: readonly Diagnostic[] }>();
  Map.groupBy(open, ({ span }) => span.unit.file.path).forEach((inFile, path) => {
    const before = known?.byFile.get(path);
    const isSame = before && sameItems(before.open, inFile);
    byFile.set(path, isSame ? before : { open: inFile, shown: onePerPlace(inFile).map(diagnosticOf) });
  });
  return { open, byFile };
}

/** Gathers again only the files in which some rule's findings are not what they were. */
function filesOf(
  outcomes: Outcomes,
  before: Outcomes = new Map(),
  known: Findings["byFile"] = new Map(),
): Findings["byFile"] {
  const changed = new Set<string>();
  const compare = (one: Outcomes, other: Outcomes): void =>
    one.forEach((outcome, rule) => {
      const counterpart = other.get(rule);
      if (counterpart === outcome) return;
      outcome.byFile.forEach((inFile, path) => counterpart?.byFile.get(path) === inFile || changed.add(path));
    });
  compare(outcomes, before);
  compare(before, outcomes);
  if (changed.size === 0) return known;

  const files = new Map(known);
  const reporting = [...outcomes.values()].filter(({ open }) => open.length > 0);
  for (const path of changed) {
    const diagnostics = concatenated(reporting.map(({ byFile }) => byFile.get(path)?.shown ?? []));
    if (diagnostics.length > 0) files.set(path, diagnostics);
    else files.delete(path);
  }
  return files;
}

/** The editor needs only `byFile`. */
function resultOf(byFile: Findings["byFile"], acceptances: readonly Acceptance[]): Findings {
  let diagnostics: Diagnostic[] | undefined;
  let accepted: Findings["accepted"] | undefined;
  return {
    byFile,
    get diagnostics() {
      return (diagnostics ??= concatenated([...byFile.keys()].sort().map((path) => inOrder(byFile.get(path) ?? []))));
    },
    get accepted() {
      return (accepted ??= reasonsByRow(acceptances));
    },
  };
}

function reasonsByRow(acceptances: readonly Acceptance[]): Findings["accepted"] {
  const reasons = new Map<string, { rule: string; reason: string }[]>();
  for (const { row, comment } of acceptances) {
    const { rule, reason } = comment;
    if (row && !reasons.get(row.id)?.some((each) => each.rule === rule)) addTo(reasons, row.id, { rule, reason });
  }
  return reasons;
}

/** One file's diagnostics by position. */
export function inOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics
    .map((diagnostic) => ({ diagnostic, start: locate(diagnostic.span).start }))
    .sort((a, b) => a.start - b.start)
    .map(({ diagnostic }) => diagnostic);
}

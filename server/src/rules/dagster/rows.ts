/** What Dagster-side rules share: going through the plan's rows, and reporting a delta where it arises. */
import type { Note } from "../../plan/deltas/note";
import type { LocationPlan, Plan, Row, RowSubject, Scene } from "../../plan/types";
import { locate } from "../../python/syntax/span";
import type { Severity } from "../../settings/settings";
import type { Finding, Rule } from "../types";

type Check<T> = (item: T, scene: Scene) => readonly Finding[];
type Kinds = readonly RowSubject["kind"][];

/** The rows that can have an automation condition. */
export const CONDITION_ROWS: Kinds = ["condition", "check", "job"];

/** Checks each code location, and again only once its plan has changed. */
export function eachLocation(check: Check<LocationPlan>): Rule["check"] {
  const cache = new WeakMap<LocationPlan | Plan, readonly Finding[]>();
  return ({ plan }) => {
    const known = cache.get(plan);
    if (known) return known;
    const findings: Finding[] = [];
    for (const location of plan.locations) {
      let own = cache.get(location);
      if (!own) cache.set(location, (own = check(location, location.scene)));
      for (const finding of own) findings.push(finding);
    }
    cache.set(plan, findings);
    return findings;
  };
}

export function eachRow(kinds: Kinds, check: Check<Row>): Rule["check"] {
  return eachLocation(({ rowsByKind }, scene) => {
    const findings: Finding[] = [];
    for (const kind of kinds) for (const row of rowsByKind.get(kind) ?? []) findings.push(...check(row, scene));
    return findings;
  });
}

/**
 * For findings inside function bodies. An edit there can leave the plan as it is, so that the same rows have findings,
 * and yet give those findings new places.
 */
export function eachBody(kinds: Kinds, check: Check<Row>): Rule["check"] {
  const latest = new WeakMap<Finding, { text: string; finding: Finding }>();
  const scenes = new WeakMap<Row, Scene>();
  const planned = eachRow(kinds, (row, scene) =>
    check(row, scene).map((finding) => {
      scenes.set(row, scene);
      latest.set(finding, { text: finding.span.unit.file.text, finding });
      return finding;
    }),
  );
  const current = (first: Finding): Finding => {
    const { text, finding } = latest.get(first) ?? { text: "", finding: first };
    const [row] = first.rows ?? [];
    const scene = row && scenes.get(row);
    if (!row || !scene || text === finding.span.unit.file.text) return finding;
    const [again = finding] = check(row, scene);
    const isSamePlace =
      again.span.unit.file === finding.span.unit.file && locate(again.span).start === locate(finding.span).start;
    const kept = isSamePlace && locate(again.span).end === locate(finding.span).end ? finding : again;
    latest.set(first, { text: kept.span.unit.file.text, finding: kept });
    return kept;
  };
  return (analysis) => Array.from(planned(analysis), current);
}

/** Reports each note that has a place, with its `warning` or else in the words of the table. */
export function reporting(severity: Severity, notesOf: (row: Row, scene: Scene) => readonly Note[]): Check<Row> {
  return (row, scene) => {
    const findings: Finding[] = [];
    for (const note of notesOf(row, scene)) {
      const { span, related, isGrave } = note;
      if (!span) continue;
      const subjects = note.subjects ?? [row.subject.kind === "check" ? row.subject.check.asset : row.name];
      findings.push({
        severity: isGrave ? "warning" : severity,
        span,
        message: note.warning ?? note.text,
        subjects,
        related,
        rows: [row],
      });
    }
    return findings;
  };
}

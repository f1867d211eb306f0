/** What Dagster-side rules share: going through the plan's rows, and reporting a delta where it arises. */
import type { Note, Scene } from "../../plan/deltas/note";
import type { LocationPlan, Row } from "../../plan/types";
import type { Severity } from "../../settings/settings";
import type { Finding, Rule } from "../types";

type Check<T> = (item: T, scene: Scene) => readonly Finding[];

/** Checks each code location, and again only once its plan has changed. */
export function eachLocation(check: Check<LocationPlan>): Rule["check"] {
  const cache = new WeakMap<LocationPlan, readonly Finding[]>();
  return (analysis) =>
    analysis.plan.locations.flatMap((plan) => {
      const findings = cache.get(plan) ?? check(plan, plan.scene);
      cache.set(plan, findings);
      return findings;
    });
}

export function eachRow(check: Check<Row>): Rule["check"] {
  return eachLocation(({ rows }, scene) => rows.flatMap((row) => check(row, scene)));
}

/** For findings inside function bodies. An edit there moves them and leaves the plan as it is, so none is kept. */
export function eachRowAfresh(check: Check<Row>): Rule["check"] {
  return (analysis) => analysis.plan.locations.flatMap(({ rows, scene }) => rows.flatMap((row) => check(row, scene)));
}

/** Reports each note that has a place, with its `warning` or else in the words of the table. */
export function reporting(severity: Severity, notesOf: (row: Row, scene: Scene) => readonly Note[]): Check<Row> {
  return (row, scene) =>
    notesOf(row, scene).flatMap(({ span, warning, text, related, subjects, isGrave }) => {
      if (!span) return [];
      const names = subjects ?? [row.subject.kind === "check" ? row.subject.check.asset : row.name];
      return [
        {
          severity: isGrave ? "warning" : severity,
          span,
          message: warning ?? text,
          subjects: names,
          related,
          rows: [row],
        },
      ];
    });
}

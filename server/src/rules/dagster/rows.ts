/** What Dagster-side rules share: going through the plan's rows, and reporting a delta where it arises. */
import { Kept } from "../../airflow/memo";
import { concatenated, perObject } from "../../collections";
import type { Note } from "../../plan/deltas/note";
import type { LocationPlan, Plan, Row, RowSubject, Scene } from "../../plan/types";
import type { Severity } from "../../settings/settings";
import type { Finding, Rule } from "../types";

type Check<T> = (item: T, scene: Scene) => readonly Finding[];
type Kinds = readonly RowSubject["kind"][];

const NONE: readonly Finding[] = [];

/** The rows that can have an automation condition. */
export const CONDITION_ROWS: Kinds = ["condition", "check", "job"];

/** Checks each code location, and again only once its plan has changed. */
export function eachLocation(check: Check<LocationPlan>): Rule["check"] {
  const inLocation = perObject((location: LocationPlan) => check(location, location.scene));
  const inPlan = perObject(({ locations }: Plan) => concatenated(locations.map(inLocation)));
  return ({ plan }) => inPlan(plan);
}

function batchesOf(kinds: Kinds, { batches }: LocationPlan): (readonly Row[])[] {
  return concatenated(kinds.map((kind) => batches.get(kind) ?? []));
}

function checkAll(check: Check<Row>, rows: readonly Row[], scene: Scene): Finding[] {
  return concatenated(rows.map((row) => check(row, scene)));
}

/** Checks each row, and again only once a row of its batch has changed, or an answer of the scene. */
export function eachRow(kinds: Kinds, check: Check<Row>): Rule["check"] {
  const step = (scene: Scene, rows: readonly Row[]): Finding[] => checkAll(check, rows, scene);
  return eachLocation((location, scene) =>
    concatenated(batchesOf(kinds, location).map((rows) => scene.reuse(step, rows))),
  );
}

/** For what is found inside function bodies, where an edit leaves the plan as it is. `check` asks the scene nothing. */
export function eachBody(kinds: Kinds, check: Check<Row>): Rule["check"] {
  const keptFor = perObject((_: Plan | LocationPlan | readonly Row[]) => new Kept<readonly Finding[]>());
  const inLocation = (location: LocationPlan): readonly Finding[] =>
    keptFor(location).get(() =>
      concatenated(
        batchesOf(kinds, location).map((rows) => keptFor(rows).get(() => checkAll(check, rows, location.scene))),
      ),
    );
  return ({ plan }) => keptFor(plan).get(() => concatenated(plan.locations.map(inLocation)));
}

/** Reports each note that has a place, with its `warning` or else in the words of the table. */
export function reporting(severity: Severity, notesOf: (row: Row, scene: Scene) => readonly Note[]): Check<Row> {
  return (row, scene) => {
    const notes = notesOf(row, scene);
    if (notes.length === 0) return NONE;
    const findings: Finding[] = [];
    for (const note of notes) {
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

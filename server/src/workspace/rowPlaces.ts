/** Where each row of the table stands in the source. */
import { perObject } from "../collections";
import type { Computation, Origin } from "../dagster/model";
import { definitionOf } from "../plan/definitions";
import { RowIndex, type RowPlace } from "../plan/rowsByFile";
import type { Plan, Row } from "../plan/types";
import { locate, type Span } from "../python/syntax/span";
import { FunctionValue } from "../python/values";
import { UserError } from "../userError";

export function originOf({ subject }: Row): Origin {
  return definitionOf(subject).origin;
}

const functionSpans = (fn: unknown): Span[] => (fn instanceof FunctionValue ? [fn.node] : []);

function bodySpans(computation: Computation | undefined): Span[] {
  return computation?.body.kind === "op" ? functionSpans(computation.body.fn) : [];
}

function spansOf(row: Row): Span[] {
  const { subject } = row;
  const { call, callers } = originOf(row);
  const definition = [call, ...callers.slice(0, 1)];
  switch (subject.kind) {
    case "condition":
      return subject.asset.condition ? [subject.asset.condition.span, subject.asset.condition.value.span] : [];
    case "freshness":
      return subject.asset.freshness.flatMap(({ span, value }) => [span, value.origin.call]);
    case "asset":
      return [...definition, ...bodySpans(subject.asset.computation)];
    case "check":
      return [...definition, ...bodySpans(subject.check.computation)];
    case "schedule":
      return [...definition, ...functionSpans(subject.schedule.fn)];
    case "sensor":
      return [...definition, ...functionSpans(subject.sensor.fn)];
    case "job":
      return definition;
  }
}

const byCode = new RowIndex(spansOf);
const rowsById = perObject(({ rows }: Plan) => new Map(rows.map((row) => [row.id, row])));

export function rowWithId(plan: Plan, id: string): Row | undefined {
  return rowsById(plan).get(id);
}

export function requireRow(plan: Plan, id: string): Row {
  const row = rowWithId(plan, id);
  if (!row) throw new UserError("That definition is no longer in the project.");
  return row;
}

export function rowPlacesIn(plan: Plan, path: string): readonly RowPlace[] {
  return byCode.placesAt(plan, path);
}

export function holdsOffset(span: Span, path: string, offset: number): boolean {
  if (span.unit.file.path !== path) return false;
  const { start, end } = locate(span);
  return start <= offset && offset <= end;
}

/** The rows whose code holds an offset most tightly: several, where a factory made several definitions. */
export function rowsAt(plan: Plan, path: string, offset: number): Row[] {
  const lengthOf = ({ span }: RowPlace): number => locate(span).end - locate(span).start;
  const around = rowPlacesIn(plan, path).filter(({ span }) => holdsOffset(span, path, offset));
  const tightest = around.reduce((shortest, place) => Math.min(shortest, lengthOf(place)), Infinity);
  return [...new Set(around.filter((place) => lengthOf(place) === tightest).map(({ row }) => row))];
}

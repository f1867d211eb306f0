/** Matches accept comments with the findings and rows that they cover. */
import { concatenated, indexBy, perObject } from "../collections";
import type { Analysis } from "../plan/analysis";
import { definitionOf } from "../plan/definitions";
import type { LocationPlan, Plan, Row, Scene } from "../plan/types";
import { locate, type Span, type Text } from "../python/syntax/span";
import { WHOLE_ROW } from "./accept";
import { acceptCommentsOf, type AcceptComment } from "./acceptComments";
import { sourcesOf } from "./sources";
import type { Finding } from "./types";

/** A finding on Airflow code is about no row. */
export interface Acceptance {
  readonly comment: AcceptComment;
  readonly row?: Row;
}

const spanFilesOf = (_: Scene, rows: readonly Row[]): Text[] => [...new Set(rows.map(({ span }) => span.unit.file))];

/** Each batch of rows, under every file in which one of them stands. */
const batchesByFile = perObject(({ batches, scene }: LocationPlan) =>
  indexBy(concatenated(batches.values()), (rows) => scene.reuse(spanFilesOf, rows)),
);

/** Definitions can also stand in YAML, or in a file that is only imported. */
const filesOfPlan = perObject(({ locations }: Plan) =>
  concatenated(locations.map((each) => [...batchesByFile(each).keys()])),
);

export function acceptCommentsIn(analysis: Analysis): AcceptComment[] {
  const comments = new Map<string, readonly AcceptComment[]>();
  const collect = (file: Text): void => {
    const found = acceptCommentsOf(file);
    if (found.length > 0) comments.set(file.path, found);
  };
  sourcesOf(analysis).forEach(collect);
  filesOfPlan(analysis.plan).forEach(collect);
  return concatenated(comments.values());
}

/** Whether comments at the finding, or at each definition that it is about, accept it. Adds what they accept to `into`. */
export function isAccepted(rule: string, { span, rows = [] }: Finding, into: Acceptance[]): boolean {
  const matches = (comment: AcceptComment): boolean => comment.rule === rule;
  const atFinding = covering([span]).find(matches);
  const found = rows.flatMap((row) => {
    const comment = atFinding ?? covering(placesOf(row)).find(matches);
    return comment ? [{ comment, row }] : [];
  });
  into.push(...found, ...(atFinding ? [{ comment: atFinding }] : []));
  return atFinding !== undefined || (rows.length > 0 && found.length === rows.length);
}

/** A comment can also accept a delta that has no finding, or a whole row. */
export function acceptedRows({ plan }: Analysis, comments: readonly AcceptComment[]): Acceptance[] {
  if (comments.length === 0) return [];
  const paths = new Set(comments.map(({ span }) => span.unit.file.path));
  const rows: Row[] = [];
  for (const location of plan.locations) {
    batchesByFile(location).forEach((batches, file) => {
      if (!paths.has(file.path)) return;
      for (const row of concatenated(batches)) if (row.span.unit.file === file) rows.push(row);
    });
  }
  return rows.flatMap((row) =>
    covering([row.span])
      .filter(({ rule }) => rule === WHOLE_ROW || row.deltas.some((delta) => delta.rule === rule))
      .map((comment) => ({ comment, row })),
  );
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

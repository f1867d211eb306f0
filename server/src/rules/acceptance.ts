/** Matches accept comments with the findings and rows that they cover. */
import { concatenated } from "../collections";
import type { Analysis } from "../plan/analysis";
import { definitionOf } from "../plan/definitions";
import { filesWithRows, rowsInFile } from "../plan/rowsByFile";
import type { Row } from "../plan/types";
import { locate, type Span, type Text } from "../python/syntax/span";
import { WHOLE_ROW } from "./accept";
import { ACCEPT_MARK, acceptCommentsOf, type AcceptComment } from "./acceptComments";
import { sourcesWith } from "./sources";
import type { Finding } from "./types";

/** A finding on Airflow code is about no row. */
export interface Acceptance {
  readonly comment: AcceptComment;
  readonly row?: Row;
}

export function acceptCommentsIn(analysis: Analysis): AcceptComment[] {
  const comments = new Map<string, readonly AcceptComment[]>();
  const collect = (file: Text): void => {
    const found = acceptCommentsOf(file);
    if (found.length > 0) comments.set(file.path, found);
  };
  sourcesWith(analysis, ACCEPT_MARK).forEach(collect);
  // Definitions can also stand in YAML, or in a file that is only imported.
  filesWithRows(analysis.plan).forEach(collect);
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
  const files = new Set(filesWithRows(plan).filter((file) => acceptCommentsOf(file).length > 0));
  const rows = concatenated([...files].map((file) => rowsInFile(plan, file)));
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

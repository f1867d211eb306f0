import type { Unfinished } from "../emit/types";
import { displayPath } from "../paths";
import type { Analysis } from "../plan/analysis";
import type { TranslationStatus } from "../plan/compare/types";
import type { Alternative, Row, RowSubject, TranslationClass } from "../plan/types";
import { lineOf } from "../python/syntax/span";

export type Status = TranslationStatus | "accepted";

export interface Acceptance {
  readonly rule: string;
  readonly reason: string;
}

/** One row of the equivalence table, as plain data. */
export interface TableRow {
  readonly id: string;
  readonly kind: RowSubject["kind"];
  readonly name: string;
  readonly dagId: string | null;
  readonly class: TranslationClass;
  readonly source: string;
  readonly target: string;
  readonly deltas: readonly string[];
  readonly status: Status;
  /** How the DAG in the workspace first differs from Dagster. */
  readonly difference?: string;
  /** What generated code could not translate. */
  readonly unfinished: readonly string[];
  readonly accepted: readonly Acceptance[];
  readonly alternatives: readonly Alternative[];
  readonly rules: readonly string[];
  readonly stopped: boolean;
  /** It starts runs, so it has a timeline. */
  readonly isTrigger: boolean;
  /** Airflow has a spelling that looks the same and is not. */
  readonly hasLookAlike: boolean;
  /** The workspace has a DAG that stands for it. */
  readonly translated: boolean;
  readonly location: string;
  readonly file: string;
  readonly line: number;
}

export interface Progress {
  readonly total: number;
  /** Rows that match or are accepted. */
  readonly done: number;
  readonly byStatus: Readonly<Record<Status, number>>;
}

export type Acceptances = ReadonlyMap<string, readonly Acceptance[]>;

export function startsRuns({ subject: { kind } }: Row): boolean {
  return kind === "schedule" || kind === "sensor" || kind === "condition";
}

export function isDone({ status }: Pick<TableRow, "status">): boolean {
  return status === "matches" || status === "accepted";
}

export function progressOf(rows: readonly Pick<TableRow, "status">[]): Progress {
  const byStatus = { matches: 0, accepted: 0, differs: 0, stale: 0, unfinished: 0, "not translated": 0 };
  for (const row of rows) byStatus[row.status]++;
  return { total: rows.length, done: rows.filter(isDone).length, byStatus };
}

/** Accepting a delta settles a row, but never vouches for code that raises or that its source has moved on from. */
function statusOf(matched: TranslationStatus, accepted: boolean, unfinished: boolean): Status {
  if (matched === "stale" || matched === "unfinished") return matched;
  if (unfinished) return "unfinished";
  return accepted ? "accepted" : matched;
}

/** Cheaper than the table, whose sentences it does not need. */
export function projectProgress({ plan, comparison }: Analysis, acceptances: Acceptances): Progress {
  return progressOf(
    plan.rows.map((row) => ({ status: statusOf(comparison.matchOf(row).status, acceptances.has(row.id), false) })),
  );
}

export function tableRowOf(
  analysis: Analysis,
  row: Row,
  acceptances: Acceptances,
  unfinished: readonly string[] = [],
): TableRow {
  const match = analysis.comparison.matchOf(row);
  const accepted = acceptances.get(row.id) ?? [];
  return {
    id: row.id,
    kind: row.subject.kind,
    name: row.name,
    dagId: row.dag?.id ?? null,
    class: row.class,
    source: row.source,
    target: row.target,
    deltas: row.deltas.map((delta) => delta.text),
    status: statusOf(match.status, accepted.length > 0, unfinished.length > 0),
    difference: match.difference,
    unfinished,
    accepted,
    alternatives: row.alternatives,
    rules: [...new Set(row.deltas.flatMap((delta) => delta.rule ?? []))],
    stopped: row.stopped,
    isTrigger: startsRuns(row),
    hasLookAlike: row.naive !== undefined,
    translated: match.dags.length > 0,
    location: row.location.name,
    file: displayPath(analysis.root, row.span.unit.file.path),
    line: lineOf(row.span),
  };
}

/** `unfinished` is what a conversion that is being written could not translate. */
export function tableOf(
  analysis: Analysis,
  acceptances: Acceptances,
  unfinished: readonly Unfinished[] = [],
): TableRow[] {
  const reasonsFor = unfinishedByRow(analysis, unfinished);
  return analysis.plan.rows.map((row) => tableRowOf(analysis, row, acceptances, reasonsFor(row)));
}

export function unfinishedText({ root }: Analysis, { span, reason }: Unfinished): string {
  return `${displayPath(root, span.unit.file.path)}:${lineOf(span)}: ${reason}`;
}

function unfinishedByRow(analysis: Analysis, unfinished: readonly Unfinished[]): (row: Row) => string[] {
  const reasons = new Map<object, Set<string>>();
  for (const place of unfinished) {
    const { dag, taskId } = place;
    const work = dag.tasks.find((task) => task.id === taskId)?.work;
    const owners = [dag, ...(work?.kind === "computation" ? [...work.assets, ...work.checks] : [])];
    const text = unfinishedText(analysis, place);
    for (const owner of owners) reasons.set(owner, (reasons.get(owner) ?? new Set<string>()).add(text));
  }
  return ({ subject, dag, companions }) => {
    const owners =
      subject.kind === "asset" ? [subject.asset] : subject.kind === "check" ? [subject.check] : [dag, ...companions];
    return owners.flatMap((owner) => [...((owner && reasons.get(owner)) ?? [])]);
  };
}

/** All that a reviewer should read about a row, in the order in which to read it. */
export function notesOf(row: TableRow): string[] {
  return [
    ...(row.difference ? [`Differs: ${row.difference}`] : []),
    ...row.unfinished.map((reason) => `Unfinished: ${reason}`),
    ...row.deltas,
    ...row.accepted.map(({ rule, reason }) => `Accepted (${rule}): ${reason}`),
  ];
}

export function progressSentence({ total, done }: Progress): string {
  return `${done.toLocaleString("en")} of ${total.toLocaleString("en")} rows match or are accepted.`;
}

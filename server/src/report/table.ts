import { indexBy, perObject } from "../collections";
import type { Unfinished } from "../emit/types";
import { displayPath } from "../paths";
import type { Analysis } from "../plan/analysis";
import type { TranslationStatus } from "../plan/compare/types";
import { plannedDagsOf } from "../plan/definitions";
import type { Alternative, Row, RowSubject, TranslationClass } from "../plan/types";
import { lineOf } from "../python/syntax/span";
import type { Findings } from "../rules/run";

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

/** The error findings on Airflow code, by DAG id. */
const errorsByDag = perObject(({ diagnostics }: Findings) =>
  indexBy(diagnostics, ({ severity, subjects }) => (severity === "error" ? subjects : [])),
);

/**
 * Accepting a delta settles a row, but never vouches for code that raises or that its source has moved on from.
 * Nor is a row done while its DAG has an error, however right its trigger is.
 */
function verdictOn(
  { comparison, airflow }: Analysis,
  row: Row,
  findings: Findings,
): Pick<TableRow, "status" | "difference"> {
  const { status, difference, dags } = comparison.matchOf(row);
  if (status === "stale" || status === "unfinished") return { status, difference };
  const error = dags
    .flatMap(({ id }) => errorsByDag(findings).get(id) ?? [])
    .find(({ span }) => airflow.files.has(span.unit.file.path));
  if (error) return { status: "differs", difference: difference ?? error.message };
  return { status: findings.accepted.has(row.id) ? "accepted" : status, difference };
}

/** Cheaper than the table, whose sentences it does not need. */
export function projectProgress(analysis: Analysis, findings: Findings): Progress {
  return progressOf(analysis.plan.rows.map((row) => verdictOn(analysis, row, findings)));
}

export function tableRowOf(
  analysis: Analysis,
  row: Row,
  findings: Findings,
  unfinished: readonly string[] = [],
): TableRow {
  const { status, difference } = verdictOn(analysis, row, findings);
  return {
    id: row.id,
    kind: row.subject.kind,
    name: row.name,
    dagId: row.dag?.id ?? null,
    class: row.class,
    source: row.source,
    target: row.target,
    deltas: row.deltas.map((delta) => delta.text),
    status: unfinished.length > 0 ? "unfinished" : status,
    difference,
    unfinished,
    accepted: findings.accepted.get(row.id) ?? [],
    alternatives: row.alternatives,
    rules: [...new Set(row.deltas.flatMap((delta) => delta.rule ?? []))],
    stopped: row.stopped,
    isTrigger: startsRuns(row),
    hasLookAlike: row.naive !== undefined,
    translated: analysis.comparison.matchOf(row).dags.length > 0,
    location: row.location.name,
    file: displayPath(analysis.root, row.span.unit.file.path),
    line: lineOf(row.span),
  };
}

/** `unfinished` is what a conversion that is being written could not translate. */
export function tableOf(analysis: Analysis, findings: Findings, unfinished: readonly Unfinished[] = []): TableRow[] {
  const reasonsFor = unfinishedByRow(analysis, unfinished);
  return analysis.plan.rows.map((row) => tableRowOf(analysis, row, findings, reasonsFor(row)));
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
  return (row) => {
    const { subject } = row;
    const owners =
      subject.kind === "asset" ? [subject.asset] : subject.kind === "check" ? [subject.check] : plannedDagsOf(row);
    return owners.flatMap((owner) => [...(reasons.get(owner) ?? [])]);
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

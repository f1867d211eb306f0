import type { Attached, Partitions } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { RowIndex } from "../plan/rowsByFile";
import type { Row } from "../plan/types";
import { locate, type Span } from "../python/syntax/span";
import { cronSchedulesOf } from "../report/crons";
import { cronProblem } from "../time";
import { holdsOffset, originOf, rowPlacesIn } from "./rowPlaces";
import { stringAt } from "./stringAt";

export type HoverTarget = { readonly span: Span } & (
  { readonly rows: readonly Row[] } | { readonly partitions: Partitions } | { readonly cron: string }
);

/** Where a trigger is spelt, which for a schedule or sensor leaves out its function's body. */
function triggerSpans(row: Row, placed: Span): Span[] {
  const { kind } = row.subject;
  if (kind === "condition" || kind === "freshness") return [placed];
  const { call, name, callers } = originOf(row);
  return kind === "schedule" || kind === "sensor" ? [call, name, ...callers.slice(0, 1)] : [];
}

function partitionsOf({ subject }: Row): Attached<Partitions> | undefined {
  return subject.kind === "asset" ? subject.asset.partitions : undefined;
}

const byPartitions = new RowIndex((row) => {
  const partitions = partitionsOf(row);
  return partitions ? [partitions.span, partitions.value.origin.call] : [];
});

function* partitionsTargets({ dagster, plan }: Analysis, path: string): Iterable<HoverTarget> {
  for (const { row, span } of byPartitions.placesAt(plan, path)) {
    const partitions = partitionsOf(row)?.value;
    if (partitions) yield { span, partitions };
  }
  for (const { jobs } of dagster.locations)
    for (const { partitions } of jobs) if (partitions) yield { span: partitions.origin.call, partitions };
}

/** A cron that is written apart from its trigger, as in a constant, stands for the triggers that tick on it. */
function cronTargetAt({ program, plan }: Analysis, path: string, offset: number): HoverTarget | undefined {
  const file = program.source(path);
  const literal = file && stringAt(file, offset);
  if (!literal || (cronProblem(literal.text, "dagster") && cronProblem(literal.text, "airflow"))) return undefined;
  const { text: cron, node: span } = literal;
  const rows = plan.rows.filter((row) => cronSchedulesOf(row).some(({ crons }) => crons.includes(cron)));
  const nearby = rows.filter((row) => row.span.unit.file.path === path);
  if (rows.length > 0) return { span, rows: nearby.length > 0 ? nearby : rows };
  return /\b(dagster|airflow)\b/.test(file.text) ? { span, cron } : undefined;
}

/** The innermost trigger or partitions definition at an offset. A factory's trigger stands for all that it made. */
export function hoverTargetAt(analysis: Analysis, path: string, offset: number): HoverTarget | undefined {
  const rowsBySpan = new Map<Span, Set<Row>>();
  for (const { row, span: placed } of rowPlacesIn(analysis.plan, path)) {
    for (const span of triggerSpans(row, placed)) {
      if (holdsOffset(span, path, offset)) rowsBySpan.set(span, (rowsBySpan.get(span) ?? new Set<Row>()).add(row));
    }
  }
  const targets: HoverTarget[] = [...rowsBySpan].map(([span, rows]) => ({ span, rows: [...rows] }));
  for (const target of partitionsTargets(analysis, path))
    if (holdsOffset(target.span, path, offset)) targets.push(target);
  const lengthOf = ({ span }: HoverTarget): number => locate(span).end - locate(span).start;
  return targets.sort((a, b) => lengthOf(a) - lengthOf(b))[0] ?? cronTargetAt(analysis, path, offset);
}

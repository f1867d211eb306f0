/** What hovering over a trigger or a partitions definition shows, as Markdown. */
import type { Partitions } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { spellTimetable } from "../plan/spellTarget";
import type { Row } from "../plan/types";
import { simulate } from "../simulate/simulate";
import { startedRuns } from "../simulate/summary";
import type { SimulatedTrigger } from "../simulate/types";
import {
  chooseBuiltIn,
  countPartitions,
  cronProblem,
  dagsterPartitionRuns,
  shortestGap,
  take,
  ticksFrom,
  type Engine,
  timetableRuns,
  type CronSchedule,
  type Run,
  type TimePartitions,
} from "../time";
import { describeCron } from "../time/describe";
import { DAY, formatInZone } from "../zones";
import { markdownCode, markdownText } from "../escape";
import { cronSchedulesOf } from "./crons";
import { startsRuns } from "./table";
import { clockText } from "./timeline";

const RUNS_SHOWN = 3;
/** Short spans first: a year of a trigger that fires every minute is no use here. */
const HORIZON_DAYS = [0.2, 4, 30, 366];
const KEYS_SHOWN = 6;

function cronWords({ crons, timezone }: CronSchedule): string {
  return `${crons.map((cron) => describeCron(cron, "dagster")).join("; ")} (${timezone})`;
}

function plainWordsOf(row: Row): string[] {
  if (row.subject.kind === "sensor") return [`Evaluated every ${row.subject.sensor.intervalSeconds} seconds`];
  return cronSchedulesOf(row).map(cronWords);
}

function runsTable(dagster: readonly Run[], airflow: readonly Run[]): string {
  const cell = (run: Run | undefined): string =>
    run ? `${clockText(run.at)}${run.key === null ? "" : ` → ${markdownText(run.key)}`}` : "none";
  const count = Math.min(RUNS_SHOWN, Math.max(dagster.length, airflow.length));
  if (count === 0) return "No run is due in the next year.";
  const lines = Array.from({ length: count }, (_, index) => `| ${cell(dagster[index])} | ${cell(airflow[index])} |`);
  return ["| Next on Dagster (UTC) | Next on Airflow |", "| --- | --- |", ...lines].join("\n");
}

function nextRunsOf(analysis: Analysis, row: Row): string {
  let trigger: SimulatedTrigger | undefined;
  for (const days of HORIZON_DAYS) {
    [trigger] = simulate(analysis, { from: analysis.now, to: analysis.now + days * DAY, rowIds: [row.id] }).triggers;
    if (!trigger || trigger.unsupported || startedRuns(trigger.lanes.dagster).length >= RUNS_SHOWN) break;
  }
  if (trigger?.unsupported) return markdownText(trigger.unsupported);
  const table = runsTable(startedRuns(trigger?.lanes.dagster), startedRuns(trigger?.lanes.airflow));
  return [table, ...(trigger?.assumptions ?? []).slice(0, RUNS_SHOWN).map(markdownText)].join("\n\n");
}

export function triggerCard(analysis: Analysis, [row, ...others]: readonly Row[]): string {
  if (!row) return "";
  const [delta] = row.deltas;
  return [
    `**${markdownText(row.name)}**${others.length > 0 ? ` and ${others.length} more` : ""} · ${row.class}${row.stopped ? " · stopped in Dagster" : ""}`,
    ...plainWordsOf(row).map(markdownText),
    `In Airflow${row.dag ? `, DAG ${markdownCode(row.dag.id)}` : ""}: ${markdownCode(row.target)}`,
    ...(delta ? [markdownText(delta.text)] : []),
    ...(startsRuns(row) ? [nextRunsOf(analysis, row)] : []),
  ].join("\n\n");
}

function timePartitionsCard({ now, settings }: Analysis, partitions: TimePartitions): string[] {
  const { cron, timezone, start } = partitions;
  const schedule = { cron, partitions };
  const { timetable, difference } = chooseBuiltIn(schedule, now, settings.airflowVersion);
  const planned = difference ? ({ kind: "generated", ...schedule } as const) : timetable;
  const from = Math.max(now, start);
  const span = { from, to: from + 4 * RUNS_SHOWN * shortestGap("dagster", { crons: [cron], timezone }, now) };
  const count = countPartitions(partitions, now).toLocaleString("en");
  return [
    markdownText(
      `A new window starts: ${cronWords({ crons: [cron], timezone })}. There are ${count} since ${formatInZone("%Y-%m-%d", start, timezone)}.`,
    ),
    `On a schedule of the same cadence, in Airflow 3.2 or later: ${markdownCode(spellTimetable(planned))}`,
    runsTable(
      dagsterPartitionRuns(schedule, span),
      timetableRuns(planned, span, { airflowVersion: settings.airflowVersion }),
    ),
  ];
}

function partitionsParagraphs(analysis: Analysis, partitions: Partitions): string[] {
  switch (partitions.kind) {
    case "time":
      return ["**Time partitions**", ...timePartitionsCard(analysis, partitions)];
    case "static": {
      const { keys } = partitions;
      const shown = keys.slice(0, KEYS_SHOWN).map(markdownCode).join(", ");
      return [
        `**${keys.length} static partitions**: ${shown}${keys.length > KEYS_SHOWN ? ", …" : ""}`,
        "In Airflow: mapped tasks, or keyed runs where keys are run singly.",
      ];
    }
    case "dynamic":
      return [
        `**Dynamic partitions** ${markdownCode(partitions.name)}`,
        "In Airflow: `PartitionedAtRuntime()` and `add_partitions`.",
      ];
    case "multi":
      return [
        "**Multi-partitions.** In Airflow, time is the run's key and the other dimension is mapped.",
        ...[...partitions.dimensions].flatMap(([name, dimension]) => [
          "---",
          `Dimension ${markdownCode(name)}`,
          ...partitionsParagraphs(analysis, dimension),
        ]),
      ];
    case "unknown":
      return [markdownText(`These partitions cannot be known from source: ${partitions.why.reason}`)];
  }
}

export function partitionsCard(analysis: Analysis, partitions: Partitions): string {
  return partitionsParagraphs(analysis, partitions).join("\n\n");
}

/** For a cron that belongs to no trigger of ours, so that its zone is not known. */
export function cronCard({ now }: Analysis, cron: string): string {
  const engines = (["dagster", "airflow"] as const).filter((engine) => !cronProblem(cron, engine));
  const nextOn = (engine: Engine): Run[] =>
    engines.includes(engine)
      ? take(ticksFrom(engine, { crons: [cron], timezone: "UTC" }, now), RUNS_SHOWN).map((at) => ({ at, key: null }))
      : [];
  const refusal =
    engines.length > 1 ? "" : ` Only ${engines[0] === "dagster" ? "Dagster" : "Airflow"} accepts this spelling.`;
  const words = `${describeCron(cron, engines[0] ?? "dagster")}.${refusal} If its zone is UTC:`;
  return `${markdownText(words)}\n\n${runsTable(nextOn("dagster"), nextOn("airflow"))}`;
}

/** How a trigger's ticks, and the keys that they select, differ. */
import { concatenated, getOrCreate } from "../../collections";
import { timePartitionsOf } from "../../dagster/partitions";
import type { Span } from "../../python/syntax/span";
import { countCatchupRuns, isLeapDayCron, lastWindow, respellForAirflow, ticksFrom, timetableRuns } from "../../time";
import type { CronSchedule, Run, TimePartitions, TimetableDifference } from "../../time";
import { backfillCommands } from "../backfills";
import { STORM } from "../compare/clocks";
import { argumentSpan, isAnonymous, jobOf } from "../definitions";
import { movedTick, type Timing } from "../timing";
import type { Row } from "../types";
import { count, day, listOf, moment, quoted } from "../words";
import type { Note, Scene } from "./note";

function perTiming({ facts }: Row, notesOf: (timing: Timing) => Note[]): Note[] {
  return concatenated(facts.timings.map(notesOf));
}

function cronSpan(row: Row): Span {
  return row.subject.kind === "schedule" ? argumentSpan(row.subject.schedule.origin, "cron_schedule") : row.span;
}

/** Counting goes through every clock change since the start, and many schedules are alike. */
const catchupRuns = new Map<string, number>();

function catchupRunsOf({ crons, timezone }: CronSchedule, { start, end }: TimePartitions, now: number): number {
  return getOrCreate(catchupRuns, JSON.stringify([crons, timezone, start, end, now]), () => {
    const ticks = { kind: "cron-trigger", crons: crons.map(respellForAirflow), timezone } as const;
    return countCatchupRuns(ticks, now, { startDate: start, endDate: end });
  });
}

export function catchupNotes(row: Row, { now, settings }: Scene): Note[] {
  const [timing] = row.facts.timings;
  if (row.subject.kind !== "schedule" || !timing || row.dag?.catchupFrom !== undefined) return [];
  const fillsKeys = timing.partitions !== undefined || row.facts.requests?.partitionKey !== undefined;
  const partitions = timePartitionsOf(jobOf(row.subject.schedule)?.partitions);
  const filler = row.facts.runIn.find(({ job }) => job);
  if (!fillsKeys || !partitions || !filler) return [];
  const runs = catchupRunsOf(timing.schedule, partitions, now);
  const start = day(partitions.start, partitions.timezone);
  return [
    {
      rule: "catchup-run-storm",
      class: "MECH",
      get text() {
        const [command] = backfillCommands(filler, partitions, { now, version: settings.airflowVersion });
        return `catchup=False, since Dagster never fills missed partitions either.${command ? ` To fill a gap, change the dates in: ${command}` : ""}`;
      },
      span: runs > STORM ? row.span : undefined,
      warning:
        `Use catchup=False for ${row.name}, since Dagster never fills missed partitions. ` +
        `catchup=True would start ${count(runs, "run")} at unpause, one for each tick since ${start}.`,
      related: [
        { span: argumentSpan(partitions.origin, "start_date", "start"), message: `The partitions start on ${start}` },
      ],
    },
  ];
}

/** How many ticks are tried for one that has a key to fill. */
const MAX_TICKS = 64;

function firstFill(
  schedule: CronSchedule,
  partitions: TimePartitions,
  now: number,
): { at: number; key: string } | undefined {
  let tried = 0;
  for (const at of ticksFrom("dagster", schedule, Math.max(now, partitions.start))) {
    const key = lastWindow(partitions, at)?.key;
    if (key !== undefined) return { at, key };
    if (++tried === MAX_TICKS) break;
  }
  return undefined;
}

export function keyOffsetNotes(row: Row, { now, settings }: Scene): Note[] {
  const timing = row.facts.timings[0];
  if (!timing?.partitions) return [];
  const { schedule, partitions, timetable, builtIn } = timing;
  const fill = firstFill(schedule, partitions, now);
  if (!fill || (partitions.end ?? Infinity) < fill.at) return [];
  const { at, key } = fill;
  const fills = `At ${moment(at, schedule.timezone)}, ${row.name} fills ${key}`;
  let how = "so the tasks work out that key from the time of the tick";
  if (timetable.kind === "cron-interval") how = "which is the start of the run's data interval";
  else if (builtIn?.difference?.cause === "cadence")
    how = "which no run_offset gives at every tick, so a generated timetable does";
  else if (builtIn) {
    const { runOffset } = builtIn.timetable;
    const [usual] = timetableRuns(
      { ...builtIn.timetable, runOffset: 0 },
      { from: at, to: at + 1 },
      { airflowVersion: settings.airflowVersion },
    );
    how =
      runOffset === 0
        ? "as run_offset=0 does"
        : `which takes run_offset=${runOffset}${usual ? `: the default would fill ${usual.key}` : ""}`;
  }
  return [{ rule: "partition-key-offset", class: "MECH", text: `${fills}, ${how}.`, span: row.span }];
}

function describeDifference({ kind, expected, actual, backfill }: TimetableDifference, zone: string): string {
  const when = (run: Run | undefined): string => moment(run?.at ?? 0, zone);
  const utc = (run: Run | undefined): string => moment(run?.at ?? 0, "UTC");
  if (backfill)
    return `a backfill across ${when(actual ?? expected)} would give the key ${actual?.key} where Dagster has ${expected?.key}`;
  if (kind === "moved") return `Dagster ticks at ${utc(expected)} and Airflow at ${utc(actual)}`;
  if (kind === "missing")
    return `Airflow would miss the tick of ${utc(expected)}${expected?.key ? `, and its key ${expected.key}` : ""}`;
  if (kind === "extra")
    return `Airflow would add a tick at ${utc(actual)}${actual?.key ? `, for the key ${actual.key}` : ""}`;
  return `at ${when(expected)} Dagster fills ${expected?.key} and CronPartitionTimetable would fill ${actual?.key}`;
}

export function clockChangeNotes(row: Row, { now }: Scene): Note[] {
  return perTiming(row, (timing): Note[] => {
    const difference = timing.builtIn?.difference ?? movedTick(timing, now);
    if (difference?.cause !== "clock-change") return [];
    const { timezone } = timing.schedule;
    const found = `When the clocks change in ${timezone}, ${describeDifference(difference, timezone)}`;
    const isCured = timing.timetable.kind === "generated";
    const text = isCured
      ? `${found}, so ${row.name} gets a generated timetable that keeps Dagster's ticks and keys.`
      : `${found}.`;
    const warning = isCured ? text : `${found}. Move ${row.name} out of that hour, or to UTC, if it matters.`;
    return [{ rule: "dst-divergence", class: isCured ? "MECH" : "JUDG", text, warning, span: cronSpan(row) }];
  });
}

export function dialectNotes(row: Row): Note[] {
  return perTiming(row, ({ schedule: { crons } }): Note[] => {
    const note = { rule: "cron-dialect", class: "MECH", span: cronSpan(row) } as const;
    const leapDay = row.subject.kind === "schedule" ? crons.find(isLeapDayCron) : undefined;
    if (leapDay) {
      const text = `Dagster's scheduler never starts ${row.name} on ${quoted(leapDay)}. Airflow will, on each 29 February.`;
      return [{ ...note, class: "JUDG", text }];
    }
    const respelled = crons
      .filter((cron) => respellForAirflow(cron) !== cron)
      .map(
        (cron) =>
          `Airflow does not read ${quoted(cron)} as Dagster does, so ${row.name} needs ${quoted(respellForAirflow(cron))}.`,
      );
    if (respelled.length > 0) return respelled.map((text) => ({ ...note, text }));
    if (crons.length < 2 || row.subject.kind !== "schedule") return [];
    return [
      {
        ...note,
        text: `${row.name} has ${crons.length} crons. Airflow rejects a list as a schedule, so it takes MultipleCronTriggerTimetable.`,
      },
    ];
  });
}

export function repeatedKeyNotes(row: Row, { now }: Scene): Note[] {
  return perTiming(row, ({ partitions, timetable }): Note[] => {
    const asksAgain = row.facts.automation?.branches.some(({ ticks }) => ticks.length > 0) ?? true;
    if (!partitions || !asksAgain || timetable.kind === "cron-trigger") return [];
    const note = { rule: "repeated-key", class: "JUDG", span: row.span } as const;
    const notes: Note[] = [];
    if (partitions.end !== undefined) {
      const last = lastWindow(partitions, Math.max(now, partitions.end) * 2)?.key ?? "the last key";
      const end = day(partitions.end, partitions.timezone);
      notes.push({
        ...note,
        text: `After the end date ${end}, ${row.name} asks for ${last} again at every tick. The DAG runs that key once and then stops.`,
      });
    }
    if (partitions.exclusions.length > 0 && !(timetable.kind === "generated" && timetable.skipsExcluded)) {
      notes.push({
        ...note,
        text: `For each excluded window, ${row.name} asks for the key before it again. The DAG runs each key once.`,
      });
    }
    return notes;
  });
}

export function unpauseNotes({ facts }: Row): Note[] {
  if (!facts.timings.some(({ timetable }) => timetable.kind === "cron-interval")) return [];
  return [
    {
      class: "JUDG",
      text: "Unpausing starts a run for the last interval that has closed, which Dagster may have filled already.",
    },
  ];
}

export function versionNotes(row: Row, { settings }: Scene): Note[] {
  return row.facts.gaps.slice(0, 1).map(({ feature, version, instead }) => ({
    rule: "needs-newer-airflow",
    class: "JUDG",
    text: `${feature} need Airflow ${version}. On ${settings.airflowVersion}, for ${row.name}, ${instead}.`,
    span: row.span,
  }));
}

export function keylessNotes({ subject, facts, name, span }: Row): Note[] {
  const job = subject.kind === "schedule" ? jobOf(subject.schedule) : undefined;
  if (!job?.partitions || !facts.keyless || facts.choice === "keyed") return [];
  const selected = isAnonymous(job) ? listOf(job.assets) : job.name;
  return [
    {
      rule: "schedule-without-key",
      class: "JUDG",
      text: `The run has no partition key, as in Dagster, so a task that reads one raises.`,
      warning:
        `${name} starts the partitioned ${selected} without a partition key, so context.partition_key raises in its runs. ` +
        `A partition timetable in Airflow would give each run a key, which is a change.`,
      span,
      related: [{ span: job.partitions.origin.name, message: "The partitions" }],
    },
  ];
}

// Decides whether a timetable that ships with Airflow gives Dagster's runs. This is on the path of `check`, so it looks
// only where a difference can be.
import { DAY, clockChanges, floorTo, fromWall } from "../zones";
import { onlyValue, parseCron } from "./cronFields";
import { matchesDay } from "./cronWalls";
import { dagsterTicksFrom } from "./dagsterTicks";
import { respellForAirflow } from "./dialect";
import { generatedRuns, type PartitionedCron } from "./partitionRuns";
import { firstDifference, take } from "./series";
import { CHANGE_REACH, ticks } from "./ticks";
import { cronScheduleOf, partitionKey, timetableRuns } from "./timetables";
import type {
  CronPartitionTimetable,
  CronSchedule,
  Run,
  RunDifference,
  Span,
  TimePartitions,
  Timetable,
} from "./types";
import { firstWindow, lastWindow, nthWindow, windowOfKey, windowsFrom } from "./windows";

export interface TimetableDifference extends RunDifference {
  /** "clock-change" if the two agree on ordinary days. */
  readonly cause: "cadence" | "exclusion" | "clock-change";
  /** The scheduled runs agree, but a backfill gives other keys. `at` is then the partition's date. */
  readonly backfill: boolean;
}

export interface BuiltInChoice {
  /** The closest built-in timetable. It is faithful if there is no `difference`. */
  readonly timetable: CronPartitionTimetable;
  readonly difference?: TimetableDifference;
  /** The built-in knows no start or end date, so its DAG needs these: the first tick, if that is still to come... */
  readonly startDate?: number;
  /** ...and the tick that runs the final partition. */
  readonly endDate?: number;
}

interface Probe extends Span {
  readonly cause: TimetableDifference["cause"];
}

/** Long enough for a clock change to fall on every kind of day that matters to a weekly or monthly cron. */
const HORIZON = 7 * 366 * DAY;
/** A year of months, or two weeks of days. */
const ORDINARY_TICKS = 14;

/** Keeps start and end dates out of a comparison. */
function unbounded(partitions: TimePartitions): TimePartitions {
  return { ...partitions, start: Math.min(partitions.start, 0), end: undefined };
}

/** The span of `count` ticks on either side of `from` and `to`. */
function widen(schedule: CronSchedule, from: number, to: number, count: number): Span {
  const before = take(dagsterTicksFrom(schedule, from, -1), count).at(-1) ?? from;
  const after = take(dagsterTicksFrom(schedule, to), count).at(-1) ?? to;
  return { from: before, to: after + 1 };
}

/** The first instant from `from` on at which an exclusion meets the start of a window. */
function firstExcluded(partitions: TimePartitions, exclusion: string, from: number): number[] {
  const next = (cron: string, start: number): number | undefined =>
    take(dagsterTicksFrom({ crons: [cron], timezone: partitions.timezone }, start), 1)[0];
  for (let cursor: number | undefined = from; cursor !== undefined && cursor < from + HORIZON;) {
    const excluded: number | undefined = next(exclusion, cursor);
    cursor = excluded === undefined ? undefined : next(partitions.cron, excluded);
    if (cursor !== undefined && cursor === excluded) return [cursor];
  }
  return [];
}

/** The first day on which only one of two crons ticks. */
function firstUnsharedDay(left: string, right: string, zone: string, from: number): number[] {
  const crons = [parseCron(left, "dagster"), parseCron(right, "dagster")] as const;
  for (let midnight = from; midnight < from + 4 * 366 * DAY; midnight += DAY) {
    if (matchesDay(crons[0], midnight) !== matchesDay(crons[1], midnight)) return [fromWall(zone, midnight)];
  }
  return [];
}

function* probes({ cron, partitions }: PartitionedCron, today: number): Generator<Probe> {
  const { timezone, exclusions } = partitions;
  const schedule = { crons: [cron], timezone };
  const from = Math.max(today, partitions.start);
  const around = (cause: Probe["cause"], at: number, reach = 0): Probe => ({
    cause,
    ...widen(schedule, at - reach, at + reach, Math.abs(partitions.endOffset) + 2),
  });

  yield { cause: "cadence", from, to: widen(schedule, from, from, ORDINARY_TICKS).to };
  if (cron !== partitions.cron) {
    yield { cause: "cadence", from, to: from + DAY };
    for (const day of firstUnsharedDay(cron, partitions.cron, timezone, from)) yield around("cadence", day);
  }
  for (const exclusion of exclusions) {
    const instants = typeof exclusion === "number" ? [exclusion] : firstExcluded(partitions, exclusion, from);
    for (const at of instants) if (at >= partitions.start) yield around("exclusion", at);
  }
  const end = Math.min(from + HORIZON, partitions.end ?? Infinity);
  for (const { at } of clockChanges(timezone, from, end)) yield around("clock-change", at, CHANGE_REACH);
  for (const { at } of clockChanges(timezone, partitions.start, Math.min(from, end))) {
    yield around("clock-change", at, CHANGE_REACH);
  }
}

/** A backfill formats each tick as a key, with no offset. Those must be Dagster's keys, each once. */
function backfillDifference(
  partitions: TimePartitions,
  timetable: CronPartitionTimetable,
  span: Span,
  airflowVersion: string | undefined,
): RunDifference | undefined {
  const actual = ticks("airflow", cronScheduleOf(timetable), span).map((at) => ({
    at,
    key: partitionKey(timetable, at, airflowVersion),
  }));
  const first = actual[0] && windowOfKey(partitions, actual[0].key);
  const windows = first ? take(windowsFrom(partitions, first.start), actual.length) : [];
  return firstDifference(
    windows.map(({ key }, index) => ({ at: actual[index]?.at ?? 0, key })),
    actual,
  );
}

/** The first difference between a timetable and a Dagster cron on time partitions, start and end dates aside. */
export function partitionDifference(
  schedule: PartitionedCron,
  timetable: Timetable,
  now: number,
  airflowVersion?: string,
): TimetableDifference | undefined {
  const today = floorTo(now, DAY);
  const partitions = unbounded(schedule.partitions);
  const open =
    timetable.kind === "generated" ? { ...timetable, partitions: unbounded(timetable.partitions) } : timetable;
  for (const { cause, ...span } of probes(schedule, today)) {
    const ahead = { from: Math.max(span.from, today), to: span.to };
    const scheduled = firstDifference(
      generatedRuns({ ...schedule, partitions }, ahead),
      timetableRuns(open, ahead, { airflowVersion }),
    );
    if (scheduled) return { ...scheduled, cause, backfill: false };
    const backfilled = open.kind === "cron-partition" && backfillDifference(partitions, open, span, airflowVersion);
    if (backfilled) return { ...backfilled, cause, backfill: true };
  }
  return undefined;
}

/** The first difference between Dagster's ticks and a timetable's, for a trigger without partitions. */
export function tickDifference(
  schedule: CronSchedule,
  timetable: Timetable,
  now: number,
): TimetableDifference | undefined {
  const today = floorTo(now, DAY);
  const theirs = timetable.kind === "delta" ? undefined : cronScheduleOf(timetable);
  const zones = new Set([schedule.timezone, theirs?.timezone ?? schedule.timezone]);
  const changes = [...zones].flatMap((zone) => clockChanges(zone, today, today + HORIZON)).sort((a, b) => a.at - b.at);
  const sameCrons = theirs?.crons.join("|") === schedule.crons.map(respellForAirflow).join("|");
  const ordinary = widen(schedule, today, sameCrons ? today : today + 8 * DAY, sameCrons ? 2 : 400);
  const compare = (cause: Probe["cause"], span: Span): TimetableDifference | undefined => {
    const unkeyed = (at: number): Run => ({ at, key: null });
    const ahead = { from: Math.max(span.from, today), to: span.to };
    const actual = timetableRuns(timetable, ahead).map((run) => unkeyed(run.at));
    const difference = firstDifference(ticks("dagster", schedule, ahead).map(unkeyed), actual);
    return difference && { ...difference, cause, backfill: false };
  };
  const around = ({ at }: { at: number }): Span => widen(schedule, at - CHANGE_REACH, at + CHANGE_REACH, 2);

  let difference = compare("cadence", ordinary);
  if (difference) {
    const at = difference.expected?.at ?? difference.actual?.at ?? 0;
    const nearChange = zones.size === 1 && changes.some((change) => Math.abs(change.at - at) <= CHANGE_REACH);
    return nearChange ? { ...difference, cause: "clock-change" } : difference;
  }
  for (const change of changes) if ((difference = compare("clock-change", around(change)))) break;
  return difference;
}

/** The format with the windows' own minute, hour and day written in, for ticks that fall later in the window. */
function pinnedFormat({ cron, partitions }: PartitionedCron): string {
  const [tick, window] = [parseCron(cron, "dagster"), parseCron(partitions.cron, "dagster")];
  return partitions.fmt.replace(/%./g, (directive) => {
    const field = ({ "%M": "minute", "%H": "hour", "%d": "day" } as const)[directive];
    const value = field && onlyValue(window[field]);
    return field && value !== undefined && value !== onlyValue(tick[field])
      ? String(value).padStart(2, "0")
      : directive;
  });
}

/** The offset and format that give Dagster's key at an ordinary tick, or failing that, the obvious ones. */
function closestTimetable(schedule: PartitionedCron, now: number): CronPartitionTimetable {
  const { timezone, fmt, endOffset } = schedule.partitions;
  const base = { kind: "cron-partition", cron: respellForAirflow(schedule.cron), timezone } as const;
  const candidates = [...new Set([fmt, pinnedFormat(schedule)])].flatMap((keyFormat) =>
    [-1, -2, 0].map((shift) => ({ ...base, runOffset: endOffset + shift, keyFormat })),
  );
  const span = { from: now, to: widen(cronScheduleOf({ kind: "generated", ...schedule }), now, now, 5).to };
  const partitions = { ...unbounded(schedule.partitions), exclusions: [] };
  // Most of five ticks, since a clock change may disturb two.
  const fits = (candidate: CronPartitionTimetable): boolean =>
    timetableRuns(candidate, span).filter((run) => lastWindow(partitions, run.at)?.key === run.key).length >= 3;
  return candidates.find(fits) ?? { ...base, runOffset: endOffset - 1, keyFormat: fmt };
}

/** The first tick at which the partition that starts at `start` exists. */
function firstTickWith({ cron, partitions }: PartitionedCron, start: number): number | undefined {
  const open = unbounded(partitions);
  const { endOffset } = partitions;
  const appears =
    endOffset > 0 ? (nthWindow(open, start, -endOffset)?.end ?? start) : nthWindow(open, start, 1 - endOffset)?.end;
  return appears && take(dagsterTicksFrom({ crons: [cron], timezone: partitions.timezone }, appears), 1)[0];
}

function choose(schedule: PartitionedCron, today: number, airflowVersion: string | undefined): BuiltInChoice {
  const { partitions } = schedule;
  const timetable = closestTimetable(schedule, Math.max(today, partitions.start));
  const first = firstWindow(partitions);
  const final = partitions.end === undefined ? undefined : nthWindow(partitions, partitions.end, -1);
  return {
    timetable,
    difference: partitionDifference(schedule, timetable, today, airflowVersion),
    startDate: first && firstTickWith(schedule, first.start),
    endDate: final && firstTickWith(schedule, final.start),
  };
}

const choices = new Map<string, BuiltInChoice>();

/** The `CronPartitionTimetable` for a Dagster cron on time partitions, and where it goes wrong if it does. */
export function chooseBuiltIn(schedule: PartitionedCron, now: number, airflowVersion?: string): BuiltInChoice {
  const today = floorTo(now, DAY);
  const { cron, timezone, fmt, start, end, endOffset, exclusions } = schedule.partitions;
  const partitions = [cron, timezone, fmt, start, end, endOffset, exclusions];
  const id = JSON.stringify([schedule.cron, schedule.skipsExcluded, partitions, today, airflowVersion]);
  let choice = choices.get(id);
  if (!choice) choices.set(id, (choice = choose(schedule, today, airflowVersion)));
  return choice.startDate !== undefined && choice.startDate > now ? choice : { ...choice, startDate: undefined };
}

// Holds a timetable against Dagster. This is on the path of `check`, so it looks only where a difference can be.
import { DAY, clockChanges, floorTo, formatInZone, fromWall, modulo } from "../zones";
import { parseCron } from "./cronFields";
import { dailyTimes, matchesDay, repeatsWeekly } from "./cronWalls";
import { dagsterTicksFrom } from "./dagsterTicks";
import { respellForAirflow } from "./dialect";
import { generatedRuns, type PartitionedCron } from "./partitionRuns";
import { firstDifference, take } from "./series";
import { CHANGE_REACH, ticks } from "./ticks";
import { cronScheduleOf, partitionKey, timetableRuns } from "./timetables";
import type {
  CronPartitionTimetable,
  CronSchedule,
  Engine,
  Run,
  RunDifference,
  Span,
  TimePartitions,
  Timetable,
} from "./types";
import { windowsFrom } from "./windowSeries";
import { windowOfKey } from "./windows";

export interface TimetableDifference extends RunDifference {
  /** "clock-change" if the two agree on ordinary days. */
  readonly cause: "cadence" | "exclusion" | "clock-change";
  /** The scheduled runs agree, but a backfill gives other keys. `at` is then the partition's date. */
  readonly backfill: boolean;
}

interface Probe extends Span {
  readonly cause: TimetableDifference["cause"];
}

/** Long enough for a clock change to fall on every kind of day that matters to a weekly or monthly cron. */
const HORIZON = 7 * 366 * DAY;
/** A year of months, or two weeks of days. */
const ORDINARY_TICKS = 14;

/** Keeps start and end dates out of a comparison. */
export function unbounded(partitions: TimePartitions): TimePartitions {
  return { ...partitions, start: Math.min(partitions.start, 0), end: undefined };
}

/** The span of `count` ticks on either side of `from` and `to`. */
export function widen(schedule: CronSchedule, from: number, to: number, count: number): Span {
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

/** The first day from `from` on which the two sets of crons tick at different times. */
function firstUnlikeDay(dagster: CronSchedule, other: readonly string[], engine: Engine, from: number): number[] {
  const sides = [
    dagster.crons.map((cron) => parseCron(cron, "dagster")),
    other.map((cron) => parseCron(cron, engine)),
  ] as const;
  const [left, right] = [dailyTimes(sides[0]), dailyTimes(sides[1])];
  const days = sides.flat().every(repeatsWeekly) ? 8 : 4 * 366;
  const alike = new Map<readonly number[], readonly number[]>();
  for (let midnight = from + DAY; midnight < from + days * DAY; midnight += DAY) {
    const [ours, theirs] = [left(midnight), right(midnight)];
    // Ticks that fall later than their windows differ in time on every day, which the first ticks already show.
    const same =
      alike.get(ours) === theirs ||
      (engine === "dagster" ? ours.length === theirs.length : ours.join() === theirs.join());
    if (!same) return [fromWall(dagster.timezone, midnight)];
    alike.set(ours, theirs);
  }
  return [];
}

/** The first of each kind of clock change: those at the same time of day, among the same ticks, have the same effect. */
function distinctChanges(zone: string, crons: readonly string[], from: number, to: number): number[] {
  const parsed = crons.map((cron) => parseCron(cron, "dagster"));
  const firsts = new Map<string, number>();
  for (const { at, before, after } of clockChanges(zone, from, to)) {
    const day = floorTo(at + before, DAY);
    const ticking = [day - DAY, day, day + DAY].flatMap((midnight) => parsed.map((cron) => matchesDay(cron, midnight)));
    const kind = [modulo(at, DAY), before, after, ...ticking].join();
    if (!firsts.has(kind)) firsts.set(kind, at);
  }
  return [...firsts.values()];
}

/** Gives the zone to use in place of each. */
type Rezone = (zone: string) => string;
type Comparison = (span: Span, rezone: Rezone) => Omit<TimetableDifference, "cause"> | undefined;

function rezoned(timetable: Timetable, rezone: Rezone): Timetable {
  if (timetable.kind === "delta") return timetable;
  if (timetable.kind !== "generated") return { ...timetable, timezone: rezone(timetable.timezone) };
  return {
    ...timetable,
    partitions: { ...unbounded(timetable.partitions), timezone: rezone(timetable.partitions.timezone) },
  };
}

function firstAmong(probes: Iterable<Probe>, compare: Comparison): TimetableDifference | undefined {
  for (const probe of probes) {
    const difference = compare(probe, (zone) => zone);
    if (!difference) continue;
    // The first ticks may themselves cross a clock change. If so, clocks that stand still agree.
    const onlyAtChange = probe.cause === "cadence" && !compare(probe, (zone) => formatInZone("%z", probe.from, zone));
    return { ...difference, cause: onlyAtChange ? "clock-change" : probe.cause };
  }
  return undefined;
}

function* partitionProbes({ cron, partitions }: PartitionedCron, today: number): Generator<Probe> {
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
    for (const day of firstUnlikeDay(schedule, [partitions.cron], "dagster", floorTo(from, DAY))) {
      yield around("cadence", day);
    }
  }
  for (const exclusion of exclusions) {
    const instants = typeof exclusion === "number" ? [exclusion] : firstExcluded(partitions, exclusion, from);
    for (const at of instants) if (at >= partitions.start) yield around("exclusion", at);
  }
  const end = Math.min(from + HORIZON, partitions.end ?? Infinity);
  const crons = [cron, partitions.cron];
  const coming = distinctChanges(timezone, crons, from, end);
  for (const at of [...coming, ...distinctChanges(timezone, crons, partitions.start, Math.min(from, end))]) {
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
  return firstAmong(partitionProbes(schedule, today), (span, rezone) => {
    const partitions = { ...unbounded(schedule.partitions), timezone: rezone(schedule.partitions.timezone) };
    const theirs = rezoned(timetable, rezone);
    const ahead = { from: Math.max(span.from, today), to: span.to };
    const expected = generatedRuns({ ...schedule, partitions }, ahead);
    const scheduled = firstDifference(expected, timetableRuns(theirs, ahead, { airflowVersion }));
    if (scheduled) return { ...scheduled, backfill: false };
    const backfilled =
      theirs.kind === "cron-partition" ? backfillDifference(partitions, theirs, span, airflowVersion) : undefined;
    return backfilled && { ...backfilled, backfill: true };
  });
}

function* tickProbes(schedule: CronSchedule, timetable: Timetable, today: number): Generator<Probe> {
  yield { cause: "cadence", from: today, to: widen(schedule, today, today, ORDINARY_TICKS).to };
  const theirs = timetable.kind === "delta" ? undefined : cronScheduleOf(timetable);
  if (theirs?.crons.join("|") !== schedule.crons.map(respellForAirflow).join("|")) {
    const days = theirs ? firstUnlikeDay(schedule, theirs.crons, "airflow", today) : [];
    for (const day of days) yield { cause: "cadence", from: day, to: day + DAY };
    if (!theirs) yield { cause: "cadence", from: today, to: today + 8 * DAY };
  }
  const zones = [...new Set([schedule.timezone, theirs?.timezone ?? schedule.timezone])];
  const changes = zones.flatMap((zone) => distinctChanges(zone, schedule.crons, today, today + HORIZON));
  for (const at of changes.sort((a, b) => a - b)) {
    yield { cause: "clock-change", ...widen(schedule, at - CHANGE_REACH, at + CHANGE_REACH, 2) };
  }
}

/** The first difference between Dagster's ticks and a timetable's, for a trigger without partitions. */
export function tickDifference(
  schedule: CronSchedule,
  timetable: Timetable,
  now: number,
): TimetableDifference | undefined {
  const today = floorTo(now, DAY);
  const unkeyed = (at: number): Run => ({ at, key: null });
  return firstAmong(tickProbes(schedule, timetable, today), (span, rezone) => {
    const ahead = { from: Math.max(span.from, today), to: span.to };
    const expected = ticks("dagster", { crons: schedule.crons, timezone: rezone(schedule.timezone) }, ahead);
    const actual = timetableRuns(rezoned(timetable, rezone), ahead).map(({ at }) => at);
    const difference = firstDifference(expected.map(unkeyed), actual.map(unkeyed));
    return difference && { ...difference, backfill: false };
  });
}

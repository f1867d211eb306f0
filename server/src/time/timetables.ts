// The runs of Airflow's timetables, after airflow/timetables/trigger.py and interval.py.
import { MINUTE, floorTo, formatInZone } from "../zones";
import { airflowTicksFrom, airflowTicksSince, alignCron, stepCron } from "./airflowTicks";
import { dagsterTicksFrom } from "./dagsterTicks";
import { generatedRuns } from "./partitionRuns";
import { take, takeWhile } from "./series";
import { countTicks } from "./ticks";
import type {
  CronIntervalTimetable,
  CronPartitionTimetable,
  CronSchedule,
  CronTriggerTimetable,
  DagTiming,
  DeltaTimetable,
  Run,
  RunImmediately,
  Span,
  Timetable,
} from "./types";

type CronTimetable = CronTriggerTimetable | CronIntervalTimetable | CronPartitionTimetable;

export function cronScheduleOf(timetable: Exclude<Timetable, DeltaTimetable>): CronSchedule {
  if (timetable.kind === "cron-trigger") return timetable;
  const { timezone } = timetable.kind === "generated" ? timetable.partitions : timetable;
  return { crons: [timetable.cron], timezone };
}

/** The key of a partition date. Airflow 3.2 formats it in UTC, and later versions on the zone's clock. */
export function partitionKey(timetable: CronPartitionTimetable, date: number, airflowVersion?: string): string {
  return formatInZone(timetable.keyFormat, date, /^3\.2(\.|$)/.test(airflowVersion ?? "") ? "UTC" : timetable.timezone);
}

/** Gives the date that is `runOffset` steps from a tick. Successive ticks share all but one of their steps. */
function offsetDates({ cron, timezone, runOffset }: CronPartitionTimetable): (at: number) => number {
  const [direction, steps] = [runOffset > 0 ? 1 : -1, Math.abs(runOffset)] as const;
  const step = (from: number): number => stepCron(cron, timezone, from, direction);
  /** Ascending. Its last `steps + 1` are the latest walk. */
  let path: number[] = [];
  return (at) => {
    const newest = path.at(-1);
    if (newest !== undefined && direction < 0 && step(at) === newest) path.push(at);
    else if (newest !== undefined && direction > 0 && path.at(-steps) === at) path.push(step(newest));
    else {
      path = [at];
      for (let date = at; path.length <= steps;) path.push((date = step(date)));
      if (direction < 0) path.reverse();
    }
    return path.at(direction > 0 ? -1 : -1 - steps) ?? at;
  };
}

/** Gives the run of each tick. */
function triggerRuns(timetable: CronTriggerTimetable | CronPartitionTimetable, timing: DagTiming): (at: number) => Run {
  if (timetable.kind === "cron-trigger") return (at) => ({ at, key: null });
  const dateOf = offsetDates(timetable);
  return (at) => ({ at, key: partitionKey(timetable, dateOf(at), timing.airflowVersion) });
}

function intervalRun({ cron, timezone, keyFormat }: CronIntervalTimetable, start: number): Run {
  const key = keyFormat === undefined ? null : formatInZone(keyFormat, start, timezone);
  return { at: stepCron(cron, timezone, start, 1), key };
}

function* intervalRuns(timetable: CronIntervalTimetable, from: number, timing: DagTiming): Generator<Run> {
  const { cron, timezone } = timetable;
  const { startDate, endDate = Infinity } = timing;
  const step = (current: number, direction: 1 | -1): number => stepCron(cron, timezone, current, direction);
  const earliest = startDate === undefined ? -Infinity : alignCron(cron, timezone, startDate, 1);
  const [settled = Infinity] = take(airflowTicksFrom(cronScheduleOf(timetable), step(step(step(from, -1), -1), -1)), 1);
  let start = Math.max(earliest, settled);
  while (Number.isFinite(start) && start <= endDate) {
    const run = intervalRun(timetable, start);
    if (run.at >= from) yield run;
    const aligned = Math.max(alignCron(cron, timezone, run.at, -1), earliest);
    start = aligned > start ? aligned : Math.max(step(aligned, 1), run.at);
  }
}

/** The first run of a delta. Without catchup it counts from unpausing, for which `unpaused` stands. */
function firstDeltaRun({ every, dataInterval }: DeltaTimetable, unpaused: number, timing: DagTiming): number {
  const { startDate = -Infinity, catchup } = timing;
  const caughtUp = catchup && Number.isFinite(startDate);
  if (!dataInterval) return caughtUp ? startDate : Math.max(startDate, unpaused);
  return (caughtUp ? startDate : Math.max(startDate, floorTo(unpaused, every) - every)) + every;
}

function* deltaRuns(timetable: DeltaTimetable, from: number, timing: DagTiming): Generator<Run> {
  const { every, dataInterval } = timetable;
  const first = firstDeltaRun(timetable, from, timing);
  const last = (timing.endDate ?? Infinity) + (dataInterval ? every : 0);
  for (let at = first + Math.max(0, Math.ceil((from - first) / every)) * every; at <= last; at += every) {
    yield { at, key: null };
  }
}

function* cronRuns(timetable: CronTimetable, from: number, timing: DagTiming): Generator<Run> {
  if (timetable.kind === "cron-interval") return yield* intervalRuns(timetable, from, timing);
  const { startDate = -Infinity, endDate = Infinity } = timing;
  const schedule = cronScheduleOf(timetable);
  const runAt = triggerRuns(timetable, timing);
  for (const at of startDate >= from ? airflowTicksSince(schedule, startDate) : airflowTicksFrom(schedule, from)) {
    if (at > endDate) return;
    yield runAt(at);
  }
}

/** The runs of a DAG that is already on and never busy. Throws `TooManyTicksError` past `MAX_TICKS`. */
export function timetableRuns(timetable: Timetable, span: Span, timing: DagTiming = {}): Run[] {
  if (timetable.kind === "generated") {
    const { startDate = -Infinity, endDate = Infinity } = timing;
    return generatedRuns(timetable, { from: Math.max(span.from, startDate), to: Math.min(span.to, endDate + 1) });
  }
  const runs =
    timetable.kind === "delta" ? deltaRuns(timetable, span.from, timing) : cronRuns(timetable, span.from, timing);
  return takeWhile(runs, (run) => run.at < span.to);
}

/** How many runs `catchup=True` makes when a DAG with this timing is unpaused at `now`. */
export function countCatchupRuns(timetable: Timetable, now: number, timing: DagTiming): number {
  const { startDate = Infinity, endDate = Infinity } = timing;
  const last = Math.min(now, endDate);
  if (startDate > last) return 0;
  if (timetable.kind === "delta") {
    const lastStart = Math.min(now - (timetable.dataInterval ? timetable.every : 0), endDate);
    return Math.max(0, Math.floor((lastStart - startDate) / timetable.every) + 1);
  }
  const schedule = cronScheduleOf(timetable);
  if (timetable.kind === "generated") return countTicks("dagster", schedule, { from: startDate, to: last + 1 });
  // Beside a clock change the first ticks depend on the start date.
  const opening = take(airflowTicksSince(schedule, startDate), 3);
  const settled = (opening.at(-1) ?? Infinity) + 1;
  const countUntil = (end: number): number =>
    opening.filter((at) => at <= end).length +
    (settled > end ? 0 : countTicks("airflow", schedule, { from: settled, to: end + 1 }));
  const started = countUntil(last);
  // An interval runs only once the next tick has closed it.
  return timetable.kind === "cron-interval" ? Math.max(0, Math.min(started, countUntil(now) - 1)) : started;
}

/** The tick that a cron with no earlier run takes first, without catchup. */
function firstTick(cron: string, zone: string, now: number, immediately: RunImmediately, startDate?: number): number {
  const past = alignCron(cron, zone, now, -1);
  if (startDate !== undefined) return Math.max(past, alignCron(cron, zone, startDate, 1));
  const next = alignCron(cron, zone, now, 1);
  const grace = typeof immediately === "number" ? immediately : Math.max((next - past) / 10, 5 * MINUTE);
  return immediately === true || now - past <= grace ? past : next;
}

function firstRun(timetable: Timetable, now: number, timing: DagTiming): Run | undefined {
  const { startDate, endDate = Infinity } = timing;
  const runFrom = (from: number): Run | undefined =>
    timetable.kind === "generated"
      ? timetableRuns(timetable, { from, to: from + 1 }, timing)[0]
      : take(timetable.kind === "delta" ? deltaRuns(timetable, from, timing) : cronRuns(timetable, from, timing), 1)[0];

  if (timetable.kind === "delta") return runFrom(firstDeltaRun(timetable, now, timing));
  const schedule = cronScheduleOf(timetable);
  const catchesUp = timing.catchup && startDate !== undefined;
  if (timetable.kind === "generated") {
    const [tick] = take(catchesUp ? dagsterTicksFrom(schedule, startDate) : dagsterTicksFrom(schedule, now, -1), 1);
    return tick === undefined || (startDate === undefined && tick < now) ? undefined : runFrom(tick);
  }
  if (catchesUp) return runFrom(startDate);
  const { crons, timezone } = schedule;
  if (timetable.kind === "cron-interval") {
    const { cron } = timetable;
    const open = stepCron(cron, timezone, now, -1);
    const newest = stepCron(cron, timezone, open, 1) === now ? open : stepCron(cron, timezone, open, -1);
    const start = Math.max(newest, startDate === undefined ? newest : alignCron(cron, timezone, startDate, 1));
    return Number.isFinite(start) && start <= endDate ? intervalRun(timetable, start) : undefined;
  }
  const due = crons
    .map((cron) => firstTick(cron, timezone, now, timetable.runImmediately ?? false, startDate))
    .filter((at) => Number.isFinite(at) && at <= Math.min(now, endDate));
  return due.length > 0 ? triggerRuns(timetable, timing)(Math.max(...due)) : undefined;
}

/** The run that starts at once when a new DAG is unpaused at `now`, if one does. Its `at` is the tick it stands for. */
export function runAtUnpause(timetable: Timetable, now: number, timing: DagTiming = {}): Run | undefined {
  const run = firstRun(timetable, now, timing);
  return run && run.at <= now ? run : undefined;
}

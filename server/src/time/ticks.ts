import { getOrCreate } from "../collections";
import { clockChanges, DAY, floorTo, HOUR, modulo, offsetAt } from "../zones";
import { airflowTicksFrom } from "./airflowTicks";
import { type Cron, parseCron } from "./cronFields";
import { countBelow, dailyTimes, repeatsWeekly } from "./cronWalls";
import { dagsterTicksFrom } from "./dagsterTicks";
import { take, takeWhile } from "./series";
import type { CronSchedule, Engine, Span } from "./types";

/** No tick further than this from a clock change is moved by it, but for the first two that follow. */
export const CHANGE_REACH = 3 * HOUR;

/** The engine's ticks from `start` inclusive, without end. */
export function ticksFrom(engine: Engine, schedule: CronSchedule, start: number): Iterable<number> {
  return engine === "dagster" ? dagsterTicksFrom(schedule, start) : airflowTicksFrom(schedule, start);
}

/** Throws `TooManyTicksError` past `MAX_TICKS`. */
export function ticks(engine: Engine, schedule: CronSchedule, span: Span): number[] {
  return takeWhile(ticksFrom(engine, schedule, span.from), (at) => at < span.to);
}

/** The stretch in which a clock change can disturb the ticks. */
function disturbedSpan(engine: Engine, schedule: CronSchedule, change: number): Span {
  const after = take(ticksFrom(engine, schedule, change + CHANGE_REACH), 2).at(-1) ?? change;
  return { from: change - CHANGE_REACH, to: after + CHANGE_REACH };
}

const WEEK = 7 * DAY;

/** Counts the ticks between two walls, on a clock that does not change. */
function wallCounter(crons: readonly Cron[]): (from: number, to: number) => number {
  const timesOn = dailyTimes(crons);
  if (crons.every(repeatsWeekly)) {
    const week = Array.from({ length: 7 }, (_, day) => timesOn(day * DAY));
    const ticksIn = (days: number): number => week.slice(0, days).reduce((sum, { length }) => sum + length, 0);
    const since1970 = (wall: number): number => {
      const day = Math.floor(modulo(wall, WEEK) / DAY);
      return Math.floor(wall / WEEK) * ticksIn(7) + ticksIn(day) + countBelow(week[day] ?? [], modulo(wall, DAY));
    };
    return (from, to) => since1970(to) - since1970(from);
  }
  return (from, to) => {
    let count = 0;
    for (let midnight = floorTo(from, DAY); midnight < to; midnight += DAY) {
      const times = timesOn(midnight);
      count += countBelow(times, to - midnight) - countBelow(times, from - midnight);
    }
    return count;
  };
}

/** The length of `ticks(...)`, without listing any but those beside a clock change. */
export function countTicks(engine: Engine, schedule: CronSchedule, span: Span): number {
  const crons = schedule.crons.map((cron) => parseCron(cron, engine));
  const countWalls = wallCounter(crons);
  const countSteady = (from: number, to: number): number => {
    const offset = offsetAt(schedule.timezone, from);
    return countWalls(from + offset, to + offset);
  };
  let count = 0;
  let cursor = span.from;
  const clamp = (instant: number): number => Math.max(cursor, Math.min(instant, span.to));
  const changes = clockChanges(schedule.timezone, span.from - 366 * DAY, span.to + CHANGE_REACH);
  // Year after year a zone changes at the same time of the week, with the same effect on a weekly cron.
  const effects = new Map<string, { readonly length: number; readonly count: number }>();
  for (const [index, { at, before, after }] of changes.entries()) {
    const clearFrom = Math.max(span.from, changes[index - 1]?.at ?? -Infinity);
    const clearTo = Math.min(span.to, changes[index + 1]?.at ?? Infinity);
    const isTypical = crons.every(repeatsWeekly) && at - clearFrom > 4 * WEEK && clearTo - at > 4 * WEEK;
    const from = clamp(at - CHANGE_REACH);
    const measure = (): { length: number; count: number } => {
      const to = clamp(disturbedSpan(engine, schedule, at).to);
      return { length: to - from, count: ticks(engine, schedule, { from, to }).length };
    };
    const effect = isTypical ? getOrCreate(effects, `${modulo(at, WEEK)} ${before} ${after}`, measure) : measure();
    count += countSteady(cursor, from) + effect.count;
    cursor = from + effect.length;
  }
  return count + countSteady(cursor, clamp(span.to));
}

/** Weekdays and leap years repeat every 28 years. */
const CALENDAR_CYCLE = 28 * 366 * DAY;

function shortestWallGap(engine: Engine, crons: readonly string[], from: number): number {
  const parsed = crons.map((cron) => parseCron(cron, engine));
  const weekly = parsed.every(repeatsWeekly);
  const timesOn = dailyTimes(parsed);
  const measured = new Set<readonly number[]>();
  let shortest = Infinity;
  let last = -Infinity;
  for (let midnight = floorTo(from, DAY); midnight < from + (weekly ? 15 * DAY : CALENDAR_CYCLE); midnight += DAY) {
    const times = timesOn(midnight);
    for (const time of measured.has(times) ? times.slice(0, 1) : times) {
      shortest = Math.min(shortest, midnight + time - last);
      last = midnight + time;
    }
    measured.add(times);
    if (times.length > 0) last = midnight + (times.at(-1) ?? 0);
  }
  return shortest;
}

const gaps = new Map<string, number>();

/** The least time between two ticks, with the clock changes of the two years from `now`: 23 hours for a daily cron. */
export function shortestGap(engine: Engine, schedule: CronSchedule, now: number): number {
  const today = floorTo(now, DAY);
  const id = JSON.stringify([engine, schedule.crons, schedule.timezone, today]);
  let shortest = gaps.get(id);
  if (shortest !== undefined) return shortest;
  shortest = shortestWallGap(engine, schedule.crons, today);
  for (const change of clockChanges(schedule.timezone, today, today + 731 * DAY)) {
    const { from, to } = disturbedSpan(engine, schedule, change.at);
    let last = -Infinity;
    for (const at of ticks(engine, schedule, { from: from - Math.min(shortest, CALENDAR_CYCLE) - HOUR, to })) {
      shortest = Math.min(shortest, at - last);
      last = at;
    }
  }
  gaps.set(id, shortest);
  return shortest;
}

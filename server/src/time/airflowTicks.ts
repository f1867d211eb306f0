// Follows airflow/timetables/_cron.py. Each tick is found from the one before, so a step can be off its own inverse.
import { DAY, HOUR, clockChanges, fromWall, toWall, wallKind } from "../zones";
import { parseCron } from "./cronFields";
import { matchingWall, type Direction } from "./cronWalls";
import type { CronSchedule } from "./types";

/** `_get_next` and `_get_prev`. Infinite where the cron never matches. */
export function stepCron(text: string, zone: string, current: number, direction: Direction): number {
  if (!Number.isFinite(current)) return current;
  const cron = parseCron(text, "airflow");
  const wall = toWall(zone, current);
  const scheduled = matchingWall(cron, wall + direction, direction);
  if (scheduled === undefined) return direction * Infinity;
  if (cron.hour.any) return current + (scheduled - wall);
  // A wall in a gap moves on by the gap's length; in a fold it means the second pass.
  return fromWall(zone, scheduled, wallKind(zone, scheduled) === "gap" ? 0 : 1);
}

/** `_align_to_next` and `_align_to_prev`. */
export function alignCron(text: string, zone: string, current: number, direction: Direction): number {
  const neighbour = stepCron(text, zone, current, direction);
  return stepCron(text, zone, neighbour, direction > 0 ? -1 : 1) === current ? current : neighbour;
}

function nextTick({ crons, timezone }: CronSchedule, current: number): number {
  return Math.min(...crons.map((cron) => stepCron(cron, timezone, current, 1)));
}

/** The ticks of a DAG that starts at `startDate`. */
export function* airflowTicksSince(schedule: CronSchedule, startDate: number): Generator<number> {
  const first = Math.min(...schedule.crons.map((cron) => alignCron(cron, schedule.timezone, startDate, 1)));
  for (let at = first; Number.isFinite(at); at = nextTick(schedule, at)) yield at;
}

/** The ticks, from `start` inclusive, of a DAG that was running long before. */
export function* airflowTicksFrom(schedule: CronSchedule, start: number): Generator<number> {
  const { crons, timezone } = schedule;
  const previous = Math.max(...crons.map((cron) => stepCron(cron, timezone, start, -1)));
  // Near a clock change the next tick depends on the last, so the walk sets out from before the change.
  const [change] = clockChanges(timezone, (Number.isFinite(previous) ? previous : start) - DAY, start + DAY);
  const origin = Math.min(start - 1, change ? change.at - 3 * HOUR : Infinity);
  for (let at = nextTick(schedule, origin); Number.isFinite(at); at = nextTick(schedule, at)) {
    if (at >= start) yield at;
  }
}

// Follows dagster/_utils/schedules.py, which has a path of its own for hourly, daily, weekly and monthly crons.
import { DAY, HOUR, MINUTE, clockChanges, floorTo, fromWall, modulo, offsetAt, toWall, wallKind } from "../zones";
import { onlyValue, parseCron, type Cron } from "./cronFields";
import { matchingWall, ticksEveryDay, type Direction } from "./cronWalls";
import type { CronSchedule } from "./types";

/** `wall` is what Dagster's datetime shows, and so what a key is made from. It can lie in a gap at midnight. */
export interface Tick {
  readonly at: number;
  readonly wall: number;
}

/** These zones call their winter or Ramadan time the exception, so Dagster finds no saving to add in their gaps. */
const NEGATIVE_SAVING_ZONES = ["Europe/Dublin", "Eire", "Africa/Casablanca", "Africa/El_Aaiun"];

function isOncePerDayWeekOrMonth(cron: Cron): boolean {
  if (onlyValue(cron.minute) === undefined || onlyValue(cron.hour) === undefined) return false;
  if (!cron.month.any || cron.lastDay || cron.nthWeekdays.length > 0) return false;
  return cron.day.any || (cron.weekday.any && (onlyValue(cron.day) ?? Infinity) <= 28);
}

/** Dagster expects clocks to change between 01:00 and 04:00. */
function inChangeHours(wall: number): boolean {
  const time = modulo(wall, DAY);
  return time >= HOUR && time < 4 * HOUR;
}

/** Where a cron with fixed hours ticks: at the end of a gap, and on the second pass through a fold. */
function placeOnClock(cron: Cron, zone: string, wanted: number): Tick {
  const kind = wallKind(zone, wanted);
  let wall = wanted;
  if (kind === "gap" && inChangeHours(wanted)) {
    const saving = NEGATIVE_SAVING_ZONES.includes(zone) ? 0 : fromWall(zone, wanted, 0) - fromWall(zone, wanted, 1);
    wall = floorTo(wanted, HOUR) + saving;
  }
  const second = isOncePerDayWeekOrMonth(cron) ? inChangeHours(wall) : kind === "fold";
  return { at: fromWall(zone, wall, second ? 1 : 0), wall };
}

function* fixedHourTicks(cron: Cron, zone: string, start: number, direction: Direction): Generator<Tick> {
  const offsets = [offsetAt(zone, start - DAY), offsetAt(zone, start + DAY)];
  // Near a clock change, a wall on the far side of `start` can still be placed on this side.
  const margin = offsets[0] === offsets[1] ? 0 : HOUR;
  const firstWall = start + (direction > 0 ? Math.min(...offsets) - margin : Math.max(...offsets) + margin);
  let next = start;
  for (let wall = matchingWall(cron, firstWall, direction); wall !== undefined;) {
    const tick = placeOnClock(cron, zone, wall);
    if ((tick.at - next) * direction >= 0) {
      yield tick;
      next = tick.at + direction;
    }
    wall = matchingWall(cron, wall + direction, direction);
  }
}

/** Every instant at which the clock shows a matching wall: none in a gap, two in a fold. */
function* everyHourTicks(cron: Cron, zone: string, start: number, direction: Direction): Generator<Tick> {
  for (let cursor = start; ;) {
    const offset = offsetAt(zone, cursor);
    const wall = matchingWall(cron, cursor + offset, direction);
    if (wall === undefined) return;
    const at = wall - offset;
    const change =
      direction > 0 ? clockChanges(zone, cursor + 1, at + 1)[0] : clockChanges(zone, at + 1, cursor + 1).at(-1);
    if (change) cursor = direction > 0 ? change.at : change.at - 1;
    else {
      yield { at, wall };
      cursor = at + direction;
    }
  }
}

/** An hourly cron counts elapsed time, so it does not notice a clock that changes by half an hour. */
function* elapsedTicks(cron: Cron, zone: string, start: number, direction: Direction): Generator<Tick> {
  const step = (from: number, towards: Direction): number => {
    const wall = toWall(zone, from);
    return (
      from +
      Math.min(...cron.minute.values.map((minute) => modulo(towards * (minute * MINUTE - wall), HOUR) || HOUR)) *
        towards
    );
  };
  const once = onlyValue(cron.minute) !== undefined;
  for (let at = step(start, direction > 0 ? -1 : 1); ;) {
    at = once ? at + direction * HOUR : step(at, direction);
    if ((at - start) * direction >= 0) yield { at, wall: toWall(zone, at) };
  }
}

/**
 * Dagster finds these ticks as those of the 28th, a day later. From the 28th's tick on, it takes the 29th's for past
 * although that is still to come.
 */
export function isLeapDayCron(text: string): boolean {
  return text.endsWith(" 29 2 *");
}

/** The ticks of one cron from `start` inclusive, without end unless the cron never matches. */
export function cronTicks(text: string, zone: string, start: number, direction: Direction): Generator<Tick> {
  const cron = parseCron(text, "dagster");
  if (!cron.hour.any) return fixedHourTicks(cron, zone, start, direction);
  const hourly = ticksEveryDay(cron) && !cron.minute.any;
  return (hourly ? elapsedTicks : everyHourTicks)(cron, zone, start, direction);
}

/**
 * The ticks of a schedule from `start` inclusive. Dagster merges several crons by their walls, so in a fold it can
 * pass over ticks of one cron while it waits for another.
 */
export function* dagsterTicksFrom(schedule: CronSchedule, start: number, direction: Direction = 1): Generator<number> {
  const sources = schedule.crons.map((cron) => cronTicks(cron, schedule.timezone, start, direction));
  const heads = sources.map((source): Tick | undefined => source.next().value);
  for (let last = start - direction; ;) {
    let next: Tick | undefined;
    for (const head of heads) if (head && (!next || (next.wall - head.wall) * direction > 0)) next = head;
    if (!next) return;
    if ((next.at - last) * direction > 0) yield (last = next.at);
    for (const [index, source] of sources.entries()) {
      if (heads[index]?.wall === next.wall) heads[index] = source.next().value;
    }
  }
}

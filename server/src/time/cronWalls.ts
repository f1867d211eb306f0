// A cron on a clock that never changes.
import { getOrCreate, perObject } from "../collections";
import { DAY, HOUR, MINUTE, SECOND, calendarDay, daysInMonth, floorTo, wallOfDate, type CalendarDay } from "../zones";
import type { Cron } from "./cronFields";

/** Forwards or backwards in time. */
export type Direction = 1 | -1;

/** croniter gives up after 50 years too. */
const SEARCH_HORIZON = 50 * 366 * DAY;

/** The cron's times of day, ascending, as milliseconds since midnight. */
const timesOfDay = perObject((cron: Cron): readonly number[] => {
  const seconds = cron.second?.values ?? [0];
  return cron.hour.values.flatMap((hour) =>
    cron.minute.values.flatMap((minute) => seconds.map((second) => hour * HOUR + minute * MINUTE + second * SECOND)),
  );
});

function nearestWorkday(year: number, month: number, wanted: number): number {
  const last = daysInMonth(year, month);
  const day = Math.min(wanted, last);
  const { weekday } = calendarDay(wallOfDate(year, month, day));
  if (weekday === 6) return day > 1 ? day - 1 : day + 2;
  if (weekday === 0) return day < last ? day + 1 : day - 2;
  return day;
}

function matchesDayOfMonth(cron: Cron, { year, month, day }: CalendarDay): boolean {
  if (cron.nearWorkday !== undefined) return day === nearestWorkday(year, month, cron.nearWorkday);
  return cron.day.values.includes(day) || (cron.lastDay && day === daysInMonth(year, month));
}

function matchesWeekday(cron: Cron, { year, month, day, weekday }: CalendarDay): boolean {
  if (cron.nthWeekdays.length === 0) return cron.weekday.values.includes(weekday);
  return cron.nthWeekdays.some(
    (wanted) =>
      wanted.weekday === weekday &&
      (wanted.nth === "last" ? day + 7 > daysInMonth(year, month) : Math.ceil(day / 7) === wanted.nth),
  );
}

/** Whether a day needs to match only one of the day of the month and the day of the week. */
export function eitherDayMatches(cron: Cron): boolean {
  return !cron.day.any && !cron.weekday.any && cron.nearWorkday === undefined;
}

export function repeatsWeekly(cron: Cron): boolean {
  return cron.day.any && cron.month.any && cron.nthWeekdays.length === 0 && !cron.year;
}

export function ticksEveryDay(cron: Cron): boolean {
  return cron.weekday.any && repeatsWeekly(cron);
}

export function matchesDay(cron: Cron, midnight: number): boolean {
  if (ticksEveryDay(cron)) return true;
  const date = calendarDay(midnight);
  if (!cron.month.values.includes(date.month) || cron.year?.values.includes(date.year) === false) return false;
  return eitherDayMatches(cron)
    ? matchesDayOfMonth(cron, date) || matchesWeekday(cron, date)
    : matchesDayOfMonth(cron, date) && matchesWeekday(cron, date);
}

/** How many of the ascending `values` are less than `limit`. */
export function countBelow(values: readonly number[], limit: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((values[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The nearest wall that matches, from `start` inclusive. Undefined for a cron such as the 31st of April. */
export function matchingWall(cron: Cron, start: number, direction: Direction): number | undefined {
  const times = timesOfDay(cron);
  const today = floorTo(start, DAY);
  const time = times[direction > 0 ? countBelow(times, start - today) : countBelow(times, start - today + 1) - 1];
  if (time !== undefined && matchesDay(cron, today)) return today + time;
  for (let distance = DAY; distance < SEARCH_HORIZON; distance += DAY) {
    const midnight = today + direction * distance;
    if (matchesDay(cron, midnight)) return midnight + (times.at(direction > 0 ? 0 : -1) ?? 0);
  }
  return undefined;
}

/** The times of day at which any of the crons ticks on a day, ascending. */
export function dailyTimes(crons: readonly Cron[]): (midnight: number) => readonly number[] {
  const unions = new Map<string, readonly number[]>();
  return (midnight) => {
    const matches = crons.map((cron) => matchesDay(cron, midnight));
    return getOrCreate(unions, matches.join(), () => {
      const times = new Set(crons.flatMap((cron, index) => (matches[index] ? timesOfDay(cron) : [])));
      return [...times].sort((a, b) => a - b);
    });
  };
}

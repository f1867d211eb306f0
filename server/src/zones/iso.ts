import { DAY, HOUR, MINUTE, SECOND, floorTo, isCalendarDate, wallOfDate } from "./calendar";
import { parseOffset } from "./offsets";

/** A Python datetime: naive unless it has an offset. */
export interface ParsedTime {
  readonly wall: number;
  readonly offset?: number;
}

const ISO = /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?(Z|[+-][\d:]+)?)?$/i;

/** Reads an ISO 8601 calendar date, with or without a time and an offset, to the millisecond. */
export function parseIso(text: string): ParsedTime | undefined {
  const match = ISO.exec(text);
  if (!match) return undefined;
  const part = (index: number): number => Number(match[index] ?? 0);
  if (!isCalendarDate(part(1), part(2), part(3)) || part(4) > 23 || part(5) > 59 || part(6) > 59) return undefined;
  const time = part(4) * HOUR + part(5) * MINUTE + part(6) * SECOND + fractionToMilliseconds(match[7] ?? "");
  const wall = wallOfDate(part(1), part(2), part(3)) + time;
  if (match[8] === undefined) return { wall };
  const offset = parseOffset(match[8].toUpperCase());
  return offset === undefined ? undefined : { wall, offset };
}

export function fractionToMilliseconds(digits: string): number {
  return Number(digits.slice(0, 3).padEnd(3, "0"));
}

/** Reads an ISO 8601 instant. Without an offset it is in UTC. */
export function parseInstant(text: string): number | undefined {
  const parsed = parseIso(text);
  return parsed && parsed.wall - (parsed.offset ?? 0);
}

/** `toISOString` is slow, and instants come by the million, so each date and each time of day is written once. */
const dates = new Map<number, string>();
const timesOfDay = new Map<number, string>();

/** Such as `2027-01-14T00:00:00Z`. Milliseconds appear only where there are any. */
export function formatInstant(instant: number): string {
  if (instant % SECOND !== 0) return new Date(instant).toISOString();
  const midnight = floorTo(instant, DAY);
  const [day, second] = [midnight / DAY, (instant - midnight) / SECOND];
  let date = dates.get(day);
  if (!date) dates.set(day, (date = new Date(midnight).toISOString().slice(0, -"00:00:00.000Z".length)));
  let time = timesOfDay.get(second);
  if (!time) timesOfDay.set(second, (time = `${new Date(instant).toISOString().slice(-13, -5)}Z`));
  return date + time;
}

import {
  DAY,
  HOUR,
  MINUTE,
  MONTH_NAMES,
  SECOND,
  WEEKDAY_NAMES,
  calendarDay,
  floorTo,
  modulo,
  wallOfDate,
  type CalendarDay,
} from "./calendar";
import { offsetAt } from "./offsets";

interface Reading extends CalendarDay {
  readonly wall: number;
  readonly offset: number | undefined;
}

/** Directives that stand for others, in the C locale. */
export const COMPOSITE_DIRECTIVES: Readonly<Record<string, string>> = {
  c: "%a %b %e %H:%M:%S %Y",
  x: "%m/%d/%y",
  X: "%H:%M:%S",
  D: "%m/%d/%y",
  F: "%Y-%m-%d",
  R: "%H:%M",
  T: "%H:%M:%S",
};

const hour = ({ wall }: Reading): number => Math.floor(modulo(wall, DAY) / HOUR);
const daysIntoYear = (wall: number): number => Math.floor((wall - wallOfDate(calendarDay(wall).year, 1, 1)) / DAY);
const daysSinceMonday = ({ weekday }: Reading): number => (weekday + 6) % 7;
/** An ISO week belongs to the year of its Thursday. */
const thursday = (reading: Reading): number => reading.wall + (3 - daysSinceMonday(reading)) * DAY;

const NUMBERS: Readonly<Record<string, readonly [value: (reading: Reading) => number, width: number, pad?: " "]>> = {
  Y: [({ year }) => year, 1],
  y: [({ year }) => year % 100, 2],
  m: [({ month }) => month, 2],
  d: [({ day }) => day, 2],
  e: [({ day }) => day, 2, " "],
  H: [hour, 2],
  I: [(reading) => hour(reading) % 12 || 12, 2],
  M: [({ wall }) => Math.floor(modulo(wall, HOUR) / MINUTE), 2],
  S: [({ wall }) => Math.floor(modulo(wall, MINUTE) / SECOND), 2],
  f: [({ wall }) => modulo(wall, SECOND) * 1000, 6],
  j: [({ wall }) => daysIntoYear(wall) + 1, 3],
  w: [({ weekday }) => weekday, 1],
  u: [({ weekday }) => weekday || 7, 1],
  U: [({ wall, weekday }) => Math.floor((daysIntoYear(wall) + 7 - weekday) / 7), 2],
  W: [(reading) => Math.floor((daysIntoYear(reading.wall) + 7 - daysSinceMonday(reading)) / 7), 2],
  G: [(reading) => calendarDay(thursday(reading)).year, 1],
  V: [(reading) => Math.floor(daysIntoYear(thursday(reading)) / 7) + 1, 2],
};

const WORDS: Readonly<Record<string, (reading: Reading) => string | undefined>> = {
  a: ({ weekday }) => WEEKDAY_NAMES[weekday]?.slice(0, 3),
  A: ({ weekday }) => WEEKDAY_NAMES[weekday],
  b: ({ month }) => MONTH_NAMES[month - 1]?.slice(0, 3),
  B: ({ month }) => MONTH_NAMES[month - 1],
  p: (reading) => (hour(reading) < 12 ? "AM" : "PM"),
  z: ({ offset }) => (offset === undefined ? "" : formatOffset(offset, "")),
  Z: ({ offset }) => (offset === undefined ? "" : `UTC${offset === 0 ? "" : formatOffset(offset, ":")}`),
  "%": () => "%",
};

function formatOffset(offset: number, separator: string): string {
  const size = Math.abs(offset);
  const clock = size === floorTo(size, MINUTE) ? ["%H", "%M"] : ["%H", "%M", "%S"];
  return (offset < 0 ? "-" : "+") + strftime(clock.join(separator), size);
}

/**
 * Python's `strftime` on Linux, for a naive datetime or one with a fixed offset. Zone abbreviations are not known, so
 * `%Z` names the offset. An unknown directive is kept as written.
 */
export function strftime(format: string, wall: number, offset?: number): string {
  const { year, month, day, weekday } = calendarDay(wall);
  const reading = { year, month, day, weekday, wall, offset };
  return format.replace(/%(-?)([A-Za-z%])/g, (whole, unpadded: string, letter: string) => {
    const number = NUMBERS[letter];
    if (number) return String(number[0](reading)).padStart(unpadded ? 1 : number[1], number[2] ?? "0");
    const composite = COMPOSITE_DIRECTIVES[letter];
    return composite ? strftime(composite, wall, offset) : (WORDS[letter]?.(reading) ?? whole);
  });
}

/** An instant as the zone's clock shows it. */
export function formatInZone(format: string, instant: number, zoneName: string): string {
  const offset = offsetAt(zoneName, instant);
  return strftime(format, instant + offset, offset);
}

import {
  DAY,
  HOUR,
  MINUTE,
  MONTH_NAMES,
  SECOND,
  WEEKDAY_NAMES,
  calendarDay,
  isCalendarDate,
  wallOfDate,
} from "./calendar";
import { fractionToMilliseconds, type ParsedTime } from "./iso";
import { parseOffset } from "./offsets";
import { COMPOSITE_DIRECTIVES } from "./strftime";

type Fields = Readonly<Record<string, string | undefined>>;

const ONE_TO_TWELVE = "1[0-2]|0[1-9]|[1-9]";
const WEEK = "5[0-3]|[0-4]\\d|\\d";

/** What each directive matches in Python's `_strptime`. */
const PATTERNS: Fields = {
  Y: "\\d{4}",
  G: "\\d{4}",
  y: "\\d\\d",
  m: ONE_TO_TWELVE,
  d: "3[01]|[12]\\d|0[1-9]|[1-9]| [1-9]",
  H: "2[0-3]|[01]\\d|\\d| \\d",
  I: `${ONE_TO_TWELVE}| [1-9]`,
  M: "[0-5]\\d|\\d",
  S: "6[01]|[0-5]\\d|\\d",
  f: "\\d{1,6}",
  j: "36[0-6]|3[0-5]\\d|[12]\\d\\d|0[1-9]\\d|00[1-9]|[1-9]\\d|0[1-9]|[1-9]",
  U: WEEK,
  W: WEEK,
  V: "5[0-3]|0[1-9]|[1-4]\\d|\\d",
  w: "[0-6]",
  u: "[1-7]",
  p: "am|pm",
  z: "[+-]\\d\\d:?[0-5]\\d(?::?[0-5]\\d)?|Z",
  Z: "utc|gmt",
  a: "sun|mon|tue|wed|thu|fri|sat",
  b: "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
  A: WEEKDAY_NAMES.join("|"),
  B: MONTH_NAMES.join("|"),
};

const SYNONYMS: Fields = { e: "d", k: "H", l: "I", P: "p" };

const compiled = new Map<string, RegExp | undefined>();

/** Undefined where Python rejects the format: a directive is unknown or comes twice. */
function compile(format: string): RegExp | undefined {
  // Python drops the flags and the width that only `strftime` needs.
  const plain = format.replace(/%[-_^#]*\d*(.)/g, (_, letter: string) =>
    "cxXRT".includes(letter) ? (COMPOSITE_DIRECTIVES[letter] ?? "") : `%${letter}`,
  );
  const seen = new Set<string>();
  let source = "";
  for (const [token] of plain.matchAll(/%.?|\s+|./gs)) {
    const letter = SYNONYMS[token.slice(1)] ?? token.slice(1);
    if (token === "%%") source += "%";
    else if (/^\s/.test(token)) source += "\\s+";
    else if (!token.startsWith("%")) source += token.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
    else if (PATTERNS[letter] === undefined || seen.has(letter)) return undefined;
    else {
      seen.add(letter);
      source += `(?<${letter}>${PATTERNS[letter]})`;
    }
  }
  return new RegExp(`^${source}`, "i");
}

function nameIndex(names: readonly string[], text: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(text.toLowerCase()));
}

function readDate(fields: Fields): number | undefined {
  const shortYear = fields.y && Number(fields.y) + (Number(fields.y) <= 68 ? 2000 : 1900);
  const year = Number(fields.Y ?? shortYear ?? 1900);
  const dayName = fields.a ?? fields.A;
  const weekday = dayName ? nameIndex(WEEKDAY_NAMES, dayName) : (fields.w ?? fields.u);
  const daysSince = (first: number, day: number | string): number => (Number(day) - first + 7) % 7;

  if (fields.G || fields.V) {
    if (!fields.G || !fields.V || weekday === undefined || fields.Y || fields.j) return undefined;
    const fourth = wallOfDate(Number(fields.G), 1, 4);
    const days = 7 * (Number(fields.V) - 1) + daysSince(1, weekday) - daysSince(1, calendarDay(fourth).weekday);
    return fourth + days * DAY;
  }
  if (fields.j) return wallOfDate(year, 1, Number(fields.j));
  const week = fields.U ?? fields.W;
  if (week !== undefined && weekday !== undefined) {
    const first = fields.U === undefined ? 1 : 0;
    const newYear = daysSince(first, calendarDay(wallOfDate(year, 1, 1)).weekday);
    const weekStart = Number(week) === 0 ? -newYear : ((7 - newYear) % 7) + 7 * (Number(week) - 1);
    return wallOfDate(year, 1, 1 + weekStart + daysSince(first, weekday));
  }
  const monthName = fields.b ?? fields.B;
  const month = monthName ? nameIndex(MONTH_NAMES, monthName) + 1 : Number(fields.m ?? 1);
  const day = Number(fields.d ?? 1);
  return isCalendarDate(year, month, day) ? wallOfDate(year, month, day) : undefined;
}

/** Python's `datetime.strptime`. Undefined where that raises. */
export function strptime(text: string, format: string): ParsedTime | undefined {
  if (!compiled.has(format)) compiled.set(format, compile(format));
  // Python does not backtrack to reach the end of the text, so the pattern has no `$`.
  const match = compiled.get(format)?.exec(text);
  if (match?.[0] !== text) return undefined;
  const fields: Fields = match.groups ?? {};
  const date = readDate(fields);
  const second = Number(fields.S ?? 0);
  if (date === undefined || second > 59) return undefined;
  const hour = fields.I ? (Number(fields.I) % 12) + (fields.p?.toLowerCase() === "pm" ? 12 : 0) : Number(fields.H ?? 0);
  const time = hour * HOUR + Number(fields.M ?? 0) * MINUTE + second * SECOND + fractionToMilliseconds(fields.f ?? "");
  if (fields.z === undefined) return { wall: date + time };
  const offset = parseOffset(fields.z);
  return offset === undefined ? undefined : { wall: date + time, offset };
}

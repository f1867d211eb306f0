/** A date's and a time's fields: read from a call, and written as text. */
import {
  calendarDay,
  DAY,
  HOUR,
  isCalendarDate,
  MINUTE,
  modulo,
  parseIso,
  SECOND,
  strftime,
  wallOfDate,
  type ParsedTime,
} from "../../../zones";
import type { Call } from "../../call";
import { pyError } from "../../errors";
import type { Runtime } from "../../runtime";
import { unmodelled } from "../support";
import { fixedZone, offsetText } from "./timezones";
import { DateTime, type DateValue, type Moment } from "./values";

export const DATE_FIELDS = ["year", "month", "day"] as const;
export const TIME_FIELDS = ["hour", "minute", "second", "microsecond"] as const;
export const FIELD_NAMES = [...DATE_FIELDS, ...TIME_FIELDS];
export type Fields = Record<(typeof FIELD_NAMES)[number], number>;

export function fieldsOf(value: DateValue): Fields {
  const { year, month, day } = calendarDay(value.wall);
  const time = modulo(value.wall, DAY);
  const [hour, minute, second] = [
    Math.floor(time / HOUR),
    Math.floor(time / MINUTE) % 60,
    Math.floor(time / SECOND) % 60,
  ];
  return { year, month, day, hour, minute, second, microsecond: value instanceof DateTime ? value.microsecond : 0 };
}

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, microsecond: 0 };

/** The fields that a call gives by position or keyword. Those without a default are required. */
export function readFields(
  call: Call,
  defaults: Partial<Fields>,
  names: readonly (keyof Fields)[] = FIELD_NAMES,
): Moment {
  const fields = { year: 1, month: 1, day: 1, ...MIDNIGHT, ...defaults };
  names.forEach((name, index) => {
    if (defaults[name] === undefined || call.optional(index, name) !== undefined)
      fields[name] = call.integer(index, name);
  });
  if (call.doubt) throw call.doubt;
  return momentOf(fields);
}

export function momentOf({ year, month, day, hour, minute, second, microsecond }: Fields): Moment {
  if (year > 9999 || !isCalendarDate(year, month, day))
    throw pyError("ValueError", `${year}-${month}-${day} is not a date`);
  if (
    Math.min(hour, minute, second, microsecond) < 0 ||
    hour > 23 ||
    minute > 59 ||
    second > 59 ||
    microsecond > 999_999
  ) {
    throw pyError("ValueError", `${hour}:${minute}:${second}.${microsecond} is not a time`);
  }
  const time = hour * HOUR + minute * MINUTE + second * SECOND + Math.floor(microsecond / 1000);
  return { wall: wallOfDate(year, month, day) + time, micro: microsecond % 1000 };
}

/** `zones` reads times to the millisecond, so the rest of a fraction is taken from the text. */
export function parsedMoment({ wall, offset }: ParsedTime, text: string): Moment {
  const micro = Number((/[.,]\d{3}(\d{1,3})/.exec(text)?.[1] ?? "").padEnd(3, "0"));
  return { wall, micro, zone: offset === undefined ? null : fixedZone(offset) };
}

/** Text that begins like a date but is not read here may be in a form that Python knows, such as a week date. */
export function isoMoment(runtime: Runtime, text: string): Moment {
  const parsed = parseIso(text);
  if (parsed) return parsedMoment(parsed, text);
  if (/^\d{4}-?(?:W|\d\d-?\d\d.)/.test(text)) unmodelled(runtime, `the date format of "${text}"`);
  throw pyError("ValueError", `Invalid isoformat string: '${text}'`);
}

export function isoDate(value: DateValue): string {
  return strftime("%Y-%m-%d", value.wall).padStart(10, "0");
}

const TIMESPEC_LENGTHS: Readonly<Record<string, number>> = {
  hours: 2,
  minutes: 5,
  seconds: 8,
  milliseconds: 12,
  microseconds: 15,
};

export function isoTime(value: DateTime, timespec = "auto"): string {
  const length = timespec === "auto" ? (value.microsecond ? 15 : 8) : TIMESPEC_LENGTHS[timespec];
  if (length === undefined) throw pyError("ValueError", "Unknown timespec value");
  const clock = `${strftime("%H:%M:%S", value.wall)}.${String(value.microsecond).padStart(6, "0")}`.slice(0, length);
  return value.offset === undefined ? clock : clock + offsetText(value.offset);
}

const KNOWN_DIRECTIVE = /^%-?[aAbBcdDeFGHIjmMpRSTuUVwWxXyYz%]$/;

export function format(runtime: Runtime, value: DateValue, pattern: string): string {
  const time = value instanceof DateTime ? value : undefined;
  return pattern.replace(/%-?.?/gs, (directive) => {
    if (directive === "%f") return String(time?.microsecond ?? 0).padStart(6, "0");
    if (directive === "%Z") return (time && zoneAbbreviation(runtime, time)) ?? "";
    return KNOWN_DIRECTIVE.test(directive)
      ? strftime(directive, value.wall, time?.offset)
      : unmodelled(runtime, `the directive ${directive}`);
  });
}

export function zoneAbbreviation(runtime: Runtime, { zone }: DateTime): string | null {
  if (!zone) return null;
  if (zone.cls.name === "timezone") return zone.label;
  return zone.name === "UTC" ? "UTC" : unmodelled(runtime, "a time zone's abbreviation");
}

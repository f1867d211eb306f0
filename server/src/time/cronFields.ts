// Reads a cron as each engine's copy of croniter does. Dagster vendors an older one than Airflow installs.
import { getOrCreate } from "../collections";
import { MONTH_NAMES, WEEKDAY_NAMES } from "../zones";
import type { Engine } from "./types";

export interface Field {
  /** Ascending. */
  readonly values: readonly number[];
  /** The engine reads the field as `*`. That is more than having every value: it decides how days combine. */
  readonly any: boolean;
}

/** `1#2` is the second Monday, and `L5` the last Friday. */
export interface NthWeekday {
  readonly weekday: number;
  readonly nth: number | "last";
}

export interface Cron {
  readonly minute: Field;
  readonly hour: Field;
  readonly day: Field;
  readonly month: Field;
  readonly weekday: Field;
  readonly second?: Field;
  readonly year?: Field;
  readonly lastDay: boolean;
  /** `15W`: the working day nearest to this day of the month. */
  readonly nearWorkday?: number;
  readonly nthWeekdays: readonly NthWeekday[];
}

export interface FieldKind {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

export const FIELD_KINDS = {
  minute: { name: "minute", min: 0, max: 59 },
  hour: { name: "hour", min: 0, max: 23 },
  day: { name: "day of the month", min: 1, max: 31 },
  month: { name: "month", min: 1, max: 12, names: MONTH_NAMES },
  weekday: { name: "day of the week", min: 0, max: 6, names: WEEKDAY_NAMES },
  second: { name: "second", min: 0, max: 59 },
  year: { name: "year", min: 1970, max: 2099 },
} as const satisfies Record<string, FieldKind>;

const ALIASES: ReadonlyMap<string, string> = new Map([
  ["@hourly", "0 * * * *"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@weekly", "0 0 * * 0"],
  ["@monthly", "0 0 1 * *"],
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
]);

export class CronError extends Error {}

function range(first: number, last: number, step = 1): number[] {
  const values = [];
  for (let value = first; value <= last; value += step) values.push(value);
  return values;
}

function readValue(text: string, kind: FieldKind): number {
  const named = kind.names?.findIndex((name) => name.slice(0, 3).toLowerCase() === text) ?? -1;
  if (named >= 0) return kind.min + named;
  const value = kind === FIELD_KINDS.weekday && Number(text) === 7 ? 0 : Number(text);
  if (/^\d+$/.test(text) && value >= kind.min && value <= kind.max) return value;
  throw new CronError(`"${text}" is not a valid ${kind.name}`);
}

/** A range such as `22-2/2` that runs past the field's end. The engines resume it at different values. */
function wrappingRange(low: number, high: number, step: number, kind: FieldKind, engine: Engine): number[] {
  const head = range(low, kind.max, step);
  const last = head.at(-1) ?? low;
  const unused = kind.max - last;
  const overshoots = last + step > kind.max + 1;
  const skipped = overshoots ? step - unused - (engine === "airflow" ? 1 : 0) : 0;
  return [...head, ...range(kind.min + skipped, high, step)];
}

function readItem(item: string, kind: FieldKind, engine: Engine): number[] {
  const match = /^([^-/]+)(?:-([^-/]+))?(?:\/(\d+))?$/.exec(item);
  if (!match) throw new CronError(`"${item}" is not a valid ${kind.name}`);
  const [, lowText = "", highText, stepText] = match;
  const step = Number(stepText ?? 1);
  if (step === 0) throw new CronError(`"${item}" has a step of zero`);
  if (lowText === "*" && highText === undefined) return range(kind.min, kind.max, step);
  const low = readValue(lowText, kind);
  if (highText === undefined && stepText === undefined) return [low];
  const openEnded = highText === undefined || (kind === FIELD_KINDS.day && highText === "l");
  const high = openEnded ? kind.max : readValue(highText, kind);
  if (low < high) return range(low, high, step);
  if (low === high) {
    // `5-5` goes all the way round. In Dagster `59/10` does too.
    const single = kind === FIELD_KINDS.year || (engine === "airflow" && openEnded);
    return single ? [low] : range(kind.min, kind.max, step);
  }
  if (kind === FIELD_KINDS.year) throw new CronError(`the years "${item}" are in reverse order`);
  return wrappingRange(low, high, step, kind, engine);
}

function readField(items: readonly string[], kind: FieldKind, engine: Engine, fullMeansAny = true): Field {
  const values = [...new Set(items.flatMap((item) => readItem(item, kind, engine)))].sort((a, b) => a - b);
  return { values, any: items.includes("*") || (fullMeansAny && values.length > kind.max - kind.min) };
}

function readWeekdays(items: readonly string[], engine: Engine): { plain: string[]; nthWeekdays: NthWeekday[] } {
  const plain: string[] = [];
  const nthWeekdays: NthWeekday[] = [];
  for (const item of items) {
    const [, days, nth] = /^([a-z]+-[a-z]+|\d+-\d+|\w+)#([1-5])$/.exec(item) ?? /^l(\d+)$/.exec(item) ?? [];
    if (days === undefined || (engine === "dagster" && /\d-/.test(days))) plain.push(item);
    else {
      const weekdays = readItem(days, FIELD_KINDS.weekday, engine);
      nthWeekdays.push(...weekdays.map((weekday): NthWeekday => ({ weekday, nth: nth ? Number(nth) : "last" })));
    }
  }
  if (nthWeekdays.length === 0) return { plain, nthWeekdays };
  const literals = readField(
    plain.filter((item) => item !== "*"),
    FIELD_KINDS.weekday,
    engine,
  ).values;
  const numbered = new Set(nthWeekdays.map(({ weekday }) => weekday));
  const mixed = literals.some((weekday) => engine === "airflow" || !numbered.has(weekday));
  if (mixed && new Set([...literals, ...numbered]).size < 7) {
    throw new CronError("plain days of the week cannot be mixed with # or L");
  }
  return { plain: ["*"], nthWeekdays };
}

function splitFields(text: string, engine: Engine): string[] {
  const alias = engine === "airflow" && text === "@quarterly" ? "0 0 1 */3 *" : ALIASES.get(text.toLowerCase());
  const fields = (alias ?? text).toLowerCase().match(/\S+/g) ?? [];
  if (fields.length < 5 || fields.length > (engine === "dagster" ? 5 : 7)) {
    throw new CronError(`it needs five fields, and has ${fields.length}`);
  }
  if (fields.some((field) => /^r(\(|\/|$)/.test(field))) throw new CronError("R picks a new random value each time");
  return fields;
}

function readCron(text: string, engine: Engine): Cron {
  const [minute = "", hour = "", day = "", month = "", weekday = "", second, year] = splitFields(text, engine);
  const read = (field: string, kind: FieldKind): Field => readField(field.split(","), kind, engine);
  const isStar = (field: string): boolean => (engine === "dagster" ? field.includes("*") : field === "*");
  const dayItems = (field: string): string[] => (field === "?" ? ["*"] : field.split(","));

  const nearWorkday = engine === "airflow" && /^(\d+w|w\d+)$/.test(day) ? day.replace("w", "") : undefined;
  const days = dayItems(nearWorkday ?? day);
  const { plain, nthWeekdays } = readWeekdays(dayItems(weekday), engine);
  const cron: Cron = {
    minute: read(minute, FIELD_KINDS.minute),
    hour: read(hour, FIELD_KINDS.hour),
    day: readField(
      days.filter((item) => item !== "l"),
      FIELD_KINDS.day,
      engine,
      isStar(weekday),
    ),
    month: read(month, FIELD_KINDS.month),
    weekday: readField(plain, FIELD_KINDS.weekday, engine, isStar(day)),
    second: second === undefined ? undefined : read(second, FIELD_KINDS.second),
    year: year === undefined ? undefined : read(year, FIELD_KINDS.year),
    lastDay: days.includes("l"),
    nearWorkday: nearWorkday === undefined ? undefined : Number(nearWorkday),
    nthWeekdays,
  };
  if (engine === "airflow") return cron;
  if (onlyValue(cron.month) === 2 && !cron.lastDay && (onlyValue(cron.day) ?? 0) >= 30) {
    throw new CronError("February has no such day");
  }
  if (nthWeekdays.length === 0) return cron;
  // Beside `#` or `L5`, Dagster lets the day of the month go, but only after it has found a day that is both.
  const canBe = (day: number, { nth }: NthWeekday): boolean => (nth === "last" ? day > 21 : Math.ceil(day / 7) === nth);
  const possibleDays = cron.lastDay ? [...cron.day.values, 28, 31] : cron.day.values;
  if (!possibleDays.some((day) => nthWeekdays.some((wanted) => canBe(day, wanted)))) {
    throw new CronError("no day fits both the day of the month and the day of the week");
  }
  return { ...cron, day: read("*", FIELD_KINDS.day), lastDay: false };
}

export function onlyValue(field: Field): number | undefined {
  return field.values.length === 1 ? field.values[0] : undefined;
}

const parsed: Record<Engine, Map<string, Cron>> = { dagster: new Map(), airflow: new Map() };

/** Throws a `CronError` with the reason if the engine rejects the cron. */
export function parseCron(text: string, engine: Engine): Cron {
  return getOrCreate(parsed[engine], text, () => readCron(text, engine));
}

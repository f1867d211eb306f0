/** Small pieces of English that deltas and messages share. */
import type { Partitions } from "../dagster/model";
import { textOf, type Span } from "../python/syntax/span";
import { formatInZone } from "../zones";

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Intl is slow to start, and `check` has no time for it. */
export function numeral(number: number): string {
  return String(number).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");
}

/** "1 run", "2,133 runs". */
export function count(number: number, noun: string): string {
  return `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listOf(names: readonly string[], joiner = "and", limit = 3): string {
  const shown = names.length > limit + 1 ? [...names.slice(0, limit), `${numeral(names.length - limit)} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} ${joiner} ${shown.at(-1)}` : shown.join("");
}

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, each]) => seconds > 0 && seconds % each === 0) ?? ["second", 1];
  return count(seconds / size, unit);
}

/** "14 Jan 2027 00:00 UTC". */
export function moment(at: number, timezone: string): string {
  return `${formatInZone("%d %b %Y %H:%M", at, timezone).replace(/^0/, "")} ${timezone}`;
}

export function day(at: number, timezone: string): string {
  return formatInZone("%Y-%m-%d", at, timezone);
}

export function quoted(text: string): string {
  return JSON.stringify(text);
}

/** Source text on one line, without its comments. */
export function oneLine(span: Span, limit = 160): string {
  const text = textOf(span)
    .replace(/("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|#.*/g, "$1")
    .replace(/\s+/g, " ")
    .replace(/([([{]) /g, "$1")
    .replace(/,? ([)\]}])/g, "$1");
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

/** "daily partitions", "3 static partitions". */
export function describePartitions(partitions: Partitions): string {
  switch (partitions.kind) {
    case "time": {
      const cadence = /^(Hourly|Daily|Weekly|Monthly)/.exec(partitions.origin.api)?.[1]?.toLowerCase();
      return cadence ? `${cadence} partitions` : `time partitions on ${quoted(partitions.cron)}`;
    }
    case "static":
      return count(partitions.keys.length, "static partition");
    case "dynamic":
      return `dynamic partitions ${quoted(partitions.name)}`;
    case "multi":
      return `partitions by ${listOf([...partitions.dimensions.keys()])}`;
    case "unknown":
      return "partitions that are not known";
  }
}

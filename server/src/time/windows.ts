// Follows Dagster's TimeWindowPartitionsDefinition.
import { fromWall, strptime } from "../zones";
import { cronTicks, type Tick } from "./dagsterTicks";
import { takeWhile } from "./series";
import { countTicks } from "./ticks";
import type { Span, TimePartitions, TimeWindow } from "./types";
import { nthWindow, windowsFrom } from "./windowSeries";

/** Reads a key, or a `start_date` or `end_date` given as text, as Dagster does. Undefined where Dagster raises. */
export function parseKeyInstant(text: string, fmt: string, timezone: string): number | undefined {
  const parsed = strptime(text, fmt) ?? strptime(text, `${fmt}%z`);
  if (!parsed) return undefined;
  return parsed.offset === undefined ? fromWall(timezone, parsed.wall) : parsed.wall - parsed.offset;
}

const firstWindows = new WeakMap<TimePartitions, TimeWindow | undefined>();

/** The first partition, whether or not it exists yet. */
export function firstWindow(partitions: TimePartitions): TimeWindow | undefined {
  if (!firstWindows.has(partitions)) {
    const empty = partitions.end !== undefined && partitions.end <= partitions.start;
    firstWindows.set(partitions, empty ? undefined : nthWindow(partitions, partitions.start, 1));
  }
  return firstWindows.get(partitions);
}

function hasPartitions(partitions: TimePartitions, first: TimeWindow, now: number): boolean {
  const { endOffset } = partitions;
  if (endOffset >= 0 && first.end <= now) return true;
  if (endOffset === 0) return false;
  const horizon = nthWindow(partitions, now, endOffset > 0 ? endOffset + 1 : endOffset);
  return horizon !== undefined && first.end <= horizon.start;
}

/** The newest partition that exists at `now`: the one that a partitioned schedule asks for. */
export function lastWindow(partitions: TimePartitions, now: number): TimeWindow | undefined {
  const first = firstWindow(partitions);
  return first && hasPartitions(partitions, first, now) ? newestWindow(partitions, first, now) : undefined;
}

/** Whether the newest window at a tick, exclusions aside, is an excluded one. A partitioned schedule can skip these. */
export function isExcludedTick(partitions: TimePartitions, at: number): boolean {
  const { cron, timezone, exclusions } = partitions;
  // Exclusions still count in finding the first partition.
  const first = exclusions.length > 0 ? firstWindow(partitions) : undefined;
  if (!first || !hasPartitions(partitions, first, at)) return false;
  const start = newestWindow({ ...partitions, exclusions: [] }, first, at)?.start;
  if (start === undefined) return false;
  // Here alone Dagster compares walls, so a window that starts in a gap at midnight does not match an hourly exclusion.
  const wallOf = (text: string): number | undefined => cronTicks(text, timezone, start, 1).next().value?.wall;
  return exclusions.some((each) => (typeof each === "number" ? each === start : wallOf(each) === wallOf(cron)));
}

function newestWindow(partitions: TimePartitions, first: TimeWindow, now: number): TimeWindow | undefined {
  const { end, endOffset } = partitions;
  if (endOffset === 0) return nthWindow(partitions, Math.min(now, end ?? now), -1);
  const finished = nthWindow(partitions, now, Math.min(endOffset, 0) - 1);
  const newest = finished && endOffset > 0 ? nthWindow(partitions, finished.end, endOffset) : finished;
  if (!newest) return undefined;
  const final = end === undefined ? undefined : nthWindow(partitions, end, -1);
  if (final && final.start <= newest.start) return final;
  return newest.start < first.start ? first : newest;
}

/** The window that a key names, whether or not that partition exists. Undefined if the key does not fit the format. */
export function windowOfKey(partitions: TimePartitions, key: string): TimeWindow | undefined {
  const instant = parseKeyInstant(key, partitions.fmt, partitions.timezone);
  return instant === undefined ? undefined : nthWindow(partitions, instant, 1);
}

/** The newest window that starts at or before `instant`, whether or not that partition exists. */
export function windowAt(partitions: TimePartitions, instant: number): TimeWindow | undefined {
  const next: Tick | undefined = cronTicks(partitions.cron, partitions.timezone, instant + 1, 1).next().value;
  return next && nthWindow(partitions, next.at, -1);
}

/** The windows that start within `span`, whether or not those partitions exist. */
export function windowsIn(partitions: TimePartitions, span: Span): TimeWindow[] {
  return takeWhile(windowsFrom(partitions, span.from), (window) => window.start < span.to);
}

/** The stretch of time that the partitions existing at `now` cover. */
export function existingSpan(partitions: TimePartitions, now: number): Span | undefined {
  const [first, last] = [firstWindow(partitions), lastWindow(partitions, now)];
  return first && last && { from: first.start, to: last.end };
}

/** How many partitions exist at `now`. */
export function countPartitions(partitions: TimePartitions, now: number): number {
  const span = existingSpan(partitions, now);
  if (!span) return 0;
  if (partitions.exclusions.length > 0) return windowsIn(partitions, span).length;
  return countTicks("dagster", { crons: [partitions.cron], timezone: partitions.timezone }, span);
}

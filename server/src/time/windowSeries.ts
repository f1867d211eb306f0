// The windows of time partitions, one after another. Start and end dates play no part.
import { fromWall, strftime } from "../zones";
import { parseCron } from "./cronFields";
import type { Direction } from "./cronWalls";
import { cronTicks, type Tick } from "./dagsterTicks";
import { MAX_TICKS, take } from "./series";
import type { TimePartitions, TimeWindow } from "./types";

/** Dagster tells the second pass through a fold from the first by adding the offset: `2027-11-07-01:00-0500`. */
function keyOf({ cron, timezone, fmt }: TimePartitions, { at, wall }: Tick): string {
  const secondPass = parseCron(cron, "dagster").hour.any && fromWall(timezone, wall, 0) < at;
  return strftime(secondPass && !fmt.includes("%z") ? `${fmt}%z` : fmt, wall, wall - at);
}

function isExcluded({ exclusions, timezone }: TimePartitions, start: number): boolean {
  return exclusions.some(
    (exclusion) =>
      (typeof exclusion === "number" ? exclusion : cronTicks(exclusion, timezone, start, 1).next().value?.at) === start,
  );
}

/** Exclusions that leave nothing would keep Dagster searching for ever. */
const MAX_EXCLUDED_IN_A_ROW = MAX_TICKS / 10;

/** A window before its key is worked out. */
interface Bounds {
  readonly start: Tick;
  readonly end: Tick;
}

/** Those that start at or after `from`, or going back, that end at or before it. */
function* boundsFrom(partitions: TimePartitions, from: number, direction: Direction): Generator<Bounds> {
  let previous: Tick | undefined;
  let excluded = 0;
  for (const tick of cronTicks(partitions.cron, partitions.timezone, from, direction)) {
    if (previous) {
      const bounds = direction > 0 ? { start: previous, end: tick } : { start: tick, end: previous };
      if (!isExcluded(partitions, bounds.start.at)) {
        excluded = 0;
        yield bounds;
      } else if (++excluded > MAX_EXCLUDED_IN_A_ROW) return;
    }
    previous = tick;
  }
}

function windowOf(partitions: TimePartitions, { start, end }: Bounds): TimeWindow {
  return { key: keyOf(partitions, start), start: start.at, end: end.at };
}

/** Windows that start at or after `from`. */
export function* windowsFrom(partitions: TimePartitions, from: number): Generator<TimeWindow> {
  for (const bounds of boundsFrom(partitions, from, 1)) yield windowOf(partitions, bounds);
}

function walk(partitions: TimePartitions, from: number, count: number): Bounds | undefined {
  return take(boundsFrom(partitions, from, count > 0 ? 1 : -1), Math.abs(count))[Math.abs(count) - 1];
}

/** Up to this count, walking is as quick as sliding. */
const SHORT_WALK = 16;

/** The last long walk of each length over each series of windows: its nearest window, and its furthest. */
const longWalks = new Map<string, { readonly near: Bounds; readonly far: Bounds }>();

/** Tick after tick asks for the same count from a little further on, so both ends of the last walk are moved along. */
function slide(partitions: TimePartitions, from: number, count: number): Bounds | undefined {
  const near = walk(partitions, from, Math.sign(count));
  if (!near) return undefined;
  const id = JSON.stringify([partitions.cron, partitions.timezone, partitions.exclusions, count]);
  const last = longWalks.get(id);
  const moved = last && stepsBetween(partitions, last.near, near, Math.abs(count) / 4);
  const far = last && moved !== undefined ? stepFrom(partitions, last.far, moved) : walk(partitions, from, count);
  if (far) longWalks.set(id, { near, far });
  return far;
}

/** Undefined if they are more than `limit` apart. */
function stepsBetween(partitions: TimePartitions, from: Bounds, to: Bounds, limit: number): number | undefined {
  const direction = to.start.at >= from.start.at ? 1 : -1;
  let steps = 0;
  for (const { start } of boundsFrom(partitions, direction > 0 ? from.start.at : from.end.at, direction)) {
    if (start.at === to.start.at) return steps * direction;
    if (++steps > limit) break;
  }
  return undefined;
}

function stepFrom(partitions: TimePartitions, from: Bounds, steps: number): Bounds | undefined {
  return steps === 0 ? from : walk(partitions, steps > 0 ? from.end.at : from.start.at, steps);
}

/** The window `count` places on from `from`, where 1 is the nearest after it and -1 the nearest before it. */
export function nthWindow(partitions: TimePartitions, from: number, count: number): TimeWindow | undefined {
  const bounds = (Math.abs(count) > SHORT_WALK ? slide : walk)(partitions, from, count);
  return bounds && windowOf(partitions, bounds);
}

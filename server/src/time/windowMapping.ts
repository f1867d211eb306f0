// Follows Dagster's TimeWindowPartitionMapping. Both sides must share a time zone, or Dagster raises.
import { HOUR } from "../zones";
import type { Span, TimePartitions, TimeWindow, WindowOffsets } from "./types";
import { nthWindow } from "./windowSeries";
import { existingSpan, windowAt, windowOfKey, windowsIn } from "./windows";

function moveBoundary(partitions: TimePartitions, boundary: number, offset: number): number {
  if (partitions.cron === "0 * * * *" && partitions.exclusions.length === 0) return boundary + offset * HOUR;
  const window = nthWindow(partitions, boundary, offset);
  return (offset < 0 ? window?.start : window?.end) ?? boundary;
}

/** Moves a boundary by whole windows, but not out of `bounds`. */
function shift(partitions: TimePartitions, boundary: number, offset: number, bounds: Span | undefined): number {
  if (offset === 0) return boundary;
  const moved = moveBoundary(partitions, boundary, offset);
  return offset < 0 ? Math.max(moved, bounds?.from ?? -Infinity) : Math.min(moved, bounds?.to ?? Infinity);
}

/** Widens a span to the windows of `target` that it touches. */
function cover(source: TimePartitions, target: TimePartitions, span: Span): Span {
  if (source.cron === target.cron) return span;
  return { from: windowAt(target, span.from)?.start ?? span.from, to: windowAt(target, span.to - 1)?.end ?? span.to };
}

/**
 * The stretch of `parent` that a stretch of `child` needs. An offset stops at `bounds`, the parent's existing
 * partitions; the rest may still reach outside them.
 */
export function parentSpan(
  child: TimePartitions,
  span: Span,
  parent: TimePartitions,
  offsets: WindowOffsets,
  bounds?: Span,
): Span {
  const from = shift(child, span.from, offsets.startOffset, bounds);
  return cover(child, parent, { from, to: shift(child, span.to, offsets.endOffset, bounds) });
}

/** The stretch of `child` that needs a stretch of `parent`. An offset stops at `bounds`, the child's partitions. */
export function childSpan(
  parent: TimePartitions,
  span: Span,
  child: TimePartitions,
  offsets: WindowOffsets,
  bounds?: Span,
): Span {
  const { from, to } = cover(parent, child, span);
  return { from: shift(child, from, -offsets.endOffset, bounds), to: shift(child, to, -offsets.startOffset, bounds) };
}

/** The upstream partitions of a key: those that exist at `now`, or with no `now`, all that the mapping names. */
export function parentWindows(
  child: TimePartitions,
  key: string,
  parent: TimePartitions,
  offsets: WindowOffsets,
  now?: number,
): TimeWindow[] {
  const window = windowOfKey(child, key);
  const bounds = now === undefined ? { from: -Infinity, to: Infinity } : existingSpan(parent, now);
  if (!window || !bounds) return [];
  const { from, to } = parentSpan(child, { from: window.start, to: window.end }, parent, offsets, bounds);
  return windowsIn(parent, { from: Math.max(from, bounds.from), to: Math.min(to, bounds.to) });
}

import { dagsterTicksFrom } from "./dagsterTicks";
import { take, takeWhile } from "./series";
import type { GeneratedTimetable, Run, Span, TimePartitions } from "./types";
import { isExcludedTick, lastWindow } from "./windows";

/** A cron that asks for the newest partition at each tick. */
export type PartitionedCron = Omit<GeneratedTimetable, "kind">;

function* requests({ partitions, skipsExcluded }: PartitionedCron, instants: Iterable<number>): Generator<Run> {
  for (const at of instants) {
    const skipped = skipsExcluded && isExcludedTick(partitions, at);
    yield { at, key: (skipped ? undefined : lastWindow(partitions, at)?.key) ?? null };
  }
}

function ticksOf({ cron, partitions }: PartitionedCron, from: number, direction: 1 | -1 = 1): Iterable<number> {
  return dagsterTicksFrom({ crons: [cron], timezone: partitions.timezone }, from, direction);
}

/** The runs of a Dagster schedule on time partitions, repeated keys included. */
export function dagsterPartitionRuns(schedule: PartitionedCron, span: Span): Run[] {
  const instants = takeWhile(ticksOf(schedule, span.from), (at) => at < span.to);
  return [...requests(schedule, instants)].filter((run) => run.key !== null);
}

/** Dagster's runs, less those that repeat a key only because of the end date or an exclusion. */
export function generatedRuns(schedule: PartitionedCron, span: Span): Run[] {
  const { partitions } = schedule;
  const runs = dagsterPartitionRuns(schedule, span);
  if (partitions.end === undefined && partitions.exclusions.length === 0) return runs;
  // Where ticks are skipped, the few repeats that exclusions still cause are kept.
  const exclusions = schedule.skipsExcluded ? partitions.exclusions : [];
  const unbounded: TimePartitions = { ...partitions, end: undefined, exclusions };
  const repeatsTickBefore = ({ at, key }: Run): boolean =>
    [...requests(schedule, take(ticksOf(schedule, at - 1, -1), 1))][0]?.key === key;
  return runs.filter((run) => lastWindow(unbounded, run.at)?.key === run.key || !repeatsTickBefore(run));
}

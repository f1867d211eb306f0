/** The commands that fill a DAG's newest time partition, to be widened by hand. */
import { givesKeys } from "./events";
import type { DagSchedule, PlannedDag } from "./types";
import type { AirflowVersion } from "../settings/settings";
import { cronScheduleOf, lastWindow, ticks, type TimePartitions, type TimeWindow } from "../time";
import { partitionKey } from "../time/timetables";
import { SECOND, formatInZone } from "../zones";
import { dagCommand, shellCommand } from "./shell";

export function backfillCommands(
  { id, schedule, keys }: PlannedDag,
  partitions: TimePartitions,
  { now, version }: { now: number; version: AirflowVersion },
): string[] {
  const window = lastWindow(partitions, now);
  if (!window) return [];
  const byInterval =
    schedule.kind === "time" && schedule.timetable.kind === "cron-interval" && keys.kind !== "latest-key";
  const byPartition = schedule.kind === "time" && givesKeys(schedule) && version >= "3.3";
  if (!byInterval && !byPartition) {
    // A backfill's dates would mean ticks here, or the DAG has none.
    const key = keys.kind !== "mapped" && keys.kind !== "none" && keys.partitions.kind === "multi" ? "KEY" : window.key;
    return [`${dagCommand("trigger", id, "--conf", JSON.stringify({ partition_key: key }))}  # once for each key`];
  }
  // Airflow reads partition dates on the timetable's clock, and logical dates as instants.
  const date = (instant: number): string =>
    formatInZone(byInterval ? "%Y-%m-%dT%H:%M:%S%z" : "%Y-%m-%dT%H:%M:%S", instant, partitions.timezone);
  const [from, to] = backfillDates(schedule, window);
  const range = ["--from-date", date(from), "--to-date", date(to)];
  return [shellCommand("airflow", "backfill", "create", `--dag-id=${id}`, ...range, "--max-active-runs", "1")];
}

/**
 * The first and last date of a backfill that selects this window alone. Airflow's own timetable dates a key by the
 * tick that spells it, which lies outside the window when ticks come earlier in the day than windows start.
 */
export function backfillDates(schedule: DagSchedule, { key, start, end }: TimeWindow): [from: number, to: number] {
  if (schedule.kind !== "time" || schedule.timetable.kind !== "cron-partition") return [start, end - SECOND];
  const { timetable } = schedule;
  const nearby = ticks("airflow", cronScheduleOf(timetable), {
    from: start - 2 * (end - start),
    to: end + (end - start),
  });
  const tick = nearby.find((each) => partitionKey(timetable, each) === key) ?? start;
  return start <= tick && tick < end ? [start, end - SECOND] : [tick, tick];
}

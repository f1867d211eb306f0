/** The commands that fill a DAG's newest time partition, to be widened by hand. */
import { givesKeys } from "./events";
import type { PlannedDag } from "./types";
import type { AirflowVersion } from "../settings/settings";
import { lastWindow, type TimePartitions } from "../time";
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
  const range = ["--from-date", date(window.start), "--to-date", date(window.end - SECOND)];
  return [shellCommand("airflow", "backfill", "create", `--dag-id=${id}`, ...range, "--max-active-runs", "1")];
}

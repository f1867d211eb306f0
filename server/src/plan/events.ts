import type { Partitions } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { AirflowVersion } from "../settings/settings";
import type { DagSchedule, PlannedDag } from "./types";

/** Whether the scheduler gives each run a partition key. */
export function givesKeys(schedule: DagSchedule): boolean {
  if (schedule.kind === "time") return ["cron-partition", "generated"].includes(schedule.timetable.kind);
  return schedule.kind === "keyed-assets" || schedule.kind === "keyed-at-runtime";
}

/** Whose keys the events of an outlet of this DAG carry. Undefined for unkeyed events. */
export function eventPartitions(
  { schedule, keys }: Pick<PlannedDag, "schedule" | "keys">,
  outletIsPartitioned: boolean,
  version: AirflowVersion,
): Partitions | undefined {
  if (keys.kind === "none") return undefined;
  if (!givesKeys(schedule) && !(outletIsPartitioned && version >= "3.3")) return undefined;
  return (keys.kind === "mapped" && timePartitionsOf(keys.partitions)) || keys.partitions;
}

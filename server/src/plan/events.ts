import { sameItems } from "../collections";
import type { Partitions } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { AirflowVersion } from "../settings/settings";
import type { DagSchedule, PlannedDag } from "./types";

/** The events that an asset's planned producers emit. */
export interface Events {
  /** Whose keys they carry. */
  readonly keyed: readonly Partitions[];
  readonly unkeyed: boolean;
  readonly stampedBy?: string;
}

export function sameEvents(a: Events, b: Events): boolean {
  return a.unkeyed === b.unkeyed && a.stampedBy === b.stampedBy && sameItems(a.keyed, b.keyed);
}

/** `partitions` are those of the asset that these DAGs update. */
export function eventsFrom(
  producers: readonly Pick<PlannedDag, "id" | "schedule" | "keys">[],
  partitions: Partitions | undefined,
  version: AirflowVersion,
): Events {
  if (producers.length === 0) {
    // Whoever posts the events of a partitioned external asset is asked to give its keys.
    return partitions && version >= "3.2" ? { keyed: [partitions], unkeyed: false } : { keyed: [], unkeyed: true };
  }
  const keyed: Partitions[] = [];
  let unkeyed = false;
  let stampedBy: string | undefined;
  for (const dag of producers) {
    const keys = eventPartitions(dag, partitions !== undefined, version);
    if (keys && !keyed.includes(keys)) keyed.push(keys);
    if (keys && !partitions) stampedBy ??= dag.id;
    // Where the key may come in the run's conf, or be worked out by the tasks, the run may have none to stamp.
    unkeyed ||= !keys || (!partitions && dag.schedule.kind === "keyed-at-runtime");
  }
  return { keyed, unkeyed, stampedBy };
}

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

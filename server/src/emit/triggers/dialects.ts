/** How Dagster's names are respelled in the functions of sensors, schedules and observations. */
import { once } from "../../python/library";
import type { Dialect, Replacement } from "./types";

type Table = Readonly<Record<string, string>>;

/** Each value is a name in the module, with any attributes after it. */
function entries(module: string, table: Table): [string, Replacement][] {
  return Object.entries(table).map(([dagster, spelling]) => {
    const [, name = "", suffix] = /^(\w+)(.+)?$/.exec(spelling) ?? [];
    return [dagster, { module: `include.${module}`, name, suffix }];
  });
}

function dialect(...tables: [module: string, table: Table][]): () => Dialect {
  return once(() => ({ context: new Map(tables.flatMap(([module, table]) => entries(module, table))) }));
}

/** What `dagster` exports that is translated by this folder's templates. */
export const TRIGGER_NAMES: ReadonlyMap<string, Replacement> = new Map([
  ...entries("run_requests", { RunRequest: "RunRequest", SkipReason: "SkipReason", SensorResult: "SensorResult" }),
  ...entries("partitions", {
    AddDynamicPartitionsRequest: "add_request",
    DeleteDynamicPartitionsRequest: "delete_request",
    MultiPartitionKey: "MultiPartitionKey",
    TimeWindow: "TimeWindow",
  }),
  ...entries("observers", { DataVersionsByPartition: "DataVersionsByPartition" }),
  ...entries("run_status", { DagsterRunStatus: "RunStatus" }),
]);

const DYNAMIC_PARTITIONS: [string, Table] = [
  "partitions",
  {
    "instance.get_dynamic_partitions": "get_dynamic_partitions",
    "instance.has_dynamic_partition": "has_dynamic_partition",
    "instance.add_dynamic_partitions": "add_dynamic_partitions",
    "instance.delete_dynamic_partition": "delete_dynamic_partition",
  },
];

const SENSOR_TICK: [string, Table] = [
  "run_requests",
  {
    cursor: "tick.cursor",
    update_cursor: "tick.update_cursor",
    sensor_name: "tick.name",
    last_run_key: "tick.last_run_key",
    last_tick_completion_time: "tick.last_completed",
    last_completion_time: "tick.last_completed",
    is_first_tick_since_sensor_start: "tick.is_first",
  },
];

export const sensorDialect = dialect(DYNAMIC_PARTITIONS, SENSOR_TICK);

/** For a sensor whose task has the assets that it follows as inlets. */
export const assetSensorDialect = dialect(DYNAMIC_PARTITIONS, SENSOR_TICK, [
  "materializations",
  {
    asset_keys: "monitored_keys()",
    latest_materialization_records_by_key: "latest_unread_records",
    latest_materialization_records_by_partition: "latest_unread_by_partition",
    materialization_records_for_key: "unread_records",
    advance_cursor: "advance_cursor",
    advance_all_cursors: "advance_all_cursors",
    "instance.get_latest_materialization_event": "latest_event",
  },
]);

export const scheduleDialect = dialect(DYNAMIC_PARTITIONS, [
  "run_requests",
  { scheduled_execution_time: "tick.scheduled_at" },
]);

export const runStatusDialect = dialect(DYNAMIC_PARTITIONS, [
  "run_status",
  {
    dagster_run: "ended.run",
    dagster_event: "ended.event",
    failure_event: "ended.event",
    partition_key: "ended.partition_key",
    sensor_name: "ended.sensor_name",
  },
]);

export const observationDialect = dialect(
  DYNAMIC_PARTITIONS,
  ["runs", { partition_key: "run_key()" }],
  ["observers", { asset_key: "observed_key()", selected_asset_keys: "observed_keys()" }],
);

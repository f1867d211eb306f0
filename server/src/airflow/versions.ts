/** Which Airflow offers which name, and from where. */

export const RELEASES = ["2.4", "2.5", "2.6", "2.7", "2.8", "2.9", "2.10", "2.11", "3.0", "3.1", "3.2", "3.3"] as const;
/** These do not sort as text: compare them with `atLeast`. */
export type Release = (typeof RELEASES)[number];

export function atLeast(release: Release, least: Release): boolean {
  return RELEASES.indexOf(release) >= RELEASES.indexOf(least);
}

/** A module that offers a name from one release on, and until the release that drops it there. */
export type Home = readonly [module: string, since: Release, removed?: Release];

const SDK = "airflow.sdk";
const DATASETS = "airflow.datasets";
const TRIGGER = "airflow.timetables.trigger";
const STANDARD = "airflow.providers.standard";

/** Names, and their homes with the preferred one first. */
export const OFFERS: readonly (readonly [names: string, ...homes: Home[]])[] = [
  ["DAG XComArg", [SDK, "3.0"], ["airflow", "2.4"]],
  ["dag task task_group", [SDK, "3.0"], ["airflow.decorators", "2.4"]],
  ["setup teardown", [SDK, "3.0"], ["airflow.decorators", "2.7"]],
  ["TaskGroup", [SDK, "3.0"], ["airflow.utils.task_group", "2.4"]],
  ["chain cross_downstream", [SDK, "3.0"], ["airflow.models.baseoperator", "2.4"]],
  ["Param", [SDK, "3.0"], ["airflow.models.param", "2.4"]],
  ["Variable BaseOperator", [SDK, "3.0"], ["airflow.models", "2.4"]],
  ["get_current_context", [SDK, "3.0"], ["airflow.operators.python", "2.4"]],
  ["ObjectStoragePath", [SDK, "3.0"], ["airflow.io.path", "2.8"]],
  ["Metadata", [SDK, "3.0"], ["airflow.datasets.metadata", "2.10", "3.2"]],
  ["PokeReturnValue BaseSensorOperator", [SDK, "3.0"], ["airflow.sensors.base", "2.4"]],
  ["asset Asset AssetAlias AssetAll AssetAny AssetWatcher Context", [SDK, "3.0"]],
  ["TriggerRule", [SDK, "3.1"], ["airflow.utils.trigger_rule", "2.4"]],
  ["BaseHook", [SDK, "3.1"], ["airflow.hooks.base", "2.4"]],
  ["Dataset", [DATASETS, "2.4", "3.2"], ["airflow", "2.4"]],
  ["DatasetAll DatasetAny", [DATASETS, "2.9", "3.2"]],
  ["DatasetAlias", [DATASETS, "2.10", "3.2"]],
  ["DatasetOrTimeSchedule", ["airflow.timetables.datasets", "2.9", "3.2"]],
  ["AssetOrTimeSchedule", [SDK, "3.2"], ["airflow.timetables.assets", "3.0"]],
  ["CronTriggerTimetable", [SDK, "3.2"], [TRIGGER, "2.4"]],
  ["MultipleCronTriggerTimetable", [SDK, "3.2"], [TRIGGER, "3.0"]],
  ["DeltaTriggerTimetable", [SDK, "3.2"], [TRIGGER, "2.11"]],
  ["CronDataIntervalTimetable DeltaDataIntervalTimetable", [SDK, "3.2"], ["airflow.timetables.interval", "2.4"]],
  ["EventsTimetable", [SDK, "3.2"], ["airflow.timetables.events", "2.4"]],
  ["CronPartitionTimetable", [SDK, "3.2"], [TRIGGER, "3.2"]],
  ["PartitionedAssetTimetable", [SDK, "3.2"], ["airflow.timetables.simple", "3.2"]],
  ["PartitionMapper IdentityMapper AllowedKeyMapper ChainMapper ProductMapper", [SDK, "3.2"]],
  ["StartOfHourMapper StartOfDayMapper StartOfWeekMapper", [SDK, "3.2"]],
  ["StartOfMonthMapper StartOfQuarterMapper StartOfYearMapper", [SDK, "3.2"]],
  ["PartitionedAtRuntime FixedKeyMapper RollupMapper FanOutMapper WaitForAll MinimumCount", [SDK, "3.3"]],
  ["Window HourWindow DayWindow WeekWindow MonthWindow QuarterWindow YearWindow SegmentWindow", [SDK, "3.3"]],
  ["RetryPolicy ExceptionRetryPolicy RetryRule RetryAction RetryDecision AssetAccessControl", [SDK, "3.3"]],
  ["DeadlineAlert DeadlineReference AsyncCallback", [SDK, "3.2"], ["airflow.sdk.definitions.deadline", "3.1"]],
  ["SyncCallback", [SDK, "3.2"]],
  [
    "AirflowException AirflowSkipException AirflowFailException AirflowSensorTimeout",
    ["airflow.sdk.exceptions", "3.2"],
    ["airflow.exceptions", "2.4"],
  ],
  ["EmptyOperator", [`${STANDARD}.operators.empty`, "3.0"], ["airflow.operators.empty", "2.4"]],
  [
    "TriggerDagRunOperator",
    [`${STANDARD}.operators.trigger_dagrun`, "3.0"],
    ["airflow.operators.trigger_dagrun", "2.4"],
  ],
];

/** Capabilities that are no importable name. */
const FEATURES = {
  /** `a | b` and `a & b` as a schedule. */
  "asset-expressions": "2.9",
  /** `inlet_events` and `outlet_events` in a task's context. */
  "asset-events": "2.10",
  /** `inlet_events[a].after()`, `.ascending()` and `.limit()`. */
  "event-filters": "3.2",
  /** `run_immediately=` on cron timetables. */
  "run-immediately": "3.0",
  /** `dag_run.partition_key`. */
  "partition-keys": "3.2",
  /** `timezone=` on the `StartOf...` mappers, and keys formatted on the zone's clock. */
  "local-keys": "3.3",
  /** `outlet_events[a].add_partitions()`. */
  "add-partitions": "3.3",
} as const satisfies Record<string, Release>;

export type Feature = keyof typeof FEATURES;

export function featureSince(feature: Feature): Release {
  return FEATURES[feature];
}

export function hasFeature(release: Release, feature: Feature): boolean {
  return atLeast(release, FEATURES[feature]);
}

let homesByName: ReadonlyMap<string, readonly Home[]> | undefined;

/** Empty for a name that the table does not cover. */
export function homesOf(name: string): readonly Home[] {
  homesByName ??= new Map(OFFERS.flatMap(([names, ...homes]) => names.split(" ").map((each) => [each, homes])));
  return homesByName.get(name) ?? [];
}

export function isOpen([, since, removed]: Home, release: Release): boolean {
  return atLeast(release, since) && !(removed && atLeast(release, removed));
}

/** The module to import a name from, or undefined if that release lacks it. */
export function moduleOf(name: string, release: Release): string | undefined {
  return homesOf(name).find((home) => isOpen(home, release))?.[0];
}

let removals: ReadonlyMap<string, Release | undefined> | undefined;

/** The release that dropped a module, if one has. */
export function removalOf(module: string): Release | undefined {
  removals ??= new Map(OFFERS.flatMap(([, ...homes]) => homes.map(([each, , removed]) => [each, removed])));
  return removals.get(module);
}

/** The first release that offers a name from any module. */
export function firstReleaseWith(name: string): Release | undefined {
  return RELEASES.find((release) => moduleOf(name, release) !== undefined);
}

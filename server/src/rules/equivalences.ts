/** Every Dagster construct and what it becomes, for the panel's reference view. */
import type { TranslationClass } from "../plan/types";

export interface Equivalence {
  readonly topic: string;
  readonly dagster: string;
  readonly airflow: string;
  readonly class: TranslationClass;
  readonly note: string;
  readonly rule?: string;
}

type Entry = readonly [dagster: string, airflow: string, translation: TranslationClass, note: string, rule?: string];

// prettier-ignore
const TOPICS: Readonly<Record<string, readonly Entry[]>> = {
  Schedules: [
    ["ScheduleDefinition(cron_schedule, execution_timezone)", "CronTriggerTimetable, catchup=False", "MECH", "With run_immediately=timedelta(0) and no start_date, unpausing starts nothing."],
    ["build_schedule_from_partitioned_job", "CronPartitionTimetable, catchup=False", "MECH", "Dagster never fills missed partitions, so catchup=True is not the same.", "catchup-run-storm"],
    ["The key that a tick selects", "run_offset=-1", "MECH", "Airflow's default gives each run the window that has only just opened.", "partition-key-offset"],
    ["A cron that meets a clock change", "A generated timetable, for partitions", "JUDG", "The engines place such ticks differently, and Airflow can lose or share a key.", "dst-divergence"],
    ["A list of crons", "MultipleCronTriggerTimetable", "MECH", "Airflow rejects a list of strings as a schedule.", "cron-dialect"],
    ["ScheduleDefinition on a partitioned job", "An unkeyed cron DAG", "JUDG", "Dagster's run has no partition key either.", "schedule-without-key"],
    ["end_date, exclusions", "No run for a repeated key", "JUDG", "Dagster asks for the last key again and again.", "repeated-key"],
    ["@schedule that computes config, skips or requests several runs; should_execute", "A cron DAG that runs the function and starts the job's DAG", "JUDG", "An Airflow schedule cannot compute anything.", "computed-run-config"],
    ["@daily_schedule and its kin", "As the partitioned schedule that it stands for", "JUDG", "Current Dagster no longer has these decorators.", "legacy-automation"],
  ],
  Conditions: [
    ["on_cron(cron), with deps", "A cron DAG whose first task waits for the deps", "JUDG", "AssetOrTimeSchedule turns the tick AND every dep into the tick OR any dep.", "on-cron-inversion"],
    ["on_cron(cron), without deps", "A cron DAG", "MECH", "There is nothing to wait for."],
    ["cron_tick_passed(cron)", "A cron DAG", "MECH", "On a partitioned asset Dagster requests every key, and the DAG only the latest.", "tick-requests-all-partitions"],
    ["cron_tick_passed(cron) & ~in_progress()", "A cron DAG, max_active_runs=1", "MECH", "Dagster drops a tick that falls inside a run. Airflow runs it late.", "tick-during-run"],
    ["eager(), any_deps_updated()", "schedule=(a | b), max_active_runs=1", "JUDG", "A list waits for all of its assets, where Dagster follows any.", "eager-is-any"],
    ["eager() on time partitions, in_latest_time_window()", "A guard that skips old keys", "JUDG", "Without it, an update to an old key reruns that key.", "latest-window-only"],
    ["A condition on a partitioned upstream", "PartitionedAssetTimetable, or a relay", "JUDG", "A plain asset schedule never sees a keyed event.", "partitioned-upstream"],
    ["A condition on partitioned and unpartitioned upstreams", "One kind in the schedule, and a relay for the other", "JUDG", "No Airflow schedule fires on both kinds.", "mixed-partition-upstreams"],
    [".allow(), .ignore(), .without(), .replace()", "A shorter list of assets in the schedule or guard", "MECH", "They are applied before the condition is translated."],
    ["missing(), newly_missing(), on_missing()", "A run for each new time partition, or else a run by hand", "JUDG", "Airflow does not know that an asset has never been built.", "condition-needs-review"],
    ["code_version_changed()", "A run by hand or from the deployment pipeline", "REDESIGN", "For dbt, a cron with state-aware selection comes close.", "condition-needs-review"],
    [".since(), .newly_true(), any_deps_match(), custom conditions", "The operators inside are mapped, and the rest is named in the row", "REDESIGN", "since_last_handled() needs nothing: a schedule remembers an event until it runs.", "condition-needs-review"],
    ["AutoMaterializePolicy.eager()", "As eager(), without the latest-window guard", "JUDG", "The old policy follows old partitions too.", "legacy-automation"],
  ],
  Sensors: [
    ["@asset_sensor, @multi_asset_sensor", "schedule=(a | b) or (a & b)", "MECH", "It needs a new design once it filters, counts or computes config.", "sensor-is-asset-schedule"],
    ["@sensor that only reads the clock", "A cron DAG", "MECH", "The cron is read from the body's tests.", "sensor-is-schedule"],
    ["@sensor that polls SQS, Kafka, Pub/Sub, Service Bus, IBM MQ or Redis", "AssetWatcher with MessageQueueTrigger", "JUDG", "It stays a polling DAG by default if its code reads the messages.", "queue-sensor"],
    ["Any other @sensor", "A polling DAG that starts a run for each request", "JUDG", "The cursor lives in a Variable, and is no longer saved together with the runs.", "polling-sensor"],
    ["@run_status_sensor, @run_failure_sensor, hooks", "on_success_callback, on_failure_callback", "JUDG", "Airflow has no callback for a run that starts or is cancelled.", "run-status-sensor"],
  ],
  Freshness: [
    ["FreshnessPolicy.time_window(), FreshnessPolicy.cron()", "A watchdog DAG on its own cron", "JUDG", "A task after the asset never runs when the asset is stale.", "freshness-as-task"],
    ["LegacyFreshnessPolicy, AutoMaterializePolicy.lazy()", "A watchdog DAG, and a schedule of your choice", "JUDG", "Nothing in Airflow runs an asset in order to keep it fresh.", "freshness-as-task"],
    ["build_last_update_freshness_checks, build_time_partition_freshness_checks, build_sensor_for_freshness_checks", "A watchdog DAG for each asset", "JUDG", "DeadlineAlert sees a slow run, and never an absent one.", "freshness-as-task"],
  ],
  Partitions: [
    ["Hourly, daily, weekly, monthly and TimeWindowPartitionsDefinition", "CronPartitionTimetable(key_format=fmt)", "MECH", "Airflow's default format would change every key, and every path made from one.", "partition-key-format"],
    ["Time partitions below Airflow 3.2", "CronDataIntervalTimetable and logical dates", "JUDG", "Events carry no key, so consumers fill the latest one.", "needs-newer-airflow"],
    ["StaticPartitionsDefinition", "Mapped tasks, or a run for each requested key", "JUDG", "It depends on whether the project runs keys singly.", "static-partitions"],
    ["DynamicPartitionsDefinition, AddDynamicPartitionsRequest", "PartitionedAtRuntime and add_partitions", "JUDG", "Airflow learns of a key only from a run.", "dynamic-partitions"],
    ["MultiPartitionsDefinition", "Time on the DAG, and the other dimension mapped", "REDESIGN", "One pair of keys can no longer be backfilled by itself.", "multi-partitions"],
    ["Hourly upstream, daily downstream", "A generated mapper and a guard, or RollupMapper", "JUDG", "RollupMapper does not rerun the day when one hour is redone.", "partition-mapping"],
    ["Daily upstream, hourly downstream", "FanOutMapper", "JUDG", "Where clocks change, a generated mapper gives the 23 or 25 keys.", "partition-mapping"],
    ["TimeWindowPartitionMapping with offsets", "A generated mapper", "JUDG", "A BACKWARD window never fires, or points the wrong way.", "partition-mapping"],
    ["StaticPartitionMapping", "A generated mapper", "JUDG", "FixedKeyMapper sends every key to one constant.", "partition-mapping"],
    ["SpecificPartitionsPartitionMapping, LastPartitionMapping", "The task reads those keys", "JUDG", "AllowedKeyMapper only filters keys.", "partition-mapping"],
    ["AllPartitionMapping", "The task scans every key", "NONE", "Airflow has no notion of all the partitions of an asset.", "partition-mapping"],
    ["MultiToSingleDimensionPartitionMapping, MultiPartitionMapping", "A mapping of the time dimension", "REDESIGN", "The other dimension is mapped within the run.", "partition-mapping"],
    ["A partition that depends on its predecessor", "A guard on the previous key", "JUDG", "depends_on_past does nothing in a run without a logical date.", "self-dependency"],
    ["A body that pads its time window", "The same code", "MECH", "No timetable knows of the padding.", "window-padding"],
    ["Backfill", "airflow backfill create, on the producer", "JUDG", "A DAG that is scheduled on assets cannot be backfilled, and follows its producer."],
    ["BackfillPolicy.single_run(), multi_run()", "A run for each key", "NONE", "max_active_runs limits runs at once, and not keys in a run.", "backfill-policy"],
  ],
  Assets: [
    ["Asset key", "Asset(name=the whole key, uri=dagster://assets/key)", "MECH", "Names must be unique, so the last part of a key will not do."],
    ["@asset", "@task with an outlet, in the DAG of its trigger", "MECH", "A standalone DAG, or fusing it into its consumer, are settings."],
    ["@multi_asset", "One task with several outlets", "MECH", "All of its outlets get an event when it succeeds."],
    ["@multi_asset(can_subset=True)", "A task for each selection", "REDESIGN", "A run cannot choose which outlets to update.", "subsettable-multi-asset"],
    ["@graph_asset", "A TaskGroup whose last task has the outlet", "MECH", "Values between its ops go through storage."],
    ["AssetSpec, SourceAsset", "An Asset that its producer updates through the REST API", "JUDG", "The producer needs the new endpoint and the URI.", "external-asset"],
    ["@observable_source_asset", "A DAG that runs the observation", "JUDG", "It emits an event only when the version changes.", "external-asset"],
    ["An asset in several scheduled jobs", "One task function in each of their DAGs", "JUDG", "Both DAGs can run it at once.", "overlapping-jobs"],
    ["dbt models", "Cosmos", "REDESIGN", "Cosmos names its own assets.", "dbt-asset-uri"],
    ["@asset_check", "A task after the asset", "MECH", "A blocking check gates the tasks of its own run only.", "blocking-check"],
    ["MaterializeResult and Output metadata", "The extra of the outlet's event", "MECH", "Column lineage and the catalog's views do not carry over."],
    ["description, owners, tags, kinds, group_name", "doc_md, owners and tags", "MECH", "A group names the DAG of its untriggered assets."],
    ["code_version, DataVersion", "None", "NONE", "Airflow cannot tell that an asset is out of date.", "lost-in-airflow"],
  ],
  "Jobs and resources": [
    ["define_asset_job, @job", "A DAG of that name", "MECH", "Without a trigger it is started by hand."],
    ["@op, @graph, DynamicOut", "@task, TaskGroup, expand()", "MECH", "Values go through storage, since XCom would turn them into JSON."],
    ["IO manager", "Explicit save and load calls", "JUDG", "Airflow passes no value from one asset to the next.", "io-manager"],
    ["RetryPolicy", "retries and retry_delay", "MECH", "Backoff and jitter give other delays.", "retry-backoff"],
    ["Config, RunConfig", "params", "MECH", "The Config class validates them as before."],
    ["ConfigurableResource, EnvVar", "A plain pydantic class, made inside the task", "MECH", "Variables are read when the task runs."],
    ["DAGSTER_CLOUD_* variables", "Variables of your own", "JUDG", "They are unset after the move.", "dagster-cloud-env"],
  ],
};

export const EQUIVALENCES: readonly Equivalence[] = Object.entries(TOPICS).flatMap(([topic, entries]) =>
  entries.map(([dagster, airflow, translation, note, rule]) => ({
    topic,
    dagster,
    airflow,
    class: translation,
    note,
    rule,
  })),
);

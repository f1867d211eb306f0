// Instants are epoch milliseconds and durations are milliseconds throughout.

export type Engine = "dagster" | "airflow";

/** `from` is inclusive and `to` exclusive. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

/** Dagster's `TimeWindowPartitionsDefinition`. Hourly, daily, weekly and monthly partitions are a cron too. */
export interface TimePartitions {
  readonly cron: string;
  readonly timezone: string;
  readonly fmt: string;
  readonly start: number;
  readonly end?: number;
  readonly endOffset: number;
  /** Crons or instants: a window that starts on one is no partition. */
  readonly exclusions: readonly (string | number)[];
}

/** One time partition. `start` is inclusive and `end` exclusive. */
export interface TimeWindow {
  readonly key: string;
  readonly start: number;
  readonly end: number;
}

/** The offsets of a `TimeWindowPartitionMapping`, counted in downstream windows. */
export interface WindowOffsets {
  readonly startOffset: number;
  readonly endOffset: number;
}

/** When a Dagster schedule or condition ticks: the union of its crons. */
export interface CronSchedule {
  readonly crons: readonly string[];
  readonly timezone: string;
}

/** `key` is null for a run without a partition. */
export interface Run {
  readonly at: number;
  readonly key: string | null;
}

/** Airflow's `run_immediately`: a flag, or how old the last tick may be and still run. */
export type RunImmediately = boolean | number;

/** A cron string, `CronTriggerTimetable`, or with several crons `MultipleCronTriggerTimetable`. */
export interface CronTriggerTimetable extends CronSchedule {
  readonly kind: "cron-trigger";
  readonly runImmediately?: RunImmediately;
}

/** `CronDataIntervalTimetable`, which a cron string also means in Airflow 2. A run starts as its interval ends. */
export interface CronIntervalTimetable {
  readonly kind: "cron-interval";
  readonly cron: string;
  readonly timezone: string;
  /** Set where tasks stand in for a partition key by formatting the interval's start on the zone's clock. */
  readonly keyFormat?: string;
}

/** `CronPartitionTimetable`. */
export interface CronPartitionTimetable {
  readonly kind: "cron-partition";
  readonly cron: string;
  readonly timezone: string;
  readonly runOffset: number;
  readonly keyFormat: string;
  readonly runImmediately?: RunImmediately;
}

/** A `timedelta` schedule: `DeltaTriggerTimetable`, or `DeltaDataIntervalTimetable` with `dataInterval`. */
export interface DeltaTimetable {
  readonly kind: "delta";
  readonly every: number;
  readonly dataInterval?: boolean;
}

/**
 * The timetable that Dagshift generates. It ticks exactly when Dagster ticks on `cron`, in the partitions' zone, and a
 * run's key is the last partition that exists at its tick. A tick before the first partition exists makes no run, and
 * neither does one that would repeat a key only because of the end date or an exclusion.
 */
export interface GeneratedTimetable {
  readonly kind: "generated";
  readonly cron: string;
  readonly partitions: TimePartitions;
  /**
   * Also skip a tick whose newest window, exclusions aside, is excluded. Dagster does so for
   * `build_schedule_from_partitioned_job` when the job names its `partitions_def`.
   */
  readonly skipsExcluded?: boolean;
}

export type Timetable =
  CronTriggerTimetable | CronIntervalTimetable | CronPartitionTimetable | DeltaTimetable | GeneratedTimetable;

/** What a DAG adds to its timetable. */
export interface DagTiming {
  readonly startDate?: number;
  /** Inclusive, as in Airflow. */
  readonly endDate?: number;
  readonly catchup?: boolean;
  /** Such as "3.2"; the newest supported version if absent. */
  readonly airflowVersion?: string;
}

/** The first place where two series of runs part. One side is absent for a run that only the other has. */
export interface RunDifference {
  readonly kind: "missing" | "extra" | "moved" | "wrong-key";
  readonly expected?: Run;
  readonly actual?: Run;
}

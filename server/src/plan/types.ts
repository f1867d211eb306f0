import type { QueueKind } from "../dagster/bodies/types";
import type {
  Asset,
  Check,
  CodeLocation,
  Computation,
  FreshnessRule,
  Job,
  Key,
  PartitionMapping,
  Partitions,
  Resource,
  Schedule,
  Sensor,
} from "../dagster/model";
import type { Span } from "../python/syntax/span";
import type { Settings } from "../settings/settings";
import type { TimePartitions, Timetable } from "../time/types";
import type { RowFacts } from "./facts";

export type { QueueKind };

/** Mechanical, needs a decision, needs a new design, has no equivalent. */
export type TranslationClass = "MECH" | "JUDG" | "REDESIGN" | "NONE";

/** An asset as Airflow names it. */
export interface AirflowAsset {
  readonly name: string;
  readonly uri: string;
}

export type AssetExpression =
  | { readonly kind: "asset"; readonly asset: AirflowAsset }
  | { readonly kind: "any" | "all"; readonly operands: readonly AssetExpression[] };

export type Period = "hour" | "day" | "week" | "month" | "quarter" | "year";

/** How an upstream's keys become the keys of runs. */
export type Mapper =
  | { readonly kind: "identity" }
  /** Airflow's own mappers, where they give Dagster's keys. */
  | {
      readonly kind: "rollup" | "fan-out" | "start-of";
      readonly from: Period;
      readonly to: Period;
      readonly inputFormat: string;
      readonly outputFormat: string;
      readonly timezone: string;
    }
  /** Generated, and registered in the plugin. With `waitForAll` a key runs only once all its parents have arrived. */
  | {
      readonly kind: "generated";
      readonly upstream: Partitions;
      readonly downstream: Partitions;
      readonly mapping: PartitionMapping;
      readonly waitForAll: boolean;
    };

export type DagSchedule =
  /** Started by hand, or by another DAG. */
  | { readonly kind: "manual" }
  | { readonly kind: "time"; readonly timetable: Timetable }
  | { readonly kind: "assets"; readonly assets: AssetExpression }
  | { readonly kind: "time-or-assets"; readonly timetable: Timetable; readonly assets: AssetExpression }
  /** `PartitionedAssetTimetable`; `mappers` is by asset name. */
  | { readonly kind: "keyed-assets"; readonly assets: AssetExpression; readonly mappers: ReadonlyMap<string, Mapper> }
  | { readonly kind: "keyed-at-runtime" }
  | { readonly kind: "queue"; readonly queue: QueueKind; readonly address?: string }
  /** The DAG has no schedule, and its first task raises with this reason. */
  | { readonly kind: "unfinished"; readonly reason: string; readonly span: Span };

export interface GuardedDep {
  readonly asset: AirflowAsset;
  /** When the dep's events carry its keys: its partitions, and which of its keys a run reads. */
  readonly keys?: { readonly partitions: Partitions; readonly mapping: PartitionMapping };
}

/** A leading task that holds back or skips a triggered run. A run started by hand passes every guard. */
export type Guard =
  /** Waits for every dep to update after this run's tick, and gives up before the next tick. */
  | {
      readonly kind: "updated-since-tick";
      readonly deps: readonly GuardedDep[];
      readonly cron: string;
      readonly timezone: string;
      readonly onTimeout: "skip" | "fail";
      /** Set where it is enough that all the deps of any one of these groups update. They are given by asset name. */
      readonly enough?: readonly (readonly string[])[];
    }
  /** Skips while a dep is missing: one with `keys` lacks a key that the run reads, or one without has no event. */
  | { readonly kind: "deps-present"; readonly deps: readonly GuardedDep[] }
  /** Skips every key but the last one that exists, or those within the look-back. */
  | { readonly kind: "latest-window"; readonly partitions: TimePartitions; readonly lookbackSeconds?: number }
  /** Holds a key until the earlier keys that it reads are there. */
  | { readonly kind: "earlier-keys"; readonly dep: GuardedDep }
  /**
   * Skips when every triggering event came from one of these DAGs. Dagster would have built this DAG's assets in the
   * same run: either that DAG updates them itself or, for those in `detours`, it starts another dep whose event follows.
   */
  | { readonly kind: "not-run-together"; readonly dagIds: readonly string[]; readonly detours?: readonly string[] }
  /** Skips when `dep`, which is this DAG's own asset, has the run's key already, or without `keys` has ever been built. */
  | { readonly kind: "still-missing"; readonly dep: GuardedDep };

/**
 * Which partitions the tasks of one run fill. A run with a key of its own stamps it on every outlet. In a run without
 * one, on Airflow 3.3, the task of a partitioned asset adds the keys that it filled to its outlet; below 3.3 such
 * events are unkeyed. `eventPartitions` in events.ts says which it is.
 */
export type RunKeys =
  | { readonly kind: "none" }
  /** `dag_run.partition_key`, or under a `cron-interval` timetable the start of the data interval. */
  | { readonly kind: "run-key"; readonly partitions: Partitions }
  /** The run has no key. Its tasks fill the key in its conf, or else the last key that exists at `run_after`.
   * With `skipsExcluded`, a tick whose newest window is excluded fills none. */
  | { readonly kind: "latest-key"; readonly partitions: Partitions; readonly skipsExcluded?: boolean }
  /** Whoever starts the run names the key, in its conf or as its own key. Without one, its tasks raise. */
  | { readonly kind: "requested-key"; readonly partitions: Partitions }
  /**
   * Tasks are mapped over static keys. For multi-partitions, `time` is the time dimension: events carry its key alone,
   * which is the run's key where the schedule gives one, and otherwise the last key that exists.
   */
  | {
      readonly kind: "mapped";
      readonly partitions: Partitions;
      readonly time?: TimePartitions;
      readonly skipsExcluded?: boolean;
    };

export interface Watch {
  readonly asset: AirflowAsset;
  readonly partitions?: TimePartitions;
  readonly rule: FreshnessRule;
  readonly warnOnly: boolean;
}

export type TaskWork =
  /** Updates `assets` and evaluates `checks`. `fused` computations run first, inside the same task. */
  | {
      readonly kind: "computation";
      readonly computation: Computation;
      readonly assets: readonly Asset[];
      readonly checks: readonly Check[];
      readonly fused: readonly Computation[];
    }
  /** The whole graph of an op job. */
  | { readonly kind: "op-job"; readonly job: Job }
  /** Runs a sensor's or schedule's function, and starts a run for each request; `targets` maps job names to DAG ids. */
  | { readonly kind: "requests"; readonly trigger: Sensor | Schedule; readonly targets: ReadonlyMap<string, string> }
  /** Starts a run of another DAG, without this run's key. */
  | { readonly kind: "start-dag"; readonly dagId: string }
  /** Does nothing but update its outlets; in a `latest-key` or `mapped` DAG, with those keys. */
  | { readonly kind: "signal" }
  | { readonly kind: "watch"; readonly watch: Watch }
  /** Raises, for work that cannot be known from source. */
  | { readonly kind: "unfinished"; readonly reason: string; readonly span: Span };

export interface PlannedTask {
  readonly id: string;
  readonly work: TaskWork;
  /** Ids of the tasks that must succeed first. Guards precede every task. */
  readonly after: readonly string[];
  readonly inlets: readonly AirflowAsset[];
  readonly outlets: readonly AirflowAsset[];
}

/** A DAG that an edit leaves as it is stays the same object, and only its `location` moves on. */
export interface PlannedDag {
  /** Stable, and unique in the workspace. */
  readonly id: string;
  readonly location: CodeLocation;
  /** A `launcher` runs a schedule's or asset sensor's function once for each tick or event, and starts other DAGs. */
  readonly role: "domain" | "standalone" | "relay" | "watchdog" | "polling" | "launcher" | "observer";
  readonly schedule: DagSchedule;
  readonly keys: RunKeys;
  /** Set only for `catchup=True`. */
  readonly catchupFrom?: number;
  /** A built-in timetable knows nothing of the partitions' start and end, so the DAG bounds its ticks. */
  readonly startDate?: number;
  readonly endDate?: number;
  readonly maxActiveRuns?: number;
  readonly guards: readonly Guard[];
  /** Each task follows those in its `after`. */
  readonly tasks: readonly PlannedTask[];
  readonly job?: Job;
  /** The schedule or sensor that it stands for. */
  readonly trigger?: Schedule | Sensor;
  /** Run status sensors that become its callbacks. */
  readonly callbacks: readonly Sensor[];
}

/** One difference, as a sentence that a reviewer can check. */
export interface Delta {
  readonly text: string;
  /** The rule that explains it, and that an accept comment names. */
  readonly rule?: string;
  /** The worst of a row's deltas is the row's class. */
  readonly class: TranslationClass;
}

/** Another honest translation, taken by putting its id in the `choices` setting under the row's `choiceKey`. */
export interface Alternative {
  readonly id: string;
  readonly title: string;
  readonly delta: string;
}

export type RowSubject =
  | { readonly kind: "schedule"; readonly schedule: Schedule }
  | { readonly kind: "sensor"; readonly sensor: Sensor }
  | { readonly kind: "condition" | "freshness" | "asset"; readonly asset: Asset }
  | { readonly kind: "check"; readonly check: Check }
  | { readonly kind: "job"; readonly job: Job };

/** A row that an edit leaves as it is stays the same object, and speaks of its location's latest plan. */
export interface Row {
  /** Unique in the workspace, and stable across edits. */
  readonly id: string;
  readonly choiceKey: string;
  readonly subject: RowSubject;
  readonly name: string;
  readonly location: CodeLocation;
  readonly span: Span;
  /** The DAG that does its work. Undefined where there is none, as for an external asset. */
  readonly dag?: PlannedDag;
  /** Relays, polling DAGs and others without which `dag` would not behave the same. */
  readonly companions: readonly PlannedDag[];
  readonly class: TranslationClass;
  /** The Dagster spelling and the Airflow spelling, each on one line. */
  readonly source: string;
  readonly target: string;
  /** The most important first. */
  readonly deltas: readonly Delta[];
  readonly alternatives: readonly Alternative[];
  /** What the look-alike Airflow spelling would be. */
  readonly naive?: { readonly schedule: DagSchedule; readonly catchupFrom?: number };
  /** The trigger does nothing in Dagster until someone switches it on. */
  readonly stopped: boolean;
  /** What the decision rested on. */
  readonly facts: RowFacts;
}

/** What a sentence about a row may need to know beyond it. */
export interface Scene {
  readonly settings: Settings;
  readonly now: number;
  /** The asset that a key means in the row's code location. The location is planned again when that changes. */
  resolve(key: Key): Asset | undefined;
  airflowAsset(key: Key): AirflowAsset;
  resource(key: string): Resource | undefined;
  /** What `step` gave for these rows in an earlier plan, if all that it asked of the scene is as it was. */
  reuse<Result>(step: (scene: Scene, rows: readonly Row[]) => Result, rows: readonly Row[]): Result;
}

/** The same object for as long as nothing that it was planned from changes. */
export interface LocationPlan {
  readonly scene: Scene;
  readonly location: CodeLocation;
  readonly dags: readonly PlannedDag[];
  /** The rows of each kind, in runs from one file. A run that an edit leaves as it is stays the same list. */
  readonly batches: ReadonlyMap<RowSubject["kind"], readonly (readonly Row[])[]>;
}

export interface Plan {
  /** Producers before their consumers. */
  readonly dags: readonly PlannedDag[];
  readonly rows: readonly Row[];
  readonly locations: readonly LocationPlan[];
  airflowAsset(key: Key): AirflowAsset;
}

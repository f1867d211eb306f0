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
  Schedule,
  Sensor,
} from "../dagster/model";
import type { Span } from "../python/syntax/span";
import type { TimePartitions, Timetable } from "../time/types";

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

export type QueueKind = "sqs" | "kafka" | "pubsub" | "service-bus" | "ibm-mq" | "redis";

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
  /** When the dep is keyed: its partitions, and which of its keys a run reads. */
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
    }
  /** Skips while a dep is missing. */
  | { readonly kind: "deps-present"; readonly deps: readonly GuardedDep[] }
  /** Skips keys older than the last one, or than the look-back. */
  | { readonly kind: "latest-window"; readonly partitions: TimePartitions; readonly lookbackSeconds?: number }
  /** Holds a key until the earlier keys that it reads are there. */
  | { readonly kind: "earlier-keys"; readonly dep: GuardedDep };

/** Which partitions the tasks of one run fill. */
export type RunKeys =
  | { readonly kind: "none" }
  /** `dag_run.partition_key`. Such a run stamps its key on every outlet. */
  | { readonly kind: "run-key"; readonly partitions: Partitions }
  /** The run has no key. Its tasks fill the last key that exists at the tick, or else the key in the run's conf. */
  | { readonly kind: "latest-key"; readonly partitions: Partitions }
  /** Tasks are mapped over static keys. For multi-partitions the time dimension is the run's key. */
  | { readonly kind: "mapped"; readonly partitions: Partitions; readonly time?: TimePartitions };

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
  /** Does nothing but update its outlets. */
  | { readonly kind: "signal" }
  | { readonly kind: "watch"; readonly watch: Watch };

export interface PlannedTask {
  readonly id: string;
  readonly work: TaskWork;
  /** Ids of the tasks that must succeed first. Guards precede every task. */
  readonly after: readonly string[];
  readonly inlets: readonly AirflowAsset[];
  readonly outlets: readonly AirflowAsset[];
}

export interface PlannedDag {
  /** Stable, and unique in the workspace. */
  readonly id: string;
  readonly location: CodeLocation;
  readonly role: "domain" | "standalone" | "relay" | "watchdog" | "polling" | "observer";
  readonly schedule: DagSchedule;
  readonly keys: RunKeys;
  /** Set only for `catchup=True`. */
  readonly catchupFrom?: number;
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
}

export interface Plan {
  /** Producers before their consumers. */
  readonly dags: readonly PlannedDag[];
  readonly rows: readonly Row[];
  airflowAsset(key: Key): AirflowAsset;
}

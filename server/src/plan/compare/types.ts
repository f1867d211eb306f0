import type { AirflowDag, WorkspaceAsset } from "../../airflow/model";
import type { Keying } from "../../airflow/tasks/outletKeys";
import type { Sensor } from "../../dagster/model";
import type { Span } from "../../python/syntax/span";
import type { Analysis } from "../analysis";
import type { AirflowAsset, PlannedDag, PlannedTask, Row } from "../types";

export type TranslationStatus = "not translated" | "matches" | "differs" | "unfinished" | "stale";

/** What a comparison is made from. */
export type Sides = Omit<Analysis, "comparison">;

/** A row held against the DAGs in the workspace that stand for it. */
export interface Match {
  readonly status: TranslationStatus;
  readonly dags: readonly AirflowDag[];
  /** The first difference, concretely. */
  readonly difference?: string;
  /** The DAGs are triggered as planned, even if a body is unfinished. This is what clears a trigger's warning. */
  readonly triggerIsFaithful: boolean;
}

/** The rules that report differences. */
export type DifferenceRule =
  | "translation-mismatch"
  | "on-cron-inversion"
  | "eager-is-any"
  | "partition-key-offset"
  | "partition-key-format"
  | "dst-divergence"
  | "catchup-run-storm"
  | "partitioned-upstream"
  | "mixed-partition-upstreams"
  | "freshness-as-task";

/** One way in which a DAG does not do what was planned. */
export interface Difference {
  /** Undefined where the DAG cannot be read well enough to say: it does not match, and nothing warns. */
  readonly rule: DifferenceRule | undefined;
  /** `schedule`, `catchup`, `concurrency` and `guard` decide when it runs; `work` is what a run does. */
  readonly aspect: "schedule" | "catchup" | "concurrency" | "guard" | "work";
  readonly dag: AirflowDag;
  readonly span: Span;
  /** A sentence. */
  readonly text: string;
  /** The asset that it is about, if it is about one. */
  readonly asset?: AirflowAsset;
  /** The planned task that it is about, if it is about all that one does. */
  readonly task?: PlannedTask;
  /** The run status sensor that it is about, if it is about one. */
  readonly sensor?: Sensor;
  /** `convert` left this for someone to write. */
  readonly isUnfinished?: boolean;
}

/** A planned DAG, and the workspace's DAGs that stand for it. */
export interface Translation {
  /** The plan's own, or the alternative that the DAGs follow. */
  readonly planned: PlannedDag;
  readonly dags: readonly AirflowDag[];
  readonly rows: readonly Row[];
  /** The most important first. */
  readonly differences: readonly Difference[];
}

/** What has changed in the Dagster source since a DAG was generated. */
export interface Staleness {
  readonly dag: AirflowDag;
  readonly text: string;
  /** Of the definitions that have changed or are new, as the header spells them. */
  readonly names: readonly string[];
}

/** The same object until the plan, the Airflow model or the pairing of their DAGs changes. Its answers follow edits. */
export interface Comparison {
  matchOf(row: Row): Match;
  /** Whether what the rules say of a row is settled: a trigger is faithful, and any other work matches. */
  isTranslated(row: Row): boolean;
  rowsOf(dag: AirflowDag): readonly Row[];
  /** Only those that have DAGs. */
  translations(): readonly Translation[];
  /** Whether an asset's events carry keys, by its producers or, while it has none, by the plan. */
  keyingOf(asset: WorkspaceAsset | undefined): Keying;
}

import type { Argument, CallOrigin } from "../python/origin";
import type { Span } from "../python/syntax/span";
import type { FunctionValue, Instance, Unknown } from "../python/values";
import type { DagTiming, Timetable } from "../time/types";
import type { Release } from "./versions";

export type { Argument };

export interface Origin extends CallOrigin {
  /** Set when an unknown `**kwargs` may supply more arguments. */
  readonly doubt?: Unknown;
}

/** One `Asset(...)`, `Dataset(...)` or `@asset`. Airflow takes all with the same name and URI for one asset. */
export interface AssetDeclaration {
  readonly kind: "asset";
  readonly name: string;
  /** As Airflow stores it, which may differ from `writtenUri`. */
  readonly uri: string;
  readonly writtenUri: string;
  readonly watched: boolean;
  readonly origin: Origin;
}

export type AssetTarget =
  | AssetDeclaration
  | { readonly kind: "alias"; readonly name: string }
  /** `Asset.ref`, which declares nothing. */
  | { readonly kind: "ref"; readonly name?: string; readonly uri?: string }
  | { readonly kind: "unknown"; readonly why: Unknown };

/** An asset as a schedule, an outlet or an inlet names it. */
export interface AssetUse {
  readonly target: AssetTarget;
  readonly span: Span;
}

/** A list in `schedule=` is `all`. */
export type AssetCondition =
  | { readonly kind: "use"; readonly use: AssetUse }
  | { readonly kind: "any" | "all"; readonly operands: readonly AssetCondition[] };

export type Period = "hour" | "day" | "week" | "month" | "quarter" | "year";

/** `StartOfDayMapper` and its kin. */
export interface TemporalMapper {
  readonly kind: "start-of";
  readonly period: Period;
  readonly inputFormat: string;
  readonly outputFormat: string;
  readonly timezone: string;
  readonly origin: Origin;
}

export interface MapperWindow {
  readonly period: Period | "segments";
  readonly backward: boolean;
}

export type KeyMapper =
  | { readonly kind: "identity" }
  | TemporalMapper
  | {
      readonly kind: "rollup";
      readonly upstream: KeyMapper;
      readonly window?: MapperWindow;
      readonly waitsForAll: boolean;
    }
  | {
      readonly kind: "fan-out";
      readonly upstream: KeyMapper;
      readonly window?: MapperWindow;
      readonly downstream: KeyMapper;
    }
  | { readonly kind: "chain"; readonly mappers: readonly KeyMapper[] }
  /** An instance of the project's own class. */
  | { readonly kind: "custom"; readonly instance: Instance }
  /** Another of Airflow's mappers, or one that cannot be known. */
  | { readonly kind: "other"; readonly name: string };

/** A timetable, and the call that made it unless the schedule is a bare cron or `timedelta`. */
export interface Clock {
  readonly timetable: Timetable;
  readonly origin?: Origin;
}

export type AirflowSchedule =
  | { readonly kind: "manual" | "once" | "continuous" | "keyed-at-runtime" }
  | ({ readonly kind: "time" } & Clock)
  | { readonly kind: "assets"; readonly assets: AssetCondition }
  /** `AssetOrTimeSchedule`, which is `wrapper`. */
  | ({ readonly kind: "time-or-assets"; readonly assets: AssetCondition; readonly wrapper: Origin } & Clock)
  /** `PartitionedAssetTimetable`. */
  | {
      readonly kind: "keyed-assets";
      readonly assets: AssetCondition;
      readonly mappers: readonly { readonly target: AssetTarget; readonly mapper: KeyMapper }[];
      readonly defaultMapper: KeyMapper;
      readonly origin: Origin;
    }
  /** A timetable of the project's own, one that is not modelled, or a value that cannot be known. */
  | { readonly kind: "unknown"; readonly reason: string };

export interface AirflowTask {
  /** With the prefixes of its task groups. The source text when it cannot be known. */
  readonly id: string;
  /** The operator's class, then its bases as far as they are known. `@task` is `PythonOperator`. */
  readonly classes: readonly string[];
  /** The decorated function, or `python_callable`, under any wrappers made with `functools.wraps`. */
  readonly fn?: FunctionValue;
  /** Those wrappers, outermost first. */
  readonly wrappers: readonly FunctionValue[];
  /** An instance of the project's own operator class. */
  readonly instance?: Instance;
  /** What the call of a decorated function passed to it, or `op_kwargs`, by parameter name. */
  readonly passed: ReadonlyMap<string, Argument>;
  /** Something that cannot be known, such as `**kwargs`, may pass it more. */
  readonly mayBePassedMore: boolean;
  /** What is assigned to it afterwards, over its own arguments, over the `default_args` of its groups and DAG. */
  readonly arguments: ReadonlyMap<string, Argument>;
  readonly outlets: readonly AssetUse[];
  readonly inlets: readonly AssetUse[];
  /** The `expand` that maps it or its group. */
  readonly mappedAt?: Span;
  readonly isTeardown: boolean;
  readonly upstream: ReadonlySet<AirflowTask>;
  readonly downstream: ReadonlySet<AirflowTask>;
  /** Where a decorated function was called; for an operator, its call. */
  readonly placedAt: Span;
  readonly origin: Origin;
}

export interface AirflowDag {
  /** The source text when it cannot be known. */
  readonly id: string;
  /** The file whose import makes it. */
  readonly path: string;
  /** The Airflow that it is judged for. */
  readonly release: Release;
  readonly schedule: AirflowSchedule;
  /** The `schedule=` argument, or else the DAG's name. */
  readonly scheduleSpan: Span;
  /** With the release's defaults filled in. `startDate` is absent when there is none, or it cannot be known. */
  readonly timing: DagTiming;
  /** `start_date` and `end_date`, from the DAG's own arguments or from `default_args`. */
  readonly startDate?: Argument;
  readonly endDate?: Argument;
  readonly maxActiveRuns?: number;
  /** In the order made. */
  readonly tasks: readonly AirflowTask[];
  /** Why it may not exist as read, or may have more tasks or edges than were found. */
  readonly doubts: readonly Unknown[];
  /** The function under `@dag` or `@asset`. */
  readonly fn?: FunctionValue;
  readonly origin: Origin;
}

export interface AssetPlace {
  /** `consumes` is a schedule, and `reads` an inlet. */
  readonly role: "declares" | "produces" | "consumes" | "reads";
  readonly span: Span;
  readonly dag?: AirflowDag;
  readonly task?: AirflowTask;
}

/** All that the workspace says of one URI. References by name or URI are among its places. */
export interface WorkspaceAsset {
  readonly uri: string;
  readonly declarations: readonly AssetDeclaration[];
  readonly places: readonly AssetPlace[];
}

/** A Python file that imports Airflow or makes DAGs. */
export interface AirflowFile {
  readonly path: string;
  readonly release: Release;
  /** Whether the project pins the release, or its imports only suggest it. */
  readonly pinned: boolean;
  /** The folder of the Airflow project that it belongs to. */
  readonly deployment: string;
}

/** The same object for as long as nothing that it was built from changes. */
export interface AirflowProject {
  readonly files: ReadonlyMap<string, AirflowFile>;
  readonly dags: readonly AirflowDag[];
  /** By normalised URI. */
  readonly assets: ReadonlyMap<string, WorkspaceAsset>;
  /** The asset that a declaration or a reference means, if the workspace declares it. */
  assetOf(target: AssetTarget): WorkspaceAsset | undefined;
}

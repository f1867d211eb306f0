import type { Argument, CallOrigin } from "../python/origin";
import type { Span } from "../python/syntax/span";
import type { ClassValue, FunctionValue, Instance, Unknown, Value } from "../python/values";
import type { TimePartitions } from "../time/types";
import type { Selection } from "./selection/selection";

/** An asset key with its parts joined by `/`. */
export type Key = string;

export type { Argument };

export interface Origin extends CallOrigin {
  /** Why it may not exist: conditions that could not be decided. */
  readonly doubts: readonly Unknown[];
}

/** A value, and the argument that attached it to its definition (a loader's or a transform's, if one did). */
export interface Attached<T> {
  readonly value: T;
  readonly span: Span;
}

export type Partitions = { readonly origin: Origin } & (
  | ({ readonly kind: "time" } & TimePartitions)
  | { readonly kind: "static"; readonly keys: readonly string[] }
  | { readonly kind: "dynamic"; readonly name: string }
  | { readonly kind: "multi"; readonly dimensions: ReadonlyMap<string, Partitions> }
  | { readonly kind: "unknown"; readonly why: Unknown }
);

export type PartitionMapping =
  | { readonly kind: "identity" | "all" | "last" }
  | { readonly kind: "time"; readonly startOffset: number; readonly endOffset: number; readonly allowMissing: boolean }
  | { readonly kind: "specific"; readonly keys: readonly string[] }
  | { readonly kind: "static"; readonly downstreamByUpstream: ReadonlyMap<string, readonly string[]> }
  | { readonly kind: "dimension"; readonly dimension?: string }
  | { readonly kind: "multi"; readonly byUpstream: ReadonlyMap<string, { to: string; mapping: PartitionMapping }> }
  | { readonly kind: "unknown"; readonly why: Unknown };

export interface Dep {
  readonly key: Key;
  readonly span: Span;
  /** Only when written out; `mappingOf` gives the implied one too. */
  readonly mapping?: Attached<PartitionMapping>;
}

/**
 * Dagster's own tree: `eager()` is an `and` of its operands, as in the engine. `composite` names the constructor that a
 * node is the expansion of (`eager`, `on_cron`, `any_deps_updated`...), whatever label it was given afterwards,
 * until `without` or `replace` changes it.
 */
export type Condition = { readonly label?: string; readonly composite?: string; readonly span: Span } & (
  | { readonly op: "and" | "or"; readonly operands: readonly Condition[] }
  | { readonly op: "not" | "newly_true"; readonly operand: Condition }
  | { readonly op: "since"; readonly trigger: Condition; readonly reset: Condition }
  /** `deps` is what is left of this asset's deps after `allow` and `ignore`. */
  | ({
      readonly op: "any_deps" | "all_deps";
      readonly operand: Condition;
      readonly deps: readonly Key[] | Unknown;
    } & Scope)
  | ({ readonly op: "any_checks" | "all_checks"; readonly operand: Condition; readonly blockingOnly: boolean } & Scope)
  | { readonly op: "asset_matches"; readonly operand: Condition; readonly key: Key }
  | { readonly op: "cron_tick_passed"; readonly cron: string; readonly timezone: string }
  | { readonly op: "in_latest_time_window"; readonly lookbackSeconds?: number }
  /** Any other operand of Dagster's, by its constructor's name: `missing`, `newly_updated`, `code_version_changed`... */
  | { readonly op: "operand"; readonly name: string; readonly spelling?: string; readonly given?: Condition }
  | {
      readonly op: "legacy";
      readonly policy: "eager" | "lazy";
      readonly rules: readonly LegacyRule[];
      readonly maxPerMinute?: number;
    }
  | { readonly op: "custom"; readonly name: string }
  | { readonly op: "unknown"; readonly why: Unknown }
);

/** What narrows the deps or checks that a condition looks at. */
export interface Scope {
  readonly allow?: Selection;
  readonly ignore?: Selection;
  readonly throughVirtual?: boolean;
}

export interface LegacyRule {
  /** Its constructor: `materialize_on_cron`, `skip_on_parent_missing`... */
  readonly name: string;
  readonly description?: string;
  readonly cron?: string;
  readonly timezone?: string;
}

export type FreshnessRule =
  | { readonly kind: "window"; readonly failSeconds: number; readonly warnSeconds?: number }
  /** Updated no earlier than `lowerBoundSeconds` before the last deadline. */
  | { readonly kind: "deadline"; readonly cron: string; readonly timezone: string; readonly lowerBoundSeconds: number }
  /** The last key that existed at the last deadline is there. */
  | { readonly kind: "partition-deadline"; readonly cron: string; readonly timezone: string }
  | { readonly kind: "unknown"; readonly why: Unknown };

export interface Freshness {
  readonly form: "policy" | "legacy" | "check";
  readonly rule: FreshnessRule;
  /** Missing it only warns, as with the builders' default severity. */
  readonly warnOnly: boolean;
  readonly origin: Origin;
}

export interface Retry {
  readonly maxRetries: number;
  readonly delaySeconds: number;
  readonly backoff?: "linear" | "exponential";
  readonly jitter?: "full" | "plus-minus";
}

export type Parameter = { readonly name: string } & (
  | { readonly role: "context" | "resource" | "input" | "other" }
  | { readonly role: "config"; readonly configClass?: ClassValue }
);

export interface Hook {
  readonly on: "success" | "failure";
  readonly fn: FunctionValue | Unknown;
  readonly origin: Origin;
}

export interface OpInput {
  readonly name: string;
  /** A `Nothing` input only orders steps. */
  readonly carriesValue: boolean;
  /** From `In(default_value=...)`. */
  readonly default?: Value;
  readonly ioManagerKey?: string;
  readonly metadata?: Value;
}

export interface OpOutput extends OpInput {
  readonly required: boolean;
  readonly dynamic: boolean;
}

/** One function that Dagster runs as a step: the body of an op, asset, check or observation. */
export interface Op {
  readonly kind: "op";
  readonly name: string;
  readonly fn: FunctionValue | Unknown;
  readonly parameters: readonly Parameter[];
  readonly inputs: readonly OpInput[];
  readonly outputs: readonly OpOutput[];
  readonly resourceKeys: readonly string[];
  readonly retry?: Attached<Retry | Unknown>;
  readonly hooks: readonly Hook[];
  /** Given by `.configured()`. */
  readonly config?: Value;
  /** Where that config is written. */
  readonly configSpan?: Span;
  readonly origin: Origin;
}

export type GraphSource =
  | { readonly kind: "output"; readonly node: string; readonly output: string; readonly dynamic?: "map" | "collect" }
  | { readonly kind: "graph-input"; readonly name: string }
  | { readonly kind: "fan-in"; readonly sources: readonly GraphSource[] }
  | { readonly kind: "asset"; readonly key: Key }
  | { readonly kind: "value"; readonly value: Value };

export interface GraphNode {
  /** The alias, or the name with Dagster's `_2` suffix when called again. */
  readonly name: string;
  readonly definition: Op | Graph;
  readonly inputs: ReadonlyMap<string, GraphSource>;
  readonly retry?: Attached<Retry | Unknown>;
  readonly hooks: readonly Hook[];
  readonly span: Span;
}

export interface Graph {
  readonly kind: "graph";
  readonly name: string;
  /** In the order called, so each node follows what it reads. */
  readonly nodes: readonly GraphNode[];
  readonly outputs: ReadonlyMap<string, GraphSource>;
  /** Set when `.configured()` gave it a config. */
  readonly configured?: true;
  readonly origin: Origin;
}

/** What runs as a whole to update some assets or evaluate some checks: Dagster's AssetsDefinition. */
export interface Computation {
  readonly name: string;
  readonly body: Op | Graph | { readonly kind: "opaque"; readonly integration: string };
  /** Input name to the asset that it loads. */
  readonly inputs: ReadonlyMap<string, Key>;
  /** Output name to the asset that it updates. */
  readonly outputs: ReadonlyMap<string, Key>;
  readonly canSubset: boolean;
  readonly backfill?: Attached<{ readonly partitionsPerRun: number | "all" }>;
  /** From `resource_defs` and `with_resources`; these beat the location's. */
  readonly resources: ReadonlyMap<string, Resource>;
  /** The Python object, by which generated code finds a factory's product. */
  readonly value: Value;
  readonly origin: Origin;
}

export interface Labels {
  readonly description?: string;
  readonly owners: readonly string[];
  readonly tags: ReadonlyMap<string, string>;
}

export interface Asset extends Labels {
  readonly key: Key;
  readonly path: readonly string[];
  readonly kind: "materializable" | "observable" | "external";
  readonly provider: "python" | "dbt" | "integration";
  /** It stands for assets whose real keys cannot be known from source, such as a whole integration's. */
  readonly opaque: boolean;
  readonly group: string;
  readonly deps: readonly Dep[];
  readonly partitions?: Attached<Partitions>;
  readonly condition?: Attached<Condition>;
  /** Its policy, and the freshness checks built for it. */
  readonly freshness: readonly Attached<Freshness>[];
  readonly ioManagerKey?: string;
  readonly metadata?: Value;
  /** Shared by the assets of a multi-asset. External assets have none. */
  readonly computation?: Computation;
  readonly origin: Origin;
}

export interface Check {
  readonly asset: Key;
  readonly name: string;
  readonly blocking: boolean;
  /** The asset's own computation, for `check_specs`. */
  readonly computation: Computation;
  readonly condition?: Attached<Condition>;
  /** Set when a freshness builder made it. */
  readonly freshness?: Freshness;
  readonly origin: Origin;
}

export interface Job extends Labels {
  /** Starts with `__` when Dagster made the job up for a `target=`. */
  readonly name: string;
  readonly assets: readonly Key[];
  readonly checks: readonly Check[];
  /** Set when the selection could not be worked out in full. */
  readonly doubt?: Unknown;
  readonly condition?: Attached<Condition>;
  /** Op jobs only. */
  readonly graph?: Graph;
  readonly partitions?: Partitions;
  /** Whether `partitions_def` was passed, rather than inferred from the assets. */
  readonly partitionsGiven: boolean;
  readonly config?: Value;
  readonly retry?: Attached<Retry | Unknown>;
  readonly hooks: readonly Hook[];
  readonly resources: ReadonlyMap<string, Resource>;
  readonly origin: Origin;
}

export interface Schedule extends Labels {
  readonly name: string;
  /** `partitioned` asks for the last key at each tick; `function` computes its requests. */
  readonly form: "plain" | "partitioned" | "function";
  readonly crons: readonly string[] | Unknown;
  readonly timezone: string | Unknown;
  readonly job: Job | Unknown;
  readonly running: boolean;
  readonly fn?: FunctionValue;
  readonly parameters: readonly Parameter[];
  readonly shouldExecute?: FunctionValue;
  readonly runConfig?: Value;
  readonly value: Value;
  readonly origin: Origin;
}

export interface Sensor extends Labels {
  readonly name: string;
  /** Dagster's SensorType: STANDARD, ASSET, MULTI_ASSET, RUN_STATUS, AUTO_MATERIALIZE, AUTOMATION. */
  readonly type: string;
  readonly fn?: FunctionValue;
  /** In place of `fn`: the function under `functools.partial`, and the arguments that are bound to it. */
  readonly partial?: { readonly fn: FunctionValue; readonly bound: ReadonlyMap<string, Value> };
  readonly parameters: readonly Parameter[];
  readonly jobs: readonly Job[];
  /** What an asset sensor follows, an automation sensor evaluates, or a freshness sensor checks. */
  readonly monitoredAssets: readonly Key[] | Unknown;
  /** For run status sensors. No `jobs` means every job of the location. */
  readonly monitoredRuns?: { readonly status: string; readonly jobs?: readonly string[] };
  readonly intervalSeconds: number;
  readonly running: boolean;
  readonly value: Value;
  readonly origin: Origin;
}

export interface Resource {
  readonly key: string;
  readonly isIoManager: boolean;
  /** An instance of the project's own class, a `@resource` function, or what a library or a plain value gave. */
  readonly value: Instance | Value;
  /** The function under `@resource`, `@io_manager` or `@input_manager`. */
  readonly fn?: FunctionValue;
  /** Given by `.configured()`. */
  readonly config?: Value;
  /** The entry that binds it or, if that is not known, the whole argument. */
  readonly span: Span;
  /** The whole `resources=` or `resource_defs=` argument. An `io_manager_def=` has none. */
  readonly argument?: Span;
  /** The project's own calls that led to that argument, outermost first. */
  readonly callers?: readonly Span[];
}

/** Something that cannot be known from source. */
export interface Unresolved {
  readonly span: Span;
  readonly subjects: readonly string[];
  /** What is unknown, why, and which setting would supply it. */
  readonly message: string;
}

/** The same object for as long as nothing that it was built from changes, so later stages can cache by identity. */
export interface CodeLocation {
  readonly name: string;
  /** The entry file or defs folder. */
  readonly entry: string;
  /** False for the location that gathers definitions which no code location loads. */
  readonly loaded: boolean;
  readonly assets: ReadonlyMap<Key, Asset>;
  readonly checks: readonly Check[];
  readonly jobs: readonly Job[];
  readonly schedules: readonly Schedule[];
  readonly sensors: readonly Sensor[];
  readonly resources: ReadonlyMap<string, Resource>;
  /** The `resources=` arguments of its `Definitions`, whether or not their values are known. */
  readonly resourceArguments: readonly Span[];
  readonly unresolved: readonly Unresolved[];
}

export interface DagsterProject {
  readonly locations: readonly CodeLocation[];
  /** The asset that a key means in a location: its own, or the one that another location really produces. */
  resolve(location: CodeLocation, key: Key): { readonly asset: Asset; readonly location: CodeLocation } | undefined;
  /**
   * Values of unset variables that would send the code down another branch. It evaluates everything afresh, and shows
   * `visit` the project with all those branches taken.
   */
  alternativeEnvironments(
    visit?: (explored: DagsterProject) => void,
  ): readonly { readonly variable: string; readonly value: string }[];
}

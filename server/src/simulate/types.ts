export type LaneName = "dagster" | "airflow" | "workspace" | "naive";

export interface SimulatedRun {
  /** When its work starts, in epoch milliseconds. */
  readonly at: number;
  readonly key: string | null;
  /** How it differs from Dagster's lane. A `missing` run is Dagster's, shown where this lane lacks it. */
  readonly mark?: "missing" | "extra" | "late" | "wrong-key";
}

export interface SimulatedTrigger {
  readonly rowId: string;
  readonly name: string;
  readonly dagId: string | null;
  /** `workspace` and `naive` are absent where there is no such DAG. */
  readonly lanes: Partial<Record<LaneName, readonly SimulatedRun[]>>;
  /** Why it cannot be simulated. */
  readonly unsupported?: string;
  /** What had to be assumed for this trigger and its direct upstreams, one sentence each. */
  readonly assumptions: readonly string[];
}

/** Befalls every update of the asset that starts within the span. */
export interface Disturbance {
  readonly asset: string;
  readonly kind: "late" | "fail" | "twice";
  /** How late, or how long after the first update the second comes. */
  readonly minutes?: number;
}

export interface Materialization {
  readonly at: number;
  readonly asset: string;
  readonly partition: string | null;
  /** The walls that `partition` could mean, if a spreadsheet took the key for a date and wrote it its own way. */
  readonly partitionDates?: readonly number[];
  /** Where it was read, such as `history.csv, line 3`. */
  readonly place?: string;
}

export interface Scenario {
  /** Inclusive. */
  readonly from: number;
  /** Exclusive. */
  readonly to: number;
  /** Simulate only these rows, and what feeds them. */
  readonly rowIds?: readonly string[];
  /** The DAGs are unpaused at `from`, rather than already on. */
  readonly unpause?: boolean;
  /** How long each asset takes. */
  readonly runMinutes?: number;
  readonly disturbances?: readonly Disturbance[];
  /** Replayed in place of the producers' own runs. */
  readonly history?: readonly Materialization[];
}

export interface Simulation {
  readonly from: number;
  readonly to: number;
  readonly runMinutes: number;
  readonly triggers: readonly SimulatedTrigger[];
}

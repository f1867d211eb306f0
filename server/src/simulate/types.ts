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
}

export interface Disturbance {
  readonly asset: string;
  readonly kind: "late" | "fail" | "twice";
  readonly minutes?: number;
}

export interface Materialization {
  readonly at: number;
  readonly asset: string;
  readonly partition: string | null;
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
  readonly runMinutes?: number;
  readonly disturbances?: readonly Disturbance[];
  /** Replayed in place of the producers' own runs. */
  readonly history?: readonly Materialization[];
}

export interface Simulation {
  readonly from: number;
  readonly to: number;
  readonly triggers: readonly SimulatedTrigger[];
}

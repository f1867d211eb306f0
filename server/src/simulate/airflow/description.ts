import type { DagSchedule, Guard, RunKeys } from "../../plan/types";
import type { DagTiming } from "../../time";
import type { Step } from "../world";

export interface Outlet {
  readonly uri: string;
  /** In a run without a key, the task adds the keys that it filled. A run's own key goes on every outlet. */
  readonly addsKeys: boolean;
}

export interface TaskDescription extends Step {
  readonly outlets: readonly Outlet[];
  /** The ids of the DAGs that it starts. */
  readonly starts: readonly string[];
}

/** All that the simulator knows of a DAG, be it planned, naive or read from the workspace. */
export interface DagDescription {
  readonly id: string;
  readonly schedule: DagSchedule;
  readonly timing: DagTiming;
  /** For a translation, when its dates were chosen. */
  readonly plannedAt?: number;
  readonly keys: RunKeys;
  readonly maxActiveRuns: number;
  readonly guards: readonly Guard[];
  /** Each follows those in its `after`. */
  readonly tasks: readonly TaskDescription[];
}

/** Airflow's `[core] max_active_runs_per_dag`. */
export const DEFAULT_MAX_ACTIVE_RUNS = 16;

import type { AirflowDag } from "../../airflow/model";
import type { Row } from "../types";

export type TranslationStatus = "not translated" | "matches" | "differs" | "unfinished" | "stale";

/** A row held against the DAGs in the workspace that stand for it. */
export interface Match {
  readonly status: TranslationStatus;
  readonly dags: readonly AirflowDag[];
  /** The first difference, concretely. */
  readonly difference?: string;
  /** The DAGs are triggered as planned, even if a body is unfinished. This is what clears a trigger's warning. */
  readonly triggerIsFaithful: boolean;
}

export interface Comparison {
  matchOf(row: Row): Match;
  rowsOf(dag: AirflowDag): readonly Row[];
}

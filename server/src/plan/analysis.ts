import type { AirflowProject } from "../airflow/model";
import type { DagsterProject } from "../dagster/model";
import type { Program } from "../python/program";
import type { Settings } from "../settings/settings";
import type { Comparison } from "./compare/types";
import type { Plan } from "./types";

/** All that is known of one project at one moment: what rules, emitters, simulations and reports read. */
export interface Analysis {
  readonly root: string;
  readonly settings: Settings;
  readonly now: number;
  readonly program: Program;
  /** The Python files to analyse, as absolute paths. */
  readonly files: readonly string[];
  readonly dagster: DagsterProject;
  readonly airflow: AirflowProject;
  readonly plan: Plan;
  readonly comparison: Comparison;
}

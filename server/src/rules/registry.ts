import { AIRFLOW_RULES } from "./airflow/registry";
import { DAGSTER_RULES } from "./dagster/registry";
import type { Rule } from "./types";
import { unusedAccept } from "./unusedAccept";

export const RULES: readonly Rule[] = [...DAGSTER_RULES, ...AIRFLOW_RULES, unusedAccept];

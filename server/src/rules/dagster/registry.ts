import type { Rule } from "../types";

export const DAGSTER_RULES: readonly Rule[] = [];

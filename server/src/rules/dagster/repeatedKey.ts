import { repeatedKeyNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const repeatedKey: Rule = {
  name: "repeated-key",
  side: "dagster",
  severities: ["information"],
  summary: "A schedule that asks for the same key again, past `end_date` or on excluded days.",
  explanation: `
A partitioned schedule asks for the last partition that exists. After \`end_date\` that is the same key for ever. With
\`exclusions\` and a job that infers its partitions, Friday's key is asked for again on Sunday and on Monday.

Dagshift does not reproduce this: each key runs once. If you rely on the repeat to pick up late data, schedule that
rerun explicitly.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01", end_date="2024-02-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    sales = dg.define_asset_job("sales", selection=[orders])
    nightly = dg.build_schedule_from_partitioned_job(sales)`),
  check: eachRow(["schedule", ...CONDITION_ROWS], reporting("information", repeatedKeyNotes)),
};

import { allPartitionsNotes } from "../../plan/deltas/conditions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const tickRequestsAllPartitions: Rule = {
  name: "tick-requests-all-partitions",
  side: "dagster",
  severities: ["warning"],
  summary: "`cron_tick_passed` on time partitions without `in_latest_time_window()`.",
  explanation: `
On a partitioned asset a bare tick is not a plain cron: it requests **every** partition, at every tick. That is seldom
meant, and no Airflow timetable does it. Dagshift fills the latest key only, and says so in the table.

If old partitions do need rebuilding, schedule a backfill.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily, automation_condition=dg.AutomationCondition.cron_tick_passed("0 6 * * *"))
    def orders(): ...`),
  check: eachRow(CONDITION_ROWS, reporting("warning", allPartitionsNotes)),
};

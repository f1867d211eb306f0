import { keylessNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const scheduleWithoutKey: Rule = {
  name: "schedule-without-key",
  side: "dagster",
  severities: ["warning"],
  summary: "A plain schedule on a partitioned job.",
  explanation: `
Only \`build_schedule_from_partitioned_job\`, or a \`RunRequest\` with a \`partition_key\`, gives a run a key. A plain schedule
starts the job without one, and \`context.partition_key\` raises in that run.

The faithful translation is an unkeyed cron DAG, and that is the default. If the schedule was meant to fill partitions,
take the choice \`keyed\`, and each run fills the latest.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    sales = dg.define_asset_job("sales", selection=[orders])
    nightly = dg.ScheduleDefinition(job=sales, cron_schedule="0 3 * * *")`),
  check: eachRow(["schedule"], reporting("warning", keylessNotes)),
};

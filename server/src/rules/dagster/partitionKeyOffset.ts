import { keyOffsetNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const partitionKeyOffset: Rule = {
  name: "partition-key-offset",
  side: "dagster",
  severities: ["hint"],
  summary: "A tick that selects a time partition.",
  explanation: `
At a tick, Dagster fills the last partition that exists, which is normally the window that has just closed.
\`CronPartitionTimetable\` by default gives **every** run the window that has just opened, so each run reads a day with
almost no data in it. That is not only a matter of the first run after unpausing.

Dagshift sets \`run_offset\` from \`end_offset\` and the schedule's own offsets. It is normally -1. The offset counts ticks,
so it cannot serve where ticks and windows differ in cadence, such as Sunday weeks that run on Wednesday. Those get a
generated timetable.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    sales = dg.define_asset_job("sales", selection=[orders])
    nightly = dg.build_schedule_from_partitioned_job(sales, hour_of_day=3)`),
  check: eachRow(["schedule", ...CONDITION_ROWS], reporting("hint", keyOffsetNotes)),
};

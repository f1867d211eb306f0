import { clockChangeNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const dstDivergence: Rule = {
  name: "dst-divergence",
  side: "dagster",
  severities: ["warning"],
  summary: "A cron that the two engines treat differently when the clocks change.",
  explanation: `
When 02:30 does not exist, Dagster ticks at 03:00 and Airflow at 03:30. With partitions it is worse: a daily timetable at
02:00 skips one key and runs the next twice, and an hourly one gives both 01:00 hours of the autumn the same key.

Dagshift computes both engines' ticks around each clock change of the next seven years. Where keys would differ it
generates a timetable that gives Dagster's, in backfills too, and registers it in a plugin. An unpartitioned tick that
only moves is left as it is, and stated in the table.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    nightly = dg.ScheduleDefinition(job=ingest, cron_schedule="30 2 * * *", execution_timezone="America/New_York")`),
  check: eachRow(["schedule", "sensor", ...CONDITION_ROWS], reporting("warning", clockChangeNotes)),
};

import { dialectNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const cronDialect: Rule = {
  name: "cron-dialect",
  side: "dagster",
  severities: ["warning"],
  summary: "A list of crons, or a spelling that the engines read differently.",
  explanation: `
Dagster takes a list of crons as their union. Airflow rejects a list of strings, and needs
\`MultipleCronTriggerTimetable\`.

The engines also parse crons with different code. Where the same text would tick at other times, or be refused, Dagshift
writes a spelling that both read alike.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    often = dg.ScheduleDefinition(job=ingest, cron_schedule=["0 6 * * 1-5", "0 9 * * 0,6"])`),
  check: eachRow(["schedule", "sensor", ...CONDITION_ROWS], reporting("warning", dialectNotes)),
};

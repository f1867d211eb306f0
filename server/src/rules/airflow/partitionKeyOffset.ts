import type { Rule } from "../types";
import { keyFixes } from "./fixes/keys";
import { DAILY_LOAD, differenceFindings, example } from "./shared";

export const partitionKeyOffset: Rule = {
  name: "partition-key-offset",
  side: "airflow",
  severities: ["warning"],
  summary: "At a tick, a DAG fills another partition than its Dagster source does.",
  explanation: `By default \`CronPartitionTimetable\` gives each run the window that has just opened. Dagster gives it the one that has just
closed, so without an offset every run reads a day that has no data yet, and succeeds.

Set \`run_offset\`, which counts ticks. It is normally \`-1\`, plus the partitions' \`end_offset\`.`,
  example: example(
    {
      "definitions.py": DAILY_LOAD,
      "dags/load.py": `from airflow.sdk import Asset, CronPartitionTimetable, dag, task


@task(outlets=[Asset(name="orders", uri="dagster://assets/orders")])
def orders(): ...


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC", key_format="%Y-%m-%d"))
def load():
    orders()


load()
`,
    },
    ["key_format=", "run_offset=-1, key_format="],
  ),
  check: (analysis) =>
    differenceFindings(analysis, "partition-key-offset", (difference, { planned }) =>
      keyFixes(analysis, planned, difference, "run_offset"),
    ),
};

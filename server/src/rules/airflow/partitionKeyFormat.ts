import type { Rule } from "../types";
import { keyFixes } from "./fixes/keys";
import { DAILY_LOAD, differenceFindings, example } from "./shared";

export const partitionKeyFormat: Rule = {
  name: "partition-key-format",
  side: "airflow",
  severities: ["warning"],
  summary: "A DAG spells its partition keys otherwise than its Dagster source.",
  explanation: `Airflow's keys look like \`2027-01-13T00:00:00\` whatever the cadence. Paths, table partitions and stored values are built
from keys, so another spelling writes beside the old data and no longer finds it.

Set \`key_format\` to the \`fmt\` of the partitions.`,
  example: example(
    {
      "definitions.py": DAILY_LOAD,
      "dags/load.py": `from airflow.sdk import Asset, CronPartitionTimetable, dag, task


@task(outlets=[Asset(name="orders", uri="dagster://assets/orders")])
def orders(): ...


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1))
def load():
    orders()


load()
`,
    },
    ["run_offset=-1", 'run_offset=-1, key_format="%Y-%m-%d"'],
  ),
  check: (analysis) =>
    differenceFindings(analysis, "partition-key-format", (difference, { planned }) =>
      keyFixes(analysis, planned, difference, "key_format"),
    ),
};

import type { Rule } from "../types";
import { DAILY_LOAD, differenceFindings, example } from "./shared";

export const translationMismatch: Rule = {
  name: "translation-mismatch",
  side: "airflow",
  severities: ["warning"],
  summary: "A DAG's instants, keys, upstreams or assets differ from the Dagster definitions that it stands for.",
  explanation: `A DAG stands for the definitions that a \`# dagshift: translates NAME\` comment names, for the planned DAG of the same id, and
for those that update its outlets. The message gives the first run or asset in which the two differ.

The fix writes the planned schedule. If the difference is meant, accept it with a reason.`,
  example: example(
    {
      "definitions.py": DAILY_LOAD,
      "dags/load.py": `from airflow.sdk import Asset, CronPartitionTimetable, dag, task


@task(outlets=[Asset(name="orders", uri="dagster://assets/orders")])
def orders(): ...


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="Asia/Tokyo", run_offset=-1, key_format="%Y-%m-%d"))
def load():
    orders()


load()
`,
    },
    ['"Asia/Tokyo"', '"UTC"'],
  ),
  check: (analysis) => differenceFindings(analysis, "translation-mismatch"),
};

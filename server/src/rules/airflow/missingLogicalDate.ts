import { dateReads, lacksLogicalDate } from "../../airflow/tasks/dateReads";
import type { Rule } from "../types";
import { dateFixes } from "./fixes/dates";
import { example, onAirflow3, oncePerPlace, tasksIn, undatedRuns } from "./shared";

export const missingLogicalDate: Rule = {
  name: "missing-logical-date",
  side: "airflow",
  severities: ["error", "information"],
  summary: "A task reads `ds`, `logical_date` or the data interval in a run that has none.",
  explanation: `In Airflow 3, runs that an asset or a partition timetable starts have no logical date, and those names are missing from
their context. A template fails to render and a parameter is never passed. \`dag.test()\` gives every run a date, and hides it.

Use \`dag_run.logical_date or dag_run.run_after\`. In a partitioned DAG, use \`dag_run.partition_key\`.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset("orders")])()


@dag(schedule=[Asset("orders")])
def report():
    @task
    def read(day):
        print(day)

    read("{{ ds }}")


load()
report()
`,
    },
    ["{{ ds }}", "{{ (dag_run.logical_date or dag_run.run_after) | ds }}"],
  ),
  check: oncePerPlace(function* (analysis) {
    for (const [dag, task] of tasksIn(analysis)) {
      if (!lacksLogicalDate(dag.schedule)) continue;
      for (const read of dateReads(analysis.program, dag, task)) {
        if (read.isGuarded) continue;
        yield {
          ...onAirflow3(dag, "error", `${task.id} needs ${read.name}, and ${undatedRuns(dag)} have none.`),
          span: read.span,
          subjects: [dag.id],
          related: [{ span: dag.scheduleSpan, message: `The schedule of ${dag.id}` }],
          fixes: dateFixes(dag, read),
        };
      }
    }
  }),
};

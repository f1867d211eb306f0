import { lacksLogicalDate } from "../../airflow/tasks/dateReads";
import type { Rule } from "../types";
import { example, onAirflow3, undatedRuns } from "./shared";

export const dependsOnPastIgnored: Rule = {
  name: "depends-on-past-ignored",
  side: "airflow",
  severities: ["warning", "information"],
  summary: "`depends_on_past` is set in a DAG whose runs have no logical date.",
  explanation: `Airflow finds the previous run by its logical date. Runs that an asset or a partition timetable starts have none, so they go
ahead even after a failure.

Lead the DAG with a sensor that waits for the event of the previous key, and remove the argument.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset("orders")])()


@dag(schedule=[Asset("orders")])
def report():
    task(lambda: None, task_id="read", depends_on_past=True)()


load()
report()
`,
    },
    [", depends_on_past=True", ""],
  ),
  *check({ airflow }) {
    for (const dag of airflow.dags.filter(({ schedule }) => lacksLogicalDate(schedule))) {
      const set = dag.tasks
        .flatMap((task) => task.arguments.get("depends_on_past") ?? [])
        .filter(({ value }) => value === true);
      for (const span of new Set(set.map((argument) => argument.span))) {
        yield {
          ...onAirflow3(
            dag,
            "warning",
            `depends_on_past goes by the logical date, and ${undatedRuns(dag)} have none: they go ahead after a failed run.`,
          ),
          span,
          subjects: [dag.id],
          related: [{ span: dag.scheduleSpan, message: `The schedule of ${dag.id}` }],
        };
      }
    }
  },
};

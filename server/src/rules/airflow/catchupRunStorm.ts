import { clockOf } from "../../airflow/conditions";
import { plannedDagsOf } from "../../plan/definitions";
import { keywordOf } from "./fixes/nodes";
import { STORM } from "../../plan/compare/clocks";
import { countCatchupRuns } from "../../time";
import { day, numeral } from "../../plan/words";
import type { Rule } from "../types";
import { replacing } from "./fixes/fix";
import { example } from "./shared";

export const catchupRunStorm: Rule = {
  name: "catchup-run-storm",
  side: "airflow",
  severities: ["warning"],
  summary: "`catchup=True` with more than 50 ticks since `start_date`.",
  explanation: `On its first unpausing the DAG makes a run for every tick since \`start_date\`, and they compete with today's work. A start
date copied from Dagster's partitions is the usual cause: there it only says which keys exist.

Set \`catchup=False\`, and fill the history that you need with a bounded backfill.`,
  example: example(
    {
      "dags/load.py": `from datetime import datetime

from airflow.sdk import dag, task


@dag(schedule="@daily", start_date=datetime(2021, 1, 1), catchup=True)
def load():
    task(lambda: None, task_id="work")()


load()
`,
    },
    ["catchup=True", "catchup=False"],
  ),
  *check({ airflow, comparison, now }) {
    for (const dag of airflow.dags) {
      const { timing, origin } = dag;
      const [timetable, catchup] = [clockOf(dag.schedule)?.timetable, origin.arguments.get("catchup")];
      if (!timetable || catchup?.value !== true || !timing.catchup) continue;
      if (timing.startDate === undefined || (dag.endDate && timing.endDate === undefined)) continue;
      const count = countCatchupRuns(timetable, now, timing);
      if (count <= STORM) continue;
      const planned = comparison.rowsOf(dag).flatMap(plannedDagsOf);
      if (planned.some(({ catchupFrom }) => catchupFrom === timing.startDate)) continue;
      const span = keywordOf(origin.call, "catchup")?.value ?? catchup.span;
      const since = day(timing.startDate, "UTC");
      yield {
        severity: "warning",
        span,
        subjects: [dag.id],
        message: `Set catchup=False: when ${dag.id} is first unpaused, catchup=True starts ${numeral(count)} runs, one for each tick since ${since}.`,
        related: dag.startDate ? [{ span: dag.startDate.span, message: "The start date" }] : [],
        fixes: [replacing("Set catchup=False", span, "False")],
      };
    }
  },
};

import { awaitedBy, labelOf } from "../../airflow/conditions";
import { isGenerated } from "../../plan/compare/staleness";
import { clockText } from "../../plan/compare/wording";
import { listOf } from "../../plan/words";
import type { Rule } from "../types";
import { example, followsDagster } from "./shared";

export const cronAndAsset: Rule = {
  name: "cron-and-asset",
  side: "airflow",
  severities: ["information"],
  summary: "With `AssetOrTimeSchedule`, the clock and the assets each start a run.",
  explanation: `The clock is no fallback: it fires whether or not the assets have already started a run that day, and whether or not they
have updated. The tasks must be safe to run twice, and on old inputs.

If that is what you want, accept this. Otherwise keep one of the two.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, AssetOrTimeSchedule, CronTriggerTimetable, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset("orders")])()


@dag(schedule=AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 8 * * *", timezone="UTC"), assets=Asset("orders")))
def report():
    task(lambda: None, task_id="read")()


load()
report()
`,
    },
    [
      'AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 8 * * *", timezone="UTC"), assets=Asset("orders"))',
      '[Asset("orders")]',
    ],
    ["AssetOrTimeSchedule, CronTriggerTimetable, ", ""],
  ),
  *check(analysis) {
    for (const dag of analysis.airflow.dags) {
      const { schedule } = dag;
      if (schedule.kind !== "time-or-assets" || isGenerated(dag) || followsDagster(analysis, dag)) continue;
      const assets = listOf(awaitedBy(schedule).map(({ target }) => labelOf(target)));
      yield {
        severity: "information",
        span: schedule.wrapper.name,
        subjects: [dag.id],
        message: `${dag.id} runs ${clockText(schedule.timetable)} and also on updates of ${assets}. Neither waits for the other, so it can run twice on the same data.`,
      };
    }
  },
};

import type { AirflowDag } from "../../airflow/model";
import { dateReads } from "../../airflow/tasks/dateReads";
import { atLeast } from "../../airflow/versions";
import { pyString, pyTimedelta } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { cronScheduleOf, type Timetable } from "../../time";
import { SECOND } from "../../zones";
import type { Fix, Rule } from "../types";
import { scheduleFix } from "./fixes/assets";
import { airflowName } from "./fixes/fix";
import { example, onAirflow3 } from "./shared";

export const emptyDataInterval: Rule = {
  name: "empty-data-interval",
  side: "airflow",
  severities: ["warning", "information"],
  summary: "Tasks read both ends of a data interval that is empty.",
  explanation: `In Airflow 3 a bare cron means \`CronTriggerTimetable\`, whose interval starts and ends at the tick. A query between the two
selects nothing, and the run succeeds.

\`CronDataIntervalTimetable\` gives each run the interval that has just closed, as Airflow 2 did.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import dag, task


@dag(schedule="0 0 * * *")
def load():
    @task
    def extract(data_interval_start=None, data_interval_end=None):
        print(data_interval_start, data_interval_end)

    extract()


load()
`,
    },
    ['"0 0 * * *"', 'CronDataIntervalTimetable("0 0 * * *", timezone="UTC")'],
    ["import dag", "import CronDataIntervalTimetable, dag"],
  ),
  *check(analysis) {
    for (const dag of analysis.airflow.dags) {
      const { schedule, release } = dag;
      if (schedule.kind !== "time" || schedule.origin?.arguments.has("interval")) continue;
      const { timetable } = schedule;
      const isEmpty = timetable.kind === "cron-trigger" || (timetable.kind === "delta" && !timetable.dataInterval);
      if (!isEmpty && (atLeast(release, "3.0") || schedule.origin)) continue;
      const reads = dag.tasks
        .flatMap((task) => dateReads(analysis.program, dag, task))
        .filter((read) => read.form !== "parameter" || read.isUsed);
      const [start, end] = ["data_interval_start", "data_interval_end"].map((wanted) =>
        reads.find(({ name }) => name === wanted),
      );
      if (!start || !end) continue;
      const message = `${dag.id} reads both ends of its data interval, and under this schedule they are the same instant.`;
      yield {
        ...(isEmpty ? { severity: "warning", message } : onAirflow3(dag, "warning", message)),
        span: dag.scheduleSpan,
        subjects: [dag.id],
        related: [start, end].map(({ name, span }) => ({ span, message: `${name} is read here` })),
        fixes: intervalFixes(analysis, dag, timetable),
      };
    }
  },
};

function intervalFixes(analysis: Analysis, dag: AirflowDag, timetable: Timetable): Fix[] {
  const using = (name: string, write: (file: Parameters<typeof pyTimedelta>[1]) => string): Fix[] =>
    scheduleFix(analysis, dag, `Use ${name}`, ({ file }) => `${airflowName(file, name, dag.release)}(${write(file)})`);
  if (timetable.kind === "delta")
    return using("DeltaDataIntervalTimetable", (file) => pyTimedelta(timetable.every / SECOND, file));
  const {
    crons: [cron, other],
    timezone,
  } = cronScheduleOf(timetable);
  if (cron === undefined || other !== undefined) return [];
  return using("CronDataIntervalTimetable", () => `${pyString(cron)}, timezone=${pyString(timezone)}`);
}

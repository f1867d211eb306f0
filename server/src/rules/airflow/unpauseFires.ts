import { clockOf } from "../../airflow/conditions";
import type { AirflowDag, Clock } from "../../airflow/model";
import { hasFeature } from "../../airflow/versions";
import { pyString, pyTimedelta } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { isGenerated } from "../../plan/compare/staleness";
import { instantText } from "../../plan/compare/wording";
import { type CronSchedule, cronScheduleOf, runAtUnpause, take, ticksFrom } from "../../time";
import { formatInZone } from "../../zones";
import type { Fix, Rule } from "../types";
import { isEditable, setSchedule } from "./fixes/assets";
import { keywordOf } from "./fixes/nodes";
import { airflowName, fix } from "./fixes/fix";
import { example } from "./shared";

export const unpauseFires: Rule = {
  name: "unpause-fires",
  side: "airflow",
  severities: ["warning", "information"],
  summary: "Unpausing a DAG will start a run at once.",
  explanation: `Even with \`catchup=False\`, a new DAG runs its last tick when it is unpaused if it has a \`start_date\` before that tick, or has
none and the tick was recent. At cutover that repeats a run that the old system has made. It is a warning if the run is for
a partition whose window has not closed.

Pass \`run_immediately=timedelta(0)\` to the timetable and remove \`start_date\`, or move \`start_date\` past the last tick.`,
  example: example(
    {
      "dags/load.py": `from datetime import datetime

from airflow.sdk import dag, task


@dag(schedule="0 3 * * *", start_date=datetime(2024, 1, 1))
def load():
    task(lambda: None, task_id="work")()


load()
`,
    },
    [
      '"0 3 * * *", start_date=datetime(2024, 1, 1)',
      'CronTriggerTimetable("0 3 * * *", timezone="UTC", run_immediately=timedelta(0))',
    ],
    ["import datetime", "import timedelta"],
    ["import dag", "import CronTriggerTimetable, dag"],
  ),
  *check(analysis) {
    const { airflow, now } = analysis;
    for (const dag of airflow.dags) {
      const { timing, startDate } = dag;
      const clock = clockOf(dag.schedule);
      if (!clock || timing.catchup || (startDate && timing.startDate === undefined)) continue;
      const { timetable } = clock;
      if (timetable.kind === "delta") continue;
      const waits =
        timetable.kind === "generated" || (timetable.kind !== "cron-interval" && timetable.runImmediately === 0);
      // The table says so where the target version has no way to wait.
      if (!startDate && (waits || isGenerated(dag))) continue;
      const run = runAtUnpause(timetable, now, timing);
      if (!run) continue;
      const cron = cronScheduleOf(timetable);
      const isOpen = timetable.kind === "cron-partition" && timetable.runOffset >= 0;
      const key = run.key === null ? "" : ` with the key ${run.key}${isOpen ? ", whose window has not closed" : ""}`;
      yield {
        severity: isOpen ? "warning" : "information",
        span: keywordOf(dag.origin.call, "start_date")?.value ?? dag.scheduleSpan,
        subjects: [dag.id],
        message: `If ${dag.id} is first unpaused now, it runs at once for the tick of ${instantText(run.at, cron.timezone, now)}${key}.`,
        fixes: isEditable(analysis, dag) ? waitingFixes(analysis, dag, clock, cron, run.at) : [],
      };
    }
  },
};

function waitingFixes(
  { now }: Analysis,
  dag: AirflowDag,
  { timetable, origin }: Clock,
  cron: CronSchedule,
  lastTick: number,
): Fix[] {
  const { call } = dag.origin;
  const written = keywordOf(call, "start_date");
  const startsElsewhere = dag.startDate && (!written || dag.tasks.some((task) => task.arguments.has("start_date")));
  const canWait =
    hasFeature(dag.release, "run-immediately") &&
    (timetable.kind === "cron-trigger" || timetable.kind === "cron-partition");
  if (canWait && !startsElsewhere) {
    return [
      fix("Wait for the next tick", (editor) => {
        const file = editor.at(call);
        if (written) file.removeItem(written);
        if (origin)
          return editor
            .at(origin.call)
            .setKeyword(origin.call, "run_immediately", pyTimedelta(0, editor.at(origin.call)));
        const name = airflowName(file, "CronTriggerTimetable", dag.release);
        setSchedule(
          file,
          dag,
          `${name}(${cron.crons.map(pyString).join(", ")}, timezone=${pyString(cron.timezone)}, run_immediately=${pyTimedelta(0, file)})`,
        );
      }),
    ];
  }
  // An interval that starts at the last tick runs at the next.
  const [start] = timetable.kind === "cron-interval" ? [lastTick] : take(ticksFrom("airflow", cron, now + 1), 1);
  if (start === undefined) return [];
  const fields = formatInZone("%Y %m %d %H %M", start, cron.timezone).split(" ").map(Number).join(", ");
  return [
    fix("Move start_date past the last tick", (editor) => {
      const file = editor.at(call);
      file.setKeyword(
        call,
        "start_date",
        `${file.module("pendulum")}.datetime(${fields}, tz=${pyString(cron.timezone)})`,
      );
    }),
  ];
}

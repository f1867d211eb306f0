import type { AirflowDag, AirflowTask } from "../../airflow/model";
import { durationOf } from "../../airflow/objects/dates";
import { given, textArgument } from "../../airflow/origin";
import { isExternalSensor } from "../../airflow/tasks/gates";
import { instantText } from "../../plan/compare/wording";
import { duration } from "../../plan/words";
import { type CronSchedule, cronScheduleOf, take, ticksFrom } from "../../time";
import { DAY, SECOND } from "../../zones";
import type { Rule } from "../types";
import { sensorFixes } from "./fixes/sensors";
import { followsDagster, oncePerPlace } from "./shared";

export const externalTaskSensor: Rule = {
  name: "external-task-sensor",
  side: "airflow",
  severities: ["error", "information"],
  summary: "An `ExternalTaskSensor` waits for a DAG of the same deployment.",
  explanation: `The sensor ties one DAG to another's task ids and to its exact schedule. It looks for a run whose logical date is its own
minus \`execution_delta\`. If the other DAG never has such a run, it waits until it times out, every time: that is an error.

Give the upstream task an outlet, and schedule this DAG on it. The fix edits both files, and replaces all of the DAG's
sensors at once, since runs that an asset starts have no logical date for the others to match.`,
  example: {
    before: {
      "dags/load.py": `from airflow.sdk import dag, task


@task
def write(): ...


@dag(schedule="0 5 * * *")
def load():
    write()


load()
`,
      "dags/report.py": `from datetime import timedelta

from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import dag, task


@dag(schedule="30 6 * * *")
def report():
    wait = ExternalTaskSensor(
        task_id="wait", external_dag_id="load", external_task_id="write", execution_delta=timedelta(hours=1)
    )
    wait >> task(lambda: None, task_id="read")()


report()
`,
    },
  },
  check: oncePerPlace(function* (analysis) {
    const { airflow, now } = analysis;
    const key = (dag: AirflowDag, id: string | undefined): string => `${airflow.files.get(dag.path)?.deployment} ${id}`;
    const byId = Map.groupBy(airflow.dags, (dag) => key(dag, dag.id));
    // Two DAGs of one id stand in the branches of a condition, and either may be the real one.
    const onlyOne = ([first, second]: readonly AirflowDag[] = []): AirflowDag | undefined =>
      second ? undefined : first;
    for (const dag of airflow.dags) {
      const sensors = dag.tasks.filter(isExternalSensor);
      const upstreams = new Map(
        sensors.map((sensor) => [sensor, onlyOne(byId.get(key(dag, textArgument(sensor, "external_dag_id"))))]),
      );
      for (const [sensor, upstream] of upstreams) {
        if (!upstream) continue;
        const missed = missedDate(sensor, dag, upstream, now);
        // A DAG cannot be scheduled on itself, and a sensor is a fair guard for Dagster's `on_cron`.
        if (!missed && (upstream === dag || followsDagster(analysis, dag))) continue;
        const span =
          (missed && given(sensor.origin, "execution_delta")?.span) ||
          (given(sensor.origin, "external_dag_id")?.span ?? sensor.origin.name);
        yield {
          severity: missed ? "error" : "information",
          span,
          subjects: [dag.id],
          message:
            missed ??
            `${sensor.id} polls ${upstream.id}, which is in this deployment. An outlet there and an asset schedule here need no matching dates.`,
          related: [{ span: upstream.scheduleSpan, message: `The schedule of ${upstream.id}` }],
          fixes: sensorFixes(analysis, dag, upstreams),
        };
      }
    }
  }),
};

/** The cron whose ticks are the logical dates of a DAG's runs. */
function logicalDates({ schedule }: AirflowDag): CronSchedule | undefined {
  if (schedule.kind !== "time" || schedule.origin?.arguments.has("interval")) return undefined;
  const { timetable } = schedule;
  return timetable.kind === "cron-trigger" || timetable.kind === "cron-interval"
    ? cronScheduleOf(timetable)
    : undefined;
}

/** Enough for a monthly cron to meet every weekday. They are taken in winter and in summer. */
const SAMPLES = 40;

/** A message, if no run of the sensor can find the run that it looks for. */
function missedDate(sensor: AirflowTask, dag: AirflowDag, upstream: AirflowDag, now: number): string | undefined {
  const [own, theirs] = [logicalDates(dag), logicalDates(upstream)];
  const written = given(sensor, "execution_delta");
  const delta = written ? durationOf(written.value) : 0;
  const mayDiffer =
    sensor.instance || sensor.origin.doubt || sensor.mayBePassedMore || given(sensor, "execution_date_fn");
  if (!own || !theirs || delta === undefined || mayDiffer) return undefined;
  const isTick = (schedule: CronSchedule, at: number): boolean => take(ticksFrom("airflow", schedule, at), 1)[0] === at;
  const samples = (schedule: CronSchedule): number[] =>
    [now, now + 182 * DAY].flatMap((from) => take(ticksFrom("airflow", schedule, from), SAMPLES));
  const [first] = samples(own);
  const meets =
    samples(own).some((at) => isTick(theirs, at - delta)) || samples(theirs).some((at) => isTick(own, at + delta));
  if (meets || first === undefined) return undefined;
  const offset =
    delta === 0
      ? "With no execution_delta"
      : `With a delta of ${delta < 0 ? "minus " : ""}${duration(Math.abs(delta) / SECOND)}`;
  const [ours, sought] = [first, first - delta].map((at) => instantText(at, own.timezone, now));
  return `${offset}, the run of ${ours} looks for a run of ${upstream.id} at ${sought}. ${upstream.id} never runs then, so ${sensor.id} always times out.`;
}

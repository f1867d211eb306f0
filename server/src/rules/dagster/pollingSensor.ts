import { pollingNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const pollingSensor: Rule = {
  name: "polling-sensor",
  side: "dagster",
  severities: ["information"],
  summary: "A sensor that polls something outside.",
  explanation: `
An Airflow sensor is a task that waits once, inside a run. A Dagster sensor runs for ever and starts any number of runs,
so it becomes a DAG: it runs your function at the sensor's interval, but at most once a minute, and starts a run of the
job's DAG for each request. If the job needs to wait for one thing once a day, a cron DAG that starts with a deferrable
sensor or \`@task.sensor(mode="reschedule")\` is simpler.

The cursor and the run keys that were used are kept in Variables. Copy them over at cutover, or the first evaluation
requests everything again. Dagster saves a cursor together with its runs; here it is saved afterwards, so a crash in
between repeats the requests that have no run key.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.sensor(job=ingest, minimum_interval_seconds=300)
    def new_files():
        for name in os.listdir("inbox"):
            yield dg.RunRequest(run_key=name)`),
  check: eachRow(["sensor"], reporting("information", pollingNotes)),
};

import { runStatusNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const runStatusSensor: Rule = {
  name: "run-status-sensor",
  side: "dagster",
  severities: ["information"],
  summary: "A run status sensor, a run failure sensor, or a hook.",
  explanation: `
A sensor on success or failure becomes the \`on_success_callback\` or \`on_failure_callback\` of each DAG that it watches,
and a hook becomes the callback of each task. Dagster's sensor also covered jobs that were added later; a new DAG needs
the callback passed to it. If all it does is notify, your platform's alerts may serve with no code.

A callback cannot start a run, so a success sensor that requests runs becomes the last task of the watched DAG. There is
no callback for a run that starts or is cancelled.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.run_failure_sensor
    def report_failure(context):
        context.log.error(context.failure_event.message)`),
  check: eachRow(["sensor", "asset", "job"], reporting("information", runStatusNotes)),
};

import { clockSensorNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const sensorIsSchedule: Rule = {
  name: "sensor-is-schedule",
  side: "dagster",
  severities: ["information"],
  summary: "A sensor that reads only the clock.",
  explanation: `
Such a sensor is a schedule in all but name. Where its tests of the hour, minute and day spell a cron, and a run key or
cursor keeps it from firing twice, it becomes a DAG on that cron. \`datetime.now()\` without a zone is taken as UTC.

Where no cron can be read from it, the function keeps running in a polling DAG, and you can replace that by hand. The
choice \`polling\` keeps the function in either case.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.sensor(job=ingest)
    def on_mondays():
        now = datetime.now()
        if now.weekday() == 0 and now.hour == 6:
            yield dg.RunRequest(run_key=now.strftime("%Y-%m-%d"))`),
  check: eachRow(["sensor"], reporting("information", clockSensorNotes)),
};

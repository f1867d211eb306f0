import { scheduleFunctionNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const computedRunConfig: Rule = {
  name: "computed-run-config",
  side: "dagster",
  severities: ["information"],
  summary: "A schedule whose function computes config, skips, or requests several runs.",
  explanation: `
An Airflow schedule only says when. So the schedule becomes a cron DAG whose task runs your function, and starts the
job's DAG once for each request, with the run config as its \`params\`. \`should_execute\` is called there too.

\`scheduled_execution_time\` becomes \`logical_date or run_after\`, since a run that is started by hand may have no logical
date. Before cutover, compare the configs of a few ticks on both engines.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.schedule(job=ingest, cron_schedule="0 3 * * *")
    def nightly(context):
        day = context.scheduled_execution_time.strftime("%Y-%m-%d")
        return dg.RunRequest(run_config={"ops": {"load": {"config": {"day": day}}}})`),
  check: eachRow(["schedule"], reporting("information", scheduleFunctionNotes)),
};

import { freshnessNotes } from "../../plan/deltas/freshness";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const freshnessAsTask: Rule = {
  name: "freshness-as-task",
  side: "dagster",
  severities: ["warning"],
  summary: "A freshness policy or check, which a task after the asset cannot replace.",
  explanation: `
Freshness exists to notice that an asset has **not** been updated. A check that runs after the asset's task, or in a DAG
that is scheduled on the asset, runs only when it has.

Dagshift writes a watchdog DAG on a cron of its own, which reads the time of the asset's last event. It fails past the
fail threshold, and logs a warning past the warn threshold. Airflow starts with no events, so until the first one the
watchdog counts from the \`cutover\` date.

\`DeadlineAlert\` is often recommended here. A deadline is created with a run, so it catches a slow run and never an
absent one, whether it counts from \`DAGRUN_QUEUED_AT\`, \`AVERAGE_RUNTIME\` or \`FIXED_DATETIME\`.
On Astro, a timeliness alert needs no DAG code; it is about a DAG and not one asset, and two thresholds take
two alerts.

The rule covers \`FreshnessPolicy.time_window\` and \`.cron\`, \`LegacyFreshnessPolicy\` (once spelled \`FreshnessPolicy(...)\`,
with or without a cron), the three \`build_*_freshness_checks\` builders, and \`AutoMaterializePolicy.lazy()\`.`,
  example: exampleOf(`
    @dg.asset(freshness_policy=dg.FreshnessPolicy.time_window(fail_window=timedelta(hours=26)))
    def rates(): ...`),
  check: eachRow(["freshness", "condition", "sensor"], reporting("warning", freshnessNotes)),
};

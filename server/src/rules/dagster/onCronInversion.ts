import { onCronNotes } from "../../plan/deltas/conditions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const onCronInversion: Rule = {
  name: "on-cron-inversion",
  side: "dagster",
  severities: ["warning"],
  summary: "An `on_cron` condition that waits for deps, which no Airflow schedule does.",
  explanation: `
\`on_cron\` means the tick **and then** an update of every dep. The Airflow schedule that looks the same,
\`AssetOrTimeSchedule\`, means the tick **or** an update: it runs at the tick on yesterday's input, and again as the deps
arrive. A plain cron only does the first half of that. \`all_deps_updated_since_cron\` is the same trap.

Dagshift writes a cron DAG whose first task is a sensor in \`reschedule\` mode. It waits until every dep has an event
after this run's tick, and gives up before the next tick, when Dagster starts counting again too. On a partitioned
asset the run takes the last key that exists at the tick, and waits for a key of each dep that maps to it. A run started
by hand passes the guard.

| Choice | What changes |
| --- | --- |
| \`fail\` | The run fails when the guard gives up. By default it is skipped, which is as silent as Dagster |
| \`rollup\` | \`RollupMapper\` with \`WaitForAll\` does the waiting, where both sides have time partitions |
| \`asset-or-time\` | \`AssetOrTimeSchedule\`, with "AND became OR" in the table |

A rollup is often recommended as the exact match, and is stricter: \`on_cron\` is content with one updated partition of
each dep. Nor should the guard compare with the previous tick, since Dagster ignores updates from before this one.

With no dep left after \`ignore\`, \`allow\` and \`without\`, \`on_cron\` is a plain cron, and this rule is quiet.`,
  example: exampleOf(`
    @dg.asset
    def rates(): ...

    @dg.asset(deps=[rates], automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
    def report(): ...`),
  check: eachRow(CONDITION_ROWS, reporting("warning", onCronNotes)),
};

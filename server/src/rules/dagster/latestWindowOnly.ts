import { latestWindowNotes } from "../../plan/deltas/conditions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const latestWindowOnly: Rule = {
  name: "latest-window-only",
  side: "dagster",
  severities: ["warning"],
  summary: "`eager()` on time partitions, which runs only the latest key.",
  explanation: `
\`eager()\` and \`on_missing()\` look only at the newest partition. \`PartitionedAssetTimetable\` runs every key that it is
given, so a backfill of the upstream would rerun history downstream. Dagshift leads the DAG with a guard that skips old
keys. To rerun one on purpose, start the run by hand.

With no deps, these conditions hold each time a new partition appears. That is a schedule, and it becomes one.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    @dg.asset(partitions_def=daily, deps=[orders], automation_condition=dg.AutomationCondition.eager())
    def revenue(): ...`),
  check: eachRow(CONDITION_ROWS, reporting("warning", latestWindowNotes)),
};

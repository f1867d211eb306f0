import { mixedUpstreamNotes } from "../../plan/deltas/upstreams";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const mixedPartitionUpstreams: Rule = {
  name: "mixed-partition-upstreams",
  side: "dagster",
  severities: ["warning"],
  summary: "A trigger on partitioned and unpartitioned assets together.",
  explanation: `
A plain asset schedule sees only unkeyed events, and \`PartitionedAssetTimetable\` only keyed ones. Joined with \`|\`, one
kind is silently ignored. Joined with \`&\`, the DAG never runs. Switching to the partitioned timetable, the usual advice,
makes that worse: each waiting key holds a row, and 500 such rows stall every partitioned consumer in the deployment.

Dagshift schedules the DAG on one kind and relays the other. For an unpartitioned consumer the keyed events become one
plain event. For a partitioned consumer, an unkeyed update becomes an event for the latest key.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    @dg.asset
    def rates(): ...

    @dg.asset(deps=[orders, rates], automation_condition=dg.AutomationCondition.eager())
    def summary(): ...`),
  check: eachRow(["sensor", ...CONDITION_ROWS], reporting("warning", mixedUpstreamNotes)),
};

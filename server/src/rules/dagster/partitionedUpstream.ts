import { keyedUpstreamNotes } from "../../plan/deltas/upstreams";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const partitionedUpstream: Rule = {
  name: "partitioned-upstream",
  side: "dagster",
  severities: ["warning"],
  summary: "A condition or sensor that is triggered by a partitioned asset.",
  explanation: `
In Airflow the events of a partitioned run carry its key, and \`schedule=[asset]\` ignores every such event. Nothing is
logged: the consumer just never runs. A keyed run stamps its key on all of its outlets, so this also hits an
unpartitioned asset in a partitioned job. Airflow 3.2.0 is said to fire such consumers instead; its released source
already drops the events.

A partitioned consumer gets \`PartitionedAssetTimetable\`, which runs once for each key.

That timetable is often recommended for an unpartitioned consumer too. It does fire, but a backfill of 2,000 keys then
rebuilds the consumer 2,000 times, and the consumer's own events become keyed, which moves the trap one step down.
Dagshift puts a relay in between: one DAG sees the keyed events and starts a second, which emits a plain event. The
consumer follows that with \`max_active_runs=1\`, so events that arrive during a run share the next one.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    @dg.asset(deps=[orders], automation_condition=dg.AutomationCondition.eager())
    def summary(): ...`),
  check: eachRow(["sensor", ...CONDITION_ROWS], reporting("warning", keyedUpstreamNotes)),
};

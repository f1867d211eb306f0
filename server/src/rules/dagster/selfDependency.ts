import { selfDependencyNotes } from "../../plan/deltas/mappings";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const selfDependency: Rule = {
  name: "self-dependency",
  side: "dagster",
  severities: ["warning"],
  summary: "A partition that depends on its predecessor.",
  explanation: `
\`depends_on_past=True\` is the usual advice. It looks for the previous run by logical date, and a partitioned or
asset-triggered run has none, so it does nothing: the run goes ahead after a failed one.

Dagshift leads the DAG with a guard that waits until the earlier keys have an event. Keys from before cutover count as
done.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    yesterday = dg.TimeWindowPartitionMapping(start_offset=-1, end_offset=-1)

    @dg.asset(partitions_def=daily, deps=[dg.AssetDep("balance", partition_mapping=yesterday)])
    def balance(): ...`),
  check: eachRow(["asset"], reporting("warning", selfDependencyNotes)),
};

import { multiNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const multiPartitions: Rule = {
  name: "multi-partitions",
  side: "dagster",
  severities: ["warning"],
  summary: "Partitions with two dimensions.",
  explanation: `
An Airflow partition key has one dimension. Dagshift puts time on the DAG, so that dates can still be backfilled, and
maps the tasks over the other dimension. Each task sees Dagster's full key. What is lost is following or backfilling one
pair by itself: an event stands for the whole date.

\`ProductMapper\`, or keys such as \`2027-01-13|eu\` that are set at run time, keep the pairs and give up Airflow's time
windows. Dagshift chooses neither for a schedule.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    by_region = dg.MultiPartitionsDefinition({"date": daily, "region": dg.StaticPartitionsDefinition(["us", "eu"])})

    @dg.asset(partitions_def=by_region)
    def sales(): ...`),
  check: eachRow(["asset", "job"], reporting("warning", multiNotes)),
};

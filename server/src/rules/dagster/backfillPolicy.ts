import { backfillNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const backfillPolicy: Rule = {
  name: "backfill-policy",
  side: "dagster",
  severities: ["information"],
  summary: "A backfill policy that puts several keys in one run.",
  explanation: `
An Airflow backfill makes one run for each key. \`max_active_runs\` limits how many run at once, and nothing batches them,
so a query that covered a year in one run is now made once for each day.

The asset's row has the command. Run it on the producer, with its consumers unpaused: a DAG that is scheduled on assets
refuses a backfill, and there is no backfill across DAGs, so backfill the others in the order of their deps. Run one key
twice first, to see that it is safe to repeat. To redo only the keys that failed, pass \`--reprocess-behavior failed\`.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily, backfill_policy=dg.BackfillPolicy.single_run())
    def orders(): ...`),
  check: eachRow(["asset"], reporting("information", backfillNotes)),
};

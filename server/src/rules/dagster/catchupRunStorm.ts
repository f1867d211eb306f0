import { catchupNotes } from "../../plan/deltas/ticks";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const catchupRunStorm: Rule = {
  name: "catchup-run-storm",
  side: "dagster",
  severities: ["warning"],
  summary: "A partitioned schedule for which `catchup=True` would start more than 50 runs.",
  explanation: `
It is often said that Dagster fills missed partitions, and that the translation therefore needs \`catchup=True\`. Dagster
does not: after four days of downtime a partitioned schedule starts one run, for the newest key. With \`catchup=True\`
and the partitions' start date, Airflow starts a run for every tick since then as soon as the DAG is unpaused.

Dagshift writes \`catchup=False\` and no \`start_date\`, so unpausing starts nothing. The schedule's row has a bounded
\`airflow backfill create\` command for the gaps that you do want to fill. Unpause the DAG first, since the backfill of a
paused DAG never runs.

The choice \`catchup\` gives \`catchup=True\` from the \`cutover\` date.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    sales = dg.define_asset_job("sales", selection=[orders])
    nightly = dg.build_schedule_from_partitioned_job(sales)`),
  check: eachRow(["schedule"], reporting("warning", catchupNotes)),
};

import { keyFormatNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const partitionKeyFormat: Rule = {
  name: "partition-key-format",
  side: "dagster",
  severities: ["hint"],
  summary: "Time partitions, whose keys Airflow would spell differently.",
  explanation: `
Airflow's default key is \`2027-01-13T00:00:00\` where Dagster's is \`2027-01-13\`. Every path, table partition and query that
is made from a key would change with it.

Dagshift passes the definition's \`fmt\` as \`key_format\`, and never infers it from the cadence, since a custom
\`TimeWindowPartitionsDefinition\` can pair any cron with any format. A mapper downstream needs the same \`input_format\`, or
its DAG never runs.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...`),
  check: eachRow(["asset", "job"], reporting("hint", keyFormatNotes)),
};

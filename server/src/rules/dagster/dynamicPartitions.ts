import { dynamicNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachBody, reporting } from "./rows";

export const dynamicPartitions: Rule = {
  name: "dynamic-partitions",
  side: "dagster",
  severities: ["information"],
  summary: "Dynamic partitions, and code that adds keys to them.",
  explanation: `
The DAG gets \`PartitionedAtRuntime()\`, each run names its key, and the task passes it to \`add_partitions\` so that
consumers see a keyed event. This needs Airflow 3.3.

Dagster keeps a list of keys apart from any run, and a condition can react to a key being added. Airflow knows a key
only from an event. So whatever adds a key must also request its run. If a key stands for "a file has arrived", an
\`AssetWatcher\` or a posted event with a \`partition_key\` may be the simpler design.`,
  example: exampleOf(`
    customers = dg.DynamicPartitionsDefinition(name="customers")

    @dg.asset(partitions_def=customers)
    def invoices(): ...`),
  check: eachBody(["schedule", "sensor", "asset", "job"], reporting("information", dynamicNotes)),
};

import { staticNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const staticPartitions: Rule = {
  name: "static-partitions",
  side: "dagster",
  severities: ["information"],
  summary: "Static partitions.",
  explanation: `
Where every key is run together, by a schedule or by hand, the keys become mapped tasks within one run. Where a sensor or
a schedule function asks for keys singly, each request is a run for that key. A consumer with the same keys follows them
one by one.

To run a single key by hand, trigger the DAG with \`partition_key\` in its conf. For a few keys that never change,
a DAG for each key is an alternative to write by hand.`,
  example: exampleOf(`
    regions = dg.StaticPartitionsDefinition(["us", "eu"])

    @dg.asset(partitions_def=regions)
    def sales(): ...`),
  check: eachRow(["asset", "job"], reporting("information", staticNotes)),
};

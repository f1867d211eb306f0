import { mappingNotes } from "../../plan/deltas/mappings";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const partitionMapping: Rule = {
  name: "partition-mapping",
  side: "dagster",
  severities: ["information", "warning"],
  summary: "A dep whose partitions do not map one to one, whether or not a mapping is written.",
  explanation: `
A mapping decides two things: which upstream keys a task loads, and which key an upstream event should run. Dagshift
keeps the first in the task. For the second:

| Dagster | Airflow |
| --- | --- |
| Finer to coarser, such as hours to days | A generated mapper, and a guard until all are there. The choice \`rollup\` gives \`RollupMapper\` with \`WaitForAll\`, which does not rerun when an hour is redone |
| Coarser to finer | \`FanOutMapper\`, or a generated mapper where clocks change |
| Offsets, \`StaticPartitionMapping\` | A generated mapper, registered in a plugin |
| \`Last\`, \`Specific\`, \`All\` | The task reads those keys, and an update runs the latest key |

Three common recipes do not work, and are warnings here. \`FixedKeyMapper\` is no lookup table: it sends every key to one
constant. \`AllowedKeyMapper\` only filters. A \`BACKWARD\` window does not give "yesterday and today": as a rollup it never
fires, and as a fan-out it points the wrong way.

Waiting for all upstream keys comes from the condition and not from the mapping, and \`MinimumCount\` has no counterpart in
Dagster, so it is never introduced.`,
  example: exampleOf(`
    hourly = dg.HourlyPartitionsDefinition(start_date="2024-01-01-00:00")
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=hourly)
    def clicks(): ...

    @dg.asset(partitions_def=daily, deps=[clicks])
    def visits(): ...`),
  check: eachRow(["asset"], reporting("information", mappingNotes)),
};

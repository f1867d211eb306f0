import { versionNotes } from "../../plan/deltas/ticks";
import { runtimeKeyNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const needsNewerAirflow: Rule = {
  name: "needs-newer-airflow",
  side: "dagster",
  severities: ["warning"],
  summary: "A translation that needs more than the target version of Airflow has.",
  explanation: `
| Version | Brings |
| --- | --- |
| 3.2 | Partition keys, \`CronPartitionTimetable\`, \`PartitionedAssetTimetable\` |
| 3.3 | Keys that a task sets at run time, rollups and fan-outs |

Below 3.2, Dagshift uses \`CronDataIntervalTimetable\` and makes each key from the start of the data interval. A bare cron
string will not do, although it is often suggested: in Airflow 3 its interval is empty. Where intervals do not give
Dagster's keys, the tasks work the key out from the tick. Events then carry no key, so a consumer fills its latest one.

If you can, raise \`airflow-version\` before you migrate.`,
  example: exampleOf(
    `
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(): ...

    sales = dg.define_asset_job("sales", selection=[orders])
    nightly = dg.build_schedule_from_partitioned_job(sales)`,
    'airflow-version = "3.1"',
  ),
  check: eachRow(
    ["schedule", "sensor", "asset", ...CONDITION_ROWS],
    reporting("warning", (row, scene) => [...versionNotes(row, scene), ...runtimeKeyNotes(row, scene)]),
  ),
};

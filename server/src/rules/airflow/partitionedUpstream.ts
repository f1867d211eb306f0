import { awaitedBy } from "../../airflow/conditions";
import { hasFeature } from "../../airflow/versions";
import type { Rule } from "../types";
import { conditionSource, scheduleFix } from "./fixes/assets";
import { airflowName } from "./fixes/fix";
import { ignoredEvents } from "./ignoredEvents";
import { OtherSources } from "./otherSources";
import { example } from "./shared";

export const partitionedUpstream: Rule = {
  name: "partitioned-upstream",
  side: "airflow",
  severities: ["error", "warning"],
  summary: "A plain asset schedule waits on events that carry a partition key.",
  explanation: `Airflow hands keyed events only to \`PartitionedAssetTimetable\`. Any other DAG never sees them, and nothing is logged. A run
with a key stamps it on all of its outlets, so the same happens further down a chain. It is an error if the DAG can never
run, and a warning if its clock or its other assets still start it.

\`PartitionedAssetTimetable\` runs once for each key. A DAG that rebuilds everything should instead follow a relay: a keyed DAG
that starts an unkeyed one with \`TriggerDagRunOperator\`.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, CronPartitionTimetable, dag, task

ORDERS = Asset("orders")


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1))
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])()


@dag(schedule=[ORDERS])
def report():
    task(lambda: None, task_id="read")()


load()
report()
`,
    },
    ["dag, task", "PartitionedAssetTimetable, dag, task"],
    ["schedule=[ORDERS]", "schedule=PartitionedAssetTimetable(assets=ORDERS)"],
  ),
  *check(analysis) {
    const others = new OtherSources(analysis);
    for (const dag of analysis.airflow.dags) {
      const { schedule, release } = dag;
      if (schedule.kind !== "assets" && schedule.kind !== "time-or-assets") continue;
      const found = ignoredEvents(analysis, dag, others);
      if (!found) continue;
      const { finding, uses, names, isDead } = found;
      const isAllKeyed =
        schedule.kind === "assets" &&
        uses.length === awaitedBy(schedule).length &&
        hasFeature(release, "partition-keys");
      const fixes = scheduleFix(
        analysis,
        dag,
        "Run once for each key, with PartitionedAssetTimetable",
        (site) =>
          `${airflowName(site.file, "PartitionedAssetTimetable", release)}(assets=${conditionSource(site, schedule.assets)})`,
      );
      const effect = isDead ? `${dag.id} never runs` : `they never start ${dag.id}`;
      yield {
        ...finding,
        message: `The events of ${names} carry a partition key, and a plain asset schedule ignores such events: ${effect}.`,
        fixes: isAllKeyed ? fixes : [],
      };
    }
  },
};

import { awaitedBy } from "../../airflow/conditions";
import type { Rule } from "../types";
import { conditionSource, isEditable, scheduleFix, scheduleSite } from "./fixes/assets";
import { fix } from "./fixes/fix";
import { contains } from "./fixes/nodes";
import { ignoredEvents } from "./ignoredEvents";
import { OtherSources } from "./otherSources";
import { example } from "./shared";

export const mixedPartitionUpstreams: Rule = {
  name: "mixed-partition-upstreams",
  side: "airflow",
  severities: ["error", "warning"],
  summary: "`PartitionedAssetTimetable` waits on an asset whose events carry no key.",
  explanation: `The timetable ignores events without a key. Joined by \`&\`, the DAG never runs, which is an error; each key of the other
assets then waits for ever, and once 500 are waiting no partitioned DAG of the installation is started. Joined by \`|\`, the
unkeyed asset just never starts it.

Schedule on one kind. Read the other as an inlet, or guard on it.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, CronPartitionTimetable, PartitionedAssetTimetable, dag, task

ORDERS, RATES = Asset("orders"), Asset("rates")


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1))
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])()


@dag(schedule=PartitionedAssetTimetable(assets=ORDERS & RATES))
def report():
    task(lambda: None, task_id="read")()


@dag(schedule="0 5 * * *")
def fetch():
    task(lambda: None, task_id="write", outlets=[RATES])()


load()
fetch()
report()
`,
    },
    ["ORDERS & RATES", "ORDERS"],
  ),
  *check(analysis) {
    const others = new OtherSources(analysis);
    for (const dag of analysis.airflow.dags) {
      const { schedule } = dag;
      const found = schedule.kind === "keyed-assets" && ignoredEvents(analysis, dag, others);
      if (!found) continue;
      const { finding, uses, names, isDead } = found;
      const effect = isDead ? `${dag.id} never runs` : `they never start ${dag.id}`;
      const isAllUnkeyed = uses.length === awaitedBy(schedule).length;
      const stall = isDead && !isAllUnkeyed ? " Once 500 keys are waiting, every partitioned DAG stalls." : "";
      const written = schedule.origin.arguments.get("assets")?.span;
      const narrowed =
        written && contains(dag.origin.call, written) && isEditable(analysis, dag)
          ? [
              fix(`Schedule on the keyed assets alone, without ${names}`, (editor) => {
                const file = editor.at(written);
                file.replace(written, conditionSource(scheduleSite(analysis, file, dag), schedule.assets, uses));
              }),
            ]
          : [];
      const plain = scheduleFix(analysis, dag, "Use a plain asset schedule", (site) =>
        conditionSource(site, schedule.assets),
      );
      yield {
        ...finding,
        message: `The events of ${names} carry no partition key, and PartitionedAssetTimetable ignores such events: ${effect}.${stall}`,
        fixes: isAllUnkeyed ? plain : narrowed,
      };
    }
  },
};

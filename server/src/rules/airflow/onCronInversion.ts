import type { Rule } from "../types";
import { differenceFindings, example } from "./shared";

export const onCronInversion: Rule = {
  name: "on-cron-inversion",
  side: "airflow",
  severities: ["warning"],
  summary: "A DAG for an `on_cron` asset runs without waiting for its upstreams.",
  explanation: `Dagster runs such an asset once the tick has passed **and** every upstream has updated since. A cron alone runs on stale
inputs. \`AssetOrTimeSchedule\` runs on the tick **or** on the updates, so it does both.

Keep the cron, and lead the DAG with a sensor in \`reschedule\` mode that has the upstreams as inlets, compares their events
with the run's tick, and gives up before the next tick. An \`ExternalTaskSensor\` on each producer counts too.`,
  example: example(
    {
      "definitions.py": `import dagster as dg


@dg.asset
def orders(): ...


@dg.asset
def rates(): ...


@dg.asset(deps=[orders, rates], automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
def report(): ...


defs = dg.Definitions(assets=[orders, rates, report])
`,
      "dags/report.py": `from airflow.sdk import Asset, dag, task

ORDERS, RATES, REPORT = (Asset(name, f"dagster://assets/{name}") for name in ("orders", "rates", "report"))


@task(outlets=[REPORT])
def build(): ...


@dag(schedule="0 6 * * *")
def report():
    build()


report()
`,
    },
    [
      `    build()
`,
      `    @task.sensor(inlets=[ORDERS, RATES], mode="reschedule", timeout=23 * 3600, soft_fail=True)
    def deps_updated(*, dag_run=None, inlet_events=None):
        since = dag_run.run_after.isoformat()
        return all(len(inlet_events[asset].after(since)) > 0 for asset in [ORDERS, RATES])

    deps_updated() >> build()
`,
    ],
  ),
  check: (analysis) => differenceFindings(analysis, "on-cron-inversion"),
};

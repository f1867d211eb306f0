import type { Rule } from "../types";
import { differenceFindings, example } from "./shared";

export const eagerIsAny: Rule = {
  name: "eager-is-any",
  side: "airflow",
  severities: ["warning"],
  summary: "A DAG for an `eager()` asset waits for all of its upstreams.",
  explanation: `A list in \`schedule=\` means the same as \`&\`: the DAG runs only once every asset has updated. Dagster runs when any one has,
so an upstream that rarely changes now holds back all the others.

Join the assets with \`|\`, and set \`max_active_runs=1\` so that a burst of updates makes one more run.`,
  example: example(
    {
      "definitions.py": `import dagster as dg


@dg.asset
def orders(): ...


@dg.asset
def rates(): ...


@dg.asset(deps=[orders, rates], automation_condition=dg.AutomationCondition.eager())
def report(): ...


defs = dg.Definitions(assets=[orders, rates, report])
`,
      "dags/report.py": `from airflow.sdk import Asset, dag, task

ORDERS, RATES, REPORT = (Asset(name, f"dagster://assets/{name}") for name in ("orders", "rates", "report"))


@task(outlets=[REPORT])
def build(): ...


@dag(schedule=[ORDERS, RATES], max_active_runs=1)
def report():
    build()


report()
`,
    },
    ["[ORDERS, RATES]", "ORDERS | RATES"],
  ),
  check: (analysis) => differenceFindings(analysis, "eager-is-any"),
};

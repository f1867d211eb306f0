import type { AirflowDag, AirflowProject } from "../../airflow/model";
import type { Span } from "../../python/syntax/span";
import type { Rule } from "../types";
import { ASSET_ARGUMENTS, CONTEXT_KEY, spellOutFixes } from "./fixes/assetDecorator";
import { keywordOf } from "./fixes/nodes";
import { example } from "./shared";

export const assetDecoratorMisuse: Rule = {
  name: "asset-decorator-misuse",
  side: "airflow",
  severities: ["error"],
  summary: "`@asset` is given an argument that it rejects, or a parameter that it takes for an asset.",
  explanation: `\`@asset\` accepts few of a DAG's arguments and none of a task's, and raises on the rest. Every parameter of its function other
than \`self\`, \`context\` and \`outlet_events\` is looked up as an asset, so \`dag_run\` imports cleanly and fails when it runs.

Write the DAG and the task out, with \`@dag\` and \`@task(outlets=[...])\`.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import asset


@asset(schedule="@daily", retries=2)
def orders(dag_run):
    print(dag_run.run_after)
`,
    },
    [
      `import asset
`,
      `import Asset, dag, task

ORDERS = Asset("orders")
`,
    ],
    ['@asset(schedule="@daily", retries=2)', "@task(outlets=[ORDERS], retries=2)"],
    [
      `run_after)
`,
      `run_after)


@dag(dag_id="orders", schedule="@daily")
def orders_dag():
    orders()


orders_dag()
`,
    ],
  ),
  *check({ airflow }) {
    for (const dag of airflow.dags) {
      if (!dag.origin.api.startsWith("asset")) continue;
      for (const [span, message] of misuses(airflow, dag)) {
        yield { severity: "error", span, message, subjects: [dag.id], fixes: spellOutFixes(dag) };
      }
    }
  },
};

const DAG_ARGUMENTS =
  "schedule is_paused_upon_creation dag_id dag_display_name description params on_success_callback on_failure_callback access_control owner_links tags";

function* misuses(project: AirflowProject, { origin, fn, tasks }: AirflowDag): Iterable<[Span, string]> {
  const { api, call } = origin;
  const accepted = [...DAG_ARGUMENTS.split(" "), ...(api === "asset" ? ASSET_ARGUMENTS : ["outlets"])];
  for (const [name, { span }] of origin.arguments) {
    if (!accepted.includes(name))
      yield [keywordOf(call, name)?.argSpan ?? span, `@${api} does not take ${name}, so this file fails to import.`];
  }
  if (!origin.arguments.has("schedule") && !origin.doubt)
    yield [call, `@${api} needs a schedule, even if it is None, so this file fails to import.`];
  if (!fn) return;
  if (!fn.scope.isModule && !fn.attributes.has("__qualname__"))
    yield [origin.name, `@${api} refuses a nested function, so this file fails to import.`];
  // Under `@task` the parameters are a task's.
  if (tasks[0]?.origin.api !== api) return;
  for (const { name, nameSpan, category, default: fallback } of fn.node.params) {
    if (category.startsWith("var"))
      yield [nameSpan, `@${api} refuses * and ** parameters, so this file fails to import.`];
    else if (
      !fallback &&
      name !== "outlet_events" &&
      CONTEXT_KEY.test(name) &&
      !project.assetOf({ kind: "ref", name })
    ) {
      yield [
        nameSpan,
        `@${api} looks ${name} up as an asset, and the task fails because there is none. Take context, and read context["${name}"].`,
      ];
    }
  }
}

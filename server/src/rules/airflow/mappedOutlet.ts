import { labelOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowTask } from "../../airflow/model";
import { mentions, taskCode } from "../../airflow/tasks/code";
import { pyString } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { listOf } from "../../plan/words";
import { textOf } from "../../python/syntax/span";
import type { Fix, Rule } from "../types";
import { airflowName, fix, makesOnlyOne } from "./fixes/fix";
import { keywordOf, nodesAround } from "./fixes/nodes";
import { example, isTranslatedStep, oncePerPlace, outletsSpan, tasksIn } from "./shared";

export const mappedOutlet: Rule = {
  name: "mapped-outlet",
  side: "airflow",
  severities: ["information"],
  summary: "A mapped task has outlets.",
  explanation: `Each instance that succeeds is an event of its own. Consumers start after the first, while the rest are still running, run
again for the others, and run even if some fail.

Put the outlet on one task that follows them all.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@task(outlets=[ORDERS])
def write(region): ...


@dag(schedule="@daily")
def load():
    write.expand(region=["eu", "us"])


load()
`,
    },
    ["@task(outlets=[ORDERS])", "@task"],
    ['"us"])', '"us"]) >> EmptyOperator(task_id="write_done", outlets=[ORDERS])'],
    [
      "from airflow.sdk",
      `from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk`,
    ],
  ),
  check: oncePerPlace(function* (analysis) {
    for (const [dag, task] of tasksIn(analysis)) {
      const outlets = task.outlets.filter(({ target }) => target.kind !== "alias");
      if (!task.mappedAt || outlets.length === 0 || isTranslatedStep(task)) continue;
      // An event for each instance is the point when each has a key of its own.
      if (mentions(taskCode(task), "add_partitions")) continue;
      yield {
        severity: "information",
        span: outletsSpan(task),
        subjects: [dag.id],
        message: `${task.id} is mapped, so each instance updates ${listOf(outlets.map(({ target }) => labelOf(target)))}, and consumers start before the rest have finished.`,
        related: [{ span: task.mappedAt, message: "It is mapped here" }],
        fixes: collectFixes(analysis, dag, task),
      };
    }
  }),
};

function collectFixes({ airflow }: Analysis, { release }: AirflowDag, { id, origin, placedAt }: AirflowTask): Fix[] {
  const keyword = keywordOf(origin.call, "outlets");
  if (!keyword || !makesOnlyOne(airflow, origin.call) || placedAt.unit.file !== origin.call.unit.file) return [];
  const [parent] = /\.expand(_kwargs)?\s*\(/.test(textOf(placedAt)) ? nodesAround(placedAt) : [];
  const variable = parent?.kind === "Assign" && parent.targets[0]?.kind === "Name" ? parent.targets[0].id : undefined;
  const isChained = parent?.kind === "Expr" || (parent?.kind === "BinOp" && parent.op === ">>");
  if (!parent || (!variable && !isChained)) return [];
  return [
    fix("Move the outlet to a collecting task", (editor) => {
      const file = editor.at(placedAt);
      const taskId = pyString(`${id.split(".").at(-1)}_done`);
      const collector = `${airflowName(file, "EmptyOperator", release)}(task_id=${taskId}, outlets=${textOf(keyword.value)})`;
      file.removeItem(keyword);
      if (variable) file.insertAfter(parent, `${variable} >> ${collector}`);
      else file.append(placedAt, ` >> ${collector}`);
    }),
  ];
}

import { labelOf } from "../../airflow/conditions";
import { ancestorsOf, codeOf } from "../../airflow/tasks/code";
import { isLogging } from "../../airflow/tasks/dateReads";
import { listOf } from "../../plan/words";
import type { Expression, Statement } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import type { FunctionValue } from "../../python/values";
import type { Rule } from "../types";
import { airflowName, fix } from "./fixes/fix";
import { example, isTranslatedStep, oncePerPlace, tasksIn } from "./shared";

export const outletOnEmptyRun: Rule = {
  name: "outlet-on-empty-run",
  side: "airflow",
  severities: ["information"],
  summary: "A task with outlets returns normally when it has no data.",
  explanation: `An outlet is updated whenever its task succeeds, so every consumer wakes up and processes the old data again.

Raise \`AirflowSkipException\`: a skipped task updates nothing. If having no data is never right, raise an error.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@task(outlets=[ORDERS])
def write(rows=()):
    if not rows:
        return
    print(rows)


@dag(schedule="@daily")
def load():
    write()


load()
`,
    },
    [
      `        return
`,
      `        raise AirflowSkipException("No data")
`,
    ],
    [
      `dag, task
`,
      `dag, task
from airflow.sdk.exceptions import AirflowSkipException
`,
    ],
  ),
  check: oncePerPlace(function* (analysis) {
    for (const [dag, task] of tasksIn(analysis)) {
      const { fn } = task;
      const outlets = task.outlets.filter(({ target }) => target.kind !== "alias");
      if (!fn || outlets.length === 0 || isTranslatedStep(task)) continue;
      const code = codeOf(fn);
      for (const node of code.nodes) {
        const exit = node.kind === "If" && testsEmptiness(node.test, fn) ? quietExit(node.body) : undefined;
        if (!exit || ancestorsOf(code, node).some(({ kind }) => /^(FunctionDef|For|While)$/.test(kind))) continue;
        yield {
          severity: "information",
          span: exit,
          subjects: [dag.id],
          message: `With no data ${task.id} still succeeds, and so announces an update of ${listOf(outlets.map(({ target }) => labelOf(target)))}.`,
          fixes: [
            fix("Skip the task instead", (editor) => {
              const file = editor.at(exit);
              file.replace(exit, `raise ${airflowName(file, "AirflowSkipException", dag.release)}("No data")`);
            }),
          ],
        };
      }
    }
  }),
};

const EMPTY =
  /^(?:not (?:len\()?([\w.]+)\)?|(?:len\()?([\w.]+)\)? (?:== 0|< 1)|([\w.]+)\.(?:empty|is_empty\(\))|([\w.]+) is None)$/;
const FLAG = /(^|[._])(is|has|should|do|use|enabled?|force|dry|run|ok|success|debug)(_|$)/i;

function testsEmptiness(test: Expression, fn: FunctionValue): boolean {
  if (test.kind === "BoolOp") return test.op === "or" && test.values.some((value) => testsEmptiness(value, fn));
  const subject = EMPTY.exec(textOf(test))?.slice(1).find(Boolean);
  return subject !== undefined && !FLAG.test(subject) && typeof fn.defaults.get(subject) !== "boolean";
}

/** A `return` of nothing much, with at most logging before it. */
function quietExit(body: readonly Statement[]): Statement | undefined {
  const last = body.at(-1);
  const onlyLogs = body.slice(0, -1).every((statement) => statement.kind === "Expr" && isLogging(statement.value));
  const returnsNothing =
    last?.kind === "Return" &&
    (!last.value || last.value.kind === "Constant" || /^(\[\]|\{\})$/.test(textOf(last.value)));
  return onlyLogs && returnsNothing ? last : undefined;
}

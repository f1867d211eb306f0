import { labelOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowTask } from "../../airflow/model";
import { isOperator } from "../../airflow/tasks/code";
import { alwaysRuns, isSensor, wordsOf, wordsOfId, WRITES } from "../../airflow/tasks/gates";
import { inDependencyOrder, perObject } from "../../collections";
import type { Analysis } from "../../plan/analysis";
import { listOf } from "../../plan/words";
import { textOf } from "../../python/syntax/span";
import type { Fix, Rule } from "../types";
import { keywordOf } from "./fixes/nodes";
import { fix, makesOnlyOne } from "./fixes/fix";
import { example, isTranslatedStep, MAX_RELATED, oncePerPlace, outletsSpan, tasksIn } from "./shared";

export const outletOnNotification: Rule = {
  name: "outlet-on-notification",
  side: "airflow",
  severities: ["warning"],
  summary: "An outlet is on a task that notifies, cleans up or does nothing.",
  explanation: `The event then says that a message was sent, not that data was written. If the message fails, consumers miss good data; with
a lenient trigger rule they run on none.

Put the outlet on the last task that writes. An empty task that joins several writers, follows a mapped one, or stands
behind a branch is the right place, and is left alone.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@task
def write(): ...


@task(outlets=[ORDERS])
def notify(): ...


@dag(schedule="@daily")
def load():
    write() >> notify()


load()
`,
    },
    [
      `@task(outlets=[ORDERS])
`,
      `@task
`,
    ],
    [
      `@task
def write`,
      `@task(outlets=[ORDERS])
def write`,
    ],
  ),
  check: oncePerPlace(function* (analysis) {
    for (const [dag, task] of tasksIn(analysis)) {
      const role = task.outlets.length > 0 && !isTranslatedStep(task) ? roleOf(task) : undefined;
      if (!role) continue;
      const writers = writersIn(dag).get(task) ?? [];
      const [writer, other] = writers;
      if (!writer || (role === "does nothing" && isJoin(task, writers))) continue;
      const assets = listOf(task.outlets.map(({ target }) => labelOf(target)));
      yield {
        severity: "warning",
        span: outletsSpan(task),
        subjects: [dag.id],
        message: `${task.id} ${role}, so its success says nothing of ${assets}. Put the outlet on ${other ? "the last task that writes" : writer.id}.`,
        related: writers.map(({ id, origin }) => ({ span: origin.name, message: `${id} runs before it` })),
        fixes: other ? [] : moveFixes(analysis, task, writer),
      };
    }
  }),
};

const MESSENGER =
  /^(Slack|Email|Smtp|Telegram|Discord|MSTeams|Pagerduty|Opsgenie|Dingding|SnsPublish|Apprise)\w*Operator$/i;
const NOTIFIES =
  /^(notify|send (\w+ )?(slack|e?mail|alerts?|notifications?))\b|^(\w+ )?(notify|notification)$|^(slack|email) (alert|message)$/;
/** What is cleaned up must be scratch, or go unsaid: `cleanup_addresses` writes data. */
const CLEANS_UP =
  /^clean ?up( task| step)?$|^tear ?down\b|^(clean ?up|remove|delete|drop) (temp|tmp|temporary|scratch)\b/;

function roleOf(task: AirflowTask): string | undefined {
  if (isOperator(task, /^(Empty|Dummy)Operator$/)) return "does nothing";
  const words = wordsOfId(task);
  // An asset may be the notification itself.
  const assetWords = new Set(task.outlets.flatMap(({ target }) => wordsOf(labelOf(target)).split(" ")));
  if ([...assetWords].some((word) => /^(notif|alert|e?mail|slack|clean)/.test(word))) return undefined;
  if (isOperator(task, MESSENGER) || (NOTIFIES.test(words) && !WRITES.test(words))) return "only notifies";
  const isOfAsset = words.split(" ").some((word) => assetWords.has(word));
  return task.isTeardown || (CLEANS_UP.test(words) && !isOfAsset) ? "only cleans up" : undefined;
}

function isIdle(task: AirflowTask): boolean {
  return roleOf(task) !== undefined || isSensor(task) || isOperator(task, /Branch|ShortCircuit/);
}

/** For each task, the first few of the nearest earlier tasks that do some work. */
const writersIn = perObject(({ tasks }: AirflowDag) => {
  const writers = new Map<AirflowTask, AirflowTask[]>();
  const idle = new Set(tasks.filter(isIdle));
  for (const task of inDependencyOrder(tasks, ({ upstream }) => upstream).ordered) {
    const before = [...task.upstream].flatMap((each) => (idle.has(each) ? (writers.get(each) ?? []) : each));
    writers.set(task, [...new Set(before)].slice(0, MAX_RELATED));
  }
  return writers;
});

function isJoin(task: AirflowTask, writers: readonly AirflowTask[]): boolean {
  if (alwaysRuns(task)) return false;
  const decides = (each: AirflowTask): boolean => isSensor(each) || isOperator(each, /Branch|ShortCircuit|Check/);
  return writers.length > 1 || writers.some(({ mappedAt }) => mappedAt) || [...task.upstream].some(decides);
}

function moveFixes({ airflow }: Analysis, task: AirflowTask, writer: AirflowTask): Fix[] {
  const [from, to] = [task.origin.call, writer.origin.call];
  const [moved, own] = [keywordOf(from, "outlets"), keywordOf(to, "outlets")];
  const isMovable =
    makesOnlyOne(airflow, from) && makesOnlyOne(airflow, to) && from.unit.file === to.unit.file && !writer.mappedAt;
  if (!moved || !isMovable || (!own && writer.outlets.length > 0)) return [];
  return [
    fix(`Move the outlet to ${writer.id}`, (editor) => {
      editor.at(from).removeItem(moved);
      editor
        .at(to)
        .setKeyword(to, "outlets", own ? `[*${textOf(own.value)}, *${textOf(moved.value)}]` : textOf(moved.value));
    }),
  ];
}

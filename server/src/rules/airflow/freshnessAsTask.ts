import { awaitedBy, clockOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowTask } from "../../airflow/model";
import { tasksBefore } from "../../airflow/tasks/code";
import { alwaysRuns, checksStaleness, durationsIn } from "../../airflow/tasks/gates";
import { hasFeature } from "../../airflow/versions";
import { identifierFor } from "../../emit/python/identifiers";
import { pyString, pyTimedelta } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { assetsOf } from "../../plan/compare/behaviour";
import { placeIn } from "../../plan/compare/guards";
import type { AirflowAsset } from "../../plan/types";
import { SECOND } from "../../zones";
import type { Fix, Rule } from "../types";
import { assetSource } from "./fixes/assets";
import { statementsOf } from "./fixes/nodes";
import { airflowName, fix } from "./fixes/fix";
import { example, isTranslatedStep, oncePerPlace, tasksIn } from "./shared";

export const freshnessAsTask: Rule = {
  name: "freshness-as-task",
  side: "airflow",
  severities: ["warning"],
  summary: "A staleness check runs only after the asset that it checks has been updated.",
  explanation: `Such a check always finds the asset fresh. When the producer fails, is paused or is never started, which is what the check
is for, it does not run at all. A \`DeadlineAlert\` is no help either: it sees slow runs, never absent ones.

Put the check in a DAG on a clock of its own.`,
  example: example(
    {
      "dags/orders.py": `from datetime import datetime, timedelta, timezone

from airflow.sdk import Asset, dag, task

ORDERS = Asset("orders")


@task(inlets=[ORDERS])
def check(*, inlet_events=None):
    if datetime.now(timezone.utc) - inlet_events[ORDERS][-1].timestamp > timedelta(hours=26):
        raise RuntimeError("orders is stale")


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])() >> check()


load()
`,
    },
    [
      ` >> check()
`,
      `


@dag(schedule="@hourly")
def watchdog():
    check()
`,
    ],
    [
      `
load()
`,
      `
load()
watchdog()
`,
    ],
  ),
  check: oncePerPlace(function* (analysis) {
    const checks = [...tasksIn(analysis)].filter(([, task]) => !isTranslatedStep(task) && checksStaleness(task));
    const trapped = new Map(checks.map(([dag, task]) => [task, updatedFirst(analysis, dag, task)]));
    const watched = new Set(
      checks
        .filter(([dag, task]) => clockOf(dag.schedule) && !trapped.get(task))
        .flatMap(([, task]) => assetsOf(analysis.airflow, task.inlets).map(({ uri }) => uri)),
    );
    for (const [dag, task] of checks) {
      const asset = trapped.get(task);
      if (!asset || watched.has(asset.uri)) continue;
      yield {
        severity: "warning",
        span: placeIn(dag, task),
        subjects: [dag.id],
        message: `${task.id} runs only after ${asset.name} has been updated, so it cannot notice when ${asset.name} is not. Check it from a DAG on its own clock.`,
        fixes: watchdogFixes(analysis, dag, task, asset),
      };
    }
  }),
};

/** The asset that a check is about, if the check runs only once that has been updated. */
function updatedFirst({ airflow }: Analysis, { schedule }: AirflowDag, task: AirflowTask): AirflowAsset | undefined {
  const awaited =
    schedule.kind === "time-or-assets" || ("assets" in schedule && schedule.assets.kind === "any")
      ? []
      : awaitedBy(schedule);
  const earlier = alwaysRuns(task) ? [] : tasksBefore(task).flatMap(({ outlets }) => outlets);
  const updated = assetsOf(airflow, [...earlier, ...awaited]);
  const inlets = assetsOf(airflow, task.inlets);
  return inlets.length > 0 ? updated.find(({ uri }) => inlets.some((inlet) => inlet.uri === uri)) : updated[0];
}

function watchdogFixes(analysis: Analysis, dag: AirflowDag, task: AirflowTask, asset: AirflowAsset): Fix[] {
  const { release } = dag;
  const limit = Math.max(...durationsIn(task));
  const last = statementsOf(dag.origin.call.unit.file).at(-1);
  if (!last || limit <= 0 || !hasFeature(release, "event-filters")) return [];
  return [
    fix(`Add a watchdog DAG for ${asset.name}`, (editor) => {
      const file = editor.at(last);
      const source = assetSource({ analysis, file, span: last, release }, asset);
      const name = file.freshName(identifierFor(`${asset.name}_watchdog`));
      const now = `${file.module("pendulum")}.now("UTC")`;
      file.insertAfter(
        last,
        `

@${airflowName(file, "dag", release)}(schedule="*/15 * * * *", catchup=False, max_active_runs=1)
def ${name}():
    watched = ${source}

    @${airflowName(file, "task", release)}(inlets=[watched])
    def check(*, inlet_events=None):
        newest = list(inlet_events[watched].ascending(False).limit(1))
        if not newest or ${now} - newest[0].timestamp > ${pyTimedelta(limit / SECOND, file)}:
            raise RuntimeError(${pyString(`${asset.name} is stale`)})

    check()


${name}()`,
      );
    }),
  ];
}

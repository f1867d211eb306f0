import type { AirflowDag, AirflowProject, WorkspaceAsset } from "../../airflow/model";
import { leavesOf } from "../../airflow/origin";
import { taskCode, valueIn } from "../../airflow/tasks/code";
import { isSensor } from "../../airflow/tasks/gates";
import { type Producer, producersOf, runsHaveKeys } from "../../airflow/tasks/outletKeys";
import { getOrCreate } from "../../collections";
import { isGenerated } from "../../plan/compare/staleness";
import { duration } from "../../plan/words";
import { type CronSchedule, cronScheduleOf, take, ticks, ticksFrom } from "../../time";
import { HOUR, SECOND } from "../../zones";
import type { Rule } from "../types";
import { assetSource, scheduleFix } from "./fixes/assets";
import { example, followsDagster, MAX_RELATED } from "./shared";

export const cronOffset: Rule = {
  name: "cron-offset",
  side: "airflow",
  severities: ["information"],
  summary: "A DAG is timed shortly after the DAG whose output it reads.",
  explanation: `The gap is a guess at how long the producer takes. On the day that it takes longer, or fails, the consumer runs on the old
data and succeeds. A DAG reads an asset if it has it as an inlet, or names its URI in a task.

Schedule the consumer on the asset.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@dag(schedule="0 6 * * *")
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])()


@dag(schedule="30 6 * * *")
def report():
    task(lambda: None, task_id="read", inlets=[ORDERS])()


load()
report()
`,
    },
    ['"30 6 * * *"', "[ORDERS]"],
  ),
  *check(analysis) {
    const { airflow, comparison, now } = analysis;
    if (airflow.assets.size === 0) return;
    const closeProducers = new Map<string, Followed[]>();
    for (const dag of airflow.dags) {
      const own = cronOf(dag);
      if (!own || dag.tasks.some(isSensor) || isGenerated(dag) || followsDagster(analysis, dag)) continue;
      const followed = [...assetsReadBy(airflow, dag)].flatMap((asset) =>
        getOrCreate(closeProducers, `${spelling(own)} ${asset.uri}`, () => followedBy(own, asset, now)),
      );
      const [first] = followed;
      if (!first) continue;
      const assets = [...new Set(followed.map(({ asset }) => asset))];
      const isPlain = !runsHaveKeys(dag.schedule) && assets.every((asset) => comparison.keyingOf(asset) === "unkeyed");
      const write = scheduleFix(
        analysis,
        dag,
        "Schedule it on what it reads",
        (site) =>
          `[${assets
            .flatMap(({ declarations }) => declarations.slice(0, 1))
            .map((asset) => assetSource(site, asset))
            .join(", ")}]`,
      );
      yield {
        severity: "information",
        span: dag.scheduleSpan,
        subjects: [dag.id],
        message: `${dag.id} reads ${first.asset.uri} ${duration(first.lag / SECOND)} after ${first.producer.dag.id} starts, whether or not that has finished.`,
        related: followed.map(({ producer, asset }) => ({
          span: producer.span,
          message: `${producer.dag.id} updates ${asset.uri}`,
        })),
        fixes: isPlain ? write : [],
      };
    }
  },
};

const SHORTLY = 3 * HOUR;

function cronOf({ schedule }: AirflowDag): CronSchedule | undefined {
  return schedule.kind === "time" && schedule.timetable.kind !== "delta"
    ? cronScheduleOf(schedule.timetable)
    : undefined;
}

const spelling = ({ crons, timezone }: CronSchedule): string => `${crons.join()} ${timezone}`;

interface Followed {
  readonly asset: WorkspaceAsset;
  readonly producer: Producer;
  readonly lag: number;
}

/** The first few of an asset's producers that a cron follows closely. */
function followedBy(consumer: CronSchedule, asset: WorkspaceAsset, now: number): Followed[] {
  const lags = new Map<string, number>();
  const followed = producersOf(asset).flatMap((producer) => {
    const theirs = cronOf(producer.dag);
    const lag = theirs && getOrCreate(lags, spelling(theirs), () => lagBehind(consumer, theirs, now));
    return lag ? [{ asset, producer, lag }] : [];
  });
  return followed.slice(0, MAX_RELATED);
}

/** How long the consumer's ticks follow the producer's, if each of the next few does so closely; or else 0. */
function lagBehind(consumer: CronSchedule, producer: CronSchedule, now: number): number {
  const lags = take(ticksFrom("airflow", consumer, now), 5).map((at) => {
    const [before, next = Infinity] = [
      ticks("airflow", producer, { from: at - SHORTLY, to: at + 1 }).at(-1),
      ...take(ticksFrom("airflow", producer, at + 1), 1),
    ];
    return before !== undefined && at - before <= next - at ? at - before : 0;
  });
  return lags.includes(0) ? 0 : (lags[0] ?? 0);
}

function assetsReadBy(project: AirflowProject, dag: AirflowDag): Set<WorkspaceAsset> {
  const read = new Set(
    dag.tasks.flatMap(({ inlets }) => inlets.flatMap(({ target }) => project.assetOf(target) ?? [])),
  );
  for (const task of dag.tasks) {
    const passed = [...task.origin.arguments.values(), ...task.passed.values()]
      .flatMap((each) => leavesOf(each))
      .map(({ value }) => value);
    const written = taskCode(task).flatMap(({ fn, nodes }) =>
      nodes.map((node) =>
        node.kind === "Constant" ? node.value : node.kind === "Name" ? valueIn(fn, node) : undefined,
      ),
    );
    for (const text of [...passed, ...written]) {
      for (const [uri] of typeof text === "string" && text.includes("://")
        ? text.matchAll(/\b\w+:\/\/[^\s"']+/g)
        : []) {
        const parts = uri.split("/");
        const asset = parts
          .map((_, index) => project.assets.get(parts.slice(0, index + 1).join("/")))
          .findLast(Boolean);
        if (asset) read.add(asset);
      }
    }
  }
  for (const { target } of dag.tasks.flatMap(({ outlets }) => outlets)) {
    const own = project.assetOf(target);
    if (own) read.delete(own);
  }
  return read;
}

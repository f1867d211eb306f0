/** Each error on Airflow code that takes a scheduler to show: the code fails as written, and works after the fix. */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { analyse } from "../support/analyse";
import { dedent, writeProject } from "../support/project";
import { type Files, findingsOf, fixed } from "../unit/airflow/support";
import { LiveAirflow } from "./support/airflow";

const IMPORTS = `from datetime import datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, Asset, CronPartitionTimetable, PartitionedAssetTimetable, StartOfMonthMapper, asset, task

`;
const KEYED = `
  ORDERS = Asset("$orders")
  with DAG("$load", schedule=CronPartitionTimetable("0 0 1 1 *", timezone="UTC", key_format="%Y-%m-%d", run_immediately=timedelta(0))):
      EmptyOperator(task_id="write", outlets=[ORDERS])
`;
const consumer = (schedule: string) =>
  `with DAG("$report", schedule=${schedule}):\n    EmptyOperator(task_id="read")\n`;

/** `$` stands for a prefix, which keeps the rules, and the code before and after each fix, apart. */
const CODE: Record<string, string[][]> = {
  "partitioned-upstream": [[KEYED, consumer("[ORDERS]")]],
  "mixed-partition-upstreams": [
    [
      KEYED,
      `
      RATES = Asset("$rates")
      with DAG("$fetch", schedule=None):
          EmptyOperator(task_id="write", outlets=[RATES])
      `,
      consumer("PartitionedAssetTimetable(assets=ORDERS & RATES)"),
    ],
  ],
  "mapper-format-mismatch": [
    [KEYED, consumer("PartitionedAssetTimetable(assets=ORDERS, default_partition_mapper=StartOfMonthMapper())")],
  ],
  "asset-conflict": [
    [
      `
      with DAG("$raw", schedule=None):
          task(lambda: None, task_id="write", outlets=[Asset(name="$orders", uri="s3://$raw/orders")])()
      with DAG("$clean", schedule=None):
          task(lambda: None, task_id="write", outlets=[Asset(name="$orders", uri="s3://$clean/orders")])()
      `,
    ],
  ],
  "missing-logical-date": [
    [
      `
      with DAG("$report", schedule=[Asset("$orders")]):

          @task
          def template(day):
              datetime.strptime(day, "%Y-%m-%d")

          @task
          def parameter(logical_date):
              logical_date.subtract(days=1)

          @task
          def item(**context):
              datetime.strptime(context["ds_nodash"], "%Y%m%d")

          template("{{ ds }}"), parameter(), item()
      `,
    ],
  ],
  "asset-decorator-misuse": [["@asset(schedule=None)\ndef $orders(dag_run):\n    print(dag_run.run_after)\n"]],
  "external-task-sensor": [
    ['with DAG("$load", schedule="0 0 * * *", start_date=datetime(2024, 1, 1)):\n    EmptyOperator(task_id="write")\n'],
    [
      `
      with DAG("$report", schedule="30 0 * * *", start_date=datetime(2024, 1, 1)):
          wait = ExternalTaskSensor(task_id="wait", external_dag_id="$load", external_task_id="write", poke_interval=2, timeout=8)
          wait >> EmptyOperator(task_id="read")
      `,
    ],
  ],
};

const STAGES = ["before", "after"] as const;
const prefixOf = (rule: string, stage: string) => `${rule.replaceAll("-", "_")}_${stage}_`;

async function filesOf(rule: string, stage: string): Promise<Files> {
  const prefix = prefixOf(rule, stage);
  const files = Object.fromEntries(
    CODE[rule].map((parts, index) => [
      `dags/${prefix}${index}.py`,
      (IMPORTS + parts.map(dedent).join("\n")).replaceAll("$", prefix),
    ]),
  );
  assert.equal(findingsOf(await analyse(files), rule)[0]?.severity, "error", rule);
  return stage === "before" ? files : fixed(files, rule);
}

describe("errors on Airflow code, on a real scheduler", () => {
  let airflow: LiveAirflow;
  const outcomes = new Map<string, Promise<{ before: unknown; after: unknown }>>();

  /** Starts the producers, and gives the keys of the consumer's runs once the fixed one has had time to run. */
  const consumerKeys =
    (rule: string, producers: Record<string, string | undefined>) => async (id: (name: string) => string) => {
      await airflow.unpause(id("report"), ...Object.keys(producers).map(id));
      for (const [name, key] of Object.entries(producers))
        assert.equal((await airflow.runByHand(id(name), { key })).state, "success");
      await airflow.finished(`${prefixOf(rule, "after")}report`);
      await sleep(8000);
      return (await airflow.runs(id("report"))).map(({ key }) => key);
    };

  const SCENARIOS: Record<string, (id: (name: string) => string) => Promise<unknown>> = {
    "partitioned-upstream": consumerKeys("partitioned-upstream", { load: "2026-01-01" }),
    "mixed-partition-upstreams": consumerKeys("mixed-partition-upstreams", { fetch: undefined, load: "2026-01-01" }),
    "mapper-format-mismatch": consumerKeys("mapper-format-mismatch", { load: "2026-01-01" }),
    async "asset-conflict"(id) {
      await airflow.unpause(id("raw"), id("clean"));
      const runs = await Promise.all([airflow.runByHand(id("raw")), airflow.runByHand(id("clean"))]);
      return runs.map(({ state }) => state).sort();
    },
    async "missing-logical-date"(id) {
      await airflow.unpause(id("report"));
      await airflow.emit(id("orders"));
      return Object.values((await airflow.finished(id("report")))[0].tasks);
    },
    async "asset-decorator-misuse"(id) {
      await airflow.unpause(id("orders"));
      return (await airflow.runByHand(id("orders"))).state;
    },
    async "external-task-sensor"(id) {
      await airflow.unpause(id("report"));
      await airflow.unpause(id("load"));
      assert.equal((await airflow.finished(id("load")))[0].state, "success");
      return (await airflow.finished(id("report")))[0].state;
    },
  };

  before(async () => {
    const files: Files = {};
    for (const rule of Object.keys(CODE)) for (const stage of STAGES) Object.assign(files, await filesOf(rule, stage));
    const folder = writeProject(files);
    airflow = await LiveAirflow.start(folder, { dagIds: (await analyse(folder)).airflow.dags.map(({ id }) => id) });
    for (const [rule, scenario] of Object.entries(SCENARIOS)) {
      const both = Promise.all(STAGES.map((stage) => scenario((name) => prefixOf(rule, stage) + name)));
      outcomes.set(
        rule,
        both.then(([before, after]) => ({ before, after })),
      );
    }
    await Promise.allSettled(outcomes.values());
  });

  after(() => airflow?.stop());

  const EXPECTED = {
    "partitioned-upstream": { before: [], after: ["2026-01-01"] },
    "mixed-partition-upstreams": { before: [], after: ["2026-01-01"] },
    "mapper-format-mismatch": { before: [], after: ["2026-01"] },
    "asset-conflict": { before: ["failed", "success"], after: ["success", "success"] },
    "missing-logical-date": { before: ["failed", "failed", "failed"], after: ["success", "success", "success"] },
    "asset-decorator-misuse": { before: "failed", after: "success" },
    "external-task-sensor": { before: "failed", after: "success" },
  };
  for (const [rule, expected] of Object.entries(EXPECTED)) {
    it(`${rule} fails before its fix, and works after`, async () =>
      assert.deepEqual(await outcomes.get(rule), expected));
  }
});

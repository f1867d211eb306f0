import assert from "node:assert/strict";
import { analyse, openProject } from "../../support/analyse";
import { dedent } from "../../support/project";
import { SOURCE } from "./source";
import { fixed } from "./support";

const HEAD = `from datetime import datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.providers.standard.sensors.filesystem import FileSensor
from airflow.sdk import *
from airflow.sdk.exceptions import AirflowSkipException

def of(key):
    return Asset(key, "dagster://assets/" + key)

def step(key):
    return task(lambda: None, task_id=key, outlets=[of(key)])()

`;
const project = (code: string) => ({ "definitions.py": SOURCE, "dags/mine.py": HEAD + dedent(code) });

const SALES = 'CronPartitionTimetable("0 3 * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d")';
const LONDON = 'CronTriggerTimetable("0 6 * * *", timezone="Europe/London")';
const dag = (id: string, schedule: string, ...lines: string[]) =>
  `with DAG("${id}", schedule=${schedule}):\n${lines.map((line) => dedent(line).trimEnd().replace(/^/gm, "    ")).join("\n")}\n`;
const sales = (schedule: string) => dag("mine", schedule, 'step("orders") >> step("revenue")');
const guard = (decorator: string, test: string, deps = '[of("rates"), of("fees")]') => `
  DEPS = ${deps}
  @${decorator}(inlets=DEPS)
  def ready(dag_run=None, inlet_events=None):
      return ${test}
  ready() >> step("report")`;
const SINCE = "(len(inlet_events[a].after(dag_run.run_after.isoformat())) for a in DEPS)";
const watchdog = (hours: number) => `
  @task(inlets=[of("rates")])
  def check(inlet_events=None):
      if datetime.now() - inlet_events[of("rates")][-1].timestamp > timedelta(hours=${hours}):
          raise RuntimeError("old")
  check()`;

/** The row, the hand-written DAGs, and "matches" or the difference. */
const CASES: [title: string, row: string, code: string, expected: string | RegExp][] = [
  ["another id, by its assets", "schedule sales_schedule", sales(SALES), "matches"],
  [
    "another spelling of the cron",
    "schedule billing_schedule",
    dag("mine", '"0 4 * * MON-FRI"', 'step("fees")'),
    "matches",
  ],
  [
    "a zone from the start date",
    "schedule fx_schedule",
    `import pendulum\n${dag("mine", '"30 5 * * *", start_date=pendulum.datetime(2026, 1, 1, tz="America/New_York")', 'step("rates")')}`,
    "matches",
  ],
  [
    "no zone",
    "schedule fx_schedule",
    dag("mine", '"30 5 * * *"', 'step("rates")'),
    /^Dagster runs on 2 Jan 05:30 America\/New_York; this DAG runs on 2 Jan 00:30 America\/New_York\.$/,
  ],
  [
    "data intervals for keys",
    "schedule web_schedule",
    dag("mine", 'CronDataIntervalTimetable("@hourly", "UTC")', 'step("clicks")'),
    "matches",
  ],
  [
    "a bare cron for keys",
    "schedule sales_schedule",
    sales('"0 3 * * *"'),
    /Dagster fills 2027-01-01; this DAG's run has no partition key/,
  ],
  [
    "a run split over two DAGs",
    "schedule sales_schedule",
    dag("one", SALES, 'step("orders")') +
      dag("two", 'PartitionedAssetTimetable(assets=of("orders"))', 'step("revenue")'),
    "matches",
  ],
  [
    "a split that loses the keys",
    "schedule sales_schedule",
    dag("one", SALES, 'step("orders")') + dag("two", '[of("orders")]', 'step("revenue")'),
    /this DAG runs on updates of orders/,
  ],
  [
    "an asset left out",
    "schedule sales_schedule",
    dag("mine", SALES, 'step("orders")'),
    /Dagster updates revenue here/,
  ],
  ["the asset that is there", "asset orders", dag("mine", SALES, 'step("orders")'), "matches"],
  [
    "a comment",
    "schedule billing_schedule",
    `# dagshift: translates billing_schedule\n${dag("mine", '"0 5 * * 1-5"', "pass")}`,
    /^Dagster runs on 4 Jan 04:00; this DAG runs on 4 Jan 05:00\.$/,
  ],
  [
    "another URI",
    "asset fees",
    dag("billing", '"0 4 * * 1-5"', 'EmptyOperator(task_id="t", outlets=[Asset("fees", "s3://x/fees")])'),
    /uris setting/,
  ],
  [
    "a schedule that cannot be read",
    "schedule billing_schedule",
    dag("billing", 'Variable.get("cron")', 'step("fees")'),
    /cannot be compared/,
  ],
  ["a sensor for on_cron", "condition report", dag("mine", LONDON, guard("task.sensor", `all${SINCE}`)), "matches"],
  [
    "a sensor that takes any",
    "condition report",
    dag("mine", LONDON, guard("task.sensor", `any${SINCE}`)),
    /passes as soon as one/,
  ],
  [
    "a sensor on one of two",
    "condition report",
    dag("mine", LONDON, guard("task.sensor", `all${SINCE}`, '[of("rates")]')),
    /until fees has updated/,
  ],
  [
    "a sensor on any event",
    "condition report",
    dag("mine", LONDON, guard("task.sensor", "all(inlet_events[a] for a in DEPS)")),
    /does not compare with this run's tick/,
  ],
  [
    "a check that does not wait",
    "condition report",
    dag("mine", LONDON, guard("task.short_circuit", `all${SINCE}`)),
    /does not wait/,
  ],
  [
    "a sensor on a file",
    "condition report",
    dag("mine", LONDON, 'FileSensor(task_id="file", filepath="x") >> step("report")'),
    /whether file does the same cannot be read/,
  ],
  [
    "sensors on the producers",
    "condition report",
    dag("fx", "None", 'step("rates")') +
      dag("billing", "None", 'step("fees")') +
      dag(
        "mine",
        LONDON,
        '[ExternalTaskSensor(task_id=id, external_dag_id=id) for id in ("fx", "billing")] >> step("report")',
      ),
    "matches",
  ],
  [
    "either for both",
    "condition report",
    dag("mine", `AssetOrTimeSchedule(timetable=${LONDON}, assets=of("rates") | of("fees"))`, 'step("report")'),
    /once its upstreams have updated; this DAG runs on "0 6 \* \* \*" \(Europe\/London\), and also/,
  ],
  [
    "AssetAny and references",
    "condition prices",
    dag("mine", 'AssetAny(Asset.ref(uri="dagster://assets/rates"), of("fees")), max_active_runs=1', 'step("prices")'),
    "matches",
  ],
  [
    "a list for eager",
    "condition prices",
    dag("mine", '[of("rates"), of("fees")]', 'step("prices")'),
    /^When only fees updates, Dagster runs; this DAG also waits for rates\.$/,
  ],
  [
    "a relay of its own",
    "condition summary",
    dag(
      "keys",
      'PartitionedAssetTimetable(assets=of("orders"))',
      'TriggerDagRunOperator(task_id="t", trigger_dag_id="relay")',
    ) +
      dag("relay", "None", 'EmptyOperator(task_id="t", outlets=[Asset("ping")])') +
      dag("mine", '[Asset("ping")], max_active_runs=1', 'step("summary")'),
    "matches",
  ],
  [
    "no relay, before the producer is there",
    "condition summary",
    dag("mine", '[of("orders")], max_active_runs=1', 'step("summary")'),
    /ignores them, since they carry a partition key/,
  ],
  [
    "a skip of old keys in the task",
    "condition margins",
    dag(
      "mine",
      'PartitionedAssetTimetable(assets=of("orders"))',
      `
    @task(outlets=[of("margins")])
    def margins(dag_run=None):
        if dag_run.partition_key != str(datetime.now().date() - timedelta(days=1)):
            raise AirflowSkipException
    margins()`,
    ),
    "matches",
  ],
  ["a watchdog on another cron", "freshness rates", dag("mine", '"*/30 * * * *"', watchdog(26)), "matches"],
  ["a watchdog with another limit", "freshness rates", dag("mine", '"@hourly"', watchdog(24)), /allows it 26 hours/],
];

describe("hand-written DAGs, held against Dagster", () => {
  async function matchOf(files, name: string) {
    const { plan, comparison } = await analyse(files);
    return comparison.matchOf(plan.rows.find((row) => `${row.subject.kind} ${row.name}` === name));
  }

  for (const [title, row, code, expected] of CASES) {
    it(`${row}: ${title}`, async () => {
      const { status, difference } = await matchOf(project(code), row);
      if (typeof expected === "string") return assert.deepEqual([status, difference], [expected, undefined]);
      assert.equal(status, "differs");
      assert.match(difference, expected);
    });
  }

  it("leaves the other rows not translated, and a stub unfinished", async () => {
    const files = project(
      dag(
        "billing",
        '"0 4 * * 1-5"',
        '@task(outlets=[of("fees")])\ndef fees():\n    raise NotImplementedError\nfees()',
      ),
    );
    assert.equal((await matchOf(files, "schedule fx_schedule")).status, "not translated");
    const { status, triggerIsFaithful } = await matchOf(files, "schedule billing_schedule");
    assert.deepEqual([status, triggerIsFaithful], ["unfinished", true]);
  });

  it("moves a warning from the Dagster code to the DAG, and clears both with the fix", async () => {
    const sides = async (files) =>
      (await openProject(files))
        .findings((_, error) => assert.fail(error as Error))
        .diagnostics.filter(({ rule }) => rule === "on-cron-inversion")
        .map(({ subjects }) => subjects.join())
        .sort();
    const naive = project(
      dag("mine", `AssetOrTimeSchedule(timetable=${LONDON}, assets=of("rates") & of("fees"))`, 'step("report")'),
    );
    assert.deepEqual(await sides({ "definitions.py": SOURCE }), ["report"]);
    assert.deepEqual(await sides(naive), ["mine", "report"]);
    assert.deepEqual(await sides(await fixed(naive, "on-cron-inversion")), []);
  });
});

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
const UNGUARDED = 'task(lambda: None, task_id="report", trigger_rule=TriggerRule.ALL_DONE, outlets=[of("report")])()';
const guard = (decorator: string, test: string, deps = '[of("rates"), of("fees")]') => `
  DEPS = ${deps}
  @${decorator}(inlets=DEPS${decorator === "task.sensor" ? ", timeout=23 * 3600" : ""})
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

const sensor = (body: string, more = ", timeout=23 * 3600") => `
  DEPS = [of("rates"), of("fees")]
  @task.sensor(inlets=DEPS${more})
  def ready(dag_run=None, inlet_events=None, **context):
      tick = dag_run.run_after
      ${body.replaceAll("\n", "\n      ")}
  ready() >> step("report")`;
const each = (test: string) => `return all(${test} for a in DEPS)`;
const FOOLED = /ready passes even if (fees|rates) was last updated before the tick/;
const NEVER = /ready does not pass when that has happened/;

const SENSORS: [title: string, body: string, expected: string | RegExp][] = [
  ["takes the last event", each("inlet_events[a][-1].timestamp >= tick"), "matches"],
  ["sorts its events", each("inlet_events[a].ascending(False).limit(1)[0].timestamp > tick"), "matches"],
  ["loops", "for a in DEPS:\n    if not inlet_events[a].after(tick):\n        return False\nreturn True", "matches"],
  ["asks a service too", each("service.is_up() and inlet_events[a][-1].timestamp > tick"), "matches"],
  ["goes by the previous tick", each("inlet_events[a][-1].timestamp > tick - timedelta(days=1)"), FOOLED],
  ["goes by midnight", each("inlet_events[a][-1].timestamp.date() >= tick.date()"), FOOLED],
  ["looks at one inlet", 'return inlet_events[0][-1].timestamp > context["logical_date"]', /until fees has updated/],
  [
    "leaves its loop early",
    "for a in DEPS:\n    if inlet_events[a].after(tick):\n        return True\nreturn False",
    FOOLED,
  ],
  [
    "wraps an or",
    "return PokeReturnValue(is_done=bool(inlet_events[0].after(tick) or inlet_events[1].after(tick)))",
    FOOLED,
  ],
  ["asks for its context", each('get_current_context()["inlet_events"][a].before(tick)'), FOOLED],
  ["takes the oldest event", each("inlet_events[a][0].timestamp > tick"), NEVER],
  ["forgets to return", each("inlet_events[a].after(tick)").replace("return ", ""), NEVER],
];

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
    "a task that runs whatever its sensor says",
    "condition report",
    dag("mine", LONDON, guard("task.sensor", `all${SINCE}`).replace('step("report")', UNGUARDED)),
    /this DAG does not/,
  ],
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
  ...SENSORS.map(([title, body, expected]): (typeof CASES)[number] => [
    `a sensor that ${title}`,
    "condition report",
    dag("mine", LONDON, sensor(body)),
    expected,
  ]),
  [
    "a sensor with no timeout",
    "condition report",
    dag("mine", LONDON, sensor(`return all${SINCE}`, "")),
    /timeout of 7 days and waits past the next tick/,
  ],
  [
    "a sensor that gives up too soon",
    "condition report",
    dag("billing", '"0 7 * * *"', 'step("fees")') +
      dag("mine", LONDON, sensor(`return all${SINCE}`, ", timeout=timedelta(minutes=10)")),
    /gives up after 10 minutes, before the DAG that updates fees has started/,
  ],
  [
    "a zone that agrees in winter, with keys",
    "schedule sales_schedule",
    sales(SALES.replace("UTC", "Europe/London")),
    /^Dagster runs on 28 Mar 03:00; this DAG runs on 28 Mar 02:00\.$/,
  ],
  [
    "a cron that leaves out a month, with keys",
    "schedule sales_schedule",
    sales(SALES.replace("0 3 * * *", "0 3 * 1-11 *")),
    /1 Dec/,
  ],
  [
    "a start date that skips runs",
    "schedule sales_schedule",
    sales(`${SALES}, start_date=datetime(2027, 2, 1)`),
    /^On 3 Jan 03:00 Dagster runs; this DAG starts on 1 Feb 00:00\./,
  ],
  [
    "a start date before the next run",
    "schedule sales_schedule",
    sales(`${SALES}, start_date=datetime(2027, 1, 3)`),
    "matches",
  ],
  [
    "two DAGs for one run",
    "asset revenue",
    sales(SALES) + sales(SALES).replace("mine", "again"),
    /both mine and this DAG run it/,
  ],
  [
    "a watchdog that looks too seldom",
    "freshness rates",
    dag("mine", '"@weekly"', watchdog(26)),
    /looks only every 7 days/,
  ],
  ["one run for a schedule", "schedule billing_schedule", dag("mine", '"@once"', 'step("fees")'), /this DAG runs once/],
  [
    "depends_on_past",
    "schedule billing_schedule",
    dag("mine", '"0 4 * * 1-5", default_args={"depends_on_past": True}', 'step("fees")'),
    /^After a failed run Dagster goes on/,
  ],
  [
    "a task that runs after a failure",
    "asset revenue",
    dag("mine", SALES, 'step("orders") >> task(lambda: None, trigger_rule="all_done", outlets=[of("revenue")])()'),
    /does not wait for it/,
  ],
  [
    "sensors on yesterday's producers",
    "condition report",
    dag("fx", LONDON, 'step("rates"), step("fees")') +
      dag(
        "mine",
        LONDON,
        'ExternalTaskSensor(task_id="wait", external_dag_id="fx", execution_delta=timedelta(days=1)) >> step("report")',
      ),
    /wait waits for a run from .* earlier/,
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

  it("takes a start date for the cutover when the settings say so", async () => {
    const files = project(sales(`${SALES}, start_date=datetime(2027, 2, 1)`));
    const { plan, comparison } = await analyse(files, { settings: { cutover: Date.parse("2027-02-01T00:00:00Z") } });
    assert.equal(comparison.matchOf(plan.rows.find(({ name }) => name === "sales_schedule")).status, "matches");
  });

  describe("with work to do in Dagster", () => {
    const source = `import dagster as dg

@dg.op
def fetch(): return download()

@dg.op
def store(rows): save(rows)

@dg.job
def load(): store(fetch())

@dg.asset
def table(): build()

defs = dg.Definitions(assets=[table], jobs=[load, dg.define_asset_job("make", [table])])
`;
    const run = (id: string) => `task(lambda: None, task_id="${id}")()`;
    const end = 'EmptyOperator(task_id="end", outlets=[of("table")])';
    for (const [row, code, expected] of [
      ["job load", `${run("fetch")} >> ${run("store")}`, /^matches/],
      ["job load", `${run("fetch")} >> ${run("write")}`, /^matches/],
      ["job load", run("fetch"), /^differs Dagster also runs store;/],
      ["job load", `${run("store")} >> ${run("fetch")}`, /^differs Dagster runs store after fetch;/],
      ["job load", 'EmptyOperator(task_id="todo")', /^unfinished todo does nothing/],
      ["asset table", end, /^unfinished end does nothing/],
      ["asset table", `${run("write")} >> ${end}`, /^matches/],
      ["asset table", '@task(outlets=[of("table")])\ndef table():\n    """TODO"""\ntable()', /^unfinished table does/],
    ] as const) {
      it(`${row}: ${code.replaceAll("\n", " ")}`, async () => {
        const id = row === "job load" ? "load" : "make";
        const { status, difference } = await matchOf(
          { ...project(dag(id, "None", code)), "definitions.py": source },
          row,
        );
        assert.match(`${status} ${difference}`, expected);
      });
    }
  });

  describe("where a function decides what runs", () => {
    const source = `import dagster as dg

@dg.op
def go(): ...

@dg.job
def load(): go()

@dg.schedule(job=load, cron_schedule="0 5 * * *")
def daily(context):
    for name in list_files():
        yield dg.RunRequest(run_key=name)

defs = dg.Definitions(schedules=[daily])
`;
    const go = 'task(lambda: None, task_id="go")()';
    const gated = `task.short_circuit(lambda: has_files(), task_id="any")() >> ${go}`;
    const launcher = (work: string) =>
      `${dag("load", "None", go)}# dagshift: translates daily\n${dag("mine", '"0 5 * * *"', work)}`;
    for (const [title, code, expected] of [
      ["one DAG for both", dag("load", '"0 5 * * *"', gated), /^matches/],
      ["one DAG, by a comment", `# dagshift: translates daily\n${dag("load", '"0 5 * * *"', gated)}`, /^matches/],
      ["one DAG at another time", dag("load", '"0 6 * * *"', gated), /^differs Dagster runs on 2 Jan 05:00/],
      ["one DAG that always runs", dag("load", '"0 5 * * *"', go), /^differs In Dagster daily decides/],
      ["a DAG that starts another", launcher('TriggerDagRunOperator(task_id="t", trigger_dag_id="load")'), /^matches/],
      ["a DAG that starts nothing", launcher(go), /^differs In Dagster daily starts runs of load/],
    ] as const) {
      it(title, async () => {
        const { status, difference } = await matchOf({ ...project(code), "definitions.py": source }, "schedule daily");
        assert.match(`${status} ${difference}`, expected);
      });
    }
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

/** Small projects, what one rule must find in each, and what its fix must write. */
import { dedent } from "../../support/project";
import type { Files } from "./support";

export interface Case {
  rule: string;
  title: string;
  files: Files;
  /** Each finding as `severity: underlined text`. */
  finds: string[];
  message?: RegExp;
  /** Text that the fixed project holds. */
  fix?: string;
}

const SDK = `from datetime import datetime, timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, Asset, AssetAlias, BaseOperator, asset, dag, get_current_context, task
from airflow.sdk import AssetOrTimeSchedule, CronPartitionTimetable, CronTriggerTimetable, PartitionedAssetTimetable
from airflow.sdk import DayWindow, RollupMapper, StartOfDayMapper

A, B, C = Asset("a"), Asset("b"), Asset("c")
`;
const AIRFLOW_2 = `from datetime import datetime, timedelta

from airflow import DAG
from airflow.datasets import Dataset
from airflow.operators.bash import BashOperator
`;
const file = (...code: string[]) => SDK + code.map(dedent).join("\n");
const dags = (...code: string[]): Files => ({ "dags/main.py": file(...code) });
const pinned = (version: string, code: string): Files => ({
  "requirements.txt": `apache-airflow==${version}\n`,
  "dags/main.py": code,
});
const block = (id: string, schedule: string, ...tasks: string[]) =>
  `with DAG("${id}", schedule=${schedule}):\n${(tasks.length > 0 ? tasks : ["pass"]).map((each) => dedent(each).trimEnd().replace(/^/gm, "    ")).join("\n")}\n`;
const producer = (id: string, schedule: string, outlet: string) =>
  block(id, schedule, `BashOperator(task_id="write", bash_command="true", outlets=[${outlet}])`);
const KEYED = 'CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d")';
const KEYED_A = producer("keyed", KEYED, "A");
const PLAIN_B = producer("plain", '"0 5 * * *"', "B");
const onAsset = (...tasks: string[]) => dags(PLAIN_B, block("use", "[B]", ...tasks));
const bash = (command: string) => `BashOperator(task_id="t", bash_command=${command})`;
const sensor = (more: string) =>
  `wait = ExternalTaskSensor(task_id="wait", external_dag_id="plain", external_task_id="write"${more})`;

export const INTERVAL_ARGUMENT = 'from airflow.sdk import DAG\n\nd = DAG("d", schedule_interval="@daily")\n';

export const CASES: Case[] = [];
function rule(name: string, ...cases: [title: string, files: Files, finds: string[], more?: Partial<Case>][]) {
  CASES.push(...cases.map(([title, files, finds, more]) => ({ rule: name, title, files, finds, ...more })));
}

rule(
  "partitioned-upstream",
  [
    "no error where something else updates the asset too",
    dags(KEYED_A, 'use = DAG("use", schedule=[A])  # dagshift: external\n'),
    ["warning: A"],
  ],
  [
    "further down a chain",
    dags(KEYED_A, producer("middle", "PartitionedAssetTimetable(assets=A)", "C"), block("end", "[C]")),
    ["error: C"],
    { fix: "PartitionedAssetTimetable(assets=C)" },
  ],
  [
    "a list of keyed assets",
    dags(producer("keyed", KEYED, "A, C"), block("use", "[A, C]")),
    ["error: A"],
    { fix: "assets=A & C" },
  ],
  ["an unkeyed asset still starts it", dags(KEYED_A, PLAIN_B, block("use", "A | B")), ["warning: A"]],
  [
    "keys added in the task",
    dags(
      block(
        "p",
        '"@daily"',
        `
    @task(outlets=[A, B])
    def write(outlet_events=None):
        outlet_events[A].add_partitions("k")
    write()`,
      ),
      block("a", "[A]"),
      block("b", "[B]"),
    ),
    ["error: A"],
  ],
  ["quiet behind an unkeyed relay", dags(KEYED_A, producer("relay", "None", "C"), block("use", "[C]")), []],
  ["quiet if producers disagree", dags(KEYED_A, producer("other", '"@daily"', "A"), block("use", "[A]")), []],
);

rule(
  "mixed-partition-upstreams",
  [
    "joined by |",
    dags(KEYED_A, PLAIN_B, block("use", "PartitionedAssetTimetable(assets=A | B)")),
    ["warning: B"],
    { fix: "(assets=A)" },
  ],
  [
    "only unkeyed",
    dags(PLAIN_B, block("use", "PartitionedAssetTimetable(assets=B)")),
    ["error: B"],
    { fix: "schedule=B" },
  ],
  ["quiet with no producer", dags(block("use", "PartitionedAssetTimetable(assets=C)")), []],
);

rule(
  "catchup-run-storm",
  [
    "quiet when it is switched off afterwards, or the end cannot be known",
    dags(
      'from vault import END\na = DAG("a", schedule="@daily", start_date=datetime(2020, 1, 1), catchup=True)\na.catchup = False',
      'b = DAG("b", schedule="@daily", start_date=datetime(2020, 1, 1), end_date=END, catchup=True)\n',
    ),
    [],
  ],
  [
    "counts the ticks",
    dags(block("d", '"@daily", default_args={"start_date": datetime(2021, 3, 2)}, catchup=True')),
    ["warning: True"],
    { message: /2,1\d\d runs/, fix: "catchup=False" },
  ],
  ["quiet for a recent start", dags(block("d", '"@daily", start_date=datetime(2026, 12, 20), catchup=True')), []],
  [
    "quiet if it has ended",
    dags(block("d", '"@daily", start_date=datetime(2020, 1, 1), end_date=datetime(2020, 2, 1), catchup=True')),
    [],
  ],
);

const CHECK = `
  @task(inlets=[B])
  def check(inlet_events=None):
      assert datetime.now() - inlet_events[B][-1].timestamp < timedelta(hours=2)
  check()`;
rule(
  "freshness-as-task",
  [
    "quiet for a task that records freshness, or checks dbt's sources",
    onAsset(
      ...["record_freshness", "dbt_source_freshness"].map((id) => `BashOperator(task_id="${id}", bash_command="true")`),
    ),
    [],
  ],
  ["a DAG on the asset", onAsset(CHECK), ["warning: check"], { fix: "timedelta(hours=2):" }],
  ["quiet on its own clock", dags(PLAIN_B, block("watch", '"@hourly"', CHECK)), []],
  [
    "quiet when it runs whatever became of the producer",
    dags(
      "from airflow.sdk import TriggerRule\n",
      block(
        "d",
        '"@hourly"',
        'BashOperator(task_id="write", bash_command="true", outlets=[B]) >> BashOperator(task_id="check_freshness", bash_command="true", trigger_rule=TriggerRule.ALL_DONE)',
      ),
    ),
    [],
  ],
  ["quiet for a refresh", onAsset('BashOperator(task_id="refresh_stale_views", bash_command="true")'), []],
);

rule(
  "dst-divergence",
  [
    "hourly keys",
    dags(block("d", 'CronPartitionTimetable("0 * * * *", timezone="America/Chicago")')),
    ['warning: "0 * * * *"'],
    { message: /2027-11-07T01:00:00/, fix: "%S%z" },
  ],
  [
    "quiet at midnight",
    dags(block("d", 'CronPartitionTimetable("0 0 * * *", timezone="America/Chicago", run_offset=-1)')),
    [],
  ],
  [
    "quiet if ticks always share keys",
    dags(block("d", 'CronPartitionTimetable("0 * * * *", timezone="America/Chicago", key_format="%Y-%m-%d")')),
    [],
  ],
);

const partitioned = `from airflow.sdk import DAG, CronPartitionTimetable\n${block("d", KEYED)}`;
rule(
  "needs-newer-airflow",
  [
    "partition keys on 3.1",
    pinned("3.1.3", partitioned),
    ["error: CronPartitionTimetable"],
    { message: /came with 3.2/, fix: 'CronDataIntervalTimetable("0 0 * * *", timezone="UTC")' },
  ],
  [
    "the SDK on Airflow 2",
    pinned("2.10.5", "from airflow.sdk import DAG\n"),
    ["error: DAG"],
    { fix: "from airflow import DAG" },
  ],
  [
    "a zone on a mapper",
    pinned(
      "3.2.0",
      `from airflow.sdk import *\n${block("d", 'PartitionedAssetTimetable(assets=Asset("a"), default_partition_mapper=StartOfDayMapper(timezone="UTC"))')}`,
    ),
    ['error: "UTC"'],
  ],
  [
    "quiet under try",
    pinned(
      "3.0.1",
      "try:\n    from airflow.sdk import BaseHook\nexcept ImportError:\n    from airflow.hooks.base import BaseHook\n",
    ),
    [],
  ],
  ["quiet with no pin", { "dags/main.py": partitioned }, []],
  ...[
    ["from airflow import sdk", "sdk."],
    ["import airflow.sdk as af", "af."],
    ["import airflow.sdk", "airflow.sdk."],
    ["from airflow.sdk import *", ""],
  ].map(([imports, prefix]): Parameters<typeof rule>[1] => [
    `a name reached by ${imports}`,
    pinned(
      "3.1.3",
      `${imports}\n\nd = ${prefix}DAG("d", schedule=${prefix}CronTriggerTimetable("0 3 * * *", timezone="UTC"))\n`,
    ),
    [`error: ${prefix}CronTriggerTimetable`],
    { message: /is in airflow.timetables.trigger/, fix: "from airflow.timetables.trigger import CronTriggerTimetable" },
  ]),
  [
    "a module that is missing, once for all its uses",
    pinned("2.10.5", 'from airflow import sdk\n\nd = sdk.DAG("d")\n'),
    ["error: sdk"],
    { message: /no airflow.sdk, which came with 3.0/ },
  ],
  ["a module that was removed", pinned("3.3.2", "import airflow.datasets\n"), ["error: airflow.datasets"]],
  [
    "in a factory, and in a task",
    pinned(
      "3.1.3",
      `
      from airflow import sdk

      def make():
          with sdk.DAG("d", schedule=sdk.PartitionedAtRuntime()):
              @sdk.task
              def work():
                  from airflow.sdk.exceptions import AirflowSkipException
              work()

      make()
      `,
    ),
    ["error: AirflowSkipException", "error: sdk.PartitionedAtRuntime"],
  ],
  [
    "an import in a task",
    pinned(
      "3.0.1",
      `from airflow.sdk import DAG, task\n${block("d", "None", "@task\ndef work():\n    from airflow.sdk import BaseHook\nwork()")}`,
    ),
    ["error: BaseHook"],
    { fix: "        from airflow.hooks.base import BaseHook" },
  ],
  [
    "quiet where the code asks for the release, or may never run",
    pinned(
      "3.1.3",
      `
      from __future__ import annotations
      from contextlib import suppress
      from airflow import sdk

      def newer(policy: sdk.RetryPolicy) -> sdk.Window:
          return sdk.PartitionedAtRuntime()

      with suppress(ImportError):
          from airflow.sdk import RollupMapper

      with sdk.DAG("d", schedule=sdk.PartitionedAtRuntime() if hasattr(sdk, "PartitionedAtRuntime") else None):
          @sdk.task
          def work(dag_run=None):
              if not hasattr(sdk, "Window"):
                  return None
              return sdk.Window, dag_run.partition_key
          work()
      `,
    ),
    [],
  ],
  ["quiet for the SDK as a module, with no pin", { "dags/main.py": 'from airflow import sdk\nd = sdk.DAG("d")\n' }, []],
  [
    "keys and event filters in a task",
    pinned(
      "3.1.3",
      `from airflow.sdk import DAG, task\n${block("d", "None", "@task\ndef work(dag_run=None, inlet_events=None):\n    return inlet_events[0].limit(1), dag_run.partition_key\nwork()")}`,
    ),
    ["error: inlet_events[0].limit", "error: dag_run.partition_key"],
  ],
  [
    "schedule_interval on Airflow 3",
    { "dags/main.py": INTERVAL_ARGUMENT },
    ["error: schedule_interval"],
    { fix: 'schedule="@daily"' },
  ],
  [
    "quiet for schedule_interval where the SDK is optional",
    {
      "dags/main.py": INTERVAL_ARGUMENT.replace(
        /^.*/,
        "try:\n    $&\nexcept ImportError:\n    from airflow import DAG",
      ),
    },
    [],
  ],
);

rule(
  "orphan-asset",
  [
    "on a line that ends inside a string",
    dags('DAG_ = DAG("use", schedule=[Asset("s3://far/away")], doc_md="""Reads\nfrom afar.""")\n'),
    ['warning: Asset("s3://far/away")'],
    { fix: '# dagshift: external\nDAG_ = DAG("use"' },
  ],
  [
    "a shared module",
    {
      "include/assets.py": 'from airflow.sdk import Asset\nORDERS = Asset("orders", "s3://lake/orders")\n',
      "dags/load.py": file("from include.assets import ORDERS", producer("load", "None", "ORDERS")),
      "dags/use.py": file(block("use", '[Asset.ref(name="ordres")]')),
    },
    ['warning: Asset.ref(name="ordres")'],
    { message: /Did you mean s3:\/\/lake\/orders/, fix: "schedule=[ORDERS]" },
  ],
  ["nothing like it", dags(block("use", "[C]")), ["warning: C"], { fix: "# dagshift: external" }],
  ["quiet with a comment above", dags('# dagshift: external\nX = Asset("x")', block("use", "[X]")), []],
  ["quiet by the settings", { ...dags(block("use", "[C]")), "dagshift.toml": 'external-assets = ["c"]' }, []],
  [
    "quiet with a watcher",
    dags('from somewhere import WATCHER\nX = Asset("x", watchers=[WATCHER])', block("use", "[X]")),
    [],
  ],
  [
    "an outlet that is partly known",
    dags(
      "from somewhere import NAME",
      producer("p", "None", 'Asset(f"bronze_{NAME}")'),
      block("use", '[Asset("bronze_x"), C]'),
    ),
    ["warning: C"],
  ],
  [
    "an operator that is not known",
    dags("from somewhere import Thing", block("p", "None", 'Thing(task_id="t", outlets=[A])'), block("use", "[A, C]")),
    ["warning: C"],
  ],
  [
    "an alias",
    dags(
      'X = AssetAlias("x")',
      block(
        "p",
        "None",
        `
    @task(outlets=[X])
    def write(outlet_events=None):
        outlet_events[X].add(A)
    write()`,
      ),
      block("use", "[A, X, C]"),
    ),
    ["warning: C"],
  ],
  [
    "another library's Dataset",
    {
      "dags/main.py": `from airflow import DAG\nfrom torch.utils.data import Dataset\n${block("use", '[Dataset("x")]')}`,
    },
    [],
  ],
);

rule(
  "asset-conflict",
  ["makes no URI out of a tuple", dags(PLAIN_B, producer("other", "None", 'Asset("b", uri=("s3://", "b"))')), []],
  [
    "one URI, two names",
    dags(producer("p", "None", 'Asset(name="x", uri="s3://l/x")'), block("use", '[Asset("s3://l/x")]')),
    ['error: Asset("s3://l/x")'],
    { fix: 'Asset("x", "s3://l/x")' },
  ],
  ["quiet for an asset that no DAG mentions", dags('Asset(name="b", uri="s3://l/b")', PLAIN_B), []],
  [
    "quiet across deployments",
    { "one/dags/a.py": file(PLAIN_B), "two/dags/a.py": file(producer("p", "None", 'Asset("b", "s3://l/b")')) },
    [],
  ],
);

rule(
  "duplicated-asset-uri",
  [
    "written in place",
    {
      "dags/a.py": `from airflow.sdk import DAG, Asset\n${block("a", '[Asset("s3://l/x")]')}`,
      "dags/b.py": `from airflow.sdk import DAG, Asset\n${block("b", '[Asset("s3://l/x")]')}`,
    },
    ['hint: "s3://l/x"', 'hint: "s3://l/x"'],
    { fix: "from airflow.sdk import DAG\nfrom shared_assets import X\n" },
  ],
  ["quiet within one file", dags(block("a", '[Asset("x")]'), block("b", '[Asset("x")]')), []],
);

rule(
  "asset-uri-normalised",
  [
    "a password stays out of the message",
    dags('X = Asset("db://me:hunter2@host/t")'),
    ['information: "db://me:hunter2@host/t"'],
    { message: /^(?!.*hunter2).*db:\/\/host\/t/, fix: '"db://host/t"' },
  ],
  ["quiet before 2.9", pinned("2.8.4", `${AIRFLOW_2}X = Dataset("s3://bucket")\n`), []],
);

const write = (id: string) => `BashOperator(task_id="${id}", bash_command="true")`;
const done = 'EmptyOperator(task_id="done", outlets=[A])';
rule(
  "outlet-on-notification",
  [
    "quiet for a task that loads notifications",
    dags(
      block(
        "d",
        "None",
        `${bash('"true"')} >> BashOperator(task_id="load_notification", bash_command="true", outlets=[A])`,
      ),
    ),
    [],
  ],
  [
    "an empty task",
    dags(block("d", "None", `${write("w")} >> ${done}`)),
    ["warning: [A]"],
    { fix: 'bash_command="true", outlets=[A]) >> EmptyOperator(task_id="done")' },
  ],
  ["quiet for a join", dags(block("d", "None", `[${write("w")}, ${write("x")}] >> ${done}`)), []],
  ["quiet for a relay", dags(block("d", "None", done)), []],
  ...Object.entries({ cleanup: ["warning: [A]"], cleanup_tmp_files: ["warning: [A]"], cleanup_addresses: [] }).map(
    ([id, expected]) => [
      `a task called ${id}`,
      dags(block("d", "None", `${write("w")} >> BashOperator(task_id="${id}", bash_command="true", outlets=[A])`)),
      expected,
    ],
  ),
  [
    "quiet for cleaning the data",
    dags(
      block(
        "d",
        "None",
        `${write("w")} >> BashOperator(task_id="cleanup_orders", bash_command="true", outlets=[Asset("orders")])`,
      ),
    ),
    [],
  ],
);

const returning = (test: string) =>
  dags(
    block(
      "d",
      "None",
      `
  @task(outlets=[A])
  def write(rows=(), dry_run=False):
      if ${test}:
          print("nothing")
          return None
      print(rows)
  write()`,
    ),
  );
rule(
  "outlet-on-empty-run",
  [
    "a length of zero",
    returning("len(rows) == 0"),
    ["information: return None"],
    { fix: "raise AirflowSkipException" },
  ],
  ["quiet for a flag", returning("not dry_run"), []],
);

rule("mapped-outlet", [
  "an operator",
  dags(block("d", "None", 'each = BashOperator.partial(task_id="each", outlets=[A]).expand(bash_command=["a", "b"])')),
  ["information: [A]"],
  { fix: 'each >> EmptyOperator(task_id="each_done", outlets=[A])' },
]);

const lake = producer("load", '"0 6 * * *"', 'Asset("s3://lake/orders")');
rule(
  "cron-offset",
  [
    "a path under the URI",
    dags(lake, block("use", '"30 6 * * *"', bash('"aws s3 cp s3://lake/orders/today.csv ."'))),
    ['information: "30 6 * * *"'],
    { message: /30 minutes after load/, fix: 'schedule=[Asset("s3://lake/orders")]' },
  ],
  ["quiet much later", dags(lake, block("use", '"0 18 * * *"', bash('"cat s3://lake/orders"'))), []],
  [
    "quiet if it reads something else",
    dags(lake, block("use", '"30 6 * * *"', bash('"cat s3://lake/orders_old"'))),
    [],
  ],
);

rule(
  "external-task-sensor",
  [
    "quiet when either of two DAGs may have the id",
    dags(
      'from vault import LIVE\nif LIVE:\n    plain = DAG("plain", schedule="0 6 * * *")\nelse:\n    plain = DAG("plain", schedule="0 5 * * *")\n',
      block("use", '"0 6 * * *"', sensor("")),
    ),
    [],
  ],
  [
    "a delta that is assigned afterwards",
    dags(PLAIN_B, block("use", '"0 6 * * *"', sensor(""), "wait.execution_delta = timedelta(hours=1)")),
    ['information: "plain"'],
  ],
  [
    "a delta that fits",
    dags(
      PLAIN_B,
      block("use", '"0 6 * * *"', sensor(", execution_delta=timedelta(hours=1)"), `wait >> ${bash('"true"')}`),
    ),
    ['information: "plain"'],
    { fix: 'schedule=[B]):\n    BashOperator(task_id="t"' },
  ],
  [
    "no delta",
    dags(PLAIN_B, block("use", '"0 6 * * *"', sensor(""), `${bash('"true"')} << wait`)),
    ['error: "plain"'],
    { message: /never runs then/, fix: 'wait = EmptyOperator(task_id="wait")' },
  ],
  [
    "a weekly DAG that looks ahead",
    dags(PLAIN_B, block("use", '"0 1 * * 1"', sensor(", execution_delta=timedelta(days=-6, hours=-4)"))),
    ['information: "plain"'],
  ],
  [
    "a function for the date",
    dags(PLAIN_B, block("use", '"0 6 * * *"', sensor(", execution_date_fn=lambda date: date"))),
    ['information: "plain"'],
  ],
  [
    "a block that holds only the sensor",
    dags(
      PLAIN_B,
      'use = DAG("use", schedule="0 5 * * *")\nwork = EmptyOperator(task_id="work", dag=use)\n',
      `with use:\n    ${sensor("")}\n    wait >> work\n`,
    ),
    ['information: "plain"'],
    { fix: "with use:\n    pass\n" },
  ],
  ["quiet for a DAG elsewhere", dags(block("use", '"0 6 * * *"', sensor(""))), []],
);

const function_ = (signature: string, body: string) => onAsset(`@task\ndef t(${signature}):\n    ${body}\nt()`);
rule(
  "missing-logical-date",
  ...Object.entries({
    "unknown keywords": "@task\ndef f(ds): ...\nf(**settings())",
    "partly unknown op_kwargs":
      'PythonOperator(task_id="t", python_callable=lambda ds: 1, op_kwargs={"a": 1, **settings()})',
    "dicts that it is expanded over":
      '@task\ndef f(**kwargs):\n    return kwargs["ds"]\nf.expand_kwargs([{"ds": "a"}])',
    "a decorator": "def dated(fn):\n    return wraps(fn)(lambda: fn(ds=1))\n@task\n@dated\ndef f(ds): ...\nf()",
    "a dict that is only called context": '@task\ndef f(context):\n    return context["ds"]\nf({"ds": 1})',
    "an inner function's own keywords": '@task\ndef f(**kw):\n    return (lambda **kw: kw["ds"])(ds=1)\nf()',
    "the task, by an entry": '@task\ndef f(**kw):\n    kw["ds"] = 1\n    return kw["ds"]\nf()',
    "the task, by a new dict": '@task\ndef f(**kw):\n    kw = {"ds": 1, **kw}\n    return kw["ds"]\nf()',
    "a loop of the template": bash('"{% for a, ds in params.x.items() %}{{ ds }}{% endfor %}"'),
    "a macro of the template": bash('"{% macro m(a, ts=1) %}{{ ts }}{% endmacro %}"'),
  }).map(([source, code]): Parameters<typeof rule>[1] => [
    `quiet when the name comes from ${source}`,
    dags("from functools import wraps\nfrom vault import settings\n", PLAIN_B, block("use", "[B]", code)),
    [],
  ]),
  ["what a template's own binding reads", onAsset(bash('"{% with day = ds %}{{ day }}{% endwith %}"')), ["error: ds"]],
  [
    "follows the context into a helper, unless the call depends on something",
    onAsset(`
      def day(ctx): return ctx["ds"]
      def stamp(ctx): return ctx["ts"]
      @task
      def t(**context):
          if wanted(): stamp(context)
          return day(context)
      t()`),
    ['error: ctx["ds"]'],
  ],
  [
    "in the command that @task.bash returns",
    onAsset('@task.bash\ndef t():\n    return "load {{ ds }}"\nt()'),
    ["error: ds"],
    { fix: "run_after) | ds }}" },
  ],
  [
    "a template",
    onAsset(bash('"echo {{ ds_nodash }} {{ macros.ds_add(ds, -1) }}"')),
    ["error: ds_nodash", "error: ds"],
    { fix: "macros.ds_add(((dag_run.logical_date or dag_run.run_after) | ds), -1)" },
  ],
  [
    "a template in an f-string",
    onAsset(bash('f"echo {A.name} {{{{ ds }}}}"')),
    ["error: ds"],
    { fix: "{{{{ (dag_run.logical_date or dag_run.run_after) | ds }}}}" },
  ],
  [
    "a template file",
    { ...onAsset(bash('"scripts/load.sh"')), "dags/scripts/load.sh": "load {# ts #} {{ logical_date.year }}\n" },
    ["error: logical_date"],
    { fix: "{{ (dag_run.logical_date or dag_run.run_after).year }}" },
  ],
  [
    "a parameter",
    function_("logical_date", "print(logical_date)"),
    ["error: logical_date"],
    { fix: "logical_date = pendulum.instance(dag_run.logical_date or dag_run.run_after)" },
  ],
  [
    "a parameter that is None",
    function_("ds=None", 'open(f"/data/{ds}.csv")'),
    ["error: ds"],
    { fix: "def t(dag_run=None):" },
  ],
  [
    "the context",
    function_("**context", "print(f\"{context['ds']}\")"),
    ["error: context['ds']"],
    { fix: "context['dag_run'].run_after).strftime('%Y-%m-%d')" },
  ],
  [
    "a helper",
    dags(
      'def day():\n    return get_current_context()["ds"]\n',
      block("use", "[B]", 'PythonOperator(task_id="t", python_callable=lambda: day())'),
    ),
    ['error: get_current_context()["ds"]'],
  ],
  [
    "an operator of the project's",
    dags(
      'class Mine(BaseOperator):\n    def execute(self, context):\n        return context["data_interval_start"]\n',
      block("use", "[B]", 'Mine(task_id="t")'),
    ),
    ['error: context["data_interval_start"]'],
  ],
  [
    "a partition timetable",
    dags(block("d", KEYED, bash('"echo {{ ds }}"'))),
    ["error: ds"],
    { fix: "{{ dag_run.partition_key }}" },
  ],
  [
    "Airflow 2",
    { "dags/main.py": AIRFLOW_2 + block("use", '[Dataset("b")]', bash('"echo {{ ds }}"')) },
    ["information: ds"],
    { message: /^After an upgrade/ },
  ],
  [
    "quiet with a fallback",
    function_("**context", 'print((context.get("logical_date") or context["dag_run"].run_after).year)'),
    [],
  ],
  ["quiet if it is tested", function_("ds=None", 'print(ds.upper() if ds else "none")'), []],
  ["quiet if it is passed", onAsset('@task\ndef t(ds):\n    print(ds)\nt("2027-01-01")'), []],
  [
    "quiet for look-alikes in templates",
    onAsset(
      bash(
        "\"echo ds {{ params.ds }} {{ 'ds' }} {{ dag_run.run_after | ds }} {{ ts | default('') }} {% raw %}{{ ds }}{% endraw %}\"",
      ),
    ),
    [],
  ],
  [
    "quiet for a field that is not rendered",
    dags(
      "class Mine(BaseOperator):\n    def __init__(self, text, **kwargs):\n        super().__init__(**kwargs)\n",
      block("use", "[B]", 'Mine(task_id="t", text="{{ ds }}")'),
    ),
    [],
  ],
  ["quiet under a cron", dags(block("d", '"@daily"', bash('"echo {{ ds }}"'))), []],
);

const both = bash('"echo {{ data_interval_start }} {{ data_interval_end }}"');
rule(
  "empty-data-interval",
  [
    "quiet for a parameter that is never used",
    dags(
      block(
        "d",
        '"@daily"',
        "@task\ndef f(data_interval_start, data_interval_end):\n    print(data_interval_end)\nf()",
      ),
    ),
    [],
  ],
  [
    "templates",
    dags(block("d", '"@daily"', both)),
    ['warning: "@daily"'],
    { fix: 'CronDataIntervalTimetable("@daily", timezone="UTC")' },
  ],
  ["Airflow 2", { "dags/main.py": AIRFLOW_2 + block("d", '"@daily"', both) }, ['information: "@daily"']],
  ["quiet for one end", dags(block("d", '"@daily"', bash('"echo {{ data_interval_end }}"'))), []],
  [
    "quiet by the configuration",
    { ...dags(block("d", '"@daily"', both)), "airflow.cfg": "[scheduler]\ncreate_cron_data_intervals = True\n" },
    [],
  ],
);

rule(
  "depends-on-past-ignored",
  [
    "once for default_args",
    dags(block("d", `${KEYED}, default_args={"depends_on_past": True}`, write("a"), write("b"))),
    ["warning: True"],
  ],
  ["quiet under a cron", dags(block("d", '"@daily", default_args={"depends_on_past": True}', write("a"))), []],
);

const rollup = (format: string) =>
  `PartitionedAssetTimetable(assets=C, partition_mapper_config={C: RollupMapper(upstream_mapper=StartOfDayMapper(input_format="${format}"), window=DayWindow())})`;
const chained = (format: string) =>
  dags(KEYED_A, producer("middle", "PartitionedAssetTimetable(assets=A)", "C"), block("use", rollup(format)));
rule(
  "mapper-format-mismatch",
  [
    "quiet for a day that is written into the format",
    dags(
      producer(
        "keyed",
        'CronPartitionTimetable("0 0 5 * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-05")',
        "A",
      ),
      block(
        "use",
        'PartitionedAssetTimetable(assets=A, default_partition_mapper=StartOfDayMapper(input_format="%Y-%m-%d"))',
      ),
    ),
    [],
  ],
  ["down a chain", chained("%Y%m%d"), ['error: "%Y%m%d"'], { message: /2027-11-23/, fix: 'input_format="%Y-%m-%d"' }],
  ["quiet if they agree", chained("%Y-%m-%d"), []],
);

rule(
  "asset-decorator-misuse",
  [
    "a DAG's argument",
    dags(
      '@asset(schedule=None, uri="s3://l/x", max_active_runs=1)\ndef x(context):\n    print(context["ti"])\n',
      block("use", "[x]"),
    ),
    ["error: max_active_runs"],
    { fix: '@dag(dag_id="x", schedule=None, max_active_runs=1)' },
  ],
  ["no schedule", dags("@asset()\ndef x(): ...\n"), ["error: asset()"]],
  [
    "quiet for an upstream, or a default",
    dags("@asset(schedule=None)\ndef x(self, context, outlet_events, a, dag_run=None): ...\n"),
    [],
  ],
  ["quiet over @task", dags("@asset(schedule=None)\n@task\ndef x(dag_run): ...\n"), []],
);

rule(
  "unpause-fires",
  [
    "an open window",
    dags(block("d", 'CronPartitionTimetable("0 0 * * *", timezone="UTC"), start_date=datetime(2026, 1, 1)')),
    ["warning: datetime(2026, 1, 1)"],
    { fix: 'timezone="UTC", run_immediately=timedelta(0))):' },
  ],
  [
    "a start date in default_args",
    dags(block("d", '"0 3 * * *", default_args={"start_date": datetime(2026, 1, 1)}')),
    ['information: "0 3 * * *"'],
    { fix: "start_date=pendulum.datetime(2027, 1," },
  ],
  ["quiet for a future start", dags(block("d", '"0 3 * * *", start_date=datetime(2030, 1, 1)')), []],
  [
    "quiet if it waits",
    dags(block("d", 'CronTriggerTimetable("* * * * *", timezone="UTC", run_immediately=timedelta(0))')),
    [],
  ],
);

const mixed = `from airflow import DAG
from airflow.datasets import Dataset as D
from airflow.timetables.datasets import DatasetOrTimeSchedule
from airflow.timetables.trigger import CronTriggerTimetable
${block("d", 'DatasetOrTimeSchedule(timetable=CronTriggerTimetable("@daily", timezone="UTC"), datasets=[D("x", {"a": 1})])')}`;
rule(
  "airflow2-dataset",
  [
    "a name that is imported twice",
    { "dags/main.py": `${AIRFLOW_2}from airflow import Dataset\n${block("d", '[Dataset("x")]')}` },
    ["hint: Dataset", "hint: Dataset"],
    { fix: 'schedule=[Asset("x")]' },
  ],
  [
    "every name at once",
    { "dags/main.py": mixed },
    ["hint: Dataset", "hint: DatasetOrTimeSchedule"],
    { fix: 'assets=[Asset("x", extra={"a": 1})]' },
  ],
  [
    "quiet for OpenLineage's",
    { "dags/main.py": "from airflow.providers.common.compat.openlineage.facet import Dataset\n" },
    [],
  ],
);

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { generate } from "../../../server/src/emit/generate";
import { fingerprintsOf } from "../../../server/src/plan/fingerprint";
import { rangeOf } from "../../../server/src/python/syntax/span";
import { tableOf } from "../../../server/src/report/table";
import type { Project } from "../../../server/src/workspace/project";
import { openProject } from "../../support/analyse";
import { dedent } from "../../support/project";
import { rethrow } from "../rules/support";

const HEAD =
  "import dagster as dg\nfrom datetime import datetime, timedelta\nfrom dagster import AutomationCondition as AC\n";

/** Two code locations, in files that seldom import each other. Each «a¦b» is a choice that an edit can change. */
const TEMPLATES = Object.entries({
  "workspace.yaml": "load_from:\n  - python_file: main.py\n  - python_file: other.py\n",
  "shared.py": `${HEAD}
daily = dg.DailyPartitionsDefinition(start_date="«2024-01-01¦2026-12-20»")
regions = dg.«StaticPartitionsDefinition(["eu", "us"])¦DynamicPartitionsDefinition(name="regions")»
`,
  "helpers.py": `${HEAD}
def window_of(context):
    return context.partition_time_window.start« - timedelta(hours=1)¦»

def request():
    return dg.RunRequest(«¦run_config={"ops": {}}¦partition_key="eu"»)

class Store(dg.ConfigurableIOManager):
    def handle_output(self, context, obj): «pass¦print(obj)»
    def load_input(self, context): ...

class Queue(dg.ConfigurableResource):
    def poll(self):
        import boto3
        return boto3.client("sqs").receive_message(QueueUrl="https://queue")

class Quiet(dg.ConfigurableResource):
    def poll(self):
        return []
`,
  "raw.py": `${HEAD}from shared import daily, regions
from helpers import window_of

@dg.asset(«partitions_def=daily¦¦partitions_def=regions¦key_prefix="raw"»)
def orders(context):
    «return 1¦return window_of(context)¦return dg.Output(1, data_version=dg.DataVersion("1"))»

«¦# dagshift: accept[backfill-policy] Known.»
@dg.asset(group_name="«raw¦default»"«¦, partitions_def=daily, backfill_policy=dg.BackfillPolicy.single_run()»)
def «rates¦lake¦totals»(): ...
`,
  "marts.py": `${HEAD}from shared import daily
from vendor import Client

@dg.asset(deps=["orders", "rates"], automation_condition=AC.«eager().ignore(dg.AssetSelection.groups("raw"))¦on_cron("0 6 * * *")¦eager()»)
def totals(«lake: Client¦»): ...

@dg.asset(deps=["totals", "orders", "remote"], automation_condition=AC.eager()«¦, partitions_def=daily»)
def summary():
    fetch()

«¦def fetch(): return dg.Output(1, data_version=dg.DataVersion("1"))»
`,
  "plain.py": `${HEAD}from shared import daily, regions
from helpers import window_of

@dg.asset(partitions_def=daily, code_version="1")
def history(context, orders):
    return window_of(context)

@dg.asset(partitions_def=regions, deps=["rates"])
def by_region(): ...

@dg.multi_asset(specs=[dg.AssetSpec("left", deps=["orders"]), dg.AssetSpec("«right¦rates»")], can_subset=True)
def both(): ...

feed = dg.AssetSpec("«feed¦remote»")

«¦@dg.asset(deps=[history], automation_condition=AC.eager())\ndef typed(): ...¦@dg.asset(deps=[missing])\ndef typed(): ...»
`,
  "checks.py": `${HEAD}
@dg.asset_check(asset="«totals¦history¦missing»", blocking=«True¦False»)
def positive(): ...

fresh = dg.build_last_update_freshness_checks(assets=["«summary¦history»"], lower_bound_delta=timedelta(hours=2))
`,
  "jobs.py": `${HEAD}
nightly = dg.define_asset_job("«nightly¦totals¦default»", selection=«dg.AssetSelection.groups("raw")¦["orders", "totals"]¦dg.AssetSelection.assets("history").upstream()»)
`,
  "schedules.py": `${HEAD}from jobs import nightly
from helpers import request

at_three = dg.ScheduleDefinition(job=nightly, cron_schedule="«0 3¦30 2» * * *", execution_timezone="Europe/Berlin", default_status=dg.DefaultScheduleStatus.«RUNNING¦STOPPED»)

«¦@dg.asset(automation_condition=AC.eager())\ndef unlisted(): ...¦def unlisted(a b): ...¦@dg.definitions\ndef more(): return dg.Definitions()»

@dg.schedule(job=nightly, cron_schedule="@hourly")
def hourly():
    return request()
`,
  "sensors.py": `${HEAD}from jobs import nightly
from helpers import request

@dg.sensor(job=nightly, required_resource_keys={"queue"})
def inbox(context):
    for message in context.resources.queue.poll():
        yield request()

@dg.asset_sensor(asset_key=dg.AssetKey("«orders¦remote»"), job=nightly)
def after(context, event):
    return request()

@dg.sensor(job=nightly, minimum_interval_seconds=60)
def clock():
    now = datetime.utcnow()
    if now.hour == «6¦7» and now.minute == 0:
        return dg.RunRequest()

@dg.run_status_sensor(run_status=dg.DagsterRunStatus.«FAILURE¦SUCCESS»«¦, request_job=nightly»)
def notify(context): ...

evaluator = dg.AutomationConditionSensorDefinition("evaluator", target=dg.AssetSelection.groups("raw"), default_condition=AC.on_cron("@daily"), default_status=dg.DefaultSensorStatus.RUNNING)
`,
  "main.py": `${HEAD}import raw, marts, plain, checks, jobs, schedules, sensors
from helpers import Queue, Quiet, Store

defs = dg.Definitions(
    assets=dg.load_assets_from_modules([«raw, marts, plain¦plain, marts, raw¦marts, plain»], include_specs=True),
    asset_checks=[«checks.positive, *checks.fresh¦»],
    jobs=[jobs.nightly],
    schedules=[«schedules.at_three¦schedules.at_three, schedules.hourly¦»],
    sensors=[«sensors.inbox, sensors.notify, sensors.clock¦sensors.inbox, sensors.after, sensors.evaluator¦»],
    resources={"queue": «Queue¦Quiet»()«¦, "io_manager": Store()¦, "lake": Quiet()»},
)
`,
  "remote.py": `${HEAD}
@dg.asset(«¦partitions_def=dg.HourlyPartitionsDefinition("2026-01-01-00:00")»)
def «remote¦feed¦nightly»(): ...
`,
  "follower.py": `${HEAD}
@dg.asset(deps=["orders", "summary", "remote"], automation_condition=AC.eager())
def «follower¦totals»(): ...
`,
  "other.py": `${HEAD}import remote, follower

defs = dg.Definitions(assets=dg.load_assets_from_modules([remote, follower]))
`,
  "dags/by_hand.py": `from «airflow¦elsewhere».sdk import DAG, Asset, task

def of(key):
    return Asset(key, "dagster://assets/" + key)

with DAG("«summary¦mine»", schedule=«of("totals") | of("orders") | of("remote")¦[of("feed")]¦"@daily"», max_active_runs=1):
    @task(outlets=[of("summary")«¦, of("history")»])
    def summary():
        «print(1)¦raise NotImplementedError¦pass»
    summary()
`,
  "stray.py": `${HEAD}
extra = dg.ScheduleDefinition(job=dg.define_asset_job("extra", selection="«orders¦totals*»"), cron_schedule="@daily")
`,
});
const CHOICE = /«([^»]*)»/g;
const SLOTS = TEMPLATES.flatMap(([file, text]) =>
  Array.from(text.matchAll(CHOICE), ([, options]) => ({ file, count: options.split("¦").length })),
);

function textsFor(choices: readonly number[]) {
  let slot = 0;
  const choose = (_: string, options: string) => options.split("¦")[choices[slot++] % options.split("¦").length];
  return Object.fromEntries(TEMPLATES.map(([file, text]) => [file, text.replace(CHOICE, choose)]));
}

function summaryOf(project: Project) {
  const [analysis, findings] = [project.analysis(), project.findings(rethrow)];
  const placeOf = (span) => [span.unit.file.path, rangeOf(span)];
  const rows = new Set(analysis.plan.rows);
  return {
    diagnostics: findings.diagnostics.map(({ rule, severity, span, message, subjects, related, rows: about }) => [
      [rule, severity, placeOf(span), message, subjects],
      related?.map((each) => [placeOf(each.span), each.message]),
      about?.map((row) => [row.id, rows.has(row)]),
    ]),
    table: tableOf(analysis, findings),
    dags: analysis.plan.dags.map((dag) => [
      [dag.id, dag.schedule.kind, dag.keys.kind, analysis.dagster.locations.indexOf(dag.location)],
      dag.guards.map(({ kind }) => kind),
      dag.callbacks.map(({ name }) => name),
      dag.tasks.map(({ id, after, inlets, outlets }) => [id, after, inlets, outlets]),
      [...fingerprintsOf(dag, analysis.program)],
    ]),
  };
}

async function convertInto(project: Project) {
  for (const { path, content } of (await generate(project.analysis())).files) {
    const target = join(project.options.root, "airflow_project", path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
  return openProject(project.options.root);
}

/** Moves these choices on, one after another. */
async function checkEdits(choices: number[], slots: readonly number[], isConverted: boolean) {
  const unconverted = await openProject(textsFor(choices));
  const project = isConverted ? await convertInto(unconverted) : unconverted;
  const { root } = project.options;
  summaryOf(project);
  for (const [step, slot] of slots.entries()) {
    const { file } = SLOTS[slot];
    choices[slot]++;
    writeFileSync(join(root, file), textsFor(choices)[file]);
    project.fileChanged(join(root, file));
    assert.deepEqual(summaryOf(project), summaryOf(await openProject(root)), `after step ${step}, in ${file}`);
  }
}

describe("a project that is edited", function () {
  this.timeout(120_000);

  it("has the findings, table and DAGs of one that is read afresh, after each edit and its undoing", () => {
    const everyOption = SLOTS.flatMap(({ count }, slot) => Array(count).fill(slot));
    return checkEdits(
      SLOTS.map(() => 0),
      everyOption,
      false,
    );
  });

  for (let seed = 1; seed <= Number(process.env.DAGSHIFT_SEEDS ?? 2); seed++) {
    it(`has them after any sequence of edits (seed ${seed})`, async () => {
      const numbers = await fc.sample(fc.noBias(fc.nat(10_000)), { seed, numRuns: SLOTS.length + 40 });
      const choices = numbers.splice(0, SLOTS.length).map((number) => (number % 3 === 0 ? number >> 2 : 0));
      return checkEdits(
        choices,
        numbers.map((number) => number % SLOTS.length),
        seed % 2 === 0,
      );
    });
  }

  it("keeps the assets, DAGs, rows and findings of the files that the edit does not reach", async () => {
    const texts = textsFor(SLOTS.map(() => 0));
    const project = await openProject(texts);
    const objects = () => {
      const row = project.analysis().plan.rows.find(({ id }) => id === "main:condition:totals");
      const found = project.findings(rethrow).diagnostics.find(({ rows }) => rows?.[0] === row);
      return [row, row.subject["asset"], row.dag, found];
    };
    const before = objects();
    project.setBuffer(join(project.options.root, "plain.py"), `${texts["plain.py"]}\n@dg.asset\ndef added(): ...\n`);
    assert.ok(project.analysis().plan.rows.some(({ name }) => name === "added"));
    objects().forEach((object, index) => assert.ok(object && object === before[index], `object ${index}`));
  });

  it("follows a module that only the body of a task imports, from before it exists", async () => {
    const project = await openProject({
      "definitions.py": `${HEAD}@dg.asset\ndef rates(): ...\ndefs = dg.Definitions(assets=[rates])\n`,
      "dags/rates.py": `
        from airflow.sdk import DAG, Asset, task

        with DAG("default", schedule=None):
            @task(outlets=[Asset("rates", "dagster://assets/rates")])
            def rates():
                from clients import client
                return client.fetch()
            rates()
        `,
    });
    const statusWith = (client: string) => {
      const text = `class Unfinished:\n    def __init__(self, why): ...\nclient = ${client}\n`;
      project.setBuffer(join(project.options.root, "dags/clients.py"), text);
      return status();
    };
    const status = () => tableOf(project.analysis(), project.findings(rethrow))[0].status;
    const LEFT = 'Unfinished("definitions.py:1: it was left behind")';
    assert.deepEqual(
      [status(), statusWith(LEFT), statusWith("None"), statusWith(LEFT)],
      ["matches", "unfinished", "matches", "unfinished"],
    );
  });

  it("warns again of an asset whose translation is no longer finished", async () => {
    const source = dedent(`
      import dagster as dg

      @dg.asset(code_version="1")
      def rates():
          return 42

      defs = dg.Definitions(assets=[rates])
      `);
    const project = await convertInto(await openProject({ "definitions.py": source }));
    const rules = () => project.findings(rethrow).diagnostics.map(({ rule }) => rule);
    assert.deepEqual(rules(), []);
    const { program, files } = project.analysis();
    const path = files.find((each) => each.includes("airflow_project") && program.text(each).includes("return 42"));
    project.setBuffer(path, program.text(path).replace("return 42", "raise NotImplementedError"));
    assert.ok(rules().includes("lost-in-airflow"));
  });
});

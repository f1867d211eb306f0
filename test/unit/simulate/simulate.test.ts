import assert from "node:assert/strict";
import { readHistory } from "../../../server/src/simulate/history";
import { presetSpan } from "../../../server/src/simulate/presets";
import { simulationJson, simulationText } from "../../../server/src/simulate/render";
import { simulate } from "../../../server/src/simulate/simulate";
import { DAY, formatInstant, parseInstant as at } from "../../../server/src/zones";
import { analyse } from "../../support/analyse";

const HEADER = `import dagster as dg
C = dg.AutomationCondition
daily = dg.DailyPartitionsDefinition(start_date="2027-01-01")
hourly = dg.HourlyPartitionsDefinition(start_date="2027-01-01-00:00")
`;
const TWO_DAYS = { from: at("2027-01-14"), to: at("2027-01-16") };

/** `assets` gives each asset's arguments by name. */
function project(assets: Record<string, string>, { more = "", defs = "", files = {}, settings = {} } = {}) {
  const functions = Object.entries(assets).map(([name, args]) => `@dg.asset(${args})\ndef ${name}(): ...\n`);
  const source = `${HEADER}${functions.join("")}${more}\ndefs = dg.Definitions(assets=[${Object.keys(assets)}], ${defs})\n`;
  return analyse({ "definitions.py": source, ...files }, { now: TWO_DAYS.from, settings });
}

/** A trigger's lanes, with each run as "14 06:00 key mark". */
function lanesOf(analysis, name, scenario = {}) {
  const { lanes, unsupported } = simulate(analysis, { ...TWO_DAYS, ...scenario }).triggers.find(
    (each) => each.name === name,
  );
  assert.equal(unsupported, undefined);
  const text = (run) =>
    [formatInstant(run.at).slice(8, 16).replace("T", " "), run.key, run.mark].filter(Boolean).join(" ");
  return Object.fromEntries(Object.entries(lanes).map(([lane, runs]) => [lane, runs.map(text)]));
}

const onCron = (cron, more = "") => `automation_condition=C.on_cron("${cron}"), ${more}`;
const eager = (more) => `automation_condition=C.eager(), ${more}`;
const INVERSION = {
  orders: onCron("0 7 * * *"),
  rates: onCron("0 8 * * *"),
  report: onCron("0 6 * * *", "deps=[orders, rates]"),
};

describe("simulating", () => {
  it("shows that on_cron waits for the tick and every dep, and that its look-alike does not", async () => {
    const { dagster, airflow, naive, workspace } = lanesOf(await project(INVERSION), "report");
    assert.deepEqual(dagster, ["14 08:05", "15 08:05"]);
    assert.deepEqual(airflow, dagster);
    assert.deepEqual(naive, [
      "14 06:00 extra",
      "14 07:05 extra",
      "14 08:05",
      "15 06:00 extra",
      "15 07:05 extra",
      "15 08:05",
    ]);
    assert.equal(workspace, undefined);
  });

  it("lets work that is due to end on a tick end just after it", async () => {
    const analysis = await project({
      orders: onCron("55 5 * * *"),
      report: onCron("0 6 * * *", "deps=[orders]"),
      often: onCron("*/5 6 * * *"),
    });
    const { dagster, airflow } = lanesOf(analysis, "report");
    assert.deepEqual([dagster, airflow], [["14 06:00", "15 06:00"], dagster]);
    assert.equal(lanesOf(analysis, "often").dagster.length, 24);
  });

  it("counts an assumed update that falls on the tick", async () => {
    const analysis = await project({ report: onCron("0 3 * * *", 'deps=["outside"]') });
    assert.match(simulate(analysis, TWO_DAYS).triggers[0].assumptions[0], /daily at 03:00/);
    const { dagster, airflow } = lanesOf(analysis, "report");
    assert.deepEqual([dagster, airflow], [["14 03:00", "15 03:00"], dagster]);
  });

  it("finds the keys of a dep in its events before Airflow has partitions", async () => {
    const analysis = await project(
      { events: onCron("0 0 * * *", "partitions_def=daily"), clean: eager("deps=[events], partitions_def=daily") },
      { settings: { airflowVersion: "3.1" } },
    );
    assert.deepEqual(lanesOf(analysis, "clean").airflow, ["14 00:05 2027-01-13", "15 00:05 2027-01-14"]);
  });

  it("holds a run until the earlier key that it reads is there", async () => {
    const yesterday = 'dg.AssetDep("totals", partition_mapping=dg.TimeWindowPartitionMapping(-1, -1))';
    const analysis = await project({ totals: eager(`deps=[${yesterday}], partitions_def=daily`) });
    const disturbed = (kind, minutes?) =>
      lanesOf(analysis, "totals", { disturbances: [{ asset: "totals", kind, minutes }] });
    const late = disturbed("late", 25 * 60);
    assert.deepEqual(late.dagster, ["14 00:00 2027-01-13", "15 01:05 2027-01-14"]);
    assert.deepEqual(late.airflow, late.dagster);
    const failed = disturbed("fail");
    assert.deepEqual([failed.dagster, failed.airflow], [["14 00:00 2027-01-13"], ["14 00:00 2027-01-13"]]);
  });

  it("follows an AutoMaterializePolicy, but not on partitions", async () => {
    const policy = "auto_materialize_policy=dg.AutoMaterializePolicy.eager()";
    const analysis = await project({
      orders: onCron("0 7 * * *"),
      old: `deps=[orders], ${policy}`,
      keyed: `deps=[orders], partitions_def=daily, ${policy}`,
      mixed: "automation_condition=dg.AutoMaterializePolicy.eager().to_automation_condition() & ~C.in_progress()",
    });
    const { dagster, airflow } = lanesOf(analysis, "old");
    assert.deepEqual([dagster, airflow], [["14 07:05", "15 07:05"], dagster]);
    const reasonFor = (wanted) => simulate(analysis, TWO_DAYS).triggers.find(({ name }) => name === wanted).unsupported;
    assert.match(reasonFor("keyed"), /partitions, which keyed has/);
    assert.match(reasonFor("mixed"), /inside a larger condition/);
  });

  it("knows of a tick from before the span", async () => {
    assert.deepEqual(lanesOf(await project(INVERSION), "report", { from: at("2027-01-15T07:30") }).dagster, [
      "15 08:05",
    ]);
  });

  it("makes an upstream late, fail, or update twice", async () => {
    const analysis = await project({ ...INVERSION, alerts: eager("deps=[rates]") });
    const disturbed = (name, kind) =>
      lanesOf(analysis, name, { to: at("2027-01-15"), disturbances: [{ asset: "rates", kind }] });
    assert.deepEqual(disturbed("report", "late").airflow, ["14 10:05"]);
    assert.deepEqual(disturbed("report", "fail"), {
      dagster: [],
      airflow: [],
      naive: ["14 06:00 extra", "14 07:05 extra"],
    });
    const { dagster, airflow } = disturbed("alerts", "twice");
    assert.deepEqual(
      [dagster, airflow],
      [
        ["14 08:05", "14 08:35"],
        ["14 08:05", "14 08:35"],
      ],
    );
  });

  const SCHEDULED = {
    defs: 'schedules=[dg.build_schedule_from_partitioned_job(dg.define_asset_job("load", [events]))]',
  };

  it("follows keys through a rollup and a relay", async () => {
    const analysis = await project(
      {
        events: "partitions_def=hourly",
        totals: eager("deps=[events], partitions_def=daily"),
        board: eager("deps=[totals]"),
      },
      SCHEDULED,
    );
    const totals = lanesOf(analysis, "totals");
    assert.deepEqual(totals.dagster, ["14 00:05 2027-01-13", "15 00:05 2027-01-14"]);
    assert.deepEqual(totals.airflow, totals.dagster);
    const { dagster, airflow, naive } = lanesOf(analysis, "board");
    assert.deepEqual(
      [dagster, airflow],
      [
        ["14 00:10", "15 00:10"],
        ["14 00:10", "15 00:10"],
      ],
    );
    assert.deepEqual(naive, ["14 00:10 missing", "15 00:10 missing"]);
  });

  it("fills a missing key once, however often its upstream is filled again", async () => {
    const analysis = await project({
      events: onCron("0 6,18 * * *", "partitions_def=daily"),
      archive: "automation_condition=C.on_missing(), deps=[events], partitions_def=daily",
    });
    const { dagster, airflow } = lanesOf(analysis, "archive");
    assert.deepEqual(dagster, ["14 06:05 2027-01-13", "15 06:05 2027-01-14"]);
    assert.deepEqual(airflow, dagster);
  });

  it("runs a multi-asset once, as soon as any one of its assets is ready", async () => {
    const specs = ["orders", "rates"].map(
      (dep) => `dg.AssetSpec("${dep}_copy", deps=["${dep}"], ${onCron("0 6 * * *")})`,
    );
    const source = `${HEADER}@dg.asset(${INVERSION.orders})\ndef orders(): ...\n@dg.asset(${INVERSION.rates})\ndef rates(): ...
@dg.multi_asset(specs=[${specs}])\ndef copies(): ...\ndefs = dg.Definitions(assets=[orders, rates, copies])`;
    const { dagster, airflow } = lanesOf(await analyse({ "definitions.py": source }), "rates_copy");
    assert.deepEqual(dagster, ["14 07:05", "15 07:05"]);
    assert.deepEqual(airflow, dagster);
  });

  it("shows the wrong key, and at unpausing the storm of catchup", async () => {
    const analysis = await project({ events: "partitions_def=daily" }, SCHEDULED);
    const running = lanesOf(analysis, "load_schedule");
    assert.deepEqual(running.airflow, ["14 00:00 2027-01-13", "15 00:00 2027-01-14"]);
    assert.deepEqual(
      running.naive.map((run) => run.split(" ").at(-1)),
      ["wrong-key", "wrong-key"],
    );
    const unpaused = lanesOf(analysis, "load_schedule", { from: at("2027-01-14T00:30"), unpause: true });
    assert.deepEqual(unpaused.airflow, ["15 00:00 2027-01-14"]);
    assert.equal(unpaused.naive.filter((run) => run.startsWith("14 00:30")).length, 14);
  });

  it("lists each static key, whether it is a run or a mapped task", async () => {
    const more =
      'both = dg.MultiPartitionsDefinition({"region": dg.StaticPartitionsDefinition(["eu", "us"]), "date": daily})\n@dg.asset(partitions_def=both)\ndef events(): ...';
    const source = `${HEADER}${more}\ndefs = dg.Definitions(assets=[events], ${SCHEDULED.defs})`;
    const { dagster, airflow } = lanesOf(await analyse({ "definitions.py": source }), "load_schedule", {
      to: at("2027-01-15"),
    });
    assert.deepEqual(dagster, ["14 00:00 2027-01-13|eu", "14 00:00 2027-01-13|us"]);
    assert.deepEqual(airflow, dagster);
  });

  it("runs the DAG that is really in the workspace", async () => {
    const dag = `from airflow.sdk import DAG, Asset, task
orders, rates, report = (Asset(name=name, uri=f"dagster://assets/{name}") for name in ["orders", "rates", "report"])
with DAG("by_hand", schedule=orders | rates):
    task(outlets=[report], task_id="build")(lambda: None)()
`;
    const analysis = await project(INVERSION, { files: { "dags/by_hand.py": dag } });
    assert.deepEqual(lanesOf(analysis, "report", { to: at("2027-01-15") }).workspace, ["14 07:05 extra", "14 08:05"]);
  });

  it("drops in Dagster, and runs late in Airflow, a tick that falls inside a run", async () => {
    const analysis = await project({
      slow: 'automation_condition=C.cron_tick_passed("0 6,7 * * *") & ~C.in_progress()',
    });
    const { dagster, airflow } = lanesOf(analysis, "slow", { to: at("2027-01-15"), runMinutes: 70 });
    assert.deepEqual([dagster, airflow], [["14 06:00"], ["14 06:00", "14 07:10 extra"]]);
  });

  it("follows an asset sensor, and says why it cannot follow one that polls", async () => {
    const more = `job = dg.define_asset_job("job", [report])
@dg.asset_sensor(asset_key=dg.AssetKey("orders"), job=job)
def follows(context, asset_event):
    return dg.RunRequest()
@dg.sensor(job=job)
def polls():
    import requests
    if requests.get("https://example.com").ok:
        return dg.RunRequest()`;
    const analysis = await project(
      { orders: INVERSION.orders, report: "" },
      { more, defs: "sensors=[follows, polls]" },
    );
    const { dagster, airflow } = lanesOf(analysis, "follows");
    assert.deepEqual(
      [dagster, airflow],
      [
        ["14 07:05", "15 07:05"],
        ["14 07:05", "15 07:05"],
      ],
    );
    assert.match(
      simulationText(simulate(analysis, TWO_DAYS)),
      /polls -> DAG polls\n {2}Cannot be simulated\. Its runs depend on what/,
    );
  });

  it("says what it assumes of an upstream that nothing updates", async () => {
    const analysis = await project({ report: eager('deps=["feed"]') });
    const [{ assumptions }] = simulate(analysis, TWO_DAYS).triggers;
    const [, time] = /updates feed, so it is taken to update daily at (\S+) UTC/.exec(assumptions[0]);
    assert.deepEqual(lanesOf(analysis, "report").airflow, [`14 ${time}`, `15 ${time}`]);
  });

  it("replays a history in place of the producer, with keys that a spreadsheet rewrote", async () => {
    const analysis = await project(
      { events: "partitions_def=daily", totals: eager("deps=[events], partitions_def=daily") },
      SCHEDULED,
    );
    const replay = (rows) => ({ history: readHistory(Buffer.from(`time,asset_key,partition\n${rows}`), "h.csv") });
    const { dagster, airflow } = lanesOf(
      analysis,
      "totals",
      replay("1/14/2027 3:00,events,1/13/2027\n1/14/2027 4:00,events,1/5/2027"),
    );
    assert.deepEqual([dagster, airflow], [["14 03:00 2027-01-13"], ["14 03:00 2027-01-13"]]);
    assert.throws(
      () => lanesOf(analysis, "totals", replay("2027-01-14T03:00Z,events,eu")),
      /line 2: "eu" is not a partition of events/,
    );
    assert.throws(
      () => lanesOf(analysis, "totals", replay("2027-01-14T03:00Z,events,1/2/2027")),
      /could be 2027-01-02 or 2027-02-01/,
    );
    assert.throws(
      () => lanesOf(analysis, "totals", replay("2027-01-14T03:00Z,evnts,")),
      /line 2: the project has no asset "evnts"/,
    );
  });

  it("offers the next clock change", async () => {
    const defs =
      'schedules=[dg.ScheduleDefinition(name="nightly", target=[orders], cron_schedule="30 2 * * *", execution_timezone="Europe/Paris")]';
    const analysis = await project({ orders: "" }, { defs });
    assert.deepEqual(lanesOf(analysis, "nightly", presetSpan(analysis, "clock-change")).airflow.slice(1, 4), [
      "27 01:30",
      "28 01:30 late",
      "29 00:30",
    ]);
    await assert.rejects(async () => presetSpan(await project(INVERSION), "clock-change"), /changes its clock/);
  });

  it("gives only the rows asked for, and in JSON only the runs that start", async () => {
    const analysis = await project({ events: "partitions_def=daily", board: eager("deps=[events]") }, SCHEDULED);
    const rowIds = analysis.plan.rows.filter(({ name }) => name === "board").map(({ id }) => id);
    const runs = [{ at: "2027-01-14T00:05:00Z", key: null }];
    assert.deepEqual(
      JSON.parse([...simulationJson(simulate(analysis, { ...TWO_DAYS, to: at("2027-01-15"), rowIds }))].join(""))
        .triggers,
      [
        {
          name: "board",
          dagId: "board",
          assumptions: [],
          dagster: runs,
          airflow: runs,
          naive: [],
          missing: { naive: [{ ...runs[0], mark: "missing" }] },
        },
      ],
    );
  });

  it("names a history's row that nearly has an upstream's key", async () => {
    const analysis = await project(INVERSION);
    const text = "time,asset\n2027-01-14T07:00Z,rates\n2027-01-14T07:00Z,Orders\n2027-01-14T07:00Z,elsewhere\n";
    const { triggers } = simulate(analysis, { ...TWO_DAYS, history: readHistory(Buffer.from(text), "h.csv") });
    assert.deepEqual(triggers.find(({ name }) => name === "report").assumptions, [
      'h.csv, line 3: "Orders" is not orders, so rows such as this are ignored.',
    ]);
  });

  it("takes a year, and refuses more than its limits", async () => {
    const analysis = await project(INVERSION);
    const { from } = TWO_DAYS;
    assert.equal(lanesOf(analysis, "report", { to: from + 365 * DAY }).airflow.length, 365);
    assert.throws(() => simulate(analysis, { from, to: from + 401 * DAY }), /at most 400 days/);
    assert.throws(
      () => simulate(analysis, { ...TWO_DAYS, disturbances: [{ asset: "nope", kind: "fail" }] }),
      /no asset "nope"/,
    );
  });
});

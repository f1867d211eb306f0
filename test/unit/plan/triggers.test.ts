import assert from "node:assert/strict";
import type { Settings } from "../../../server/src/settings/settings";
import { dagOf, planOf, rowOf, triggerOf } from "./support";

const UPSTREAMS = `
u, v = make("u"), make("v")
p, q, h = make("p", partitions_def=daily), make("q", partitions_def=daily), make("h", partitions_def=hourly)
r = make("r", partitions_def=regions)
schedules = [nightly("plain", "u", "v"), filling("days", "p", "q"), filling("hours", "h")]
`;
const cron = (text: string) => `CronTriggerTimetable("${text}", timezone="UTC")`;
const DAYS = 'CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d"); run-key';
const RELAY = "relays/c__relay";
const choosing = (id: string) => ({ choices: new Map([["condition:c", id]]) });

/** The arguments of the asset `c`, and the triggers of its DAG and then of its relays. */
const CASES: [title: string, asset: string, triggers: string[], settings?: Partial<Settings>][] = [
  ["on_cron without deps", '[], automation_condition=AC.on_cron("@daily")', [cron("@daily")]],
  [
    "on_cron with deps",
    '["u", "p"], automation_condition=AC.on_cron("0 6 * * *")',
    [`${cron("0 6 * * *")}; updated-since-tick`],
  ],
  [
    "on_cron on partitions",
    '["p"], partitions_def=daily, automation_condition=AC.on_cron("0 0 * * *")',
    [`${DAYS}; updated-since-tick`],
  ],
  [
    "on_cron in another zone than its partitions",
    '[], partitions_def=daily, automation_condition=AC.on_cron("0 9 * * *", "Asia/Tokyo")',
    ['CronTriggerTimetable("0 9 * * *", timezone="Asia/Tokyo"); latest-key'],
  ],
  [
    "on_cron as AssetOrTimeSchedule",
    '["u"], automation_condition=AC.on_cron("0 6 * * *")',
    [`AssetOrTimeSchedule(${cron("0 6 * * *")}, u)`],
    choosing("asset-or-time"),
  ],
  [
    "on_cron as a rollup",
    '["h"], partitions_def=daily, automation_condition=AC.on_cron("@daily")',
    ["PartitionedAssetTimetable(h, RollupMapper(DayWindow, WaitForAll)); run-key; latest-window"],
    choosing("rollup"),
  ],
  [
    "a tick or an update",
    '["u"], automation_condition=AC.cron_tick_passed("0 6 * * *") | AC.any_deps_updated()',
    [`AssetOrTimeSchedule(${cron("0 6 * * *")}, u)`],
  ],
  [
    "on_cron that eager makes idle",
    '["u"], automation_condition=AC.on_cron("0 6 * * *") | AC.eager()',
    ["schedule=[u]"],
  ],
  [
    "a tick only while missing",
    '[], automation_condition=AC.cron_tick_passed("0 6 * * *") & (AC.missing() | AC.execution_failed())',
    [`${cron("0 6 * * *")}; still-missing`],
  ],
  ["eager", '["v", "u"], automation_condition=AC.eager()', ["schedule=(u | v)"]],
  [
    "eager on keyed and unkeyed events",
    '["u", "p", "q"], automation_condition=AC.eager()',
    [`schedule=(u | ${RELAY})`, "PartitionedAssetTimetable(p | q)", "schedule=None"],
  ],
  [
    "eager on partitions",
    '["p", "q"], partitions_def=daily, automation_condition=AC.eager()',
    ["PartitionedAssetTimetable(p | q); run-key; latest-window deps-present"],
  ],
  ["eager on partitions with no deps", "[], partitions_def=daily, automation_condition=AC.eager()", [DAYS]],
  [
    "eager on partitions with an unpartitioned dep",
    '["u"], partitions_def=daily, automation_condition=AC.eager()',
    [`AssetOrTimeSchedule(${cron("0 0 * * *")}, u); latest-key`],
  ],
  [
    "eager on partitions with both kinds",
    '["p", "u"], partitions_def=daily, automation_condition=AC.eager()',
    [
      "PartitionedAssetTimetable(p | relays/c__latest); run-key; latest-window deps-present",
      "schedule=[u]; latest-key",
    ],
  ],
  [
    "eager from hours to days",
    '["h"], partitions_def=daily, automation_condition=AC.eager()',
    ["PartitionedAssetTimetable(h, a generated mapper); run-key; latest-window deps-present"],
  ],
  [
    "eager from days to hours",
    '["p"], partitions_def=hourly, automation_condition=AC.eager()',
    [
      "PartitionedAssetTimetable(p | relays/c__latest, FanOutMapper(DayWindow)); run-key; latest-window deps-present",
      `${cron("0 * * * *")}; latest-key`,
    ],
  ],
  [
    "eager on static partitions",
    '["r"], partitions_def=regions, automation_condition=AC.eager()',
    ["PartitionedAssetTimetable(r); run-key"],
  ],
  [
    "on_missing with a dep",
    '["p"], partitions_def=daily, automation_condition=AC.on_missing()',
    ["PartitionedAssetTimetable(p); run-key; latest-window still-missing"],
  ],
  [
    "old eager follows old keys",
    '["p"], partitions_def=daily, auto_materialize_policy=dg.AutoMaterializePolicy.eager()',
    ["PartitionedAssetTimetable(p); run-key"],
  ],
  [
    "a dep on its own past",
    '[dg.AssetDep("c", partition_mapping=dg.TimeWindowPartitionMapping(-1, -1))], partitions_def=daily, automation_condition=AC.eager()',
    [`${DAYS}; earlier-keys`],
  ],
  [
    "eager on partitions on 3.2",
    '["p"], partitions_def=daily, automation_condition=AC.eager()',
    ["PartitionedAssetTimetable(p); run-key; latest-window"],
    { airflowVersion: "3.2" },
  ],
  [
    "eager on partitions on 3.1",
    '["p"], partitions_def=daily, automation_condition=AC.eager()',
    ["schedule=[p]; latest-key; deps-present"],
    { airflowVersion: "3.1" },
  ],
  [
    "no relay on 3.0, where no event is keyed",
    '["p", "u"], automation_condition=AC.eager()',
    ["schedule=(p | u)"],
    { airflowVersion: "3.0" },
  ],
  [
    "logical dates on 3.1",
    "[], partitions_def=daily, automation_condition=AC.eager()",
    ['CronDataIntervalTimetable("0 0 * * *", timezone="UTC"); run-key'],
    { airflowVersion: "3.1" },
  ],
];

describe("the trigger of a condition", () => {
  for (const [title, asset, triggers, settings] of CASES) {
    it(title, async () => {
      const { dag, companions } = rowOf(await planOf(`${UPSTREAMS}c = make("c", ${asset})`, settings), "condition:c");
      assert.deepEqual([dag, ...companions].map(triggerOf), triggers);
    });
  }

  it("skips the event of a job that builds the dep and the asset together", async () => {
    const plan = await planOf(`
      a, c = make("a"), make("c", ["a"], automation_condition=AC.eager())
      schedules = [nightly("both", "a", "c"), nightly("only", "a")]`);
    assert.deepEqual(dagOf(plan, "c").guards, [{ kind: "not-run-together", dagIds: ["both"] }]);
  });

  it("runs the foot of a diamond once", async () => {
    const plan = await planOf(`
      a, b = make("a"), make("b", ["a"], automation_condition=AC.eager())
      c = make("c", ["a", "b"], automation_condition=AC.eager())
      s = nightly("load", "a")`);
    assert.deepEqual(dagOf(plan, "b").guards, []);
    assert.deepEqual(dagOf(plan, "c").guards, [{ kind: "not-run-together", dagIds: ["load"], detours: ["load"] }]);
  });

  it("offers alternatives, and states the delta of the one that is chosen", async () => {
    const code = `${UPSTREAMS}c = make("c", ["u"], automation_condition=AC.on_cron("@daily"))`;
    const usual = rowOf(await planOf(code), "condition:c");
    assert.deepEqual(
      usual.alternatives.map(({ id }) => id),
      ["fail", "asset-or-time"],
    );
    assert.equal(usual.naive.schedule.kind, "time-or-assets");
    assert.match(rowOf(await planOf(code, choosing("asset-or-time")), "condition:c").deltas[0].text, /AND became OR/);
    assert.equal((rowOf(await planOf(code, choosing("fail")), "condition:c").dag.guards[0] as any).onTimeout, "fail");
  });

  it("takes the class of its worst operator", async () => {
    const classOf = async (condition: string) =>
      rowOf(await planOf(`${UPSTREAMS}c = make("c", ["u"], automation_condition=${condition})`), "condition:c").class;
    const tick = 'AC.cron_tick_passed("@daily") & ~AC.in_progress()';
    assert.equal(await classOf(tick), "MECH");
    assert.equal(await classOf(`(${tick}) | AC.code_version_changed()`), "JUDG");
    assert.equal(await classOf(`${tick} & AC.any_deps_match(AC.freshness_passed())`), "REDESIGN");
  });

  it("is spelled in its row as it was written", async () => {
    for (const written of [
      'on_cron("0 6 * * *", "Europe/Paris") & ~in_progress()',
      'cron_tick_passed("@daily").since_last_handled() | (missing() & ~any_deps_missing())',
    ]) {
      const code = written.replace(/(?<![.\w])(?=\w+\()/g, "AC.");
      const plan = await planOf(`${UPSTREAMS}c = make("c", ["u"], automation_condition=${code})`);
      assert.equal(rowOf(plan, "condition:c").source, written);
    }
  });

  it("is stopped until a running sensor evaluates it", async () => {
    const plan = await planOf(`
      a, b = [make(name, automation_condition=AC.on_cron("@daily")) for name in "ab"]
      on = dg.AutomationConditionSensorDefinition("on", target=[a], default_status=dg.DefaultSensorStatus.RUNNING)`);
    assert.deepEqual([rowOf(plan, "condition:a").stopped, rowOf(plan, "condition:b").stopped], [false, true]);
  });
});

describe("the trigger of a schedule", () => {
  it("catches up only by choice, and then from the cutover", async () => {
    const cutover = Date.UTC(2027, 1, 1);
    assert.equal(dagOf(await planOf(UPSTREAMS, { cutover }), "days").catchupFrom, undefined);
    const choices = new Map([["schedule:days_schedule", "catchup"]]);
    assert.equal(dagOf(await planOf(UPSTREAMS, { cutover, choices }), "days").catchupFrom, cutover);
  });

  it("gives a plain schedule on partitions no key, unless that is chosen", async () => {
    const code = 'p = make("p", partitions_def=daily)\ns = nightly("load", "p")';
    assert.equal(triggerOf(dagOf(await planOf(code), "load")), cron("0 3 * * *"));
    const choices = new Map([["schedule:load_schedule", "keyed"]]);
    assert.equal(dagOf(await planOf(code, { choices }), "load").keys.kind, "run-key");
  });
});

describe("the trigger of a sensor", () => {
  const sensor = (body: string, decorator: string, job = "c") =>
    `${UPSTREAMS}c, d = make("c"), make("d", partitions_def=daily)\n@dg.${decorator}, job=dg.define_asset_job("go", ["${job}"]))\ndef s(context, event=None):\n    ${body}`;
  const triggersOf = async (code: string) => {
    const { dag, companions } = rowOf(await planOf(code), "sensor:s");
    return [dag, ...companions].map((each) => `${each.id}: ${triggerOf(each)}`);
  };

  it("passes an event's key on to a partitioned job", async () => {
    const body = "yield dg.RunRequest(partition_key=event.dagster_event.partition)";
    const code = sensor(body, 'asset_sensor(asset_key=dg.AssetKey("p")', "d");
    assert.deepEqual(await triggersOf(code), ["go: PartitionedAssetTimetable(p); run-key"]);
  });

  it("relays each keyed asset by itself when it waits for all", async () => {
    const body = "if all(context.latest_materialization_records_by_key().values()):\n        yield dg.RunRequest()";
    const code = sensor(body, 'multi_asset_sensor(monitored_assets=[dg.AssetKey(key) for key in "pqu"]');
    assert.equal((await triggersOf(code))[0], "go: schedule=(relays/go__relay & relays/go__relay_2 & u)");
  });

  it("polls at the sensor's interval, and starts the job's own DAG", async () => {
    const code = sensor(
      'yield dg.RunRequest(partition_key=open("next").read())',
      "sensor(minimum_interval_seconds=900",
      "d",
    );
    assert.deepEqual(await triggersOf(code), [
      `s: ${cron("*/15 * * * *")}`,
      "go: PartitionedAtRuntime(); requested-key",
    ]);
  });
});

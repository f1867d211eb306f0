import assert from "node:assert/strict";
import { analyse } from "../../support/analyse";
import { dagOf, planOf, PRELUDE, rowOf, tasksOf, triggerOf } from "./support";

const CRON = 'CronTriggerTimetable("0 3 * * *", timezone="UTC")';
const idsOf = (plan) => plan.dags.map(({ id }) => id).sort();

describe("which DAGs are planned", () => {
  it("names a DAG after its job, its condition's asset, or the group of what nothing triggers", async () => {
    const plan = await planOf(`
      a, b = make("a"), make("b", ["a"])
      c = make("c", key_prefix="marts", automation_condition=AC.on_cron("@daily"))
      d, e = make("d", group_name="spare"), make("e", group_name="spare", partitions_def=daily)
      first = nightly("load", "a", "b")
      second = dg.ScheduleDefinition(name="noon", job=first.job, cron_schedule="0 12 * * *")
      by_hand = dg.define_asset_job("redo", ["b"])`);
    assert.deepEqual(idsOf(plan), ["load", "marts__c", "noon", "redo", "spare", "spare_e"]);
    assert.deepEqual(tasksOf(dagOf(plan, "load")), ["a", "b<a"]);
    assert.equal(triggerOf(dagOf(plan, "spare_e")), "PartitionedAtRuntime(); requested-key");
    assert.equal(rowOf(plan, "asset:b").dag.id, "load");
  });

  it("gives every trigger, asset, check and job one row, triggers first", async () => {
    const plan = await planOf(`
      a = make("a", automation_condition=AC.on_cron("@daily"), freshness_policy=dg.FreshnessPolicy.time_window(timedelta(hours=2)))
      @dg.asset_check(asset=a)
      def ok(): ...
      s = nightly("load", "a")
      @dg.sensor(target=a)
      def poll(): ...`);
    assert.deepEqual(
      plan.rows.map(({ choiceKey }) => choiceKey),
      ["schedule:load_schedule", "sensor:poll", "condition:a", "freshness:a", "job:load", "asset:a", "check:a:ok"],
    );
    assert.ok(plan.rows.every(({ dag, source, target }) => dag && source && target));
  });

  it("puts a blocking check before the asset's consumers, and no other check", async () => {
    const plan = await planOf(`
      a, b = make("a"), make("b", ["a"])
      @dg.asset_check(asset=a, blocking=True)
      def enough(): ...
      @dg.asset_check(asset=a)
      def tidy(): ...
      s = nightly("load", "a", "b")`);
    assert.deepEqual(tasksOf(dagOf(plan, "load")).sort(), ["a", "b<a,enough", "enough<a", "tidy<a"]);
  });

  it("runs a subsettable multi-asset twice when another asset lies between its outputs", async () => {
    const plan = await planOf(`
      @dg.multi_asset(specs=[dg.AssetSpec("a"), dg.AssetSpec("c", deps=["b"])], can_subset=True)
      def both(): ...
      b = make("b", ["a"])
      s = nightly("load", "a", "b", "c")`);
    assert.deepEqual(tasksOf(dagOf(plan, "load")), ["both", "b<both", "both_2<b"]);
  });

  it("keeps the assets of one multi-asset from waiting for each other's deps", async () => {
    const code = (canSubset: string) => `
      x, y = make("x"), make("y")
      tick = AC.on_cron("0 3 * * *")
      specs = [dg.AssetSpec(key, deps=deps, automation_condition=tick) for key, deps in [("a", ["x"]), ("b", ["x", "y"])]]
      @dg.multi_asset(specs=specs, can_subset=${canSubset})
      def both(): ...`;
    const awaited = (dag) => dag.guards.flatMap(({ deps }) => deps.map(({ asset }) => asset.name));
    const split = await planOf(code("True"));
    assert.deepEqual([awaited(dagOf(split, "a")), awaited(dagOf(split, "b"))], [["x"], ["x", "y"]]);
    const whole = await planOf(code("False"));
    assert.deepEqual(idsOf(whole), ["both", "default"]);
    assert.deepEqual(awaited(dagOf(whole, "both")), ["x"]);
  });

  it("runs a whole multi-asset once, when the first of its assets is ready", async () => {
    const plan = await planOf(`
      specs = [dg.AssetSpec(key, deps=[f"{key}_raw"], automation_condition=AC.on_cron("@daily")) for key in "ab"]
      @dg.multi_asset(specs=specs)
      def both(): ...`);
    assert.deepEqual(idsOf(plan), ["both"]);
    assert.deepEqual((dagOf(plan, "both").guards[0] as any).enough, [["a_raw"], ["b_raw"]]);
  });

  it("starts a job's DAG from a launcher when the schedule's function has something to say", async () => {
    const plan = await planOf(`
      a = make("a")
      job = dg.define_asset_job("load")
      @dg.schedule(job=job, cron_schedule="0 3 * * *")
      def plain():
          return dg.RunRequest()
      @dg.schedule(job=job, cron_schedule="0 3 * * *")
      def tagged():
          return dg.RunRequest(tags={"mode": "full"})`);
    assert.equal(rowOf(plan, "schedule:plain").dag.id, "load");
    const { dag, companions } = rowOf(plan, "schedule:tagged");
    // "load" stays paused, since its own schedule is stopped.
    assert.deepEqual(
      [dag.role, triggerOf(dag), companions.map(({ id }) => id)],
      ["launcher", CRON, ["load__requested"]],
    );
  });

  it("raises rather than guess", async () => {
    const plan = await planOf(`
      import elsewhere
      a = make("a", automation_condition=AC.code_version_changed())
      s = dg.ScheduleDefinition(job=dg.define_asset_job("load"), cron_schedule=elsewhere.cron())`);
    for (const key of ["condition:a", "schedule:load_schedule"]) {
      assert.deepEqual([rowOf(plan, key).dag.schedule.kind, rowOf(plan, key).class], ["unfinished", "REDESIGN"]);
    }
  });

  it("keeps ids unique across code locations, in any case of letters, and clear of relays", async () => {
    const location = (job: string) =>
      `${PRELUDE}defs = dg.Definitions(assets=[make("${job}_a")], schedules=[nightly("${job}", "${job}_a"), nightly("x__relay", "${job}_a")])`;
    const { plan } = await analyse({
      "one.py": location("load"),
      "two.py": location("Load"),
      "workspace.yaml": "load_from:\n  - python_file: one.py\n  - python_file: two.py\n",
    });
    assert.deepEqual(idsOf(plan), ["load", "two__Load", "two__x__relay_dag", "x__relay_dag"]);
  });

  it("names assets by their whole key, in the characters that Airflow takes", async () => {
    const plan = await planOf("", { uris: new Map([["lake", "s3://bucket/lake/"]]) });
    assert.deepEqual(["raw/orders", "lake", "café au lait?"].map(plan.airflowAsset), [
      { name: "raw/orders", uri: "dagster://assets/raw/orders" },
      { name: "lake", uri: "s3://bucket/lake" },
      { name: "caf%C3%A9 au lait?", uri: "dagster://assets/caf%C3%A9%20au%20lait%3F" },
    ]);
  });

  describe("granularity", () => {
    const chain = `
      a, b, c = make("a"), make("b", ["a"]), make("c", ["b"])
      s = nightly("load", "a", "b", "c")`;

    it("cuts a job around a standalone asset, without a cycle", async () => {
      const plan = await planOf(chain, { granularity: new Map([["b", "standalone"]]) });
      assert.deepEqual(
        plan.dags.map((dag) => [dag.id, dag.role, triggerOf(dag), ...tasksOf(dag)]),
        [
          ["load", "domain", CRON, "a"],
          ["b", "standalone", "schedule=[a]", "b"],
          ["load_2", "domain", "schedule=[b]", "c"],
        ],
      );
    });

    it("passes the key on to a named DAG", async () => {
      const code = `
        a, b = make("a", partitions_def=daily), make("b", ["a"], partitions_def=daily)
        s = filling("load", "a", "b")`;
      const plan = await planOf(code, { granularity: new Map([["b", { dag: "marts" }]]) });
      assert.equal(triggerOf(dagOf(plan, "marts")), "PartitionedAssetTimetable(a); run-key");
    });

    it("fuses an asset into its only consumer, and says when it cannot", async () => {
      const plan = await planOf(chain, {
        granularity: new Map([
          ["b", "fused"],
          ["c", "fused"],
        ]),
      });
      const dag = dagOf(plan, "load");
      assert.deepEqual(tasksOf(dag), ["a", "c<a"]);
      assert.deepEqual(
        dag.tasks[1].outlets.map(({ name }) => name),
        ["b", "c"],
      );
      assert.match(rowOf(plan, "asset:c").deltas[0].text, /not fused/);
    });
  });
});

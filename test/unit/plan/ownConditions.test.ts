import assert from "node:assert/strict";
import { dagOf, planOf, rowOf, tasksOf, triggerOf } from "./support";

const CRON = 'CronTriggerTimetable("0 6 * * *", timezone="UTC")';

describe("conditions of checks and jobs", () => {
  it("gives a check a DAG on its condition, and keeps it after its asset too", async () => {
    const plan = await planOf(`
      a = make("a")
      s = nightly("load", "a")
      def check(name, condition):
          return dg.asset_check(asset=a, name=name, automation_condition=condition)(lambda: None)
      timed = check("timed", AC.cron_tick_passed("0 6 * * *"))
      waiting = check("waiting", AC.on_cron("0 6 * * *"))
      eager = check("eager", AC.eager())`);
    assert.equal(triggerOf(rowOf(plan, "check:a:timed").dag), CRON);
    assert.equal(triggerOf(dagOf(plan, "a__waiting")), `${CRON}; updated-since-tick`);
    assert.equal(triggerOf(dagOf(plan, "a__eager")), "schedule=[a]");
    assert.deepEqual(tasksOf(dagOf(plan, "a__timed")), ["timed"]);
    assert.deepEqual(tasksOf(dagOf(plan, "load")), ["a", "eager<a", "timed<a", "waiting<a"]);
  });

  it("starts a job when the condition holds for its roots", async () => {
    const plan = await planOf(`
      a, b, c, d, e = make("a"), make("b"), make("c", ["a"]), make("d", ["b"]), make("e", ["c", "d"])
      def job(name, condition):
          return dg.define_asset_job(name, ["c", "d", "e"], automation_condition=condition)
      either = job("either", AC.any_job_root_assets_match(AC.eager()))
      both = job("both", AC.all_job_root_assets_match(AC.on_cron("0 6 * * *")))`);
    assert.equal(triggerOf(dagOf(plan, "either")), "schedule=(a | b)");
    assert.equal(
      rowOf(plan, "job:either").source,
      "define_asset_job of 3 assets on any_job_root_assets_match(eager())",
    );
    assert.deepEqual(
      dagOf(plan, "both").guards[0].deps.map(({ asset }) => asset.name),
      ["a", "b"],
    );
  });
});

describe("what a trigger's row says", () => {
  it("keeps the cron of a legacy policy that does not follow its parents", async () => {
    const plan = await planOf(`
      rule = dg.AutoMaterializeRule
      policy = dg.AutoMaterializePolicy.eager().with_rules(rule.materialize_on_cron("0 6 * * *"))
      a, b = make("a"), make("b", ["a"], auto_materialize_policy=policy.without_rules(rule.materialize_on_parent_updated()))`);
    assert.equal(triggerOf(dagOf(plan, "b")), CRON);
    assert.equal(
      rowOf(plan, "condition:b").source,
      'AutoMaterializePolicy.eager() with materialize_on_cron("0 6 * * *") without materialize_on_parent_updated()',
    );
  });

  it("does not call a composite by its name once it has been changed", async () => {
    const plan = await planOf(`
      a, b = make("a"), make("b", ["a"], automation_condition=AC.eager().without(~AC.any_deps_missing()))`);
    assert.doesNotMatch(rowOf(plan, "condition:b").source, /eager|any_deps_missing/);
  });

  it("names a query of Dagster's instance, unless it is about dynamic partitions", async () => {
    const plan = await planOf(`
      a = make("a")
      @dg.schedule(target=a, cron_schedule="@daily")
      def unless_busy(context):
          if not context.instance.get_run_records(limit=1):
              return dg.RunRequest()
      @dg.sensor(target=a)
      def tenants(context):
          for key in context.instance.get_dynamic_partitions("tenants"):
              yield dg.RunRequest(run_key=key)`);
    assert.ok(rowOf(plan, "schedule:unless_busy").deltas.some(({ text }) => text.includes("get_run_records()")));
    assert.equal(rowOf(plan, "schedule:unless_busy").class, "REDESIGN");
    assert.equal(rowOf(plan, "sensor:tenants").class, "JUDG");
  });

  it("warns of a partitioned upstream on 3.2, where its planned events have no key", async () => {
    const code = `p, b = make("p", partitions_def=daily), make("b", ["p"], automation_condition=AC.eager())`;
    const warns = async (airflowVersion) =>
      rowOf(await planOf(code, { airflowVersion }), "condition:b").deltas.some(
        ({ rule }) => rule === "partitioned-upstream",
      );
    assert.deepEqual([await warns("3.1"), await warns("3.2")], [false, true]);
  });
});

import assert from "node:assert/strict";
import { textOf } from "../../../server/src/python/syntax/span";
import { locationOf } from "./support";

describe("what the model records for later stages", () => {
  it("places a factory's product, its arguments, and what a loader attached", async () => {
    const made = `
      import dagster as dg
      def make(name):
          @dg.asset(name=name, pool="db")
          def body(): ...
          return body
      a = make("a")`;
    const code = `
      import made
      defs = dg.Definitions(dg.load_assets_from_modules([made], key_prefix="p", automation_condition=dg.AutomationCondition.eager()))`;
    const { origin, condition, computation } = (await locationOf(code, { "made.py": made })).assets.get("p/a");
    assert.deepEqual([origin.api, textOf(origin.name), origin.callers.map(textOf)], ["asset", "body", ['make("a")']]);
    assert.equal(textOf(origin.arguments.get("pool").span), '"db"');
    assert.equal(textOf(condition.span), "dg.AutomationCondition.eager()");
    assert.deepEqual([computation.name, [...computation.outputs]], ["a", [["result", "p/a"]]]);
  });

  it("gives each parameter its role, and settles an unknown type by what the location binds", async () => {
    const { assets } = await locationOf(`
      import pandas, vendor
      from dagster_duckdb import DuckDBResource
      class Options(dg.Config):
          size: int = 1
      @dg.asset
      def a() -> None: ...
      @dg.asset
      def b(context, config: Options, db: DuckDBResource, api: vendor.Api, a: pandas.DataFrame, *, flag=1): ...
      defs = dg.Definitions([a, b], resources={"db": DuckDBResource(), "api": vendor.Api()})`);
    const { deps, computation } = assets.get("b");
    const { parameters, resourceKeys } = computation.body as any;
    assert.deepEqual(
      parameters.map(({ role }) => role),
      ["context", "config", "resource", "resource", "input", "other"],
    );
    assert.deepEqual(
      [resourceKeys, deps.map(({ key }) => key), parameters[1].configClass.name],
      [["db", "api"], ["a"], "Options"],
    );
    assert.equal((assets.get("a").computation.body as any).outputs[0].carriesValue, false);
  });

  it("tells IO managers from other resources", async () => {
    const { resources } = await locationOf(`
      from dagster_aws.s3 import s3_pickle_io_manager, S3Resource
      class Files(dg.ConfigurableIOManager):
          folder: str
      @dg.io_manager
      def made(context): ...
      @dg.resource(config_schema={"url": str})
      def client(context): ...
      defs = dg.Definitions(resources={
          "files": Files(folder=dg.EnvVar("DIR")), "made": made, "s3_io": s3_pickle_io_manager.configured({}),
          "s3": S3Resource(), "client": client.configured({"url": "u"}),
      })`);
    assert.deepEqual(
      [...resources.values()].map(({ isIoManager }) => isIoManager),
      [true, true, true, false, false],
    );
    assert.deepEqual([resources.get("client").fn.name, resources.get("client").config !== undefined], ["client", true]);
  });

  it("reads each form of freshness", async () => {
    const { assets } = await locationOf(`
      from datetime import timedelta
      from dagster import FreshnessPolicy as P
      hour = timedelta(hours=1)
      policies = [P.time_window(2 * hour, hour), P.cron("0 9 * * *", hour, "Asia/Tokyo"), P(maximum_lag_minutes=30),
                  P(maximum_lag_minutes=30, cron_schedule="0 9 * * *"), None]
      defs = dg.Definitions(
          [dg.AssetSpec(f"a{i}", freshness_policy=each) for i, each in enumerate(policies)],
          asset_checks=dg.build_time_partition_freshness_checks(assets=["a4"], deadline_cron="0 9 * * *"))`);
    const cron = "0 9 * * *";
    assert.deepEqual(
      [...assets.values()].map(({ freshness: [{ value }] }) => [value.form, value.warnOnly, value.rule]),
      [
        ["policy", false, { kind: "window", failSeconds: 7200, warnSeconds: 3600 }],
        ["policy", false, { kind: "deadline", cron, timezone: "Asia/Tokyo", lowerBoundSeconds: 3600 }],
        ["legacy", false, { kind: "window", failSeconds: 1800, warnSeconds: undefined }],
        ["legacy", false, { kind: "deadline", cron, timezone: "UTC", lowerBoundSeconds: 1800 }],
        ["check", true, { kind: "partition-deadline", cron, timezone: "UTC" }],
      ],
    );
  });

  it("reads retries, backfill policies, hooks and dynamic steps", async () => {
    const { assets, jobs } = await locationOf(`
      @dg.asset(retry_policy=dg.RetryPolicy(3, 0.5, dg.Backoff.EXPONENTIAL, dg.Jitter.FULL), backfill_policy=dg.BackfillPolicy.multi_run(7))
      def a(): ...
      @dg.success_hook
      def cheer(context): ...
      @dg.op(out=dg.DynamicOut())
      def split(): ...
      @dg.op
      def use(x): ...
      @dg.job(hooks={cheer})
      def j():
          use(split().map(use.with_hooks({cheer})).collect())
      defs = dg.Definitions([a], jobs=[j])`);
    const { body, backfill } = assets.get("a").computation as any;
    assert.deepEqual(body.retry.value, { maxRetries: 3, delaySeconds: 0.5, backoff: "exponential", jitter: "full" });
    assert.deepEqual(backfill.value, { partitionsPerRun: 7 });
    const nodes = jobs[0].graph.nodes.map(({ name, inputs, hooks }) => [
      name,
      (inputs.get("x") as any)?.dynamic,
      hooks.length,
    ]);
    assert.deepEqual(nodes, [
      ["split", undefined, 0],
      ["use", "map", 1],
      ["use_2", "collect", 0],
    ]);
    assert.equal(jobs[0].hooks[0].on, "success");
  });

  it("reads what sensors follow", async () => {
    const { sensors } = await locationOf(`
      a = dg.asset(name="a", group_name="g")(lambda: 1)
      job = dg.define_asset_job("j")
      one = dg.asset_sensor(dg.AssetKey(["far", "away"]), name="one", job=job)(lambda ctx, event: 1)
      many = dg.multi_asset_sensor(dg.AssetSelection.groups("g"), name="many")(lambda ctx: 1)
      failed = dg.run_failure_sensor(name="failed", monitored_jobs=[job])(lambda ctx: 1)
      defs = dg.Definitions([a], sensors=[one, many, failed])`);
    assert.deepEqual(
      sensors.map(({ monitoredAssets }) => monitoredAssets),
      [["far/away"], ["a"], []],
    );
    assert.deepEqual(
      sensors[0].parameters.map(({ role }) => role),
      ["context", "other"],
    );
    assert.deepEqual(sensors[2].monitoredRuns, { status: "FAILURE", jobs: ["j"] });
  });

  it("gives a sensor's asset selection a job, and names what a freshness sensor checks", async () => {
    const { sensors } = await locationOf(`
      from datetime import timedelta
      a = dg.asset(name="a")(lambda: 1)
      checks = dg.build_last_update_freshness_checks(assets=[a], lower_bound_delta=timedelta(hours=1))
      picks = dg.sensor(name="picks", asset_selection=[a])(lambda: 1)
      defs = dg.Definitions([a], sensors=[picks, dg.build_sensor_for_freshness_checks(freshness_checks=checks)], asset_checks=checks)`);
    assert.deepEqual([sensors[0].jobs[0].assets, sensors[1].monitoredAssets], [["a"], ["a"]]);
  });

  it("gives a sensor's default condition to its assets that have none", async () => {
    const { assets } = await locationOf(`
      C = dg.AutomationCondition
      make = lambda name, **more: dg.asset(name=name, **more)(lambda: 1)
      sensor = dg.AutomationConditionSensorDefinition("s", target=["a", "b"], default_condition=C.eager(), use_user_code_server=True)
      defs = dg.Definitions([make("a"), make("b", automation_condition=C.on_missing()), make("c")], sensors=[sensor])`);
    assert.deepEqual(
      [...assets.values()].map(({ condition }) => condition?.value.label),
      ["eager", "on_missing", undefined],
    );
  });

  it("calls a condition eager only while it has all of eager's parts", async () => {
    const { assets } = await locationOf(`
      C = dg.AutomationCondition
      e = C.eager()
      forms = [e.with_label("x"), e.replace("nothing", e), e.without(C.in_latest_time_window()), e.replace("missing", e)]
      defs = dg.Definitions([dg.AssetSpec(f"a{i}", automation_condition=each) for i, each in enumerate(forms)])`);
    assert.deepEqual(
      [...assets.values()].map(({ condition }) => condition.value.composite),
      ["eager", "eager", undefined, undefined],
    );
  });

  it("reads forms that Dagster has since removed", async () => {
    const { assets, schedules } = await locationOf(`
      from datetime import datetime, time
      job = dg.define_asset_job("j")
      @dg.weekly_schedule(job_name="j", start_date=datetime(2022, 1, 1), execution_time=time(6, 30), execution_day_of_week=2)
      def weekly(date): ...
      defs = dg.Definitions(dg.external_assets_from_specs([dg.AssetSpec("a")]), [weekly], jobs=[job])`);
    assert.deepEqual([assets.get("a").kind, schedules[0].crons], ["external", ["30 6 * * 2"]]);
  });
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onAirflow, ruffComplaints } from "../convert/harness";
import { convert } from "./convert";

const SOURCE = `
  import os

  import dagster as dg

  daily = dg.DailyPartitionsDefinition(start_date="2026-01-01")
  hourly = dg.HourlyPartitionsDefinition(start_date="2026-01-01-00:00")
  at_six = dg.AutomationCondition.on_cron("0 6 * * *")

  @dg.multi_asset(specs=[dg.AssetSpec(f"source_{number}") for number in range(10)])
  def sources(): ...

  @dg.asset(deps=[sources], automation_condition=dg.AutomationCondition.eager())
  def wide() -> None: ...

  @dg.asset(deps=["source_0", "source_1"], automation_condition=at_six)
  def either() -> None: ...

  @dg.multi_asset(
      specs=[
          dg.AssetSpec("left", deps=["source_2"], automation_condition=at_six),
          dg.AssetSpec("right", deps=["outside"], automation_condition=at_six),
      ]
  )
  def pair(): ...

  @dg.asset(partitions_def=daily)
  def days() -> None: ...

  @dg.asset(partitions_def=hourly, deps=[days], automation_condition=dg.AutomationCondition.eager())
  def hours() -> None: ...

  @dg.sensor(job=dg.define_asset_job("load", [sources]), minimum_interval_seconds=420)
  def slow():
      yield from (dg.RunRequest(run_key=name) for name in os.listdir("inbox"))

  @dg.run_status_sensor(run_status=dg.DagsterRunStatus.SUCCESS)
  def done(context):
      print(context.dagster_run.job_name)

  defs = dg.Definitions(
      assets=[sources, wide, either, pair, days, hours],
      schedules=[dg.build_schedule_from_partitioned_job(dg.define_asset_job("fill", [days]), name="nightly")],
      sensors=[slow, done],
  )
`;

const CHOICES = new Map([
  ["condition:either", "asset-or-time"],
  ["schedule:nightly", "catchup"],
]);

describe("the rarer schedules", () => {
  for (const airflowVersion of ["3.3", "3.0"] as const)
    it(`import and serialize in Airflow, and satisfy Ruff, when written for ${airflowVersion}`, async () => {
      const settings = { airflowVersion, choices: CHOICES, cutover: Date.UTC(2027, 0, 1) };
      const { analysis, folder } = await convert({ "definitions.py": SOURCE }, { settings });
      const code = analysis.plan.dags.map(({ id }) => readFileSync(join(folder, `dags/${id}.py`), "utf8")).join("");
      for (const spelling of [
        "AssetAny(",
        "AssetOrTimeSchedule(",
        "enough=",
        "catchup=True",
        "DeltaTrigger",
        "guards=",
      ])
        assert.ok(code.includes(spelling), spelling);
      const { errors, tasks } = onAirflow(folder, []);
      assert.deepEqual(errors, {});
      assert.ok("slow.request_runs.save" in tasks);
      assert.deepEqual(ruffComplaints(folder), []);
    });
});

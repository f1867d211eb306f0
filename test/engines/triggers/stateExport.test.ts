import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { convert } from "./convert";

const SOURCE = `
  import os

  import dagster as dg

  files = dg.DynamicPartitionsDefinition(name="files")

  @dg.asset(partitions_def=files)
  def left() -> None: ...

  @dg.asset(partitions_def=files)
  def right() -> None: ...

  @dg.asset(partitions_def=files, deps=[left, right], automation_condition=dg.AutomationCondition.eager())
  def joined() -> None: ...

  @dg.sensor(job=dg.define_asset_job("load", [left]), default_status=dg.DefaultSensorStatus.RUNNING)
  def arrivals():
      names = sorted(os.listdir("inbox"))
      return dg.SensorResult(
          run_requests=[dg.RunRequest(run_key=name, partition_key=name) for name in names],
          dynamic_partitions_requests=[files.build_add_request(names)],
          cursor=names[-1],
      )

  defs = dg.Definitions(assets=[left, right, joined], sensors=[arrivals])
`;

describe("the script in MIGRATION.md", () => {
  it("exports what a real Dagster instance knows, under the names that the DAGs read", async () => {
    const root = writeProject({ "definitions.py": SOURCE, "inbox/a": "", "inbox/b": "" });
    const { folder } = await convert(root);
    const [, script] = /```python\n(.*?)```/s.exec(readFileSync(join(folder, "MIGRATION.md"), "utf8"));
    assert.deepEqual(askEngine("dagster", join(import.meta.dirname, "dagster_state.py"), { script }, { cwd: root }), {
      "sensor.arrivals.cursor": "b",
      "sensor.arrivals.run_keys": ["a", "b"],
      "partitions.files": ["a", "b"],
      "partitions.files.before_cutover": ["a", "b"],
      never_materialized: ["right"],
    });
    assert.match(readFileSync(join(folder, "dags/arrivals.py"), "utf8"), /name="arrivals"/);
  });
});

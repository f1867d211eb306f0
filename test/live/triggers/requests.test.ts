import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { convert } from "../../engines/triggers/convert";
import { LiveAirflow } from "../support/airflow";

const SOURCE = `
  import dagster as dg

  files = dg.DynamicPartitionsDefinition(name="files")

  @dg.asset(partitions_def=files)
  def loaded() -> None: ...

  @dg.sensor(job=dg.define_asset_job("load", [loaded]), minimum_interval_seconds=86400)
  def new_files(context):
      new = [name for name in "abcd" if not context.instance.has_dynamic_partition("files", name)]
      return dg.SensorResult(
          run_requests=[dg.RunRequest(partition_key=name) for name in new],
          dynamic_partitions_requests=[files.build_add_request(new)],
          cursor=(context.cursor or "") + "seen ",
      )

  defs = dg.Definitions(assets=[loaded], sensors=[new_files])
`;

describe("a poll with more requests than Airflow can map, on a real scheduler", () => {
  let airflow: LiveAirflow;
  after(() => airflow?.stop());

  it("starts each once, through a second run that does not call the sensor", async () => {
    const { folder } = await convert({ "definitions.py": SOURCE }, { now: Date.now() });
    const module = join(folder, "include/run_requests.py");
    writeFileSync(module, readFileSync(module, "utf8").replace("MOST_RUNS = 1024", "MOST_RUNS = 3"));
    const env = { AIRFLOW__CORE__MAX_MAP_LENGTH: "3" };
    airflow = await LiveAirflow.start(folder, { dagIds: ["new_files", "load"], env });
    await airflow.unpause("new_files", "load");
    await airflow.trigger("new_files");

    await airflow.finished("load", 4);
    await airflow.finished("new_files", 2);
    const polls = await airflow.runs("new_files");
    const leftOver = polls.filter(({ runId }) => runId.startsWith("left_over__"));
    assert.deepEqual(
      leftOver.map(({ state }) => state),
      ["success"],
    );
    assert.deepEqual((await airflow.events("loaded")).map(({ key }) => key).sort(), [..."abcd"]);
    assert.equal(await airflow.variable("sensor.new_files.cursor"), "seen ".repeat(polls.length - 1));
  });
});

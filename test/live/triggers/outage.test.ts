import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { convert } from "../../engines/triggers/convert";
import { LiveAirflow } from "../support/airflow";

const SOURCE = `
  import dagster as dg

  @dg.asset
  def loaded() -> None: ...

  @dg.sensor(job=dg.define_asset_job("load", [loaded]), minimum_interval_seconds=86400)
  def counter(context):
      context.update_cursor(str(int(context.cursor or 0) + 1))

  defs = dg.Definitions(assets=[loaded], sensors=[counter])
`;

describe("a poll while the API server cannot be reached, on a real scheduler", () => {
  let airflow: LiveAirflow;
  let isDown = false;

  /** Stands between the tasks and the API server. While it is down, it drops each request for the cursor. */
  const relay = createServer((asked, answer) => {
    if (isDown && asked.method === "GET" && asked.url.endsWith(".cursor")) return asked.socket.destroy();
    const onward = request(airflow.url + asked.url, { method: asked.method, headers: asked.headers }, (given) =>
      given.pipe(answer.writeHead(given.statusCode, given.headers)),
    );
    asked.pipe(onward.on("error", () => answer.destroy()));
  });

  after(() => {
    airflow?.stop();
    relay.close().closeAllConnections();
  });

  it("fails, keeps its cursor, and goes on from there afterwards", async () => {
    const { folder } = await convert({ "definitions.py": SOURCE }, { now: Date.now() });
    await once(relay.listen(0, "127.0.0.1"), "listening");
    const { port } = relay.address() as { port: number };
    const env = {
      AIRFLOW__CORE__EXECUTION_API_SERVER_URL: `http://127.0.0.1:${port}/execution/`,
      AIRFLOW__WORKERS__EXECUTION_API_RETRIES: "2",
    };
    airflow = await LiveAirflow.start(folder, { dagIds: ["counter"], env });
    await airflow.setVariable("sensor.counter.cursor", "41");
    isDown = true;
    await airflow.unpause("counter");
    const { state } = await airflow.runByHand("counter");
    assert.deepEqual([state, await airflow.variable("sensor.counter.cursor")], ["failed", "41"]);

    isDown = false;
    await airflow.runByHand("counter");
    assert.equal(await airflow.variable("sensor.counter.cursor"), "42");
  });
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { readHistory } from "../../../server/src/simulate/history";
import { simulate } from "../../../server/src/simulate/simulate";
import { HOUR } from "../../../server/src/zones";
import { analyse } from "../../support/analyse";
import { engineProgram } from "../../support/engines";
import { writeProject } from "../../support/project";

const DEFINITIONS = `
import dagster as dg

@dg.asset(key_prefix="raw")
def orders(): ...

@dg.asset(partitions_def=dg.StaticPartitionsDefinition(["eu", "us east"]))
def stores(): ...

@dg.asset(deps=[orders], automation_condition=dg.AutomationCondition.eager())
def report(): ...

defs = dg.Definitions(assets=[orders, stores, report])
`;

/** Real runs, and then more events of one asset than fit on a page. */
const FILL = `
import dagster as dg
from definitions import orders, stores

with dg.DagsterInstance.get() as instance:
    dg.materialize([orders], instance=instance)
    dg.materialize([stores], instance=instance, partition_key="us east")
    for _ in range(12):
        instance.report_runless_asset_event(dg.AssetMaterialization("elsewhere"))
`;

describe("the documented export", () => {
  it("writes a file from a real instance that replays", async () => {
    const manual = readFileSync(new URL("../../../docs/simulation.md", import.meta.url), "utf8");
    const recipe = /```python\n(.*?)```/s.exec(manual)[1];
    const home = writeProject({ "dagster.yaml": "telemetry:\n  enabled: false\n" });
    const root = writeProject({ "definitions.py": DEFINITIONS });
    const python = (code) =>
      execFileSync(engineProgram("dagster"), ["-B", "-c", code], {
        cwd: root,
        env: { ...process.env, DAGSTER_HOME: home },
        stdio: "pipe",
      });

    const from = Date.now() - HOUR;
    python(FILL);
    const exported = python(recipe);
    assert.deepEqual(python(recipe.replace("limit=1000", "limit=5")), exported);
    const history = readHistory(exported, "materializations.csv");
    assert.deepEqual(history.map(({ asset, partition }) => `${asset} ${partition}`).sort(), [
      ...Array(12).fill("elsewhere null"),
      "raw/orders null",
      "stores us east",
    ]);

    const { triggers } = simulate(await analyse(root), { from, to: from + 2 * HOUR, history });
    const caused = [{ at: history.find(({ asset }) => asset === "raw/orders").at, key: null }];
    assert.deepEqual(
      triggers.map(({ name, lanes }) => [name, lanes.dagster, lanes.airflow]),
      [["report", caused, caused]],
    );
  });
});

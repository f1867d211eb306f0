import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { simulateDagster } from "../../../server/src/simulate/dagster/simulator";
import { triggerOf } from "../../../server/src/simulate/dagster/triggers";
import { AssetGraph } from "../../../server/src/simulate/graph";
import { Work } from "../../../server/src/simulate/world";
import { HOUR, MINUTE, formatInstant, parseInstant } from "../../../server/src/zones";
import { analyse } from "../../support/analyse";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { chooser } from "../time/randomSchedules";
import { GRID, randomProject } from "./randomGraphs";

const from = parseInstant("2027-01-13T22:00:00Z");
const span = { from, to: from + 52 * HOUR };

const listed = (runs = []) =>
  runs
    .filter(({ at }) => at < span.to)
    .map(({ at, key }) => `${formatInstant(at)} ${key}`)
    .sort();

describe("the Dagster lane", () => {
  it("requests what real Dagster requests, on random graphs and histories", async () => {
    const { source, history, disturbances } = randomProject(chooser(7), Number(process.env.GRAPHS ?? 12), span);
    const root = writeProject({ "definitions.py": source });
    const amounts = (kind) =>
      Object.fromEntries(
        disturbances.filter((each) => each.kind === kind).map(({ asset, minutes }) => [asset, minutes * MINUTE]),
      );
    const { starts } = askEngine("dagster", fileURLToPath(new URL("dagster_daemon.py", import.meta.url)), {
      ...span,
      file: join(root, "definitions.py"),
      grid: GRID.cron,
      runTime: GRID.step,
      history,
      late: amounts("late"),
      fail: amounts("fail"),
      twice: amounts("twice"),
    });

    const { dagster, plan } = await analyse(root);
    const graph = new AssetGraph(dagster);
    const triggers = plan.rows.flatMap((row) => triggerOf(row, graph) ?? []);
    assert.deepEqual(
      triggers.filter((trigger) => typeof trigger === "string"),
      [],
    );
    const [location] = dagster.locations;
    const runs = simulateDagster(triggers, graph, {
      span,
      work: new Work({ ...span, runMinutes: GRID.step / MINUTE, disturbances }),
      updates: history
        .map(({ at, asset, partition }) => ({ at, node: graph.node(location, asset), key: partition }))
        .sort((a, b) => a.at - b.at),
      replayed: new Map(),
    });

    assert.ok(Object.values(starts).flat().length >= 100);
    assert.deepEqual(
      Object.fromEntries(triggers.map((trigger) => [trigger.row.name, listed(runs.get(trigger))])),
      Object.fromEntries(triggers.map(({ row }) => [row.name, listed(starts[row.name])])),
    );
  });
});

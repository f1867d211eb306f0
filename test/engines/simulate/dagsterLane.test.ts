import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { simulateDagster } from "../../../server/src/simulate/dagster/simulator";
import { Triggers } from "../../../server/src/simulate/dagster/triggers";
import { AssetGraph } from "../../../server/src/simulate/graph";
import { LAG, Work } from "../../../server/src/simulate/world";
import { HOUR, MINUTE, formatInstant, parseInstant } from "../../../server/src/zones";
import { analyse } from "../../support/analyse";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { chooser } from "../time/randomSchedules";
import { GRID, randomProject } from "./randomGraphs";

const listed = (span, runs = []) =>
  runs
    .filter(({ at }) => at < span.to)
    .map(({ at, key }) => `${formatInstant(at)} ${key}`)
    .sort();

/** The runs of each trigger, ours and real Dagster's. */
async function bothLanes({ source, history = [], disturbances = [] }, span, grid = GRID.cron) {
  const root = writeProject({ "definitions.py": source });
  const amounts = (kind) =>
    Object.fromEntries(
      disturbances.filter((each) => each.kind === kind).map(({ asset, minutes }) => [asset, minutes * MINUTE]),
    );
  const { starts } = askEngine("dagster", fileURLToPath(new URL("dagster_daemon.py", import.meta.url)), {
    ...span,
    file: join(root, "definitions.py"),
    grid,
    runTime: GRID.step,
    lag: LAG,
    history,
    late: amounts("late"),
    fail: amounts("fail"),
    twice: amounts("twice"),
  });

  const { dagster, plan } = await analyse(root);
  const graph = new AssetGraph(dagster);
  const triggers = plan.rows.flatMap((row) => new Triggers(plan, graph).of(row) ?? []);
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

  return {
    ours: Object.fromEntries(triggers.map((trigger) => [trigger.row.name, listed(span, runs.get(trigger))])),
    real: Object.fromEntries(triggers.map(({ row }) => [row.name, listed(span, starts[row.name])])),
  };
}

const spanOf = (start: string, length: number) => ({ from: parseInstant(start), to: parseInstant(start) + length });

describe("the Dagster lane", () => {
  it("requests what real Dagster requests, on random graphs and histories", async () => {
    const span = spanOf("2027-01-13T22:00:00Z", 52 * HOUR);
    const { ours, real } = await bothLanes(randomProject(chooser(7), Number(process.env.GRAPHS ?? 12), span), span);
    assert.ok(Object.values(real).flat().length >= 100);
    assert.deepEqual(ours, real);
  });

  it("holds a key until the earlier one that it reads is there", async () => {
    const source = `import dagster as dg
@dg.asset(
    deps=[dg.AssetDep("totals", partition_mapping=dg.TimeWindowPartitionMapping(-1, -1))],
    partitions_def=dg.DailyPartitionsDefinition(start_date="2027-01-08"),
    automation_condition=dg.AutomationCondition.eager(),
)
def totals(): ...
defs = dg.Definitions(assets=[totals])
`;
    const disturbances = [{ asset: "totals", kind: "late", minutes: 25 * 60 }];
    const { ours, real } = await bothLanes(
      { source, disturbances },
      spanOf("2027-01-13T22:00:00Z", 40 * HOUR),
      "0 0 * * *",
    );
    assert.equal(real.totals.length, 2);
    assert.deepEqual(ours, real);
  });

  it("looks through a virtual dep when the condition says so", async () => {
    const source = `import dagster as dg
raw = dg.AssetSpec("raw")
@dg.asset(deps=[raw], is_virtual=True)
def view(): ...
@dg.asset(deps=[view], automation_condition=dg.AutomationCondition.eager().resolve_through_virtual())
def through(): ...
@dg.asset(deps=[view], automation_condition=dg.AutomationCondition.eager())
def direct(): ...
defs = dg.Definitions(assets=[raw, view, through, direct])
`;
    const span = spanOf("2027-01-13T22:00:00Z", 8 * HOUR);
    const history = [{ at: span.from + 2 * HOUR, asset: "raw", partition: null }];
    const { ours, real } = await bothLanes({ source, history }, span);
    assert.deepEqual([real.through.length, real.direct.length], [1, 0]);
    assert.deepEqual(ours, real);
  });

  it("sees a tick on 29 February at every evaluation from the 28th on", async () => {
    const source = `import dagster as dg
@dg.asset(automation_condition=dg.AutomationCondition.on_cron("0 6 29 2 *"))
def leap(): ...
defs = dg.Definitions(assets=[leap])
`;
    const { ours, real } = await bothLanes({ source }, spanOf("2028-02-28T05:58:00Z", 6 * MINUTE), "* * * * *");
    assert.ok(real.leap.length > 1);
    assert.deepEqual(ours, real);
  });
});

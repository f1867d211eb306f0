import { assetSensorNotes } from "../../plan/deltas/sensors";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const sensorIsAssetSchedule: Rule = {
  name: "sensor-is-asset-schedule",
  side: "dagster",
  severities: ["information"],
  summary: "A sensor that follows materializations.",
  explanation: `
\`@asset_sensor\`, \`@multi_asset_sensor\`, and a plain sensor that only reads materializations through a cursor all become
an asset schedule. A multi-asset sensor has no AND or OR of its own, so Dagshift works it out from the tests that
lead to the request: \`all(...)\`, \`any(...)\`, \`and\`, \`or\`, early returns, and loops that gather what is new. In a
plain sensor only a comparison with the cursor, or the run key, asks for a new event. A test that an asset has ever been
built is not carried over.

Once the body filters on metadata, counts events or computes config, the schedule is only half of it. The DAG then runs
the function at each event, and the parts that query Dagster's event log have to be rewritten for \`inlet_events\`.`,
  example: exampleOf(`
    @dg.op
    def load(): ...

    @dg.job
    def ingest():
        load()

    @dg.asset
    def rates(): ...

    @dg.asset_sensor(asset_key=dg.AssetKey("rates"), job=ingest)
    def on_rates(context, event):
        yield dg.RunRequest(run_key=context.cursor)`),
  check: eachRow(["sensor"], reporting("information", assetSensorNotes)),
};

import { externalNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const externalAsset: Rule = {
  name: "external-asset",
  side: "dagster",
  severities: ["information"],
  summary: "An `AssetSpec`, a `SourceAsset`, or an observable source.",
  explanation: `
No DAG produces an external asset, so nothing that is scheduled on it runs until its producer tells Airflow. Give the
producer the asset's URI and the endpoint \`POST /api/v2/assets/events\`, which takes the \`asset_id\` that
\`GET /api/v2/assets\` lists for that URI. If the producer can publish to a queue, an \`AssetWatcher\` does the same.

An observable source keeps its function, as a task that emits an event only when the data version has changed.`,
  example: exampleOf(`
    vendor_feed = dg.AssetSpec("vendor_feed")

    defs = dg.Definitions(assets=[vendor_feed])`),
  check: eachRow(["asset"], reporting("information", externalNotes)),
};

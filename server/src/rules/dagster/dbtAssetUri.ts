import { dbtNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const dbtAssetUri: Rule = {
  name: "dbt-asset-uri",
  side: "dagster",
  severities: ["information"],
  summary: "A dep between a Python asset and a dbt model.",
  explanation: `
In Airflow, dbt models are usually run by Cosmos, which gives each model an asset with a URI of its own. A DAG that waits
on \`dagster://assets/...\` for that model never runs.

Look up the URI in one rendered Cosmos DAG, and put it under the model's key in the \`uris\` setting. In the other
direction, schedule the Cosmos DAG on the Python asset.`,
  example: exampleOf(`
    from dagster_dbt import dbt_assets

    model = {"resource_type": "model", "name": "orders", "unique_id": "model.shop.orders", "config": {}}

    @dbt_assets(manifest={"nodes": {"model.shop.orders": model}})
    def models(): ...

    @dg.asset(deps=[models])
    def forecast(): ...`),
  check: eachRow(["asset"], reporting("information", dbtNotes)),
};

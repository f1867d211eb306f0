import { subsetNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const subsettableMultiAsset: Rule = {
  name: "subsettable-multi-asset",
  side: "dagster",
  severities: ["warning"],
  summary: "A multi-asset with `can_subset=True`.",
  explanation: `
Dagster tells the function which assets a run wants. An Airflow task has fixed outlets, and updates all of them when it
succeeds, so consumers would start for assets that were never built.

Dagshift gives each DAG a task whose outlets are what that DAG selects. For any other subset, split the function into
one task for each asset.`,
  example: exampleOf(`
    @dg.multi_asset(specs=[dg.AssetSpec("users"), dg.AssetSpec("orders")], can_subset=True)
    def tables(context):
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key)`),
  check: eachRow(["asset"], reporting("warning", subsetNotes)),
};

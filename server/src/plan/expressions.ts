import type { AirflowAsset, AssetExpression, DagSchedule } from "./types";

/** `operands` must not be empty. */
export function expressionOf(
  kind: "any" | "all",
  operands: readonly (AirflowAsset | AssetExpression)[],
): AssetExpression {
  const parts = operands.map((each): AssetExpression => ("kind" in each ? each : { kind: "asset", asset: each }));
  return parts.length === 1 && parts[0] ? parts[0] : { kind, operands: parts };
}

export function assetsIn(expression: AssetExpression): AirflowAsset[] {
  return expression.kind === "asset" ? [expression.asset] : expression.operands.flatMap(assetsIn);
}

export function assetsAwaitedBy(schedule: DagSchedule): AirflowAsset[] {
  return "assets" in schedule ? assetsIn(schedule.assets) : [];
}

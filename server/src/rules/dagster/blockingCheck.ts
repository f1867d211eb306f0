import { blockingNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const blockingCheck: Rule = {
  name: "blocking-check",
  side: "dagster",
  severities: ["information"],
  summary: "A blocking asset check.",
  explanation: `
The check becomes a task between its asset and the asset's consumers in the same DAG, and fails when the check does at
\`ERROR\` severity. A task that only returned \`False\` would let them run.

The asset's event is emitted before the check, so another DAG that is scheduled on the asset starts anyway. Dagster does
the same, unless the consumer's condition has \`all_deps_blocking_checks_passed()\`.`,
  example: exampleOf(`
    @dg.asset
    def rates(): ...

    @dg.asset_check(asset=rates, blocking=True)
    def not_empty():
        return dg.AssetCheckResult(passed=True)`),
  check: eachRow(["check"], reporting("information", blockingNotes)),
};

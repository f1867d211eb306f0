import { legacyNotes } from "../../plan/deltas/leftovers";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const legacyAutomation: Rule = {
  name: "legacy-automation",
  side: "dagster",
  severities: ["information"],
  summary: "`AutoMaterializePolicy`, or `@daily_schedule` and its kin.",
  explanation: `
A policy is first restated as the condition with the same rules, and then translated like one. The old \`eager()\` is not
the new one: it also follows updates to old partitions, so it gets no latest-window guard. \`lazy()\` runs an asset only
to keep something fresh, which nothing in Airflow does.

The old schedule decorators are read as the cron that they stand for.`,
  example: exampleOf(`
    @dg.asset
    def rates(): ...

    @dg.asset(deps=[rates], auto_materialize_policy=dg.AutoMaterializePolicy.eager())
    def report(): ...`),
  check: eachRow(["schedule", "condition"], reporting("information", legacyNotes)),
};

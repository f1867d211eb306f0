import { checkConditionNotes, reviewNotes } from "../../plan/deltas/leftovers";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const conditionNeedsReview: Rule = {
  name: "condition-needs-review",
  side: "dagster",
  severities: ["information"],
  summary: "What is left of a condition once its ticks, updates and guards are translated.",
  explanation: `
Dagshift takes a condition apart before it judges it, so order, nesting, labels and helper functions do not matter.
Each operator that is left gets its own line in the table, and the worst decides the row's class.

| Operator | Becomes |
| --- | --- |
| \`missing()\`, \`newly_missing()\`, \`on_missing()\` | A run as each time partition appears; without partitions, one run by hand |
| \`code_version_changed()\` | A trigger from your deployment pipeline. For dbt, a cron with state-aware selection |
| \`data_version_changed()\` of a dep | Any update of that dep |
| \`execution_failed()\` | Task retries |
| Conditions on checks | Nothing: a check gates only its own run |
| Other \`since\`, \`newly_true\`, \`any_deps_match\`, custom conditions | A new design |

\`on_missing()\` is sometimes said not to exist. It does, and unlike \`newly_missing()\` it waits for its deps and looks only
at the latest window. If nothing in a condition can start a run in Airflow, the DAG has no schedule and raises.`,
  example: exampleOf(`
    changed = dg.AutomationCondition.code_version_changed()

    @dg.asset(automation_condition=changed | dg.AutomationCondition.on_cron("0 6 * * *"))
    def rates(): ...`),
  check: eachRow(
    CONDITION_ROWS,
    reporting("information", (row) => [...reviewNotes(row), ...checkConditionNotes(row)]),
  ),
};

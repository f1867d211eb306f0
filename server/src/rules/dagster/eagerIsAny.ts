import { eagerNotes } from "../../plan/deltas/conditions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const eagerIsAny: Rule = {
  name: "eager-is-any",
  side: "dagster",
  severities: ["warning"],
  summary: "`eager()` or `any_deps_updated()` over several deps.",
  explanation: `
These conditions run an asset when **any** dep updates. \`schedule=[a, b]\` waits for **all** of them, so the DAG runs
only as often as its slowest dep. Dagshift writes \`schedule=(a | b)\` with \`max_active_runs=1\`.

| \`eager()\` does not run while | In Airflow |
| --- | --- |
| The asset is running | \`max_active_runs=1\`. An update during the run starts another, which Dagster forgets |
| A dep is missing | On partitions, a guard skips until every dep has the key. Otherwise lost |
| A dep is running | Lost, unless that dep was started by the same update |
| The key is not the latest | A guard skips it |

\`a | b\` does not make exactly one run for each event: events that arrive while a run is busy share the next one. If a job
builds the dep and the asset together, a guard skips that job's event, as Dagster does. The same guard keeps
the asset from running twice when one dep is itself eager on another.`,
  example: exampleOf(`
    @dg.asset
    def orders(): ...

    @dg.asset
    def rates(): ...

    @dg.asset(deps=[orders, rates], automation_condition=dg.AutomationCondition.eager())
    def summary(): ...`),
  check: eachRow(CONDITION_ROWS, reporting("warning", eagerNotes)),
};

import { tickDuringRunNotes } from "../../plan/deltas/conditions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { CONDITION_ROWS, eachRow, reporting } from "./rows";

export const tickDuringRun: Rule = {
  name: "tick-during-run",
  side: "dagster",
  severities: ["information"],
  summary: "A tick combined with `~in_progress()`.",
  explanation: `
This becomes a cron with \`max_active_runs=1\`, and the two agree as long as a run ends before the next tick. If it does
not, Dagster drops that tick, while Airflow runs the latest missed tick as soon as the slot is free.

\`cron_tick_passed(...).since(newly_requested()) & ~in_progress()\` postpones the tick in Dagster too, and is not reported.`,
  example: exampleOf(`
    hourly = dg.AutomationCondition.cron_tick_passed("0 * * * *")

    @dg.asset(automation_condition=hourly & ~dg.AutomationCondition.in_progress())
    def rates(): ...`),
  check: eachRow(CONDITION_ROWS, reporting("information", tickDuringRunNotes)),
};

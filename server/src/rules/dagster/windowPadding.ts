import { paddingNotes } from "../../plan/deltas/partitions";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachBody, reporting } from "./rows";

export const windowPadding: Rule = {
  name: "window-padding",
  side: "dagster",
  severities: ["information"],
  summary: "A body that shifts the window of its partition.",
  explanation: `
A margin for late data lives in the function and not in the partitions definition, so a translation that is made from
the definition alone loses it, and silently reads other rows. Dagshift keeps the body as it is, gives it the same window
as Dagster did, and names the shift in the table. Going back from a parsed \`partition_key\` counts too.`,
  example: exampleOf(`
    daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")

    @dg.asset(partitions_def=daily)
    def orders(context):
        start, end = context.partition_time_window
        return {"since": start - timedelta(hours=3), "until": end}`),
  check: eachBody(["asset"], reporting("information", paddingNotes)),
};

import { ioManagerNotes } from "../../plan/deltas/assets";
import { exampleOf } from "../examples";
import type { Rule } from "../types";
import { eachRow, reporting } from "./rows";

export const ioManager: Rule = {
  name: "io-manager",
  side: "dagster",
  severities: ["information"],
  summary: "An IO manager other than the default.",
  explanation: `
Airflow passes no value from one asset to the next, and XCom turns what it carries into JSON: \`{12: 22}\` arrives as
\`{"12": 22}\` in a run that stays green. So every value between assets or ops goes through explicit storage, in Dagster's
path layout.

A manager of your own keeps its \`handle_output\` and \`load_input\`, which the tasks call. Where a library's manager cannot
be carried over, the task raises and says so.`,
  example: exampleOf(`
    class Warehouse(dg.ConfigurableIOManager):
        def handle_output(self, context, value): ...
        def load_input(self, context): ...

    @dg.asset
    def rates():
        return [0.9]

    defs = dg.Definitions(assets=[rates], resources={"io_manager": Warehouse()})`),
  check: eachRow(["asset", "job"], reporting("information", ioManagerNotes)),
};

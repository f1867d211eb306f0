import assert from "node:assert/strict";
import * as fc from "fast-check";
import { dagsterLibraries } from "../../../server/src/dagster/library";
import { parseSelection } from "../../../server/src/dagster/selection/parse";
import { spell } from "../../../server/src/dagster/selection/selection";
import { open } from "./support";

const VALUES = [
  ...[
    "None",
    "1",
    "-1",
    "1.5",
    '"a"',
    '""',
    '"@daily"',
    '"2026-01-01"',
    "[]",
    '["a", 1]',
    "{}",
    '{"a": a}',
    "{1: None}",
    "f",
  ],
  ...["vendor.x()", "[vendor.x()]", "a", "[a]", "op", "job", "spec", "daily", "dg", "dg.AutomationCondition.eager()"],
];
const KEYWORDS = `name key key_prefix deps ins outs out specs job target selection partitions_def automation_condition
  cron_schedule start_date asset assets group_name tags freshness_policy resources hooks retry_policy`.split(/\s+/);

const PRELUDE = `import dagster as dg, vendor
def f(context, a=None): ...
a = dg.asset(name="a")(lambda: 1)
op = dg.op(f)
job = dg.define_asset_job("job")
spec = dg.AssetSpec("spec")
daily = dg.DailyPartitionsDefinition("2026-01-01")
`;

describe("Dagster's API, used wrongly", () => {
  it("never fails inside Dagshift, and keeps the definitions that are right", async () => {
    const value = fc.constantFrom(...VALUES);
    const keywords = fc.dictionary(fc.constantFrom(...KEYWORDS), value, { maxKeys: 3 });
    const argumentLists = await fc.sample(fc.tuple(fc.array(value, { maxLength: 2 }), keywords), {
      seed: 7,
      numRuns: 2000,
    });
    const names = Object.keys(dagsterLibraries[0].modules.dagster());
    const statements = argumentLists.map(([args, kwargs], index) => {
      const written = [...args, ...Object.entries(kwargs).map((pair) => pair.join("="))].join(", ");
      return `v${index} = dg.${names[index % names.length]}(${written})\nw${index} = v${index}(f)\n`;
    });
    const project = await open({
      "main.py": "import dagster as dg, wrong\ndefs = dg.load_definitions_from_module(wrong)\n",
      "wrong.py": PRELUDE + statements.join(""),
    });
    const { assets, unresolved } = project.inventory();
    assert.deepEqual(
      unresolved.filter(({ message }) => message.includes("internal error")),
      [],
    );
    assert.ok(assets.some(({ key }) => key === "spec"));
  });

  it("reads back the spelling of any selection string that it accepts", async () => {
    const token = fc.constantFrom(
      "key:a",
      'group:"b"',
      "tag:k=v",
      "kind:x",
      " and ",
      " or ",
      "not ",
      "(",
      ")",
      "+",
      "2",
      "*",
      "sinks(",
    );
    const property = fc.property(fc.array(token, { maxLength: 8 }), (tokens) => {
      const selection = parseSelection(tokens.join(""));
      if (selection) assert.ok(parseSelection(spell(selection)), spell(selection));
    });
    await fc.assert(property, { seed: 7, numRuns: 3000 });
  });
});

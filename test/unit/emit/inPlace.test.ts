import assert from "node:assert/strict";
import { join } from "node:path";
import { loadersOf, rewriteInPlace } from "../../../server/src/emit/inPlace";
import { textOf } from "../../../server/src/python/syntax/span";
import { analyse } from "../../support/analyse";
import { assertHas } from "./convert";

const ASSETS = `
  """Hourly figures."""
  import math

  import dagster as dg
  import dagster_sling

  from rounding import tidy

  SCALE = 3  # metres
  hourly = dg.AutomationCondition.on_cron("0 * * * *")  # as the tide turns

  # Until the warehouse moves.
  SLING = dagster_sling.SlingResource(connections=["main"])

  def spare():
      return math.pi

  # The only asset.
  @dg.asset(
      # Not on demand.
      automation_condition=hourly,
  )
  def depth(context):
      context.log.info("measuring")
      return tidy(SCALE)
`;

async function rewrite(definitions: string) {
  const analysis = await analyse({
    "figures.py": ASSETS,
    "rounding.py": "def tidy(x):\n    return round(x)\n",
    "definitions.py": `import dagster as dg\n${definitions}\n`,
  });
  const path = join(analysis.root, "figures.py");
  const { changes, files } = await rewriteInPlace(analysis, path);
  const loadedBy = loadersOf(analysis, path);
  const [change] = changes;
  assert.ok(change.kind === "edit" && changes.length === 1);
  return { text: change.edits[0].text, paths: files.map(({ path }) => path), loadedBy: loadedBy.map(textOf) };
}

describe("rewriting a file in place", () => {
  it("keeps its docstring, comments and helpers, and adds the DAG", async () => {
    const { text, paths } = await rewrite("import figures\ndefs = dg.Definitions(assets=[figures.depth])");
    assertHas(
      text,
      `"""Hourly figures."""`,
      "SCALE = 3 # metres",
      "def spare():",
      "# The only asset. # Not on demand. @task(",
      "# as the tide turns",
      "@dag(",
    );
    assertHas(text, "from include.project.rounding import tidy");
    assert.doesNotMatch(text, /import dagster|AutomationCondition/);
    assert.ok(paths.includes("include/project/rounding.py") && !paths.includes("include/project/figures.py"));
  });

  it("keeps as a comment what no DAG stands for", async () => {
    const { text } = await rewrite("defs = dg.Definitions()");
    assertHas(
      text,
      `# Until the warehouse moves. # Left behind: # SLING = dagster_sling.SlingResource(connections=["main"])`,
    );
  });

  it("names the code that imports it", async () => {
    const { loadedBy } = await rewrite("from figures import depth\ndefs = dg.Definitions(assets=[depth])");
    assert.deepEqual(loadedBy, ["from figures import depth"]);
  });

  it("names nothing when nothing loads it", async () => {
    assert.deepEqual((await rewrite("defs = dg.Definitions()")).loadedBy, []);
  });
});

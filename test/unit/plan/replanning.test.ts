import assert from "node:assert/strict";
import { join } from "node:path";
import { textOf } from "../../../server/src/python/syntax/span";
import { openProject } from "../../support/analyse";
import { rethrow } from "../rules/support";
import { PRELUDE, rowOf, triggerOf } from "./support";

const SENSOR = `
@dg.sensor(job=dg.define_asset_job("go"))
def poll(context):
    yield dg.RunRequest(run_key=input())
`;
const FILES = {
  "one.py": `${PRELUDE}a = make("a")\ndefs = dg.Definitions(assets=[a], schedules=[nightly("load", "a")])\n`,
  "two.py": `${PRELUDE}defs = dg.Definitions(assets=[make("c", ["a"], automation_condition=AC.eager())])\n`,
  "three.py": `${PRELUDE}${SENSOR}\ndefs = dg.Definitions(assets=[make("d")], sensors=[poll])\n`,
  "workspace.yaml": "load_from:\n  - python_file: one.py\n  - python_file: two.py\n  - python_file: three.py\n",
};

async function editable() {
  const project = await openProject(FILES);
  const edit = (name: string, change: (text: string) => string) => {
    project.setBuffer(join(project.options.root, name), change(FILES[name]));
    return project.analysis().plan;
  };
  return { project, before: project.analysis().plan, edit };
}

describe("planning again after an edit", () => {
  it("keeps the plan while a body does the same", async () => {
    const { before, edit } = await editable();
    assert.equal(
      edit("three.py", (text) => text.replace("input()", 'input("name?")')),
      before,
    );
  });

  it("plans again when a body does something else", async () => {
    const { before, edit } = await editable();
    const after = edit("three.py", (text) => text.replace("input()", "context.cursor or input()"));
    assert.match(rowOf(after, "sensor:poll").deltas[0].text, /its cursor moves/);
    assert.equal(rowOf(after, "condition:c"), rowOf(before, "condition:c"));
  });

  it("rewires a consumer in another code location, and leaves the rest", async () => {
    const { before, edit } = await editable();
    const after = edit("one.py", (text) =>
      text.replace('make("a")', 'make("a", partitions_def=daily)').replace('[nightly("load"', '[filling("load"'),
    );
    assert.equal(triggerOf(rowOf(before, "condition:c").dag), "schedule=[a]");
    assert.equal(triggerOf(rowOf(after, "condition:c").dag), "schedule=[relays/c__relay]");
    assert.equal(rowOf(after, "sensor:poll"), rowOf(before, "sensor:poll"));
  });

  it("moves a finding inside a body with the text around it", async () => {
    const { project, edit } = await editable();
    const adding = (text: string) =>
      text.replace("    yield", '    dg.AddDynamicPartitionsRequest("n", [])\n    yield');
    edit("three.py", adding);
    project.findings(rethrow);
    edit("three.py", (text) => adding(text).replace("    dg.Add", "    name = 1\n    dg.Add"));
    const finding = project.findings(rethrow).diagnostics.find(({ rule }) => rule === "dynamic-partitions");
    assert.equal(textOf(finding.span), 'dg.AddDynamicPartitionsRequest("n", [])');
  });
});

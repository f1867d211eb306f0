import assert from "node:assert/strict";
import { generate } from "../../../server/src/emit/generate";
import type { FileChange } from "../../../server/src/emit/types";
import { acceptEdit, acceptRowEdits } from "../../../server/src/rules/accept";
import { RULES } from "../../../server/src/rules/registry";
import { runRules } from "../../../server/src/rules/run";
import { analyse } from "../../support/analyse";
import { findingsOf } from "./support";

const RULE = "on-cron-inversion";
const SOURCE = `import dagster as dg

@dg.asset
def a(): ...

@dg.asset(
    deps=[a],
    automation_condition=dg.AutomationCondition.on_cron("@daily"),
)
def c(): ...

defs = dg.Definitions(assets=[a, c])
`;
const findings = (text: string, settings = {}) => findingsOf({ "definitions.py": text }, { settings });
const rulesOf = ({ diagnostics }) => diagnostics.map(({ rule }) => rule);
const reasonsOf = ({ accepted }) => [...accepted].map(([id, [{ rule, reason }]]) => `${id} ${rule} ${reason}`);

function applied(text: string, changes: readonly FileChange[]) {
  const edits = changes
    .flatMap((change) => (change.kind === "edit" ? change.edits : []))
    .sort((a, b) => b.start - a.start);
  return edits.reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

describe("running the rules", () => {
  it("applies the project's severities", async () => {
    assert.equal((await findings(SOURCE, { severity: new Map([[RULE, "error"]]) })).diagnostics[0].severity, "error");
    const commented = SOURCE.replace("    automation", `    # dagshift: accept[${RULE}]\n    automation`);
    assert.deepEqual(rulesOf(await findings(commented, { severity: new Map([[RULE, "off"]]) })), []);
  });

  it("reports a failing rule, and goes on with the others", async () => {
    const failures = [];
    const broken = { ...RULES[0], name: "broken", check: () => assert.fail("no") };
    const result = runRules(await analyse({ "definitions.py": SOURCE }), (rule) => failures.push(rule), [
      broken,
      ...RULES,
    ]);
    assert.deepEqual([failures, rulesOf(result)], [["broken"], [RULE]]);
  });

  it("clears a warning once the workspace holds a faithful DAG, and not for an unfaithful one", async () => {
    const { files } = await generate(await analyse({ "definitions.py": SOURCE }));
    const output = Object.fromEntries(files.map(({ path, content }) => [`airflow_project/${path}`, content]));
    assert.deepEqual(rulesOf(await findingsOf({ "definitions.py": SOURCE, ...output })), []);
    const naive = 'from airflow.sdk import DAG\n\nDAG("c", schedule="@daily")\n';
    const { diagnostics } = await findingsOf({ "definitions.py": SOURCE, "dags/c.py": naive });
    assert.ok(diagnostics.some(({ rule, span }) => rule === RULE && span.unit.file.path.endsWith("definitions.py")));
  });
});

describe("accepting", () => {
  const layouts = {
    "as it is": SOURCE,
    "with CRLF and tabs": SOURCE.replaceAll("    ", "\t").replaceAll("\n", "\r\n"),
    "after a string of several lines": SOURCE.replace(
      "deps=[a],\n   ",
      'deps=[a],\n    description="""One\n    two""",',
    ),
    "after a backslash": SOURCE.replace("condition=dg", "condition=\\\n        dg"),
  };
  for (const [title, text] of Object.entries(layouts)) {
    it(`silences a finding and keeps the reason, ${title}`, async () => {
      const edited = applied(text, [acceptEdit((await findings(text)).diagnostics[0], "Early\nis fine.")]);
      const after = await findings(edited);
      assert.deepEqual([rulesOf(after), reasonsOf(after)], [[], [`definitions:condition:c ${RULE} Early is fine.`]]);
      assert.equal(edited.replace(/^[ \t]+# dagshift.*\r?\n/m, ""), text);
      assert.equal(/[^\r]\n/.test(edited), !text.includes("\r"));
    });
  }

  it("accepts one product of a factory where it is called", async () => {
    const after = await findings(`import dagster as dg

def make(name):
    return dg.asset(name=name, deps=["a"], automation_condition=dg.AutomationCondition.on_cron("@daily"))(lambda: 1)

x = make("x")  # dagshift: accept[${RULE}] Known.
y = make("y")
`);
    assert.deepEqual(
      after.diagnostics.map(({ subjects }) => subjects),
      [["y"]],
    );
  });

  it("can accept every row, with or without a finding", async () => {
    const before = await findings(SOURCE);
    for (const row of before.analysis.plan.rows) {
      const after = await findings(applied(SOURCE, acceptRowEdits(row, before.diagnostics, "Checked.")));
      assert.deepEqual([...after.accepted.keys()], [row.id]);
      assert.ok(!rulesOf(after).includes("unused-accept"));
    }
  });

  it("removes a comment that accepts nothing", async () => {
    for (const commented of [
      `# dagshift: accept[${RULE}] Old.\ndef a(): ...`,
      `def a(): ...  # dagshift: accept[${RULE}] Old.`,
    ]) {
      const text = SOURCE.replace("def a(): ...", commented);
      const unused = (await findings(text)).diagnostics.find(({ rule }) => rule === "unused-accept");
      assert.equal(applied(text, unused.fixes[0].changes()), SOURCE);
    }
  });
});

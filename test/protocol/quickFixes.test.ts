import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copyOfExample, dagshift, useServers } from "../support/dagshift";
import { dedent, writeProject } from "../support/project";

const MARTS = "src/bikeshare/marts.py";
const TRAPS = [
  ["on-cron-inversion", MARTS, "# Fewer people ride in the rain."],
  ["partitioned-upstream", MARTS, 'counts = Counter(trip["station"] for trip in trips)'],
  ["catchup-run-storm", "src/bikeshare/definitions.py", "Every trip that ended on one day."],
  ["freshness-as-task", "src/bikeshare/ingest.py", "docks"],
];
const LONE_FILE = dedent(`
  import dagster as dg

  @dg.asset(automation_condition=dg.AutomationCondition.on_cron("0 7 * * *"))
  def up():
      return 1

  # The morning report.
  @dg.asset(automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
  def down(up):
      print(up)  # to the log
  `);

const findingOf = async (editor, file, rule) => (await editor.diagnostics(file)).find(({ code }) => code === rule);

async function actionsFor(editor, file, rule) {
  if (!editor.documents.has(editor.uri(file))) await editor.open(file);
  const diagnostic = await findingOf(editor, file, rule);
  return editor.codeActions(file, diagnostic.range, [diagnostic]);
}

async function fix(editor, file, rule, title) {
  await editor.run((await actionsFor(editor, file, rule)).find((action) => action.title.match(title)));
}

const lastShown = (editor) => editor.receivedOf("window/showDocument").at(-1).uri;
const rowOf = async (editor, kind, name) =>
  (await editor.request("dagshift/table", {})).rows.find((row) => row.kind === kind && row.name === name);

describe("quick-fixes over the protocol", () => {
  const start = useServers();

  for (const [rule, file, kept] of TRAPS) {
    it(`rewriting ${rule} as a DAG is one edit that leaves the source alone and clears the warning`, async () => {
      const editor = await start([copyOfExample()]);
      const source = editor.text(file);
      await fix(editor, file, rule, /^Rewrite as an Airflow DAG$/);
      assert.equal(editor.receivedOf("workspace/applyEdit").length, 1);
      assert.match(lastShown(editor), /airflow_project\/dags\/\w+\.py$/);
      assert.ok(editor.text(lastShown(editor)).includes(kept));
      assert.equal(editor.text(file), source);
      assert.equal(await findingOf(editor, file, rule), undefined);
    });
  }

  it("taken one at a time, they leave no warning on either side", async () => {
    const root = copyOfExample();
    const editor = await start([root]);
    for (const [rule, file] of TRAPS) await fix(editor, file, rule, /^Rewrite as an Airflow DAG$/);
    editor.saveAll();
    assert.deepEqual(editor.receivedOf("window/showMessage"), []);
    const { diagnostics } = dagshift(["check", root, "--format", "json"]).json();
    assert.deepEqual(
      diagnostics.filter(({ severity, file }) => severity === "warning" && file.startsWith("src")),
      [],
    );
  });

  it("every alternative clears the warning too, and a later conversion keeps the choice", async () => {
    const probe = await start([copyOfExample()]);
    const titles = (await actionsFor(probe, MARTS, "on-cron-inversion"))
      .map(({ title }) => title)
      .filter((title) => title.includes("DAG: "));
    assert.ok(titles.length >= 2);
    for (const title of titles) {
      const root = copyOfExample();
      const editor = await start([root]);
      await editor.run((await actionsFor(editor, MARTS, "on-cron-inversion")).find((action) => action.title === title));
      assert.equal(await findingOf(editor, MARTS, "on-cron-inversion"), undefined, title);
      editor.saveAll();
      dagshift(["convert", root]);
      assert.equal(
        readFileSync(join(root, "airflow_project/dags/rebalancing_plan.py"), "utf8"),
        editor.text(lastShown(editor)),
        title,
      );
    }
  });

  it("repeating a rewrite never overwrites an edit, saved or not", async () => {
    const editor = await start([copyOfExample()]);
    const action = (await actionsFor(editor, MARTS, "on-cron-inversion"))[0];
    await editor.run(action);
    const dag = lastShown(editor);
    await editor.replace(dag, "in the rain", "when it pours");
    await editor.run(action);
    assert.match(editor.text(dag), /when it pours/);
    assert.match(editor.receivedOf("window/showMessage")[0].message, /rebalancing_plan\.py/);
  });

  it("a source that changes makes its DAG stale, and rewriting again updates it", async () => {
    const editor = await start([copyOfExample()]);
    const action = (await actionsFor(editor, MARTS, "on-cron-inversion"))[0];
    await editor.run(action);
    await editor.replace(MARTS, "0 6 * * *", "0 5 * * *");
    assert.equal((await rowOf(editor, "condition", "rebalancing_plan")).status, "stale");
    await editor.run(action);
    assert.match(editor.text(lastShown(editor)), /0 5 \* \* \*/);
    assert.equal((await rowOf(editor, "condition", "rebalancing_plan")).status, "matches");
  });

  it("accepting removes the warning, and the table keeps the delta with the reason", async () => {
    const editor = await start([copyOfExample()]);
    await fix(editor, MARTS, "on-cron-inversion", /^Accept this delta/);
    assert.match(editor.text(MARTS), /# dagshift: accept\[on-cron-inversion\] \w/);
    assert.equal(await findingOf(editor, MARTS, "on-cron-inversion"), undefined);
    const { status, accepted, deltas } = await rowOf(editor, "condition", "rebalancing_plan");
    assert.deepEqual([status, accepted[0].rule, deltas.length > 0], ["accepted", "on-cron-inversion", true]);
  });

  it("every row can be accepted from the panel, which opens the gate", async () => {
    const root = copyOfExample();
    const editor = await start([root]);
    for (const { id } of (await editor.request("dagshift/table", {})).rows) {
      await editor.run({
        command: { command: "dagshift.acceptRow", arguments: [{ rowId: id, reason: "retired\nimport os" }] },
      });
    }
    editor.saveAll();
    assert.doesNotMatch(editor.text(MARTS), /^import os/m);
    const { status, stdout } = dagshift(["check", root, "--complete"]);
    assert.equal(status, 0, stdout);
  });

  for (const [name, ending] of [
    ["LF", "\n"],
    ["CRLF", "\r\n"],
  ]) {
    it(`rewriting a file in place keeps its comments and its ${name} line ends`, async () => {
      const editor = await start([writeProject({ "a.py": LONE_FILE.replaceAll("\n", ending) })]);
      await fix(editor, "a.py", "on-cron-inversion", /in place/);
      const text = editor.text("a.py");
      assert.match(text, /from airflow\.sdk import/);
      assert.doesNotMatch(text, /import dagster|dg\./);
      assert.match(text, /# The morning report\.[^]*# to the log/);
      assert.deepEqual(new Set(text.match(/\r?\n/g)), new Set([ending]));
      assert.deepEqual(editor.receivedOf("window/showMessageRequest"), []);
      assert.deepEqual(
        (await editor.diagnostics("a.py")).filter(({ severity }) => severity <= 2),
        [],
      );
    });
  }

  it("rewriting in place refuses a file with a half-typed statement, and loses nothing", async () => {
    const text = `${LONE_FILE}\ndef later():\n    total = (1 +\n`;
    const editor = await start([writeProject({ "a.py": text })]);
    await fix(editor, "a.py", "on-cron-inversion", /in place/);
    assert.match(editor.receivedOf("window/showMessage")[0].message, /^a\.py:13: a bracket is never closed/);
    assert.equal(editor.text("a.py"), text);
  });

  it("rewriting in place first names the Dagster code that loads the file", async () => {
    const root = copyOfExample();
    const editor = await start([root]);
    const source = editor.text(MARTS);
    await fix(editor, MARTS, "on-cron-inversion", /in place/);
    assert.match(editor.receivedOf("window/showMessageRequest")[0].message, /definitions\.py:\d+/);
    assert.equal(editor.text(MARTS), source);
    assert.equal(existsSync(join(root, "airflow_project")), false);
    editor.answer = ({ actions }) => actions[0];
    await fix(editor, MARTS, "on-cron-inversion", /in place/);
    assert.match(editor.text(MARTS), /from airflow\.sdk import/);
  });

  it("mechanical code has no squiggle, but can be rewritten", async () => {
    const editor = await start([copyOfExample()]);
    const { position } = editor.at("src/bikeshare/ingest.py", 'return {"chance_of_rain"');
    const actions = await editor.codeActions("src/bikeshare/ingest.py", { start: position, end: position });
    assert.deepEqual(
      actions.map(({ kind }) => kind),
      ["refactor.rewrite", "refactor.rewrite"],
    );
    await editor.run(actions[0]);
    assert.equal((await rowOf(editor, "asset", "forecast")).status, "matches");
  });
});

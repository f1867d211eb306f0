import assert from "node:assert/strict";
import { once } from "node:events";
import { CLI, copyOfExample, EXAMPLE, useServers } from "../support/dagshift";
import { LspClient } from "../support/lspClient";
import { writeProject } from "../support/project";

const MARTS = "src/bikeshare/marts.py";
const capabilities = {
  workspace: { applyEdit: true, workspaceEdit: { documentChanges: true, resourceOperations: ["create"] } },
  window: { workDoneProgress: true },
};

/** Starts a list of what the server says of its progress, and of when it publishes diagnostics. */
function follow(editor) {
  let written = "";
  editor.process.stdout.on("data", (chunk) => (written += chunk));
  return () => {
    const events = written.matchAll(/"kind":"begin".*?"message":"(.*?)"|"kind":"(end)"|"textDocument\/(publish)/g);
    const all = Array.from(events, ([, doing, end, publish]) => doing ?? end ?? publish);
    written = "";
    return all.filter((event, index) => event !== all[index - 1]);
  };
}

describe("long work", () => {
  const start = useServers();

  it("is shown as progress in an editor that can, and an edit is not", async () => {
    const editor = await start([copyOfExample()], { capabilities });
    const events = follow(editor);
    await editor.settled();
    assert.deepEqual(events(), ["Reading the project", "publish", "end"]);

    const [{ range }] = await editor.replace(MARTS, "0 6 * * *", "0 5 * * *");
    await editor.settled();
    assert.deepEqual(events(), ["publish"]);

    const actions = await editor.codeActions(MARTS, range);
    await editor.run(actions.find(({ title }) => title === "Rewrite as an Airflow DAG"));
    assert.deepEqual(
      events().filter((event) => event !== "publish"),
      ["Rewriting", "end"],
    );

    await editor.watched(["dagshift.toml", 1]);
    await editor.settled();
    assert.deepEqual(
      events().filter((event) => event !== "publish"),
      ["Reading the project", "end"],
    );
  });

  it("is not announced to an editor that cannot show it", async () => {
    const editor = await start([EXAMPLE]);
    assert.ok((await editor.diagnostics(MARTS)).length > 0);
    assert.deepEqual(editor.receivedOf("window/workDoneProgress/create"), []);
  });

  it("such as a rewrite in a large project lets edits be answered meanwhile, and loses none", async () => {
    const many = 'many = [dg.asset(name=f"a{n}")(lambda: 1) for n in range(600)]\n';
    const root = writeProject({
      "many.py": `import dagster as dg\n${many}`,
      "one.py": 'import dagster as dg\n\n@dg.asset(group_name="own")\ndef one():\n    return 1\n',
    });
    const editor = await start([root]);
    await editor.open("one.py");
    const { position } = editor.at("one.py", "one");
    const actions = await editor.codeActions("one.py", { start: position, end: position });
    const run = (title) => editor.run(actions.find((action) => action.title === title));

    const interrupted = run("Rewrite this file in place");
    await editor.settled();
    await editor.replace("one.py", "return 1", "return 2");
    await interrupted;
    assert.match(editor.receivedOf("window/showMessage").at(-1).message, /one\.py changed while/);
    assert.match(editor.text("one.py"), /@dg\.asset[^]*return 2/);

    await run("Rewrite as an Airflow DAG");
    assert.match(editor.text("airflow_project/dags/own.py"), /return 2/);
    await run("Rewrite this file in place");
    assert.match(editor.text("one.py"), /from airflow[^]*return 2/);
  });

  it("such as replaying a history lets edits be answered meanwhile", async () => {
    const editor = await start([EXAMPLE]);
    await editor.open(MARTS);
    const { id } = (await editor.request("dagshift/table", {})).rows.find(({ isTrigger }) => isTrigger);
    const history = { name: "runs.csv", base64: btoa("time,asset_key,partition\n2027-01-04T05:00:00Z,docks,\n") };
    const timelines = editor.request("dagshift/timelines", { preset: "week", rowIds: [id], disturbances: [], history });
    const edit = editor.replace(MARTS, "in the rain", "when it pours");
    assert.equal(await Promise.race([timelines.then(() => "timelines"), edit.then(() => "edit")]), "edit");
    assert.ok(id in (await timelines).htmlByRow);
  });
});

it("the server ends when its editor has gone", async () => {
  const editor = await new LspClient([process.execPath, CLI, "lsp", "--stdio"], [EXAMPLE]).initialize();
  await editor.settled();
  editor.process.stdin.end();
  await once(editor.process, "exit");
  editor.connection.dispose();
});

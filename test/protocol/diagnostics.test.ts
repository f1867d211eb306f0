import assert from "node:assert/strict";
import { existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { copyOfExample, useServers } from "../support/dagshift";
import { uriOf } from "../support/lspClient";
import { dedent, writeProject } from "../support/project";

const [MARTS, INGEST, DEFINITIONS] = ["marts", "ingest", "definitions"].map((name) => `src/bikeshare/${name}.py`);
const warnings = (diagnostics) =>
  diagnostics
    .filter(({ severity }) => severity === 2)
    .map(({ code }) => code)
    .sort();

const INVERSION = dedent(`
  import dagster as dg

  @dg.asset(deps=["up"], automation_condition=dg.AutomationCondition.on_cron("0 6 * * *"))
  def down(): ...
  `);

describe("diagnostics over the protocol", () => {
  const start = useServers();

  it("come for files that are not open, with a page that works offline", async () => {
    const editor = await start([copyOfExample()]);
    const inversion = (await editor.diagnostics(MARTS)).find(({ code }) => code === "on-cron-inversion");
    assert.equal(editor.textIn({ uri: MARTS, range: inversion.range }), "dg.AutomationCondition.on_cron(MORNING)");
    assert.deepEqual(
      inversion.relatedInformation.map(({ location }) => editor.textIn(location)),
      ["docks", "forecast"],
    );
    assert.ok(existsSync(fileURLToPath(inversion.codeDescription.href)));
  });

  it("follow an unsaved edit to an upstream in another file, and its being discarded", async () => {
    const editor = await start([copyOfExample()]);
    assert.ok(warnings(await editor.diagnostics(DEFINITIONS)).includes("catchup-run-storm"));
    await editor.replace(INGEST, "2021-03-01", "2026-12-20");
    assert.deepEqual(warnings(await editor.diagnostics(DEFINITIONS)), []);
    await editor.replace(INGEST, "partitions_def=daily, ", "");
    assert.ok(!warnings(await editor.diagnostics(MARTS)).includes("partitioned-upstream"));
    await editor.close(INGEST);
    assert.ok(warnings(await editor.diagnostics(MARTS)).includes("partitioned-upstream"));
  });

  it("move with the text when a body grows, links from other files too", async () => {
    const editor = await start([copyOfExample()]);
    await editor.replace(INGEST, "    return rows", "    print()\n    print()\n    return rows");
    const inversion = (await editor.diagnostics(MARTS)).find(({ code }) => code === "on-cron-inversion");
    assert.deepEqual(
      inversion.relatedInformation.map(({ location }) => editor.textIn(location)),
      ["docks", "forecast"],
    );
  });

  it("stay for the other definitions while one is half typed", async () => {
    const editor = await start([copyOfExample()]);
    const before = warnings(await editor.diagnostics(MARTS));
    const halfTyped = await editor.replace(MARTS, "MORNING =", '@dg.asset(deps=["\ndef new(\n\nMORNING =');
    assert.deepEqual(warnings(halfTyped), before);
    assert.deepEqual(warnings(await editor.diagnostics(INGEST)), ["freshness-as-task"]);
  });

  it("follow files and folders that are created, renamed and deleted", async () => {
    const root = writeProject({ "old/a.py": INVERSION });
    const editor = await start([root]);
    assert.deepEqual(warnings(await editor.diagnostics("old/a.py")), ["on-cron-inversion"]);
    renameSync(join(root, "old"), join(root, "new"));
    await editor.watched(["old", 3], ["new", 1]);
    assert.deepEqual(await editor.diagnostics("old/a.py"), []);
    assert.deepEqual(warnings(await editor.diagnostics("new/a.py")), ["on-cron-inversion"]);
    rmSync(join(root, "new/a.py"));
    await editor.watched(["new/a.py", 3]);
    assert.deepEqual(await editor.diagnostics("new/a.py"), []);
  });

  it("follow a switch of branch that changes hundreds of files", async () => {
    const names = Array.from({ length: 250 }, (_, index) => `m${index}.py`);
    const root = writeProject(Object.fromEntries(names.map((name) => [name, ""])));
    const editor = await start([root]);
    await editor.settled();
    writeFileSync(join(root, "m7.py"), INVERSION);
    await editor.watched(...names.map((name): [string, 2] => [name, 2]));
    assert.deepEqual(warnings(await editor.diagnostics("m7.py")), ["on-cron-inversion"]);
  });

  it("follow the settings, and say when they are wrong", async () => {
    const root = writeProject({ "a.py": INVERSION });
    const editor = await start([root]);
    const configure = async (text) => {
      writeFileSync(join(root, "dagshift.toml"), text);
      await editor.watched(["dagshift.toml", 2]);
      return (await editor.diagnostics("a.py"))
        .filter(({ code }) => code === "on-cron-inversion")
        .map(({ severity }) => severity);
    };
    assert.deepEqual(await configure('severity.on-cron-inversion = "error"'), [1]);
    assert.deepEqual(await configure("severty = 1"), [2]);
    assert.match(editor.receivedOf("window/showMessage")[0].message, /^dagshift.toml: "severty" is not a setting/);
  });

  it("cover a test file only while it is open", async () => {
    const editor = await start([writeProject({ "tests/test_a.py": INVERSION })]);
    assert.deepEqual(await editor.diagnostics("tests/test_a.py"), []);
    assert.deepEqual(warnings(await editor.open("tests/test_a.py")), ["on-cron-inversion"]);
    await editor.close("tests/test_a.py");
    assert.deepEqual(await editor.diagnostics("tests/test_a.py"), []);
  });

  it("cover an untitled file, with or without a folder, and a file outside the folders", async () => {
    const elsewhere = uriOf(join(writeProject({ "a.py": INVERSION }), "a.py"));
    for (const folders of [[], [writeProject()]]) {
      const editor = await start(folders);
      assert.deepEqual(warnings(await editor.open("untitled:Untitled-1", INVERSION)), ["on-cron-inversion"]);
      assert.deepEqual(warnings(await editor.open(elsewhere)), ["on-cron-inversion"]);
    }
  });

  it("find the project themselves for a client with no folders and no capabilities", async () => {
    const editor = await start([], { capabilities: {} });
    assert.ok(warnings(await editor.open(uriOf(join(copyOfExample(), MARTS)))).includes("partitioned-upstream"));
  });

  it("follow the folders of a multi-root workspace", async () => {
    const [first, second] = [writeProject({ "a.py": INVERSION }), writeProject({ "a.py": INVERSION })];
    const folder = (path) => ({ uri: uriOf(path), name: "" });
    const editor = await start([first]);
    await editor.notify("workspace/didChangeWorkspaceFolders", { event: { added: [folder(second)], removed: [] } });
    assert.equal((await editor.request("dagshift/folders", {})).length, 2);
    await editor.notify("workspace/didChangeWorkspaceFolders", { event: { added: [], removed: [folder(first)] } });
    assert.deepEqual(await editor.diagnostics("a.py"), []);
    assert.deepEqual(warnings(await editor.diagnostics(uriOf(join(second, "a.py")))), ["on-cron-inversion"]);
  });

  it("leave a project with neither engine in silence", async () => {
    const editor = await start([writeProject({ "a.py": "def broken(:\n" })]);
    assert.deepEqual(await editor.open("a.py"), []);
    assert.deepEqual(await editor.request("dagshift/folders", {}), []);
    assert.deepEqual(editor.receivedOf("window/showMessage"), []);
  });
});

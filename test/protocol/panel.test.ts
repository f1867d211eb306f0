import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CancellationTokenSource } from "vscode-languageserver";
import { copyOfExample, dagshift, EXAMPLE, useServers } from "../support/dagshift";

const MARTS = "src/bikeshare/marts.py";

async function verdictsOf(editor, name, query = {}) {
  const { id } = (await editor.request("dagshift/table", {})).rows.find((row) => row.isTrigger && row.name === name);
  const { htmlByRow } = await editor.request("dagshift/timelines", {
    preset: "week",
    rowIds: [id],
    disturbances: [],
    ...query,
  });
  return [...htmlByRow[id].matchAll(/class="verdict \w+">([^<]*)/g)].map((match) => match[1]);
}

describe("what the panel asks for", () => {
  const start = useServers();

  it("the table is the command's, and follows unsaved edits", async () => {
    const editor = await start([EXAMPLE]);
    assert.deepEqual(
      (await editor.request("dagshift/table", {})).rows,
      dagshift(["report", EXAMPLE, "--format", "json"]).json().rows,
    );
    await editor.replace(MARTS, "0 6 * * *", "0 5 * * *");
    const address = await editor.request("dagshift/rowAt", {
      uri: editor.uri(MARTS),
      position: editor.at(MARTS, "on_cron").position,
    });
    const row = (await editor.request("dagshift/table", {})).rows.find(({ id }) => id === address.rowId);
    assert.match(row.target, /0 5 \* \* \*/);
  });

  it("the timeline shows the inversion, and answers what if", async () => {
    const editor = await start([EXAMPLE]);
    const [dagster, ours, naive] = await verdictsOf(editor, "rebalancing_plan");
    assert.deepEqual([dagster, ours], ["7 runs", "7 runs, as in Dagster"]);
    assert.match(naive, /extra/);
    const failing = await verdictsOf(editor, "rebalancing_plan", { disturbances: [{ asset: "docks", kind: "fail" }] });
    assert.notEqual(failing[0], dagster);
    assert.match(failing[1], /as in Dagster/);
  });

  it("a bad history file is refused by line", async () => {
    const editor = await start([EXAMPLE]);
    const history = { name: "runs.csv", base64: btoa("time,asset_key,partition\nsoon,docks,\n") };
    await assert.rejects(verdictsOf(editor, "rebalancing_plan", { history }), /runs\.csv.*\b2\b/);
  });

  it("the graph marks the edge that would never fire", async () => {
    const { nodes, edges } = await (await start([EXAMPLE])).request("dagshift/graph", {});
    const nameOf = (id) => nodes.find((node) => node.id === id).name;
    assert.deepEqual(
      edges.map(({ from, to, kind, neverFires }) => [nameOf(from), nameOf(to), kind, Boolean(neverFires)]).sort(),
      [
        ["docks", "rebalancing_plan", "triggers", false],
        ["forecast", "rebalancing_plan", "triggers", false],
        ["trips", "station_usage", "triggers", true],
      ],
    );
  });

  it("the reference needs no project", async () => {
    const reference = await (await start([])).request("dagshift/reference", {});
    assert.ok(reference.some(({ dagster, rule }) => dagster.includes("on_cron") && rule === "on-cron-inversion"));
  });

  it("an export is the command's report", async () => {
    const editor = await start([EXAMPLE]);
    for (const format of ["md", "html", "csv"]) {
      assert.equal(
        await editor.request("dagshift/export", { format }),
        dagshift(["report", EXAMPLE, "--format", format]).stdout,
      );
    }
  });

  it("a later export follows edits, closed buffers, and files that come and go", async () => {
    const root = copyOfExample();
    const editor = await start([root]);
    const exported = () => editor.request("dagshift/export", { format: "csv" });
    const original = await exported();
    await editor.replace(MARTS, "0 6 * * *", "0 5 * * *");
    assert.match(await exported(), /0 5 \* \* \*/);
    await editor.close(MARTS);
    assert.equal(await exported(), original);

    writeFileSync(join(root, "extra.py"), "import dagster as dg\n\n@dg.asset\ndef newcomer(): ...\n");
    await editor.watched(["extra.py", 1]);
    assert.match(await exported(), /newcomer/);
    rmSync(join(root, "extra.py"));
    await editor.watched(["extra.py", 3]);
    assert.equal(await exported(), original);
  });

  it("a conversion writes nothing until it is applied, and spares a file made in between", async () => {
    const root = copyOfExample();
    const editor = await start([root]);
    await editor.replace(MARTS, "in the rain", "when it pours");
    const { files } = await editor.request("dagshift/previewConversion", {});
    assert.match(files.find(({ path }) => path === "dags/rebalancing_plan.py").text, /when it pours/);
    assert.equal(existsSync(join(root, "airflow_project")), false);
    mkdirSync(join(root, "airflow_project"));
    writeFileSync(join(root, "airflow_project/MIGRATION.md"), "mine");
    await editor.request("dagshift/applyConversion", {});
    assert.equal(readFileSync(join(root, "airflow_project/MIGRATION.md"), "utf8"), "mine");
    const [{ progress }] = await editor.request("dagshift/folders", {});
    assert.equal(progress.done, progress.total);
  });

  it("edits are answered while a conversion runs, and it can be cancelled", async () => {
    const editor = await start([EXAMPLE]);
    await editor.open(MARTS);
    const cancellation = new CancellationTokenSource();
    const conversion = editor.request("dagshift/previewConversion", {}, cancellation.token);
    const edit = editor.replace(MARTS, "in the rain", "when it pours");
    cancellation.cancel();
    await assert.rejects(conversion, { code: -32800 });
    assert.ok((await edit).length > 0);
  });
});

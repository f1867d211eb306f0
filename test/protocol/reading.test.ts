import assert from "node:assert/strict";
import { copyOfExample, dagshift, EXAMPLE, useServers } from "../support/dagshift";
import { writeProject } from "../support/project";

const [MARTS, INGEST, DEFINITIONS] = ["marts", "ingest", "definitions"].map((name) => `src/bikeshare/${name}.py`);

const hoverAt = async (editor, file, needle) =>
  (await editor.request("textDocument/hover", editor.at(file, needle)))?.contents.value;
const lensesIn = (editor, file) => editor.request("textDocument/codeLens", { textDocument: { uri: editor.uri(file) } });
const fileAndText = (editor, locations) =>
  locations.map((location) => `${location.uri.split("/").at(-1)} ${editor.textIn(location)}`);

describe("hover", () => {
  const start = useServers();

  it("on a schedule gives plain words, the Airflow spelling, and the next runs with their keys", async () => {
    const card = await hoverAt(await start([EXAMPLE]), DEFINITIONS, "hour_of_day");
    assert.match(card, /At 03:00 \(UTC\)/);
    assert.match(card, /CronPartitionTimetable\("0 3 \* \* \*"/);
    assert.ok(card.includes("| 2027-01-03 03:00 → 2027-01-02 | 2027-01-03 03:00 → 2027-01-02 |"), card);
  });

  it("on a cron that a condition uses, wherever it is written", async () => {
    const editor = await start([EXAMPLE]);
    assert.match(await hoverAt(editor, MARTS, "on_cron(MORNING)"), /rebalancing_plan[^]*At 06:00/);
    assert.match(await hoverAt(editor, MARTS, "6 * * *"), /rebalancing_plan[^]*At 06:00/);
  });

  it("on a cron that no trigger uses, but only in a file about either engine", async () => {
    const editor = await start([
      writeProject({ "a.py": 'import airflow\nX = "30 4 * * 1"', "b.py": 'X = "30 4 * * 1"' }),
    ]);
    assert.match(
      await hoverAt(editor, "a.py", "4 *"),
      /At 04:30, only on Monday[^]*2027-01-04 04:30 \| 2027-01-04 04:30/,
    );
    assert.equal(await hoverAt(editor, "b.py", "4 *"), undefined);
  });

  it("on a partitions definition", async () => {
    const card = await hoverAt(await start([EXAMPLE]), INGEST, "DailyPartitionsDefinition");
    assert.match(card, /2,133 since 2021-03-01/);
    assert.ok(card.includes("| 2027-01-03 00:00 → 2027-01-02 | 2027-01-03 00:00 → 2027-01-02 |"), card);
  });

  it("is silent in a body", async () => {
    assert.equal(await hoverAt(await start([EXAMPLE]), INGEST, "return rows"), undefined);
  });
});

describe("code lenses", () => {
  const start = useServers();

  it("give each definition's DAG and class, and open its row", async () => {
    const editor = await start([EXAMPLE], { initializationOptions: { panel: true } });
    const lenses = await lensesIn(editor, MARTS);
    assert.deepEqual(
      lenses.map(({ command }) => command.title),
      ["DAG rebalancing_plan · JUDG", "DAG station_usage · JUDG"],
    );
    await editor.run(lenses[0]);
    const { rows } = await editor.request("dagshift/table", {});
    const { kind, name } = rows.find(({ id }) => id === editor.receivedOf("dagshift/showRow")[0].rowId);
    assert.deepEqual([kind, name], ["condition", "rebalancing_plan"]);
  });

  it("lead from Dagster to Airflow and back", async () => {
    const root = copyOfExample();
    dagshift(["convert", root]);
    const editor = await start([root]);
    const follow = async (file, title) => {
      await editor.run((await lensesIn(editor, file)).find(({ command }) => command.title === title));
      return editor.receivedOf("window/showDocument").at(-1).uri;
    };
    const dag = await follow(MARTS, "Airflow: rebalancing_plan (matches)");
    assert.equal(dag, editor.uri("airflow_project/dags/rebalancing_plan.py"));
    assert.equal(await follow(dag, "Dagster: rebalancing_plan (matches)"), editor.uri(MARTS));
  });
});

describe("navigation", () => {
  const start = useServers();

  it("goes from a key written as a string to its definition", async () => {
    const root = writeProject({
      "a.py": `
        import dagster as dg

        @dg.asset(key_prefix="raw")
        def orders(): ...
        `,
      "b.py": `
        import dagster as dg

        @dg.asset(deps=[dg.AssetKey(["raw", "orders"])])
        def totals():
            print("nothing")

        job = dg.define_asset_job("j", selection='key:"raw/orders"+ or key:totals')
        `,
    });
    const editor = await start([root]);
    const definitionAt = async (needle) =>
      fileAndText(editor, await editor.request("textDocument/definition", editor.at("b.py", needle)));
    assert.deepEqual(await definitionAt('orders"]'), ["a.py orders"]);
    assert.deepEqual(await definitionAt('orders"+'), ["a.py orders"]);
    assert.deepEqual(await definitionAt("totals')"), ["b.py totals"]);
    assert.deepEqual(await definitionAt("nothing"), []);
  });

  it("goes from an Airflow asset to its producer, and lists its consumers", async () => {
    const root = writeProject({
      "dags/producer.py": `
        from airflow.sdk import DAG, Asset, task

        with DAG("producer", schedule=None):
            @task(outlets=[Asset("s3://lake/orders")])
            def load(): ...
            load()
        `,
      "dags/consumer.py": `
        from airflow.sdk import DAG, Asset

        dag = DAG("consumer", schedule=[Asset("s3://lake/orders")])
        `,
    });
    const editor = await start([root]);
    const files = (locations) => locations.map(({ uri }) => uri.split("/").at(-1)).sort();
    const definitions = await editor.request("textDocument/definition", editor.at("dags/consumer.py", "lake"));
    const references = await editor.request("textDocument/references", {
      ...editor.at("dags/producer.py", "lake"),
      context: { includeDeclaration: false },
    });
    assert.deepEqual(files(definitions), ["producer.py"]);
    assert.deepEqual(files(references), ["consumer.py", "producer.py"]);
  });
});

import assert from "node:assert/strict";
import { labelOf } from "../../../server/src/dagster/conditions";
import { locationOf, open } from "./support";

const DBT = `
  from pathlib import Path
  from dagster_dbt import *
  class Translator(DagsterDbtTranslator):
      def get_asset_key(self, props):
          return super().get_asset_key(props).with_prefix("dw")
      def get_automation_condition(self, props):
          return dg.AutomationCondition.eager()
  project = DbtProject(project_dir=Path(__file__).parent / "dbt")
  daily = dg.DailyPartitionsDefinition("2026-01-01")
  @dbt_assets(manifest=project.manifest_path, exclude="tag:draft", dagster_dbt_translator=Translator(), partitions_def=daily)
  def models(context, dbt: DbtCliResource): ...
  @dg.asset(key=get_asset_key_for_source([models], "shop"))
  def load(): ...
  @dg.asset(deps=[get_asset_key_for_model([models], "orders")])
  def report(): ...
  nightly = build_schedule_from_dbt_selection([models], "dbt_job", "@daily", dbt_select="+orders")
  defs = dg.Definitions([models, load, report], [nightly])`;

function model(name, parents, extra = {}) {
  const node = {
    name,
    resource_type: "model",
    fqn: ["shop", name],
    config: {},
    tags: [],
    depends_on: { nodes: parents },
  };
  return [`model.shop.${name}`, { ...node, ...extra }];
}

const MANIFEST = JSON.stringify({
  metadata: { adapter_type: "duckdb" },
  sources: { "source.shop.raw": { name: "raw", source_name: "shop", resource_type: "source", config: {} } },
  nodes: Object.fromEntries([
    model("inline", ["source.shop.raw"], { config: { materialized: "ephemeral" } }),
    model("orders", ["model.shop.inline"], { config: { schema: "marts", group: "sales" } }),
    model("totals", ["model.shop.orders"]),
    model("sketch", ["model.shop.orders"], { tags: ["draft"] }),
    [
      "test.shop.t",
      {
        name: "unique_id",
        resource_type: "test",
        config: { severity: "WARN" },
        depends_on: { nodes: ["model.shop.orders"] },
      },
    ],
  ]),
});

const graphOf = ({ assets }) =>
  Object.fromEntries([...assets.values()].map(({ key, deps }) => [key, deps.map((dep) => dep.key)]));

describe("integrations", () => {
  it("reads dbt models from a manifest, through the project's translator", async () => {
    const location = await locationOf(DBT, { "dbt/target/manifest.json": MANIFEST });
    assert.deepEqual(graphOf(location), {
      "dw/marts/orders": ["dw/shop/raw"],
      "dw/totals": ["dw/marts/orders"],
      "dw/shop/raw": [],
      report: ["dw/marts/orders"],
    });
    const { group, provider, condition, partitions } = location.assets.get("dw/marts/orders");
    assert.deepEqual(
      [group, provider, labelOf(condition.value), partitions.value.kind],
      ["sales", "dbt", "eager", "time"],
    );
    assert.deepEqual(
      location.checks.map(({ asset, name, blocking }) => [asset, name, blocking]),
      [["dw/marts/orders", "unique_id", false]],
    );
    assert.deepEqual(
      [location.jobs[0].assets, location.schedules[0].name, location.unresolved],
      [["dw/marts/orders"], "dbt_job_schedule", []],
    );
  });

  it("attaches dbt tests as dagster-dbt does", async () => {
    const test = (name, parents, extra = {}) => [
      `test.shop.${name}`,
      model(name, parents, { resource_type: "test", ...extra })[1],
    ];
    const both = ["model.shop.orders", "model.shop.people"];
    const manifest = JSON.stringify({
      sources: { "source.shop.raw": { name: "raw", source_name: "shop", resource_type: "source", config: {} } },
      nodes: Object.fromEntries([
        model("orders", ["source.shop.raw"]),
        model("people", []),
        test("related", both, { attached_node: both[0] }),
        test("pointed", both, { config: { meta: { dagster: { ref: { name: "people" } } } } }),
        test("loose", both),
        test("landed", ["source.shop.raw"]),
      ]),
    });
    const checksWith = async (options) => {
      const code = `
        from dagster_dbt import *
        @dbt_assets(manifest="manifest.json", ${options})
        def models(): ...
        defs = dg.Definitions([models])`;
      const { checks } = await locationOf(code, { "manifest.json": manifest });
      return checks.map(({ asset, name }) => `${asset}:${name}`);
    };
    const settings = "DagsterDbtTranslatorSettings(enable_source_tests_as_checks=True)";
    assert.deepEqual(await checksWith(""), ["orders:related", "people:pointed"]);
    assert.deepEqual(await checksWith('exclude="people"'), []);
    assert.deepEqual(await checksWith(`dagster_dbt_translator=DagsterDbtTranslator(settings=${settings})`), [
      "orders:related",
      "people:pointed",
      "shop/raw:landed",
    ]);
  });

  it("makes one group of them without a manifest, which keeps its trigger, partitions, job and consumers", async () => {
    const location = await locationOf(DBT, {
      "dbt/models/sources.yml": "sources:\n  - name: shop\n    tables:\n      - name: raw\n",
    });
    assert.deepEqual(graphOf(location), { models: [], "dw/shop/raw": [], report: ["models"] });
    const { opaque, condition, partitions } = location.assets.get("models");
    assert.deepEqual(
      [opaque, labelOf(condition.value), partitions.value.kind, location.jobs[0].assets],
      [true, "eager", "time", ["models"]],
    );
    assert.match(location.unresolved[0].message, /assets of models .* dbt\/target\/manifest.json is missing/);
  });

  it("makes a group of each other integration, and lists them apart from real keys", async () => {
    const code = `
      import dagster as dg
      from dagster_sling import sling_assets, DagsterSlingTranslator
      from dagster_embedded_elt.dlt import dlt_assets
      from dagster_fivetran import build_fivetran_assets_definitions
      from dagster_airbyte import load_assets_from_airbyte_instance
      from dagster_looker import LookerResource
      class Hourly(DagsterSlingTranslator):
          def get_asset_spec(self, stream):
              spec = super().get_asset_spec(stream)
              return spec.replace_attributes(key=[stream["name"]], automation_condition=dg.AutomationCondition.on_cron("@hourly"))
      @sling_assets(replication_config={}, dagster_sling_translator=Hourly())
      def replicas(): ...
      @dlt_assets(dlt_source=None, dlt_pipeline=None, name="events", group_name="web")
      def load(): ...
      defs = dg.Definitions.merge(
          dg.Definitions(
              [replicas, load, *build_fivetran_assets_definitions(workspace=None), load_assets_from_airbyte_instance(None)],
              jobs=[dg.define_asset_job("web", "group:web")]),
          LookerResource().build_defs())`;
    const { assets, opaque, jobs, unresolved } = (await open({ "main.py": code })).inventory();
    assert.deepEqual(assets, []);
    assert.deepEqual(
      opaque.map(({ key }) => key),
      ["airbyte_assets", "events", "fivetran_assets", "looker_assets", "replicas"],
    );
    assert.equal(opaque.at(-1).automation, "on_cron(@hourly, UTC)");
    assert.deepEqual([jobs, unresolved.length], [[{ name: "web", assets: [], opaque: ["events"], ops: [] }], 5]);
  });

  it("puts the only opaque group in a job that names keys found nowhere else", async () => {
    const { jobs } = await locationOf(`
      from dagster_sling import sling_assets
      from dagster_k8s import k8s_job_op
      @sling_assets(replication_config={})
      def replicas(): ...
      a = dg.asset(name="a")(lambda: 1)
      @dg.job
      def pods():
          k8s_job_op.configured({}, name="second")(k8s_job_op())
      S = dg.AssetSelection
      defs = dg.Definitions([replicas, a], jobs=[
          dg.define_asset_job("some", "target/orders"), dg.define_asset_job("other", S.assets(a) - S.groups("x")), pods])`);
    assert.deepEqual(
      jobs.map(({ assets }) => assets),
      [["replicas"], ["a"], []],
    );
    assert.deepEqual(
      jobs[2].graph.nodes.map(({ name }) => name),
      ["k8s_job_op", "second"],
    );
  });

  it("doubts what depends on single models when there is no manifest", async () => {
    const { jobs, assets } = await locationOf(`
      from dagster_dbt import dbt_assets, get_asset_key_for_model
      @dbt_assets(manifest="manifest.json")
      def models(): ...
      orders = get_asset_key_for_model([models], "orders")
      @dg.asset(deps=[orders], automation_condition=dg.AutomationCondition.any_deps_updated().ignore(dg.AssetSelection.groups("raw")))
      def report(): ...
      defs = dg.Definitions([models, report], jobs=[dg.define_asset_job("one", [orders]), dg.define_asset_job("all", [models])])`);
    assert.deepEqual(
      jobs.map(({ assets, doubt }) => [assets, !!doubt]),
      [
        [["models"], true],
        [["models"], false],
      ],
    );
    assert.match((assets.get("report").condition.value as any).deps.reason, /group:"raw" may select models/);
  });

  it("does not invent definitions from the placeholder key of a group", async () => {
    const code = `
      import dagster as dg
      from dagster_sling import sling_assets
      @sling_assets(replication_config={})
      def replicas(): ...
      copies = [dg.AssetSpec(f"copy_{key.path[-1]}") for key in replicas.keys]
      defs = dg.Definitions([replicas, *copies], asset_checks=dg.build_column_schema_change_checks(assets=[replicas]))`;
    const { assets, checks } = (await open({ "main.py": code })).inventory();
    assert.deepEqual([assets, checks], [[], []]);
  });

  it("reads YAML components of integrations, and says what is wrong with a broken one", async () => {
    const { assets, unresolved } = await locationOf("import app.defs\ndefs = dg.load_defs(app.defs)", {
      "app/defs/sync/defs.yaml": `
        type: dagster_fivetran.FivetranAccountComponent
        attributes:
          translation: { group_name: ingest, key: "{{ props.name }}" }
        post_processing:
          assets:
            - attributes: { automation_condition: "{{ dg.AutomationCondition.on_cron('@daily') }}" }`,
      "app/defs/warehouse/defs.yaml": `
        type: dagster_dbt.DbtProjectComponent
        attributes:
          project: ../../../dbt
          select: orders+1
          exclude: tag:draft
          translation: { key: "main/{{ node.name }}" }`,
      "app/defs/broken/defs.yaml": "type: [",
      "dbt/target/manifest.json": MANIFEST,
    });
    assert.deepEqual(graphOf({ assets }), { sync: [], "main/orders": ["main/raw"], "main/totals": ["main/orders"] });
    assert.deepEqual(
      [assets.get("sync").group, labelOf(assets.get("sync").condition.value)],
      ["ingest", "on_cron(@daily, UTC)"],
    );
    assert.deepEqual(
      unresolved.map(({ span }) => span.unit.file.path.split(/[\\/]/).at(-2)),
      ["broken", "sync"],
    );
  });
});

import assert from "node:assert/strict";
import { assertHas, convert } from "./convert";

describe("what is listed as unfinished", () => {
  it("a custom type with a check of its own, wherever a step declares it", async () => {
    const { unfinished, code } = await convert(`
      Even = dg.DagsterType(name="Even", type_check_fn=lambda _, value: value % 2 == 0)

      @dg.asset
      def annotated() -> Even:
          return 1

      @dg.asset(dagster_type=Even)
      def declared():
          return 1

      @dg.asset(ins={"declared": dg.AssetIn(dagster_type=Even)})
      def reader(declared):
          return 1

      @dg.asset(dagster_type=dg.PythonObjectDagsterType(int))
      def plain():
          return 1
    `);
    assert.deepEqual(unfinished.map((each) => each.split(" ")[0]).sort(), ["annotated", "declared", "reader"]);
    assertHas(code, "the check of a custom Dagster type is not translated", "Out(PLAIN, type=int)");
  });

  it("a fused asset with hooks, which no task of its own would run", async () => {
    const { unfinished } = await convert({
      "dagshift.toml": `[granularity]\nscratch = "fused"\n`,
      "definitions.py": `
        import dagster as dg

        @dg.failure_hook
        def alarm(context):
            print("failed")

        @dg.asset(hooks={alarm})
        def scratch():
            return 1

        @dg.asset
        def final(scratch):
            return scratch

        defs = dg.Definitions(assets=[scratch, final], jobs=[dg.define_asset_job("all")])
      `,
    });
    assert.match(unfinished.join("\n"), /^final \d+: .* cannot be fused into another task$/);
  });

  it("a method that a ported client lacks, but not its methods and fields", async () => {
    const { unfinished, code } = await convert(`
      from dagster_snowflake import SnowflakeResource

      @dg.asset
      def lacking(snow: SnowflakeResource):
          snow.get_spark_connection_options().clear()

      @dg.asset
      def whole(snow: SnowflakeResource):
          print(snow.get_connection(), snow.database, snow.model_dump())

      defs = dg.Definitions(assets=[lacking, whole], resources={"snow": SnowflakeResource(user="me")})
    `);
    assert.match(
      unfinished.join("\n"),
      /^lacking \d+: .*SnowflakeResource.get_spark_connection_options is not translated$/,
    );
    assertHas(code, `is not translated")().clear()`);
  });

  it("a module of the project that is imported by its name as text, but not a library", async () => {
    const { unfinished } = await convert({
      "plugins/__init__.py": "",
      "plugins/fig.py": "PRICE = 1",
      "definitions.py": `
        import importlib
        import dagster as dg

        @dg.asset
        def whole_name():
            return importlib.import_module("plugins.fig").PRICE

        @dg.asset
        def part_name(context):
            return importlib.import_module(f"plugins.{context.run_id}").PRICE

        @dg.asset
        def library():
            return importlib.import_module("json").dumps(1)
      `,
    });
    assert.deepEqual(unfinished.map((each) => each.split(" ")[0]).sort(), ["part_name", "whole_name"]);
  });

  it("a factory that makes text of a placeholder, but not one that passes it on", async () => {
    const { unfinished } = await convert(`
      from dagster_dbt import DbtProject

      PROJECT = DbtProject(project_dir="warehouse")

      def computing(name):
          folder = PROJECT.project_dir
          print(f"in {folder}")

          @dg.asset(name=name)
          def made():
              return 1

          return made

      def passing(name):
          folder = PROJECT.project_dir

          @dg.asset(name=name, description=f"in {folder}")
          def made():
              return 1

          return made

      defs = dg.Definitions(assets=[computing("stuck"), passing("fine")])
    `);
    assert.match(unfinished.join("\n"), /^stuck \d+: dagster_dbt.DbtProject is not translated$/);
  });
});

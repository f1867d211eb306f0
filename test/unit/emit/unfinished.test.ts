import assert from "node:assert/strict";
import { assertHas, convert } from "./convert";

const tasksOf = (unfinished: string[]) => unfinished.map((each) => each.split(" ")[0]).sort();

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
    assert.deepEqual(tasksOf(unfinished), ["annotated", "declared", "reader"]);
    assertHas(code, "the check of a custom Dagster type is not translated", "Out(PLAIN, type=int)");
  });

  it("also where it is registered for a class, or comes in an `Out` that is made elsewhere", async () => {
    const { unfinished } = await convert(`
      import numpy as np
      import pandas as pd

      Even = dg.DagsterType(name="Even", type_check_fn=lambda _, value: value % 2 == 0)
      OUTS = {"shared": dg.AssetOut(dagster_type=Even)}

      class Count(int): ...

      dg.make_python_type_usable_as_dagster_type(Count, Even)
      dg.make_python_type_usable_as_dagster_type(np.ndarray, Even)
      Frame = dg.PythonObjectDagsterType(python_type=pd.DataFrame)
      dg.make_python_type_usable_as_dagster_type(pd.DataFrame, Frame)

      @dg.multi_asset(outs=OUTS)
      def shared(): ...

      @dg.asset
      def own() -> list[Count]: ...

      @dg.asset
      def library() -> np.ndarray | None: ...

      @dg.asset
      def plain() -> pd.DataFrame: ...
    `);
    assert.deepEqual(tasksOf(unfinished), ["library", "own", "shared"]);
  });

  it("a type that is unknown or local, and an input that a manager or a loader supplies", async () => {
    const { unfinished } = await convert(`
      import schemas

      @dg.dagster_type_loader(int)
      def load(_, size): ...

      @dg.usable_as_dagster_type(loader=load)
      class Crate: ...

      def make():
          class Local: ...

          @dg.op
          def local() -> Local: ...

          return local

      @dg.op(out=dg.Out(schemas.type_for("orders")))
      def unknown(): ...

      @dg.op(ins={"rows": dg.In(input_manager_key="reader")})
      def managed(rows): ...

      @dg.op
      def loaded(crate: Crate): ...

      @dg.op
      def plain(size: int): ...

      local = make()

      @dg.job
      def all_of_them():
          local(), unknown(), managed(), loaded(), plain()
    `);
    assert.deepEqual([...new Set(tasksOf(unfinished))], ["loaded", "local", "managed", "unknown"]);
  });

  it("a factory that computes with a placeholder in any way that is sure to fail", async () => {
    const uses = ['PROJECT.dir / "a"', "str(PROJECT.dir)", "1 if PROJECT.target == 'dev' else 2", "PROJECT or 1"];
    const factories = uses.map(
      (use, index) => `
      def make_${index}(name):
          made = ${use}

          @dg.asset(name=name)
          def step(): ...

          return step
      `,
    );
    const { unfinished } = await convert(`
      from dagster_dbt import DbtProject

      PROJECT = DbtProject(project_dir="warehouse")
      ${factories.join("")}
      defs = dg.Definitions(assets=[make_0("a"), make_1("b"), make_2("c"), make_3("d")])
    `);
    assert.deepEqual(tasksOf(unfinished), ["a", "b", "c"]);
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

  it("the same, reached through `context.resources` or a field", async () => {
    const { unfinished } = await convert(`
      from dagster_aws.s3 import S3Resource
      from dagster_snowflake import SnowflakeResource

      class Store(dg.ConfigurableResource):
          snow: dg.ResourceDependency[SnowflakeResource]

          def options(self):
              return self.snow.get_spark_connection_options()

      @dg.asset(required_resource_keys={"snow"})
      def direct(context):
          context.resources.snow.execute_query("select 1")

      @dg.asset(required_resource_keys={"snow"})
      def named(context):
          snow = context.resources.snow
          snow.execute_query("select 1")

      @dg.asset
      def field(store: Store):
          store.options()

      @dg.asset(required_resource_keys={"snow", "s3"})
      def whole(context):
          print(context.resources.snow.get_connection(), context.resources.s3.list_buckets())

      snow = SnowflakeResource(user="me")
      defs = dg.Definitions(
          assets=[direct, named, field, whole],
          resources={"snow": snow, "s3": S3Resource(), "store": Store(snow=snow)},
      )
    `);
    assert.deepEqual(tasksOf(unfinished), ["direct", "field", "named"]);
  });

  it("a file of the project that is read from the working directory, unless a task writes it", async () => {
    const { unfinished, code } = await convert({
      "data/rates.csv": "",
      "data/made.csv": "",
      "definitions.py": `
        from pathlib import Path
        import pandas as pd
        import dagster as dg

        RATES = "data/rates.csv"

        @dg.asset
        def opened():
            return open("data/rates.csv").read()

        @dg.asset
        def parsed():
            return pd.read_csv(RATES)

        @dg.asset
        def as_path():
            return Path(RATES).read_text()

        @dg.asset
        def fine():
            pd.read_csv("data/elsewhere.csv").to_csv("data/made.csv")
            return open("data/made.csv").read()
      `,
    });
    assert.deepEqual(tasksOf(unfinished), ["as_path", "opened", "parsed"]);
    assertHas(code, "pd.read_csv(RATES)");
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

        FIG = "plugins.fig"

        @dg.asset
        def constant():
            return importlib.import_module(FIG).PRICE

        @dg.asset
        def relative():
            return importlib.import_module(".fig", package="plugins").PRICE

        @dg.asset
        def beside():
            return importlib.import_module(f"{__package__}.fig").PRICE

        @dg.asset
        def library():
            return importlib.import_module("json").dumps(1), importlib.import_module(".path", "os")
      `,
    });
    assert.deepEqual(tasksOf(unfinished), ["beside", "constant", "part_name", "relative", "whole_name"]);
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

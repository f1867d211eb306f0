import assert from "node:assert/strict";
import { assertHas, convert } from "./convert";

describe("a step's body", () => {
  it("becomes the task's function, with its comments and without its parameters", async () => {
    const { files } = await convert(`
      # Read first.
      @dg.asset
      def raw():
          return 1

      @dg.asset
      def clean(context, raw: dict[int, int]) -> dict[int, int]:
          """Cleans."""
          # Twice is enough.
          context.log.info("cleaning")  # noisy
          return raw * 2

      defs = dg.Definitions(assets=[raw, clean], jobs=[dg.define_asset_job("all")])
    `);
    assertHas(
      files["dags/all.py"],
      "# Read first. @task(outlets=[RAW])",
      `def clean(): """Cleans.""" raw = checked(storage.load(RAW), dict[int, int]) # Twice is enough. log.info("cleaning") # noisy`,
      "raw() >> clean()",
    );
    assert.doesNotMatch(files["dags/all.py"], /context|(:|->) dict\[/);
  });

  it("does not let a local variable hide a generated name", async () => {
    const { code } = await convert(`
      @dg.asset
      def tide(context):
          log, current = context.log, context.run_id
          log.info(current)
    `);
    assertHas(code, "log, current = log_2, current_2.run_id()");
  });

  it("unwraps metadata, and renames results", async () => {
    const { code } = await convert(`
      from dagster import MetadataValue as MV, Output

      @dg.asset
      def rows():
          yield Output(1, metadata={"n": MV.int(1 + 2), "s": MV.text(text="x")})
    `);
    assertHas(code, `yield Output(1, metadata={"n": (1 + 2), "s": "x"})`);
  });

  it("follows the context into helpers, methods, attributes and thread pools", async () => {
    const { code, unfinished } = await convert({
      "helpers.py": `
        def key_of(anything, ctx):
            return ctx.asset_key.path

        def later(c):
            return c.run_id

        class Worker:
            def __init__(self, context):
                self.ctx = context

            def work(self):
                self.ctx.log.info("working")

        def unrelated(context):
            return context.aws_request_id
      `,
      "definitions.py": `
        from concurrent.futures import ThreadPoolExecutor
        import dagster as dg
        import helpers

        @dg.asset
        def busy(context):
            helpers.Worker(context).work()
            ThreadPoolExecutor().submit(helpers.later, context)
            return helpers.key_of(0, ctx=context), helpers.unrelated(object())
      `,
    });
    assertHas(code, "context = get_current_context()", "return current.asset_key().path", "return current.run_id()");
    assertHas(code, `log.info("working")`, "return context.aws_request_id");
    assert.deepEqual(unfinished, []);
  });

  it("finds Dagster behind re-exports, star imports and imports inside functions", async () => {
    const { code } = await convert({
      "kit.py": "from dagster import *\nfrom dagster import Failure as Stop\n",
      "definitions.py": `
        from kit import Stop, asset, AssetKey

        @asset
        def guarded():
            from dagster import get_dagster_logger
            import json
            get_dagster_logger().info(json.dumps(AssetKey("a").path))
            raise Stop("no")
      `,
    });
    assertHas(code, "def guarded(): import json logging.getLogger().info", `raise Failure("no")`);
    assert.doesNotMatch(code, /import.*\bkit\b|from dagster/);
  });

  it("reads the same with Windows line ends and tabs", async () => {
    const source =
      "import dagster as dg\n\n@dg.asset\ndef a(context):\n    # why\n    return context.run_id, '''x\ny'''\n";
    const body = async (text: string) =>
      (await convert({ "definitions.py": text })).code.replace(/^# dagshift.*\n/gm, "");
    assert.equal(await body(source.replaceAll("\n", "\r\n").replaceAll("    ", "\t")), await body(source));
  });
});

describe("what cannot be translated", () => {
  it("raises at its line, and is listed for the tasks that can reach it and no others", async () => {
    const { code, unfinished } = await convert(`
      def last_run(context):
          return f"{context.instance.get_runs()[0]}"

      @dg.asset
      def looks_back(context):
          return last_run(context)

      @dg.asset
      def fine():
          return 1
    `);
    assertHas(code, `return unfinished("definitions.py:3: context.instance.get_runs is not translated")`);
    assert.deepEqual(unfinished, ["looks_back 3: context.instance.get_runs is not translated"]);
  });

  it("includes a context that is handed to a library, or asked about by name", async () => {
    const { unfinished } = await convert(`
      import tracing

      @dg.asset
      def traced(context):
          tracing.start(context)
          return getattr(context, "instance", None)
    `);
    assert.deepEqual(unfinished, [
      "traced 6: Dagster's context is handed to a library",
      "traced 7: context.instance is not translated",
    ]);
  });

  it("is a placeholder outside a task, so that the other resources still load", async () => {
    const { code, unfinished } = await convert(`
      from dagster_fivetran import FivetranWorkspace

      @dg.asset
      def synced(fivetran: dg.ResourceParam[FivetranWorkspace]): ...

      @dg.asset
      def counted(limit: dg.ResourceParam[int]): ...

      defs = dg.Definitions(assets=[synced, counted], resources={"fivetran": FivetranWorkspace(api_key="k"), "limit": 3})
    `);
    assertHas(
      code,
      `"fivetran": Unfinished("definitions.py:10: dagster_fivetran.FivetranWorkspace is not translated")`,
    );
    assert.deepEqual(unfinished, ["synced 10: dagster_fivetran.FivetranWorkspace is not translated"]);
  });

  it("includes a statement that does not parse", async () => {
    const { unfinished } = await convert(`
      @dg.asset
      def typing():
          x = = 1
    `);
    assert.match(unfinished.join(), /^typing 4: the source does not parse/);
  });
});

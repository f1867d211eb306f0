import assert from "node:assert/strict";
import { textOf } from "../../../server/src/python/syntax/span";
import { Unknown } from "../../../server/src/python/values";
import { locationOf, open } from "./support";

/** Each finding as the text that it underlines, and its message. */
async function findings(code: string, options = {}) {
  return (await locationOf(code, {}, options)).unresolved.map(({ span, message }) => `${textOf(span)} | ${message}`);
}

async function assertOne(code: string, pattern: RegExp) {
  const found = await findings(code);
  assert.equal(found.length, 1, found.join("\n"));
  assert.match(found[0], pattern);
}

describe("what is too large to follow", () => {
  const cases = {
    "a condition that doubles": ["c = dg.AutomationCondition.eager()\nfor _ in range(60): c = c & ~c", /50,000 parts/],
    "a deep condition": [
      "c = dg.AutomationCondition.missing()\nfor _ in range(9999): c = dg.AutomationCondition.any_deps_match(c)",
      /1000 deep/,
    ],
    "a selection that doubles": [
      "s = dg.AssetSelection.all()\nfor _ in range(60): s = s | s.upstream()",
      /50,000 parts/,
    ],
    "a distant end": [
      "@dg.asset(partitions_def=dg.DailyPartitionsDefinition('2026-01-01', end_offset=10**9))\ndef a(): ...",
      /`end_offset` is more than [\d,]+ windows/,
    ],
  };
  for (const [name, [code, pattern]] of Object.entries(cases)) {
    it(name, () =>
      assertOne(`${code}\ndefs = dg.Definitions(dg.load_assets_from_current_module())`, pattern as RegExp),
    );
  }
});

describe("what cannot be known", () => {
  it("names the variable behind a cron, and is silent once it has a value", async () => {
    const code = `
      import os
      job = dg.define_asset_job("j")
      defs = dg.Definitions(schedules=[dg.ScheduleDefinition(job=job, cron_schedule=os.environ["CRON"])])`;
    await assertOne(
      code,
      /^os.environ\["CRON"\] \| The cron of j_schedule .* CRON is not set\. Give CRON a value under `env`/,
    );
    assert.ok((await locationOf(code)).schedules[0].crons instanceof Unknown);
    assert.deepEqual(await findings(code, { env: { CRON: "@daily" } }), []);
  });

  it("names the variable behind a None where Dagster needs a value", async () => {
    const found = await findings(`
      import os
      START = os.getenv("FIRST_DAY")
      defs = dg.Definitions([dg.AssetSpec(
          "a", partitions_def=dg.DailyPartitionsDefinition(START),
          automation_condition=dg.AutomationCondition.on_cron(os.environ.get("CRON")))])`);
    assert.deepEqual(
      found.map((text) => /Give (\w+)/.exec(text)?.[1]),
      ["FIRST_DAY", "CRON"],
    );
  });

  it("keeps a multi-asset with unknown outs, and does not take it for an unknown dep", async () => {
    const code = `
      import vendor
      @dg.multi_asset(outs={name: dg.AssetOut() for name in vendor.names()})
      def many(): ...
      defs = dg.Definitions([many, dg.AssetSpec("a", deps=vendor.deps())])`;
    const { assets, unresolved } = await locationOf(code);
    assert.deepEqual(
      [...assets.values()].map(({ opaque, deps }) => [opaque, deps]),
      [
        [true, []],
        [false, []],
      ],
    );
    assert.deepEqual(
      unresolved.map(({ message }) => /^The \w+/.exec(message)[0]),
      ["The key", "The deps"],
    );
  });

  it("says nothing of unknowns that no definition depends on", async () => {
    const code = `
      import os, boto3, pandas
      from dagster_aws.s3 import S3Resource
      client = boto3.client("s3")
      token = os.environ["TOKEN"]
      @dg.asset(description=client.describe(), metadata={"at": token}, op_tags=client.tags(), code_version=token)
      def a(s3: S3Resource) -> pandas.DataFrame: ...
      defs = dg.Definitions([a], resources={"s3": S3Resource(key=token), "other": client})`;
    assert.deepEqual(await findings(code), []);
  });

  it("keeps an asset with an unknown key as opaque, with its trigger and its consumers", async () => {
    const code = `
      import vendor
      @dg.asset(name=f"raw_{vendor.table()}", automation_condition=dg.AutomationCondition.eager())
      def a(): ...
      @dg.asset(deps=[a])
      def b(): ...
      defs = dg.Definitions([a, b])`;
    await assertOne(code, /^a \| The key of raw_\{.*vendor.table\(\) is not known/);
    const [a, b] = (await locationOf(code)).assets.values();
    assert.deepEqual([a.opaque, a.condition.value.label, b.deps[0].key], [true, "eager", a.key]);
  });

  it("gives one finding for a loop over an unknown collection", async () => {
    await assertOne(
      `
      import vendor
      def make(name):
          return dg.asset(name=name)(lambda: 1)
      defs = dg.Definitions([make(name) for name in vendor.tables()])`,
      /The key of .* vendor.tables/,
    );
  });

  it("gives one finding for partitions that many assets share", async () => {
    await assertOne(
      `
      import vendor
      shops = dg.StaticPartitionsDefinition(vendor.shops())
      defs = dg.Definitions([dg.AssetSpec(f"a{i}", partitions_def=shops) for i in range(9)])`,
      /^dg.StaticPartitionsDefinition\(vendor.shops\(\)\) \| The partitions of a0, a1 and 7 more /,
    );
  });

  it("keeps both branches of an unknown condition, and marks them", async () => {
    const code = `
      import vendor
      assets = [dg.AssetSpec("always")]
      if vendor.enabled():
          assets.append(dg.AssetSpec("on"))
      else:
          assets.append(dg.AssetSpec("off"))
      defs = dg.Definitions(assets)`;
    await assertOne(code, /The existence of on and off .* vendor.enabled/);
    const { assets } = await locationOf(code);
    assert.deepEqual(
      [...assets.values()].map(({ origin }) => origin.doubts.length),
      [0, 1, 1],
    );
  });

  it("reports what a loader may have missed", async () => {
    await assertOne(
      `
      import vendor
      timeout = vendor.timeout()
      orders = vendor.make_asset("orders")
      defs = dg.Definitions(dg.load_assets_from_current_module())`,
      /The assets of this code location .* vendor.make_asset/,
    );
  });

  it("doubts a job whose selection is partly unknown, and keeps the rest", async () => {
    const { jobs, unresolved } = await locationOf(`
      import vendor
      a = dg.asset(name="a")(lambda: 1)
      defs = dg.Definitions([a], jobs=[dg.define_asset_job("j", dg.AssetSelection.assets(a, vendor.key()))])`);
    assert.deepEqual([jobs[0].assets, jobs[0].doubt instanceof Unknown, unresolved[0].subjects], [["a"], true, ["j"]]);
  });

  it("keeps jobs apart whose names are unknown alike, and out of the inventory's lists", async () => {
    const code = `
      import dagster as dg, vendor
      defs = dg.Definitions(jobs=[dg.define_asset_job(vendor.prefix() + "_job") for _ in range(2)])`;
    const project = await open({ "main.py": code });
    assert.equal(project.read().locations[0].jobs.length, 2);
    assert.deepEqual([project.inventory().jobs, project.inventory().unresolved.length], [[], 1]);
  });

  it("does not take a module's imports for definitions when code picks them with isinstance", async () => {
    const code = `
      import sys
      from vendor import connect
      job = dg.define_asset_job("j")
      jobs = [each for each in list(vars(sys.modules[__name__]).values()) if isinstance(each, type(job))]
      defs = dg.Definitions([dg.AssetSpec("a"), dg.AssetSpec("a")], jobs=jobs)`;
    assert.deepEqual(await findings(code), []);
    assert.equal((await locationOf(code)).jobs.length, 1);
  });

  it("reports a factory that raises, even where a loader would pass over its result", async () => {
    const factory = `
      import os
      def table(name):
          if not os.getenv("BUCKET"):
              raise ValueError("BUCKET is needed")
          return dg.asset(name=name)(lambda: 1)
      orders = table("orders")`;
    await assertOne(
      `${factory}\n      defs = dg.Definitions(dg.load_assets_from_current_module())`,
      /^raise .*BUCKET is needed/,
    );
    await assertOne(`${factory}\n      defs = dg.Definitions([orders])`, /^orders .*BUCKET is needed/);
  });

  it("reports a step that is another package's, though nothing uses its result", async () => {
    await assertOne(
      `
      from vendor import notify_op, setup_logging
      first = dg.op(name="first")(lambda: 1)
      @dg.job
      def j():
          setup_logging()
          notify_op(first())
      defs = dg.Definitions(jobs=[j])`,
      /^notify_op\(first\(\)\) \| The steps of j/,
    );
  });

  it("reports an endless statement once, and reads the rest", async () => {
    const code = `
      while True: pass
      defs = dg.Definitions([dg.AssetSpec("a")])`;
    await assertOne(code, /^while True: pass \| .*steps/);
    assert.equal((await locationOf(code)).assets.size, 1);
  });

  it("names both variables for what exists only when two are set", async () => {
    const code = `
      import os, dagster as dg
      @dg.asset
      def audit(): ...
      wanted = os.getenv("STAGE") == "prod" and os.getenv("REGION") == "eu"
      defs = dg.Definitions([audit] if wanted else [])`;
    assert.deepEqual((await open({ "main.py": code })).inventory().conditional, [
      { kind: "asset", name: "audit", variable: "REGION", value: "eu", with: { variable: "STAGE", value: "prod" } },
    ]);
  });

  it("reads python-decouple's settings from the assumed environment", async () => {
    const code = `
      from decouple import config, Csv
      specs = [dg.AssetSpec(name) for name in config("TABLES", default="a, b", cast=Csv())]
      specs += [dg.AssetSpec("debug")] if config("DEBUG", default="off", cast=bool) else []
      defs = dg.Definitions(specs, [dg.ScheduleDefinition(name="s", target="*", cron_schedule=config("CRON"))])`;
    const unset = await locationOf(code);
    assert.deepEqual([...unset.assets.keys()], ["a", "b"]);
    assert.match(unset.unresolved[0].message, /variable CRON is not set/);
    const given = await locationOf(code, {}, { env: { CRON: "@daily", DEBUG: "Yes", TABLES: "c" } });
    assert.deepEqual([[...given.assets.keys()], given.schedules[0].crons], [["c", "debug"], ["@daily"]]);
  });

  for (const change of ["random.shuffle(names)", "random.Random(1).shuffle(names)", "heapq.heapify(names)"]) {
    it(`does not trust a list after ${change}`, async () => {
      const { assets, unresolved } = await locationOf(`
        import heapq, random
        names = ["b", "a"]
        ${change}
        defs = dg.Definitions([dg.AssetSpec(names[0])])`);
      assert.ok(!assets.has("b"));
      assert.match(unresolved[0].message, /changes it in a way that is not known/);
    });
  }

  it("does not take a filtered legacy rule for a plain one", async () => {
    const { assets } = await locationOf(`
      rule = dg.AutoMaterializeRule.materialize_on_parent_updated(updated_parent_filter=object())
      @dg.asset(auto_materialize_policy=dg.AutoMaterializePolicy.eager().with_rules(rule))
      def orders(): ...
      defs = dg.Definitions([orders])`);
    assert.match(assets.get("orders").condition.value.why.reason, /updated_parent_filter/);
  });

  it("says that Dagster refuses an asset after a source with its key", async () => {
    const { assets, unresolved } = await locationOf(`
      @dg.asset
      def orders(): ...
      defs = dg.Definitions([dg.SourceAsset("orders"), orders])`);
    assert.equal(assets.get("orders").kind, "materializable");
    assert.match(unresolved[0].message, /^Dagster refuses this: the asset orders follows a SourceAsset/);
  });

  it("finds Dagster code however it comes by Dagster", async () => {
    const { assets, unresolved } = (
      await open({
        "common.py": "import numpy as np, os.path, dagster\ndg = dagster\n@dg.asset\ndef first(): ...",
        "other.py": "from common import dg\n@dg.asset\ndef second(): ...",
        "pasted.py": "import\u00a0dagster\nthird = dagster.AssetSpec('third')",
      })
    ).inventory();
    assert.deepEqual(assets.map(({ key }) => key).slice(0, 2), ["first", "second"]);
    assert.deepEqual([...new Set(unresolved.map(({ file }) => file))], ["pasted.py"]);
  });

  it("does not list a module again whose repositories are each declared", async () => {
    const entry = (attribute) => `  - python_file: {relative_path: repos.py, attribute: ${attribute}}\n`;
    const project = await open({
      "workspace.yaml": `load_from:\n${entry("one")}${entry("two")}`,
      "repos.py": `
        import dagster as dg
        @dg.op
        def step(): ...
        @dg.graph
        def steps(): step()
        @dg.repository
        def one(): return [steps.to_job("a")]
        @dg.repository
        def two(): return [steps.to_job("b")]`,
    });
    assert.deepEqual(
      project.read().locations.map(({ jobs }) => jobs.map(({ name }) => name)),
      [["a"], ["b"]],
    );
  });

  it("lists what exists only under another value of a variable as conditional", async () => {
    const code = `
      import os, dagster as dg
      extra = [dg.AssetSpec("audit")] if os.getenv("STAGE") == "prod" else []
      defs = dg.Definitions([dg.AssetSpec("base"), *extra])`;
    const inventory = (await open({ "main.py": code })).inventory();
    assert.deepEqual(
      inventory.assets.map(({ key }) => key),
      ["base"],
    );
    assert.deepEqual(inventory.conditional, [{ kind: "asset", name: "audit", variable: "STAGE", value: "prod" }]);
    assert.deepEqual((await open({ "main.py": code }, { env: { STAGE: "prod" } })).inventory().conditional, []);
  });
});

describe("what Dagster itself refuses", () => {
  const a = 'a = dg.asset(name="a")(lambda: 1)\n';
  const cases = {
    "a key twice": [`${a}defs = dg.Definitions([a, dg.asset(name="a")(lambda: 2)])`, /asset a is defined twice/],
    "an input that is no asset": [
      `${a}defs = dg.Definitions([a, dg.asset(name="b")(lambda typo: 1)])`,
      /^typo \| .* the input "typo" of b/,
    ],
    "a missing key": [`${a}defs = dg.Definitions([a], jobs=[dg.define_asset_job("j", "b")])`, /j selects b, which/],
    "a selection string": [
      `${a}defs = dg.Definitions([a], jobs=[dg.define_asset_job("j", "key:(")])`,
      /cannot read the selection/,
    ],
    "a cron": [
      `${a}defs = dg.Definitions([a], [dg.ScheduleDefinition("s", target=a, cron_schedule="61 * * * *")])`,
      /refuses the cron/,
    ],
    "a zone": [
      'defs = dg.Definitions([dg.AssetSpec("a", partitions_def=dg.DailyPartitionsDefinition("2026-01-01", timezone="Mars"))])',
      /time zone "Mars"/,
    ],
    "a date": [
      'defs = dg.Definitions([dg.AssetSpec("a", partitions_def=dg.DailyPartitionsDefinition("01/01/2026"))])',
      /does not fit the format/,
    ],
    "without, of what is no operand": [
      'C = dg.AutomationCondition\ndefs = dg.Definitions([dg.AssetSpec("a", automation_condition=C.eager().without(C.missing()))])',
      /missing is not an operand/,
    ],
    "part of a multi-asset": [
      'm = dg.multi_asset(name="m", specs=[dg.AssetSpec("a"), dg.AssetSpec("b")])(lambda: 1)\ndefs = dg.Definitions([m], jobs=[dg.define_asset_job("j", "a")])',
      /selects only some assets of m/,
    ],
  } as const;

  for (const [name, [code, pattern]] of Object.entries(cases)) {
    it(`reports ${name}, and keeps the rest`, async () => {
      await assertOne(code, pattern);
      assert.ok((await locationOf(code)).assets.has("a"));
    });
  }
});

import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { generate } from "../../../server/src/emit/generate";
import { projectFiles } from "../../../server/src/emit/output";
import { analyse } from "../../support/analyse";
import { writeProject } from "../../support/project";
import { assertHas, convert } from "./convert";

const SHOP = fileURLToPath(new URL("../../fixtures/convert/shop", import.meta.url));

describe("a converted project", () => {
  it("matches its snapshot (UPDATE_SNAPSHOTS=1 rewrites it)", async () => {
    const { files } = await generate(await analyse(SHOP));
    const own = files.filter(({ path }) => /^dags\/|^include\/(project\/|assets)/.test(path));
    const text = own.map(({ path, content }) => `### ${path}\n${String(content).replace(/^(#.*\n)+/, "")}`).join("\n");
    const snapshot = new URL("shop.snapshot.txt", import.meta.url);
    if (process.env.UPDATE_SNAPSHOTS) writeFileSync(snapshot, text);
    assert.equal(text, readFileSync(snapshot, "utf8"));
  });

  it("has the same files whichever DAGs are asked for, and in whatever order", async () => {
    const whole = new Map((await generate(await analyse(SHOP))).files.map(({ path, content }) => [path, content]));
    const analysis = await analyse(SHOP);
    for (const dag of analysis.plan.dags.toReversed()) {
      const { files } = await generate(analysis, [dag]);
      assert.deepEqual(
        files.filter(({ path }) => path.startsWith("dags/")).map(({ path }) => path),
        [`dags/${dag.id}.py`],
      );
      for (const { path, content } of files) assert.equal(content, whole.get(path), path);
    }
  });

  it("keeps only the statements that tasks need, and those that have side effects", async () => {
    const { files } = await convert({
      "pkg/__init__.py": "from .limits import LIMITS\n",
      "pkg/limits.py": `
        """Limits."""
        import os, sys
        from dotenv import load_dotenv
        load_dotenv()
        UNUSED = sys.argv
        LIMITS = {}
        LIMITS["rows"] = os.getenv("ROWS")  # as text
        if __name__ == "__main__":
            LIMITS.clear()
      `,
      "definitions.py": "import dagster as dg\nfrom pkg import LIMITS\n@dg.asset\ndef a():\n    return LIMITS\n",
    });
    const limits = files["include/project/pkg/limits.py"];
    assertHas(
      limits,
      `"""Limits.""" import os from dotenv import load_dotenv load_dotenv() LIMITS = {} LIMITS["rows"]`,
      "# as text",
    );
    assert.doesNotMatch(limits, /UNUSED|sys|clear/);
    assertHas(files["include/project/pkg/__init__.py"], "from include.project.pkg.limits import LIMITS");
  });

  it("puts a function that two DAGs run into include/, once", async () => {
    const { files } = await convert(`
      @dg.asset
      def both():
          return "body"

      every = lambda name, cron: dg.ScheduleDefinition(job=dg.define_asset_job(name, [both]), cron_schedule=cron)
      defs = dg.Definitions(assets=[both], schedules=[every("early", "0 1 * * *"), every("late", "0 9 * * *")])
    `);
    assertHas(files["include/project/definitions.py"], `def both(): return "body"`);
    for (const dag of ["early", "late"]) assertHas(files[`dags/${dag}.py`], `task_id="both"`, "return both()");
  });

  it("leaves a function in its module when a name means something else in the DAG's file", async () => {
    const module = (name: string, library: string) =>
      `import dagster as dg\nfrom ${library} import loads\n@dg.asset\ndef ${name}():\n    return loads("1")\n`;
    const { files } = await convert({
      "one.py": module("a", "json"),
      "two.py": module("b", "tomllib"),
      "definitions.py": `import dagster as dg, one, two\ndefs = dg.Definitions(assets=[one.a, two.b], jobs=[dg.define_asset_job("all")])\n`,
    });
    assert.doesNotMatch(files["dags/all.py"], /tomllib/);
    assertHas(files["include/project/two.py"], "from tomllib import loads def b():");
  });

  it("evaluates resources and config at run time, not as they came out here", async () => {
    const { code } = await convert(`
      import os

      BY_STAGE = {"dev": {"db": "sqlite"}, "prod": {"db": "postgres"}}

      @dg.asset
      def a(db: dg.ResourceParam[str]): ...

      job = dg.define_asset_job("all", config={"resources": {}, "ops": {"a": {"config": os.getenv("A")}}})
      defs = dg.Definitions(assets=[a], jobs=[job], resources=BY_STAGE[os.getenv("STAGE", "dev")])
    `);
    assertHas(code, `def get_resources(): return BY_STAGE[os.getenv("STAGE", "dev")]`, `{"config": os.getenv("A")}`);
  });

  it("writes out a value that only a factory's call gave, unless the environment may change it", async () => {
    const project = (bucket: string) => `
      import os

      @dg.op(config_schema={"bucket": dg.Noneable(str)})
      def copy(context): ...

      @dg.graph
      def copying():
          copy()

      def job_for(bucket):
          return copying.to_job(name="copying", config={"ops": {"copy": {"config": {"bucket": bucket}}}})

      defs = dg.Definitions(jobs=[job_for(${bucket})])
    `;
    assertHas((await convert(project('"fixed"'))).code, `{"bucket": "fixed"}`);
    assert.deepEqual((await convert(project('os.getenv("B")'))).unfinished, [
      "copy 12: the run config cannot be read from source",
    ]);
  });

  it("gives a factory the value that a global had when it was called", async () => {
    const { code } = await convert(`
      def make(name):
          @dg.asset(name=name, group_name="made")
          def made():
              return name
          return made

      table = "first"
      a = make(table)
      table = "second"
      b = make(table)
    `);
    assertHas(
      code,
      "@named_asset(name=name)",
      `def define_a(): table = "first" return make(table)`,
      `made_by(define_b, "second")()`,
    );
  });

  it("carries the data files that its code names, but no secrets and nothing large, which are listed", async () => {
    const { files, unfinished } = await convert({
      "sql/a.sql": "select 1",
      "sql/.env": "TOKEN=1",
      "sql/server.key": "private",
      "notes.txt": "unrelated",
      "big.csv": new Uint8Array(21 * 2 ** 20),
      "definitions.py": `
        from pathlib import Path
        import dagster as dg

        @dg.asset
        def a(context):
            Path(__file__).with_name("big.csv")
            Path(__file__).parent / "sql/server.key"
            Path(__file__).parent / "sql/.env"
            return (Path(__file__).parent / "sql" / f"{context.op.name}.sql").read_text()
      `,
    });
    assert.deepEqual(
      Object.keys(files).filter((path) => !path.endsWith(".py")),
      ["include/project/sql/a.sql"],
    );
    assert.deepEqual(unfinished, [
      "a 6: big.csv is not brought along: it is too large",
      "a 7: sql/server.key is not brought along: it may be a secret",
    ]);
  });

  it("offers a Config's fields as params, and keeps apart those of one name", async () => {
    const { code } = await convert(`
      class Limit(dg.Config):
          rows: int = 10

      class Source(Limit):
          url: str

      @dg.asset
      def a(config: Limit): ...

      @dg.asset
      def b(config: Source): ...

      defs = dg.Definitions(assets=[a, b], jobs=[dg.define_asset_job("all")])
    `);
    assertHas(
      code,
      `"a.rows": Param(10, type="integer")`,
      `"url": Param(None, type=["null", "string"])`,
      `params={"rows": "b.rows", "url": "url"}`,
    );
  });

  it("keeps descriptions, owners and tags as text", async () => {
    const { code } = await convert(`
      @dg.asset(description='say "hi"\\n\\\\', owners=["team:a"], tags={"tier": "1"}, group_name="core")
      def a(): ...
    `);
    assertHas(code, String.raw`doc_md='say "hi"\n\\'`, `owner="team:a"`, `tags=["core", "tier=1"]`);
  });
});

describe("a module's imports", () => {
  it("keep the meaning of a name that is imported twice, however they are sorted", async () => {
    const { code } = await convert(`
      from datetime import datetime
      from zipfile import Path
      from dagster import Field
      import datetime
      import os.path
      import os
      from pathlib import Path
      from pydantic import Field

      @dg.asset
      def now():
          return datetime.datetime.now(), Path(os.path.sep), Field(gt=1)
    `);
    assertHas(
      code,
      "import datetime\nimport os\nimport os.path\nfrom pathlib import Path",
      "from pydantic import Field",
    );
    assert.doesNotMatch(code, /from datetime|zipfile|include.schemas/);
  });

  it("lose Dagster's also in code that is lifted out of a function", async () => {
    const { code } = await convert(`
      @dg.asset
      def a(): ...

      @dg.definitions
      def defs():
          from dagster import EnvVar

          return dg.Definitions(assets=[a], resources={"token": EnvVar("TOKEN")})
    `);
    assertHas(code, 'def get_resources(): return {"token": EnvVar("TOKEN")}');
  });
});

describe("links in a project", () => {
  it("bring along no secret and nothing from outside, and may lead in circles", async () => {
    const root = writeProject({
      ".env": "TOKEN=1",
      "sql/one.sql": "select 1",
      "definitions.py": `
        from pathlib import Path
        import dagster as dg

        @dg.asset
        def queries():
            return list((Path(__file__).parent / "sql").iterdir())
      `,
    });
    symlinkSync(join(root, ".env"), join(root, "sql/settings.txt"));
    for (const name of ["again", "once_more"]) symlinkSync(join(root, "sql"), join(root, "sql", name), "dir");
    symlinkSync(join(writeProject({ "list.txt": "outsider" }), "list.txt"), join(root, "requirements.txt"));
    const analysis = await analyse(root);
    const generated = await generate(analysis);
    assert.deepEqual(
      generated.files.map(({ path }) => path).filter((path) => path.includes("/sql/")),
      ["include/project/sql/one.sql"],
    );
    assert.ok(projectFiles(analysis, generated, "").every(({ content }) => !content.includes("outsider")));
  });
});

describe("a graph's tasks", () => {
  it("leave out the ops that lead only to a check which the job does not select", async () => {
    const { files } = await convert(`
      @dg.op
      def make(): ...

      @dg.op
      def inspect(made): ...

      @dg.graph_asset(check_specs=[dg.AssetCheckSpec("sound", asset="part")])
      def part():
          made = make()
          return {"result": made, "part_sound": inspect(made)}

      job = dg.define_asset_job("quick", dg.AssetSelection.assets(part).without_checks())
      defs = dg.Definitions(assets=[part], jobs=[job])
    `);
    assertHas(files["dags/quick.py"], `task_id="part.make"`);
    assert.doesNotMatch(files["dags/quick.py"], /inspect/);
  });
});

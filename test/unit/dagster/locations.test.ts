import assert from "node:assert/strict";
import { open } from "./support";

const asset = (name: string, options = "") => `import dagster as dg\n@dg.asset(${options})\ndef ${name}(): ...\n`;
const location = (name: string, options = "") => `${asset(name, options)}defs = dg.Definitions(assets=[${name}])\n`;

async function summary(files, options = {}) {
  const { locations } = (await open(files, options)).read();
  return locations.map(({ name, loaded, assets }) => `${name}${loaded ? "" : "!"}: ${[...assets.keys()].join(" ")}`);
}

describe("finding code locations", () => {
  it("takes entries and names from workspace.yaml, dagster_cloud.yaml and pyproject.toml", async () => {
    const files = {
      "workspace.yaml": `
        load_from:
          - python_file: { relative_path: one/entry.py, attribute: second, location_name: first }
          - python_module: { module_name: two.main, working_directory: src }
          - grpc_server: { host: elsewhere, port: 4000 }`,
      "dagster_cloud.yaml": "locations:\n  - location_name: cloudy\n    code_source: { package_name: three }\n",
      "one/entry.py": `${asset("a")}first = dg.Definitions()\nsecond = dg.Definitions(assets=[a])\n`,
      "src/two/__init__.py": "",
      "src/two/main.py": asset("b"),
      "three/__init__.py": location("c"),
      "four/pyproject.toml": '[tool.dagster]\nmodule_name = "pipeline"\ncode_location_name = "fourth"\n',
      "four/pipeline.py": location("d"),
    };
    assert.deepEqual(await summary(files), ["first: a", "two.main: b", "cloudy: c", "fourth: d"]);
  });

  it("finds a location from its code when the configuration is broken", async () => {
    const files = { "workspace.yaml": "load_from: [", "pyproject.toml": "[tool.dagster", "main.py": location("a") };
    assert.deepEqual(await summary(files), ["main: a"]);
  });

  it("does not count Definitions that are merged into others, or only exported again", async () => {
    const files = {
      "app/__init__.py": "from .main import defs\n",
      "app/aaa.py": location("a"),
      "app/main.py":
        "import dagster as dg\nfrom . import aaa\nfrom .sub.part import defs as part\ndefs = dg.Definitions.merge(aaa.defs, part)\n",
      "app/sub/part.py": location("b"),
    };
    assert.deepEqual(await summary(files), ["app.main: a b"]);
  });

  it("counts a location once when two files declare it by different modules", async () => {
    const files = {
      "workspace.yaml": "load_from:\n  - python_package: app\n",
      "pyproject.toml": '[tool.dagster]\nmodule_name = "app.definitions"\n',
      "app/__init__.py": "from .definitions import defs\n",
      "app/definitions.py": location("a"),
    };
    assert.deepEqual(await summary(files), ["app: a"]);
  });

  it("keeps each repository of a module apart", async () => {
    const repository = (name) => `@dg.repository\ndef ${name}(): return [dg.asset(name="same")(lambda: 1)]\n`;
    const files = { "repo.py": `import dagster as dg\n${repository("east")}${repository("west")}` };
    assert.deepEqual(await summary(files), ["repo.east: same", "repo.west: same"]);
  });

  it("connects a dep to the location that produces it, past a local declaration", async () => {
    const consumer = `${asset("b", 'deps=["a"]')}defs = dg.Definitions(assets=[b, dg.AssetSpec("a")])\n`;
    const project = (await open({ "one.py": location("a"), "two.py": consumer })).read();
    const [one, two] = project.locations;
    assert.equal(project.resolve(two, "a").location, one);
    assert.equal(project.resolve(two, "nothing"), undefined);
  });

  it("reads one entry alone, and says when it is not there", async () => {
    const files = { "a/one.py": location("a"), "a/pkg/defs/x.py": asset("x"), "two.py": location("b") };
    assert.deepEqual(await summary(files, { only: { root: "a", entry: "one:defs" } }), ["a.one: a"]);
    assert.match((await summary(files, { only: { root: "a", entry: "pkg.defs" } }))[0], /defs: x$/);
    await assert.rejects(summary(files, { only: { root: "a", entry: "none" } }), /entry none was not found/);
    await assert.rejects(summary(files, { only: { root: "a", entry: "one:other" } }), /has no attribute other/);
  });
});

describe("definitions that no location loads", () => {
  it("reads a lone file", async () => {
    assert.match((await summary({ "lone.py": asset("a") })).join(), /^[^,]*\(not loaded\)!: a$/);
  });

  it("does not repeat what is loaded, even under a new key", async () => {
    const files = {
      "p/pyproject.toml": "",
      "p/main.py":
        'import dagster as dg, used\ndefs = dg.Definitions(dg.load_assets_from_modules([used], key_prefix="x"))\n',
      "p/used.py": asset("a"),
      "p/spare.py": `from used import a\n${asset("b", "deps=[a]")}job = dg.define_asset_job("j", "*")\n`,
    };
    assert.deepEqual(await summary(files), ["main: x/a", "p (not loaded)!: b"]);
    const { locations } = (await open(files)).read();
    assert.deepEqual(locations[1].jobs[0].assets, ["x/a", "b"]);
  });

  it("keeps projects, and folders that reuse a key, apart", async () => {
    const files = {
      "p/pyproject.toml": "",
      "p/v1/a.py": asset("a"),
      "p/v1/b.py": asset("b"),
      "p/v2/a.py": asset("a"),
      "q/setup.py": "",
      "q/c.py": asset("c", 'deps=["b"]'),
    };
    assert.deepEqual((await summary(files)).sort(), [
      "p/v1 (not loaded)!: a b",
      "p/v2 (not loaded)!: a",
      "q (not loaded)!: c",
    ]);
    const project = (await open(files)).read();
    assert.equal(
      project.resolve(
        project.locations.find(({ assets }) => assets.has("c")),
        "b",
      ),
      undefined,
    );
  });

  it("reads an unused defs folder as Dagster would", async () => {
    const resources = 'import dagster as dg\n@dg.definitions\ndef r(): return dg.Definitions(resources={"db": 1})\n';
    const { locations } = (await open({ "app/defs/a.py": asset("a"), "app/defs/r.py": resources })).read();
    assert.deepEqual(
      locations.map(({ loaded, assets, resources }) => [loaded, assets.size, [...resources.keys()]]),
      [[false, 1, ["db"]]],
    );
  });
});

describe("reading again", () => {
  const files = { "one.py": location("a"), "two.py": location("b"), "lone.py": asset("c"), "other.py": "x = (" };

  it("gives the same project after an edit to a body, and its new docstring", async () => {
    const project = await open(files);
    const before = project.read();
    project.edit("one.py", files["one.py"].replace("...", '"Fresh."'));
    assert.equal(project.read(), before);
    assert.equal(before.locations[0].assets.get("a").description, "Fresh.");
  });

  it("builds again only the location that an edit reaches", async () => {
    const project = await open(files);
    const before = project.read().locations;
    project.edit("two.py", location("renamed"));
    const after = project.read().locations;
    assert.equal(after[0], before[0]);
    assert.deepEqual([...after[1].assets.keys()], ["renamed"]);
  });

  it("runs again only the edited file or component of a defs folder", async () => {
    const lazy = (name) =>
      `import dagster as dg\n@dg.definitions\ndef d(): return dg.Definitions([dg.AssetSpec("${name}")])\n`;
    const script = (key) => `type: dagster.PythonScriptComponent\nattributes:\n  assets: [{ key: ${key} }]\n`;
    const project = await open({
      "main.py": "import dagster as dg, app.defs\ndefs = dg.load_defs(app.defs)\n",
      "app/defs/a.py": lazy("a"),
      "app/defs/b.py": lazy("b"),
      "app/defs/c/defs.yaml": script("c"),
    });
    const before = project.read().locations[0].assets;
    project.edit("app/defs/b.py", lazy("b2"));
    project.edit("app/defs/c/defs.yaml", script("c2"));
    project.edit("app/defs/d.py", lazy("d"));
    const after = project.read().locations[0].assets;
    assert.deepEqual([...after.keys()].sort(), ["a", "b2", "c2", "d"]);
    assert.equal(after.get("a").origin, before.get("a").origin);
  });

  it("notices a file that starts to use Dagster, and a changed configuration", async () => {
    const project = await open(files);
    project.read();
    project.edit("other.py", asset("d"));
    project.edit("workspace.yaml", "load_from:\n  - python_file: { relative_path: two.py, location_name: named }\n");
    const names = project
      .read()
      .locations.map(({ name, assets }) => `${name.replace(/.* \(/, "(")} ${[...assets.keys()]}`);
    assert.deepEqual(names, ["named b", "one a", "(not loaded) c,d"]);
  });

  it("does not evaluate files that have nothing to do with Dagster", async () => {
    const project = await open(files);
    project.read();
    assert.ok(!project.program.evaluations().some(({ module }) => module.name === "other"));
  });

  it("handles a chain of 10,000 assets, with 1,000 jobs", async () => {
    const code = `
      import dagster as dg
      def make(i):
          return dg.asset(name=f"a{i}", deps=[f"a{i - 1}"] if i else [], automation_condition=dg.AutomationCondition.eager())(lambda: 1)
      assets = [make(i) for i in range(10_000)]
      jobs = [dg.define_asset_job(f"j{i}", f"a{i}+") for i in range(1_000)]
      defs = dg.Definitions(assets=assets, jobs=[*jobs, dg.define_asset_job("last", "sinks(key:a0+)")])`;
    const [{ assets, jobs, unresolved }] = (await open({ "big.py": code })).read().locations;
    assert.deepEqual(
      [assets.size, jobs[5].assets, jobs.at(-1).assets, unresolved],
      [10_000, ["a5", "a6"], ["a9999"], []],
    );
  });
});

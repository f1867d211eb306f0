import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { planWrites, writeOutput } from "../../../server/src/emit/output";
import { loadFormatter } from "../../../server/src/emit/python/format";
import { packageFile } from "../../../server/src/packageFile";
import { analyse, openProject } from "../../support/analyse";
import { convert } from "./convert";

const SHOP = {
  "shop/__init__.py": "",
  "shop/tools.py": "def first():\n    return 1\n\ndef second():\n    return 2\n\ndef third():\n    return 3\n",
  "definitions.py": `
    import dagster as dg
    from shop.tools import first, second, third

    @dg.asset
    def one() -> int:
        return first() + len(open("rates.csv").read())

    @dg.asset
    def two():
        return second()

    jobs = [dg.define_asset_job("shop", [one], tags={"team": "a"}), dg.define_asset_job("other", [two])]
    defs = dg.Definitions(assets=[one, two], jobs=jobs)
  `,
};

const textsOf = ({ files }) => Object.fromEntries(files.map(({ path, content }) => [path, content]));

describe("converting again", () => {
  it("gives each DAG alone the text that the whole project has", async () => {
    const whole = textsOf(await generate(await analyse(SHOP)));
    for (const index of [0, 1]) {
      const analysis = await analyse(SHOP);
      const alone = textsOf(await generate(analysis, [analysis.plan.dags[index]]));
      assert.ok("include/project/shop/tools.py" in alone);
      for (const path in alone) assert.equal(alone[path], whole[path]);
    }
  });

  it("is not swayed by its own output, such as a DAG file named like a package", async () => {
    const analysis = await analyse(SHOP);
    const before = await generate(analysis);
    const out = join(analysis.root, analysis.settings.output);
    writeOutput(out, planWrites(out, before.files));
    assert.deepEqual(textsOf(await generate(await analyse(analysis.root))), textsOf(before));
  });

  it("follows an edit inside a function, and a new data file, though neither changes the plan", async () => {
    const project = await openProject(SHOP);
    const { root, plan } = project.analysis();
    await generate(project.analysis());
    const path = join(root, "definitions.py");
    writeFileSync(path, readFileSync(path, "utf8").replace("return second()", "return third()"));
    project.fileChanged(path);
    assert.equal(project.analysis().plan, plan);
    assert.deepEqual(textsOf(await generate(project.analysis())), textsOf(await generate(await analyse(root))));

    writeFileSync(join(root, "rates.csv"), "");
    project.fileChanged(join(root, "rates.csv"));
    assert.equal((await generate(project.analysis())).unfinished.length, 1);
  });
});

describe("generated files", () => {
  it("have no name that Windows keeps for a device", async () => {
    const { files } = await convert(`
      @dg.op
      def work(): ...

      jobs = [dg.job(name=name)(lambda: work()) for name in ("aux", "NUL", "auxiliary")]
      defs = dg.Definitions(jobs=jobs)
    `);
    assert.deepEqual(
      Object.keys(files).filter((path) => path.startsWith("dags/")),
      ["dags/dag+aux.py", "dags/dag+NUL.py", "dags/auxiliary.py"],
    );
    assert.match(files["dags/dag+aux.py"], /dag_id="aux"/);
  });

  it("need no formatting where they are templates", async () => {
    const format = await loadFormatter();
    const folder = packageFile("templates");
    for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((each) =>
      each.endsWith(".py"),
    )) {
      const text = readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n");
      assert.equal(format(text), text, name);
    }
  });
});

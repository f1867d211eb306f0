import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { tableOf } from "../../../server/src/report/table";
import { analyse } from "../../support/analyse";
import { writeProject } from "../../support/project";
import type { Files } from "./support";

const names = (rows) => rows.filter(({ status }) => status === "unfinished").map(({ kind, name }) => `${kind} ${name}`);
const NO_FINDINGS = { diagnostics: [], accepted: new Map() };
const unfinishedIn = async (source) => names(tableOf(await analyse(source), NO_FINDINGS));

async function converted(source: string | Files) {
  const analysis = await analyse(source);
  const { files, unfinished } = await generate(analysis);
  const output = Object.fromEntries(files.map(({ path, content }) => [`airflow_project/${path}`, content]));
  return { output, listed: names(tableOf(analysis, NO_FINDINGS, unfinished)) };
}

/** Each asset but `clean` comes to the dbt project in another way. */
const DERIVED: Files = {
  "base.py": `import json
from dagster_dbt import DbtProject

PROJECT = DbtProject(project_dir="dbt")
manifest = json.loads(PROJECT.manifest_path.read_text())
`,
  "tables.py": `import functools

from base import PROJECT, manifest

sources = [source["name"] for source in manifest["sources"].values()]
everything = [*sources, "extra"]
has_project = PROJECT is not None
PLAIN = ["a"]


class Catalog:
    size = len(sources)


class Lazy:
    @property
    def path(self): return PROJECT.project_dir


class Static:
    @staticmethod
    def path(): return PROJECT.project_dir


@functools.lru_cache
def cached(): return PROJECT.project_dir


def first(names=everything):
    return names[0]
`,
  "definitions.py": `import dagster as dg

import tables
from tables import PLAIN, Catalog, everything as wanted, first, has_project


@dg.asset
def imported(): return len(wanted)

@dg.asset
def member(): return tables.sources

@dg.asset
def flag(): return has_project

@dg.asset
def attribute(): return Catalog.size

@dg.asset
def default(): return first()

@dg.asset
def late():
    from tables import sources
    return sources

@dg.asset
def by_property(): return tables.Lazy().path

@dg.asset
def by_static(): return tables.Static.path()

@dg.asset
def by_cache(): return tables.cached()

@dg.asset
def clean(): return PLAIN


@dg.sensor(job=dg.define_asset_job("tidy", [clean]))
def watch():
    return [dg.RunRequest(run_key=name) for name in wanted]


defs = dg.Definitions(assets=[imported, member, flag, attribute, default, late, by_property, by_static, by_cache, clean], sensors=[watch])
`,
};

describe("what convert lists as unfinished", () => {
  it("reads back as unfinished however a value derives from it, until it is mended", async () => {
    const { output, listed } = await converted(DERIVED);
    for (const name of [
      "imported",
      "member",
      "flag",
      "attribute",
      "default",
      "late",
      "by_property",
      "by_static",
      "by_cache",
    ])
      assert.ok(listed.includes(`asset ${name}`), name);
    assert.ok(listed.includes("sensor watch") && !listed.includes("asset clean"));
    assert.deepEqual(await unfinishedIn(writeProject({ ...DERIVED, ...output })), listed);

    const base = "airflow_project/include/project/base.py";
    const mended = String(output[base]).replace(/^PROJECT = Unfinished\([^]*?\)$/m, "import dbt\nPROJECT = dbt.open()");
    assert.deepEqual(await unfinishedIn(writeProject({ ...DERIVED, ...output, [base]: mended })), []);
  });

  it("includes a DAG whose callback was not written, even if it has a hook", async () => {
    const source = {
      "definitions.py": `import dagster as dg
from dagster_slack import make_slack_on_run_failure_sensor

@dg.failure_hook
def note(context): print("failed")

@dg.op
def go(): ...

@dg.job(hooks={note})
def load(): go()

defs = dg.Definitions(jobs=[load], sensors=[make_slack_on_run_failure_sensor("#ops", "token")])
`,
    };
    const { output, listed } = await converted(source);
    assert.ok(listed.includes("job load"));
    assert.deepEqual(await unfinishedIn({ ...source, ...output }), listed);
  });

  it("includes an asset while any of the DAGs that update it is unfinished", async () => {
    const source = {
      "definitions.py": `import dagster as dg

@dg.asset
def table(): print("built")

jobs = [dg.define_asset_job(name, [table]) for name in ("early", "late")]
defs = dg.Definitions(assets=[table], schedules=[dg.ScheduleDefinition(job=job, cron_schedule="@daily") for job in jobs])
`,
    };
    const { output } = await converted(source);
    for (const id of ["early", "late"]) {
      const path = `airflow_project/dags/${id}.py`;
      const stub = String(output[path]).replace(/^def \w*table\w*\(.*\n/m, "$&    raise NotImplementedError\n");
      assert.ok((await unfinishedIn({ ...source, ...output, [path]: stub })).includes("asset table"), id);
    }
  });

  for (const fixture of ["assets", "edges", "managers", "shop", "steps", "styles"]) {
    it(`is what reads back as unfinished in the ${fixture} project`, async () => {
      const source = join("test/fixtures/convert", fixture);
      const root = writeProject({});
      cpSync(source, root, { recursive: true });
      const { output, listed } = await converted(root);
      cpSync(writeProject(output), root, { recursive: true });
      const rows = tableOf(await analyse(root), NO_FINDINGS);
      assert.deepEqual(names(rows), listed);
      assert.deepEqual(
        rows.filter(({ status }) => status === "differs" || status === "stale"),
        [],
      );
    });
  }
});

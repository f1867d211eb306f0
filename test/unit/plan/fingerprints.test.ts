import assert from "node:assert/strict";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { fingerprintsOf, placedFingerprintsOf } from "../../../server/src/plan/fingerprint";
import { analyse, openProject } from "../../support/analyse";
import { writeProject } from "../../support/project";
import { rethrow } from "../rules/support";

const sourceWith = (query: string) => `from pathlib import Path
import dagster as dg

QUERY = ${query}

@dg.asset
def rates():
    return open(QUERY).read()

defs = dg.Definitions(assets=[rates])
`;
const BESIDE_THE_CODE = 'Path(__file__).parent / "rates.sql"';

async function converted(query: (root: string) => string, change = (text: string, _analysis) => text) {
  const root = writeProject();
  writeFileSync(join(root, "definitions.py"), sourceWith(query(root)));
  const analysis = await analyse(root);
  for (const { path, content } of (await generate(analysis)).files) {
    const target = join(root, "airflow_project", path);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, change(String(content), analysis));
  }
  return root;
}

function moved(root: string) {
  renameSync(root, `${root}-moved`);
  return `${root}-moved`;
}

async function isStale(root: string) {
  return (await openProject(root)).findings(rethrow).diagnostics.some(({ rule }) => rule === "stale-translation");
}

describe("a translation whose source reaches the project's folder", () => {
  it("is not stale in another folder, and is once the path within the project changes", async () => {
    const root = moved(await converted(() => BESIDE_THE_CODE));
    assert.equal(await isStale(root), false);
    writeFileSync(join(root, "definitions.py"), sourceWith(BESIDE_THE_CODE.replace("rates", "other")));
    assert.equal(await isStale(root), true);
  });

  it("is not stale in another folder if the source spells that path out", async () => {
    assert.equal(await isStale(moved(await converted((root) => JSON.stringify(join(root, "rates.sql"))))), false);
  });

  it("is not stale if its header has the folder's place in its fingerprints", async () => {
    const withPlace = (text: string, { plan: { dags }, program }) => {
      const [now, earlier] = [fingerprintsOf, placedFingerprintsOf].map((of) =>
        of(dags[0], program).get("asset rates"),
      );
      assert.notEqual(now, earlier);
      return text.replace(now, earlier);
    };
    assert.equal(await isStale(await converted(() => BESIDE_THE_CODE, withPlace)), false);
  });
});

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { generate } from "../../../server/src/emit/generate";
import { rewriteInPlace } from "../../../server/src/emit/inPlace";
import type { GeneratedFile } from "../../../server/src/emit/types";
import { openProject } from "../../support/analyse";
import { askEngine } from "../../support/engines";
import { fixture, ruffComplaints, writeFiles } from "./harness";

const EXAMPLE = fileURLToPath(new URL("../../../examples/bikeshare", import.meta.url));

/** Each in a folder of its own, under one root. */
function load(outputs: readonly (readonly GeneratedFile[])[]) {
  const root = writeFiles(
    outputs.flatMap((files, index) => files.map((file) => ({ ...file, path: `${index}/${file.path}` }))),
  );
  const script = fileURLToPath(new URL("import_each.py", import.meta.url));
  assert.deepEqual(ruffComplaints(root), []);
  const loaded = askEngine(
    "airflow",
    script,
    outputs.map((_, index) => `${root}/${index}`),
  );
  assert.deepEqual(
    loaded.flatMap(({ errors }) => Object.values(errors)),
    [],
  );
  return loaded.map(({ dags }) => dags);
}

describe("the output of a quick-fix imports and serializes by itself", () => {
  it("for each DAG of the example, and each alternative translation", async () => {
    const project = await openProject(EXAMPLE);
    const analysis = project.analysis();
    const fixes = analysis.plan.dags.map((dag) => ({ analysis, dags: [dag] }));
    for (const { id, choiceKey, alternatives } of analysis.plan.rows) {
      for (const alternative of alternatives) {
        const chosen = project.analysisChoosing(new Map([[choiceKey, alternative.id]]));
        const row = chosen.plan.rows.find((each) => each.id === id)!;
        fixes.push({ analysis: chosen, dags: [row.dag!, ...row.companions] });
      }
    }
    assert.ok(fixes.length > analysis.plan.dags.length);
    const outputs = await Promise.all(fixes.map(async (fix) => (await generate(fix.analysis, fix.dags)).files));
    assert.deepEqual(
      load(outputs),
      fixes.map(({ dags }) => dags.map(({ id }) => id).sort()),
    );
  });

  it("for each file that is rewritten in place", async () => {
    const outputs: GeneratedFile[][] = [];
    for (const folder of [EXAMPLE, ...["shop", "steps", "managers", "edges"].map(fixture)]) {
      const analysis = (await openProject(folder)).analysis();
      for (const path of analysis.files.filter((each) => !each.endsWith("__init__.py"))) {
        const { changes, files } = await rewriteInPlace(analysis, path);
        const content = changes.flatMap((change) => (change.kind === "edit" ? change.edits : []))[0].text;
        outputs.push([{ path: "dags/rewritten.py", content, sources: [] }, ...files]);
      }
    }
    assert.ok(load(outputs).flat().includes("takings"));
  });
});

import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { planWrites, projectFiles, writeOutput } from "../../../server/src/emit/output";
import { analyse } from "../../support/analyse";
import { writeProject } from "../../support/project";

/** Converts a project into a new folder. `env` is what Airflow needs to load it. */
export async function convert(...project: Parameters<typeof analyse>) {
  const analysis = await analyse(...project);
  const generated = await generate(analysis);
  const folder = writeProject();
  writeOutput(folder, planWrites(folder, [...generated.files, ...projectFiles(analysis, generated, "")]));
  const env = { PYTHONPATH: folder, AIRFLOW__CORE__PLUGINS_FOLDER: join(folder, "plugins") };
  const rowOf = (kind: string, name: string) =>
    analysis.plan.rows.find((row) => row.subject.kind === kind && row.name === name);
  return { analysis, generated, folder, env, rowOf };
}

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { askEngine, engineProgram } from "../../support/engines";
import { writeProject } from "../../support/project";

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const fixture = (name: string) => here(`../../fixtures/convert/${name}`);

export function writeFiles(files: readonly { path: string; content: string | Uint8Array }[]) {
  return writeProject(Object.fromEntries(files.map(({ path, content }) => [path, Buffer.from(content)])));
}

/** What the fixture's own code wrote, and the values of assets. Values between ops are under a run's random id. */
function written(root: string) {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter(
    (path) => statSync(join(root, path)).isFile() && !/[0-9a-f]{8}-[0-9a-f]{4}-/.test(path),
  );
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(root, path), "latin1")]));
}

function scratch() {
  const root = writeProject({ "out/.keep": "" });
  return { root, env: { FIXTURE_OUT: join(root, "out"), ASSET_STORAGE: join(root, "values"), FIXTURE_NUMBER: "7" } };
}

export function onDagster(folder: string, { module, runs }) {
  const { root, env } = scratch();
  return { runs: askEngine("dagster", here("on_dagster.py"), { folder, module, runs }, { env }), files: written(root) };
}

let migrated: string | undefined;

/** A new home with an empty database. */
function airflowHome() {
  if (!migrated) {
    migrated = writeProject();
    const env = { ...process.env, AIRFLOW_HOME: migrated, AIRFLOW__CORE__LOAD_EXAMPLES: "False" };
    execFileSync(engineProgram("airflow", "airflow"), ["db", "migrate"], { env, stdio: "pipe" });
  }
  const home = writeProject();
  for (const name of ["airflow.db", "airflow.db-wal"]) {
    if (existsSync(join(migrated, name))) copyFileSync(join(migrated, name), join(home, name));
  }
  return home;
}

export function onAirflow(output: string, runs: readonly object[], more: Record<string, string> = {}) {
  const { root, env } = scratch();
  const home = runs.length > 0 ? airflowHome() : writeProject();
  const settings = {
    AIRFLOW_HOME: home,
    PYTHONPATH: output,
    AIRFLOW__CORE__DAGS_FOLDER: join(output, "dags"),
    AIRFLOW__CORE__PLUGINS_FOLDER: join(output, "plugins"),
  };
  const answer = askEngine("airflow", here("on_airflow.py"), { runs }, { env: { ...env, ...settings, ...more } });
  return { ...answer, home, files: written(root) };
}

/** What Ruff's formatter and its F and AIR rules object to. */
export function ruffComplaints(folder: string) {
  const commands = [
    ["format", "--check"],
    ["check", "--select=F,AIR", "--output-format=concise"],
  ];
  return commands.flatMap((command) => {
    try {
      execFileSync(engineProgram("airflow", "ruff"), [...command, "--isolated", "--no-cache", "."], {
        cwd: folder,
        stdio: "pipe",
      });
      return [];
    } catch (error: any) {
      return `${error.stdout}${error.stderr}`;
    }
  });
}

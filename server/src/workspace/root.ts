import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { settingsFileIn } from "../settings/load";

const PROJECT_FILES = ["pyproject.toml", "setup.py", "workspace.yaml", "dagster_cloud.yaml"];

/** A folder and those above it, as far as the top of its repository. */
function foldersUpFrom(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || existsSync(join(folder, ".git")) ? [folder] : [folder, ...foldersUpFrom(parent)];
}

const holds = (folder: string, name: string): boolean => existsSync(join(folder, name));

/**
 * The project that a path belongs to. A folder is its own project, unless it is plainly part of a larger one: a
 * package, an Airflow `dags` folder, or somewhere below Dagshift's settings. A file always needs the project around it.
 */
export function projectRootOf(folder: string, forFile: boolean): string {
  const folders = foldersUpFrom(folder);
  const configured = folders.find((candidate) => settingsFileIn(candidate));
  if (configured) return configured;
  const airflowHome = folders.slice(1, 2).find((parent) => join(parent, "dags") === folder);
  const outsidePackages = airflowHome ?? folders.find((candidate) => !holds(candidate, "__init__.py")) ?? folder;
  if (!forFile && outsidePackages === folder) return folder;
  return folders.find((candidate) => PROJECT_FILES.some((name) => holds(candidate, name))) ?? outsidePackages;
}

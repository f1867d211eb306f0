import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { asSpeltOnDisk, isWithin } from "../paths";
import { loadParser } from "../python/syntax/parser";
import { readAirflowVersion, readInstant } from "../settings/parse";
import { messageOf, UserError } from "../userError";
import { Project, type RuleErrorHandler } from "../workspace/project";
import { projectRootOf } from "../workspace/root";
import { settingsOf, withOverrides, type Overrides } from "../workspace/settings";
import type { Flags } from "./arguments";

export interface Target {
  readonly project: Project;
  /** Whether a file, relative to the project, lies in the PATH that was asked about. */
  includes(file: string): boolean;
}

function variableOf(assignment: string): [string, string] {
  const equals = assignment.indexOf("=");
  if (equals < 1) throw new UserError(`--env takes NAME=VALUE, not ${JSON.stringify(assignment)}`);
  return [assignment.slice(0, equals), assignment.slice(equals + 1)];
}

export function overridesOf(flags: Flags): Overrides {
  const version = flags["airflow-version"];
  return {
    now: flags.now === undefined ? undefined : readInstant(flags.now, "--now"),
    env: new Map(flags.env?.map(variableOf)),
    airflowVersion: version === undefined ? undefined : readAirflowVersion(version, "--airflow-version"),
  };
}

function codeLocationOf(folder: string, { root, entry }: Flags): { root: string; entry: string } | undefined {
  if (entry === undefined && root === undefined) return undefined;
  if (!entry) throw new UserError("--root needs --entry MODULE[:ATTR]");
  const locationRoot = asSpeltOnDisk(resolve(folder, root ?? "."));
  if (!isWithin(folder, locationRoot) || !statSync(locationRoot, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`--root must be a folder inside PATH, not ${root}`);
  }
  return { root: locationRoot, entry };
}

export async function openTarget(argument: string | undefined, flags: Flags): Promise<Target> {
  const overrides = overridesOf(flags);
  if (!existsSync(argument ?? ".")) throw new UserError(`${argument}: no such file or folder`);
  const path = asSpeltOnDisk(realpathSync(argument ?? "."));
  const isFile = !statSync(path).isDirectory();
  if (isFile && !path.endsWith(".py")) throw new UserError(`${argument} is neither a Python file nor a folder`);
  const folder = isFile ? dirname(path) : path;
  const root = projectRootOf(folder, isFile);
  const settings = withOverrides(settingsOf(root), overrides);
  await loadParser();
  const project = new Project({
    root,
    settings,
    now: overrides.now ?? Date.now(),
    only: codeLocationOf(folder, flags),
    named: path,
  });
  return { project, includes: (file) => path === root || isWithin(path, resolve(root, file)) };
}

/** The other rules still report, but the command has not done its whole job. */
export const reportRuleError: RuleErrorHandler = (rule, error) => {
  process.stderr.write(`dagshift: internal error in rule ${rule}: ${messageOf(error)}\n`);
  process.exitCode = 2;
};

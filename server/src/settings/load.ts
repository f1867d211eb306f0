import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, TomlError } from "smol-toml";
import { UserError } from "../userError";
import { isTable, parseSettings } from "./parse";
import { DEFAULT_SETTINGS, type Settings } from "./settings";

/** In order of precedence. */
export const SETTINGS_FILES = ["dagshift.toml", "pyproject.toml"] as const;

interface SettingsFile {
  readonly name: (typeof SETTINGS_FILES)[number];
  readonly text: string;
}

/** The file in this folder that holds Dagshift's settings. A link is passed over: it may lead out of the workspace. */
export function settingsFileIn(folder: string): SettingsFile | undefined {
  for (const name of SETTINGS_FILES) {
    const path = join(folder, name);
    if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const text = new TextDecoder().decode(readFileSync(path));
    if (name === "dagshift.toml" || /^\s*(\[\s*)?(tool\s*\.\s*)?"?dagshift"?\s*[\].=]/m.test(text))
      return { name, text };
  }
  return undefined;
}

/** `check` refuses what only the caller can judge, such as the name of a rule. */
export function loadSettings(folder: string, check: (settings: Settings) => void): Settings {
  const file = settingsFileIn(folder);
  if (!file) return DEFAULT_SETTINGS;
  try {
    const document = parse(file.text);
    const nested = isTable(document.tool) ? document.tool.dagshift : undefined;
    const settings = parseSettings(nested ?? (file.name === "dagshift.toml" ? document : {}));
    check(settings);
    return settings;
  } catch (error) {
    if (error instanceof TomlError) throw new UserError(`${file.name}:${error.line}: ${error.message.split("\n")[0]}`);
    if (error instanceof UserError) throw new UserError(`${file.name}: ${error.message}`);
    throw error;
  }
}

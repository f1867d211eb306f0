import { RULES } from "../rules/registry";
import { loadSettings } from "../settings/load";
import type { Settings } from "../settings/settings";
import { UserError } from "../userError";

export function requireRule(name: string): void {
  if (!RULES.some((rule) => rule.name === name)) {
    throw new UserError(`"${name}" is not a rule; "dagshift explain" lists the rules`);
  }
}

export function settingsOf(root: string): Settings {
  return loadSettings(root, ({ severity }) => [...severity.keys()].forEach(requireRule));
}

/** What the command line says, which beats the project's settings. */
export interface Overrides {
  readonly now?: number;
  readonly env: Settings["env"];
  readonly airflowVersion?: Settings["airflowVersion"];
}

export function withOverrides(settings: Settings, { env, airflowVersion }: Overrides): Settings {
  return {
    ...settings,
    env: new Map([...settings.env, ...env]),
    airflowVersion: airflowVersion ?? settings.airflowVersion,
  };
}

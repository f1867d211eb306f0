import { parseArgs } from "node:util";
import { UserError } from "../userError";

const FLAGS = {
  now: { type: "string" },
  env: { type: "string", multiple: true },
  "airflow-version": { type: "string" },
  root: { type: "string" },
  entry: { type: "string" },
  format: { type: "string" },
  out: { type: "string" },
  complete: { type: "boolean" },
  baseline: { type: "string" },
  "write-baseline": { type: "string" },
  "dry-run": { type: "boolean" },
  from: { type: "string" },
  to: { type: "string" },
  only: { type: "string", multiple: true },
  preset: { type: "string" },
  history: { type: "string" },
  "run-minutes": { type: "string" },
  late: { type: "string", multiple: true },
  fail: { type: "string", multiple: true },
  twice: { type: "string", multiple: true },
  stdio: { type: "boolean" },
  // Language clients add this one of their own accord; the protocol library reads it.
  clientProcessId: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "V" },
} as const;

export type FlagName = keyof typeof FLAGS;
export type Flags = ReturnType<typeof parseArgs<{ options: typeof FLAGS }>>["values"];

export const COMMON_FLAGS: readonly FlagName[] = ["now", "env", "airflow-version", "root", "entry"];

export function parseArguments(args: string[]): { flags: Flags; words: string[] } {
  try {
    const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true });
    return { flags: values, words: positionals };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const [firstSentence] = error.message.split(/\.\s/);
    throw new UserError(`${firstSentence}; see dagshift --help`);
  }
}

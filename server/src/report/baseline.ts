import { isTable } from "../settings/parse";
import { messageOf, UserError } from "../userError";
import type { ReportedFinding } from "./findings";

const FORMAT_VERSION = 1;

/** What identifies a finding: not its line or message, which move with edits and with the date. */
interface BaselineEntry {
  readonly rule: string;
  readonly file: string;
  readonly subjects: readonly string[];
}

/** One identity for each subject, so a factory that gains a definition has a new finding, and one that loses one has not. */
function identitiesOf({ rule, file, subjects }: BaselineEntry): string[] {
  return (subjects.length > 0 ? subjects : [null]).map((subject) => JSON.stringify([rule, file, subject]));
}

export function baselineText(findings: readonly ReportedFinding[]): string {
  const entries = findings.map(({ rule, file, subjects }) => `    ${JSON.stringify({ rule, file, subjects })}`).sort();
  return `{\n  "version": ${FORMAT_VERSION},\n  "findings": [\n${entries.join(",\n")}\n  ]\n}\n`;
}

function isEntry(value: unknown): value is BaselineEntry {
  return (
    isTable(value) && typeof value.rule === "string" && typeof value.file === "string" && Array.isArray(value.subjects)
  );
}

export function parseBaseline(text: string, fileName: string): BaselineEntry[] {
  let baseline: unknown;
  try {
    baseline = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${fileName} is not a baseline: ${messageOf(error).replace(/\s+/g, " ")}`);
  }
  if (!isTable(baseline) || !Array.isArray(baseline.findings) || !baseline.findings.every(isEntry)) {
    throw new UserError(
      `${fileName} is not a baseline: it needs a list of findings, each with rule, file and subjects`,
    );
  }
  if (baseline.version !== FORMAT_VERSION) {
    throw new UserError(
      `${fileName} has format version ${JSON.stringify(baseline.version)}; this Dagshift reads version ${FORMAT_VERSION}`,
    );
  }
  return baseline.findings;
}

/** Each entry of the baseline covers one finding. */
export function newFindings(
  findings: readonly ReportedFinding[],
  baseline: readonly BaselineEntry[],
): ReportedFinding[] {
  const remaining = new Map<string, number>();
  const adjust = (identity: string, by: number): number => {
    const count = (remaining.get(identity) ?? 0) + by;
    remaining.set(identity, count);
    return count;
  };
  for (const identity of baseline.flatMap(identitiesOf)) adjust(identity, 1);
  return findings.filter((finding) => identitiesOf(finding).filter((identity) => adjust(identity, -1) < 0).length > 0);
}

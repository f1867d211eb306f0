import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { terminalText } from "../escape";
import { displayPath } from "../paths";
import { baselineText, newFindings, parseBaseline } from "../report/baseline";
import { isFailing, reportedFindings, type ReportedFinding } from "../report/findings";
import { findingsForGitHub, findingsText, type PathNamer } from "../report/findingsText";
import { isDone, progressOf, progressSentence, tableOf, type TableRow } from "../report/table";
import { oneOf } from "../userError";
import type { Flags } from "./arguments";
import { openTarget, reportRuleError } from "./open";
import { readUserFile } from "./userFile";

const FORMATS = ["text", "json", "sarif", "github"] as const;

function readBaseline(path: string): ReturnType<typeof parseBaseline> {
  return parseBaseline(new TextDecoder().decode(readUserFile(path)), path);
}

function writeBaseline(path: string, findings: readonly ReportedFinding[]): void {
  // Refuses to replace a file that is not a baseline.
  if (existsSync(path)) readBaseline(path);
  writeFileSync(path, baselineText(findings));
  process.stderr.write(`Listed ${findings.length} findings in ${path}.\n`);
}

function gateText(rows: readonly TableRow[], pathOf: PathNamer): string {
  const open = rows
    .filter((row) => !isDone(row))
    .map(
      (row) =>
        `${pathOf(row.file)}:${row.line}: ${row.kind} ${row.name}: ${row.status}${row.difference ? `. ${row.difference}` : ""}`,
    );
  return `${[...open, progressSentence(progressOf(rows))].map(terminalText).join("\n")}\n`;
}

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  const format = oneOf(flags.format ?? "text", FORMATS, "--format");
  const baseline = flags.baseline === undefined ? [] : readBaseline(flags.baseline);
  const { project, includes } = await openTarget(path, flags);
  const { root } = project.options;
  const found = project.findings(reportRuleError);
  const all = reportedFindings(root, found.diagnostics).filter(({ file }) => includes(file));
  if (flags["write-baseline"] !== undefined) {
    writeBaseline(flags["write-baseline"], all);
    return 0;
  }

  const findings = newFindings(all, baseline);
  const rows = flags.complete ? tableOf(project.analysis(), found).filter(({ file }) => includes(file)) : undefined;
  const incomplete = rows?.filter((row) => !isDone(row));
  const pathOf: PathNamer = (file) => displayPath(process.cwd(), join(root, file));
  if (format === "json") process.stdout.write(`${JSON.stringify({ diagnostics: findings, incomplete }, null, 2)}\n`);
  else if (format === "sarif")
    process.stdout.write((await import("../report/sarif")).findingsAsSarif(findings, pathOf));
  else process.stdout.write((format === "text" ? findingsText : findingsForGitHub)(findings, pathOf));
  if (rows) (format === "text" ? process.stdout : process.stderr).write(gateText(rows, pathOf));
  return findings.some(isFailing) || incomplete?.length ? 1 : 0;
}

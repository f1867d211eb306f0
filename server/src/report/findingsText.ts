import { terminalText } from "../escape";
import { SEVERITIES, type Severity } from "../settings/settings";
import type { Place, ReportedFinding } from "./findings";

/** Turns a path in the project into the one that the reader of the output needs. */
export type PathNamer = (file: string) => string;

const NOUNS: Record<Severity, string> = { error: "error", warning: "warning", information: "note", hint: "hint" };

function summaryOf(findings: readonly ReportedFinding[]): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [`${count} ${NOUNS[severity]}${count === 1 ? "" : "s"}`] : [];
  });
  return counts.length > 0 ? `${counts.join(", ")}. To read about a rule: dagshift explain RULE` : "No findings.";
}

export function findingsText(findings: readonly ReportedFinding[], pathOf: PathNamer): string {
  const where = ({ file, range: { start } }: Place): string =>
    `${pathOf(file)}:${start.line + 1}:${start.character + 1}`;
  const lines = findings.flatMap((finding) => [
    `${where(finding)}: ${NOUNS[finding.severity]} [${finding.rule}] ${finding.message}`,
    ...finding.related.map((other) => `    ${where(other)}: ${other.message}`),
  ]);
  return `${[...lines, summaryOf(findings)].map(terminalText).join("\n")}\n`;
}

const GITHUB_LEVELS: Record<Severity, string> = {
  error: "error",
  warning: "warning",
  information: "notice",
  hint: "notice",
};

/** Workflow commands, which GitHub Actions shows as annotations. */
export function findingsForGitHub(findings: readonly ReportedFinding[], pathOf: PathNamer): string {
  return findings
    .map(({ file, range: { start, end }, rule, severity, message }) => {
      // GitHub takes columns only for an annotation on one line.
      const columns = start.line === end.line ? { col: start.character + 1, endColumn: end.character + 1 } : {};
      const properties = { file: pathOf(file), line: start.line + 1, endLine: end.line + 1, ...columns, title: rule };
      const spelt = Object.entries(properties).map(
        ([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`,
      );
      return `::${GITHUB_LEVELS[severity]} ${spelt.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}\n`;
    })
    .join("");
}

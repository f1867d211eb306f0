import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { rulePage } from "../rules/pages";
import { RULES } from "../rules/registry";
import type { Severity } from "../settings/settings";
import { VERSION } from "../version";
import type { Place, ReportedFinding } from "./findings";
import type { PathNamer } from "./findingsText";

const LEVELS: Record<Severity, string> = { error: "error", warning: "warning", information: "note", hint: "note" };

/** SARIF reads `[text](target)` in a message as a link, and `{0}` as a placeholder. */
const messageOf = (text: string): object => ({ text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") });

/** A path on another Windows drive has no relative form. */
function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path.split("/").map(encodeURIComponent).join("/");
}

/** A SARIF 2.1.0 log. */
export function findingsAsSarif(findings: readonly ReportedFinding[], pathOf: PathNamer): string {
  const locationOf = ({ file, range: { start, end } }: Place): object => ({
    physicalLocation: {
      artifactLocation: { uri: uriOf(pathOf(file)) },
      region: {
        startLine: start.line + 1,
        startColumn: start.character + 1,
        endLine: end.line + 1,
        endColumn: end.character + 1,
      },
    },
  });
  const names = [...new Set(findings.map((finding) => finding.rule))].sort();
  const rules = names.map((name) => {
    const summary = RULES.filter((rule) => rule.name === name)
      .map((rule) => rule.summary)
      .join(" ");
    return { id: name, shortDescription: { text: summary }, help: { text: summary, markdown: rulePage(name) } };
  });
  const results = findings.map((finding) => ({
    ruleId: finding.rule,
    ruleIndex: names.indexOf(finding.rule),
    level: LEVELS[finding.severity],
    message: messageOf(finding.message),
    locations: [locationOf(finding)],
    relatedLocations: finding.related.map((other, id) => ({
      id,
      ...locationOf(other),
      message: messageOf(other.message),
    })),
    properties: { subjects: finding.subjects },
  }));
  const run = {
    tool: { driver: { name: "Dagshift", version: VERSION, rules } },
    columnKind: "utf16CodeUnits",
    results,
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

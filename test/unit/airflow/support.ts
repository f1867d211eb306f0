import assert from "node:assert/strict";
import { displayPath } from "../../../server/src/paths";
import type { Analysis } from "../../../server/src/plan/analysis";
import { textOf } from "../../../server/src/python/syntax/span";
import { AIRFLOW_RULES } from "../../../server/src/rules/airflow/registry";
import type { Fix } from "../../../server/src/rules/types";
import { analyse } from "../../support/analyse";
import { dedent } from "../../support/project";

export type Files = Record<string, string>;

/** What the rules on Airflow code find, or just one of them. */
export function findingsOf(analysis: Analysis, rule?: string) {
  return AIRFLOW_RULES.filter(({ name }) => !rule || name === rule).flatMap(({ name, check }) =>
    Array.from(check(analysis), (finding) => ({ ...finding, rule: name, text: textOf(finding.span) })),
  );
}

export function dedented(files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, text.startsWith("\n") ? dedent(text) : text]),
  );
}

export function applied(files: Files, root: string, fix: Fix): Files {
  const result = dedented(files);
  for (const change of fix.changes()) {
    const name = displayPath(root, change.path);
    if (change.kind === "create") {
      assert.equal(result[name], undefined, `${name} would be overwritten`);
      result[name] = change.text;
      continue;
    }
    change.edits.slice(1).forEach((edit, index) => assert.ok(change.edits[index].end <= edit.start, "edits overlap"));
    for (const { start, end, text } of change.edits.toReversed())
      result[name] = result[name].slice(0, start) + text + result[name].slice(end);
  }
  return result;
}

/** The files after taking the first fix of a rule's first finding, for as long as there is one. */
export async function fixed(files: Files, rule: string): Promise<Files> {
  for (let round = 0; round < 8; round++) {
    const analysis = await analyse(files);
    const fix = findingsOf(analysis, rule)[0]?.fixes?.[0];
    if (!fix) return files;
    files = applied(files, analysis.root, fix);
  }
  throw new Error(`The fixes of ${rule} do not settle:\n${Object.values(files).join("\n")}`);
}

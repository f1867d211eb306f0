import { generate } from "../emit/generate";
import { projectFiles } from "../emit/output";
import type { GeneratedFile } from "../emit/types";
import type { Analysis } from "../plan/analysis";
import { markdownTable } from "../report/markdown";
import { tableOf, unfinishedText, type TableRow } from "../report/table";
import type { Findings } from "../rules/run";
import { UserError } from "../userError";

export interface Conversion {
  readonly files: readonly GeneratedFile[];
  /** Each place that will raise, with its reason. */
  readonly unfinished: readonly string[];
}

/** The table of a conversion speaks of the files being written, whatever the workspace held before. */
function asConverted(row: TableRow): TableRow {
  const status = row.unfinished.length > 0 ? "unfinished" : row.accepted.length > 0 ? "accepted" : "matches";
  return { ...row, status, difference: undefined };
}

export async function convertProject(analysis: Analysis, findings: Findings): Promise<Conversion> {
  if (analysis.plan.rows.length === 0) throw new UserError(`${analysis.root} has no Dagster definitions to convert`);
  const generated = await generate(analysis);
  const table = markdownTable(tableOf(analysis, findings, generated.unfinished).map(asConverted));
  return {
    files: [...generated.files, ...projectFiles(analysis, generated, table)],
    unfinished: [...new Set(generated.unfinished.map((place) => unfinishedText(analysis, place)))],
  };
}

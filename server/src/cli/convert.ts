import { join, resolve } from "node:path";
import { terminalText } from "../escape";
import { displayPath } from "../paths";
import { convertProject } from "../workspace/conversion";
import { deliver, outputFolderOf, type ConversionPreview } from "../workspace/output";
import type { Flags } from "./arguments";
import { openTarget, reportRuleError } from "./open";

const UNFINISHED_SHOWN = 10;

function summaryOf({ out, files, unfinished, leftovers }: ConversionPreview, dryRun: boolean): string[] {
  const shown = (path: string): string => displayPath(process.cwd(), join(out, path)) || ".";
  const pathsOf = (action: string): string[] =>
    files.filter((file) => file.action === action).map(({ path }) => shown(path));
  const section = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${title}:`, ...items.map((item) => `  ${item}`)] : [];
  const [created, updated, unchanged] = [pathsOf("create"), pathsOf("update"), pathsOf("unchanged")];
  const more = unfinished.length > UNFINISHED_SHOWN ? [`and ${unfinished.length - UNFINISHED_SHOWN} more`] : [];
  return [
    ...(dryRun ? [...section("Would create", created), ...section("Would update", updated)] : []),
    ...section("Left as they are, because they were edited or not written by Dagshift", pathsOf("kept-edited")),
    ...section("No longer generated; Airflow will run these until you delete them", leftovers.map(shown)),
    ...section("Unfinished; these raise until you finish them", [...unfinished.slice(0, UNFINISHED_SHOWN), ...more]),
    dryRun
      ? "Nothing was written."
      : `${shown(".")}: ${created.length} files created, ${updated.length} updated, ${unchanged.length} unchanged. Read MIGRATION.md next.`,
  ];
}

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  const { project } = await openTarget(path, flags);
  const out = flags.out === undefined ? outputFolderOf(project) : resolve(flags.out);
  const dryRun = flags["dry-run"] ?? false;
  const conversion = await convertProject(project.analysis(), project.findings(reportRuleError));
  const lines = summaryOf(deliver(project, out, conversion, dryRun), dryRun);
  process.stdout.write(`${lines.map(terminalText).join("\n")}\n`);
  return 0;
}

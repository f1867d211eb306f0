import { writeFileSync } from "node:fs";
import { extname } from "node:path";
import { renderReport, REPORT_FORMATS } from "../report/render";
import { tableOf } from "../report/table";
import { oneOf } from "../userError";
import type { Flags } from "./arguments";
import { openTarget, reportRuleError } from "./open";

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  const format =
    flags.format === undefined && flags.out !== undefined
      ? oneOf(extname(flags.out).slice(1), REPORT_FORMATS, "without --format, the extension of --out")
      : oneOf(flags.format ?? "md", REPORT_FORMATS, "--format");
  const { project, includes } = await openTarget(path, flags);
  const analysis = project.analysis();
  const rows = tableOf(analysis, project.findings(reportRuleError)).filter(({ file }) => includes(file));
  const text = await renderReport(analysis, rows, format);
  if (flags.out === undefined) process.stdout.write(text);
  else writeFileSync(flags.out, text);
  return 0;
}

import { basename } from "node:path";
import type { Analysis } from "../plan/analysis";
import { progressOf, type TableRow } from "./table";

export const REPORT_FORMATS = ["md", "html", "csv", "json"] as const;
export type ReportFormat = (typeof REPORT_FORMATS)[number];

export async function renderReport(
  analysis: Analysis,
  rows: readonly TableRow[],
  format: ReportFormat,
): Promise<string> {
  const title = `${basename(analysis.root)}: from Dagster to Airflow ${analysis.settings.airflowVersion}`;
  switch (format) {
    case "json":
      return `${JSON.stringify({ progress: progressOf(rows), rows }, null, 2)}\n`;
    case "md":
      return (await import("./markdown")).markdownReport(title, rows);
    case "csv":
      return (await import("./csv")).csvReport(rows);
    case "html": {
      const [{ htmlReport }, { simulate }, { weekFrom }] = await Promise.all([
        import("./html"),
        import("../simulate/simulate"),
        import("../simulate/presets"),
      ]);
      const rowIds = rows.map((row) => row.id);
      return htmlReport(title, rows, simulate(analysis, { ...weekFrom(analysis.now), rowIds }));
    }
  }
}

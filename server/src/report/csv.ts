import { stringify } from "csv-stringify/sync";
import { notesOf, type TableRow } from "./table";

const COLUMNS = [
  "kind",
  "name",
  "dagId",
  "class",
  "source",
  "target",
  "deltas",
  "status",
  "stopped",
  "location",
  "file",
  "line",
];

/** A cell that a spreadsheet would take for a formula, such as `@asset`, gets a leading apostrophe. */
export function csvReport(rows: readonly TableRow[]): string {
  const records = rows.map((row) => ({ ...row, deltas: notesOf(row).join("\n"), stopped: String(row.stopped) }));
  return stringify(records, { header: true, columns: COLUMNS, escape_formulas: true });
}

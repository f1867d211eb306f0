import { markdownCode, markdownText } from "../escape";
import { notesOf, progressOf, progressSentence, type TableRow } from "./table";

const COLUMNS = ["Name", "Kind", "DAG", "Class", "Status", "Dagster", "Airflow", "Deltas", "Source"];

// A pipe ends a cell even inside a code span.
const codeCell = (text: string): string => markdownCode(text).replaceAll("|", "\\|");

function cellsOf(row: TableRow): string[] {
  return [
    codeCell(row.name),
    row.stopped ? `${row.kind} (stopped)` : row.kind,
    codeCell(row.dagId ?? ""),
    row.class,
    row.status,
    codeCell(row.source),
    codeCell(row.target),
    notesOf(row).map(markdownText).join("<br>"),
    codeCell(`${row.file}:${row.line}`),
  ];
}

export function markdownTable(rows: readonly TableRow[]): string {
  const lines = [COLUMNS, COLUMNS.map(() => "---"), ...rows.map(cellsOf)];
  return lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}

export function markdownReport(title: string, rows: readonly TableRow[]): string {
  return `# ${markdownText(title)}\n\n${progressSentence(progressOf(rows))}\n\n${markdownTable(rows)}`;
}

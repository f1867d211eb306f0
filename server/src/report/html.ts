import { readFileSync } from "node:fs";
import { packageFile } from "../packageFile";
import type { Simulation } from "../simulate/types";
import { formatInstant } from "../zones/iso";
import { htmlText } from "../escape";
import { notesOf, progressOf, progressSentence, type TableRow } from "./table";
import { legendHtml, timelineHtml } from "./timeline";

const STYLESHEETS = ["templates/report/report.css", "templates/report/timeline.css"];

const code = (text: string): string => `<code>${htmlText(text)}</code>`;

function rowHtml(row: TableRow): string {
  const notes = notesOf(row).map((note) => `<li>${htmlText(note)}</li>`);
  return `<tr>
<th scope="row">${htmlText(row.name)}<small>${row.kind}${row.stopped ? ", stopped" : ""} · ${htmlText(row.file)}:${row.line}</small></th>
<td>${row.class}<small>${row.status}</small></td>
<td>${code(row.source)}</td>
<td>${code(row.target)}${row.dagId === null ? "" : `<small>DAG ${htmlText(row.dagId)}</small>`}</td>
<td>${notes.length > 0 ? `<ul>${notes.join("")}</ul>` : "None"}</td>
</tr>`;
}

/** One file that loads nothing and runs nothing. */
export function htmlReport(title: string, rows: readonly TableRow[], simulation: Simulation): string {
  const progress = progressOf(rows);
  const counts = Object.entries(progress.byStatus).filter(([, count]) => count > 0);
  const timelines = simulation.triggers.map(
    (trigger) => `<section><h3>${htmlText(trigger.name)}</h3>${timelineHtml(simulation, trigger)}</section>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${htmlText(title)}</title>
<style>${STYLESHEETS.map((path) => readFileSync(packageFile(path), "utf8")).join("")}</style>
</head>
<body><main>
<h1>${htmlText(title)}</h1>
<p><progress aria-label="Rows done" max="${progress.total || 1}" value="${progress.done}"></progress> ${progressSentence(progress)}
${counts.map(([status, count]) => `<span class="count">${count} ${status}</span>`).join(" ")}</p>
<h2>Equivalence table</h2>
<p>MECH is mechanical, JUDG needs a decision, REDESIGN needs a new design, and NONE has no equivalent.</p>
<table>
<thead><tr>${["Name", "Class", "Dagster", "Airflow", "Deltas"].map((name) => `<th scope="col">${name}</th>`).join("")}</tr></thead>
<tbody>${rows.map(rowHtml).join("\n")}</tbody>
</table>
<h2>Runs from ${formatInstant(simulation.from)} to ${formatInstant(simulation.to)}</h2>
${legendHtml()}
${timelines.join("\n") || "<p>The project has no triggers.</p>"}
</main></body>
</html>
`;
}

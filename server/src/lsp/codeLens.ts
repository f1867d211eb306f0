import type { CodeLens, CodeLensParams, Range } from "vscode-languageserver";
import { addTo } from "../collections";
import type { Analysis } from "../plan/analysis";
import { worstClass } from "../plan/classes";
import type { Row } from "../plan/types";
import { rangeOf, type Span } from "../python/syntax/span";
import { startsRuns } from "../report/table";
import { originOf, rowPlacesIn } from "../workspace/rowPlaces";
import { commandFor } from "./commands";
import type { Context } from "./context";

function lensRange(span: Span): Range {
  const { start } = rangeOf(span);
  return { start, end: start };
}

/** A decorator and the `def` under it, or all that a factory makes, share one lens. */
function rowsByDefinition(analysis: Analysis, path: string): Map<Span, Row[]> {
  const byCall = new Map<Span, Row[]>();
  for (const row of new Set(rowPlacesIn(analysis.plan, path).map((place) => place.row))) {
    const { call } = originOf(row);
    if (call.unit.file.path !== path) continue;
    addTo(byCall, call, row);
  }
  return byCall;
}

/** The trigger says most about a definition. Freshness has a DAG of its own, which is not where the asset runs. */
function leadingRow(rows: readonly Row[]): Row | undefined {
  return rows.find(startsRuns) ?? rows.find((row) => row.subject.kind !== "freshness") ?? rows[0];
}

function titleOf(lead: Row, rows: readonly Row[]): string {
  const siblings = rows.filter((row) => row.subject.kind === lead.subject.kind);
  const [dagId, ...otherIds] = new Set(siblings.flatMap((row) => row.dag?.id ?? []));
  const dags = dagId === undefined ? "No DAG" : otherIds.length > 0 ? `${otherIds.length + 1} DAGs` : `DAG ${dagId}`;
  const count = siblings.length > 1 ? [`${siblings.length} definitions`] : [];
  return [dags, worstClass(rows.map((row) => row.class)), ...count].join(" · ");
}

export function codeLenses(context: Context, { textDocument }: CodeLensParams): CodeLens[] {
  const path = context.session.pathOf(textDocument.uri);
  const project = context.session.projectAt(path);
  if (!project) return [];
  const analysis = project.analysis();
  const { comparison } = analysis;
  const addressOf = (row: Row): { folder: string; rowId: string } => ({
    folder: context.folderOf(project),
    rowId: row.id,
  });

  const dagsterLenses = [...rowsByDefinition(analysis, path)].flatMap(([call, rows]) => {
    const lead = leadingRow(rows);
    if (!lead) return [];
    const { status, dags } = comparison.matchOf(lead);
    const commands = [commandFor(titleOf(lead, rows), "dagshift.openRow", addressOf(lead))];
    if (dags[0])
      commands.push(commandFor(`Airflow: ${dags[0].id} (${status})`, "dagshift.openTranslation", addressOf(lead)));
    return commands.map((command) => ({ range: lensRange(call), command }));
  });

  const airflowLenses = analysis.airflow.dags.flatMap((dag) => {
    const lead = dag.origin.call.unit.file.path === path ? leadingRow(comparison.rowsOf(dag)) : undefined;
    if (!lead) return [];
    const title = `Dagster: ${lead.name} (${comparison.matchOf(lead).status})`;
    return [{ range: lensRange(dag.origin.call), command: commandFor(title, "dagshift.openSource", addressOf(lead)) }];
  });
  return [...dagsterLenses, ...airflowLenses];
}

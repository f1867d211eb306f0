import { CodeActionKind, type CodeAction, type CodeActionParams } from "vscode-languageserver";
import type { Row } from "../plan/types";
import { locate, type Span } from "../python/syntax/span";
import { acceptEdit } from "../rules/accept";
import { inOrder } from "../rules/run";
import type { Diagnostic } from "../rules/types";
import { rowPlacesIn, rowsAt } from "../workspace/rowPlaces";
import { commandFor } from "./commands";
import type { Context, Cursor } from "./context";
import { toProtocolDiagnostic } from "./diagnostics";
import { toWorkspaceEdit } from "./workspaceEdit";

export const CODE_ACTION_KINDS = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite];

const DEFAULT_REASON = "reviewed, and the difference does no harm here";

function rewrites(context: Context, { project, analysis, path }: Cursor, allRows: readonly Row[]): CodeAction[] {
  const rows = allRows.filter((row) => row.dag);
  // A file that is in no folder has no output folder to write to.
  if (rows.length === 0 || project.options.detached) return [];
  // A finding on a DAG has rows too, but only Dagster code can be rewritten.
  if (rowPlacesIn(analysis.plan, path).length === 0 && analysis.airflow.files.has(path)) return [];
  const target = { folder: context.folderOf(project), rowIds: rows.map((row) => row.id) };
  const alternatives = new Map(rows.flatMap((row) => row.alternatives).map(({ id, title }) => [id, title]));
  const asDag = [
    commandFor("Rewrite as an Airflow DAG", "dagshift.rewriteAsDag", target),
    ...[...alternatives].map(([alternative, title]) =>
      commandFor(`Rewrite as an Airflow DAG: ${title}`, "dagshift.rewriteAsDag", { ...target, alternative }),
    ),
  ];
  const inPlace = commandFor("Rewrite this file in place", "dagshift.rewriteInPlace", {
    uri: context.session.uriOf(path),
  });
  return [...asDag, inPlace].map((command) => ({ title: command.title, command }));
}

function quickFixes(context: Context, cursor: Cursor, diagnostic: Diagnostic): CodeAction[] {
  const { analysis } = cursor;
  const fixes = (diagnostic.fixes ?? []).map((fix) => ({
    title: fix.title,
    edit: toWorkspaceEdit(context, analysis, fix.changes()),
  }));
  const acceptance = acceptEdit(diagnostic, DEFAULT_REASON);
  const accept = acceptance && {
    title: `Accept this delta (${diagnostic.rule})`,
    edit: toWorkspaceEdit(context, analysis, [acceptance]),
  };
  const diagnostics = [toProtocolDiagnostic(context, diagnostic)];
  return [...fixes, ...rewrites(context, cursor, diagnostic.rows ?? []), ...(accept ? [accept] : [])].map((action) => ({
    ...action,
    kind: CodeActionKind.QuickFix,
    diagnostics,
  }));
}

/** Several findings on one definition offer the same rewrite: list it once, as the fix of them all. */
function withoutRepeats(actions: readonly CodeAction[]): CodeAction[] {
  const byEffect = new Map<string, CodeAction>();
  for (const action of actions) {
    const effect = JSON.stringify([action.title, action.command, action.edit]);
    const diagnostics = [...(byEffect.get(effect)?.diagnostics ?? []), ...(action.diagnostics ?? [])];
    byEffect.set(effect, { ...action, diagnostics });
  }
  return [...byEffect.values()];
}

export function codeActions(
  context: Context,
  { textDocument, range, context: { only } }: CodeActionParams,
): CodeAction[] {
  const cursor = context.cursorAt({ textDocument, position: range.start });
  const last = context.cursorAt({ textDocument, position: range.end });
  if (!cursor || !last) return [];
  const touchesRange = (span: Span): boolean => {
    const { start, end } = locate(span);
    return start <= last.offset && cursor.offset <= end;
  };
  const inFile = context.findingsOf(cursor.project).byFile.get(cursor.path) ?? [];
  const diagnostics = inOrder(inFile.filter(({ span }) => touchesRange(span)));
  const fixes = withoutRepeats(diagnostics.flatMap((diagnostic) => quickFixes(context, cursor, diagnostic)));
  const isWanted = ({ kind }: CodeAction): boolean =>
    !only || only.some((wanted) => `${kind}.`.startsWith(`${wanted}.`));
  const wanted = fixes.filter(isWanted);
  if (wanted.some((action) => action.command)) return wanted;
  // Code that is merely mechanical has no squiggle, but can be rewritten all the same.
  const refactorings = rewrites(context, cursor, rowsAt(cursor.analysis.plan, cursor.path, cursor.offset));
  return [
    ...wanted,
    ...refactorings.map((action) => ({ ...action, kind: CodeActionKind.RefactorRewrite })).filter(isWanted),
  ];
}

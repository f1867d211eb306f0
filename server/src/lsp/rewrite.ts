/** The two quick-fixes that turn Dagster code into Airflow code. */
import { basename, join } from "node:path";
import { MessageType, ShowMessageRequest, type ShowMessageRequestParams } from "vscode-languageserver";
import { plannedDagsOf } from "../plan/definitions";
import { dagFilePath } from "../emit/conversion";
import { refuseIfUnreadable } from "../emit/formatFile";
import { generate } from "../emit/generate";
import { loadersOf, rewriteInPlace } from "../emit/inPlace";
import type { Write } from "../emit/output/plannedWrites";
import { writeOutput } from "../emit/output/writeOutput";
import { loadFormatter } from "../emit/python/format";
import type { FileChange, GeneratedFile } from "../emit/types";
import { displayPath } from "../paths";
import type { Analysis } from "../plan/analysis";
import { lineOf, type Span } from "../python/syntax/span";
import { UserError } from "../userError";
import { outputFolderOf, writesFor } from "../workspace/output";
import type { Project } from "../workspace/project";
import { rowWithId } from "../workspace/rowPlaces";
import type { Context } from "./context";
import type { Commands } from "./protocol";
import { applyChanges } from "./workspaceEdit";

const PLACES_NAMED = 5;

function changesOf(analysis: Analysis, out: string, { path, action, content }: Write): FileChange[] {
  if (typeof content !== "string") return [];
  const target = join(out, path);
  if (action === "create") return [{ kind: "create", path: target, text: content }];
  const end = analysis.program.text(target)?.length ?? 0;
  return action === "update" ? [{ kind: "edit", path: target, edits: [{ start: 0, end, text: content }] }] : [];
}

/** Puts files into the output folder, in one edit with any changes to the source. */
async function applyRewrite(
  context: Context,
  project: Project,
  label: string,
  files: readonly GeneratedFile[],
  sourceChanges: readonly FileChange[] = [],
): Promise<void> {
  const analysis = project.analysis();
  const out = outputFolderOf(project);
  const writes = writesFor(project, out, files);
  await applyChanges(context, analysis, label, [
    ...writes.flatMap((write) => changesOf(analysis, out, write)),
    ...sourceChanges,
  ]);
  // An editor's edit can carry only text.
  writeOutput(
    out,
    writes.filter(({ content }) => typeof content !== "string"),
  );
  context.session.diskChanged(writes.map(({ path }) => ({ path: join(out, path), createdOrDeleted: true })));
  const kept = writes.filter(({ action }) => action === "kept-edited").map(({ path }) => path);
  if (kept.length > 0)
    context.tell(
      `Left as they are, because they were edited or not written by Dagshift: ${kept.join(", ")}.`,
      "warning",
    );
}

export async function rewriteAsDag(
  context: Context,
  { rowIds, alternative, ...where }: Commands["dagshift.rewriteAsDag"],
): Promise<void> {
  // With the formatter loaded, no edit can arrive between reading the project and generating from it.
  await loadFormatter();
  const project = context.requireProject(where);
  const choosing = rowIds
    .map((rowId) => context.requireRow({ ...where, rowId }).row)
    .flatMap((row) =>
      row.alternatives.filter(({ id }) => id === alternative).map(({ id }) => [row.choiceKey, id] as const),
    );
  const analysis = project.analysisChoosing(new Map(choosing));
  const rows = rowIds.flatMap((id) => rowWithId(analysis.plan, id) ?? []);
  const dags = [...new Set(rows.flatMap(plannedDagsOf))];
  if (!dags[0]) throw new UserError("No DAG stands for this definition.");

  const { files } = await generate(analysis, dags);
  await applyRewrite(context, project, "Rewrite as an Airflow DAG", files);
  const out = outputFolderOf(project);
  await context.show(context.session.uriOf(join(out, dagFilePath(dags[0]))), true);
}

async function confirm(
  context: Context,
  analysis: Analysis,
  path: string,
  loadedBy: readonly Span[],
): Promise<boolean> {
  const places = [
    ...new Set(loadedBy.map((span) => `${displayPath(analysis.root, span.unit.file.path)}:${lineOf(span)}`)),
  ];
  const more = places.length > PLACES_NAMED ? ` and ${places.length - PLACES_NAMED} more` : "";
  const message =
    `Dagster code loads ${basename(path)} at ${places.slice(0, PLACES_NAMED).join(", ")}${more}. ` +
    "Once it is Airflow code, Dagster will fail to load, or will load and silently lose its definitions.";
  const proceed = { title: "Rewrite in place" };
  const question: ShowMessageRequestParams = {
    type: MessageType.Warning,
    message,
    actions: [proceed, { title: "Cancel" }],
  };
  return (await context.connection.sendRequest(ShowMessageRequest.type, question))?.title === proceed.title;
}

export async function rewriteFile(context: Context, uri: string): Promise<void> {
  await loadFormatter();
  const path = context.session.pathOf(uri);
  const currentProject = (): Project => {
    const project = context.session.projectAt(path);
    if (!project || project.options.detached)
      throw new UserError(`Open the folder of ${basename(path)} to rewrite it.`);
    return project;
  };
  const analysis = currentProject().analysis();
  refuseIfUnreadable(analysis, path);
  const loadedBy = loadersOf(analysis, path);
  if (loadedBy.length > 0 && !(await confirm(context, analysis, path, loadedBy))) return;
  // Analysed afresh, since the user may have typed while the question was up.
  const { files, changes } = await rewriteInPlace(currentProject().analysis(), path);
  await applyRewrite(context, currentProject(), "Rewrite this file in place", files, changes);
}

/** The two quick-fixes that turn Dagster code into Airflow code. */
import { basename, join } from "node:path";
import { MessageType, ShowMessageRequest, type ShowMessageRequestParams } from "vscode-languageserver";
import { refuseIfUnreadable } from "../emit/formatFile";
import { loadersOf } from "../emit/inPlace";
import type { Write } from "../emit/output/plannedWrites";
import { writeOutput } from "../emit/output/writeOutput";
import type { FileChange, GeneratedFile } from "../emit/types";
import { displayPath } from "../paths";
import type { Analysis } from "../plan/analysis";
import { lineOf, type Span } from "../python/syntax/span";
import { UserError } from "../userError";
import { outputFolderOf, writesFor } from "../workspace/output";
import type { Project } from "../workspace/project";
import { dagFilesFor, fileInPlace } from "../workspace/rewrites";
import { inBackground } from "./background";
import type { Context } from "./context";
import type { Commands } from "./protocol";
import { applyChanges } from "./workspaceEdit";

const PLACES_NAMED = 5;
/** A rewrite works out the whole project's conversion, which past this many rows takes about a second. */
const MOST_ROWS = 500;

function isLarge(project: Project): boolean {
  return project.analysis().plan.rows.length > MOST_ROWS;
}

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
  const project = context.requireProject(where);
  const request = { rowIds, alternative };
  const { files, first } = await (isLarge(project)
    ? inBackground(project, "dagFiles", request)
    : dagFilesFor(project, request));
  await applyRewrite(context, context.requireProject(where), "Rewrite as an Airflow DAG", files);
  await context.show(context.session.uriOf(join(outputFolderOf(project), first)), true);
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
  const project = currentProject();
  const text = project.analysis().program.text(path);
  const { files, changes } = await (isLarge(project)
    ? inBackground(project, "inPlace", path)
    : fileInPlace(project, path));
  // The rewrite replaces the whole text, and would take what was typed meanwhile with it.
  if (currentProject().analysis().program.text(path) !== text)
    throw new UserError(`${basename(path)} changed while it was being rewritten, so it is left as it is. Try again.`);
  await applyRewrite(context, currentProject(), "Rewrite this file in place", files, changes);
}

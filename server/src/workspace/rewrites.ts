/** What the two quick-fixes on Dagster code would write. */
import { dagFilePath } from "../emit/conversion";
import { generate } from "../emit/generate";
import { rewriteInPlace } from "../emit/inPlace";
import { loadFormatter } from "../emit/python/format";
import type { GeneratedFile } from "../emit/types";
import { plannedDagsOf } from "../plan/definitions";
import { UserError } from "../userError";
import type { Project } from "./project";
import { requireRow, rowWithId } from "./rowPlaces";

export interface DagRequest {
  readonly rowIds: readonly string[];
  readonly alternative?: string;
}

/** The DAGs of these rows, and all that they import. `first` is the path of the one to show. */
export async function dagFilesFor(
  project: Project,
  { rowIds, alternative }: DagRequest,
): Promise<{ files: readonly GeneratedFile[]; first: string }> {
  // With the formatter loaded, no edit can arrive between reading the project and generating from it.
  await loadFormatter();
  const choosing = rowIds
    .map((id) => requireRow(project.analysis().plan, id))
    .flatMap((row) =>
      row.alternatives.filter(({ id }) => id === alternative).map(({ id }) => [row.choiceKey, id] as const),
    );
  const analysis = project.analysisChoosing(new Map(choosing));
  const rows = rowIds.flatMap((id) => rowWithId(analysis.plan, id) ?? []);
  const dags = [...new Set(rows.flatMap(plannedDagsOf))];
  if (!dags[0]) throw new UserError("No DAG stands for this definition.");
  return { files: (await generate(analysis, dags)).files, first: dagFilePath(dags[0]) };
}

export async function fileInPlace(project: Project, path: string): ReturnType<typeof rewriteInPlace> {
  await loadFormatter();
  return rewriteInPlace(project.analysis(), path);
}

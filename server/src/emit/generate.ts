import type { Analysis } from "../plan/analysis";
import type { PlannedDag } from "../plan/types";
import { Conversion, pathOf } from "./conversion";
import type { Draft } from "./dag/draft";
import { externalAssetFiles } from "./output/externalAssets";
import { withHeaders } from "./output/headers";
import { type Formatter, loadFormatter } from "./python/format";
import { templateFiles } from "./triggers/index";
import type { Generated, GeneratedFile } from "./types";

const conversions = new WeakMap<Analysis, Conversion>();

function conversionOf(analysis: Analysis): Conversion {
  const conversion = conversions.get(analysis) ?? new Conversion(analysis);
  conversions.set(analysis, conversion);
  return conversion;
}

/** Relative to the output folder. */
export function dagFilePath(_analysis: Analysis, dag: PlannedDag): string {
  return pathOf(dag);
}

/** The files of every DAG, or of these, with all that they import. */
export async function generate(
  analysis: Analysis,
  dags: readonly PlannedDag[] = analysis.plan.dags,
): Promise<Generated> {
  const format = await loadFormatter();
  const conversion = conversionOf(analysis);
  const wanted = new Set(dags);
  const drafts = conversion.drafts.filter((draft) => draft.dags.some((dag) => wanted.has(dag)));
  const dagFiles = drafts.map((draft) => formatted(conversion.dagFile(draft), format));
  const dagsOfFile = new Map(dagFiles.map(({ path }, index) => [path, [...(drafts[index]?.dags ?? [])]]));
  const files = [
    ...dagFiles,
    ...filesNeededBy(dagFiles, drafts, conversion, format),
    ...externalAssetFiles(analysis, [...dagsOfFile.values()].flat()),
  ];
  return {
    files: withHeaders(analysis, files, dagsOfFile),
    unfinished: drafts.flatMap((draft) => conversion.unfinished(draft)),
  };
}

export function filesNeededBy(
  dagFiles: readonly GeneratedFile[],
  drafts: readonly Draft[],
  conversion: Conversion,
  format: Formatter,
): GeneratedFile[] {
  if (drafts.length === 0) return [];
  const own = conversion.supportFiles(drafts).map((file) => formatted(file, format));
  return [...own, ...templateFiles([...dagFiles, ...own]).map((file) => formatted(file, format))].sort((a, b) =>
    a.path < b.path ? -1 : 1,
  );
}

export function formatted<File extends GeneratedFile>(file: File, format: Formatter): File {
  if (typeof file.content !== "string") return file;
  try {
    return { ...file, content: format(file.content.replace(/\r\n?/g, "\n")) };
  } catch (cause) {
    throw new Error(`The code for ${file.path} is not valid Python.`, { cause });
  }
}

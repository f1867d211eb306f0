import type { Analysis } from "../plan/analysis";
import type { Plan, PlannedDag } from "../plan/types";
import { Conversion } from "./conversion";
import type { Draft } from "./dag/draft";
import { type FileFormatter, loadFileFormatter } from "./formatFile";
import { externalAssetFiles } from "./output/externalAssets";
import { withHeaders } from "./output/headers";
import { templateFiles } from "./triggers/index";
import type { Generated, GeneratedFile } from "./types";

const conversions = new WeakMap<Plan, Conversion>();

/** One quick-fix after another pays for the whole project once: what each writes is no input to the next. */
function conversionOf(analysis: Analysis): Conversion {
  const known = conversions.get(analysis.plan);
  if (known?.holdsFor(analysis)) return known;
  const conversion = new Conversion(analysis);
  conversions.set(analysis.plan, conversion);
  return conversion;
}

/** The files of every DAG, or of these, with all that they import. */
export async function generate(
  analysis: Analysis,
  dags: readonly PlannedDag[] = analysis.plan.dags,
): Promise<Generated> {
  const format = await loadFileFormatter(analysis);
  const conversion = conversionOf(analysis);
  const wanted = new Set(dags);
  const drafts = conversion.drafts.filter((draft) => draft.dags.some((dag) => wanted.has(dag)));
  const dagFiles = drafts.map((draft) => format(conversion.dagFile(draft)));
  const dagsOfFile = new Map(dagFiles.map(({ path }, index) => [path, drafts[index]?.dags ?? []]));
  const files = [
    ...dagFiles,
    ...filesNeededBy(dagFiles, drafts, conversion, format),
    ...externalAssetFiles(analysis, [...dagsOfFile.values()].flat()),
  ];
  return {
    files: withHeaders(analysis, files, dagsOfFile),
    unfinished: conversion.unfinished(drafts),
  };
}

export function filesNeededBy(
  dagFiles: readonly GeneratedFile[],
  drafts: readonly Draft[],
  conversion: Conversion,
  format: FileFormatter,
): GeneratedFile[] {
  if (drafts.length === 0) return [];
  const own = conversion.supportFiles(drafts).map(format);
  return [...own, ...templateFiles([...dagFiles, ...own])].sort((a, b) => (a.path < b.path ? -1 : 1));
}

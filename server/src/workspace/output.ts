import { join } from "node:path";
import { leftoverDags, planWrites, readIfPresent, targetOf, type Write } from "../emit/output/plannedWrites";
import { writeOutput } from "../emit/output/writeOutput";
import type { GeneratedFile } from "../emit/types";
import type { Conversion } from "./conversion";
import type { Project } from "./project";

export interface ConversionPreview {
  readonly out: string;
  /** A data file has no `text`. */
  readonly files: readonly { readonly path: string; readonly action: Write["action"]; readonly text?: string }[];
  readonly unfinished: readonly string[];
  /** DAG files of an earlier conversion that this one no longer makes. */
  readonly leftovers: readonly string[];
}

/** The setting comes with the project, so it is refused if a link would take it elsewhere. */
export function outputFolderOf({ options: { root, settings } }: Project): string {
  targetOf(root, `${settings.output}/MIGRATION.md`);
  return join(root, settings.output);
}

/** An unsaved edit is an edit too. */
export function writesFor(project: Project, out: string, files: readonly GeneratedFile[]): Write[] {
  return planWrites(out, files, (path) => project.buffers.get(path) ?? readIfPresent(path));
}

/** Says what a conversion does to a folder as it is now, and unless `dryRun`, does it. */
export function deliver(
  project: Project,
  out: string,
  { files, unfinished }: Conversion,
  dryRun: boolean,
): ConversionPreview {
  const writes = writesFor(project, out, files);
  if (!dryRun) writeOutput(out, writes);
  return {
    out,
    files: writes.map(({ path, action, content }) => ({
      path,
      action,
      text: typeof content === "string" ? content : undefined,
    })),
    unfinished,
    leftovers: leftoverDags(out, files),
  };
}

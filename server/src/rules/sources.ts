import type { Analysis } from "../plan/analysis";
import type { SourceFile } from "../python/syntax/sourceFile";

const sourceLists = new WeakMap<readonly string[], { edition: number; sources: readonly SourceFile[] }>();

/** The analysed Python files, which are looked up again only when one may have come or gone. */
export function sourcesOf({ files, program }: Analysis): readonly SourceFile[] {
  let known = sourceLists.get(files);
  if (known?.edition !== program.edition) {
    sourceLists.set(
      files,
      (known = { edition: program.edition, sources: files.flatMap((path) => program.source(path) ?? []) }),
    );
  }
  return known.sources;
}

/** Finds the few files that a search of the text must be followed up in. */
import { getOrCreate, perObject } from "../collections";
import type { Analysis } from "../plan/analysis";
import type { SourceFile } from "../python/syntax/sourceFile";

interface Search {
  revision: number;
  readonly found: Set<string>;
}

/** By list of files, and then by word. */
const searchesIn = perObject((_: Analysis["files"]) => new Map<string, Search>());
const pathsIn = perObject((files: Analysis["files"]) => new Set(files));

/** The analysed Python files that hold this word, by path. Only those that have changed are searched again. */
export function sourcesWith({ files, program }: Analysis, word: string): SourceFile[] {
  const holdsIt = (path: string): boolean => program.source(path)?.text.includes(word) ?? false;
  const searchAll = (): Search => ({ revision: program.revision, found: new Set(files.filter(holdsIt)) });
  const searches = searchesIn(files);
  let search = getOrCreate(searches, word, searchAll);
  for (const path of program.changedSince(search.revision)) {
    if (pathsIn(files).has(path)) {
      if (holdsIt(path)) search.found.add(path);
      else search.found.delete(path);
    } else if (program.host.kind(path) === "directory") searches.set(word, (search = searchAll()));
  }
  search.revision = program.revision;
  return [...search.found]
    .sort()
    .map((path) => program.source(path))
    .filter((file) => file !== undefined);
}

import { dirname, join } from "node:path";
import ignore from "ignore";
import { displayPath, isWithin } from "../../paths";
import { LimitExceeded } from "../../python/errors";
import type { Program } from "../../python/program";
import { findFirst } from "../../python/stdlib/regexSearch";
import { translate, type Translation } from "../../python/stdlib/regexSyntax";
import { perText } from "../memo";
import { atLeast, type Release } from "../versions";

/** Whether an `.airflowignore` above a file names it: by globs in Airflow 3, by regular expressions before. */
export function isIgnored(program: Program, root: string, path: string, release: Release): boolean {
  for (let folder = dirname(path); isWithin(root, folder); folder = dirname(folder)) {
    const file = program.source(join(folder, ".airflowignore"));
    if (file && matcherOf(file)(displayPath(folder, path), atLeast(release, "3.0"))) return true;
    if (folder === root) break;
  }
  return false;
}

const matcherOf = perText((text) => {
  const patterns = text
    .split("\n")
    .map((line) => line.replace(/#.*/, "").trim())
    .filter(Boolean);
  const globs = ignore({ ignorecase: false }).add(patterns);
  // Airflow passes over a bad pattern too.
  const regexes = new Set(patterns.flatMap((pattern) => translate(pattern, 0) ?? []));
  return (name: string, byGlob: boolean): boolean => (byGlob ? globs.ignores(name) : matchesAny(regexes, name));
});

/** A pattern that runs out of time is dropped, so that it costs that time only once. */
function matchesAny(regexes: Set<Translation>, name: string): boolean {
  for (const regex of regexes) {
    try {
      if (findFirst(regex, name, "search")) return true;
    } catch (error) {
      if (!(error instanceof LimitExceeded)) throw error;
      regexes.delete(regex);
    }
  }
  return false;
}

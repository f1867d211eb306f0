import { dirname, join } from "node:path";
import ignore from "ignore";
import { displayPath, isWithin } from "../../paths";
import type { Program } from "../../python/program";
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
  return (name: string, byGlob: boolean): boolean => (byGlob ? globs.ignores(name) : matchesRegex(patterns, name));
});

function matchesRegex(patterns: string[], name: string): boolean {
  return patterns.some((pattern) => {
    try {
      return new RegExp(pattern).test(name);
    } catch {
      return false; // Airflow passes over a bad pattern too.
    }
  });
}

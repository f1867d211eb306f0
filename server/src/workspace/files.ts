import { readdirSync, readFileSync, type Dirent } from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { displayPath } from "../paths";
import type { Settings } from "../settings/settings";

const SKIPPED_FOLDER = /^(\..*|node_modules|__pycache__|site-packages)$/;
const TEST_FOLDER = /^(tests?|.*_tests)$/;
const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$/;
const ENVIRONMENT_MARKERS = new Set(["pyvenv.cfg", "conda-meta"]);

/** The patterns of one .gitignore, and the folder that they are relative to. */
interface IgnoreFile {
  readonly base: string;
  readonly patterns: Ignore;
}

function patternsFrom(lines: string | readonly string[]): Ignore {
  return ignore({ ignorecase: false }).add(lines);
}

/** As in git, the deepest file that speaks of a path decides. */
function isIgnored(path: string, files: readonly IgnoreFile[]): boolean {
  for (const { base, patterns } of files) {
    const { ignored, unignored } = patterns.test(path.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Removed meanwhile, or not ours to read, like a database's volume.
    return [];
  }
}

/**
 * The Python files to analyse, in a stable order. Links are not followed: what they lead to is either found where it
 * really is, or outside the workspace. Generated code counts even when git ignores it, and what the user named always.
 */
export function pythonFilesIn(root: string, { exclude, output }: Settings, named = root): string[] {
  const excluded = patternsFrom(exclude);
  const found: string[] = [];
  const namedPath = `${displayPath(root, named)}/`;
  const leadsToNamed = (path: string): boolean => namedPath.startsWith(path.endsWith("/") ? path : `${path}/`);

  function visit(base: string, inherited: readonly IgnoreFile[]): void {
    const entries = entriesOf(join(root, base));
    if (entries.some(({ name }) => ENVIRONMENT_MARKERS.has(name))) return;
    const ignoreFiles = entries.some((entry) => entry.name === ".gitignore" && entry.isFile())
      ? [{ base, patterns: patternsFrom(readFileSync(join(root, base, ".gitignore"), "utf8")) }, ...inherited]
      : inherited;
    const isGenerated = (path: string): boolean => path.startsWith(`${output}/`) || `${output}/`.startsWith(path);
    const isWanted = (path: string, testName: boolean): boolean =>
      !excluded.ignores(path) && (isGenerated(path) || (!testName && !isIgnored(path, ignoreFiles)));

    for (const entry of entries) {
      const { name } = entry;
      if (entry.isDirectory()) {
        const folder = `${base}${name}/`;
        if (!SKIPPED_FOLDER.test(name) && isWanted(folder, TEST_FOLDER.test(name))) visit(folder, ignoreFiles);
        else if (leadsToNamed(folder)) visit(folder, []);
      } else if (name.endsWith(".py") && entry.isFile()) {
        if (isWanted(base + name, TEST_FILE.test(name)) || leadsToNamed(base + name))
          found.push(join(root, base, name));
      }
    }
  }

  visit("", []);
  return found.sort();
}

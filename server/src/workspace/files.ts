import { resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { childPath, displayPath } from "../paths";
import { DiskHost } from "../python/diskHost";
import type { FileHost } from "../python/fileHost";
import type { Settings } from "../settings/settings";

const SKIPPED_FOLDER = /^(\..*|node_modules|__pycache__|site-packages)$/;
const TEST_FOLDER = /^(tests?|.*_tests)$/;
const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$/;
const ENVIRONMENT_MARKERS = ["pyvenv.cfg", "conda-meta"];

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

/**
 * The Python files to analyse, in a stable order. Links are not followed: what they lead to is either found where it
 * really is, or outside the workspace. Generated code counts even when git ignores it, and what the user named always.
 */
export function pythonFilesIn(
  root: string,
  { exclude, output }: Settings,
  named = root,
  host: FileHost = new DiskHost([root]),
): string[] {
  const excluded = patternsFrom(exclude);
  const found: string[] = [];
  const namedPath = `${displayPath(root, named)}/`;
  const leadsToNamed = (path: string): boolean => namedPath.startsWith(path.endsWith("/") ? path : `${path}/`);

  const isGenerated = (path: string): boolean => path.startsWith(`${output}/`) || `${output}/`.startsWith(path);

  function visit(folder: string, base: string, inherited: readonly IgnoreFile[]): void {
    if (ENVIRONMENT_MARKERS.some((name) => host.kindIn(folder, name))) return;
    const patterns = host.kindIn(folder, ".gitignore") && host.read(childPath(folder, ".gitignore"));
    const ignoreFiles =
      typeof patterns === "string" ? [{ base, patterns: patternsFrom(patterns) }, ...inherited] : inherited;
    const isWanted = (path: string, testName: boolean): boolean =>
      !(exclude.length > 0 && excluded.ignores(path)) &&
      (isGenerated(path) || (!testName && !isIgnored(path, ignoreFiles)));

    for (const { name, kind, isLink } of host.list(folder) ?? []) {
      if (isLink) continue;
      if (kind === "directory") {
        const path = `${base}${name}/`;
        if (!SKIPPED_FOLDER.test(name) && isWanted(path, TEST_FOLDER.test(name)))
          visit(childPath(folder, name), path, ignoreFiles);
        else if (leadsToNamed(path)) visit(childPath(folder, name), path, []);
      } else if (name.endsWith(".py")) {
        if (isWanted(base + name, TEST_FILE.test(name)) || leadsToNamed(base + name))
          found.push(childPath(folder, name));
      }
    }
  }

  visit(resolve(root), "", []);
  return found.sort();
}

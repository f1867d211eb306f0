/** Finds the file behind an import, and a file's dotted name, with no configuration. */
import { basename, dirname, sep } from "node:path";
import { childPath, isWithin } from "../../paths";
import type { FileHost } from "../fileHost";
import { LIMITS } from "../limits";
import { standardModules } from "./standardModules";

export const INIT = "__init__.py";
const PROJECT_FILES = ["pyproject.toml", "setup.py", "setup.cfg"];
const SKIPPED_FOLDERS = new Set(["node_modules", "__pycache__", "site-packages", "build", "dist", "dbt_packages"]);
const IDENTIFIER = /^[\p{L}_][\p{L}\p{N}_]*$/u;

/** Every answer is cached, so a new resolver is made when a file is created or deleted. */
export class Resolver {
  private readonly rootsByFolder = new Map<string, readonly string[]>();
  private readonly answers = new Map<string, string | null>();
  private readonly projects = new Map<string, string | null>();
  private readonly insidePackage = new Map<string, boolean>();
  private readonly names = new Map<string, string>();
  private topLevelNames: Map<string, string[]> | undefined;

  constructor(
    private readonly host: FileHost,
    private readonly isModelled: (topLevelName: string) => boolean,
  ) {}

  /** Whether a top-level name is a library's whatever the workspace holds. */
  isLibrary(name: string): boolean {
    return this.isModelled(name) || standardModules().has(name);
  }

  /** The module's file or, for a namespace package, its folder. `from` is the importing file, or a folder. */
  resolve(name: string, from: string, level = 0, sysPath: readonly string[] = []): string | undefined {
    const parts = name === "" ? [] : name.split(".");
    let folder = from.endsWith(".py") ? dirname(from) : from;
    if (level > 0) {
      for (let up = 1; up < level; up++) folder = dirname(folder);
      return this.under(folder, parts);
    }
    const [top] = parts;
    if (!top || this.isLibrary(top)) return undefined;
    const added = this.firstUnder(sysPath, parts);
    if (added) return added;
    const key = `${folder}\0${name}`;
    let found = this.answers.get(key);
    if (found === undefined) this.answers.set(key, (found = this.search(top, parts, folder) ?? null));
    // A script named after the library that it wraps means the library.
    return found === null || (found === from && parts.length === 1 && !from.endsWith(INIT)) ? undefined : found;
  }

  /** The module at a dotted path below a folder. */
  under(folder: string, parts: readonly string[]): string | undefined {
    const [first] = parts;
    if (first && !this.host.kindIn(folder, first) && !this.host.kindIn(folder, `${first}.py`)) return undefined;
    if (parts.some((part) => /^\.{0,2}$|[\\/]/.test(part))) return undefined;
    const path = parts.length === 0 ? folder : childPath(folder, ...parts);
    const isFolder = this.host.kind(path) === "directory";
    if (isFolder && this.isPackage(path)) return childPath(path, INIT);
    if (parts.length > 0 && this.host.kind(`${path}.py`) === "file") return `${path}.py`;
    return isFolder ? path : undefined;
  }

  moduleName(path: string): string {
    let name = this.names.get(path);
    if (name === undefined) this.names.set(path, (name = this.findName(path)));
    return name;
  }

  private findName(path: string): string {
    const stem = basename(path) === INIT ? dirname(path) : path.replace(/\.py$/, "");
    const root = this.importRoot(stem);
    return stem
      .slice(root.endsWith(sep) ? root.length : root.length + 1)
      .split(sep)
      .join(".");
  }

  /** The `__init__.py` files that Python runs before this module, outermost first. */
  parentPackages(path: string, moduleName: string): string[] {
    const parents: string[] = [];
    let folder = basename(path) === INIT ? dirname(path) : path;
    for (let depth = moduleName.split(".").length; depth > 1; depth--) {
      folder = dirname(folder);
      if (this.isPackage(folder)) parents.unshift(childPath(folder, INIT));
    }
    return parents;
  }

  /** The folder of a top-level package, if it holds the importer and is surely not a library's namesake. */
  ownPackage(init: string, importer: string): string | undefined {
    const folder = dirname(init);
    return basename(init) === INIT && isWithin(folder, importer) && this.isKnownRoot(dirname(folder))
      ? folder
      : undefined;
  }

  /** The nearest folder with a project file or, failing that, the workspace root. */
  projectFolder(folder: string): string {
    return this.nearestProject(folder) ?? this.host.roots.find((root) => isWithin(root, folder)) ?? folder;
  }

  private nearestProject(folder: string): string | null {
    let project = this.projects.get(folder);
    if (project === undefined) {
      if (this.isProject(folder)) project = folder;
      else project = this.isTop(folder) ? null : this.nearestProject(dirname(folder));
      this.projects.set(folder, project);
    }
    return project;
  }

  private search(top: string, parts: readonly string[], folder: string): string | undefined {
    const near = this.firstUnder(this.rootsFor(folder), parts);
    if (near?.endsWith(".py")) return near;
    const others = [...(this.index().get(top) ?? [])].sort((a, b) => shared(b, folder) - shared(a, folder));
    const elsewhere = this.firstUnder(others, parts);
    if (elsewhere?.endsWith(".py")) return elsewhere;
    // Code is sometimes run from inside its top package. Deeper down, files are often named after libraries.
    const inside = this.ancestors(folder).filter(
      (each) => this.under(each, parts) && basename(dirname(each)) !== "src" && !this.isInsidePackage(dirname(each)),
    );
    return near ?? elsewhere ?? this.firstUnder(inside, parts, folder);
  }

  /** As in Python, a file anywhere on the path wins over a bare folder. */
  private firstUnder(roots: readonly string[], parts: readonly string[], importer?: string): string | undefined {
    let namespace: string | undefined;
    for (const root of roots) {
      const found = this.under(root, parts);
      if (found === undefined) continue;
      if (importer && parts.length === 1 && isWithin(childPath(root, ...parts), importer)) continue;
      if (found.endsWith(".py")) return found;
      namespace ??= found;
    }
    return namespace;
  }

  /** The folders that may be on `sys.path` for code in this folder, nearest first. */
  private rootsFor(folder: string): readonly string[] {
    let roots = this.rootsByFolder.get(folder);
    if (!roots) {
      const own = this.ancestors(folder).flatMap((each) => {
        if (this.isInsidePackage(each) && !this.isKnownRoot(each)) return [];
        const source = childPath(each, "src");
        return this.host.kind(source) === "directory" ? [each, source] : [each];
      });
      // A workspace root may itself be the package.
      const above = this.host.roots.filter((root) => isWithin(root, folder)).map((root) => dirname(root));
      const nearestFirst = own.sort((a, b) => shared(b, folder) - shared(a, folder));
      this.rootsByFolder.set(folder, (roots = [...new Set([...nearestFirst, ...above])]));
    }
    return roots;
  }

  private importRoot(stem: string): string {
    let packageParent = this.isPackage(stem) ? dirname(stem) : undefined;
    let folder = dirname(stem);
    for (; this.host.contains(folder) && folder !== dirname(folder); folder = dirname(folder)) {
      const name = basename(folder);
      if (name === "dags") return folder;
      if (name === "src" && !this.isPackage(folder)) return folder;
      if (this.isProject(folder) || !IDENTIFIER.test(name)) break;
      if (this.isPackage(folder)) packageParent = dirname(folder);
      if (this.isTop(folder)) break;
    }
    return packageParent ?? folder;
  }

  /** For each top-level name, the folders of the whole workspace that supply it. */
  private index(): Map<string, string[]> {
    if (this.topLevelNames) return this.topLevelNames;
    const index = new Map<string, string[]>();
    const visit = (folder: string, depth: number): void => {
      if (this.host.kindIn(folder, "pyvenv.cfg")) return;
      const isRoot = this.isProject(folder) || basename(folder) === "src";
      for (const { name, kind } of this.host.list(folder) ?? []) {
        if (name.startsWith(".") || SKIPPED_FOLDERS.has(name)) continue;
        const path = childPath(folder, name);
        const isPackage = kind === "directory" && this.isPackage(path);
        if (isPackage || (isRoot && (kind === "directory" || name.endsWith(".py")))) {
          const key = name.replace(/\.py$/, "");
          index.set(key, [...(index.get(key) ?? []), folder]);
        }
        const mayHoldProjects = kind === "directory" && (!isPackage || this.isKnownRoot(path));
        if (mayHoldProjects && depth < LIMITS.projectDepth) visit(path, depth + 1);
      }
    };
    for (const root of this.host.roots) visit(root, 0);
    return (this.topLevelNames = index);
  }

  /** A folder and those above it, up to the workspace root. */
  private ancestors(folder: string): string[] {
    return this.isTop(folder) ? [folder] : [folder, ...this.ancestors(dirname(folder))];
  }

  private isInsidePackage(folder: string): boolean {
    let isInside = this.insidePackage.get(folder);
    if (isInside === undefined) {
      const parent = dirname(folder);
      const mayBe = !this.isKnownRoot(folder) && this.host.contains(folder);
      isInside = mayBe && (this.isPackage(folder) || basename(parent) === "src" || this.isInsidePackage(parent));
      this.insidePackage.set(folder, isInside);
    }
    return isInside;
  }

  private isKnownRoot(folder: string): boolean {
    const name = basename(folder);
    return name === "src" || name === "dags" || this.isTop(folder) || this.isProject(folder);
  }

  private isTop(folder: string): boolean {
    return folder === dirname(folder) || !this.host.contains(dirname(folder));
  }

  private isPackage(folder: string): boolean {
    return this.host.kindIn(folder, INIT) === "file";
  }

  private isProject(folder: string): boolean {
    return PROJECT_FILES.some((name) => this.host.kindIn(folder, name) === "file");
  }
}

/** How many leading folders two paths have in common. */
function shared(a: string, b: string): number {
  const left = a.split(sep);
  const right = b.split(sep);
  const index = left.findIndex((part, position) => part !== right[position]);
  return index < 0 ? left.length : index;
}

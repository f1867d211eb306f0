/** The project's modules, and where each goes in the output. */
import { basename, dirname, join } from "node:path";
import { getOrCreate, sameItems } from "../../collections";
import { displayPath, isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { provenanceOf } from "../../plan/provenance";
import type { SourceFile } from "../../python/syntax/sourceFile";
import { lineOf, type Span } from "../../python/syntax/span";
import { Names } from "../python/identifiers";
import { Module } from "./module";

const PACKAGE = "include.project";

/** A path that is built from `__file__` and may lead out of its package. */
const CLIMBS = /\.parent\.parent|\.parents\b|["'/]\.\.["'/]|dirname\(\s*[\w.]*dirname/;

/** The top-level packages and modules that can go by their own names: none other has the name, or depends on the path. */
function shortenable(files: readonly SourceFile[], { program }: Analysis): Set<string> {
  const byName = new Map<string, Set<string>>();
  const pinned = new Set<string>();
  for (const { path, text } of files) {
    let top = stemOf(path);
    for (let depth = program.moduleName(path).split(".").length; depth > 1; depth--) top = dirname(top);
    byName.set(basename(top), (byName.get(basename(top)) ?? new Set<string>()).add(top));
    if (text.includes("__file__") && (path === `${top}.py` || CLIMBS.test(text))) pinned.add(top);
  }
  return new Set(
    [...byName.values()].flatMap((tops) => (tops.size === 1 ? [...tops] : [])).filter((top) => !pinned.has(top)),
  );
}

/** Earlier output does not count, or converting again would give other files. */
function sourceFilesOf({ files, program }: Analysis): SourceFile[] {
  return files.flatMap((path) => program.source(path) ?? []).filter(({ text }) => !provenanceOf(text));
}

function stemOf(path: string): string {
  return path.replace(/([\\/]__init__)?\.py$/, "");
}

/** Modules go under include/project by their names or, where that would not do, by their paths in the project. */
export class Modules {
  private readonly byPath = new Map<string, Module>();
  private readonly outputNames = new Map<string, string>();
  private readonly siblings = new Map<string, Names>();
  private readonly mentioned = new Map<string, boolean>();
  private readonly tops: ReadonlySet<string>;
  readonly sourceFiles: readonly SourceFile[];
  private readonly texts: readonly string[];
  private readonly probed = new Map<string, boolean>();

  constructor(readonly analysis: Analysis) {
    this.sourceFiles = sourceFilesOf(analysis);
    this.tops = shortenable(this.sourceFiles, analysis);
    this.texts = this.sourceFiles.map(({ text }) => text);
  }

  /** Whether all that was read is the same in a later analysis. An edit inside a function leaves the plan as it is. */
  holdFor(later: Analysis): boolean {
    const { dagster, settings, program } = this.analysis;
    if (later.dagster !== dagster || later.settings !== settings || later.program !== program) return false;
    const files = sourceFilesOf(later);
    return (
      sameItems(files, this.sourceFiles) &&
      sameItems(
        files.map(({ text }) => text),
        this.texts,
      ) &&
      [...this.byPath.values()].every(
        ({ path, text }) => !path.endsWith(".py") || (program.source(path)?.text ?? "") === text,
      ) &&
      [...this.probed].every(([path, isFile]) => isFile === (program.host.kind(path) === "file"))
    );
  }

  isFile(path: string): boolean {
    return getOrCreate(this.probed, path, () => this.analysis.program.host.kind(path) === "file");
  }

  /** Whether any file of the project matches. What no code can ask for need not be written out. */
  mentions(pattern: RegExp): boolean {
    return getOrCreate(this.mentioned, pattern.source, () => this.sourceFiles.some(({ text }) => pattern.test(text)));
  }

  at(path: string): Module {
    let module = this.byPath.get(path);
    if (!module) {
      const source = path.endsWith(".py") ? this.analysis.program.source(path) : undefined;
      const stem = stemOf(path);
      const name = this.outputName(stem, path === `${stem}.py`);
      module = new Module(path, source?.text ?? "", source?.statements ?? [], name, path !== `${stem}.py`);
      this.byPath.set(path, module);
    }
    return module;
  }

  of(span: Span): Module {
    return this.at(span.unit.file.path);
  }

  /** The module that an import names, if it is the project's own. */
  find(name: string, from: Module, level = 0): Module | undefined {
    const path = this.analysis.program.resolveModule(name, from.path, level);
    return path === undefined ? undefined : this.at(path);
  }

  submodule(parent: Module, name: string): Module | undefined {
    if (!parent.isPackage) return undefined;
    const inside = parent.path.endsWith(".py") ? parent.path : join(parent.path, "__init__.py");
    const path = this.analysis.program.resolveModule(name, inside, 1);
    return path === undefined ? undefined : this.at(path);
  }

  /** The package that Python imports before it. */
  parent(module: Module): Module | undefined {
    if (module.name === PACKAGE) return undefined;
    const stem = stemOf(module.path);
    const folder = this.tops.has(stem) ? this.analysis.root : dirname(stem);
    const init = join(folder, "__init__.py");
    return this.at(this.analysis.program.source(init) ? init : folder);
  }

  /** Where a folder of the project is in the output. */
  outputFolder(folder: string): string {
    return this.outputName(folder).replaceAll(".", "/");
  }

  /** What generated code raises. */
  message(span: Span, reason: string): string {
    return `${this.placeOf(span)}: ${reason}`;
  }

  placeOf(span: Span): string {
    return `${displayPath(this.analysis.root, span.unit.file.path)}:${lineOf(span)}`;
  }

  /** A file and a folder may have one name. */
  private outputName(stem: string, isFile = false): string {
    const folder = dirname(stem);
    if (folder === stem || isWithin(stem, this.analysis.root)) return PACKAGE;
    let name = this.outputNames.get(`${isFile} ${stem}`);
    if (name === undefined) {
      const parent = this.tops.has(stem) ? PACKAGE : this.outputName(folder);
      const names = this.siblings.get(parent) ?? new Names();
      this.siblings.set(parent, names);
      name = `${parent}.${names.claim(displayPath(folder, stem))}`;
      this.outputNames.set(`${isFile} ${stem}`, name);
    }
    return name;
  }
}

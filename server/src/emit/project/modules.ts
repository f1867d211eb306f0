/** The project's modules as the rewriter sees them: top-level statements, and the names that each binds. */
import { basename, dirname, join } from "node:path";
import { getOrCreate } from "../../collections";
import { displayPath, isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { provenanceOf } from "../../plan/provenance";
import type { Alias, Expression, Import, ImportFrom, Node, Statement } from "../../python/syntax/ast";
import { aliasBinding, boundNames } from "../../python/syntax/scopes";
import type { SourceFile } from "../../python/syntax/sourceFile";
import { countUpTo, lineOf, locate, type Span, textOf } from "../../python/syntax/span";
import { children, walk } from "../../python/syntax/walk";
import { lineStart } from "../code/edits";
import { Names } from "../python/identifiers";

export interface ImportedName {
  readonly statement: Import | ImportFrom;
  readonly alias: Alias;
}

export function isImport(node: Node): node is Import | ImportFrom {
  return node.kind === "Import" || node.kind === "ImportFrom";
}

/** The imports among these nodes, by the name that each binds. */
export function importsIn(nodes: readonly Node[], enter: (node: Node) => boolean): Map<string, ImportedName> {
  const found = new Map<string, ImportedName>();
  walk(nodes, (statement) => {
    if (!isImport(statement)) return enter(statement);
    for (const alias of statement.names) {
      if (!found.has(aliasBinding(alias))) found.set(aliasBinding(alias), { statement, alias });
    }
    return false;
  });
  return found;
}

export function isDefinition(node: Node): boolean {
  return node.kind === "FunctionDef" || node.kind === "ClassDef" || node.kind === "Lambda";
}

/** The name at the start of `a.b[0].c()`. */
export function rootName(expression: Expression): string | undefined {
  if (expression.kind === "Call") return rootName(expression.func);
  if (expression.kind === "Attribute" || expression.kind === "Subscript") return rootName(expression.value);
  return expression.kind === "Name" ? expression.id : undefined;
}

/** The names whose objects a statement may change as it runs: `a.b = 1`, `a.append(b)`, `fill(a)`, `@a.register`. */
export function changedNames(statement: Statement): Set<string> {
  const changed: Expression[] = [];
  walk(statement, (node) => {
    if (node.kind === "FunctionDef" || node.kind === "ClassDef") {
      changed.push(...node.decoratorList.filter((each) => (each.kind === "Call" ? each.func : each).kind !== "Name"));
    }
    if ((node.kind === "Attribute" || node.kind === "Subscript") && node.ctx !== "Load") changed.push(node);
    if (node.kind === "Expr" && node.value.kind === "Call") {
      const { func, args } = node.value;
      changed.push(...(func.kind === "Name" ? args.filter((arg) => arg.kind === "Name") : [func]));
    }
    return !isDefinition(node);
  });
  return new Set(changed.flatMap((expression) => rootName(expression) ?? []));
}

const SCRIPT_TEST = /^__name__\s*==\s*["']__main__["']$/;

export class Module {
  /** By name, the top-level statements that bind it or change its object, in order. */
  readonly binders = new Map<string, Statement[]>();
  /** Those at module level, under `if` and `try` too. */
  readonly imports: ReadonlyMap<string, ImportedName>;
  readonly starImports: readonly ImportFrom[];
  /** The names of the functions that are added to it. */
  readonly names: Names;
  private readonly inner = new Map<Node, { nodes: readonly Node[]; starts: readonly number[] }>();
  private readonly starts: readonly number[];

  constructor(
    /** Its file or, for a namespace package, its folder. */
    readonly path: string,
    readonly text: string,
    readonly statements: readonly Statement[],
    /** Its dotted name in the output. */
    readonly name: string,
    readonly isPackage: boolean,
  ) {
    this.imports = importsIn(statements, (node) => !isDefinition(node));
    this.starImports = statements
      .filter((each) => each.kind === "ImportFrom")
      .filter(({ names }) => names[0]?.name === "*");
    this.starts = statements.map((statement) => locate(statement).start);
    for (const statement of statements.filter((each) => !this.isScript(each))) {
      const changed = [...changedNames(statement)].filter((each) => !this.imports.has(each) && this.binders.has(each));
      for (const bound of new Set([...boundNames(statement), ...changed])) {
        const binders = this.binders.get(bound) ?? [];
        binders.push(statement);
        this.binders.set(bound, binders);
      }
    }
    this.names = new Names(this.binders.keys());
  }

  get outputPath(): string {
    return this.name.replaceAll(".", "/") + (this.isPackage ? "/__init__.py" : ".py");
  }

  /** `if __name__ == "__main__":`, which no import runs. */
  isScript(statement: Statement): boolean {
    return statement.kind === "If" && statement.orelse.length === 0 && SCRIPT_TEST.test(textOf(statement.test));
  }

  indexOf(span: Span): number {
    return countUpTo(this.starts, locate(span).start) - 1;
  }

  /** The nodes that hold a span, from its top-level statement inwards. */
  ancestry(span: Span): Node[] {
    const { start, end } = locate(span);
    const path: Node[] = [];
    let node: Node | undefined = this.statements[this.indexOf(span)];
    while (node && end <= locate(node).end) {
      path.push(node);
      const nodes: readonly Node[] = this.inner.get(node)?.nodes ?? children(node);
      const starts: readonly number[] = this.inner.get(node)?.starts ?? nodes.map((each) => locate(each).start);
      this.inner.set(node, { nodes, starts });
      node = nodes[countUpTo(starts, start) - 1];
    }
    return path;
  }

  /** The comments that belong to a top-level statement: the lines above it, and the rest of its last lines. */
  commentsAround(statement: Statement): { readonly before: string; readonly after: string } {
    const index = this.indexOf(statement);
    const previous = this.statements[index - 1];
    const gapStart = previous ? locate(previous).end + this.trailing(previous).length : 0;
    const gap = this.text.slice(gapStart, Math.max(gapStart, lineStart(this.text, locate(statement).start)));
    const lines = gap.split("\n").filter((line) => /^\s*(#|$)/.test(line) && !/^#\s*dagshift:/.test(line));
    return { before: lines.join("\n"), after: this.trailing(statement) };
  }

  private trailing(statement: Statement): string {
    const comments = /[ \t]*(#.*)?((\r?\n[ \t]*)*\r?\n[ \t]+#.*)*/y;
    comments.lastIndex = locate(statement).end;
    return comments.exec(this.text)?.[0] ?? "";
  }
}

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
export function sourceFilesOf({ files, program }: Analysis): SourceFile[] {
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

  constructor(readonly analysis: Analysis) {
    this.sourceFiles = sourceFilesOf(analysis);
    this.tops = shortenable(this.sourceFiles, analysis);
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

export function isDocstring(statement: Statement | undefined): boolean {
  return statement?.kind === "Expr" && statement.value.kind === "Constant" && statement.value.type === "str";
}

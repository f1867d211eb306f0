/** A module of the project as the rewriter sees it: top-level statements, and the names that each binds. */
import { addTo, getOrCreate } from "../../collections";
import type { Alias, Expression, Import, ImportFrom, Node, Statement } from "../../python/syntax/ast";
import { aliasBinding, boundNames } from "../../python/syntax/scopes";
import { countUpTo, locate, type Span, textOf } from "../../python/syntax/span";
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

interface Children {
  readonly nodes: readonly Node[];
  readonly starts: readonly number[];
}

function childrenOf(node: Node): Children {
  const nodes = children(node);
  return { nodes, starts: nodes.map((each) => locate(each).start) };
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
  private readonly inner = new Map<Node, Children>();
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
    // The first of several under `if` or `try` is taken to succeed, but a later plain import replaces any.
    const plain = statements.filter(isImport).flatMap((statement) => [...importsIn([statement], () => false)]);
    this.imports = new Map([...importsIn(statements, (node) => !isDefinition(node)), ...plain]);
    this.starImports = statements
      .filter((each) => each.kind === "ImportFrom")
      .filter(({ names }) => names[0]?.name === "*");
    this.starts = statements.map((statement) => locate(statement).start);
    for (const statement of statements.filter((each) => !this.isScript(each))) {
      const changed = [...changedNames(statement)].filter((each) => !this.imports.has(each) && this.binders.has(each));
      for (const bound of new Set([...boundNames(statement), ...changed])) addTo(this.binders, bound, statement);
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
      const { nodes, starts }: Children = getOrCreate(this.inner, node, childrenOf);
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

export function isDocstring(statement: Statement | undefined): boolean {
  return statement?.kind === "Expr" && statement.value.kind === "Constant" && statement.value.type === "str";
}

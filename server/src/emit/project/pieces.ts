/** The units in which the user's code is brought along. */
import type { Alias, FunctionDef, Import, ImportFrom, Lambda, Node, Statement } from "../../python/syntax/ast";
import { aliasBinding, boundNames } from "../../python/syntax/scopes";
import { locate } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { support } from "../code/symbols";
import { pyCall, pyString } from "../python/literals";
import { visitBareFunction } from "../rewrite/definitions";
import { type Need, translateImport } from "../rewrite/imports";
import { Rewriter } from "../rewrite/rewriter";
import type { Issue, Surroundings } from "../rewrite/surroundings";
import { changedNames, isDefinition, isImport, type Module } from "./module";
import type { Resolver } from "./resolver";

interface Rewritten {
  readonly code: string;
  /** What it takes from its own module's top level. */
  readonly globals: readonly Need[];
  /** What it takes from other modules directly. */
  readonly needs: readonly Need[];
  readonly issues: readonly Issue[];
  readonly rewriter: Rewriter;
}

export abstract class Piece {
  private last: [Surroundings, Rewritten] | undefined;

  constructor(readonly resolver: Resolver) {}

  /** The user's code that it holds. */
  abstract readonly nodes: readonly Node[];

  /** The name that it binds, if it is one function. */
  abstract readonly name: string | undefined;

  get module(): Module {
    return this.resolver.module;
  }

  get top(): Statement {
    return this.resolver.top;
  }

  rewritten(surroundings: Surroundings): Rewritten {
    if (this.last?.[0] !== surroundings) {
      const rewriter = new Rewriter(this.resolver, surroundings);
      const code = this.write(rewriter);
      const globals = rewriter.globals.filter(({ name }) => !this.shadows(name));
      this.last = [surroundings, { code, globals, needs: rewriter.needs, issues: rewriter.issues, rewriter }];
    }
    return this.last[1];
  }

  /** The names that it binds, at any depth. Generated code must not rely on what they mean. */
  get boundNames(): string[] {
    const names = new Set<string>();
    walk(this.nodes, (node) => {
      if (isImport(node)) for (const alias of this.importsKept(node)) names.add(aliasBinding(alias));
      else if (node.kind === "Name" && node.ctx !== "Load") names.add(node.id);
      else if (/^(Parameter|FunctionDef|ClassDef|Identifier)$/.test(node.kind) && "name" in node)
        names.add(String(node.name));
    });
    return [...names];
  }

  /** Those of an import's names that are not Dagster's. */
  protected importsKept(statement: Import | ImportFrom): Alias[] {
    return statement.names.filter((alias) => translateImport(this.resolver.modules, this.module, { statement, alias }));
  }

  protected abstract write(rewriter: Rewriter): string;

  /** Whether it binds for itself a name that was its module's. */
  protected shadows(_name: string | undefined): boolean {
    return false;
  }

  protected withComments(rewriter: Rewriter): string {
    const { before, after } = this.module.commentsAround(this.top);
    return before + rewriter.edits.render(locate(this.top)) + after;
  }
}

/** A top-level statement, as other code of the project sees it. */
export class StatementPiece extends Piece {
  readonly nodes = [this.top];
  readonly name = this.top.kind === "FunctionDef" ? this.top.name : undefined;

  protected write(rewriter: Rewriter): string {
    rewriter.visit(this.top);
    return this.withComments(rewriter);
  }

  /** Whether it computes anything as its module is imported, other than one placeholder. */
  mayRaiseAtImport(surroundings: Surroundings): boolean {
    const { top } = this;
    const [issue] = this.rewritten(surroundings).issues;
    const isPlaceholder = (top.kind === "Assign" || top.kind === "AnnAssign") && issue?.span === top.value;
    return !isDefinition(top) && top.kind !== "Invalid" && !isPlaceholder;
  }

  /** The statement, such that only what depends on it fails if it stumbles over something unfinished. */
  contained(surroundings: Surroundings, { span, reason }: Issue): string {
    const { before, after } = this.module.commentsAround(this.top);
    const statement = this.rewritten(surroundings).rewriter.edits.renderAt(this.top, "    ");
    const placeholder = pyCall(
      support("unfinished", "Unfinished"),
      [pyString(this.resolver.modules.message(span, reason))],
      { derived: "True" },
    );
    const changed = [...changedNames(this.top)].filter((name) => this.module.binders.get(name)?.includes(this.top));
    const names = new Set([...boundNames(this.top), ...changed]);
    if (names.size === 0) return this.rewritten(surroundings).code;
    return `${before}try:\n${statement}${after}\nexcept Exception:\n    ${[...names, placeholder].join(" = ")}`;
  }
}

/** The statements that are there whole. A task's function is then taken from there, and needs no piece of its own. */
export function wholeStatements(pieces: Iterable<Piece>): Set<Statement> {
  return new Set([...pieces].filter((piece) => piece instanceof StatementPiece).map(({ top }) => top));
}

/** A function as its task sees it: without Dagster's decorator, and so without all that the decorator needs. */
export class FunctionPiece extends Piece {
  readonly nodes: readonly Node[];
  readonly name: string | undefined;

  constructor(
    resolver: Resolver,
    readonly fn: FunctionDef | Lambda,
  ) {
    super(resolver);
    this.nodes = [fn];
    this.name = fn.kind === "FunctionDef" ? fn.name : undefined;
  }

  protected write(rewriter: Rewriter): string {
    if (this.fn.kind === "Lambda") rewriter.visit(this.fn, "step");
    else visitBareFunction(rewriter, this.fn);
    return this.fn === this.top ? this.withComments(rewriter) : rewriter.edits.render(locate(this.fn));
  }
}

/**
 * Lifts code out of the place where Dagster ran it, into a function of its own. The user's expression is evaluated
 * again at run time, so one that depends on the environment or the date is not frozen at what it was here.
 */
import type { Expression, Node, Statement } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { boundNames, freeNames, scopeOf } from "../../python/syntax/scopes";
import { locate, outerSpan } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { support } from "../code/symbols";
import { pyString } from "../python/literals";
import type { Rewriter } from "../rewrite/rewriter";
import { changedNames, isDefinition, isImport } from "./module";
import { Piece } from "./pieces";
import type { Resolver } from "./resolver";

/** A `value` is wanted for itself. A `factory` is run for the functions that it defines, in a loop if need be. */
export type Purpose = "value" | "factory";

/** One block on the way to the target. */
interface Level {
  /** The compound statement whose header is repeated, if any. */
  readonly header?: Statement & { kind: "If" | "For" | "With" };
  readonly isElse?: boolean;
  /** What must run first, inside the block. */
  readonly statements: readonly Statement[];
}

function blocksOf(node: Node): (readonly Statement[])[] {
  if (node.kind === "FunctionDef") return [bodyOf(node)];
  if (node.kind === "If" || node.kind === "For") return [node.body, node.orelse];
  if (node.kind === "With") return [node.body];
  return node.kind === "Try" ? [node.body, node.orelse] : [];
}

function headOf(node: Statement & { kind: "If" | "For" | "With" }): readonly Node[] {
  if (node.kind === "With") return node.items;
  return node.kind === "If" ? [node.test] : [node.target, node.iter];
}

function leavesLoop(statement: Statement): boolean {
  let leaves = false;
  walk(statement, (node) => {
    leaves ||= node.kind === "Continue" || node.kind === "Break";
    return !isDefinition(node) && node.kind !== "For" && node.kind !== "While";
  });
  return leaves;
}

/** Those of the statements that the needed names depend on. What they need in turn is added. */
function slice(statements: readonly Statement[], needed: Set<string>): Statement[] {
  const kept = statements.toReversed().filter((statement) => {
    const names = [...boundNames(statement), ...changedNames(statement)];
    if (!names.some((name) => needed.has(name)) && !leavesLoop(statement)) return false;
    for (const name of freeNames(statement)) needed.add(name);
    return true;
  });
  return kept.reverse();
}

const COMPREHENSION = /Comp$|^GeneratorExp$/;

/** Undefined if the target depends on what only Dagster's call of it supplied, such as a function's parameter. */
export function lift(resolver: Resolver, ancestry: readonly Node[], purpose: Purpose): Lift | undefined {
  const widest = purpose === "factory" ? ancestry.findLastIndex((node) => COMPREHENSION.test(node.kind)) : -1;
  const outermost = widest < 0 ? -1 : ancestry.findIndex((node) => COMPREHENSION.test(node.kind));
  const path = outermost < 0 ? ancestry : ancestry.slice(0, outermost + 1);
  const target = path.at(-1);
  if (!target) return undefined;
  const needed = freeNames(target);
  const levels: Level[] = [];
  const bound = new Set<string>();
  for (let depth = path.length - 2; depth >= 0; depth--) {
    const [owner, inner] = path.slice(depth, depth + 2);
    if (!owner || !inner) break;
    const block = blocksOf(owner).find((each) => each.some((statement) => statement === inner));
    if (!block) {
      const own = scopeNames(owner);
      if (!own || own.some((name) => needed.has(name))) return undefined;
      continue;
    }
    const statements = slice(block.slice(0, block.indexOf(inner as Statement)), needed);
    const header = owner.kind === "If" || owner.kind === "For" || owner.kind === "With" ? owner : undefined;
    const isElse = owner.kind !== "FunctionDef" && block !== blocksOf(owner)[0];
    for (const name of boundNames([...statements, ...(header ? headOf(header) : [])])) bound.add(name);
    if (owner.kind === "For" && (isElse || purpose === "value")) return undefined;
    if (header) for (const name of freeNames(headOf(header))) needed.add(name);
    if (owner.kind === "FunctionDef") {
      const isMissing = (name: string): boolean => !bound.has(name) && !boundNames(target).has(name);
      if (owner.params.some(({ name }) => needed.has(name))) return undefined;
      if ([...scopeOf(owner).locals].some((name) => needed.has(name) && isMissing(name))) return undefined;
    }
    levels.unshift({ header, isElse, statements });
  }
  const inFunction = path.some((node) => node !== target && node.kind === "FunctionDef");
  if (!inFunction) levels.unshift({ statements: rebound(resolver, needed) });
  return { levels, target, purpose };
}

/** The names that a node which is not a block binds for what is inside it. Undefined if it cannot be left out. */
function scopeNames(node: Node): string[] | undefined {
  if (node.kind === "Lambda") return node.params.map(({ name }) => name);
  if ("generators" in node) return [...boundNames(node.generators.map(({ target }) => target))];
  return /^(ClassDef|While|MatchCase|ExceptHandler|Try)$/.test(node.kind) ? undefined : [];
}

/** A global that is bound again later must be worked out afresh, as it was when the target ran. */
function rebound({ module, top }: Resolver, needed: ReadonlySet<string>): Statement[] {
  const index = module.indexOf(top);
  const statements = new Set<Statement>();
  const names = new Set(needed);
  for (const name of names) {
    const binders = module.binders.get(name) ?? [];
    const last = binders.at(-1);
    if (!last || module.indexOf(last) < index) continue;
    const earlier = binders.filter((binder) => module.indexOf(binder) < index);
    // Nothing before the last plain assignment can matter.
    const reset = earlier.findLastIndex((each) => each.kind === "Assign" && assignsAfresh(each, name));
    for (const binder of earlier.slice(Math.max(reset, 0))) {
      statements.add(binder);
      for (const next of freeNames(binder)) names.add(next);
    }
  }
  return [...statements].sort((a, b) => module.indexOf(a) - module.indexOf(b));
}

function assignsAfresh(statement: Statement & { kind: "Assign" }, name: string): boolean {
  return boundNames(statement).has(name) && !freeNames(statement.value).has(name);
}

interface Lift {
  readonly levels: readonly Level[];
  readonly target: Node;
  readonly purpose: Purpose;
}

export class LiftedPiece extends Piece {
  readonly nodes: readonly Node[];
  private readonly locals: ReadonlySet<string>;

  constructor(
    resolver: Resolver,
    readonly name: string,
    private readonly lifted: Lift,
  ) {
    super(resolver);
    const lead = lifted.levels.flatMap(({ header, statements }) => [...(header ? headOf(header) : []), ...statements]);
    this.nodes = [...lead, lifted.target];
    this.locals = boundNames(this.nodes);
  }

  protected override shadows(name: string | undefined): boolean {
    return name !== undefined && this.locals.has(name);
  }

  protected write(rewriter: Rewriter): string {
    const { levels, target, purpose } = this.lifted;
    rewriter.visitAll(this.nodes, "elsewhere");
    const text = (node: Expression): string => `(${rewriter.edits.render(locate(outerSpan(node)))})`;
    const lines = [`def ${this.name}():`];
    let indentation = "    ";
    for (const { header, isElse, statements } of levels) {
      if (header?.kind === "If") lines.push(`${indentation}if ${isElse ? "not " : ""}${text(header.test)}:`);
      if (header?.kind === "For") {
        lines.push(`${indentation}for ${rewriter.edits.render(locate(header.target))} in ${text(header.iter)}:`);
      }
      if (header?.kind === "With") {
        lines.push(`${indentation}with ${header.items.map((item) => rewriter.edits.render(locate(item))).join(", ")}:`);
      }
      if (header) indentation += "    ";
      const kept = statements.filter((statement) => !isImport(statement) || this.importsKept(statement).length > 0);
      lines.push(...kept.map((statement) => rewriter.edits.renderAt(statement, indentation)));
    }
    const verb = levels.some(({ header }) => header?.kind === "For") ? "yield" : "return";
    if (target.kind === "FunctionDef") {
      lines.push(rewriter.edits.renderAt(target, indentation), `${indentation}${verb} ${target.name}`);
    } else lines.push(`${indentation}${verb} (${rewriter.edits.render(locate(target))})`);
    if (purpose === "value" && levels.some(({ header }) => header?.kind === "If")) {
      const message = this.resolver.modules.message(target, "only the branch that ran when converting was translated");
      lines.push(`    ${support("unfinished", "unfinished")}(${pyString(message)})`);
    }
    return `\n${lines.join("\n")}`;
  }
}

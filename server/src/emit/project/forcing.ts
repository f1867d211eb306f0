/** Finds where a factory cannot just pass a placeholder on, but must compute with it, and so raises. */
import type { Expression, Node } from "../../python/syntax/ast";
import { children, dottedName, walk } from "../../python/syntax/walk";
import { isStepDefinition } from "../rewrite/roles";
import type { Issue, Surroundings } from "../rewrite/surroundings";
import type { Piece } from "./pieces";
import type { Sources } from "./sources";

const LONGEST_TRAIL = 40;

interface Findings {
  readonly issues: Issue[];
  /** The project's functions that it is sure to call. */
  readonly callees: Piece[];
}

export class ForcedPlaceholders {
  private readonly findings = new Map<Piece, Findings>();

  constructor(
    private readonly sources: Sources,
    private readonly surroundings: Surroundings,
  ) {}

  find(factory: Piece): Issue[] {
    const reached = new Set([factory]);
    for (const piece of reached) for (const callee of this.findingsOf(piece).callees) reached.add(callee);
    return [...reached].flatMap((piece) => this.findingsOf(piece).issues);
  }

  private findingsOf(piece: Piece): Findings {
    const known = this.findings.get(piece);
    if (known) return known;
    const found: Findings = { issues: [], callees: [] };
    const locals = new Map<string, Issue | undefined>();
    walk(piece.nodes, (node, parent) => {
      for (const forced of forcedBy(node)) found.issues.push(...[this.issueOf(forced, piece, locals) ?? []].flat());
      const callee = node.kind === "Call" ? this.definitionOf(node.func, piece) : undefined;
      if (callee?.top.kind === "FunctionDef") found.callees.push(callee);
      if (node.kind === "Assign" && node.targets[0]?.kind === "Name")
        locals.set(node.targets[0].id, this.issueOf(node.value, piece, locals));
      // What runs only sometimes, or later, may do no harm.
      const isSometimes = /^(If|IfExp|BoolOp|Try|Match|Lambda|ClassDef)$/.test(node.kind);
      if (node.kind === "If" || node.kind === "Try")
        walk(
          children(node),
          (inner) => void (inner.kind === "Name" && inner.ctx === "Store" && locals.delete(inner.id)),
        );
      return node.kind === "FunctionDef" ? !parent && !isStepDefinition(piece.resolver, node) : !isSometimes;
    });
    this.findings.set(piece, found);
    return found;
  }

  /** Why an expression gives a placeholder, if it does. */
  private issueOf(
    expression: Expression,
    piece: Piece,
    locals: ReadonlyMap<string, Issue | undefined>,
    depth = 0,
  ): Issue | undefined {
    const { issues, rewriter } = piece.rewritten(this.surroundings);
    const own = issues.find(({ span }) => span === expression);
    if (own || depth > LONGEST_TRAIL) return own;
    if (expression.kind === "Call") return this.issueOf(expression.func, piece, locals, depth + 1);
    if (expression.kind === "Attribute" || expression.kind === "Subscript")
      return this.issueOf(expression.value, piece, locals, depth + 1);
    if (expression.kind !== "Name" || !rewriter.read.has(expression)) return undefined;
    if (locals.has(expression.id)) return locals.get(expression.id);
    const definition = this.definitionOf(expression, piece);
    return definition?.top.kind === "Assign"
      ? this.issueOf(definition.top.value, definition, new Map(), depth + 1)
      : undefined;
  }

  /** The only statement that binds a name which is still read after rewriting. */
  private definitionOf(name: Expression, piece: Piece): Piece | undefined {
    if (name.kind !== "Name" || !piece.rewritten(this.surroundings).rewriter.read.has(name)) return undefined;
    const target = piece.resolver.resolve(name)?.target;
    if (target?.kind !== "member") return undefined;
    const [only, ...others] = target.module.binders.get(target.name) ?? [];
    return only && others.length === 0 ? this.sources.statement(target.module, only) : undefined;
  }
}

/** The functions that need a real value. */
const FORCING =
  /^(str|repr|int|float|len|list|tuple|set|dict|sorted|sum|min|max|any|all|zip|enumerate|open|print|Path|os\.path\.\w+|json\.\w+)$/;

/** The expressions of which a node needs more than a placeholder can give. */
function forcedBy(node: Node): readonly Expression[] {
  if ("generators" in node) return node.generators.slice(0, 1).map(({ iter }) => iter);
  switch (node.kind) {
    case "For":
      return [node.iter];
    case "FormattedValue":
    case "Starred":
      return [node.value];
    case "WithItem":
      return [node.contextExpr];
    case "Assign":
      return node.targets.some(({ kind }) => kind === "Tuple" || kind === "List") ? [node.value] : [];
    case "BinOp":
      return /^[-+|&]$/.test(node.op) ? [] : [node.left, node.right];
    case "Call":
      return FORCING.test(dottedName(node.func) ?? "") ? node.args.slice(0, 1) : [];
    case "If":
    case "IfExp":
      return testedBy(node.test);
    default:
      return [];
  }
}

/** A placeholder for an object is true, but nothing can be said of its attributes and items. */
function testedBy(test: Expression): Expression[] {
  if (test.kind === "UnaryOp") return testedBy(test.operand);
  if (test.kind === "BoolOp") return test.values.slice(0, 1).flatMap(testedBy);
  if (test.kind === "Compare") return test.ops[0]?.startsWith("is") ? [] : testedBy(test.left);
  return test.kind === "Attribute" || test.kind === "Subscript" ? [test] : [];
}

/** Takes Dagster out of a piece of the user's code by editing its text, so that its layout and comments stay. */
import type { ClassDef, Expression, FunctionDef, Import, ImportFrom, Name, Node } from "../../python/syntax/ast";
import { parseExpression } from "../../python/syntax/sourceFile";
import { locate, type Span, textOf } from "../../python/syntax/span";
import { children } from "../../python/syntax/walk";
import { Edits } from "../code/edits";
import { imported, support } from "../code/symbols";
import { chainOf, isDagster, type Resolution, type Resolver } from "../project/resolver";
import { spellImports } from "../python/imports";
import { pyCall, pyString } from "../python/literals";
import { visitCall } from "./calls";
import { lacksOf } from "./clients";
import { contextUse } from "./contextUse";
import { visitClass, visitFunction } from "./definitions";
import { importOfModule, type Need, translateImport } from "./imports";
import { namingFunction, roleOf, runsInTask } from "./roles";
import type { Issue, Surroundings } from "./surroundings";
import { lookUp, reasonFor } from "./vocabulary";

/** A step's own code runs only in its task. Any other may also run at import, where it must not raise. */
export type Place = "step" | "elsewhere" | "annotation";

export class Rewriter {
  readonly edits: Edits;
  /** What the code takes from its own module's top level. */
  readonly globals: Need[] = [];
  /** What it takes from other modules directly. */
  readonly needs: Need[] = [];
  readonly issues: Issue[] = [];
  /** After `visitBareFunction`, how many of `globals` the signature accounts for. */
  firstOfBody = 0;
  /** The names that are still there afterwards. */
  readonly read = new Set<Name>();
  private formatted: Expression | undefined;
  /** The attributes that a ported client lacks, each with the reason. */
  private readonly missing = new Map<Expression, string>();

  constructor(
    readonly resolver: Resolver,
    readonly surroundings: Surroundings,
    source = resolver.module.text,
  ) {
    this.edits = new Edits(source);
  }

  visit(node: Node, place: Place = "elsewhere"): void {
    switch (node.kind) {
      case "FunctionDef":
        return visitFunction(this, node, place);
      case "ClassDef":
        return visitClass(this, node, place);
      case "Import":
      case "ImportFrom":
        return this.visitImport(node);
      case "Parameter":
        if (node.annotation) this.visit(node.annotation, "annotation");
        return node.default ? this.visit(node.default, place) : undefined;
      case "AnnAssign":
        this.visit(node.annotation, "annotation");
        return this.visitAll([node.target, ...(node.value ? [node.value] : [])], place);
      case "Invalid":
        return this.edits.replace(node, this.leftBehind(node, `the source does not parse: ${node.reason}`, node.names));
      case "Constant":
        return place === "annotation" && node.type === "str" ? this.visitQuotedType(node, node.value) : undefined;
      case "JoinedStr": {
        const outer = this.formatted;
        this.formatted ??= node;
        this.visitAll(node.values, place);
        this.formatted = outer;
        return;
      }
      case "Subscript":
        return place === "annotation" ? this.visitGeneric(node) : this.visitAll(children(node), place);
      case "Name":
      case "Attribute":
        return node.ctx === "Load" || node.kind === "Name"
          ? this.visitChain(node, place)
          : this.visit(node.value, place);
      case "Call":
        return visitCall(this, node, place);
      default:
        return this.visitAll(children(node), place);
    }
  }

  visitAll(nodes: readonly Node[], place: Place): void {
    for (const node of nodes) this.visit(node, place);
  }

  /** Call it before visiting the definition. */
  noteLacks(definition: FunctionDef | ClassDef): void {
    for (const { span, reason } of lacksOf(definition, this.resolver)) this.missing.set(span, reason);
  }

  private visitImport(statement: Import | ImportFrom): void {
    const { modules, module } = this.resolver;
    const lines = statement.names.flatMap((alias) => translateImport(modules, module, { statement, alias }) ?? []);
    if (lines.length === statement.names.length && !lines.some(({ need }) => need)) return;
    this.needs.push(...lines.flatMap(({ need }) => need ?? []));
    if (lines.length > 0) this.edits.replace(statement, spellImports(lines).join("; "));
    else this.edits.removeStatement(statement);
  }

  private visitQuotedType(node: Expression, text: string): void {
    const type = parseExpression(text);
    if (!type) return;
    const inner = new Rewriter(this.resolver, this.surroundings, text.trim());
    inner.visit(type, "annotation");
    this.globals.push(...inner.globals);
    this.needs.push(...inner.needs);
    const rewritten = inner.edits.render(locate(type));
    if (rewritten !== text.trim())
      this.edits.replace(node, rewritten.includes('"') ? imported("typing", "Any") : `"${rewritten}"`);
  }

  private visitGeneric(node: Expression & { kind: "Subscript" }): void {
    const path = this.resolver.dagsterPath(node.value);
    const word = path && lookUp(path)?.word;
    if (path && !word) return this.edits.replace(node, imported("typing", "Any"));
    if (word?.unwraps) this.keepOnly(node, node.slice);
    else this.visit(node.value, "annotation");
    const target = this.resolver.resolve(node.value)?.target;
    const form = target?.kind === "library" ? target.path.at(-1) : undefined;
    // Their strings are values, not types.
    const [type, ...values] = node.slice.kind === "Tuple" && form === "Annotated" ? node.slice.elts : [node.slice];
    if (type) this.visit(type, form === "Literal" ? "elsewhere" : "annotation");
    this.visitAll(values, "elsewhere");
  }

  /** Replaces a wrapper by what it wraps. */
  keepOnly(wrapper: Expression, inner: Expression): void {
    const [outside, inside] = [locate(wrapper), locate(inner)];
    const isAtom = /^(Name|Attribute|Call|Subscript|List|Dict)$/.test(inner.kind);
    const isSafe =
      (isAtom || inner.kind === "Constant" || inner.kind === "JoinedStr") && !/\n/.test(this.edits.render(inside));
    this.edits.replace({ start: outside.start, end: inside.start }, isSafe ? "" : "(");
    this.edits.replace({ start: inside.end, end: outside.end }, isSafe ? "" : ")");
  }

  respellContext(expression: Expression): boolean {
    const use = contextUse(expression, this.surroundings.contexts);
    if (use && "reason" in use) this.unfinished(use.node, use.reason, "step");
    else if (use?.code) this.edits.replace(use.node, use.code);
    else if (use) this.visitRootOf(use.node);
    return use !== undefined;
  }

  private visitRootOf(expression: Expression): void {
    const [root] = chainOf(expression);
    if (root?.kind === "Name") this.read.add(root);
  }

  visitChain(expression: Expression, place: Place, isCalled = false): void {
    if (this.respellContext(expression)) return;
    const chain = chainOf(expression);
    const [root] = chain;
    if (root?.kind !== "Name") return this.visitAll(children(expression), place);
    for (const member of chain) {
      const lack = this.missing.get(member);
      if (lack) return this.unfinished(member, lack, "step");
    }
    this.read.add(root);
    const resolution = this.resolver.resolve(expression);
    if (!resolution) return;
    const { target, through } = resolution;
    if (isDagster(target) && root.ctx === "Load") return this.visitDagsterName(chain, target.path, place);
    if (target.kind === "module") this.needs.push({ module: target.module });
    if (through && this.visitThroughModule(chain, resolution, through)) return;
    if (this.resolver.isGlobal(root))
      this.globals.push({ module: this.resolver.module, name: root.id, isUncalled: !isCalled });
  }

  /** For `package.module.name`. Returns whether the chain no longer starts with the name that it did. */
  private visitThroughModule(
    chain: Expression[],
    { length }: Resolution,
    through: Required<Resolution>["through"],
  ): boolean {
    const [node, attribute] = chain.slice(through.length - 1, length);
    if (attribute?.kind === "Attribute") this.needs.push({ module: through.module, name: attribute.attr });
    if (!node || through.length === 1) return false;
    const { module, member } = importOfModule(through.module);
    this.edits.replace(node, imported(module, member));
    return true;
  }

  private visitDagsterName(chain: readonly Expression[], path: readonly string[], place: Place): void {
    const whole = chain.at(-1);
    const found = lookUp(path);
    const node = chain[chain.length - 1 - (found?.attributes ?? 0)];
    const role = roleOf(path);
    if (!whole) return;
    if (runsInTask(role)) return this.edits.replace(whole, namingFunction(role));
    if (node && found?.word.code && (place === "annotation" || !found.word.isType)) {
      return this.edits.replace(node, found.word.code);
    }
    this.unfinished(whole, reasonFor(path), place);
  }

  unfinished(node: Expression, reason: string, place: Place): void {
    if (place === "annotation") return this.edits.replace(node, imported("typing", "Any"));
    this.issues.push({ span: node, reason });
    const message = pyString(this.resolver.modules.message(node, reason));
    // An object of a class is true and is not None. Nothing can be said of what a function or constant gives.
    const isObject = /^[\w.]*\b[A-Z][a-z]\w*(\.[a-z_]+)?\(/.test(textOf(node));
    const code =
      place === "step"
        ? pyCall(support("unfinished", "unfinished"), [message])
        : pyCall(support("unfinished", "Unfinished"), [message], {
            derived: isObject && !this.formatted ? undefined : "True",
          });
    // Before Python 3.12 an f-string cannot hold just any string.
    this.edits.replace(this.formatted ?? node, code);
  }

  /** A statement that binds the names of one that is left behind. */
  leftBehind(span: Span, reason: string, names: readonly string[]): string {
    this.issues.push({ span, reason });
    const value = pyCall(support("unfinished", "Unfinished"), [pyString(this.resolver.modules.message(span, reason))]);
    return [...names, value].join(" = ");
  }
}

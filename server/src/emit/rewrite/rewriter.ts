/** Takes Dagster out of a piece of the user's code by editing its text, so that its layout and comments stay. */
import type { Call, ClassDef, Expression, FunctionDef, Import, ImportFrom, Name, Node } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { freeReferences, scopeOf } from "../../python/syntax/scopes";
import { parseExpression } from "../../python/syntax/sourceFile";
import { locate, outerSpan, type Span, textOf } from "../../python/syntax/span";
import { children, walk } from "../../python/syntax/walk";
import { commentsWithin, Edits, indentationAt } from "../code/edits";
import { imported, support } from "../code/symbols";
import { chainOf, isDagster, type Resolution, type Resolver } from "../project/resolver";
import { pyCall, pyString } from "../python/literals";
import { missingMembers } from "./clients";
import type { Contexts } from "./contexts";
import { contextUse } from "./contextUse";
import { importsByText, importOfModule, type Need, spellImports, translateImport } from "./imports";
import { lookUp, NAMING_ARGUMENTS, reasonFor, type Role, roleOf, type Word } from "./vocabulary";

export interface Issue {
  readonly span: Span;
  readonly reason: string;
}

/** What is known of the whole project. */
export interface Surroundings {
  readonly contexts: Contexts;
  /** The calls that lead to a factory's product, and all that holds them. They must still run. */
  readonly factoryCalls: ReadonlySet<Node>;
  /** The decorators whose `metadata` a task reads. */
  readonly metadataCalls: ReadonlySet<Node>;
  /** The `resources=` arguments that are got by running the code around them. */
  readonly boundResources: ReadonlySet<Node>;
}

/** A step's own code runs only in its task. Any other may also run at import, where it must not raise. */
type Place = "step" | "elsewhere" | "annotation";

export function decoratorRole(resolver: Resolver, decorator: Expression): Role | "inert" | undefined {
  const path = resolver.dagsterPath(decorator.kind === "Call" ? decorator.func : decorator);
  return path && roleOf(path);
}

function runsInTask(role: Role | "inert" | undefined): role is "asset" | "check" | "op" | "trigger" | "hook" {
  return role !== undefined && role !== "inert" && role !== "setup" && role !== "declaration";
}

export function isStepDefinition(resolver: Resolver, node: Node): boolean {
  return node.kind === "FunctionDef" && node.decoratorList.some((each) => runsInTask(decoratorRole(resolver, each)));
}

export class Rewriter {
  readonly edits: Edits;
  /** What the code takes from its own module's top level. */
  readonly globals: Need[] = [];
  /** What it takes from other modules directly. */
  readonly needs: Need[] = [];
  readonly issues: Issue[] = [];
  /** After `visitBare`, how many of `globals` the signature accounts for. */
  firstOfBody = 0;
  /** The names that are still there afterwards. */
  readonly read = new Set<Name>();
  private formatted: Expression | undefined;
  /** The attributes that a ported client lacks, each with the reason. */
  private readonly missing = new Map<Expression, string>();

  constructor(
    private readonly resolver: Resolver,
    private readonly surroundings: Surroundings,
    source = resolver.module.text,
  ) {
    this.edits = new Edits(source);
  }

  visit(node: Node, place: Place = "elsewhere"): void {
    switch (node.kind) {
      case "FunctionDef":
        return this.visitFunction(node, place);
      case "ClassDef":
        return this.visitClass(node, place);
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
        return this.visitCall(node, place);
      default:
        return this.visitAll(children(node), place);
    }
  }

  visitAll(nodes: readonly Node[], place: Place): void {
    for (const node of nodes) this.visit(node, place);
  }

  /** A step's function with Dagster's decorator gone, and those above it, which were given Dagster's definition. */
  visitBare(fn: FunctionDef): void {
    const last = fn.decoratorList.findLastIndex((each) => runsInTask(decoratorRole(this.resolver, each)));
    if (last >= 0) this.removeDecorators(fn, 0, last + 1);
    this.visitDecorators(fn, last + 1);
    this.visitSignature(fn);
    this.firstOfBody = this.globals.length;
    this.visitBody(fn, "step");
  }

  private visitFunction(fn: FunctionDef, place: Place): void {
    const roles = fn.decoratorList.map((decorator) => decoratorRole(this.resolver, decorator));
    const declaring = fn.decoratorList[roles.indexOf("declaration")];
    if (declaring) return this.replaceDeclaration(fn, declaring);
    const step = roles.findLastIndex(runsInTask);
    if (step > 0) this.removeDecorators(fn, 0, step);
    this.visitDecorators(fn, Math.max(step, 0));
    this.visitSignature(fn);
    this.visitBody(fn, step >= 0 ? "step" : place);
  }

  /** A variable that only Dagster's arguments read is marked as unused. What it was given may still matter. */
  private visitBody(fn: FunctionDef, place: Place): void {
    const before = this.edits.count;
    for (const [attribute, reason] of missingMembers(fn, this.resolver)) this.missing.set(attribute, reason);
    this.visitAll(bodyOf(fn), place);
    if (this.edits.count === before) return;
    const { locals } = scopeOf(fn);
    const uses = freeReferences(bodyOf(fn)).filter(
      ({ id }) => locals.has(id) && !id.startsWith("_") && !locals.has(`_${id}`),
    );
    const loads = uses.filter(({ ctx }) => ctx !== "Store");
    const unread = new Set(loads.map(({ id }) => id));
    for (const use of loads) if (this.read.has(use)) unread.delete(use.id);
    for (const { name } of fn.params) unread.delete(name);
    walk(bodyOf(fn), (node) => {
      if (node.kind === "AugAssign" && node.target.kind === "Name") unread.delete(node.target.id);
      if (node.kind === "Nonlocal") for (const { name } of node.names) unread.delete(name);
    });
    for (const use of uses) if (use.ctx === "Store" && unread.has(use.id)) this.edits.replace(use, `_${use.id}`);
  }

  private visitSignature(fn: FunctionDef): void {
    this.visitAll([...fn.typeParams, ...fn.params], "elsewhere");
    if (fn.returns) this.visit(fn.returns, "annotation");
  }

  private visitClass(cls: ClassDef, place: Place): void {
    const paths = cls.bases.map((base) => this.resolver.dagsterPath(base.kind === "Subscript" ? base.value : base));
    const foreign = paths.find((path) => path && !lookUp(path));
    if (foreign) return this.edits.replace(cls, this.leftBehind(cls.nameSpan, reasonFor(foreign), [cls.name]));
    this.visitDecorators(cls, 0);
    for (const [index, base] of cls.bases.entries()) {
      const isGeneric = base.kind === "Subscript" && paths[index];
      if (isGeneric) this.edits.replace({ start: locate(outerSpan(base.value)).end, end: locate(base).end }, "");
      this.visit(isGeneric ? base.value : base, place);
    }
    this.visitAll([...cls.typeParams, ...cls.keywords, ...cls.body], place);
  }

  private visitDecorators(definition: FunctionDef | ClassDef, first: number): void {
    for (const [index, decorator] of definition.decoratorList.entries()) {
      if (index < first) continue;
      if (decoratorRole(this.resolver, decorator) === "inert") this.removeDecorators(definition, index, index + 1);
      else this.visit(decorator);
    }
  }

  private removeDecorators({ decoratorList, header }: FunctionDef | ClassDef, from: number, to: number): void {
    const startOf = (decorator: Expression | undefined): number =>
      decorator ? this.resolver.module.text.lastIndexOf("@", locate(outerSpan(decorator)).start) : locate(header).start;
    const removed = { start: startOf(decoratorList[from]), end: startOf(decoratorList[to]) };
    const { file } = header.unit;
    this.edits.replace(removed, commentsWithin(file, removed, indentationAt(file.text, removed.start)));
  }

  /** A job's name is all that other code needs of it. */
  private replaceDeclaration(fn: FunctionDef, decorator: Expression): void {
    const path = this.resolver.dagsterPath(decorator.kind === "Call" ? decorator.func : decorator) ?? [];
    if (path.at(-1) !== "job") return this.edits.replace(fn, this.leftBehind(fn.nameSpan, reasonFor(path), [fn.name]));
    const given = decorator.kind === "Call" ? decorator.keywords.find(({ arg }) => arg === "name")?.value : undefined;
    if (given) this.visit(given);
    const name = given ? `(${this.edits.render(locate(given))})` : pyString(fn.name);
    this.edits.replace(fn, `${fn.name} = ${pyCall(support("standins", "Job"), [name])}`);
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

  private visitCall(call: Call, place: Place): void {
    if (this.respellContext(call)) return;
    if (importsByText(call, this.resolver))
      return this.unfinished(call, "a module that is imported by its name as text is not brought along", place);
    const argumentPlace = place === "annotation" ? "elsewhere" : place;
    const path = this.resolver.dagsterPath(call.func);
    const role = path && roleOf(path);
    const found = path && lookUp(path);
    const [only, ...others] = [...call.args, ...call.keywords.map(({ value }) => value)];
    if (runsInTask(role)) return this.visitNaming(call, role);
    if (found?.word.unwraps && only && others.length === 0) {
      this.keepOnly(call, only);
      return this.visit(only, argumentPlace);
    }
    const refused = call.keywords.find(({ arg }) => found?.word.accepts?.includes(arg ?? "") === false);
    if (path && refused) return this.unfinished(call, `${reasonFor(path)} with ${refused.arg ?? "**"}`, place);
    if (path && !found && place !== "step") {
      return this.surroundings.factoryCalls.has(call) || call.keywords.some((each) => this.keepsResources(each))
        ? this.visitBundle(call)
        : this.unfinished(call, reasonFor(path), place);
    }
    if (call.func.kind === "Name") this.visitChain(call.func, place, true);
    else this.visit(call.func, place);
    this.visitArguments(call, found?.attributes === 0 ? found.word : {}, argumentPlace);
  }

  /** A call such as `Definitions(...)`, of whose arguments only those that run factories still matter. */
  private visitBundle(call: Call): void {
    const needed = [...call.args, ...call.keywords].filter(
      (argument) => this.surroundings.factoryCalls.has(argument) || this.keepsResources(argument),
    );
    this.visitAll(needed, "elsewhere");
    const kept = needed.map((argument) => this.edits.render(locate(argument)));
    const bound = call.keywords.find((keyword) => this.surroundings.boundResources.has(keyword));
    const place = bound && pyString(this.resolver.modules.placeOf(bound.value));
    this.edits.replace(call, pyCall(support("standins", "Bundle"), kept, { place }));
  }

  /** One `Definitions` may hand its resources on to the one that binds them. */
  private keepsResources(argument: Node): boolean {
    if (argument.kind !== "Keyword" || argument.arg !== "resources" || this.resolver.top.kind === "Assign")
      return false;
    return [...this.surroundings.boundResources].some((bound) => textOf(bound).includes(".resources"));
  }

  private visitNaming(call: Call, role: Role): void {
    this.edits.replace(call.func, namingFunction(role));
    const keeps = [...NAMING_ARGUMENTS, ...(this.surroundings.metadataCalls.has(call) ? ["metadata"] : [])];
    this.visitArguments(call, { keeps }, "elsewhere", role !== "trigger");
  }

  private visitArguments(call: Call, { keeps, renames }: Partial<Word>, place: Place, keepsArgs = true): void {
    const all = [...call.args.map(outerSpan), ...call.keywords];
    // Dynamic partitions are in a Variable now, so they need no store.
    const keywords = call.keywords.filter(
      ({ arg }) => arg === null || (keeps?.includes(arg) ?? arg !== "dynamic_partitions_store"),
    );
    const args = keepsArgs ? call.args.slice(0, keeps && 1) : [];
    this.visitAll([...args, ...keywords], place);
    for (const { arg, argSpan } of keywords) {
      if (arg && argSpan && renames && Object.hasOwn(renames, arg)) this.edits.replace(argSpan, renames[arg] ?? arg);
    }
    if (args.length + keywords.length === all.length) return;
    const kept = [...args.map(outerSpan), ...keywords].map((span) => this.edits.render(locate(span)));
    this.edits.replace({ start: locate(outerSpan(call.func)).end, end: locate(call).end }, `(${kept.join(", ")})`);
  }

  /** Replaces a wrapper by what it wraps. */
  private keepOnly(wrapper: Expression, inner: Expression): void {
    const [outside, inside] = [locate(wrapper), locate(inner)];
    const isAtom = /^(Name|Attribute|Call|Subscript|List|Dict)$/.test(inner.kind);
    const isSafe =
      (isAtom || inner.kind === "Constant" || inner.kind === "JoinedStr") && !/\n/.test(this.edits.render(inside));
    this.edits.replace({ start: outside.start, end: inside.start }, isSafe ? "" : "(");
    this.edits.replace({ start: inside.end, end: outside.end }, isSafe ? "" : ")");
  }

  private respellContext(expression: Expression): boolean {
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

  private visitChain(expression: Expression, place: Place, isCalled = false): void {
    if (this.respellContext(expression)) return;
    const chain = chainOf(expression);
    const [root] = chain;
    if (root?.kind !== "Name") return this.visitAll(children(expression), place);
    const [, member] = chain;
    const lack = member && this.missing.get(member);
    if (lack) return this.unfinished(member, lack, "step");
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

  private unfinished(node: Expression, reason: string, place: Place): void {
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
  private leftBehind(span: Span, reason: string, names: readonly string[]): string {
    this.issues.push({ span, reason });
    const value = pyCall(support("unfinished", "Unfinished"), [pyString(this.resolver.modules.message(span, reason))]);
    return [...names, value].join(" = ");
  }
}

function namingFunction(role: Role): string {
  return support("factories", `named_${role === "asset" || role === "check" ? role : "op"}`);
}

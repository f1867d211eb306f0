/** Finds the expressions that hold one of Dagster's contexts, following each into the project's own helpers. */
import { addTo } from "../../collections";
import type { Call, ClassDef, Expression, FunctionDef, Lambda, Name, Node, Parameter } from "../../python/syntax/ast";
import { referencesTo } from "../../python/syntax/scopes";
import { parseExpression } from "../../python/syntax/sourceFile";
import { walk } from "../../python/syntax/walk";
import { bodyReferences, type Resolver } from "../project/resolver";
import type { Dialect } from "../triggers/types";
import { type Kind, kindOfMethod, kindOfType, type Members, membersOf } from "./members";
import { decoratorRole } from "./roles";

type Callable = FunctionDef | Lambda;

export interface Contexts {
  /** The tables of each kind of context that an expression may hold. */
  readonly held: ReadonlyMap<Node, ReadonlySet<Members>>;
  /** Arguments that hand a context to a library. */
  readonly escapes: ReadonlySet<Node>;
}

export const NO_CONTEXTS: Contexts = { held: new Map(), escapes: new Set() };

export function findContexts(code: Iterable<Resolver>, dialects: ReadonlyMap<Callable, Dialect>): Contexts {
  const flow = new Flow(code);
  for (const [fn, dialect] of dialects) flow.enter(fn, fn.params[0], dialect);
  flow.seed(dialects);
  return flow;
}

const CONTEXT_NAME = /^(_?context_?|_)$/;
const TELLTALE = /^(log|op_config|resources|partition_key|partition_time_window|asset_key|add_output_metadata)$/;

class Flow implements Contexts {
  readonly held = new Map<Node, Set<Members>>();
  readonly escapes = new Set<Node>();
  private readonly parents = new Map<Node, Node>();
  private readonly resolvers = new Map<Node, Resolver>();
  private readonly callables: Callable[] = [];
  private readonly classes: ClassDef[] = [];
  private readonly byName = new Map<string, (FunctionDef | ClassDef)[]>();
  private readonly attributes = new Map<string, Expression[]>();
  private readonly queue: [Node, Members][] = [];

  constructor(code: Iterable<Resolver>) {
    for (const resolver of code) {
      this.resolvers.set(resolver.top, resolver);
      walk(resolver.top, (node, parent) => {
        if (parent) this.parents.set(node, parent);
        if (node.kind === "FunctionDef" || node.kind === "Lambda") this.callables.push(node);
        if (node.kind === "FunctionDef" || node.kind === "ClassDef") addTo(this.byName, node.name, node);
        if (node.kind === "ClassDef") this.classes.push(node);
        if (node.kind === "Attribute" && node.ctx === "Load") addTo(this.attributes, node.attr, node);
      });
    }
  }

  seed(dialects: ReadonlyMap<Callable, Dialect>): void {
    for (const fn of this.callables) if (!dialects.has(fn)) this.seedParameters(fn);
    for (const cls of this.classes) {
      for (const field of cls.body) {
        if (field.kind !== "AnnAssign" || field.target.kind !== "Name") continue;
        for (const kind of this.kindsOf(field.annotation)) this.enterAttribute(field.target.id, cls, membersOf(kind));
      }
    }
    this.spread();
    // A context can arrive in ways that cannot be followed, such as `*args` or a callback.
    for (const fn of this.callables) {
      const parameter = fn.params.find(({ name }) => name === "context");
      if (!parameter || this.held.has(parameter)) continue;
      const uses = usesOf(parameter.name, fn).map((name) => this.parents.get(name));
      const isUntyped = !parameter.annotation || namesIn(parameter.annotation).at(-1) === "Any";
      if (isUntyped && uses.some((use) => use?.kind === "Attribute" && TELLTALE.test(use.attr))) {
        this.enter(fn, parameter, "step");
      }
    }
    this.spread();
  }

  enter(fn: Callable, parameter: Parameter | undefined, kind: Kind | Dialect | Members): void {
    const members = typeof kind === "string" || "context" in kind ? membersOf(kind) : kind;
    if (!parameter || !this.add(parameter, members)) return;
    this.enterVariable(parameter.name, fn, members);
  }

  private seedParameters(fn: Callable): void {
    for (const parameter of fn.params) {
      for (const kind of this.kindsOf(parameter.annotation)) this.enter(fn, parameter, kind);
    }
    if (fn.kind === "Lambda") return;
    const [first, second] = fn.params;
    const methodKind = this.parents.get(fn)?.kind === "ClassDef" ? kindOfMethod(fn.name) : undefined;
    if (methodKind) this.enter(fn, second, methodKind);
    for (const decorator of fn.decoratorList) {
      const resolver = this.resolverOf(fn);
      const role = resolver && decoratorRole(resolver, decorator);
      if (role === "setup") this.enter(fn, first, "setup");
      const isStep = role === "asset" || role === "check" || role === "op";
      if (role === "hook" || (isStep && CONTEXT_NAME.test(first?.name ?? ""))) this.enter(fn, first, "step");
    }
  }

  private kindsOf(annotation: Expression | null): Kind[] {
    const resolver = annotation && this.resolverOf(annotation);
    if (!annotation || !resolver) return [];
    const kinds: Kind[] = [];
    const visit = (node: Node): boolean => {
      const quoted = node.kind === "Constant" && node.type === "str" ? parseExpression(node.value) : null;
      if (quoted) walk(quoted, visit);
      if (node.kind === "Subscript") return /Optional|Union|Annotated/.test(namesIn(node.value).join());
      if (node.kind !== "Name" && node.kind !== "Attribute") return true;
      const kind = kindOfType(resolver.dagsterPath(node)?.at(-1) ?? "");
      if (kind) kinds.push(kind);
      return false;
    };
    walk(annotation, visit);
    return kinds;
  }

  private add(node: Node, members: Members): boolean {
    const held = this.held.get(node) ?? new Set();
    if (held.has(members)) return false;
    this.held.set(node, held.add(members));
    this.queue.push([node, members]);
    return true;
  }

  private enterVariable(name: string, fn: Callable, members: Members): void {
    for (const use of usesOf(name, fn)) if (use.ctx === "Load") this.add(use, members);
  }

  /** `self.context`, in the class that sets it and in any class that inherits one. */
  private enterAttribute(name: string, owner: Node | undefined, members: Members): void {
    for (const use of this.attributes.get(name) ?? []) {
      const cls = this.enclosing(use, "ClassDef");
      const isOwn = use.kind === "Attribute" && use.value.kind === "Name" && use.value.id === "self";
      const inherits = cls?.kind === "ClassDef" && owner?.kind === "ClassDef" && this.derives(cls, owner);
      const parent = this.parents.get(use);
      if (isOwn ? inherits : parent?.kind === "Attribute" && parent.attr === "log") this.add(use, members);
    }
  }

  private derives(cls: ClassDef, base: ClassDef, seen = new Set<Node>()): boolean {
    if (cls === base || seen.has(cls)) return cls === base;
    seen.add(cls);
    const bases = cls.bases.flatMap((each) => this.byName.get(namesIn(each).at(-1) ?? "") ?? []);
    return bases.some((each) => each.kind === "ClassDef" && this.derives(each, base, seen));
  }

  private spread(): void {
    for (let next = this.queue.pop(); next; next = this.queue.pop()) {
      const [node, members] = next;
      const parent = this.parents.get(node);
      if (node.kind === "Parameter" || !parent) continue;
      if (parent.kind === "Assign") for (const target of parent.targets) this.assign(target, members);
      if (parent.kind === "AnnAssign") this.assign(parent.target, members);
      const call = parent.kind === "Keyword" ? this.parents.get(parent) : parent;
      if (call?.kind === "Call" && call.func !== node) this.pass(node, call, members);
    }
  }

  private assign(target: Expression, members: Members): void {
    const fn = this.enclosing(target, "FunctionDef");
    if (target.kind === "Name" && fn?.kind === "FunctionDef") this.enterVariable(target.id, fn, members);
    if (target.kind === "Attribute") this.enterAttribute(target.attr, this.enclosing(target, "ClassDef"), members);
  }

  private pass(argument: Node, call: Call, members: Members): void {
    const keyword = call.keywords.find(({ value }) => value === argument)?.arg;
    let position = call.args.findIndex((each) => each === argument);
    let callees = this.definitionsOf(call.func);
    // As in `partial(helper, context)` and `pool.submit(helper, context)`.
    if (callees.length === 0 && call.args[0] && position !== 0) {
      callees = this.definitionsOf(call.args[0]);
      position--;
    }
    for (const callee of callees) {
      const fn = callee.kind === "ClassDef" ? initializerOf(callee) : callee;
      if (!fn && keyword) this.enterAttribute(keyword, callee, members);
      const skipped = /^(self|cls)$/.test(fn?.params[0]?.name ?? "") ? 1 : 0;
      const parameter = keyword ? fn?.params.find(({ name }) => name === keyword) : fn?.params[position + skipped];
      // A method is matched by its name alone, so its parameter must look the part as well.
      const isSure = this.parents.get(callee)?.kind !== "ClassDef" || /context|ctx/i.test(parameter?.name ?? "");
      const isPlain = parameter?.category !== "varPositional" && parameter?.category !== "varKeyword";
      if (fn && isSure && isPlain) this.enter(fn, parameter, members);
    }
    const isLibrary = this.resolverOf(call)?.resolve(call.func)?.target.kind === "library";
    if (isLibrary && callees.length === 0 && !this.resolverOf(call)?.dagsterPath(call.func)) this.escapes.add(argument);
  }

  private definitionsOf(callee: Expression): (FunctionDef | ClassDef)[] {
    const resolution = this.resolverOf(callee)?.resolve(callee);
    const named = this.byName.get(callee.kind === "Attribute" ? callee.attr : namesIn(callee).join()) ?? [];
    if (resolution?.target.kind === "library") return [];
    const binders =
      resolution?.target.kind === "member" && resolution.target.module.binders.get(resolution.target.name);
    const isWhole = callee.kind === "Name" || resolution?.through?.length === namesIn(callee).length - 1;
    if (binders && isWhole) return binders.filter((each) => each.kind === "FunctionDef" || each.kind === "ClassDef");
    if (callee.kind === "Attribute") return named.filter((each) => this.parents.get(each)?.kind === "ClassDef");
    return named.filter((each) => this.resolverOf(each) === this.resolverOf(callee));
  }

  private enclosing(start: Node, kind: Node["kind"]): Node | undefined {
    let node = this.parents.get(start);
    while (node && node.kind !== kind) node = this.parents.get(node);
    return node;
  }

  private resolverOf(start: Node): Resolver | undefined {
    let node = start;
    for (let parent = this.parents.get(node); parent; parent = this.parents.get(node)) node = parent;
    return this.resolvers.get(node);
  }
}

function usesOf(name: string, fn: Callable): Name[] {
  return fn.kind === "Lambda" ? referencesTo(name, fn.body) : bodyReferences(fn).filter(({ id }) => id === name);
}

function initializerOf(cls: ClassDef): FunctionDef | undefined {
  return cls.body.find((each): each is FunctionDef => each.kind === "FunctionDef" && each.name === "__init__");
}

/** The parts of `a.b.c`. */
function namesIn(expression: Expression): string[] {
  if (expression.kind === "Attribute") return [...namesIn(expression.value), expression.attr];
  return expression.kind === "Name" ? [expression.id] : [];
}

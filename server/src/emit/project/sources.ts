/** Finds the user's code for what the plan names, and hands it out as pieces. */
import { getOrCreate } from "../../collections";
import type { Origin } from "../../dagster/model";
import type { FunctionDef, Lambda, Node, Statement } from "../../python/syntax/ast";
import type { Span } from "../../python/syntax/span";
import { type FunctionValue, Unknown } from "../../python/values";
import { decoratorRole, isStepDefinition } from "../rewrite/roles";
import type { Issue } from "../rewrite/surroundings";
import type { Dialect } from "../triggers/types";
import { lift, LiftedPiece, type Purpose } from "./lift";
import type { Module } from "./module";
import type { Modules } from "./modules";
import { FunctionPiece, type Piece, StatementPiece } from "./pieces";
import { Reach } from "./reach";
import { Resolver } from "./resolver";

/** How generated code reaches a function: by its name, as what a lifted function returns, or as a factory's product. */
export type FunctionSource =
  | { readonly how: "name"; readonly piece: FunctionPiece; readonly fn: FunctionValue }
  | { readonly how: "result"; readonly piece: Piece; readonly fn: FunctionValue }
  | { readonly how: "product"; readonly piece: Piece; readonly fn: FunctionValue; readonly product: string };

export class Sources {
  /** The decorators whose `metadata` a task reads. */
  readonly metadataCalls = new Set<Node>();
  /** The `resources=` arguments that are got by running the code around them. */
  readonly boundResources = new Set<Node>();
  readonly factoryCalls = new Set<Node>();
  /** The functions whose context is a sensor's or a schedule's. */
  readonly dialects = new Map<FunctionDef | Lambda, Dialect>();
  /** The functions that give resources. They stay in include/ even while one DAG uses them. */
  readonly providers = new Set<Piece>();
  readonly reach = new Reach(this);
  private readonly statements = new Map<Statement, StatementPiece>();
  private readonly liftedFrom = new Set<Statement>();
  private readonly functions = new Map<Node, FunctionPiece>();
  private readonly lifted = { value: new Map<Node, Piece | null>(), factory: new Map<Node, Piece | null>() };

  constructor(readonly modules: Modules) {}

  statement(module: Module, top: Statement): StatementPiece {
    return getOrCreate(this.statements, top, () => new StatementPiece(new Resolver(this.modules, module, top)));
  }

  function(fn: FunctionDef | Lambda): FunctionPiece | undefined {
    const resolver = this.resolverAt(fn);
    return resolver && getOrCreate(this.functions, fn, () => new FunctionPiece(resolver, fn));
  }

  keepMetadataOf({ call }: Origin): void {
    const node = this.modules.of(call).ancestry(call).at(-1);
    if (node) this.metadataCalls.add(node);
  }

  /** The function as it is written under Dagster's decorator, whatever other decorators make of it. */
  definitionOf(fn: FunctionValue, origin: Origin): Node {
    const site = this.siteOf(origin.call).at(-1);
    return site?.kind === "FunctionDef" ? site : fn.node;
  }

  /** A function that evaluates an expression of the project, if it can be evaluated by itself. */
  expression(span: Span, wantedName: string): Piece | undefined {
    const ancestry = this.modules.of(span).ancestry(span);
    const last = ancestry.at(-1)?.kind;
    // A span that fell back on a statement is not the argument.
    return last === undefined || /^(Keyword|FunctionDef|Assign|Expr|Return)$/.test(last)
      ? undefined
      : this.lift(ancestry, "value", wantedName);
  }

  /** A function that makes the call which leads to a `Definitions(resources=...)` that depends on parameters. */
  binderOf(argument: Span, callers: readonly Span[]): Piece | undefined {
    const own = this.modules.of(argument).ancestry(argument);
    const [call, keyword] = own.slice(-3);
    if (call?.kind !== "Call" || keyword?.kind !== "Keyword" || keyword.arg !== "resources") return undefined;
    if (!this.resolverAt(call)?.dagsterPath(call.func)) return undefined;
    const sites = [own, ...callers.toReversed().map((span) => this.siteOf(span))];
    for (const [index, ancestry] of sites.entries()) {
      const piece =
        index > 0 && ancestry.at(-1)?.kind === "Call" ? this.lift(ancestry, "value", "define_resources") : undefined;
      if (!piece) continue;
      for (const node of sites.slice(0, index).flat()) this.factoryCalls.add(node);
      this.boundResources.add(keyword);
      return piece;
    }
    return undefined;
  }

  /** `made` says how Dagster came by the function, and under what name. */
  find(fn: FunctionValue | Unknown, made?: { readonly origin: Origin; readonly name: string }): FunctionSource | Issue {
    if (fn instanceof Unknown)
      return { span: made?.origin.name ?? fn.span, reason: `its function is unknown: ${fn.reason}` };
    const site = made && this.siteOf(made.origin.call);
    const definition = site?.at(-1)?.kind === "FunctionDef" ? site : this.modules.of(fn.node).ancestry(fn.node);
    const [top, inner] = definition;
    const piece = top?.kind === "FunctionDef" && !inner ? this.function(top) : undefined;
    if (piece?.name && piece.module.binders.get(piece.name)?.at(-1) === top) return { how: "name", piece, fn };
    const sites = made && site ? [site, ...made.origin.callers.toReversed().map((span) => this.siteOf(span))] : [];
    for (const [index, ancestry] of sites.entries()) {
      if (!/^(Call|FunctionDef)$/.test(ancestry.at(-1)?.kind ?? "")) break;
      const factory = this.lift(ancestry, "factory", factoryName(ancestry));
      if (factory && made) {
        for (const node of sites.slice(0, index).flat()) this.factoryCalls.add(node);
        return { how: "product", piece: factory, fn, product: made.name };
      }
      if (ancestry.some((node) => this.isDeclaration(node))) break;
    }
    const plain = this.lift(definition, "value", `make_${fn.name.replace(/\W/g, "")}`);
    if (plain) return { how: "result", piece: plain, fn };
    return {
      span: made?.origin.callers[0] ?? made?.origin.name ?? fn.node,
      reason: `${fn.name} is built from values that Dagster supplies as it loads the project`,
    };
  }

  /** Whether a factory's call was lifted out of a top-level statement. */
  isLiftedFrom(top: Statement): boolean {
    return this.liftedFrom.has(top);
  }

  /** Down to a call, with any call of its result, or to the function that a decorator decorates. */
  private siteOf(span: Span): Node[] {
    const ancestry = this.modules.of(span).ancestry(span);
    const [parent, node] = ancestry.slice(-2);
    const isDecorator = parent?.kind === "FunctionDef" && parent.decoratorList.some((each) => each === node);
    return isDecorator || (parent?.kind === "Call" && parent.func === node) ? ancestry.slice(0, -1) : ancestry;
  }

  /** The body of a job or graph, which is left behind. */
  isDeclaration(node: Node): boolean {
    const resolver = node.kind === "FunctionDef" ? this.resolverAt(node) : undefined;
    if (node.kind !== "FunctionDef" || !resolver || isStepDefinition(resolver, node)) return false;
    return node.decoratorList.some((decorator) => decoratorRole(resolver, decorator) === "declaration");
  }

  resolverAt(span: Span): Resolver | undefined {
    const module = this.modules.of(span);
    const top = module.statements[module.indexOf(span)];
    return top && this.statement(module, top).resolver;
  }

  private lift(ancestry: readonly Node[], purpose: Purpose, wantedName: string): Piece | undefined {
    const last = ancestry.at(-1);
    const resolver = last && this.resolverAt(last);
    if (!last || !resolver) return undefined;
    const pieces = this.lifted[purpose];
    if (!pieces.has(last)) {
      const lifted = lift(resolver, ancestry, purpose);
      if (lifted && purpose === "factory") this.liftedFrom.add(resolver.top);
      const make = (): Piece | null =>
        lifted ? new LiftedPiece(resolver, resolver.module.names.claim(wantedName), lifted) : null;
      pieces.set(last, lifted ? getOrCreate(pieces, lifted.target, make) : null);
    }
    return pieces.get(last) ?? undefined;
  }
}

/** After the variable that the call's result went into, or the function. */
function factoryName(ancestry: readonly Node[]): string {
  for (const node of ancestry.toReversed()) {
    const target = node.kind === "Assign" ? node.targets[0] : node.kind === "AnnAssign" ? node.target : undefined;
    const name = node.kind === "FunctionDef" ? node.name : target?.kind === "Name" ? target.id : undefined;
    if (name) return `define_${name.replace(/^_+/, "").toLowerCase()}`;
  }
  return "define_steps";
}

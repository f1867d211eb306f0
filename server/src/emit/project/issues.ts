/** Finds what is unfinished in all the code that a task can run. */
import { PyDict, PySet, Sequence } from "../../python/containers";
import type { Name } from "../../python/syntax/ast";
import { freeReferences, scopeOf } from "../../python/syntax/scopes";
import type { Span } from "../../python/syntax/span";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  Instance,
  NativeObject,
  Unknown,
  type Value,
} from "../../python/values";
import type { Need } from "../rewrite/imports";
import { isStepDefinition } from "../rewrite/roles";
import type { Issue, Surroundings } from "../rewrite/surroundings";
import { lookUp, reasonFor } from "../rewrite/vocabulary";
import { isImport } from "./module";
import { Piece } from "./pieces";
import { bodyReferences, finalTarget, isDagster } from "./resolver";
import type { Sources } from "./sources";
import { Spread } from "./spread";

/** Code, or an object that code is given: a resource, or a variable of the factory that made it. */
export type Subject = Piece | { readonly value: Value; readonly span: Span };

type Vertex = Piece | Exclude<Value, null | boolean | number | bigint | string>;

export class IssueFinder {
  /** Searches keep to the vertices that lead to an issue, so finished code is passed through once in all. */
  private readonly tainted = new Spread((vertex: Vertex) => ({
    isMarked: vertex instanceof Piece ? this.issuesIn(vertex).length > 0 : !!foreignName(vertex),
    next: this.successorsOf(vertex),
  }));

  constructor(
    private readonly sources: Sources,
    private readonly surroundings: Surroundings,
    private readonly issuesIn = (piece: Piece): readonly Issue[] => piece.rewritten(surroundings).issues,
  ) {}

  find(subject: Subject): Issue[] {
    const start = subject instanceof Piece ? subject : subject.value;
    if (typeof start !== "object" || start === null || !this.tainted.leadsToMark(start)) return [];
    const reached = new Set<Vertex>([start]);
    for (const vertex of reached) {
      for (const next of this.tainted.successors.get(vertex) ?? [])
        if (this.tainted.leadsToMark(next)) reached.add(next);
    }
    return [...reached].flatMap((vertex) =>
      this.ownIssues(vertex, subject instanceof Piece ? subject.top : subject.span),
    );
  }

  private ownIssues(vertex: Vertex, fallback: Span): readonly Issue[] {
    if (vertex instanceof Piece) return this.issuesIn(vertex);
    const path = foreignName(vertex);
    const span = vertex instanceof Unknown ? (vertex.origin?.call.span ?? vertex.span) : fallback;
    return path ? [{ span, reason: reasonFor(path) }] : [];
  }

  private successorsOf(vertex: Vertex): Vertex[] {
    if (vertex instanceof Piece) {
      const { globals, needs } = vertex.rewritten(this.surroundings);
      return [...new Set([...globals, ...needs].flatMap((need) => this.piecesFor(need)))];
    }
    return this.partsOf(vertex).filter((part): part is Vertex => typeof part === "object" && part !== null);
  }

  private piecesFor({ module, name, isBare, isUncalled }: Need): Piece[] {
    if (isBare) return [];
    if (name === undefined) return [...module.binders.keys()].flatMap((each) => this.piecesFor({ module, name: each }));
    const target = finalTarget(this.sources.modules, { kind: "member", module, name });
    if (target.kind !== "member") return [];
    const binders = (target.module.binders.get(target.name) ?? []).filter((binder) => !isImport(binder));
    return binders.flatMap((binder) => {
      const piece = this.sources.statement(target.module, binder);
      if (binder.kind !== "FunctionDef" || !isStepDefinition(piece.resolver, binder)) return piece;
      return isUncalled ? [] : (this.sources.function(binder) ?? []);
    });
  }

  private partsOf(value: Exclude<Vertex, Piece>): (Value | Piece | undefined)[] {
    if (value instanceof FunctionValue) {
      const closure = outerNames(value).filter(({ id }) => value.scope.definingScope(id)?.isModule === false);
      return [this.sources.function(value.node), ...closure.map(({ id }) => value.scope.lookup(id))];
    }
    if (value instanceof ClassValue) {
      const node = value.definition?.node;
      const module = node && this.sources.modules.of(node);
      const isTop = node && module?.statements[module.indexOf(node)] === node;
      return module && isTop ? [this.sources.statement(module, node)] : [...(node ? value.attributes.values() : [])];
    }
    if (value instanceof Instance) return [value.cls, ...value.attributes.values()];
    if (value instanceof BoundMethod) return [value.self];
    if (value instanceof Sequence || value instanceof PySet) return value.items;
    if (value instanceof PyDict) return value.values();
    return value instanceof Unknown && value.origin
      ? [...value.origin.call.args, ...value.origin.call.kwargs.values()]
      : [];
  }
}

/** What a function's body takes from the scopes around it. */
function outerNames({ node }: FunctionValue): Name[] {
  const { locals } = scopeOf(node);
  return (node.kind === "Lambda" ? freeReferences(node.body) : bodyReferences(node)).filter(
    ({ id }) => !locals.has(id),
  );
}

/** These come along as something else: a factory's product, or a job's name. */
const CARRIED =
  /(AssetsDefinition|AssetChecksDefinition|OpDefinition|JobDefinition|ResourceDefinition|IOManagerDefinition)$/;

/** The dotted name of an object of Dagster's that has no counterpart. */
function foreignName(value: Exclude<Vertex, Piece>): string[] | undefined {
  let name: string | undefined;
  if (value instanceof Unknown) name = value.symbol ?? value.origin?.callee.symbol;
  else if (value instanceof NativeObject) name = value.cls.qualifiedName;
  else if (value instanceof Instance && !value.cls.definition) name = value.cls.qualifiedName;
  const path = name?.split(".") ?? [];
  return isDagster({ kind: "library", path }) && !lookUp(path) && !CARRIED.test(name ?? "") ? path : undefined;
}

/** Questions about all the code that a top-level statement leads to by name. */
import { getOrCreate } from "../../collections";
import type { Node, Statement } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { isStepDefinition } from "../rewrite/roles";
import { isImport } from "./module";
import type { Resolver } from "./resolver";
import type { Sources } from "./sources";
import { Spread } from "./spread";

const OUTSIDE_WORLD = /^(getenv|environ|get_value|BaseSettings|now|utcnow|today)$/;

export class Reach {
  private readonly mentioning = new Map<string, Spread<Resolver>>();
  private readonly varying = new Spread((resolver: Resolver) => {
    let isMarked = false;
    const next = this.namedBy(resolver, (node) => {
      isMarked ||= OUTSIDE_WORLD.test(node.kind === "Name" ? node.id : node.kind === "Attribute" ? node.attr : "");
      return !isStepDefinition(resolver, node);
    });
    return { isMarked, next };
  });

  constructor(private readonly sources: Sources) {}

  /**
   * Whether a value may come out differently where and when the DAG runs. If so, what it came to here is no use.
   * Judged by all the code that the statements around these places can run, short of the bodies of steps.
   */
  mayVary(spans: readonly Span[]): boolean {
    return spans.some((span) => this.leads(this.varying, span));
  }

  /** Whether the statement around a place matches, or any that it leads to. Steps that it only depends on do not count. */
  mentions(span: Span, pattern: RegExp): boolean {
    const spread = getOrCreate(this.mentioning, pattern.source, () => {
      return new Spread((resolver: Resolver) => ({
        isMarked: pattern.test(textOf(resolver.top)),
        next: this.namedBy(resolver, (node, parent) => !isStepDecorator(resolver, node, parent)),
      }));
    });
    return this.leads(spread, span);
  }

  private leads(spread: Spread<Resolver>, span: Span): boolean {
    const resolver = this.sources.resolverAt(span);
    return resolver !== undefined && spread.leadsToMark(resolver);
  }

  /** The statements that bind what a statement names, in the nodes that are entered. */
  private namedBy(resolver: Resolver, enters: (node: Node, parent: Node | null) => boolean): Resolver[] {
    const named = new Map<Statement, Resolver>();
    walk(resolver.top, (node, parent) => {
      if (!enters(node, parent)) return false;
      const target = node.kind === "Name" || node.kind === "Attribute" ? resolver.resolve(node)?.target : undefined;
      if (target?.kind !== "member") return true;
      for (const binder of target.module.binders.get(target.name) ?? [])
        if (!isImport(binder)) named.set(binder, this.sources.statement(target.module, binder).resolver);
      return true;
    });
    return [...named.values()];
  }
}

function isStepDecorator(resolver: Resolver, node: Node, parent: Node | null): boolean {
  if (parent?.kind !== "FunctionDef" || node.kind !== "Call" || !parent.decoratorList.includes(node)) return false;
  return resolver.dagsterPath(node.func) !== undefined;
}

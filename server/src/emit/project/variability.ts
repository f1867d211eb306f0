/** Whether a value may come out differently where and when the DAG runs. If so, what it came to here is no use. */
import type { Node } from "../../python/syntax/ast";
import type { Span } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { isStepDefinition } from "../rewrite/rewriter";
import { isImport } from "./modules";
import type { Resolver } from "./resolver";
import type { Sources } from "./sources";

const OUTSIDE_WORLD = /^(getenv|environ|get_value|BaseSettings|now|utcnow|today)$/;

/** Judged by all the code that the statements around these places can run, short of the bodies of steps. */
export function mayVary(sources: Sources, spans: readonly Span[]): boolean {
  const pending = new Map<Node, Resolver>();
  for (const span of spans) {
    const resolver = sources.resolverAt(span);
    if (resolver) pending.set(resolver.top, resolver);
  }
  let varies = false;
  for (const [top, resolver] of pending) {
    walk(top, (node) => {
      if (varies || isStepDefinition(resolver, node)) return false;
      if (node.kind !== "Name" && node.kind !== "Attribute") return true;
      varies = OUTSIDE_WORLD.test(node.kind === "Name" ? node.id : node.attr);
      const target = resolver.resolve(node)?.target;
      if (target?.kind !== "member") return true;
      for (const binder of target.module.binders.get(target.name) ?? []) {
        if (!isImport(binder)) pending.set(binder, sources.statement(target.module, binder).resolver);
      }
      return true;
    });
    if (varies) return true;
  }
  return false;
}

/** How one use of a context is respelled. */
import type { Call, Expression, Node } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import { argumentOf } from "../project/resolver";
import { isContextAttribute } from "./contextAttributes";
import type { Contexts } from "./contexts";
import { airflowContext, DETOURS, type Members, membersOf, OF_OWN_RUN } from "./members";

/** `node` becomes `code`, or stays when that is empty, or is unfinished for `reason`. */
type Respelling =
  { readonly node: Expression; readonly code: string } | { readonly node: Expression; readonly reason: string };

interface Link {
  readonly node: Expression;
  readonly name: string;
}

/** For `context.a.b`: the context, and the attributes after it. */
function linksOf(expression: Expression, { held }: Contexts): [ReadonlySet<Members>, Link[]] | undefined {
  const links: Link[] = [];
  for (let node = expression; ;) {
    const kinds = held.get(node);
    if (kinds) return [kinds, links];
    const attribute = node.kind === "Call" && node.args.length + node.keywords.length === 0 ? node.func : node;
    if (attribute.kind !== "Attribute") return undefined;
    const name = attribute === node ? attribute.attr : `${attribute.attr}()`;
    if (attribute !== node && !DETOURS.has(name)) return undefined;
    links.unshift({ node, name });
    node = attribute.value;
  }
}

function respell(kinds: Iterable<Members>, links: readonly Link[]): Respelling | undefined {
  const [first, ...rest] = links;
  if (!first) return undefined;
  // Dagster gives the reading step here, not the one that wrote the value.
  if (first.name === "upstream_output" && rest[0]?.name === "step_context") return respell(kinds, rest);
  if (DETOURS.has(first.name))
    return respell([membersOf("step")], rest) ?? { node: first.node, code: airflowContext() };
  for (let length = links.length; length > 0; length--) {
    const path = links.slice(0, length).map(({ name }) => name);
    const node = links[length - 1]?.node ?? first.node;
    const [code, ...others] = new Set(Array.from(kinds, (members) => members.get(path.join(".")) ?? []).flat());
    if (others.length > 0)
      return { node, reason: `context.${path.join(".")} is read from more than one kind of context` };
    if (code !== undefined) return { node, code };
  }
  // Whether there is one, as in `if context.upstream_output:`.
  if (first.name === "upstream_output" && rest.length === 0) return { node: first.node, code: "" };
  const shown = links.slice(0, 2);
  return { node: (shown.at(-1) ?? first).node, reason: untranslated(shown.map(({ name }) => name).join(".")) };
}

function untranslated(path: string): string {
  return `context.${path} is not translated`;
}

/** Undefined unless the expression reads something from a context. */
export function contextUse(expression: Expression, contexts: Contexts): Respelling | undefined {
  if (contexts.escapes.has(expression)) {
    return { node: expression, reason: "Dagster's context is handed to a library" };
  }
  if (expression.kind === "Call" && expression.func.kind === "Name") return reflection(expression, contexts.held);
  if (expression.kind === "Call" && asksAboutAnotherRun(expression, contexts)) {
    return { node: expression, reason: "reading or tagging another run is not translated" };
  }
  const found = linksOf(expression, contexts);
  return found && respell(...found);
}

function asksAboutAnotherRun(call: Call, contexts: Contexts): boolean {
  const { func } = call;
  if (func.kind !== "Attribute" || !OF_OWN_RUN.test(func.attr) || !linksOf(func, contexts)) return false;
  const id = argumentOf(call, 0, "run_id");
  return (id && linksOf(id, contexts))?.[1].at(-1)?.name !== "run_id";
}

/** `getattr` and `hasattr` would not fail on Airflow's context: they would give the wrong answer. */
function reflection(call: Call, held: ReadonlyMap<Node, ReadonlySet<Members>>): Respelling | undefined {
  const [subject, name, fallback] = call.args;
  const kinds = subject && held.get(subject);
  const builtin = call.func.kind === "Name" ? call.func.id : "";
  if (!kinds || !/^(getattr|hasattr|setattr|vars|dir)$/.test(builtin)) return undefined;
  if (name?.kind !== "Constant" || name.type !== "str" || builtin === "setattr") {
    return { node: call, reason: `${builtin} on Dagster's context is not translated` };
  }
  const use = respell(kinds, [{ node: call, name: name.value }]);
  const isOfStep = [...kinds].every((kind) => kind === membersOf("step") || kind === membersOf("slot"));
  if (isOfStep && !isContextAttribute(name.value) && !name.value.startsWith("_")) {
    if (builtin === "hasattr") return { node: call, code: "False" };
    if (fallback?.kind === "Constant") return { node: call, code: textOf(fallback) };
  }
  return builtin === "hasattr" && use && "code" in use && use.code ? { node: call, code: "True" } : use;
}

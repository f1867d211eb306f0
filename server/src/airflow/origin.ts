import type { Call } from "../python/call";
import { PyDict, PySet, Sequence } from "../python/containers";
import type { Expression } from "../python/syntax/ast";
import type { Span } from "../python/syntax/span";
import { type FunctionValue, type Instance, Unknown, type Value } from "../python/values";
import type { Argument, Origin } from "./model";

/** `positional` names the parameters that may be passed by position. */
export function originOf(
  call: Call,
  api: string,
  positional: readonly string[] = [],
  callers: readonly Span[] = call.runtime.stack(),
): Origin {
  const bound = call.bind(...positional);
  return {
    api,
    call: call.span,
    name: calleeOf(call.span),
    callers,
    arguments: new Map(bound.entries().map(([name, value]) => [name, { value, span: bound.span(name) }])),
    doubt: call.doubt,
  };
}

/** For `__init__`, which a subclass may have called: the place is where the object was asked for. */
export function constructionOf(self: Instance, call: Call, api: string, positional: readonly string[] = []): Origin {
  const origin = originOf(call, api, positional);
  const site = self.call?.span ?? call.span;
  const depth = origin.callers.indexOf(site);
  const callers = depth < 0 ? origin.callers : origin.callers.slice(0, depth);
  return { ...origin, call: site, name: calleeOf(site), callers };
}

export function decorating(origin: Origin, fn: FunctionValue | undefined): Origin {
  return fn?.node.kind === "FunctionDef" ? { ...origin, name: fn.node.nameSpan } : origin;
}

/** Spans that the evaluator hands out are the syntax nodes themselves. */
export function expressionAt(span: Span): Expression | undefined {
  return "kind" in span ? (span as Expression) : undefined;
}

function calleeOf(span: Span): Span {
  const node = expressionAt(span);
  return node?.kind === "Call" ? node.func : span;
}

/** An argument that was passed and is not None. */
export function given(origin: Pick<Origin, "arguments">, name: string): Argument | undefined {
  const argument = origin.arguments.get(name);
  return argument?.value === null ? undefined : argument;
}

export function textArgument(origin: Pick<Origin, "arguments">, name: string): string | undefined {
  const value = origin.arguments.get(name)?.value;
  return typeof value === "string" ? value : undefined;
}

/** The items of a list, tuple or set, each with its own place where that is known; anything else is one item. */
export function itemsOf({ value, span }: Argument): Argument[] {
  if (value === null) return [];
  if (!(value instanceof Sequence || value instanceof PySet)) return [{ value, span }];
  const spans = value instanceof Sequence ? value.spans : undefined;
  const items = value.items.map((item, index) => ({ value: item, span: spans?.[index] ?? span }));
  return value.doubt ? [...items, { value: value.doubt, span }] : items;
}

/** The string-keyed entries of a dict, such as `default_args`. */
export function entriesOf(argument: Argument | undefined): Map<string, Argument> {
  const entries = new Map<string, Argument>();
  if (!(argument?.value instanceof PyDict)) return entries;
  for (const [key, value] of argument.value.entries()) {
    if (typeof key === "string") entries.set(key, { value, span: argument.value.spans?.get(key) ?? argument.span });
  }
  return entries;
}

/** Every value inside nested lists, tuples, sets and dicts. */
export function leavesOf(argument: Argument, seen = new Set<Value>()): Argument[] {
  const { value } = argument;
  if (!(value instanceof PyDict || value instanceof Sequence || value instanceof PySet)) return [argument];
  if (seen.has(value)) return [];
  seen.add(value);
  const inner = value instanceof PyDict ? [...entriesOf(argument).values()] : itemsOf(argument);
  return inner.flatMap((each) => leavesOf(each, seen));
}

/** An id as text, with what cannot be known of it in braces. */
export function idText(value: Value | undefined): string {
  if (typeof value === "string") return value;
  return value instanceof Unknown && value.parts ? value.display : "{…}";
}

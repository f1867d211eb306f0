/** Call expressions, and what calling each kind of value does. */
import { asDict } from "../builtins/dict";
import { callInScope } from "../builtins/scoped";
import { typeName } from "../builtins/types";
import { Call, NO_KEYWORDS } from "../call";
import { pyError } from "../errors";
import { hashKeyOf } from "../hashing";
import type { Call as CallNode, Keyword } from "../syntax/ast";
import type { Span } from "../syntax/span";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  GenericAlias,
  NativeFunction,
  NativeMethod,
  Unknown,
  type Value,
} from "../values";
import { instantiate } from "./classes";
import { evaluateItems } from "./displays";
import { evaluate } from "./expressions";
import type { Frame } from "./frame";
import { callFunction } from "./functions";
import { mayHaveAnything, overAlternatives, special } from "./protocols";
import type { Run } from "./run";
import { doubtChangedArgument } from "./unknownEffects";

export function evaluateCall(frame: Frame, node: CallNode): Value {
  const { run } = frame;
  const callee = evaluate(frame, node.func);
  if (node.args.length === 0 && node.func.kind === "Name") {
    const scoped = callInScope(frame, callee);
    if (scoped) return scoped;
  }
  const { items, spans, doubt } = evaluateItems(frame, node.args);
  // Arguments after an unknown `*args` have no known position.
  const known = doubt
    ? spans.findIndex((span, index) => span !== node.args[index] || node.args[index]?.kind === "Starred")
    : -1;
  const args = known < 0 ? items : items.slice(0, known);
  let call: Call;
  if (node.keywords.length === 0) call = new Call(run, node, args, NO_KEYWORDS, spans);
  else {
    const kwargs = new Map<string, Value>();
    const kwargSpans = new Map<string, Span>();
    call = new Call(run, node, args, kwargs, spans, kwargSpans);
    for (const keyword of node.keywords) {
      const value = evaluate(frame, keyword.value);
      if (keyword.arg === null) call.doubt = spreadKeywords(run, keyword, value, kwargs, kwargSpans) ?? call.doubt;
      else addKeyword(keyword.arg, value, keyword.value, kwargs, kwargSpans);
    }
  }
  call.doubt ??= doubt;
  run.span = node;
  return invoke(run, callee, call);
}

function addKeyword(
  name: string,
  value: Value,
  span: Span,
  kwargs: Map<string, Value>,
  spans: Map<string, Span>,
): void {
  if (kwargs.has(name)) throw pyError("TypeError", `got multiple values for keyword argument '${name}'`);
  kwargs.set(name, value);
  spans.set(name, span);
}

/** Returns the unknown that may supply more keywords. */
function spreadKeywords(
  run: Run,
  keyword: Keyword,
  mapping: Value,
  kwargs: Map<string, Value>,
  spans: Map<string, Span>,
): Unknown | undefined {
  const dict = asDict(run, mapping);
  const { doubt } = dict;
  for (const [key, value] of dict.entries()) {
    if (key instanceof Unknown) continue;
    const name = run.text(key);
    const passed =
      doubt && dict.optionalKeys?.has(hashKeyOf(key)) ? doubt.derive({ alternatives: [value, doubt] }) : value;
    addKeyword(name, passed, dict.spans?.get(name) ?? keyword, kwargs, spans);
  }
  return doubt;
}

export function invoke(run: Run, callee: Value, call: Call): Value {
  run.spend(1);
  if (callee instanceof FunctionValue) return callFunction(run, callee, call);
  if (callee instanceof Unknown) return callUnknown(run, callee, call);
  try {
    if (callee instanceof NativeFunction) return callee.run(call);
    if (callee instanceof BoundMethod) {
      const method = callee.callee;
      if (method instanceof NativeMethod) return method.run(callee.self, call);
      return invoke(run, method, call.prepend(callee.self));
    }
    if (callee instanceof ClassValue) return instantiate(run, callee, call);
    if (callee instanceof NativeMethod) return callee.run(call.arg(0), call.shift());
  } catch (thrown) {
    if (thrown instanceof Unknown) return thrown.derive();
    throw thrown;
  }
  if (callee instanceof GenericAlias) return invoke(run, callee.origin, call);
  const method = special(run, callee, "__call__") ?? mayHaveAnything(run, callee, "__call__");
  if (method) return invoke(run, method, call);
  throw pyError("TypeError", `'${typeName(callee)}' object is not callable`);
}

function callUnknown(run: Run, callee: Unknown, call: Call): Value {
  if (callee.alternatives) return overAlternatives(run, callee, (each) => invoke(run, each, call));
  const { symbol, library, variable, attribute } = callee;
  const origin = { callee, call };
  doubtChangedArgument(callee, call);
  if (attribute?.name === "startswith" || attribute?.name === "endswith") {
    run.loader.environment.exploration?.noteComparison(callee, call.args);
  }
  if (symbol === undefined) return callee.derive({ origin });
  const fromVariable = variable ?? call.unknown?.variable;
  return new Unknown(`the result of ${symbol}() is not known`, call.span, { library, variable: fromVariable, origin });
}

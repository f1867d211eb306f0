/** Defining, decorating and calling the workspace's functions. */
import { Call, NO_KEYWORDS } from "../call";
import { PyDict, PyTuple } from "../containers";
import { LimitExceeded, PyError, pyError } from "../errors";
import { LIMITS } from "../limits";
import type { Scope } from "../scope";
import type { ClassDef, FunctionDef, Lambda, Parameter, Statement, TypeParam } from "../syntax/ast";
import { bodyOf } from "../syntax/body";
import { scopeOf } from "../syntax/scopes";
import { ClassValue, FunctionValue, Unknown, type Value } from "../values";
import { Completion, merge } from "./branches";
import { invoke } from "./calls";
import { evaluate } from "./expressions";
import { Frame } from "./frame";
import { Generator } from "./generators";
import type { ActiveCall, Run } from "./run";
import { executeBlock } from "./statements";

/** Recursion that an unknown condition ends is followed this many levels. */
const UNCERTAIN_RECURSION = 2;

/** Libraries whose decorators give a function that returns what the original does. */
const TRANSPARENT_DECORATOR =
  /^(typing|typing_extensions|warnings|functools|pydantic|tenacity|backoff|retry|retrying|beartype|typeguard|deprecated|cachetools|loguru)\.|\._annotations\./;

export function defineFunction(frame: Frame, node: FunctionDef | Lambda): FunctionValue {
  let defaults: Map<string, Value> | undefined;
  for (const param of node.params) {
    if (param.default) (defaults ??= new Map()).set(param.name, evaluate(frame, param.default));
  }
  const { scope } = frame;
  const around = node.kind === "Lambda" ? scope.enclosing : withTypeParameters(scope.enclosing, node.typeParams);
  const fn = new FunctionValue(node, around, defaults ?? NO_KEYWORDS);
  if (scope.namespace instanceof ClassValue) fn.definingClass = scope.namespace;
  return fn;
}

export function withTypeParameters(scope: Scope, params: readonly TypeParam[]): Scope {
  if (params.length === 0) return scope;
  const inner = scope.child("function");
  for (const param of params) inner.assign(param.name, new Unknown(`${param.name} is a type variable`, param));
  return inner;
}

/** A decorator that cannot be evaluated is taken to return what it was given, which remembers it. */
export function decorate(frame: Frame, node: FunctionDef | ClassDef, define: () => Value): Value {
  if (node.decoratorList.length === 0) return define();
  const { run } = frame;
  const decorators = node.decoratorList.map((span) => ({ span, decorator: evaluate(frame, span) }));
  const defined = define();
  let value = defined;
  for (const { span, decorator } of decorators.reverse()) {
    if (decorator instanceof Unknown && !decorator.alternatives) {
      if (defined instanceof FunctionValue || defined instanceof ClassValue) defined.unknownDecorators.push(decorator);
      continue;
    }
    run.span = span;
    try {
      value = invoke(run, decorator, new Call(run, span, [value], NO_KEYWORDS, [node.nameSpan]));
    } catch (thrown) {
      value = run.recover(thrown, span);
    }
  }
  return value;
}

export function callFunction(run: Run, fn: FunctionValue, call: Call): Value {
  const decorator = fn.unknownDecorators.find(({ library = "" }) => !TRANSPARENT_DECORATOR.test(library));
  if (!decorator) return callUndecorated(run, fn, call);
  // The decorator may run the body now, later or never, so the body's result is only a possibility.
  const { problems } = run.evaluation;
  const problemCount = problems.length;
  const unknown = decorator.derive();
  const result = run.branches.choose(
    { span: call.span, unknown, holds: true },
    () => callUndecorated(run, fn, call),
    () => unknown,
  );
  problems.length = problemCount;
  return result;
}

function callUndecorated(run: Run, fn: FunctionValue, call: Call): Value {
  const { node } = fn;
  const caller = run.calls.at(-1);
  const branchDepth = run.branches.depth;
  const isUncertain = branchDepth > (caller?.branchDepth ?? 0);
  const active = { callee: fn, site: call.span, caller, depth: (caller?.depth ?? 0) + 1, isUncertain, branchDepth };
  if (active.depth > LIMITS.callDepth) throw new LimitExceeded(`calls nest more than ${LIMITS.callDepth} deep`);
  if (isUncertain && run.branches.latest && isEndless(active, call)) return run.branches.latest.derive();
  const scope = fn.scope.child("function");
  scope.callee = fn;
  bindArguments(fn, call, scope.variables);
  const frame = new Frame(run, scope);
  if (node.kind === "Lambda") return activate(run, active, () => evaluate(frame, node.body));
  if (node.isAsync) return run.unknown("asynchronous code is not evaluated");
  run.evaluation.bodies.add(node);
  const { locals, isGenerator } = scopeOf(node);
  scope.locals = locals;
  const body = bodyOf(node);
  if (isGenerator) return new Generator(frame, () => activate(run, active, () => executeBody(frame, body)));
  return activate(run, active, () => executeBody(frame, body) ?? null);
}

function activate<T>(run: Run, active: ActiveCall, work: () => T): T {
  const { span } = run;
  active.branchDepth = run.branches.depth;
  run.calls.push(active);
  try {
    return work();
  } finally {
    run.calls.pop();
    run.span = span;
  }
}

/** What the function returns, or undefined if it has yielded. */
function executeBody(frame: Frame, body: readonly Statement[]): Value | undefined {
  const { branches } = frame.run;
  const { depth } = branches;
  const { returned } = frame;
  try {
    const completion = executeBlock(frame, body);
    if (completion === Completion.Suspend) return undefined;
    if (completion !== Completion.Return) returned.push(null);
  } catch (thrown) {
    const hasReturned = thrown instanceof PyError && branches.hasTail(depth, Completion.Return);
    if (!hasReturned) {
      branches.closeTails(depth);
      throw thrown;
    }
  }
  branches.closeTails(depth);
  if (returned.length === 1) return returned[0];
  const cause = returned.find((value) => value instanceof Unknown) ?? branches.latest;
  return cause ? merge(returned, cause) : returned.at(-1);
}

/** Recursion on an unknown argument would learn nothing new. */
function isEndless(active: ActiveCall, { unknown }: Call): boolean {
  let levels = 0;
  for (let call = active.caller; call; call = call.caller) {
    if (call.callee.node !== active.callee.node) continue;
    if (unknown) return true;
    if (call.isUncertain) levels++;
  }
  return levels >= UNCERTAIN_RECURSION;
}

function bindArguments(fn: FunctionValue, call: Call, variables: Map<string, Value>): void {
  const { args, kwargs, doubt } = call;
  const { params } = fn.node;
  let position = 0;
  let keywordsUsed = 0;
  let rest: Parameter | undefined;
  for (const param of params) {
    const { name, category } = param;
    if (category === "varKeyword") rest = param;
    else if (category === "varPositional") {
      const tuple = new PyTuple(args.slice(position)).doubting(doubt);
      tuple.spans = call.argSpans.slice(position);
      variables.set(name, tuple);
      position = args.length;
    } else {
      let value = category === "positionalOnly" ? undefined : kwargs.get(name);
      if (value !== undefined) keywordsUsed++;
      if (category !== "keywordOnly" && position < args.length) {
        if (value !== undefined) throw pyError("TypeError", `${fn.name}() got multiple values for argument '${name}'`);
        value = args[position++];
      }
      if (value === undefined) value = doubt ? doubt.derive() : fn.defaults.get(name);
      if (value === undefined) throw pyError("TypeError", `${fn.name}() missing required argument: '${name}'`);
      variables.set(name, value);
    }
  }
  if (position < args.length) {
    throw pyError("TypeError", `${fn.name}() takes ${position} positional arguments but ${args.length} were given`);
  }
  if (!rest && keywordsUsed === kwargs.size) return;
  const extra = new PyDict().doubting(doubt);
  for (const [name, value] of kwargs) {
    if (params.some((param) => param.name === name && takesKeyword(param))) continue;
    if (!rest) throw pyError("TypeError", `${fn.name}() got an unexpected keyword argument '${name}'`);
    extra.set(name, value, call.kwargSpans.get(name));
  }
  if (rest) variables.set(rest.name, extra);
}

function takesKeyword({ category }: Parameter): boolean {
  return category === "positional" || category === "keywordOnly";
}

/** The basics of `inspect` and `types`. */
import { namesOf } from "../builtins/reflection";
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyDict, PyList, PyTuple } from "../containers";
import { whichever } from "../interpreter/comparisons";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import type { ParameterKind } from "../syntax/ast";
import { scopeOf } from "../syntax/scopes";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  Instance,
  ModuleValue,
  type Native,
  Unknown,
  type Value,
} from "../values";
import { fieldsRepr } from "./fields";

const KINDS: readonly ParameterKind[] = ["positionalOnly", "positional", "varPositional", "keywordOnly", "varKeyword"];
const KIND_NAMES = ["POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD"];

/** Stands for "no default" and "no annotation". */
export const missing = once(() => new Instance(typeClass("MISSING"), undefined));

const namespaceClass = once((): ClassValue =>
  nativeClass("types.SimpleNamespace", Instance, {
    complete: true,
    methods: {
      __init__(self, call) {
        if (call.doubt) throw call.doubt;
        for (const [name, value] of call.kwargs) self.attributes.set(name, value);
        return null;
      },
      __repr__: (self, call) => fieldsRepr(call.runtime, self, [...self.attributes.keys()], "namespace"),
    },
  }),
);

const descriptionClass = once(() => nativeClass("description", Instance));

/** An object with these attributes. Any other is unknown. */
export function simpleNamespace(attributes: Readonly<Record<string, Value>>): Instance {
  const instance = new Instance(descriptionClass(), undefined);
  for (const [name, value] of Object.entries(attributes)) instance.attributes.set(name, value);
  return instance;
}

function parameterConstants(): Record<string, Value> {
  return { empty: missing(), ...Object.fromEntries(KIND_NAMES.map((name, index) => [name, index])) };
}

function unwrapped(runtime: Runtime, callee: Value): Value {
  runtime.spend(1);
  const inner =
    callee instanceof FunctionValue || callee instanceof Instance ? callee.attributes.get("__wrapped__") : undefined;
  return inner === undefined ? callee : unwrapped(runtime, inner);
}

function signature({ runtime, args }: Call): Value {
  const [callee = null] = args;
  const method =
    callee instanceof ClassValue
      ? callee.lookup("__init__")
      : callee instanceof BoundMethod
        ? callee.callee
        : undefined;
  const fn = unwrapped(runtime, method ?? callee);
  if (!(fn instanceof FunctionValue)) return runtime.unknown("this signature is not known");
  const orMissing = (value: Value | undefined): Value => (value === undefined ? missing() : value);
  const parameters = fn.node.params.slice(method ? 1 : 0).map(({ name, category }): [Value, Value] => [
    name,
    simpleNamespace({
      ...parameterConstants(),
      name,
      kind: KINDS.indexOf(category),
      default: orMissing(fn.defaults.get(name)),
      annotation: orMissing(fn.annotation(name)),
    }),
  ]);
  return simpleNamespace({
    parameters: new PyDict(parameters),
    return_annotation: orMissing(fn.annotation("return")),
    empty: missing(),
  });
}

function getmembers(call: Call): Value {
  const { runtime } = call;
  const target = call.arg(0);
  if (target instanceof Unknown) return target.derive();
  const predicate = call.optional(1, "predicate") ?? null;
  const members = new PyList([]);
  for (const name of namesOf(target)) {
    const value = runtime.findAttribute(target, name);
    // What a library supplies is not the workspace's to list.
    if (value === undefined || (value instanceof Unknown && value.symbol && predicate !== null)) continue;
    const passes = predicate === null || runtime.truth(runtime.call(predicate, [value]));
    if (passes instanceof Unknown) members.doubting(passes);
    else if (passes) members.items.push(new PyTuple([name, value]));
  }
  return members;
}

function cleandoc(text: string): string {
  const [first = "", ...rest] = text.split("\n");
  const indent = rest.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return [first.trimStart(), ...rest.map((line) => line.slice(indent))]
    .join("\n")
    .replace(/^\n+/, "")
    .replace(/\n+$/, "");
}

export function inspect(): Members {
  const test =
    (holds: (value: Value) => boolean): Native =>
    (call) => {
      const check = (value: Value): boolean | Unknown =>
        value instanceof Unknown ? whichever(value, check) : holds(value);
      return check(call.arg(0));
    };
  const definition = (value: Value): FunctionValue["node"] | undefined =>
    value instanceof FunctionValue ? value.node : undefined;
  return {
    isclass: test((value) => value instanceof ClassValue),
    isfunction: test((value) => value instanceof FunctionValue),
    ismethod: test((value) => value instanceof BoundMethod),
    ismodule: test((value) => value instanceof ModuleValue),
    iscoroutinefunction: test((value) => {
      const node = definition(value);
      return node?.kind === "FunctionDef" && node.isAsync;
    }),
    isgeneratorfunction(call) {
      const node = definition(call.arg(0));
      if (node?.kind === "FunctionDef") runOf(call).evaluation.bodies.add(node);
      return call.unknown?.derive() ?? (node !== undefined && scopeOf(node).isGenerator);
    },
    getmembers,
    signature,
    unwrap: (call) => unwrapped(call.runtime, call.arg(0)),
    cleandoc: (call) => cleandoc(call.text(0)),
    getdoc(call) {
      const doc = call.runtime.getAttribute(call.arg(0), "__doc__");
      return typeof doc === "string" ? cleandoc(doc) : doc;
    },
    Parameter: nativeClass("inspect.Parameter", Instance, { statics: parameterConstants() }),
    Signature: nativeClass("inspect.Signature", Instance, { statics: { empty: missing() } }),
  };
}

export function types(): Members {
  return {
    SimpleNamespace: namespaceClass(),
    ModuleType: typeClass("module"),
    FunctionType: typeClass("function"),
    LambdaType: typeClass("function"),
    GeneratorType: typeClass("generator"),
    NoneType: typeClass("NoneType"),
    MappingProxyType: (call) => call.arg(0),
    MethodType: (call) => new BoundMethod(call.arg(1), call.arg(0)),
  };
}

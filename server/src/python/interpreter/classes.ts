/** Defining classes, and making their objects. */
import { objectClass } from "../builtins/objects";
import { typeClass } from "../builtins/types";
import { Call } from "../call";
import { PyDict, PyTuple } from "../containers";
import { pyError } from "../errors";
import { linearize } from "../linearize";
import type { ClassDef } from "../syntax/ast";
import { docstringOf } from "../syntax/body";
import { ClassValue, FunctionValue, GenericAlias, Instance, NativeFunction, Unknown, type Value } from "../values";
import { invoke } from "./calls";
import { evaluateItems } from "./displays";
import { evaluate } from "./expressions";
import { Frame } from "./frame";
import { withTypeParameters } from "./functions";
import { bind, callSpecial, mayHaveAnything, special } from "./protocols";
import type { Run } from "./run";
import { executeBlock } from "./statements";

const MUTABLE_TYPES = ["dict", "list", "set"];

export function defineClass(outer: Frame, node: ClassDef): Value {
  const { run } = outer;
  const header = new Frame(run, withTypeParameters(outer.scope, node.typeParams));
  const cls = deriveClass(run, node.name, outer.scope.module.name, evaluateItems(header, node.bases).items);
  const keywords = new Map<string, Value>();
  for (const { arg, value } of node.keywords) if (arg !== null) keywords.set(arg, evaluate(header, value));
  const metaclass = keywords.get("metaclass");
  if (metaclass instanceof ClassValue) cls.metaclass = metaclass;
  if (metaclass instanceof Unknown) cls.unknownBases = [...cls.unknownBases, metaclass];
  keywords.delete("metaclass");
  cls.keywords = keywords;
  const scope = header.scope.child("class", cls);
  cls.definition = { node, scope };
  cls.attributes.set("__doc__", docstringOf(node));
  executeBlock(new Frame(run, scope), node.body);
  run.span = node.header;
  return createThroughMetaclass(run, cls);
}

/** A class with these bases and nothing in it yet. */
export function deriveClass(run: Run, name: string, module: string, written: readonly Value[]): ClassValue {
  const bases: ClassValue[] = [];
  const unknownBases: Unknown[] = [];
  for (const each of written) {
    const base = each instanceof GenericAlias ? each.origin : each;
    if (base instanceof Unknown) unknownBases.push(base);
    else if (!(base instanceof ClassValue)) unknownBases.push(run.unknown(`a base of ${name} is not a known class`));
    else if (base !== objectClass()) {
      bases.push(base);
      unknownBases.push(...base.unknownBases);
    }
  }
  const cls = new ClassValue(name, `${module}.${name}`, bases);
  cls.mro = linearize(cls);
  run.checkSize(cls.mro.length);
  cls.unknownBases = [...new Set(unknownBases)];
  cls.metaclass = bases.find((base) => base.metaclass)?.metaclass;
  cls.hooks = Object.assign({}, ...bases.map((base) => base.hooks).reverse());
  cls.attributes.set("__module__", module);
  return cls;
}

/** The classes whose metaclass is running, by the namespace that it was given. */
const unfinished = new WeakMap<PyDict, ClassValue>();

function createThroughMetaclass(run: Run, cls: ClassValue): Value {
  const { metaclass } = cls;
  const create = metaclass?.lookup("__new__");
  const initialize = metaclass?.lookup("__init__");
  if (!metaclass || !(create instanceof FunctionValue || initialize instanceof FunctionValue))
    return finishClass(run, cls);
  const namespace = new PyDict(cls.attributes);
  const args = [cls.name, new PyTuple([...cls.bases]), namespace];
  unfinished.set(namespace, cls);
  const made =
    create instanceof FunctionValue ? run.call(create, [metaclass, ...args], cls.keywords) : finishClass(run, cls);
  if (initialize instanceof FunctionValue) run.call(initialize, [made, ...args], cls.keywords);
  return made;
}

/** `type(name, bases, namespace)`. */
export function createClass(run: Run, call: Call, metaclass?: ClassValue): ClassValue {
  const namespace = call.arg(2);
  if (!(namespace instanceof PyDict)) throw call.unknown ?? pyError("TypeError", "type() argument 3 must be dict");
  const cls = unfinished.get(namespace) ?? deriveClass(run, call.text(0), run.callerModule.name, run.list(call.arg(1)));
  if (metaclass !== typeClass("type")) cls.metaclass ??= metaclass;
  for (const [name, value] of namespace.entries()) if (typeof name === "string") cls.attributes.set(name, value);
  return finishClass(run, cls);
}

export function finishClass(run: Run, cls: ClassValue): ClassValue {
  for (const [name, value] of [...cls.attributes]) {
    if (!(value instanceof ClassValue)) callSpecial(run, value, "__set_name__", [cls, name]);
  }
  if (cls.attributes.has("__eq__") && !cls.attributes.has("__hash__")) cls.attributes.set("__hash__", null);
  cls.hooks.subclassed?.(cls, run);
  if (cls.bases.length > 0) run.evaluation.subclasses.push(cls);
  const hook = cls.mro
    .slice(1)
    .find((base) => base.attributes.has("__init_subclass__"))
    ?.lookup("__init_subclass__");
  if (hook instanceof FunctionValue) run.call(hook, [cls], cls.keywords);
  else if (hook) run.call(bind(run, hook, undefined, cls), [], cls.keywords);
  return cls;
}

export function instantiate(run: Run, cls: ClassValue, call: Call): Value {
  const custom = cls.metaclass && special(run, cls, "__call__");
  return custom ? invoke(run, custom, call) : construct(run, cls, call);
}

/** As `type.__call__`. */
export function construct(run: Run, cls: ClassValue, call: Call): Value {
  const hook = cls.hooks.construct;
  if (hook && !cls.owner) return hook(call, cls);
  const create = cls.lookup("__new__");
  const initialize = cls.lookup("__init__");
  let made: Value;
  if (create instanceof FunctionValue || create instanceof NativeFunction)
    made = invoke(run, create, call.prepend(cls));
  else if (!(initialize instanceof FunctionValue) || isImmutable(cls)) made = allocate(cls, call, call);
  // The base is set up by `super().__init__`, which subclasses of collections often leave out.
  else
    made = allocate(
      cls,
      call,
      MUTABLE_TYPES.some((name) => cls.inherits(name)) ? new Call(run, call.span, []) : undefined,
    );
  if (!(made instanceof Instance) || !made.cls.inherits(cls)) return made;
  if (initialize !== undefined) invoke(run, bind(run, initialize, made, cls), call);
  else if (!hook && !create && call.args.length + call.kwargs.size > 0 && !mayHaveAnything(run, cls, "__init__")) {
    throw pyError("TypeError", `${cls.name}() takes no arguments`);
  }
  return made;
}

/** A new object. `forBase` holds the arguments for a built-in or library base, if they are known yet. */
export function allocate(cls: ClassValue, call: Call, forBase: Call | undefined): Value {
  const inner = forBase && cls.hooks.construct?.(forBase, cls);
  if (inner instanceof Instance && inner.cls === cls) return inner;
  const instance = new Instance(cls, call);
  instance.native = inner;
  return instance;
}

function isImmutable(cls: ClassValue): boolean {
  return ["str", "int", "float", "tuple", "frozenset"].some((name) => cls.inherits(name));
}

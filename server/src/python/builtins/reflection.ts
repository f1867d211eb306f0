/** What functions, classes and modules say about themselves. */
import { PyDict, PyList, PyTuple } from "../containers";
import type { HashKey } from "../hashing";
import type { Slots } from "../heap";
import { findAttribute } from "../interpreter/attributes";
import type { Run } from "../interpreter/run";
import { simpleNamespace } from "../modules/inspect";
import { withForwardSlashes } from "../stdlib/paths";
import type { ParameterKind } from "../syntax/ast";
import { docstringOf } from "../syntax/body";
import { scopeOf } from "../syntax/scopes";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  Instance,
  ModuleValue,
  type Namespace,
  NativeFunction,
  type Value,
} from "../values";
import { objectClass } from "./objects";
import { typeOf } from "./types";

/** The parts of a code object from which decorators read a function's parameters. */
function codeOf({ node, scope }: FunctionValue): Value {
  const named = (...kinds: ParameterKind[]): string[] =>
    node.params.filter(({ category }) => kinds.includes(category)).map(({ name }) => name);
  const [positional, keywords] = [named("positionalOnly", "positional"), named("keywordOnly")];
  const names = new Set([...positional, ...keywords, ...named("varPositional", "varKeyword"), ...scopeOf(node).locals]);
  return simpleNamespace({
    co_argcount: positional.length,
    co_kwonlyargcount: keywords.length,
    co_varnames: new PyTuple([...names]),
    co_filename: withForwardSlashes(scope.module.path),
  });
}

/** `__dict__` and `globals()`: a dict whose entries are an object's attributes. */
export class NamespaceView extends PyDict {
  override readonly slots: Slots;

  constructor(private readonly namespace: Namespace) {
    super();
    this.slots = namespace.attributes;
  }

  override willChange(): void {
    this.namespace.willChange();
  }

  override write(slots: Slots, key: HashKey, value: Value): void {
    if (this.namespace.owner) this.namespace.write(slots, key, value);
  }
}

export function functionAttribute(
  run: Run,
  target: FunctionValue | NativeFunction | BoundMethod,
  name: string,
): Value | undefined {
  if (name === "__call__") return target;
  if (name === "__class__") return typeOf(target);
  if (target instanceof BoundMethod) {
    if (name === "__self__") return target.self;
    return name === "__func__" ? target.callee : findAttribute(run, target.callee, name);
  }
  if (target instanceof NativeFunction) {
    if (name === "__name__" || name === "__qualname__") return target.name.slice(target.name.lastIndexOf(".") + 1);
    // A library's class may be modelled as a function.
    const member = run.loader.parts.libraries.member(target.name, name);
    return member === undefined ? run.unknown(`${target.name}.${name} is not modelled`) : member;
  }
  const assigned = target.attributes.get(name);
  if (assigned !== undefined) return assigned;
  const intrinsic = intrinsicAttribute(run, target, name);
  return intrinsic === undefined ? target.unknownDecorators[0]?.derive() : intrinsic;
}

function intrinsicAttribute(run: Run, fn: FunctionValue, name: string): Value | undefined {
  const { node } = fn;
  switch (name) {
    case "__name__":
      return fn.name;
    case "__qualname__": {
      const outer = fn.definingClass?.name ?? (fn.scope.callee && `${fn.scope.callee.name}.<locals>`);
      return outer ? `${outer}.${fn.name}` : fn.name;
    }
    case "__module__":
      return fn.module.name;
    case "__doc__": {
      const wrapped = fn.attributes.get("__wrapped__");
      if (wrapped instanceof FunctionValue && wrapped !== fn) return run.getAttribute(wrapped, name);
      if (node.kind === "Lambda") return null;
      run.evaluation.bodies.add(node);
      return docstringOf(node);
    }
    case "__dict__":
      return new NamespaceView(fn);
    case "__globals__":
      return new NamespaceView(fn.module);
    case "__annotations__": {
      const annotations = new PyDict();
      for (const each of [...node.params.map((param) => param.name), "return"]) {
        const annotation = fn.annotation(each);
        if (annotation !== undefined) annotations.set(each, annotation);
      }
      // Kept, because code edits it to change what an engine sees.
      fn.attributes.set(name, annotations);
      return annotations;
    }
    case "__get__":
      return new NativeFunction("function.__get__", (call) => new BoundMethod(call.arg(0), fn));
    case "__code__":
      return codeOf(fn);
    case "__closure__":
    case "__defaults__":
    case "__kwdefaults__":
      return run.unknown(`a function's ${name} is not modelled`);
    default:
      return undefined;
  }
}

export function classAttribute(run: Run, cls: ClassValue, name: string): Value | undefined {
  const order = (): Value[] => [...new Set([...cls.mro, objectClass()])];
  switch (name) {
    case "__name__":
    case "__qualname__":
      return cls.attributes.get(name) ?? cls.name;
    case "__module__":
      return cls.attributes.get(name) ?? (cls.qualifiedName.slice(0, -cls.name.length - 1) || "builtins");
    case "__class__":
      return typeOf(cls);
    case "__mro__":
      return new PyTuple(order());
    case "mro":
      return cls.lookup(name) ?? new NativeFunction("type.mro", () => new PyList(order()));
    case "__bases__":
      return new PyTuple(
        cls.bases.length + cls.unknownBases.length > 0 ? [...cls.bases, ...cls.unknownBases] : [objectClass()],
      );
    case "__dict__":
      return new NamespaceView(cls);
    case "__annotations__":
      return cls.attributes.get(name) ?? annotationsOf([cls]);
    case "__subclasses__":
      return new NativeFunction("type.__subclasses__", () => subclassesOf(run, cls));
    default:
      return undefined;
  }
}

export function annotationsOf(classes: readonly ClassValue[]): PyDict {
  const declarations = classes.flatMap((cls) => [...cls.declarations]);
  return new PyDict(declarations.map(([name, { scope, annotation }]) => [name, scope.annotation(annotation)]));
}

/** Those defined by this module and by what it has imported, so that the answer does not depend on unrelated files. */
function subclassesOf(run: Run, base: ClassValue): PyList {
  const evaluations = new Set([run.evaluation]);
  for (const evaluation of evaluations) for (const imported of evaluation.imports) evaluations.add(imported);
  const classes = [...evaluations].flatMap((evaluation) => evaluation.subclasses);
  return new PyList(classes.filter((cls) => cls.bases.includes(base)).sort((a, b) => a.serial - b.serial));
}

/** As `dir`, without the names that every object has. */
export function namesOf(target: Value): string[] {
  const cls = target instanceof ClassValue ? target : typeOf(target);
  const holders =
    target instanceof ModuleValue
      ? [target]
      : [...(target instanceof Instance || target instanceof FunctionValue ? [target] : []), ...cls.mro];
  return [...new Set(holders.flatMap((holder) => [...holder.attributes.keys()]))].sort();
}

/** Reading, writing and deleting attributes. */
import { objectClass, Super } from "../builtins/objects";
import { classAttribute, functionAttribute, NamespaceView } from "../builtins/reflection";
import { typeName, typeOf } from "../builtins/types";
import { Container, PyTuple } from "../containers";
import { pyError } from "../errors";
import { PyObject } from "../heap";
import {
  BoundMethod,
  ClassValue,
  FunctionValue,
  GenericAlias,
  Instance,
  ModuleValue,
  Namespace,
  NativeFunction,
  NativeMethod,
  NativeObject,
  Unknown,
  type Value,
} from "../values";
import { libraryMember, moduleAttribute } from "./imports";
import { bind, callSpecial, mayHaveAnything, overAlternatives, special } from "./protocols";
import type { Run } from "./run";

export function getAttribute(run: Run, target: Value, name: string): Value {
  const value = findAttribute(run, target, name);
  if (value !== undefined) return value;
  let owner = `'${typeName(target)}' object`;
  if (target instanceof ModuleValue) owner = `module '${target.name}'`;
  if (target instanceof ClassValue) owner = `type object '${target.name}'`;
  throw pyError("AttributeError", `${owner} has no attribute '${name}'`);
}

export function findAttribute(run: Run, target: Value, name: string): Value | undefined {
  if (target instanceof Unknown) return unknownAttribute(run, target, name);
  if (target instanceof ModuleValue) {
    return name === "__dict__" ? new NamespaceView(target) : moduleAttribute(run, target, name);
  }
  if (target instanceof ClassValue) return attributeOfClass(run, target, name);
  if (target instanceof Super) return inheritedAttribute(run, target, name);
  if (target instanceof FunctionValue || target instanceof NativeFunction || target instanceof BoundMethod) {
    return functionAttribute(run, target, name);
  }
  if (target instanceof GenericAlias) return aliasAttribute(run, target, name);
  const found = ownAttribute(run, target, name);
  if (found !== undefined) return found;
  const dynamic = callSpecial(run, target, "__getattr__", [name]);
  return dynamic === undefined ? missingAttribute(run, target, name) : dynamic;
}

/** As `object.__getattribute__`. */
export function ownAttribute(run: Run, target: Value, name: string): Value | undefined {
  const cls = typeOf(target);
  const inherited = cls.lookup(name);
  if (target instanceof Instance) {
    const own = target.attributes.get(name);
    if (own !== undefined && !isDataDescriptor(inherited)) return own;
    if (name === "__dict__") return new NamespaceView(target);
  }
  if (inherited !== undefined) return bind(run, inherited, target, cls);
  return name === "__class__" ? cls : undefined;
}

export function missingAttribute(run: Run, target: Value, name: string): Value | undefined {
  const universal = objectClass().lookup(name);
  if (universal !== undefined)
    return bind(run, universal, target instanceof ClassValue ? undefined : target, objectClass());
  const unknown = mayHaveAnything(run, target, name);
  return unknown?.derive({ attribute: { of: unknown, name } });
}

function unknownAttribute(run: Run, target: Unknown, name: string): Value {
  const { symbol } = target;
  if (symbol !== undefined) {
    return name === "__name__" && target.isClassName
      ? symbol.slice(symbol.lastIndexOf(".") + 1)
      : libraryMember(run, symbol, name, false);
  }
  if (target.alternatives) return overAlternatives(run, target, (each) => getAttribute(run, each, name));
  return target.derive({ attribute: { of: target, name } });
}

function attributeOfClass(run: Run, cls: ClassValue, name: string): Value | undefined {
  const reflected = name.startsWith("__") || name === "mro" ? classAttribute(run, cls, name) : undefined;
  if (reflected !== undefined) return reflected;
  const value = cls.lookup(name);
  if (value !== undefined) return bind(run, value, undefined, cls);
  const { metaclass } = cls;
  const ofMetaclass = metaclass?.lookup(name);
  if (metaclass && ofMetaclass !== undefined) return bind(run, ofMetaclass, cls, metaclass);
  const dynamic = callSpecial(run, cls, "__getattr__", [name]);
  return dynamic === undefined ? missingAttribute(run, cls, name) : dynamic;
}

function inheritedAttribute(run: Run, { after, self }: Super, name: string): Value | undefined {
  const isOnClass = self instanceof ClassValue && self.inherits(after);
  const cls = isOnClass ? self : typeOf(self);
  const bases = [...cls.mro.slice(cls.mro.indexOf(after) + 1), objectClass()];
  const value = bases.find((base) => base.attributes.has(name))?.attributes.get(name);
  if (value === undefined) return mayHaveAnything(run, self, name);
  return bind(run, value, isOnClass ? undefined : self, cls);
}

function aliasAttribute(run: Run, alias: GenericAlias, name: string): Value | undefined {
  if (name === "__origin__") return alias.origin;
  return name === "__args__" ? new PyTuple([...alias.args]) : findAttribute(run, alias.origin, name);
}

function isDataDescriptor(value: Value | undefined): boolean {
  return (value instanceof Instance || value instanceof NativeObject) && value.cls.lookup("__set__") !== undefined;
}

export function setAttribute(run: Run, target: Value, name: string, value: Value): void {
  if (target instanceof Unknown) {
    if (target.alternatives) overAlternatives(run, target, (each) => (setAttribute(run, each, name, value), null));
    return;
  }
  if (callSpecial(run, target, "__setattr__", [name, value]) === undefined) storeAttribute(run, target, name, value);
}

/** As `object.__setattr__`. */
export function storeAttribute(run: Run, target: Value, name: string, value: Value): void {
  const descriptor = target instanceof Instance ? target.cls.lookup(name) : undefined;
  const setter = descriptor && !(descriptor instanceof NativeMethod) ? special(run, descriptor, "__set__") : undefined;
  if (setter) run.call(setter, [target, value]);
  else if (target instanceof Namespace) {
    // A library's own objects are shared by every evaluation, so patches to them are dropped.
    if (!target.owner) return;
    target.willChange();
    target.write(target.attributes, name, value);
  } else if (!(target instanceof PyObject) || target instanceof Container) {
    throw pyError("AttributeError", `'${typeName(target)}' object has no attribute '${name}'`);
  }
}

export function deleteAttribute(run: Run, target: Value, name: string): void {
  if (callSpecial(run, target, "__delattr__", [name]) !== undefined) return;
  if (!(target instanceof Namespace) || !target.owner || run.doubtSince(target.serial)) return;
  target.willChange();
  if (!target.attributes.delete(name)) throw pyError("AttributeError", name);
}

/** The built-in types, and which type a value has. */
import { PyDict, PyIterator, PyList, PySet, PyTuple } from "../containers";
import { pyError } from "../errors";
import { runningAs } from "../heap";
import { any, type Truth, whichever } from "../interpreter/comparisons";
import { Generator } from "../interpreter/generators";
import { callSpecial } from "../interpreter/protocols";
import type { Run } from "../interpreter/run";
import { nativeClass } from "../library";
import { topLevelName } from "../loading/libraries";
import { standardModules } from "../loading/standardModules";
import { abstractCheck } from "../modules/abstract";
import {
  BoundMethod,
  Bytes,
  ClassValue,
  Float,
  FunctionValue,
  GenericAlias,
  Instance,
  libraryName,
  ModuleValue,
  NativeFunction,
  NativeObject,
  Unknown,
  type Value,
} from "../values";
import { dictClass } from "./dict";
import { generatorClass, iteratorClass } from "./iterators";
import { listClass, tupleClass } from "./list";
import { boolClass, floatClass, intClass } from "./numbers";
import { objectClass, typeTypeClass } from "./objects";
import { setClass } from "./set";
import { bytesClass, strClass } from "./str";

const types = new Map<string, ClassValue>();

function makeType(name: string): ClassValue {
  switch (name) {
    case "object":
      return objectClass();
    case "type":
      return typeTypeClass();
    case "str":
      return strClass();
    case "bytes":
      return bytesClass();
    case "int":
      return intClass();
    case "bool":
      return boolClass();
    case "float":
      return floatClass();
    case "list":
      return listClass();
    case "tuple":
      return tupleClass();
    case "dict":
      return dictClass();
    case "set":
    case "frozenset":
      return setClass(name);
    case "iterator":
      return iteratorClass();
    case "generator":
      return generatorClass();
    default:
      return nativeClass(name, Instance, { complete: true });
  }
}

/** A built-in type by the name that `type(x).__name__` gives. */
export function typeClass(name: string): ClassValue {
  let cls = types.get(name);
  if (!cls) types.set(name, (cls = runningAs(undefined, () => makeType(name))));
  return cls;
}

export function typeOf(value: Value): ClassValue {
  if (value instanceof Instance || value instanceof NativeObject) return value.cls;
  return (value instanceof ClassValue && value.metaclass) || typeClass(builtinTypeName(value));
}

export function typeName(value: Value): string {
  return typeOf(value).name;
}

function builtinTypeName(value: Value): string {
  if (typeof value === "string") return "str";
  if (typeof value === "boolean") return "bool";
  if (typeof value !== "object") return "int";
  if (value === null) return "NoneType";
  if (value instanceof PyList) return "list";
  if (value instanceof PyDict) return "dict";
  if (value instanceof PyTuple) return "tuple";
  if (value instanceof PySet) return value.frozen ? "frozenset" : "set";
  if (value instanceof Float) return "float";
  if (value instanceof Bytes) return "bytes";
  if (value instanceof PyIterator) return value instanceof Generator ? "generator" : "iterator";
  if (value instanceof FunctionValue) return "function";
  if (value instanceof ClassValue) return "type";
  if (value instanceof ModuleValue) return "module";
  if (value instanceof BoundMethod) return "method";
  if (value instanceof GenericAlias) return "GenericAlias";
  return value instanceof Unknown ? "object" : "builtin_function_or_method";
}

export function isInstance(run: Run, value: Value, type: Value): Truth {
  if (type === objectClass()) return true;
  if (!(value instanceof Unknown)) {
    const custom = callSpecial(run, type, "__instancecheck__", [value]);
    return custom === undefined ? isSubclass(run, typeOf(value), type) : run.truth(custom);
  }
  if (value.parts) return isSubclass(run, typeClass("str"), type);
  if (type instanceof PyTuple) return any(type.items, (each) => isInstance(run, value, each));
  if (type instanceof ClassValue && cannotBe(value, type)) return false;
  return whichever(value, (each) => isInstance(run, each, type));
}

/** What is known of a library's modules, classes and objects without a model of it. */
function cannotBe({ symbol, isClassName, origin, library = "" }: Unknown, type: ClassValue): boolean {
  const from = topLevelName(library);
  const typeFrom = topLevelName(type.qualifiedName);
  const isModuleOrClass = isClassName || symbol === from;
  if (type.definition) return isModuleOrClass || (symbol === undefined && origin?.callee.isClassName === true);
  if (["type", "module", "collections", "enum"].includes(typeFrom)) return false;
  if (isModuleOrClass) return true;
  const isThirdParty = type.qualifiedName.includes(".") && !standardModules().has(typeFrom);
  // A library's own functions are not its objects, and the standard library holds none of them.
  return isThirdParty && symbol !== undefined && (standardModules().has(from) || from === typeFrom);
}

export function isSubclass(run: Run, cls: ClassValue, type: Value): Truth {
  if (type instanceof ClassValue) return type === objectClass() || cls.inherits(type) || abstractCheck(cls, type);
  if (type instanceof PyTuple) return any(type.items, (each) => isSubclass(run, cls, each));
  if (type instanceof GenericAlias && libraryName(type) === "typing.Union") {
    return any(type.args, (each) => isSubclass(run, cls, each === null ? typeClass("NoneType") : each));
  }
  if (type instanceof GenericAlias) return isSubclass(run, cls, type.origin);
  if (!(type instanceof Unknown || type instanceof NativeFunction)) {
    throw pyError("TypeError", "isinstance() arg 2 must be a type, a tuple of types, or a union");
  }
  const name = libraryName(type);
  if (name !== undefined && cls.unknownBases.some((base) => base.symbol === name)) return true;
  // A class that is wholly known cannot derive from a library's. A modelled one can, from that same library's.
  const library = `${name?.split(".")[0]}.`;
  const mayDerive =
    name === undefined ||
    cls.unknownBases.length > 0 ||
    cls.mro.some((each) => each.isPartlyModelled && each.qualifiedName.startsWith(library));
  return mayDerive && (type instanceof Unknown ? type.derive() : run.unknown(`the class ${name} is not modelled`));
}

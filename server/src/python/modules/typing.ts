/** `typing`. Its names that are not listed here are symbols, and subscripting any of them gives a `GenericAlias`. */
import { annotationsOf } from "../builtins/reflection";
import { typeClass } from "../builtins/types";
import { PyDict, PyTuple } from "../containers";
import { type Members, nativeClass, once } from "../library";
import {
  ClassValue,
  GenericAlias,
  Instance,
  libraryName,
  type Native,
  NativeFunction,
  Unknown,
  type Value,
} from "../values";
import { abstractCollections } from "./abstract";
import { namedTupleBase } from "./namedTuple";

function marker(name: string): ClassValue {
  return nativeClass(`typing.${name}`, Instance, { complete: true });
}

const union = once(() => marker("Union"));

export function isType(value: Value): boolean {
  if (value instanceof Unknown) return value.isClassName;
  return (
    value === null || value instanceof ClassValue || value instanceof GenericAlias || value instanceof NativeFunction
  );
}

export function unionOf(members: readonly Value[]): Value {
  const flat = members.flatMap((each) =>
    each instanceof GenericAlias && each.origin === union() ? each.args : [each],
  );
  const distinct = [...new Set(flat.map((each) => (each === typeClass("NoneType") ? null : each)))];
  return distinct.length === 1 ? (distinct[0] ?? null) : new GenericAlias(union(), distinct);
}

export function subscriptType(origin: Value, key: Value): Value {
  const args = key instanceof PyTuple ? key.items : [key];
  if (origin === union()) return unionOf(args);
  if (libraryName(origin) === "typing.Optional") return unionOf([key, null]);
  return origin instanceof GenericAlias ? origin : new GenericAlias(origin, args);
}

export function typing(): Members {
  const identity: Native = (call) => call.arg(0);
  const typedDict = nativeClass("typing.TypedDict", Instance, {
    construct: (call, cls) => (cls.definition ? call.runtime.invoke(typeClass("dict"), call) : typeClass("dict")),
    subclassed(cls) {
      cls.attributes.set(
        "__new__",
        new NativeFunction("typing.TypedDict", (call) => call.runtime.invoke(typeClass("dict"), call.shift())),
      );
    },
  });
  const markers = ["Any", "Optional", "Literal", "Annotated", "ClassVar", "Final", "Generic", "Protocol"];
  return {
    ...abstractCollections(),
    ...Object.fromEntries(markers.map((name) => [name, marker(name)])),
    ...Object.fromEntries(
      ["List", "Dict", "Set", "FrozenSet", "Tuple", "Type"].map((name) => [name, typeClass(name.toLowerCase())]),
    ),
    Text: typeClass("str"),
    Union: union(),
    NamedTuple: namedTupleBase(),
    TypedDict: typedDict,
    TYPE_CHECKING: false,
    cast: (call) => call.arg(1, "val"),
    NewType: (call) => call.arg(1),
    overload: identity,
    final: identity,
    override: identity,
    no_type_check: identity,
    runtime_checkable: identity,
    get_args(call) {
      const type = call.arg(0);
      if (!(type instanceof GenericAlias)) return call.unknown?.derive() ?? new PyTuple([]);
      return new PyTuple(
        type.args.map((each) => (each === null && type.origin === union() ? typeClass("NoneType") : each)),
      );
    },
    get_origin(call) {
      const type = call.arg(0);
      return type instanceof GenericAlias ? type.origin : (call.unknown?.derive() ?? null);
    },
    get_type_hints(call) {
      const target = call.arg(0);
      if (target instanceof ClassValue) return annotationsOf(target.mro.toReversed());
      const annotations = call.runtime.getAttribute(target, "__annotations__");
      return annotations instanceof PyDict ? new PyDict(annotations.entries()) : annotations;
    },
  };
}

/** `abc` and `collections.abc`. */
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyList, PyTuple } from "../containers";
import { PyError } from "../errors";
import { type ClassSpec, type Members, nativeClass, once } from "../library";
import { type ClassValue, Instance, type Value } from "../values";

const PREFIX = "collections.abc.";
const SIZED = ["str", "bytes", "list", "tuple", "range", "dict", "set", "frozenset", "dict_view"];

/** The built-in types that count as each abstract class, and the method that makes any class count. */
const MEMBERSHIP: Readonly<Record<string, { readonly types: readonly string[]; readonly method?: string }>> = {
  Iterable: { types: [...SIZED, "iterator"], method: "__iter__" },
  Iterator: { types: ["iterator"], method: "__next__" },
  Generator: { types: ["generator"] },
  Sized: { types: SIZED, method: "__len__" },
  Collection: { types: SIZED, method: "__len__" },
  Container: { types: SIZED, method: "__contains__" },
  Sequence: { types: ["str", "bytes", "list", "tuple", "range"] },
  MutableSequence: { types: ["list"] },
  Mapping: { types: ["dict", `${PREFIX}MutableMapping`] },
  MutableMapping: { types: ["dict"] },
  Set: { types: ["set", "frozenset"] },
  MutableSet: { types: ["set"] },
  Callable: { types: ["function", "method", "builtin_function_or_method", "type"], method: "__call__" },
};

/** Whether a class counts as a subclass of an abstract one without deriving from it. */
export function abstractCheck(cls: ClassValue, abstract: ClassValue): boolean {
  const rule = abstract.qualifiedName.startsWith(PREFIX) ? MEMBERSHIP[abstract.name] : undefined;
  if (!rule) return false;
  return (
    rule.types.some((type) => cls.inherits(type)) ||
    (rule.method !== undefined && cls.lookup(rule.method) !== undefined)
  );
}

function mappingMixins(): ClassSpec<Instance>["methods"] {
  const over = (self: Value, { runtime }: Call, show: (key: Value) => Value): Value =>
    new PyList(runtime.list(self).map(show));
  const find = (self: Value, call: Call): Value | PyError =>
    call.runtime.attempt(() => call.runtime.getItem(self, call.arg(0)));
  return {
    keys: (self, call) => over(self, call, (key) => key),
    values: (self, call) => over(self, call, (key) => call.runtime.getItem(self, key)),
    items: (self, call) => over(self, call, (key) => new PyTuple([key, call.runtime.getItem(self, key)])),
    __contains__: (self, call) => !(find(self, call) instanceof PyError),
    get(self, call) {
      const value = find(self, call);
      return value instanceof PyError ? (call.optional(1, "default") ?? null) : value;
    },
  };
}

export const abstractCollections = once((): Members => {
  const classes = Object.keys(MEMBERSHIP).map((name) => {
    const spec = { methods: name.endsWith("Mapping") ? mappingMixins() : {}, complete: !name.startsWith("Mutable") };
    return [name, nativeClass(PREFIX + name, Instance, spec)];
  });
  return Object.fromEntries(classes);
});

export function abc(): Members {
  return {
    ABC: nativeClass("abc.ABC", Instance, { complete: true, classMethods: { register: (_cls, call) => call.arg(0) } }),
    ABCMeta: nativeClass("abc.ABCMeta", Instance, { bases: [typeClass("type")], complete: true }),
    abstractmethod: (call) => call.arg(0),
  };
}

/** Subclasses of `dict` and `list`. `namedtuple` is with the class machinery. */
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyDict } from "../containers";
import { pyError } from "../errors";
import { type ClassSpec, type Members, nativeClass } from "../library";
import { type ClassValue, Instance, unwrap, type Value } from "../values";
import { callMethod, drain, flag, integerOr, known, knownPairs, list, real, tuple, unmodelled } from "./support";

function dictOf(self: Instance): PyDict {
  return self.native instanceof PyDict ? self.native : (self.native = new PyDict());
}

function fill(self: Instance, call: Call): null {
  call.runtime.invoke(call.runtime.getAttribute(dictOf(self), "update"), call);
  return null;
}

/** Its methods are those of `dict`, but for these. */
function dictClass(name: string, { methods, classMethods }: ClassSpec<Instance>): ClassValue {
  const cls = nativeClass(`collections.${name}`, Instance, {
    bases: [typeClass("dict")],
    classMethods: {
      fromkeys: (self, call) =>
        call.runtime.call(self, [callMethod(call.runtime, typeClass("dict"), "fromkeys", ...call.args)]),
      ...classMethods,
    },
    methods: {
      __init__: fill,
      __repr__: (_, call) => unmodelled(call.runtime, `the repr of a ${name}`),
      copy: (self) => {
        const copy = new Instance(self.cls, self.call);
        copy.native = new PyDict(dictOf(self).entries()).doubting(dictOf(self).doubt);
        for (const [key, value] of self.attributes) copy.attributes.set(key, value);
        return copy;
      },
      ...methods,
    },
  });
  // `__init__` sets it up, whatever arguments a subclass takes.
  cls.hooks = {};
  return cls;
}

function defaultdict(): ClassValue {
  return dictClass("defaultdict", {
    methods: {
      __init__: (self, call) => {
        self.attributes.set("default_factory", call.optional(0) ?? null);
        return fill(self, call.shift());
      },
      __missing__: (self, call) => {
        const factory = self.attributes.get("default_factory") ?? null;
        if (factory === null) throw pyError("KeyError", known(call.runtime.repr(call.arg(0))));
        const value = call.runtime.call(factory);
        call.runtime.setItem(dictOf(self), call.arg(0), value);
        return value;
      },
    },
  });
}

function orderedDict(): ClassValue {
  return dictClass("OrderedDict", {
    methods: {
      move_to_end: (self, call) => {
        const dict = dictOf(self);
        const key = known(call.arg(0, "key"));
        call.runtime.getItem(dict, key);
        const moved = flag(call, 1, "last", true)
          ? [key]
          : dict.keys().filter((other) => !known(call.runtime.equals(other, key)));
        call.runtime.spend(moved.length);
        for (const each of moved) dict.set(each, callMethod(call.runtime, dict, "pop", each));
        return null;
      },
      popitem: (self, call) => {
        const dict = dictOf(self);
        if (flag(call, 0, "last", true) || dict.size === 0) return callMethod(call.runtime, dict, "popitem");
        const [key = null] = knownPairs(call.runtime, dict)[0] ?? [];
        return tuple(key, callMethod(call.runtime, dict, "pop", key));
      },
    },
  });
}

function count(self: Instance, call: Call, operator: "+" | "-"): null {
  const { runtime } = call;
  const counts = dictOf(self);
  const source = unwrap(call.optional(0) ?? list([]));
  const { items, doubt } = drain(runtime, source);
  const amounts = items.map((item): [Value, Value] => [
    item,
    source instanceof PyDict ? runtime.getItem(source, item) : 1,
  ]);
  for (const [key, amount] of [...amounts, ...call.kwargs]) {
    runtime.setItem(counts, key, doubt?.derive() ?? runtime.binary(operator, counts.get(key) ?? 0, amount));
  }
  counts.doubting(doubt ?? call.doubt);
  return null;
}

function counter(): ClassValue {
  const entries = (self: Instance, call: Call): [Value, Value][] => knownPairs(call.runtime, self);
  const declined = (_: Instance, call: Call): Value => unmodelled(call.runtime, "arithmetic on a Counter");
  return dictClass("Counter", {
    methods: {
      __init__: (self, call) => count(self, call, "+"),
      __missing__: (self) => dictOf(self).doubt?.derive() ?? 0,
      __add__: declined,
      __sub__: declined,
      __or__: declined,
      __and__: declined,
      update: (self, call) => count(self, call, "+"),
      subtract: (self, call) => count(self, call, "-"),
      total: (self, call) =>
        entries(self, call).reduce<Value>((total, [, amount]) => call.runtime.binary("+", total, amount), 0),
      most_common: (self, call) => {
        const sorted = entries(self, call).sort(([, a], [, b]) => real(b) - real(a));
        return list(
          sorted.slice(0, Math.max(0, integerOr(call, 0, "n", sorted.length))).map((entry) => tuple(...entry)),
        );
      },
    },
  });
}

/** Only a queue with no `maxlen`. */
function deque(): ClassValue {
  const cls = nativeClass("collections.deque", Instance, {
    bases: [typeClass("list")],
    methods: {
      __init__: (self, call) => {
        self.native =
          call.args.length > 1 || call.kwargs.size > 0
            ? call.runtime.unknown("a bounded deque is not modelled")
            : call.runtime.invoke(typeClass("list"), call);
        return null;
      },
      __repr__: (_, call) => unmodelled(call.runtime, "the repr of a deque"),
      popleft: (self, call) => callMethod(call.runtime, self.native ?? null, "pop", 0),
      appendleft: (self, call) => callMethod(call.runtime, self.native ?? null, "insert", 0, call.arg(0)),
    },
  });
  cls.hooks = {};
  return cls;
}

export function collections(): Members {
  return { defaultdict: defaultdict(), OrderedDict: orderedDict(), Counter: counter(), deque: deque() };
}

import { Call } from "../call";
import { PyDict, PyTuple } from "../containers";
import { pyError } from "../errors";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import {
  FunctionValue,
  BoundMethod,
  type ClassValue,
  Instance,
  Namespace,
  NativeFunction,
  Unknown,
  type Value,
} from "../values";
import { singledispatch } from "./dispatch";
import { drain, tuple } from "./support";

export class Partial extends Instance {
  constructor(
    readonly callee: Value,
    readonly bound: Call,
  ) {
    super(partialClass(), bound);
  }
}

/** One call with the arguments of both, each still pointing at where it was written. */
function merge(bound: Call, call: Call): Call {
  const spans = [...bound.args.map((_, index) => bound.argSpans[index]), ...call.argSpans];
  const kwargs = new Map([...bound.kwargs, ...call.kwargs]);
  const merged = new Call(
    call.runtime,
    call.span,
    [...bound.args, ...call.args],
    kwargs,
    spans,
    new Map([...bound.kwargSpans, ...call.kwargSpans]),
  );
  merged.doubt = bound.doubt ?? call.doubt;
  return merged;
}

const partialClass = once((): ClassValue =>
  nativeClass("functools.partial", Partial, {
    construct: (call) => new Partial(call.arg(0), call.shift()),
    properties: {
      func: (self) => self.callee,
      args: (self) => new PyTuple([...self.bound.args]),
      keywords: (self) => new PyDict(self.bound.kwargs),
    },
    methods: { __call__: (self, call) => call.runtime.invoke(self.callee, merge(self.bound, call)) },
  }),
);

function updateWrapper(runtime: Runtime, wrapper: Value, wrapped: Value): Value {
  if (!(wrapper instanceof Namespace)) return wrapper;
  // A function finds its docstring through `__wrapped__`: reading it here would make the import depend on the body.
  const followsDoc = wrapper instanceof FunctionValue && wrapped instanceof FunctionValue;
  for (const name of ["__module__", "__name__", "__qualname__", ...(followsDoc ? [] : ["__doc__"])]) {
    const value = runtime.findAttribute(wrapped, name);
    if (value !== undefined) runtime.setAttribute(wrapper, name, value);
  }
  if (wrapped instanceof Namespace)
    for (const [name, value] of wrapped.attributes) runtime.setAttribute(wrapper, name, value);
  runtime.setAttribute(wrapper, "__wrapped__", wrapped);
  return wrapper;
}

/** It really remembers, since a cached factory gives every caller the same object. Nothing is evicted. */
class Cached extends Instance {
  readonly results = new PyDict();

  constructor(readonly callee: Value) {
    super(cachedClass(), undefined);
  }
}

function callCached({ callee, results }: Cached, call: Call): Value {
  if (call.unknown) return call.runtime.invoke(callee, call);
  const key = tuple(new PyTuple([...call.args]), ...[...call.kwargs].flat());
  const remembered = results.get(key);
  if (remembered !== undefined) return remembered;
  const result = call.runtime.invoke(callee, call);
  if (call.runtime.conditions.length === 0) results.set(key, result);
  return result;
}

const cachedClass = once((): ClassValue =>
  nativeClass("functools._lru_cache_wrapper", Cached, {
    methods: {
      __call__: callCached,
      __get__: (self, call) => (call.arg(0) === null ? self : new BoundMethod(call.arg(0), self)),
      cache_clear: (self) => {
        for (const key of self.results.keys()) self.results.delete(key);
        return null;
      },
    },
  }),
);

function readCachedProperty(self: Instance, call: Call): Value {
  const { runtime } = call;
  const [owner, getter] = [call.arg(0), self.call?.arg(0) ?? null];
  if (!(owner instanceof Instance)) return self;
  const value = runtime.call(getter, [owner]);
  if (runtime.conditions.length === 0) {
    owner.willChange();
    owner.attributes.set(runtime.text(runtime.getAttribute(getter, "__name__")), value);
  }
  return value;
}

function reduce(call: Call): Value {
  const { items, doubt } = drain(call.runtime, call.arg(1));
  if (doubt) return doubt.derive();
  const initial = call.optional(2, "initial");
  const all = initial === undefined ? items : [initial, ...items];
  if (all.length === 0) throw pyError("TypeError", "reduce() of empty iterable with no initial value");
  return all.reduce((total, item) => call.runtime.call(call.arg(0), [total, item]));
}

export function functools(): Members {
  const cache = (call: Call): Value =>
    call.arg(0) instanceof Unknown ? call.arg(0) : updateWrapper(call.runtime, new Cached(call.arg(0)), call.arg(0));
  return {
    partial: partialClass(),
    cached_property: nativeClass("functools.cached_property", Instance, {
      methods: { __init__: () => null, __get__: readCachedProperty },
    }),
    cache,
    lru_cache: (call) =>
      call.args[0] instanceof Namespace ? cache(call) : new NativeFunction("functools.lru_cache", cache),
    reduce,
    singledispatch: singledispatch(),
    update_wrapper: (call) => updateWrapper(call.runtime, call.arg(0, "wrapper"), call.arg(1, "wrapped")),
    wraps: (call) =>
      new NativeFunction("functools.wraps", (inner) =>
        updateWrapper(inner.runtime, inner.arg(0), call.arg(0, "wrapped")),
      ),
  };
}

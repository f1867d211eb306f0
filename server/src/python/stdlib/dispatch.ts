/** `functools.singledispatch`. */
import type { Call } from "../call";
import { PyDict } from "../containers";
import { nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { typeClass } from "../builtins/types";
import { ClassValue, FunctionValue, GenericAlias, Instance, NativeFunction, type Value } from "../values";
import { known, knownPairs, settled, unmodelled } from "./support";

const REGISTRY = "registry";

function add(runtime: Runtime, self: Instance, type: Value, fn: Value): Value {
  for (const each of type instanceof GenericAlias ? type.args : [type])
    runtime.setItem(runtime.getAttribute(self, REGISTRY), each ?? typeClass("NoneType"), fn);
  return fn;
}

function register(self: Instance, call: Call): Value {
  const { runtime } = call;
  const [first, second] = [call.arg(0, "cls"), call.optional(1, "func")];
  if (first instanceof FunctionValue) {
    const [annotated] = knownPairs(runtime, runtime.getAttribute(first, "__annotations__"));
    return add(runtime, self, annotated?.[1] ?? null, first);
  }
  if (second !== undefined) return add(runtime, self, first, second);
  return new NativeFunction("functools.register", (applied) => add(applied.runtime, self, first, applied.arg(0)));
}

function dispatch(self: Instance, call: Call): Value {
  const { runtime } = call;
  const subject = call.arg(0);
  const registry = new Map(knownPairs(runtime, settled(runtime.getAttribute(self, REGISTRY))));
  const { mro } = known(runtime.typeOf(subject));
  const matching = [...registry.keys()].filter((type) => known(runtime.isInstance(subject, type)));
  if (matching.some((type) => !(type instanceof ClassValue && mro.includes(type))))
    unmodelled(runtime, "dispatch on an abstract class");
  const nearest = mro.find((type) => registry.has(type));
  return runtime.invoke((nearest && registry.get(nearest)) ?? self.call?.arg(0, "func") ?? null, call);
}

export const singledispatch = once((): ClassValue =>
  nativeClass("functools.singledispatch", Instance, {
    methods: {
      __init__(self) {
        self.attributes.set(REGISTRY, new PyDict());
        return null;
      },
      __call__: dispatch,
      register,
    },
  }),
);

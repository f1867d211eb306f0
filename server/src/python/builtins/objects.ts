/** `object`, `type`, `super`, descriptors, ranges and slices. */
import type { Call } from "../call";
import { PyIterator, PyTuple } from "../containers";
import { pyError } from "../errors";
import { PyObject } from "../heap";
import { ownAttribute, storeAttribute } from "../interpreter/attributes";
import { allocate, construct, createClass } from "../interpreter/classes";
import { runOf } from "../interpreter/run";
import { guardedClass, nativeClass, NOT_IMPLEMENTED, once } from "../library";
import type { Runtime } from "../runtime";
import { BoundMethod, ClassValue, Instance, NativeObject, type Value } from "../values";
import { identityHash } from "./functions";
import { defaultRepr } from "./text";
import { typeClass } from "./types";

function classArgument(call: Call): ClassValue {
  const cls = call.arg(0);
  if (cls instanceof ClassValue) return cls;
  throw call.unknown ?? pyError("TypeError", "__new__(X): X is not a type object");
}

/** Every class has these, so it is left out of each `mro` and consulted last. */
export const objectClass = once((): ClassValue =>
  guardedClass("object", (_value): _value is Value => true, {
    complete: true,
    methods: {
      __init__(self, call) {
        const isUnset =
          self instanceof Instance && (self.native === undefined || call.args.length + call.kwargs.size > 0);
        const inner = isUnset ? self.cls.hooks.construct?.(call, self.cls) : undefined;
        if (isUnset && inner !== undefined) self.native = inner instanceof Instance ? inner.native : inner;
        return null;
      },
      __setattr__(self, call) {
        storeAttribute(runOf(call), self, call.text(0), call.arg(1));
        return null;
      },
      __getattribute__(self, call) {
        const value = ownAttribute(runOf(call), self, call.text(0));
        if (value === undefined) throw pyError("AttributeError", call.text(0));
        return value;
      },
      __eq__: (self, call) => self === call.arg(0) || NOT_IMPLEMENTED,
      __hash__: (self, call) => identityHash(call, self),
      __repr__: (self, call) => defaultRepr(call.runtime, self),
      __str__: (self, call) =>
        call.runtime.str(self instanceof Instance && self.native !== undefined ? self.native : call.runtime.repr(self)),
    },
    statics: {
      __doc__: null,
      __init_subclass__: () => null,
      __new__(call) {
        const cls = classArgument(call);
        if (cls.inherits("type")) return createClass(runOf(call), call.shift(), cls);
        return allocate(
          cls,
          call,
          call.args.length + call.kwargs.size > 1 || cls.inherits("dict") || cls.inherits("list")
            ? call.shift()
            : undefined,
        );
      },
    },
  }),
);

export const typeTypeClass = once((): ClassValue =>
  nativeClass("type", ClassValue, {
    complete: true,
    construct: (call, cls) =>
      call.args.length === 1 ? call.runtime.typeOf(call.arg(0)) : createClass(runOf(call), call, cls),
    methods: { __call__: (cls, call) => construct(runOf(call), cls, call) },
  }),
);

export const ellipsis = once(() => new Instance(typeClass("ellipsis"), undefined));

export class Super extends PyObject {
  constructor(
    readonly after: ClassValue,
    readonly self: Value,
  ) {
    super();
  }
}

class Property extends NativeObject {
  readonly cls = propertyClass();

  constructor(
    readonly getter: Value,
    readonly setter: Value,
  ) {
    super();
  }
}

export const propertyClass = once((): ClassValue =>
  nativeClass("property", Property, {
    construct: (call) => new Property(call.optional(0, "fget") ?? null, call.optional(1, "fset") ?? null),
    methods: {
      __get__: (self, call) => (call.arg(0) === null ? self : call.runtime.call(self.getter, [call.arg(0)])),
      __set__(self, { runtime, args }) {
        if (self.setter === null) throw pyError("AttributeError", "property has no setter");
        return runtime.call(self.setter, args);
      },
      getter: (self, call) => new Property(call.arg(0), self.setter),
      setter: (self, call) => new Property(self.getter, call.arg(0)),
      deleter: (self) => self,
    },
    properties: { fget: (self) => self.getter, fset: (self) => self.setter },
  }),
);

/** A `staticmethod` or a `classmethod`. */
export class MethodWrapper extends NativeObject {
  constructor(
    readonly cls: ClassValue,
    readonly wrapped: Value,
  ) {
    super();
  }
}

function wrapperClass(name: string, get: (wrapped: Value, owner: Value) => Value): ClassValue {
  return nativeClass(name, MethodWrapper, {
    construct: (call, cls) => new MethodWrapper(cls, call.arg(0)),
    methods: {
      __get__: (self, call) => get(self.wrapped, call.arg(1)),
      __call__: (self, call) => call.runtime.invoke(self.wrapped, call),
    },
    properties: { __func__: (self) => self.wrapped },
  });
}

export const staticMethodClass = once(() => wrapperClass("staticmethod", (wrapped) => wrapped));
export const classMethodClass = once(() =>
  wrapperClass("classmethod", (wrapped, owner) => new BoundMethod(owner, wrapped)),
);

export class PyRange extends NativeObject {
  readonly cls = rangeClass();
  readonly length: number;

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
    this.length = Math.max(Math.ceil((stop - start) / step), 0);
  }

  has(item: number): boolean {
    const index = (item - this.start) / this.step;
    return Number.isInteger(index) && index >= 0 && index < this.length;
  }

  iterator(): PyIterator {
    let index = 0;
    return new PyIterator(() => (index < this.length ? this.start + this.step * index++ : undefined));
  }

  override hashKey(): string {
    return `range ${this.length} ${this.length > 0 ? this.start : ""} ${this.length > 1 ? this.step : ""}`;
  }
}

export const rangeClass = once((): ClassValue =>
  nativeClass("range", PyRange, {
    construct(call) {
      if (call.args.length < 2) return new PyRange(0, call.integer(0), 1);
      const step = call.args.length > 2 ? call.integer(2) : 1;
      if (step === 0) throw pyError("ValueError", "range() arg 3 must not be zero");
      return new PyRange(call.integer(0), call.integer(1), step);
    },
    methods: {
      __len__: (self) => self.length,
      __iter__: (self) => self.iterator(),
      __repr__: ({ start, stop, step }) => `range(${start}, ${stop}${step === 1 ? "" : `, ${step}`})`,
    },
    properties: { start: (self) => self.start, stop: (self) => self.stop, step: (self) => self.step },
  }),
);

export class PySlice extends NativeObject {
  readonly cls = sliceClass();

  constructor(
    readonly start: Value,
    readonly stop: Value,
    readonly step: Value,
  ) {
    super();
  }

  /** The positions that it picks from a sequence of this length. */
  over(runtime: Runtime, length: number): PyRange {
    const step = this.step === null ? 1 : runtime.integer(this.step);
    if (step === 0) throw pyError("ValueError", "slice step cannot be zero");
    const [lowest, highest] = step > 0 ? [0, length] : [-1, length - 1];
    const clamp = (bound: Value, absent: number): number => {
      if (bound === null) return absent;
      const index = runtime.integer(bound);
      return index < 0 ? Math.max(index + length, lowest) : Math.min(index, highest);
    };
    return new PyRange(
      clamp(this.start, step > 0 ? lowest : highest),
      clamp(this.stop, step > 0 ? highest : lowest),
      step,
    );
  }
}

export const sliceClass = once((): ClassValue =>
  nativeClass("slice", PySlice, {
    construct: (call) =>
      call.args.length < 2
        ? new PySlice(null, call.arg(0), null)
        : new PySlice(call.arg(0), call.arg(1), call.optional(2) ?? null),
    methods: {
      indices(self, call) {
        const { start, stop, step } = self.over(call.runtime, call.integer(0));
        return new PyTuple([start, stop, step]);
      },
    },
    properties: { start: (self) => self.start, stop: (self) => self.stop, step: (self) => self.step },
  }),
);

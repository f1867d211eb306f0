/** How a library is taught to the evaluator. */
import type { Call } from "./call";
import { runningAs } from "./heap";
import { linearize } from "./linearize";
import {
  type ClassHooks,
  ClassValue,
  Instance,
  type Native,
  NativeFunction,
  NativeMethod,
  Unknown,
  type Value,
} from "./values";

/** A plain function becomes a `NativeFunction` with its dotted name. */
export type Member = Value | Native;
export type Members = Readonly<Record<string, Member>>;

/**
 * A name that no library supplies is an `Unknown` with that `symbol`, so a library lists only what it models.
 * Several libraries may add to one module. The workspace cannot shadow a top-level package named in `modules`.
 */
export interface Library {
  /** By dotted module name. Each is called at most once a `Program`, when a member is first needed. */
  readonly modules: Readonly<Record<string, () => Members>>;
  /** Asked once for each name that `modules` lacks, of any package: `("airflow.providers.http", "HttpSensor")`. */
  readonly fallback?: (module: string, name: string) => Member | undefined;
}

type Methods<Self> = Readonly<Record<string, (self: Self, call: Call) => Value>>;

export interface ClassSpec<Self extends Value> extends ClassHooks {
  readonly bases?: readonly ClassValue[];
  /**
   * Operators and protocols are methods, as in Python: `__and__`, `__rrshift__`, `__invert__`, `__call__`, `__iter__`,
   * `__getitem__`, `__getattr__`, `__enter__`, `__eq__`, `__str__`, `__init__`. `self` is not among the call's arguments.
   */
  readonly methods?: Methods<Self>;
  readonly properties?: Methods<Self>;
  readonly classMethods?: Methods<ClassValue>;
  /** Static methods and constants. */
  readonly statics?: Members;
  /** Set it if every attribute is modelled, so that a missing one raises AttributeError instead of being unknown. */
  readonly complete?: boolean;
}

/** What a binary operator's method returns to let the other operand try. */
export const NOT_IMPLEMENTED = new Instance(new ClassValue("NotImplementedType", "NotImplementedType", []), undefined);

/**
 * A class whose objects are `type`: a subclass of `NativeObject`, made by `construct`, or `Instance`, set up by
 * `__init__`. User code can subclass either kind.
 */
export function nativeClass<Self extends Value>(
  qualifiedName: string,
  type: abstract new (...args: never[]) => Self,
  spec: ClassSpec<Self> = {},
): ClassValue {
  return guardedClass(qualifiedName, (value): value is Self => value instanceof type, spec);
}

/** As `nativeClass`, for objects that `instanceof` cannot recognise. */
export function guardedClass<Self extends Value>(
  qualifiedName: string,
  accepts: (value: Value) => value is Self,
  spec: ClassSpec<Self>,
): ClassValue {
  const cls = new ClassValue(qualifiedName.slice(qualifiedName.lastIndexOf(".") + 1), qualifiedName, spec.bases ?? []);
  cls.mro = linearize(cls);
  cls.isPartlyModelled = !spec.complete;
  cls.hooks = Object.assign({}, ...cls.bases.map((base) => base.hooks).reverse(), definedHooks(spec));
  addMethods(cls, spec.methods, accepts, "method");
  addMethods(cls, spec.properties, accepts, "property");
  addMethods(cls, spec.classMethods, (value) => value instanceof ClassValue, "classmethod");
  for (const [name, member] of Object.entries(spec.statics ?? {})) {
    cls.attributes.set(name, memberValue(`${qualifiedName}.${name}`, member));
  }
  return cls;
}

export function memberValue(name: string, member: Member): Value {
  return typeof member === "function" ? new NativeFunction(name, member) : member;
}

/** Makes a value on first use, so that loading a library costs nothing. */
export function once<T extends object>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= runningAs(undefined, make));
}

function definedHooks({ construct, subclassed }: ClassHooks): ClassHooks {
  return { ...(construct && { construct }), ...(subclassed && { subclassed }) };
}

function addMethods<Self extends Value>(
  cls: ClassValue,
  methods: Methods<Self> | undefined,
  accepts: (value: Value) => value is Self,
  binding: NativeMethod["binding"],
): void {
  for (const [name, method] of Object.entries(methods ?? {})) {
    const run = (self: Value, call: Call): Value => {
      if (accepts(self)) return method(self, call);
      const inner = self instanceof Instance && self.native !== undefined ? self.native : self;
      if (accepts(inner)) return method(inner, call);
      return inner instanceof Unknown
        ? inner.derive()
        : call.runtime.unknown(`${cls.name}.${name} is not modelled here`);
    };
    cls.attributes.set(name, new NativeMethod(`${cls.qualifiedName}.${name}`, run, binding));
  }
}

/** The pieces from which each part of Dagster's API is put together. */
import type { Call } from "../../python/call";
import { PyDict, PyList } from "../../python/containers";
import { pyError } from "../../python/errors";
import { type ClassSpec, nativeClass, once } from "../../python/library";
import {
  ClassValue,
  FunctionValue,
  Instance,
  type Native,
  NativeFunction,
  NativeObject,
  Unknown,
  unwrap,
  type Value,
} from "../../python/values";
import type { Argument, Origin } from "../model";
import { Args, type Gap } from "./args";
import { ATTRIBUTES } from "./attributes";

/** Something that Dagster's API made. An attribute that is not modelled is the argument of that name, or unknown. */
export abstract class DagsterObject extends NativeObject {
  passed(_name: string): Value | undefined {
    return undefined;
  }
}

/** What every definition carries. Its copies keep `origin`, which therefore identifies it across transforms. */
export interface Draft {
  readonly origin: Origin;
  readonly gaps: readonly Gap[];
}

/** A definition, as it stands before a code location resolves it. */
export abstract class Definition<D extends Draft = Draft> extends DagsterObject {
  constructor(readonly draft: D) {
    super();
  }

  override passed(name: string): Value | undefined {
    return this.draft.origin.arguments.get(name)?.value;
  }
}

export function dagsterClass<Self extends DagsterObject>(
  name: string,
  type: abstract new (...args: never[]) => Self,
  spec: ClassSpec<Self>,
): ClassValue {
  const names = ATTRIBUTES[name === "AssetChecksDefinition" ? "AssetsDefinition" : name];
  const listed = once(() => new Set(names?.split(/\s+/)));
  const __getattr__ = (self: Self, call: Call): Value => {
    const attribute = call.text(0);
    if (attribute.startsWith("__") || (names !== undefined && !listed().has(attribute))) {
      throw pyError("AttributeError", `'${name}' object has no attribute '${attribute}'`);
    }
    const passed = self.passed(attribute);
    return passed === undefined ? call.runtime.unknown(`${name}.${attribute} is not modelled`) : passed;
  };
  return nativeClass(`dagster.${name}`, type, { ...spec, methods: { __getattr__, ...spec.methods } });
}

/** A function of Dagster's. `parameters` names the positional ones, separated by spaces. */
export function api(name: string, parameters: string, run: (args: Args) => Value): Native {
  return (call) => run(new Args(name, call, parameters));
}

export type Method<Self> = (self: Self, call: Call) => Value;

export function method<Self>(name: string, parameters: string, run: (self: Self, args: Args) => Value): Method<Self> {
  return (self, call) => run(self, new Args(name, call, parameters));
}

/** A decorator that takes arguments. If its first parameter is `fn`, it may be used bare too. */
export function decorator(name: string, parameters: string, make: (args: Args, fn: Value) => Value): Native {
  return (call) => {
    const [first] = call.args;
    if (/^fn\b/.test(parameters) && first !== undefined && isDecorated(first, call, parameters !== "fn")) {
      return make(new Args(name, call.shift()), first);
    }
    const rest = parameters.replace(/^fn ?/, "");
    return new NativeFunction(`dagster.${name}`, (applied) => make(new Args(name, call, rest), applied.arg(0)));
  };
}

/** Where a decorator has other positional parameters, a class or an unknown is one of those, such as a config schema. */
function isDecorated(value: Value, { runtime }: Call, hasOthers: boolean): boolean {
  if (value instanceof Unknown || value instanceof ClassValue) return !hasOthers;
  return value instanceof FunctionValue || runtime.call(runtime.importMember("builtins", "callable"), [value]) === true;
}

const DEFAULTS_TO_NONE =
  /^(key|key_prefix|description|group_name|partition_mapping|\w+_manager_key|delay|backoff|jitter)$/;

/** An object that only holds its arguments for a definition to read, such as an `AssetIn`. */
export class Options extends DagsterObject {
  constructor(
    readonly cls: ClassValue,
    readonly args: Args,
  ) {
    super();
  }

  override passed(name: string): Value | undefined {
    if (name === "is_required") return this.args.get(name) ?? true;
    return this.args.get(name) ?? (this.args.has(name) || DEFAULTS_TO_NONE.test(name) ? null : undefined);
  }
}

export function optionsClass(name: string, parameters: string, spec: ClassSpec<Options> = {}): ClassValue {
  const cls = dagsterClass(name, Options, {
    construct: (call): Value => new Options(cls, new Args(name, call, parameters)),
    ...spec,
  });
  return cls;
}

/** The arguments of an `Options` of one of these classes, read on behalf of `reader`. */
export function optionsOf(value: Value | undefined, reader: Args, ...names: string[]): Args | undefined {
  const object = unwrap(value);
  return object instanceof Options && names.includes(object.cls.name) ? object.args.reread(reader.gaps) : undefined;
}

/** A value of this type, looking inside instances of user subclasses. */
export function as<T extends NativeObject>(
  type: abstract new (...args: never[]) => T,
  value: Value | undefined,
): T | undefined {
  const object = unwrap(value);
  return object instanceof type ? object : undefined;
}

/** The items of a collection that are of this type. Any other is a gap. */
export function allOf<T extends NativeObject>(
  type: abstract new (...args: never[]) => T,
  items: readonly Argument[],
  args: Args,
  what: string,
): T[] {
  return items.flatMap((item) => {
    const object = as(type, item.value);
    if (!object) args.gap(what, item);
    return object ? [object] : [];
  });
}

/** A class that only exists to be subclassed and tested for. */
export function markerClass(name: string, ...bases: ClassValue[]): ClassValue {
  return nativeClass(`dagster.${name}`, Instance, { bases });
}

export function listOf<T>(items: Iterable<T>, valueOf: (item: T) => Value): PyList {
  return new PyList(Array.from(items, valueOf));
}

export function dictOf<T>(items: Iterable<T>, entryOf: (item: T) => readonly [Value, Value]): PyDict {
  return new PyDict(Array.from(items, entryOf));
}

/** The positional arguments of a call such as `groups("a", "b")`. */
export function positional(call: Call): Argument[] {
  const items = call.args.map((value, index) => ({ value, span: call.argSpans[index] ?? call.span }));
  return call.doubt ? [...items, { value: call.doubt, span: call.span }] : items;
}

/** A new list with each item of a collection changed, which is in doubt if the collection is. */
export function mapItems(args: Args, name: string, change: (value: Value) => Value): PyList {
  const reader = args.reread();
  return listOf(reader.items(name, name), (item) => change(item.value)).doubting(reader.gaps[0]?.why);
}

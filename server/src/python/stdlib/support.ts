/** Reading arguments and making results, for every module here. */
import { exceptionClass } from "../builtins/exceptions";
import type { Call } from "../call";
import { Container, PyDict, PyList, PyTuple } from "../containers";
import { pyError, type PyError } from "../errors";
import { nativeClass, NOT_IMPLEMENTED } from "../library";
import type { Runtime } from "../runtime";
import { Bytes, type ClassValue, Float, Instance, Unknown, unwrap, type Value } from "../values";

/** Makes the whole call unknown if the value is. */
export function known<T>(value: T | Unknown): T {
  if (value instanceof Unknown) throw value;
  return value;
}

/** As `known`, and also if a collection's contents are in doubt. A subclass of a built-in type gives what it wraps. */
export function settled(value: Value): Value {
  const inner = unwrap(value);
  if (inner instanceof Container && inner.doubt) throw inner.doubt.derive();
  return known(inner);
}

export function unmodelled(runtime: Runtime, what: string): never {
  throw runtime.unknown(`${what} is not modelled`);
}

/** Makes the call unknown if it has more arguments than those modelled, so that none is silently ignored. */
export function allowOnly(call: Call, positional: number, ...keywords: string[]): void {
  if (call.doubt) throw call.doubt;
  if (call.args.length > positional) unmodelled(call.runtime, `argument ${positional + 1} of this call`);
  for (const name of call.kwargs.keys()) if (!keywords.includes(name)) unmodelled(call.runtime, `the argument ${name}`);
}

/** The position of a keyword-only argument. */
export const KEYWORD = Infinity;

export function flag(call: Call, index: number, name: string, fallback = false): boolean {
  const value = call.optional(index, name);
  return value === undefined ? fallback : known(call.runtime.truth(value));
}

/** An optional int, for which None also means the default. */
export function integerOr(call: Call, index: number, name: string, fallback: number): number {
  return call.runtime.integer(call.optional(index, name) ?? fallback);
}

export function textOr(call: Call, index: number, name: string, fallback: string): string {
  return call.runtime.text(call.optional(index, name) ?? fallback);
}

export function real(value: Value): number {
  const number = settled(value);
  if (number instanceof Float) return number.value;
  if (typeof number === "number" || typeof number === "bigint" || typeof number === "boolean") return Number(number);
  throw pyError("TypeError", "must be a real number");
}

export function roundHalfEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** All the items of an iterable, and what puts them in doubt. */
export function drain(runtime: Runtime, iterable: Value): { items: Value[]; doubt: Unknown | undefined } {
  const iterator = runtime.iterate(iterable);
  return { items: runtime.list(iterator), doubt: iterator.doubt };
}

export function knownItems(runtime: Runtime, iterable: Value): Value[] {
  const { items, doubt } = drain(runtime, iterable);
  if (doubt) throw doubt.derive();
  return items;
}

/** The entries of a mapping, or of an iterable of pairs. */
export function knownPairs(runtime: Runtime, source: Value): [Value, Value][] {
  const value = settled(source);
  if (value instanceof PyDict) return value.entries();
  return knownItems(runtime, value).map((pair) => [runtime.getItem(pair, 0), runtime.getItem(pair, 1)]);
}

export function callMethod(runtime: Runtime, target: Value, name: string, ...args: Value[]): Value {
  return runtime.call(runtime.getAttribute(target, name), args);
}

export const tuple = (...items: Value[]): PyTuple => new PyTuple(items);
export const list = (items: Iterable<Value>): PyList => new PyList([...items]);

export function bytesOf(value: Value): Buffer {
  const bytes = settled(value);
  if (bytes instanceof Bytes) return Buffer.from(bytes.latin1, "latin1");
  throw pyError("TypeError", "a bytes-like object is required");
}

export function toBytes(data: Buffer | string): Bytes {
  return new Bytes(Buffer.from(data).toString("latin1"));
}

/** The text of a string, of UTF-8 bytes, or of an open file. */
export function documentText(runtime: Runtime, source: Value): string {
  const content = settled(source);
  if (typeof content === "string") return content;
  return content instanceof Bytes
    ? bytesOf(content).toString()
    : documentText(runtime, callMethod(runtime, content, "read"));
}

export function errorClass(qualifiedName: string, base: string): ClassValue {
  return nativeClass(qualifiedName, Instance, { bases: [exceptionClass(base)] });
}

export function libraryError(cls: ClassValue, message: string): PyError {
  const error = pyError(cls.name, message);
  error.instance = new Instance(cls, undefined);
  error.instance.attributes.set("args", tuple(message));
  return error;
}

type Method<Self> = (self: Self, call: Call) => Value;

/** The six comparisons. `order` gives a sign, NaN for values that are unequal and unordered, or undefined for another type. */
export function comparisons<Self>(
  order: (self: Self, other: Value) => number | undefined,
): Record<string, Method<Self>> {
  const method =
    (test: (sign: number) => boolean, isEquality = false): Method<Self> =>
    (self, call) => {
      const sign = order(self, known(call.arg(0)));
      if (Number.isNaN(sign) && !isEquality) throw pyError("TypeError", "these values have no order");
      return sign === undefined ? NOT_IMPLEMENTED : test(sign);
    };
  return {
    __eq__: method((sign) => sign === 0, true),
    __ne__: method((sign) => sign !== 0, true),
    __lt__: method((sign) => sign < 0),
    __le__: method((sign) => sign <= 0),
    __gt__: method((sign) => sign > 0),
    __ge__: method((sign) => sign >= 0),
  };
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  convert: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value, name)]));
}

/** Data files may nest this deeply. */
export const DATA_DEPTH = 200;

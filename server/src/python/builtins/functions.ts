/** The `builtins` module. */
import type { Call } from "../call";
import { Container, PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { Hash, hashText } from "../hashing";
import { PyObject } from "../heap";
import { deleteAttribute } from "../interpreter/attributes";
import { whichever } from "../interpreter/comparisons";
import { callSpecial, mayHaveAnything, overAlternatives, special } from "../interpreter/protocols";
import { type Run, runOf } from "../interpreter/run";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../library";
import {
  BoundMethod,
  Bytes,
  ClassValue,
  Float,
  FunctionValue,
  Instance,
  type Native,
  NativeFunction,
  NativeMethod,
  NativeObject,
  Unknown,
  unwrap,
  type Value,
} from "../values";
import { formatValue } from "./format";
import { iteratorFunctions } from "./iterators";
import { normalize, numeric, toFixed, truncate } from "./numbers";
import { classMethodClass, ellipsis, propertyClass, rangeClass, sliceClass, staticMethodClass, Super } from "./objects";
import { namesOf } from "./reflection";
import { ascii, characters } from "./text";
import { isSubclass, typeClass, typeName } from "./types";

const TYPES = ["object", "type", "str", "bytes", "int", "bool", "float", "list", "tuple", "dict", "set", "frozenset"];
const NOT_MODELLED = "aiter anext breakpoint bytearray compile complex eval help input memoryview".split(" ");

export function length(run: Run, value: Value): Value {
  if (typeof value === "string") return characters(value).length;
  if (value instanceof Container && value.doubt) return value.doubt.derive();
  if (value instanceof Sequence) return value.items.length;
  if (value instanceof PyDict || value instanceof PySet) return value.slots.size;
  if (value instanceof Bytes) return value.latin1.length;
  if (value instanceof Unknown && value.alternatives) return overAlternatives(run, value, (each) => length(run, each));
  const custom = callSpecial(run, value, "__len__", []);
  if (custom !== undefined) return custom;
  if (unwrap(value) !== value) return length(run, unwrap(value));
  throw (
    mayHaveAnything(run, value, "__len__") ?? pyError("TypeError", `object of type '${typeName(value)}' has no len()`)
  );
}

export function hashOf({ span }: Call, key: string): Hash {
  return Object.assign(new Hash("a hash differs from one process to the next", span), { key });
}

export function identityHash(call: Call, value: Value): Hash {
  return hashOf(call, identityKey(value));
}

/** What `id()` gives: it can be compared, but its digits are not known. */
class Identity extends NativeObject {
  readonly cls = identityClass();

  constructor(private readonly of: Value) {
    super();
  }

  override hashKey(): string {
    return `id ${identityKey(this.of)}`;
  }
}

const identityClass = once((): ClassValue => nativeClass("id", Identity));

function identityKey(value: Value): string {
  return value instanceof PyObject ? `#${value.serial}` : hashText(value);
}

function isCallable(run: Run, value: Value): boolean | Unknown {
  if (value instanceof Unknown) return !value.parts && whichever(value, (each) => isCallable(run, each));
  const kinds = [FunctionValue, NativeFunction, NativeMethod, BoundMethod, ClassValue];
  if (kinds.some((kind) => value instanceof kind) || special(run, value, "__call__")) return true;
  return (value instanceof Instance && value.cls.unknownBases[0]?.derive()) || false;
}

/** A number for a built-in to work on, unless the object's own method answers. */
function onNumber(method: string, work: (value: Float | bigint, call: Call) => Value): Native {
  return (call) => {
    const custom = callSpecial(runOf(call), call.arg(0), method, call.args.slice(1));
    if (custom !== undefined) return custom;
    const value = unwrap(call.arg(0));
    const number = numeric(value);
    if (number !== undefined) return work(value instanceof Float ? value : BigInt(number), call);
    throw (
      mayHaveAnything(runOf(call), value, method) ??
      pyError("TypeError", `type ${typeName(value)} doesn't define ${method} method`)
    );
  };
}

function round(value: Float | bigint, call: Call): Value {
  const given = call.optional(1, "ndigits") ?? null;
  const decimals = given === null ? 0 : call.runtime.integer(given);
  if (!(value instanceof Float) && decimals >= 0) return normalize(value);
  const number = value instanceof Float ? value.value : Number(value);
  let rounded = number;
  if (Number.isFinite(number)) {
    rounded =
      decimals >= 0
        ? Number(toFixed(number, Math.min(decimals, 99)))
        : Number(toFixed(number / 10 ** -decimals, 0)) * 10 ** -decimals;
  }
  return value instanceof Float && given !== null ? new Float(rounded) : truncate(rounded);
}

function getattr(call: Call): Value {
  const { runtime } = call;
  const absent = call.optional(2);
  if (absent === undefined) return runtime.getAttribute(call.arg(0), call.text(1));
  const value = runtime.findAttribute(call.arg(0), call.text(1));
  return value === undefined ? absent : value;
}

function hasattr(call: Call): Value {
  const run = runOf(call);
  const name = call.text(1);
  const has = (target: Value): boolean | Unknown => {
    if (target instanceof Unknown) {
      const isModelled =
        target.symbol !== undefined && run.loader.parts.libraries.member(target.symbol, name) !== undefined;
      return isModelled || whichever(target, has);
    }
    const value = run.findAttribute(target, name);
    const isSupposed = value instanceof Unknown && value.attribute?.name === name && !namesOf(target).includes(name);
    return isSupposed ? value.derive() : value !== undefined;
  };
  return has(call.arg(0));
}

function reflective(): Members {
  return {
    getattr,
    hasattr,
    setattr(call) {
      call.runtime.setAttribute(call.arg(0), call.text(1), call.arg(2));
      return null;
    },
    delattr(call) {
      deleteAttribute(runOf(call), call.arg(0), call.text(1));
      return null;
    },
    isinstance: (call) => call.runtime.isInstance(call.arg(0), call.arg(1)),
    issubclass(call) {
      const cls = call.arg(0);
      if (cls instanceof ClassValue) return isSubclass(runOf(call), cls, call.arg(1));
      throw call.unknown ?? pyError("TypeError", "issubclass() arg 1 must be a class");
    },
    callable: (call) => isCallable(runOf(call), call.arg(0)),
    dir: (call) => call.unknown?.derive() ?? new PyList(namesOf(call.arg(0))),
    vars: (call) => call.runtime.getAttribute(call.arg(0), "__dict__"),
    globals: (call) => call.runtime.getAttribute(call.runtime.callerModule, "__dict__"),
    locals: (call) => call.runtime.unknown("locals() is modelled only when called by name"),
    super(call) {
      const cls = call.optional(0);
      return cls instanceof ClassValue
        ? new Super(cls, call.arg(1))
        : call.runtime.unknown("the class of this super() is not known");
    },
    id: (call) => new Identity(call.arg(0)),
    hash: (call) => (typeof call.arg(0) === "number" ? call.arg(0) : hashOf(call, hashText(call.arg(0)))),
    __import__: (call) =>
      call.runtime.importModule(call.optional(3, "fromlist") ? call.text(0) : (call.text(0).split(".")[0] ?? "")),
    exec(call) {
      call.runtime.problem("the code that exec() runs is not evaluated");
      return null;
    },
  };
}

export function builtins(): Members {
  const inRadix =
    (spec: string): Native =>
    (call) =>
      formatValue(runOf(call), call.arg(0), spec);
  const exit: Native = () => {
    throw pyError("SystemExit", "");
  };
  return {
    ...Object.fromEntries(TYPES.map((name) => [name, typeClass(name)])),
    ...Object.fromEntries(
      NOT_MODELLED.map((name): [string, Native] => [name, (call) => call.runtime.unknown(`${name}() is not modelled`)]),
    ),
    ...iteratorFunctions(),
    ...reflective(),
    range: rangeClass(),
    slice: sliceClass(),
    property: propertyClass(),
    staticmethod: staticMethodClass(),
    classmethod: classMethodClass(),
    Ellipsis: ellipsis(),
    NotImplemented: NOT_IMPLEMENTED,
    __debug__: true,
    exit,
    quit: exit,
    print: () => null,
    len: (call) => length(runOf(call), call.arg(0)),
    repr: (call) => call.runtime.repr(call.arg(0)),
    ascii: (call) => ascii(runOf(call), call.arg(0)),
    format: (call) => formatValue(runOf(call), call.arg(0), call.runtime.text(call.optional(1) ?? "")),
    abs: onNumber("__abs__", (value) =>
      value instanceof Float ? new Float(Math.abs(value.value)) : normalize(value < 0n ? -value : value),
    ),
    round: onNumber("__round__", round),
    divmod: (call) =>
      new PyTuple((["//", "%"] as const).map((operator) => call.runtime.binary(operator, call.arg(0), call.arg(1)))),
    pow(call) {
      const power = call.runtime.binary("**", call.arg(0), call.arg(1));
      return call.args.length > 2 ? call.runtime.binary("%", power, call.arg(2)) : power;
    },
    bin: inRadix("#b"),
    oct: inRadix("#o"),
    hex: inRadix("#x"),
    chr(call) {
      if (call.integer(0) < 0 || call.integer(0) > 0x10ffff)
        throw pyError("ValueError", "chr() arg not in range(0x110000)");
      return String.fromCodePoint(call.integer(0));
    },
    ord(call) {
      if (characters(call.text(0)).length !== 1) throw pyError("TypeError", "ord() expected a character");
      return call.text(0).codePointAt(0) ?? 0;
    },
  };
}

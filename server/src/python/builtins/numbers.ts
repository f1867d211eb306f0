/** Ints, floats and their arithmetic. */
import type { Call } from "../call";
import { LimitExceeded, pyError } from "../errors";
import { heap } from "../heap";
import { callSpecial, mayHaveAnything } from "../interpreter/protocols";
import { runOf } from "../interpreter/run";
import { guardedClass, nativeClass } from "../library";
import { LIMITS } from "../limits";
import type { BinaryOperator } from "../syntax/ast";
import { Bytes, type ClassValue, Float, Unknown, unwrap, type Value } from "../values";
import { typeClass, typeName } from "./types";

export type Integer = number | bigint;

/** The number that an int, bool or float is. */
export function numeric(value: Value): Integer | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value === "boolean") return Number(value);
  return value instanceof Float ? value.value : undefined;
}

export function normalize(value: bigint): Integer {
  if (value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER) return Number(value);
  checkBits(bitLength(value));
  return value;
}

/** Drops a float's fraction. */
export function truncate(value: number): Integer {
  if (Number.isNaN(value)) throw pyError("ValueError", "cannot convert float NaN to integer");
  if (!Number.isFinite(value)) throw pyError("OverflowError", "cannot convert float infinity to integer");
  return normalize(BigInt(Math.trunc(value)));
}

function checkBits(bits: number): void {
  if (bits > LIMITS.integerBits)
    throw new LimitExceeded(`it builds an integer of more than ${LIMITS.integerBits} bits`);
  heap.running?.runtime.checkSize(bits);
}

function bitLength(value: Integer): number {
  return value === 0 || value === 0n ? 0 : value.toString(2).replace("-", "").length;
}

/** Undefined unless both operands are numbers to which the operator applies. */
export function arithmetic(operator: BinaryOperator, left: Value, right: Value): Value | undefined {
  const a = numeric(left);
  const b = a === undefined ? undefined : numeric(right);
  if (a === undefined || b === undefined) return undefined;
  const isFloat = left instanceof Float || right instanceof Float;
  if (Number(b) === 0 && (operator === "/" || operator === "//" || operator === "%")) {
    throw pyError("ZeroDivisionError", operator === "/" ? "division by zero" : "integer division or modulo by zero");
  }
  if (operator === "/" && !isFloat && (typeof a === "bigint" || typeof b === "bigint"))
    return new Float(ratio(BigInt(a), BigInt(b)));
  if (isFloat || operator === "/" || (operator === "**" && b < 0)) {
    const result = floatArithmetic(operator, Number(a), Number(b));
    return result === undefined ? undefined : new Float(result);
  }
  if (typeof a === "number" && typeof b === "number" && operator !== "**") {
    const result = floatArithmetic(operator, a, b);
    if (result !== undefined && Number.isSafeInteger(result)) return result + 0;
  }
  const result = integerArithmetic(operator, BigInt(a), BigInt(b));
  if (result === undefined) return undefined;
  const isLogical = typeof left === "boolean" && typeof right === "boolean" && ["&", "|", "^"].includes(operator);
  return isLogical ? result === 1n : normalize(result);
}

/** Rounds once, where dividing two floats would round three times. */
function ratio(a: bigint, b: bigint): number {
  const shift = Math.max(64 + bitLength(b) - bitLength(a), 0);
  const scaled = a << BigInt(shift);
  const inexact = scaled % b === 0n ? 0n : 1n;
  const quotient = scaled / b;
  const size = Number((quotient < 0n ? -quotient : quotient) | inexact) / 2 ** shift;
  return a < 0n !== b < 0n ? -size : size;
}

function floatArithmetic(operator: BinaryOperator, a: number, b: number): number | undefined {
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
      return a / b;
    case "//": {
      const rest = a % b;
      const quotient = Math.round((a - rest) / b) - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
      return quotient === 0 ? 0 * (a / b) : quotient;
    }
    case "%": {
      const rest = a % b;
      if (rest === 0) return b < 0 ? -0 : 0;
      return rest < 0 !== b < 0 ? rest + b : rest;
    }
    case "**":
      if (a === 0 && b < 0) throw pyError("ZeroDivisionError", "0.0 cannot be raised to a negative power");
      return a ** b;
    default:
      return undefined;
  }
}

function integerArithmetic(operator: BinaryOperator, a: bigint, b: bigint): bigint | undefined {
  if (b < 0n && (operator === "<<" || operator === ">>")) throw pyError("ValueError", "negative shift count");
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "//":
      return (a - (((a % b) + b) % b)) / b;
    case "%":
      return ((a % b) + b) % b;
    case "**":
      checkBits((bitLength(a) - 1) * Number(b));
      return a ** b;
    case "<<":
      checkBits(Number(b));
      return a << b;
    case ">>":
      return a >> b;
    case "&":
      return a & b;
    case "|":
      return a | b;
    case "^":
      return a ^ b;
    default:
      return undefined;
  }
}

/** A float with this many decimals, rounding halves to even as Python does. */
export function toFixed(value: number, decimals: number): string {
  const size = Math.abs(value);
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (size >= 1e21) return sign + BigInt(size) + (decimals > 0 ? `.${"0".repeat(decimals)}` : "");
  const exact = size.toFixed(100);
  const cut = exact.indexOf(".") + 1 + decimals;
  const kept = exact.slice(0, cut).replace(/\.$/, "");
  const staysDown = /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept);
  return sign + (staysDown ? kept : size.toFixed(Math.min(decimals, 100)));
}

const PREFIX_BASES: Readonly<Record<string, number>> = { "0x": 16, "0o": 8, "0b": 2 };

function parseInteger(call: Call, text: string, givenBase: number): Integer {
  const [, sign = "", body = ""] = /^\s*([+-]?)(\w+)\s*$/.exec(text.toLowerCase()) ?? [];
  const prefixed = PREFIX_BASES[body.slice(0, 2)];
  const base = givenBase === 0 ? (prefixed ?? 10) : givenBase;
  const digits = prefixed === base ? body.slice(2).replace(/^_/, "") : body;
  const values = Array.from(digits.replaceAll("_", ""), (digit) => parseInt(digit, base));
  if (!/^[^_]+(_[^_]+)*$/.test(digits) || values.some(Number.isNaN)) {
    throw pyError("ValueError", `invalid literal for int() with base ${givenBase}: ${call.runtime.repr(text)}`);
  }
  checkBits(values.length * 3);
  const size = values.reduce((total, digit) => total * BigInt(base) + BigInt(digit), 0n);
  return normalize(sign === "-" ? -size : size);
}

function parseFloatText(call: Call, text: string): number {
  const plain = text
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(plain)) return Number(plain);
  if (/^[+-]?inf(inity)?$/.test(plain)) return plain.startsWith("-") ? -Infinity : Infinity;
  if (/^[+-]?nan$/.test(plain)) return NaN;
  throw pyError("ValueError", `could not convert string to float: ${call.runtime.repr(text)}`);
}

/** The string or number that `int(x)` or `float(x)` converts. */
function convertible(call: Call, target: string): string | Integer {
  const given = call.args.length === 0 ? 0 : call.arg(0);
  const value = unwrap(callSpecial(runOf(call), given, `__${target}__`, []) ?? given);
  const plain = typeof value === "string" ? value : numeric(value);
  if (plain !== undefined) return plain;
  if (value instanceof Unknown) throw value;
  throw (
    mayHaveAnything(runOf(call), value, `__${target}__`) ??
    pyError("TypeError", `${target}() argument must be a string or a real number, not '${typeName(value)}'`)
  );
}

function fromBytes(call: Call): Value {
  const source = call.arg(0, "bytes");
  if (!(source instanceof Bytes)) return call.unknown?.derive() ?? call.runtime.unknown("these bytes are not modelled");
  const bytes = Buffer.from(source.latin1, "latin1");
  checkBits(bytes.length * 8);
  if (call.runtime.text(call.optional(1, "byteorder") ?? "big") === "little") bytes.reverse();
  const value = BigInt(`0x0${bytes.toString("hex")}`);
  const isSigned = call.runtime.truth(call.kwargs.get("signed") ?? false);
  if (isSigned instanceof Unknown) return isSigned.derive();
  return normalize(isSigned ? BigInt.asIntN(bytes.length * 8, value) : value);
}

export function intClass(): ClassValue {
  const isInteger = (value: Value): value is Integer | boolean =>
    value !== null && ["number", "bigint", "boolean"].includes(typeof value);
  return guardedClass("int", isInteger, {
    construct(call) {
      const value = convertible(call, "int");
      if (typeof value === "string")
        return parseInteger(call, value, call.runtime.integer(call.optional(1, "base") ?? 10));
      return typeof value === "bigint" ? value : truncate(value);
    },
    statics: { from_bytes: fromBytes },
    methods: { bit_length: (self) => bitLength(BigInt(self)), is_integer: () => true },
    properties: { real: (self) => numeric(self) ?? 0, numerator: (self) => numeric(self) ?? 0 },
    complete: true,
  });
}

export function boolClass(): ClassValue {
  return guardedClass("bool", (value) => typeof value === "boolean", {
    bases: [typeClass("int")],
    construct: (call) => call.runtime.truth(call.optional(0) ?? false),
    complete: true,
  });
}

export function floatClass(): ClassValue {
  return nativeClass("float", Float, {
    construct(call) {
      const value = convertible(call, "float");
      return new Float(typeof value === "string" ? parseFloatText(call, value) : Number(value));
    },
    methods: { is_integer: (self) => Number.isInteger(self.value) },
    properties: { real: (self) => self },
    complete: true,
  });
}

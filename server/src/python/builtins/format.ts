/** The format specification language, and `str.format`. */
import type { Call } from "../call";
import { pyError } from "../errors";
import { callSpecial, special } from "../interpreter/protocols";
import { type Run, runOf } from "../interpreter/run";
import { Float, Unknown, unwrap, type Value } from "../values";
import { type Integer, numeric, toFixed } from "./numbers";
import { ascii, characters, concatenate, floatRepr, padExponent, repr, str, type Text } from "./text";
import { typeName } from "./types";

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?z?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([bcdeEfFgGnosxX%])?$/su;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };
const DEFAULT_PRECISION = 6;

export function formatValue(run: Run, value: Value, spec: string): Text {
  if (typeof value === "string" && spec === "") return value;
  const custom = callSpecial(run, value, "__format__", [spec]);
  if (custom !== undefined) return str(run, custom);
  if (spec === "") return str(run, value);
  if (value instanceof Unknown) return value.derive({ parts: [value.derive()] });
  const inner = unwrap(value);
  const plain = typeof inner === "string" && special(run, value, "__str__") ? run.text(str(run, value)) : inner;
  if (typeof plain !== "string" && numeric(plain) === undefined) {
    throw pyError("TypeError", `unsupported format string passed to ${typeName(value)}.__format__`);
  }
  const match = SPEC.exec(spec);
  if (!match) throw pyError("ValueError", `Invalid format specifier '${spec}' for object of type '${typeName(value)}'`);
  const [, fill, align, sign = "-", alternate, zero, widthText = "0", grouping, precisionText, type = ""] = match;
  const width = Number(widthText);
  const precision = precisionText === undefined ? undefined : Number(precisionText);
  run.checkSize(width + (precision ?? 0));
  const filler = fill ?? (zero ? "0" : " ");
  const mismatch = pyError("ValueError", `Unknown format code '${type}' for object of type '${typeName(value)}'`);
  if (typeof plain === "string") {
    if (type !== "" && type !== "s") throw mismatch;
    return pad(
      precision === undefined ? plain : Array.from(plain).slice(0, precision).join(""),
      width,
      filler,
      align ?? "<",
    );
  }
  const number = numeric(plain) ?? 0;
  const isFloat = plain instanceof Float;
  if (type === "s" || (isFloat && /[bcdoxX]/.test(type))) throw mismatch;
  const isInteger = !isFloat && !/[eEfFgG%]/.test(type);
  if (isInteger && precision !== undefined)
    throw pyError("ValueError", "Precision not allowed in integer format specifier");
  const signed = isInteger ? integerDigits(number, type) : floatDigits(Number(number), type, precision);
  const shownSign = signed.startsWith("-") ? "-" : sign.replace("-", "");
  const prefix = shownSign + (alternate && type in RADIXES ? `0${type}` : "");
  const placement = align ?? (zero ? "=" : ">");
  const room = width - prefix.length;
  let digits = signed.replace(/^-/, "");
  if (grouping) digits = group(digits, grouping, type in RADIXES, placement === "=" && filler === "0" ? room : 0);
  return placement === "=" ? prefix + pad(digits, room, filler, ">") : pad(prefix + digits, width, filler, placement);
}

export function pad(text: string, width: number, fill: string, align: string): string {
  const missing = Math.max(width - characters(text).length, 0);
  const before = { "<": 0, "^": missing >> 1 }[align] ?? missing;
  return fill.repeat(before) + text + fill.repeat(missing - before);
}

/** Zeros that pad it to `width` are grouped too. */
function group(digits: string, separator: string, isRadix: boolean, width: number): string {
  const [, whole = "", rest = ""] = (isRadix ? /^(\w*)()$/ : /^(\d*)(.*)$/).exec(digits) ?? [];
  const size = isRadix ? 4 : 3;
  const wanted = width - rest.length;
  const padded = whole.padStart(wanted - Math.floor((wanted - 1) / (size + 1)), "0");
  const groups: string[] = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(end - size, 0), end));
  return groups.reverse().join(separator) + rest;
}

function integerDigits(value: Integer, type: string): string {
  if (type === "c") return String.fromCodePoint(Number(value));
  const digits = value.toString(RADIXES[type] ?? 10);
  return type === "X" ? digits.toUpperCase() : digits;
}

function floatDigits(value: number, type: string, precision: number | undefined): string {
  const lower = type.toLowerCase();
  let text: string;
  if (!Number.isFinite(value)) text = floatRepr(value) + (type === "%" ? "%" : "");
  else if (lower === "f") text = toFixed(value, precision ?? DEFAULT_PRECISION);
  else if (lower === "%") text = `${toFixed(value * 100, precision ?? DEFAULT_PRECISION)}%`;
  else if (lower === "e") text = exponential(value, precision ?? DEFAULT_PRECISION);
  else if (type === "" && precision === undefined) text = floatRepr(value);
  else text = general(value, Math.max(precision ?? DEFAULT_PRECISION, 1), type === "");
  return lower === type ? text : text.toUpperCase();
}

function exponential(value: number, decimals: number): string {
  const [exact = "", exponent = ""] = value.toExponential(100).split("e");
  const cut = exact.indexOf(".") + 1 + decimals;
  const kept = exact.slice(0, cut).replace(/\.$/, "");
  const staysDown = /^50*$/.test(exact.slice(cut)) && /[02468]$/.test(kept);
  return padExponent(staysDown ? `${kept}e${exponent}` : value.toExponential(Math.min(decimals, 100)));
}

function general(value: number, significant: number, keepsPoint: boolean): string {
  const scientific = exponential(value, significant - 1);
  const exponent = Number(scientific.split("e")[1]);
  const isFixed = exponent >= -4 && exponent < significant - (keepsPoint ? 1 : 0);
  const text = isFixed ? toFixed(value, significant - 1 - exponent) : scientific;
  const trimmed = text.includes(".") ? text.replace(/\.?0*(?=e|$)/, "") : text;
  return keepsPoint && /^-?\d+$/.test(trimmed) ? `${trimmed}.0` : trimmed;
}

const FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rsa]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** `str.format`. `named` finds a keyword's value. */
export function formatTemplate(call: Call, template: string, named: (name: string) => Value): Text {
  const run = runOf(call);
  let automatic = 0;
  const field = (path: string): Value => {
    const [head = ""] = /^[^.[]*/.exec(path) ?? [];
    let value = /^\d*$/.test(head) ? call.args[head === "" ? automatic++ : Number(head)] : named(head);
    if (value === undefined)
      throw call.doubt ?? pyError("IndexError", "Replacement index out of range for positional args tuple");
    for (const [, attribute, key = ""] of path.slice(head.length).matchAll(/\.([^.[]+)|\[([^\]]*)\]/g)) {
      value = attribute
        ? run.getAttribute(value, attribute)
        : run.getItem(value, /^\d+$/.test(key) ? Number(key) : key);
    }
    return value;
  };
  const expand = (text: string): Text => {
    const pieces: Text[] = [];
    let end = 0;
    for (const { 0: whole, 1: path, 2: conversion, 3: spec = "", index } of text.matchAll(FIELD)) {
      pieces.push(text.slice(end, index));
      end = index + whole.length;
      if (whole.length === 1) throw pyError("ValueError", `Single '${whole}' encountered in format string`);
      if (path === undefined) pieces.push(whole.charAt(0));
      else pieces.push(formatValue(run, convert(run, field(path), conversion), run.text(expand(spec))));
    }
    return concatenate(run, [...pieces, text.slice(end)]);
  };
  return expand(template);
}

/** Applies `!r`, `!s` or `!a`. */
export function convert(run: Run, value: Value, conversion: string | null | undefined): Value {
  if (!conversion) return value;
  if (conversion === "s") return str(run, value);
  return conversion === "r" ? repr(run, value) : ascii(run, value);
}

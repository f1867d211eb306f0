/** `str`, `repr` and building strings, any of which may be partly unknown. */
import { Container, PyDict, PyList, PySet, PyTuple } from "../containers";
import { callSpecial, overAlternatives } from "../interpreter/protocols";
import type { Run } from "../interpreter/run";
import { LIMITS } from "../limits";
import type { Runtime } from "../runtime";
import { Bytes, ClassValue, Float, Unknown, unwrap, type Value } from "../values";
import { typeName } from "./types";

export type Text = string | Unknown;

/** A string's code points: the string itself, unless it has characters that take two UTF-16 units. */
export function characters(text: string): string | string[] {
  return /[\ud800-\udbff]/.test(text) ? Array.from(text) : text;
}

/** Joins pieces. If any is unknown, so is the result, which keeps the known ones. */
export function concatenate(runtime: Runtime, pieces: readonly Text[]): Text {
  const parts: Text[] = [];
  let known = "";
  let cause: Unknown | undefined;
  for (const piece of pieces) {
    if (typeof piece === "string") {
      known += piece;
      continue;
    }
    cause ??= piece;
    for (const part of piece.parts ?? [piece]) {
      if (typeof part === "string") known += part;
      else {
        if (known) parts.push(known);
        parts.push(part);
        known = "";
      }
    }
    runtime.checkSize(parts.length);
  }
  // Appending is cheap however long the string is, so only its size is limited.
  if (known.length > LIMITS.size) runtime.checkSize(known.length);
  if (!cause) return known;
  if (known) parts.push(known);
  return cause.derive({ parts });
}

export function joined(runtime: Runtime, pieces: readonly Text[], separator: Text): Text {
  runtime.checkSize(pieces.length);
  return concatenate(
    runtime,
    pieces.flatMap((piece, index) => (index === 0 ? [piece] : [separator, piece])),
  );
}

export function str(run: Run, value: Value): Text {
  if (typeof value === "string") return value;
  if (value instanceof Unknown) {
    const each = value.alternatives ? overAlternatives(run, value, (alternative) => str(run, alternative)) : undefined;
    return typeof each === "string" ? each : value.parts ? value : value.derive({ parts: [value] });
  }
  const custom = callSpecial(run, value, "__str__", []);
  if (custom !== undefined) return asText(run, custom);
  const inner = unwrap(value);
  return inner === value || inner instanceof Container ? repr(run, value) : str(run, inner);
}

function asText(run: Run, value: Value): Text {
  return value instanceof Unknown ? value : run.text(value);
}

export function ascii(run: Run, value: Value): Text {
  const text = repr(run, value);
  return typeof text === "string" ? text.replace(/[^\0-\x7f]/gu, escape) : text;
}

export function repr(run: Run, value: Value, open: readonly Value[] = []): Text {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return quote(value, /[\\'"]|(?! )[\p{C}\p{Z}]/gu);
  if (typeof value !== "object") return String(value);
  if (value instanceof Float) return floatRepr(value.value);
  if (value instanceof Bytes) return `b${quote(value.latin1, /[\\'"]|[^ -~]/g)}`;
  if (value instanceof Unknown) return value.derive({ parts: [value] });
  if (value instanceof Container) return value.doubt?.derive() ?? containerRepr(run, value, open);
  const custom = callSpecial(run, value, "__repr__", []);
  if (custom !== undefined) return asText(run, custom);
  if (value instanceof ClassValue) return `<class '${value.qualifiedName}'>`;
  return unwrap(value) === value ? defaultRepr(run, value) : repr(run, unwrap(value), open);
}

export function defaultRepr(runtime: Runtime, value: Value): Unknown {
  const unknown = runtime.unknown(`the text of this ${typeName(value)} object is not known`);
  return unknown.derive({ parts: [unknown] });
}

function containerRepr(run: Run, value: Container, open: readonly Value[]): Text {
  if (open.includes(value)) return value instanceof PyList ? "[...]" : "{...}";
  run.spend(1);
  const inside = [...open, value];
  const show = (item: Value): Text => repr(run, item, inside);
  const wrap = (before: string, pieces: Text[], after: string): Text =>
    concatenate(run, [before, joined(run, pieces, ", "), after]);
  if (value instanceof PyList) return wrap("[", value.items.map(show), "]");
  if (value instanceof PyTuple) return wrap("(", value.items.map(show), value.items.length === 1 ? ",)" : ")");
  if (value instanceof PyDict) {
    return wrap(
      "{",
      value.entries().map(([key, item]) => concatenate(run, [show(key), ": ", show(item)])),
      "}",
    );
  }
  if (!(value instanceof PySet)) return defaultRepr(run, value);
  if (value.slots.size === 0) return `${typeName(value)}()`;
  return value.frozen ? wrap("frozenset({", value.items.map(show), "})") : wrap("{", value.items.map(show), "}");
}

const NAMED_ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function quote(text: string, special: RegExp): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const body = text.replace(special, (character) => {
    if (character === "'" || character === '"') return character === mark ? `\\${mark}` : character;
    return NAMED_ESCAPES[character] ?? escape(character);
  });
  return mark + body + mark;
}

function escape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, "0")}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}

export function floatRepr(value: number): string {
  if (Number.isNaN(value)) return "nan";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  if (Object.is(value, -0)) return "-0.0";
  const size = Math.abs(value);
  if (size >= 1e16 || (size !== 0 && size < 1e-4)) return padExponent(value.toExponential());
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Python writes at least two digits of an exponent. */
export function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, (_match, sign: string, digit: string) => `e${sign}0${digit}`);
}

/** The methods of `str` and `bytes`. */
import type { Call } from "../call";
import { PyDict, PyList, PyTuple } from "../containers";
import { pyError } from "../errors";
import { drain } from "../interpreter/iteration";
import { runOf } from "../interpreter/run";
import { guardedClass, nativeClass } from "../library";
import { Bytes, type ClassValue, Unknown, unwrap, type Value } from "../values";
import { keyError } from "./exceptions";
import { formatTemplate, pad } from "./format";
import { PySlice } from "./objects";
import { characters, joined } from "./text";

type Method = (self: string, call: Call) => Value;

/* eslint-disable no-control-regex -- Python counts these control characters as spaces and line ends. */
const SPACE = /[\t-\r\x1c-\x20\x85\p{Z}]/u;
const WORD = /[^\t-\r\x1c-\x20\x85\p{Z}]+/gu;
const LINE_END = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;
/* eslint-enable no-control-regex */

function optionalText(call: Call, index: number, name = ""): string | undefined {
  return (call.optional(index, name) ?? null) === null ? undefined : call.text(index, name);
}

function optionalInteger(call: Call, index: number, name: string, absent: number): number {
  return call.runtime.integer(call.optional(index, name) ?? absent);
}

function stripper(left: boolean, right: boolean): Method {
  return (self, call) => {
    const chosen = optionalText(call, 0);
    const units = Array.from(self);
    const keeps = (unit: string): boolean => !(chosen === undefined ? SPACE.test(unit) : chosen.includes(unit));
    const first = units.findIndex(keeps);
    return first < 0 ? "" : units.slice(left ? first : 0, right ? units.findLastIndex(keeps) + 1 : undefined).join("");
  };
}

function splitter(fromRight: boolean): Method {
  const reverse = (text: string): string => (fromRight ? text.split("").reverse().join("") : text);
  return (self, call) => {
    const separator = optionalText(call, 0, "sep");
    const limit = optionalInteger(call, 1, "maxsplit", -1);
    if (separator === "") throw pyError("ValueError", "empty separator");
    const pieces = split(reverse(self), separator && reverse(separator), limit < 0 ? Infinity : limit).map(reverse);
    return new PyList(fromRight ? pieces.reverse() : pieces);
  };
}

function split(text: string, separator: string | undefined, limit: number): string[] {
  if (separator !== undefined) {
    const pieces = text.split(separator);
    return pieces.length > limit ? [...pieces.slice(0, limit), pieces.slice(limit).join(separator)] : pieces;
  }
  const words = [...text.matchAll(WORD)];
  const rest = words[limit];
  return [...words.slice(0, limit).map(([word]) => word), ...(rest ? [text.slice(rest.index)] : [])];
}

function partitioner(fromRight: boolean): Method {
  return (self, call) => {
    const separator = call.text(0);
    if (separator === "") throw pyError("ValueError", "empty separator");
    const index = fromRight ? self.lastIndexOf(separator) : self.indexOf(separator);
    if (index < 0) return new PyTuple(fromRight ? ["", "", self] : [self, "", ""]);
    return new PyTuple([self.slice(0, index), separator, self.slice(index + separator.length)]);
  };
}

/** The part of a string that a method's `start` and `end` arguments select. */
function window(self: string, call: Call): { text: string; start: number } {
  if (call.args.length < 2) return { text: self, start: 0 };
  const units = Array.from(self);
  const { start, stop } = new PySlice(call.arg(1), call.optional(2) ?? null, null).over(call.runtime, units.length);
  return { text: units.slice(start, stop).join(""), start };
}

function finder(fromRight: boolean, raises: boolean): Method {
  return (self, call) => {
    const { text, start } = window(self, call);
    const index = fromRight ? text.lastIndexOf(call.text(0)) : text.indexOf(call.text(0));
    if (index < 0 && raises) throw pyError("ValueError", "substring not found");
    return index < 0 ? -1 : start + characters(text.slice(0, index)).length;
  };
}

function affixTest(test: (text: string, affix: string) => boolean): Method {
  return (self, call) => {
    const given = call.arg(0);
    const { text } = window(self, call);
    return (given instanceof PyTuple ? given.items : [given]).some((affix) => test(text, call.runtime.text(affix)));
  };
}

function justifier(align: string): Method {
  return (self, call) => {
    const width = call.integer(0);
    call.runtime.checkSize(width);
    const fill = optionalText(call, 1) ?? " ";
    // `center` puts an odd space on the left when the width is odd.
    const isOdd = align === "^" && width % 2 === 1 && width > self.length && characters(self).length % 2 === 0;
    return pad(isOdd ? fill + self : self, width, fill, align);
  };
}

function capitalize(text: string): string {
  const [first = ""] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

function title(text: string): string {
  return text.replace(/\p{Cased}+/gu, capitalize);
}

function replace(self: string, call: Call): Value {
  const old = call.text(0);
  const limit = optionalInteger(call, 2, "count", -1);
  const replacement = call.arg(1);
  const pieces = old === "" ? ["", ...self, ""] : self.split(old);
  if (limit >= 0 && pieces.length > limit) pieces.push(pieces.splice(limit).join(old));
  return joined(call.runtime, pieces, replacement instanceof Unknown ? replacement : call.text(1));
}

function join(self: string, call: Call): Value {
  const { items, doubt } = drain(runOf(call), call.arg(0));
  if (doubt) return doubt.derive({ parts: [doubt] });
  return joined(
    call.runtime,
    items.map((item) => (item instanceof Unknown ? item : call.runtime.text(item))),
    self,
  );
}

function splitLines(self: string, call: Call): Value {
  const keepsEnds = call.runtime.truth(call.optional(0, "keepends") ?? false) === true;
  const pieces = self.split(LINE_END);
  const lines: string[] = [];
  for (let index = 0; index < pieces.length; index += 2) {
    const [line = "", end = ""] = pieces.slice(index, index + 2);
    if (line || end) lines.push(keepsEnds ? line + end : line);
  }
  return new PyList(lines);
}

function makeTranslation(call: Call): Value {
  const code = (key: Value): Value => (typeof key === "string" ? (key.codePointAt(0) ?? 0) : key);
  const first = call.arg(0);
  if (first instanceof PyDict) return new PyDict(first.entries().map(([key, value]) => [code(key), value]));
  const targets = Array.from(call.text(1));
  const table = new PyDict(Array.from(call.text(0), (from, index) => [code(from), code(targets[index] ?? null)]));
  for (const dropped of optionalText(call, 2) ?? "") table.set(code(dropped), null);
  return table;
}

function translate(self: string, call: Call): Value {
  const table = unwrap(call.arg(0));
  if (!(table instanceof PyDict)) return call.runtime.unknown("this translation table is not known");
  const mapped = Array.from(self, (character) => {
    const target = table.get(character.codePointAt(0) ?? 0);
    if (target === undefined) return character;
    return typeof target === "number" ? String.fromCodePoint(target) : call.runtime.text(target ?? "");
  });
  return joined(call.runtime, mapped, "");
}

function encodingOf(call: Call, index: number): BufferEncoding {
  const name = (optionalText(call, index, "encoding") ?? "utf8").toLowerCase().replace(/[-_]/g, "");
  if (name === "utf8" || name === "latin1" || name === "ascii") return name;
  throw call.runtime.unknown(`the encoding ${name} is not modelled`);
}

function encode(text: string, call: Call, index: number): Bytes {
  const encoding = encodingOf(call, index);
  const bytes = Buffer.from(text, encoding);
  if (bytes.toString(encoding) === text) return new Bytes(bytes.toString("latin1"));
  if (optionalText(call, index + 1, "errors") === "ignore" && encoding === "ascii")
    return new Bytes(text.replace(/\P{ASCII}/gu, ""));
  throw call.runtime.unknown(`this text cannot be encoded as ${encoding}`);
}

function methods(): Record<string, Method> {
  const matches =
    (pattern: RegExp): Method =>
    (self) =>
      pattern.test(self);
  const hasCase = (text: string): boolean => text.toLowerCase() !== text.toUpperCase();
  return {
    lower: (self) => self.toLowerCase(),
    upper: (self) => self.toUpperCase(),
    casefold: (self) => self.toUpperCase().toLowerCase(),
    capitalize,
    title,
    swapcase: (self) =>
      self.replace(/\p{Cased}/gu, (each) => (each === each.toUpperCase() ? each.toLowerCase() : each.toUpperCase())),
    strip: stripper(true, true),
    lstrip: stripper(true, false),
    rstrip: stripper(false, true),
    split: splitter(false),
    rsplit: splitter(true),
    splitlines: splitLines,
    partition: partitioner(false),
    rpartition: partitioner(true),
    join,
    replace,
    translate,
    find: finder(false, false),
    rfind: finder(true, false),
    index: finder(false, true),
    rindex: finder(true, true),
    count(self, call) {
      const { text } = window(self, call);
      return call.text(0) === "" ? characters(text).length + 1 : text.split(call.text(0)).length - 1;
    },
    startswith: affixTest((text, affix) => text.startsWith(affix)),
    endswith: affixTest((text, affix) => text.endsWith(affix)),
    removeprefix: (self, call) => (self.startsWith(call.text(0)) ? self.slice(call.text(0).length) : self),
    removesuffix: (self, call) =>
      self.endsWith(call.text(0)) ? self.slice(0, self.length - call.text(0).length) : self,
    ljust: justifier("<"),
    rjust: justifier(">"),
    center: justifier("^"),
    zfill(self, call) {
      call.runtime.checkSize(call.integer(0));
      const sign = /^[+-]/.test(self) ? self.charAt(0) : "";
      return sign + pad(self.slice(sign.length), call.integer(0) - sign.length, "0", ">");
    },
    expandtabs(self, call) {
      const size = optionalInteger(call, 0, "tabsize", 8);
      call.runtime.checkSize(size * self.split("\t").length);
      return self.replace(
        /([^\t\n\r]*)\t/g,
        (_match, before: string) => before + " ".repeat(size > 0 ? size - (before.length % size) : 0),
      );
    },
    format: (self, call) =>
      formatTemplate(call, self, (name) => {
        const value = call.kwargs.get(name);
        if (value !== undefined) return value;
        if (call.doubt) return call.doubt;
        throw keyError(call.runtime, name);
      }),
    format_map: (self, call) => formatTemplate(call, self, (name) => call.runtime.getItem(call.arg(0), name)),
    encode: (self, call) => encode(self, call, 0),
    isalpha: matches(/^\p{L}+$/u),
    isalnum: matches(/^[\p{L}\p{N}]+$/u),
    isdecimal: matches(/^\p{Nd}+$/u),
    isdigit: matches(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉]+$/u),
    isnumeric: matches(/^\p{N}+$/u),
    isascii: matches(/^\p{ASCII}*$/u),
    isprintable: matches(/^(?: |[^\p{C}\p{Z}])*$/u),
    isidentifier: matches(/^[\p{XID_Start}_]\p{XID_Continue}*$/u),
    isspace: (self) => self !== "" && Array.from(self).every((character) => SPACE.test(character)),
    islower: (self) => hasCase(self) && self === self.toLowerCase(),
    isupper: (self) => hasCase(self) && self === self.toUpperCase(),
    istitle: (self) => hasCase(self) && self === title(self),
  };
}

export function strClass(): ClassValue {
  const charged = Object.entries(methods()).map(([name, method]): [string, Method] => [
    name,
    (self, call) => {
      call.runtime.spend(self.length >> 5);
      return method(self, call);
    },
  ]);
  return guardedClass("str", (value) => typeof value === "string", {
    construct(call) {
      const value = call.optional(0, "object");
      if (value instanceof Bytes && call.args.length + call.kwargs.size > 1) return decode(value, call, 1);
      return value === undefined ? "" : call.runtime.str(value);
    },
    methods: Object.fromEntries(charged),
    statics: { maketrans: makeTranslation },
    complete: true,
  });
}

function decode(bytes: Bytes, call: Call, index: number): string {
  return Buffer.from(bytes.latin1, "latin1").toString(encodingOf(call, index));
}

export function bytesClass(): ClassValue {
  return nativeClass("bytes", Bytes, {
    construct(call) {
      const source = call.optional(0) ?? new Bytes("");
      if (typeof source === "string") return encode(source, call, 1);
      return source instanceof Bytes ? source : call.runtime.unknown("these bytes are not modelled");
    },
    methods: {
      decode: (self, call) => decode(self, call, 0),
      hex: (self) => Buffer.from(self.latin1, "latin1").toString("hex"),
    },
  });
}

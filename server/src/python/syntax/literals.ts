/** The values of number and string tokens. */
import type { Literal } from "./ast";
import { limitProblem, Rejection, syntaxProblem } from "./problems";

/** CPython's own limit on converting decimal text. */
const MOST_DIGITS = 4300;

export function numberLiteral(token: string, isFloat: boolean): Literal {
  const digits = token.replaceAll("_", "");
  if (/_$|l$|^0+[1-9]\d*$/i.test(token)) throw new Rejection(syntaxProblem(`${token} is not a number`));
  if (/j$/i.test(digits)) return { type: "complex", value: Number(digits.slice(0, -1)) };
  const value = Number(digits);
  if (isFloat) return { type: "float", value };
  if (digits.length > MOST_DIGITS) throw new Rejection(limitProblem(`a number has more than ${MOST_DIGITS} digits`));
  return { type: "int", value: Number.isSafeInteger(value) ? value : BigInt(digits) };
}

const SIMPLE_ESCAPES: Readonly<Record<string, string>> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** JavaScript has no table of Unicode's names, so only those in common use are known. */
const NAMED_CHARACTERS: Readonly<Record<string, string>> = {
  BULLET: "•",
  "CHECK MARK": "✓",
  "COPYRIGHT SIGN": "©",
  "CROSS MARK": "❌",
  "DEGREE SIGN": "°",
  "EM DASH": "—",
  "EN DASH": "–",
  "EURO SIGN": "€",
  "HORIZONTAL ELLIPSIS": "…",
  "MICRO SIGN": "µ",
  "MINUS SIGN": "−",
  "MULTIPLICATION SIGN": "×",
  "NO-BREAK SPACE": "\u00a0",
  "PLUS-MINUS SIGN": "±",
  "POUND SIGN": "£",
  "RIGHTWARDS ARROW": "→",
  SPACE: " ",
  "WARNING SIGN": "⚠",
  "WHITE HEAVY CHECK MARK": "✅",
  "ZERO WIDTH SPACE": "\u200b",
};

const TEXT_ESCAPE = /\\([0-7]{1,3}|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}|N\{[^}]+\}|[^])/gu;
const BYTES_ESCAPE = /\\([0-7]{1,3}|x\p{AHex}{2}|[^uUN])/gu;

/** The value of the text between quotes. `prefix` is in lower case. */
export function decodeString(content: string, prefix: string): string {
  const text = content.includes("\r") ? content.replace(/\r\n?/g, "\n") : content;
  const isBytes = prefix.includes("b");
  if (isBytes && /[\u0080-\uffff]/.test(text)) throw new Rejection(syntaxProblem("bytes can hold only ASCII text"));
  if (prefix.includes("r") || !text.includes("\\")) return text;
  return text.replace(isBytes ? BYTES_ESCAPE : TEXT_ESCAPE, (_, escape: string) => decodeEscape(escape, isBytes));
}

function decodeEscape(escape: string, isBytes: boolean): string {
  if (/^[0-7]/.test(escape)) return String.fromCharCode(parseInt(escape, 8) & (isBytes ? 0xff : 0xfff));
  if (!/^[xuUN]/.test(escape)) return SIMPLE_ESCAPES[escape] ?? `\\${escape}`;
  if (escape.startsWith("N{")) {
    const character = NAMED_CHARACTERS[escape.slice(2, -1).toUpperCase()];
    if (character === undefined) throw new Rejection(limitProblem(`the character \\${escape} is not known by name`));
    return character;
  }
  const code = parseInt(escape.slice(1), 16);
  if (!(code <= 0x10ffff)) throw new Rejection(syntaxProblem(`the escape \\${escape} is not valid`));
  return String.fromCodePoint(code);
}

/** Steps over strings and brackets without parsing them. */
import { LIMITS } from "./problems";

export const UNCLOSED = -1;

const FORMAT_PREFIX = /(?<=(?:^|[^\p{ID_Continue}])(?:[ft]r?|r[ft]))/iuy;
const STRING_STOP = /["'\\\r\n]/g;
const LONG_STRING_STOP = /["'\\]/g;
const FORMAT_STOP = /["'\\\r\n{]/g;
const FIELD_STOP = /["'#:()[\]{}]/g;
const SPEC_STOP = /[{}"']/g;
const LINE_BREAK = /[\r\n]/g;

/** The offset of the next match of a one-character global pattern, or the text's length. */
export function nextStop(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

export function endOfLine(text: string, from: number): number {
  return nextStop(LINE_BREAK, text, from);
}

export function isTripleQuote(text: string, at: number): boolean {
  return text[at + 1] === text[at] && text[at + 2] === text[at];
}

/** The offset after the string whose opening quote is at `open`. */
export function skipString(text: string, open: number, depth = 0): number {
  const quote = text[open];
  const isLong = isTripleQuote(text, open);
  const isFormat = hasFormatPrefix(text, open);
  const stops = isFormat ? FORMAT_STOP : isLong ? LONG_STRING_STOP : STRING_STOP;
  let at = open + (isLong ? 3 : 1);
  while ((at = nextStop(stops, text, at)) < text.length) {
    const char = text[at];
    if (char === quote && (!isLong || isTripleQuote(text, at))) return at + (isLong ? 3 : 1);
    if (char === "\\") at += text[at + 1] === "{" ? 1 : text.startsWith("\r\n", at + 1) ? 3 : 2;
    else if (char === "{") at = text[at + 1] === "{" ? at + 2 : skipField(text, at, depth + 1);
    else if (!isLong && (char === "\n" || char === "\r")) return UNCLOSED;
    else at++;
    if (at === UNCLOSED) break;
  }
  return UNCLOSED;
}

function hasFormatPrefix(text: string, quote: number): boolean {
  const letter = text.charCodeAt(quote - 1) | 32;
  if (letter !== 102 && letter !== 114 && letter !== 116) return false; // f, r, t
  FORMAT_PREFIX.lastIndex = quote;
  return FORMAT_PREFIX.test(text);
}

/** Steps over a replacement field of an f-string, which may hold strings in the same quotes. */
function skipField(text: string, open: number, depth: number): number {
  if (depth > LIMITS.brackets) return UNCLOSED;
  let brackets = 0;
  let at = open + 1;
  while ((at = nextStop(FIELD_STOP, text, at)) < text.length) {
    const char = text.charAt(at);
    if (char === '"' || char === "'") at = skipString(text, at, depth);
    else if (char === "#") at = endOfLine(text, at);
    else if (brackets === 0 && char === ":") return skipSpec(text, at, depth);
    else if (brackets === 0 && ")]}".includes(char)) return char === "}" ? at + 1 : UNCLOSED;
    else {
      if (char !== ":") brackets += "([{".includes(char) ? 1 : -1;
      at++;
    }
    if (at === UNCLOSED) break;
  }
  return UNCLOSED;
}

function skipSpec(text: string, colon: number, depth: number): number {
  let at = colon;
  while ((at = nextStop(SPEC_STOP, text, at)) < text.length) {
    if (text[at] === "}") return at + 1;
    at = text[at] === "{" ? skipField(text, at, depth + 1) : at + 1;
    if (at === UNCLOSED) break;
  }
  return UNCLOSED;
}

/** The colons, equals signs and lambdas outside strings and brackets, up to the first unmatched closing bracket. */
export function* outerMarks(text: string, from: number): Generator<{ mark: string; at: number }> {
  const stops = /["'#()[\]{}]|[:=!<>]=|[:=]|\blambda\b/g;
  stops.lastIndex = from;
  let depth = 0;
  for (let match = stops.exec(text); match && depth >= 0; match = stops.exec(text)) {
    const [mark] = match;
    if (mark === '"' || mark === "'") {
      const end = skipString(text, match.index);
      if (end === UNCLOSED) return;
      stops.lastIndex = end;
    } else if (mark === "#") stops.lastIndex = endOfLine(text, match.index);
    else if ("([{".includes(mark)) depth++;
    else if (")]}".includes(mark)) depth--;
    else if (depth === 0) yield { mark, at: match.index };
  }
}

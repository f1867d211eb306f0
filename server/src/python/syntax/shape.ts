/**
 * A statement's shape is its text with every name, string and gap cut down to a placeholder. Statements of one shape
 * have one tree, and a project has few shapes, so tree-sitter reads a small part of the text and is seldom called.
 */
import { matchesAt } from "./lines";
import { endOfLine, skipString, UNCLOSED } from "./skip";

export interface Shape {
  readonly text: string;
  /** Where each token starts in `text`. */
  readonly starts: readonly number[];
  /** Where each token starts and ends in the statement: two numbers a token. */
  readonly edges: readonly number[];
}

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global if
  import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);
const LONGEST_KEYWORD = 8;
const ASCII_WORD = /\w*/y;
const ANY_WORD = /[\w\u0080-\uffff]*/y;
const NUMBER = /[\w.]*/y;
const GAP = /(?:\s+|\\(?=[\r\n]))+/y;
const TYPE_ALIAS = /type[\s\\]+[\w\u0080-\uffff]/y;
const MATCH_STATEMENT = /^match\b[^]*: \n case\b/;
export const NAME = "a";
const DIGITS = "0";
const STRING = '"s"';

export function shapeOf(source: string): Shape {
  const starts: number[] = [];
  const edges: number[] = [];
  let text = "";
  let token = "\n";
  let depth = 0;
  let gap = "";
  for (let at = 0; at < source.length;) {
    const char = source.charAt(at);
    let end = at + 1;
    if (char === " " || char === "\t" || char === "\f") {
      gap = " ";
      at = depth > 0 && source[end] === " " ? endOf(GAP, source, at) : end;
      continue;
    }
    if (
      char === "#" ||
      (char === "\\" && matchesAt(GAP, source, at)) ||
      (depth > 0 && (char === "\n" || char === "\r"))
    ) {
      gap = " ";
      at = char === "#" ? endOfLine(source, at) : endOf(GAP, source, at);
      continue;
    }
    const previous = token;
    if ((char >= "a" && char <= "z") || (char >= "A" && char <= "Z") || char === "_" || char > "~") {
      end = endOf(ASCII_WORD, source, at);
      if (source.charCodeAt(end) > 126)
        token = source.slice(at, (end = Math.max(endOf(ANY_WORD, source, end), at + 1)));
      else token = end - at > LONGEST_KEYWORD ? NAME : wordShape(source, at, end, previous);
    } else if (char === '"' || char === "'") {
      end = skipString(source, at);
      if (end === UNCLOSED) end = source.length;
      const hasFields = gap === "" && /^r?[ft]r?$/i.test(previous) && source.slice(at, end).includes("{");
      token = hasFields ? source.slice(at, end) : STRING;
    } else if (char >= "0" && char <= "9") {
      end = endOf(NUMBER, source, at);
      token = source.slice(at, end).replace(/^\d+$/, DIGITS);
    } else {
      token = char;
      if (char === "(" || char === "[" || char === "{") depth++;
      else if (char === ")" || char === "]" || char === "}") depth--;
    }
    if (gap !== "" && !isSeparator(previous) && !isSeparator(token)) text += gap;
    starts.push(text.length);
    edges.push(at, end);
    text += token;
    gap = "";
    at = end;
  }
  return { text, starts, edges };
}

/** Whether a position of the shape is the end of a token that may be longer in the statement. */
export function endsPlaceholder({ text, starts }: Shape, token: number, position: number): boolean {
  const shown = text.slice(starts[token], position);
  const isWhole = position === starts[token + 1] || text[position] === " ";
  return isWhole && (shown === NAME || shown === STRING || shown === DIGITS);
}

function isSeparator(token: string): boolean {
  return token.length === 1 && "()[]{},".includes(token);
}

function endOf(sticky: RegExp, source: string, at: number): number {
  return matchesAt(sticky, source, at) ? sticky.lastIndex : at + 1;
}

/** Soft keywords are kept only where they are keywords, since the grammar takes `type(x).y = 1` for an alias. */
function wordShape(source: string, start: number, end: number, previous: string): string {
  const word = source.slice(start, end);
  if (KEYWORDS.has(word) || source[end] === '"' || source[end] === "'") return word;
  if (previous !== "\n" && previous !== ";") return NAME;
  if (word === "type") return matchesAt(TYPE_ALIAS, source, start) ? word : NAME;
  return (word === "match" && MATCH_STATEMENT.test(source)) || (word === "case" && start > 0) ? word : NAME;
}

/**
 * A statement's tokens, with every name, string and number cut down to a placeholder. What is left of a stretch of
 * tokens is its shape, and stretches of one shape have one tree.
 */
import { reject } from "./concrete";
import { matchesAt } from "./lines";
import { endOfLine, skipString, UNCLOSED } from "./skip";

export interface Tokens {
  /** A space is a token too, where it keeps two others apart. */
  readonly shapes: readonly string[];
  /** Where each token starts and ends in the statement: two numbers a token. */
  readonly edges: readonly number[];
  /** At an opening bracket whose items can be parsed one by one: the indices of it, its commas and its partner. */
  readonly separators: readonly (readonly number[] | undefined)[];
}

export const NAME = "a";
const DIGITS = "0";
const STRING = '"s"';

const OPERAND_KEYWORDS = ["False", "None", "True"];
const OTHER_KEYWORDS = `and as assert async await break class continue def del elif else except finally for from global
  if import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/);
const KEYWORDS = new Set([...OPERAND_KEYWORDS, ...OTHER_KEYWORDS]);
/** After one of these a square bracket opens a list, not a subscript. */
const BEFORE_OPERAND = new Set([...OTHER_KEYWORDS, ..."\n;,:=([{+-*"]);
/** Directly inside brackets, one of these makes a comma something else than the end of an item. */
const SPANS_COMMAS = new Set(["for", "lambda", "yield"]);

const LONGEST_KEYWORD = 8;
const ASCII_WORD = /\w*/y;
const ANY_WORD = /[\w\u0080-\uffff]*/y;
const NUMBER = /[\w.]*/y;
const GAP = /(?:\s+|\\(?=[\r\n]))+/y;
const FORMAT_PREFIX = /^r?[ft]r?$/i;
const PLAIN_FIELDS = /^(["'])(?:[^{}"'\\]*\{[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*\})+[^{}"'\\]*\1$/;
const FIELD_PART = /[{}]|(?:\w+|\.)(?=[\w.]*\})/g;
const TYPE_ALIAS = /type[\s\\]+[\w\u0080-\uffff]/y;
const MATCH_STATEMENT = /^match\b[^]*: \n case\b/;

/** Tokens of one kind would run together without a space, as would a number and whatever is beside it. */
type Kind = "word" | "number" | "operator" | "separator" | "lineEnd";

interface Bracket {
  readonly separators: number[];
  isList: boolean;
}

export function tokensOf(source: string): Tokens {
  const shapes: string[] = [];
  const edges: number[] = [];
  const separators: (number[] | undefined)[] = [];
  const outer: (Bracket | undefined)[] = [];
  let bracket: Bracket | undefined;
  let previous = "\n";
  let previousKind: Kind = "lineEnd";
  let previousEnd = 0;
  // The brackets of an import or of a pattern do not hold expressions.
  let holdsExpressions = true;
  for (let at = 0; at < source.length;) {
    const code = source.charCodeAt(at);
    let end = at + 1;
    let token: string;
    let kind: Kind = "word";
    if (code === 32 && source.charCodeAt(end) !== 32) {
      at = end;
      continue;
    } else if ((code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95 || code > 126) {
      end = endOf(ASCII_WORD, source, at);
      if (source.charCodeAt(end) > 126) {
        token = source.slice(at, (end = Math.max(endOf(ANY_WORD, source, end), at + 1)));
      } else token = end - at > LONGEST_KEYWORD ? NAME : wordShape(source, at, end, previous);
      if (token !== NAME) {
        if (token === "import" || token === "match") holdsExpressions = false;
        else if (bracket && SPANS_COMMAS.has(token)) bracket.isList = false;
      }
    } else if (code >= 48 && code <= 57) {
      end = endOf(NUMBER, source, at);
      token = source.slice(at, end).replace(/^\d+$/, DIGITS);
      kind = "number";
    } else {
      token = source.charAt(at);
      switch (token) {
        case "(":
        case "[":
        case "{":
          outer.push(bracket);
          bracket = {
            separators: [shapes.length],
            isList: holdsExpressions && (token !== "[" || BEFORE_OPERAND.has(previous)),
          };
          kind = "separator";
          break;
        case ")":
        case "]":
        case "}":
          bracket?.separators.push(shapes.length);
          if (bracket?.isList) separators[bracket.separators[0] ?? 0] = bracket.separators;
          bracket = outer.pop();
          kind = "separator";
          break;
        case ",":
          bracket?.separators.push(shapes.length);
          kind = "separator";
          break;
        case '"':
        case "'": {
          end = skipString(source, at);
          if (end === UNCLOSED) end = source.length;
          const isFormat = previousEnd === at && previousKind === "word" && FORMAT_PREFIX.test(previous);
          token = isFormat && source.slice(at, end).includes("{") ? source.slice(at, end) : STRING;
          if (token === STRING || !PLAIN_FIELDS.test(token)) break;
          addPlainFields(shapes, edges, token, at);
          [token, at] = ['"', (previousEnd = end - 1)];
          break;
        }
        case "#":
          at = endOfLine(source, at);
          continue;
        case "\n":
        case "\r":
          kind = "lineEnd";
          if (!bracket) break;
          at = endOf(GAP, source, at);
          continue;
        case " ":
        case "\t":
        case "\f":
          at = bracket ? endOf(GAP, source, at) : end;
          continue;
        case "\\":
          if (!matchesAt(GAP, source, at)) reject();
          at = GAP.lastIndex;
          continue;
        default:
          kind = "operator";
      }
    }
    if (previousEnd < at && needsSpace(previousKind, kind)) {
      shapes.push(" ");
      edges.push(previousEnd, at);
    }
    shapes.push(token);
    edges.push(at, end);
    previous = token;
    previousKind = kind;
    at = previousEnd = end;
  }
  return { shapes, edges, separators };
}

/** Adds all but the closing quote of an f-string whose fields are dotted names. Its text needs no token. */
function addPlainFields(shapes: string[], edges: number[], string: string, start: number): void {
  shapes.push('"');
  edges.push(start, start + 1);
  for (const { 0: part, index } of string.matchAll(FIELD_PART)) {
    shapes.push(KEYWORDS.has(part) || "{.}".includes(part) ? part : NAME);
    edges.push(start + index, start + index + part.length);
  }
}

function needsSpace(before: Kind, after: Kind): boolean {
  if (before === "separator" || after === "separator") return false;
  return before === after || before === "number" || after === "number" || before === "lineEnd";
}

/** Whether a token may be longer in the statement. */
export function isPlaceholder(shape: string): boolean {
  return shape === NAME || shape === STRING || shape === DIGITS || shape === " ";
}

function endOf(sticky: RegExp, source: string, at: number): number {
  sticky.lastIndex = at;
  return sticky.test(source) ? sticky.lastIndex : at + 1;
}

/** Soft keywords are kept only where they are keywords, since the grammar takes `type(x).y = 1` for an alias. */
function wordShape(source: string, start: number, end: number, previous: string): string {
  const word = source.slice(start, end);
  if (KEYWORDS.has(word) || source[end] === '"' || source[end] === "'") return word;
  if (previous !== "\n" && previous !== ";") return NAME;
  if (word === "type") return matchesAt(TYPE_ALIAS, source, start) ? word : NAME;
  return (word === "match" && MATCH_STATEMENT.test(source)) || (word === "case" && start > 0) ? word : NAME;
}

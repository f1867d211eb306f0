/** Finds `# dagshift: accept[rule] reason` comments, and the code that each one covers. */
import { commentsOf, type Comment } from "../python/syntax/comments";
import { spanAt, type Span, type Text } from "../python/syntax/span";

export interface AcceptComment {
  readonly rule: string;
  readonly reason: string;
  readonly span: Span;
  /** It covers whatever starts between these offsets. */
  readonly from: number;
  readonly to: number;
}

/** A file without this has no such comment. */
export const ACCEPT_MARK = "accept[";
const ACCEPT = /#\s*dagshift:\s*accept\[([^\]]*)\](.*)/;
const TOKEN = /("""|''')(?:\\[^]|[^\\])*?\1|(["'])(?:\\[^]|[^\\\r\n])*?\2|#.*|\\\r?\n|\r\n?|[\n()[\]{}]/g;
const BLANK_LINES = /(?:[ \t]*(?:#.*)?(?:\r\n?|\n))*/y;

const found = new WeakMap<Text, { text: string; comments: readonly AcceptComment[] }>();

export function acceptCommentsOf(file: Text): readonly AcceptComment[] {
  const { text } = file;
  const known = found.get(file);
  if (known?.text === text) return known.comments;
  const comments = text.includes(ACCEPT_MARK) ? commentsIn(file).flatMap((comment) => read(file, comment)) : [];
  found.set(file, { text, comments });
  return comments;
}

/** A definition can come from YAML too, whose comments begin the same way. */
function commentsIn(file: Text): readonly Comment[] {
  if (!/\.ya?ml$/.test(file.path)) return commentsOf(file);
  return Array.from(file.text.matchAll(/(?<!\S)#.*/g), ({ 0: text, index }) => ({
    start: index,
    end: index + text.length,
    text,
  }));
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return start;
}

function read(file: Text, { start, end, text }: Comment): AcceptComment[] {
  const [, names, reason = ""] = ACCEPT.exec(text) ?? [];
  if (names === undefined) return [];
  const line = lineStart(file.text, start);
  const from = file.text.slice(line, start).trim() === "" ? nextCodeLine(file.text, line) : line;
  const covered = { reason: reason.trim(), span: spanAt(file, start, end), from, to: endOfItem(file.text, from) };
  return names.split(",").map((rule) => ({ rule: rule.trim(), ...covered }));
}

function nextCodeLine(text: string, from: number): number {
  BLANK_LINES.lastIndex = from;
  return from + (BLANK_LINES.exec(text)?.[0].length ?? 0);
}

/** The end of the line at which the brackets that open from here are closed. Decorators reach to their `def`. */
function endOfItem(text: string, from: number): number {
  let depth = 0;
  TOKEN.lastIndex = from;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const [token] = match;
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth <= 0 && /^[\r\n]/.test(token)) {
      const isDecorator = text.slice(from, match.index).trimStart().startsWith("@");
      return isDecorator ? endOfItem(text, nextCodeLine(text, match.index + token.length)) : match.index;
    }
  }
  return text.length;
}

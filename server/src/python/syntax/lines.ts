/** Cuts text into logical lines. A line that never ends is cut where its indentation suggests. */
import { LIMITS, limitProblem, syntaxProblem, type Problem } from "./problems";
import { endOfLine, isTripleQuote, nextStop, skipString, UNCLOSED } from "./skip";

/** From its first token to its last: without indentation, closing comment or line break. */
export interface Line {
  readonly start: number;
  readonly end: number;
  readonly indent: number;
  readonly problem: Problem | null;
}

export interface Scan {
  readonly lines: readonly Line[];
  /** Where each comment starts. */
  readonly comments: readonly number[];
}

const OPEN_BRACKET = syntaxProblem("a bracket is never closed");
const STRAY_BRACKET = syntaxProblem("a closing bracket matches nothing");
const OPEN_STRING = syntaxProblem("a string is never closed");
const DEEP_BRACKETS = limitProblem(`brackets nest more than ${LIMITS.brackets} deep`);
const MANY_BROKEN = limitProblem(
  `more than ${LIMITS.brokenLines} brackets or strings are unmatched, so the rest is not read`,
);

const STOP = /[\r\n#"'()[\]{}\\]/g;
const CONTINUATION = /\\[\r\n]/y;
const CONTINUED_CODE = /\\(?:\r\n?|\n)[ \t\f]*(?=[^\s#\\])/y;
const NOT_BLANK = /[^ \t\f\r\n\uFEFF]/g;
/** No line inside brackets can begin so. */
const STATEMENT_START = /[ \t]*(?:def|class|import|return|try|while|with|raise)[ :]/y;
/** No string can be followed by this, so the quotes before it open one. */
const PROSE = /(?!(?:if|else|for|in|is|not|and|or|as|async|from)\b|[a-zA-Z]{1,2}["'])\w/y;
/** Quotes that stand where a docstring or a value would begin. */
const OPENING_PLACE = /(?<=(?::[ \t]*[\r\n]\s*|[=(] ?)[rfbRFB]{0,2})/y;

/** `firstIndent` is the indentation that was cut from the text's first line. */
export function scanLines(text: string, firstIndent = 0): Scan {
  const scan = new Scanner(text, firstIndent, UNCLOSED);
  // One missing triple quote turns every later string inside out, and shows only at the last.
  const culprit = scan.endsInsideString ? scan.suspectString : UNCLOSED;
  return culprit === UNCLOSED ? scan : new Scanner(text, firstIndent, culprit);
}

class Scanner implements Scan {
  readonly lines: Line[] = [];
  readonly comments: number[] = [];
  endsInsideString = false;
  suspectString = UNCLOSED;
  /** Searches for an end that is not there are rationed, or a file of them would take quadratic time. */
  private searchAllowance: number = LIMITS.brokenLines;

  constructor(
    private readonly text: string,
    private readonly firstIndent: number,
    private readonly unclosedString: number,
  ) {
    let at = 0;
    while ((at = nextStop(NOT_BLANK, text, at)) < text.length) {
      if (text[at] === "#") at = this.skipComment(at);
      else if (text[at] !== "\\" || !matchesAt(CONTINUATION, text, at)) at = this.readLine(at, this.indentAt(at));
      // A line that begins with a backslash lends its indentation to the code after it.
      else if (matchesAt(CONTINUED_CODE, text, at))
        at = this.readLine(CONTINUED_CODE.lastIndex, this.indentAt(at) || this.indentAt(CONTINUED_CODE.lastIndex));
      else at++;
    }
  }

  private indentAt(start: number): number {
    const { text } = this;
    let first = start;
    while (text.charCodeAt(first - 1) === 32) first--;
    if (text[first - 1] === "\n") return start - first;
    while (text[first - 1] === " " || text[first - 1] === "\t") first--;
    let column = first === 0 ? this.firstIndent : 0;
    for (let at = first; at < start; at++) column += text[at] === "\t" ? 8 - (column % 8) : 1;
    return column;
  }

  private skipComment(start: number): number {
    this.comments.push(start);
    return endOfLine(this.text, start);
  }

  /** Adds the line that begins at `start`, and returns where to go on. */
  private readLine(start: number, indent: number): number {
    const { text } = this;
    const open: string[] = [];
    let at = start;
    while ((at = nextStop(STOP, text, at)) < text.length) {
      const char = text.charAt(at);
      switch (char) {
        case "\r":
        case "\n":
        case "#":
          if (open.length === 0) return this.addLine(start, at, indent, null);
          at = char === "#" ? this.skipComment(at) : at + 1;
          if (matchesAt(STATEMENT_START, text, at)) return this.addBrokenLine(start, indent, OPEN_BRACKET);
          break;
        case '"':
        case "'":
          at = this.endOfString(at);
          if (at === UNCLOSED) return this.addBrokenLine(start, indent, OPEN_STRING);
          break;
        case "\\":
          at += text.startsWith("\r\n", at + 1) ? 3 : 2;
          break;
        case "(":
        case "[":
        case "{":
          open.push(char === "(" ? ")" : char === "[" ? "]" : "}");
          if (open.length > LIMITS.brackets) return this.addBrokenLine(start, indent, DEEP_BRACKETS);
          at++;
          break;
        default:
          if (open.pop() !== char) return this.addBrokenLine(start, indent, STRAY_BRACKET);
          at++;
      }
    }
    if (open.length > 0) return this.addBrokenLine(start, indent, OPEN_BRACKET);
    return this.addLine(start, text.length, indent, null);
  }

  private endOfString(open: number): number {
    const { text } = this;
    if (open === this.unclosedString) return UNCLOSED;
    const end = skipString(text, open);
    if (!isTripleQuote(text, open)) return end;
    if (end === UNCLOSED) this.endsInsideString = true;
    else if (matchesAt(PROSE, text, end)) return UNCLOSED;
    else if (this.suspectString === UNCLOSED && matchesAt(OPENING_PLACE, text, end - 3)) this.suspectString = open;
    return end;
  }

  private addLine(start: number, stop: number, indent: number, problem: Problem | null): number {
    let end = stop;
    while (end > start + 1 && this.isFiller(end - 1)) end--;
    this.lines.push({ start, end, indent, problem });
    return stop;
  }

  private isFiller(at: number): boolean {
    return this.text.charCodeAt(at) <= 32 || (this.text[at] === "\\" && matchesAt(CONTINUATION, this.text, at));
  }

  /** Takes with it the lines below that are indented further or that close a bracket. */
  private addBrokenLine(start: number, indent: number, problem: Problem): number {
    const { text, comments } = this;
    while ((comments.at(-1) ?? -1) > start) comments.pop();
    if (--this.searchAllowance < 0) return this.addLine(start, text.length, indent, MANY_BROKEN);
    let end = endOfLine(text, start);
    let next = end;
    while ((next = nextStop(NOT_BLANK, text, next)) < text.length) {
      const isComment = text[next] === "#";
      if (!isComment && this.indentAt(next) <= indent && !")]}".includes(text.charAt(next))) break;
      next = endOfLine(text, next);
      if (!isComment) end = next;
    }
    return this.addLine(start, end, indent, problem);
  }
}

export function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}

/** Groups logical lines into statements, and sets their blocks aside. */
import { matchesAt, type Line } from "./lines";
import { LIMITS, limitProblem, syntaxProblem, type Problem } from "./problems";
import { outerMarks } from "./skip";

/** Some consecutive lines of a scanned text. */
export interface Stretch {
  readonly text: string;
  readonly lines: readonly Line[];
  readonly first: number;
  /** The index after its last line. */
  readonly limit: number;
}

/** A simple line, a decorator, or a header up to its colon with the block that it opens. */
interface Clause {
  readonly start: number;
  readonly end: number;
  readonly isCase: boolean;
  readonly block: Stretch | null;
}

export interface Outline {
  readonly start: number;
  readonly end: number;
  readonly isFunction: boolean;
  /** Empty when there is a problem. */
  readonly clauses: readonly Clause[];
  readonly problem: Problem | null;
}

const HEADER = /(?:if|elif|else|for|while|try|except|finally|with|def|class|async)(?![\w\u0080-\uffff])/y;
const CONTINUATION = /(?:elif|else|except|finally)(?![\w\u0080-\uffff])/y;
const DEFINITION = /@|(?:def|class|async)(?![\w\u0080-\uffff])/y;
const FUNCTION = /(?:async[\s\\]+)?def[\s\\]/y;
const MATCH = /match(?![\w\u0080-\uffff])/y;

const BAD_INDENT = syntaxProblem("its indentation matches no block");
const NO_COLON = syntaxProblem("a colon is missing");
const NO_BLOCK = syntaxProblem("an indented block is missing");
const MANY_CLAUSES = limitProblem(`it has more than ${LIMITS.treeDepth} branches`);

export function boundsOf({ lines, first, limit }: Stretch): { start: number; end: number; indent: number } {
  return { start: lines[first]?.start ?? 0, end: lines[limit - 1]?.end ?? 0, indent: lines[first]?.indent ?? 0 };
}

export function outlineStatements(stretch: Stretch, isModule: boolean): Outline[] {
  const reader = new Reader(stretch, isModule ? 0 : blockIndent(stretch));
  const outlines: Outline[] = [];
  for (let line = reader.peek(); line; line = reader.peek()) outlines.push(reader.readStatement(line));
  return outlines;
}

/** The first line's, unless more lines say that it is the one out of place. */
function blockIndent(stretch: Stretch): number {
  const { indent } = boundsOf(stretch);
  const indents = stretch.lines.slice(stretch.first, stretch.limit).map((line) => line.indent);
  const least = indents.reduce((a, b) => Math.min(a, b), indent);
  const count = (wanted: number): number => indents.filter((each) => each === wanted).length;
  return least < indent && count(least) > count(indent) ? least : indent;
}

class Reader {
  private index: number;
  private clauses: Clause[] = [];
  private problem: Problem | null = null;

  constructor(
    private readonly stretch: Stretch,
    private readonly indent: number,
  ) {
    this.index = stretch.first;
  }

  peek(): Line | undefined {
    return this.index < this.stretch.limit ? this.stretch.lines[this.index] : undefined;
  }

  readStatement(first: Line): Outline {
    const { text, lines } = this.stretch;
    this.clauses = [];
    this.problem = null;
    let line = first;
    if (first.indent === this.indent) {
      while (text[line.start] === "@" && this.siblingAfter(1, DEFINITION)) {
        this.readSimple(line);
        line = this.peek() ?? line;
      }
      if (matchesAt(HEADER, text, line.start)) this.readCompound(line);
      else if (text[line.end - 1] === ":" && matchesAt(MATCH, text, line.start)) this.readMatch(line);
      else this.readSimple(line);
    } else {
      this.problem = BAD_INDENT;
      this.readIndented(this.indent);
    }
    const { problem } = this;
    return {
      start: first.start,
      end: lines[this.index - 1]?.end ?? first.end,
      isFunction: matchesAt(FUNCTION, text, line.start),
      clauses: problem ? [] : this.clauses,
      problem,
    };
  }

  private siblingAfter(distance: number, beginning: RegExp): Line | undefined {
    const { text, lines, limit } = this.stretch;
    const line = this.index + distance < limit ? lines[this.index + distance] : undefined;
    return line?.indent === this.indent && matchesAt(beginning, text, line.start) ? line : undefined;
  }

  private readSimple({ start, end, problem }: Line): void {
    this.problem ??= problem;
    this.clauses.push({ start, end, isCase: false, block: null });
    this.index++;
  }

  private readCompound(first: Line): void {
    this.readClause(first, false);
    if (matchesAt(DEFINITION, this.stretch.text, first.start) && this.stretch.text[first.start] !== "a") return;
    for (let line = this.siblingAfter(0, CONTINUATION); line; line = this.siblingAfter(0, CONTINUATION)) {
      this.readClause(line, false);
    }
    if (this.clauses.length > LIMITS.treeDepth) this.problem ??= MANY_CLAUSES;
  }

  private readMatch(header: Line): void {
    this.readSimple(header);
    const caseIndent = this.peek()?.indent ?? 0;
    if (caseIndent <= header.indent) this.problem ??= NO_BLOCK;
    for (let line = this.peek(); line && line.indent > header.indent; line = this.peek()) {
      if (line.indent !== caseIndent) this.problem ??= BAD_INDENT;
      this.readClause(line, true);
    }
  }

  private readClause(line: Line, isCase: boolean): void {
    const { text } = this.stretch;
    const indented = this.readIndented(line.indent);
    const hasIndented = indented.first < indented.limit;
    this.problem ??= line.problem;
    if (text[line.end - 1] === ":") {
      if (!hasIndented) this.problem ??= NO_BLOCK;
      this.clauses.push({ start: line.start, end: line.end, isCase, block: indented });
      return;
    }
    const header = text.slice(line.start, line.end);
    const headerLength = lengthToColon(header);
    const start = line.end - header.slice(headerLength).replace(/^[\s\\]+/, "").length;
    if (headerLength === 0) this.problem ??= NO_COLON;
    else if (hasIndented) this.problem ??= BAD_INDENT;
    else if (matchesAt(HEADER, text, start)) this.problem ??= NO_BLOCK;
    const block = { text, lines: [{ ...line, start }], first: 0, limit: 1 };
    this.clauses.push({ start: line.start, end: line.start + headerLength, isCase, block });
  }

  /** Steps over the current line, and takes those after it that are indented further than `indent`. */
  private readIndented(indent: number): Stretch {
    const { text, lines, limit } = this.stretch;
    const first = ++this.index;
    while (this.index < limit && (lines[this.index]?.indent ?? 0) > indent) this.index++;
    return { text, lines, first, limit: this.index };
  }
}

/** The length of a header whose block is on the same line, or zero if it has no colon. */
function lengthToColon(line: string): number {
  let lambdas = 0;
  for (const { mark, at } of outerMarks(line, 0)) {
    if (mark === "lambda") lambdas++;
    else if (mark === ":" && lambdas-- === 0) return at + 1;
  }
  return 0;
}

/** Places in a file that stay right while the text around them is edited. */
import type { Expression } from "./ast";

/** A file's current text. */
export interface Text {
  readonly path: string;
  readonly text: string;
}

/** A stretch of a file that is parsed as one, and that moves as one when the text before it changes. */
export interface Unit {
  readonly file: Text;
  /** The current offset in the file of a position in this unit. */
  offsetOf(position: number): number;
}

/** `from` and `to` mean nothing outside their unit: get offsets from `locate`. */
export interface Span {
  readonly unit: Unit;
  readonly from: number;
  readonly to: number;
}

/** UTF-16 offsets into a file's current text. */
export interface Location {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

/** Counted from zero, in UTF-16 units, as in the Language Server Protocol. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export function locate({ unit, from, to }: Span): Location {
  return { path: unit.file.path, start: unit.offsetOf(from), end: unit.offsetOf(to) };
}

export function textOf(span: Span): string {
  const { start, end } = locate(span);
  return span.unit.file.text.slice(start, end);
}

/** An expression with its grouping parentheses. Copy this, not the bare span, to move it elsewhere. */
export function outerSpan(expression: Expression): Span {
  return expression.parenthesized ?? expression;
}

/** A span at fixed offsets, for a file that is not Python or a place that is not a node. */
export function spanAt(file: Text, start: number, end: number): Span {
  return { unit: { file, offsetOf: (position) => position }, from: start, to: end };
}

export function rangeOf(span: Span): Range {
  const { start, end } = locate(span);
  return { start: positionAt(span.unit.file, start), end: positionAt(span.unit.file, end) };
}

/** The line on which a span starts, counted from one, for messages. */
export function lineOf(span: Span): number {
  return positionAt(span.unit.file, span.unit.offsetOf(span.from)).line + 1;
}

export function positionAt(file: Text, offset: number): Position {
  const starts = lineStarts(file);
  const line = countUpTo(starts, offset) - 1;
  return { line, character: offset - (starts[line] ?? 0) };
}

export function offsetAt(file: Text, { line, character }: Position): number {
  const starts = lineStarts(file);
  const end = file.text.length;
  return Math.min((starts[line] ?? end) + character, starts[line + 1] ?? end);
}

/** How many of these ascending numbers are at most `limit`. */
export function countUpTo(ascending: readonly number[], limit: number): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ascending[middle] ?? Infinity) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const lineIndexes = new WeakMap<Text, { text: string; starts: number[] }>();

function lineStarts(file: Text): readonly number[] {
  const { text } = file;
  const known = lineIndexes.get(file);
  if (known?.text === text) return known.starts;
  const starts = [0];
  const lineBreak = /\r\n?|\n/g;
  while (lineBreak.test(text)) starts.push(lineBreak.lastIndex);
  lineIndexes.set(file, { text, starts });
  return starts;
}

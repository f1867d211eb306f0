/**
 * A block is a list of pieces, and a piece is one statement with its own blocks taken out. Only a piece's
 * remaining text is parsed, and it keeps its nodes for as long as that text stays the same.
 */
import type { FunctionDef, Statement } from "./ast";
import type { ParsedUnit } from "./concrete";
import { changedStretch } from "./difference";
import { invalidStatement } from "./invalid";
import { scanLines, type Line } from "./lines";
import { lowerStatements } from "./lowerStatement";
import { boundsOf, outlineStatements, type Outline, type Stretch } from "./outline";
import { LIMITS, limitProblem, Rejection, type Problem } from "./problems";
import { countUpTo, type Span, type Text, type Unit } from "./span";
import { parse } from "./tree";

export interface BodyChanges {
  /** Functions whose body has other text now, including those that only enclose the edit. */
  readonly changedBodies: FunctionDef[];
  /** Those among them that may now run differently: the edit is not to comments, nor inside a nested function's body. */
  readonly changedSteps: FunctionDef[];
}

const NOT_ASCII = /[\u0080-\uffff]/;
const DEEP_BLOCKS = limitProblem(`blocks nest more than ${LIMITS.blocks} deep`);

export class Block implements Unit {
  text = "";
  /** From the start of the enclosing block. */
  private offset = 0;
  private indent = 0;
  private pieces: Piece[] | null = null;
  private lowered: readonly Statement[] | null = null;
  private hasBrokenLines = false;
  readonly depth: number;

  constructor(
    readonly file: Text,
    private readonly parent: Block | null,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  offsetOf(position: number): number {
    return this.parent ? this.parent.offsetOf(this.offset + position) : position;
  }

  get span(): Span {
    // Positions 0 and 1 are its ends, wherever an edit moves them.
    const offsetOf = (position: number): number => this.offsetOf(position * this.text.length);
    return { unit: { file: this.file, offsetOf }, from: 0, to: 1 };
  }

  get statements(): readonly Statement[] {
    if (this.lowered) return this.lowered;
    const statements: Statement[] = [];
    const add = (statement: Statement): number => statements.push(statement);
    this.open().forEach((piece) => piece.statements.forEach(add));
    return (this.lowered = statements);
  }

  /** Parses no more than that statement. */
  get firstStatement(): Statement | undefined {
    return this.open()[0]?.statements[0];
  }

  /** Takes new text, to be cut up when it is first asked for. Returns whether its own statements may differ. */
  setText(text: string, changes: BodyChanges): boolean {
    const before = this.text;
    this.text = text;
    if (!this.pieces) return true;
    return this.followWithinPiece(this.pieces, before, changes) ?? this.cut(this.scan(), 0, changes);
  }

  /** The usual edit stays inside the blocks of one top-level statement, and then only that one is scanned again. */
  private followWithinPiece(pieces: readonly Piece[], before: string, changes: BodyChanges): boolean | undefined {
    // How a broken line is cut depends on the text after it.
    if (this.parent || this.hasBrokenLines) return undefined;
    const { start, end } = changedStretch(before, this.text);
    const index = pieces.findLastIndex((piece) => piece.start < start);
    const piece = pieces[index];
    const limit = pieces[index + 1]?.start ?? Infinity;
    if (!piece || piece.problem || end >= limit) return undefined;
    // A next statement that is indented could join this one.
    if (limit < Infinity && before[limit - 1] !== "\n") return undefined;
    const growth = this.text.length - before.length;
    const text = this.text.slice(piece.start, limit + growth);
    const { lines } = scanLines(text);
    const [outline, extra] = outlineStatements({ text, lines, first: 0, limit: lines.length }, true);
    if (!outline || extra || isBroken(lines) || sourceOf(outline, text) !== piece.text || outline.problem)
      return undefined;
    if (text.includes("\\", outline.end)) return undefined;
    for (const later of pieces.slice(index + 1)) later.shift(growth);
    const differs = piece.place(outline, text, -piece.start, changes);
    if (differs) this.lowered = null;
    return differs;
  }

  shift(distance: number): void {
    this.offset += distance;
  }

  /** Follows an edit to a function's body. `origin` is where the enclosing block starts in the stretch's text. */
  placeBody(stretch: Stretch, origin: number, owner: Statement | undefined, changes: BodyChanges): void {
    if (!this.move(stretch, origin)) return;
    const stepsChanged = this.setText(this.text, changes);
    this.lowered = null;
    if (owner?.kind !== "FunctionDef") return;
    changes.changedBodies.push(owner);
    if (stepsChanged) changes.changedSteps.push(owner);
  }

  /** Follows an edit to any other block. Returns whether its statements differ. */
  place(stretch: Stretch, origin: number, changes: BodyChanges): boolean {
    this.move(stretch, origin);
    return this.cut(stretch, origin + this.offset, changes);
  }

  /** Returns whether the text is new. */
  private move(stretch: Stretch, origin: number): boolean {
    const { start, end, indent } = boundsOf(stretch);
    const text = stretch.text.slice(start, end);
    const isNew = text !== this.text || indent !== this.indent;
    this.text = text;
    this.offset = start - origin;
    this.indent = indent;
    return isNew;
  }

  private open(): readonly Piece[] {
    if (!this.pieces) this.cut(this.scan(), 0, { changedBodies: [], changedSteps: [] });
    return this.pieces ?? [];
  }

  private scan(): Stretch {
    const { lines } = scanLines(this.text, this.indent);
    this.hasBrokenLines = isBroken(lines);
    return { text: this.text, lines, first: 0, limit: lines.length };
  }

  private cut(stretch: Stretch, origin: number, changes: BodyChanges): boolean {
    const before = this.pieces;
    const spare = new SparePieces(before ?? []);
    let differs = false;
    this.pieces = outlineStatements(stretch, this.parent === null).map((found, index) => {
      const outline = this.depth > LIMITS.blocks ? { ...found, clauses: [], problem: DEEP_BLOCKS } : found;
      const source = sourceOf(outline, stretch.text);
      const piece = spare.take(source, outline.problem) ?? new Piece(this, source, outline.problem);
      if (piece.place(outline, stretch.text, origin, changes) || piece !== before?.[index]) differs = true;
      return piece;
    });
    differs ||= this.pieces.length !== before?.length;
    if (differs) this.lowered = null;
    return differs;
  }
}

function isBroken(lines: readonly Line[]): boolean {
  return lines.some((line) => line.problem);
}

/** The pieces from before an edit. Most come back in order, so the index is built only once one does not. */
class SparePieces {
  private next = 0;
  private bySource: Map<string, Piece[]> | null = null;

  constructor(private readonly pieces: readonly Piece[]) {}

  take(source: string, problem: Problem | null): Piece | undefined {
    if (this.next === this.pieces.length) return undefined;
    const inOrder = !this.bySource && this.pieces[this.next]?.text === source;
    const piece = inOrder ? this.pieces[this.next++] : this.index().get(source)?.pop();
    return piece?.problem === problem ? piece : undefined;
  }

  private index(): Map<string, Piece[]> {
    if (this.bySource) return this.bySource;
    this.bySource = new Map();
    for (const piece of this.pieces.slice(this.next).reverse()) {
      const same = this.bySource.get(piece.text);
      if (same) same.push(piece);
      else this.bySource.set(piece.text, [piece]);
    }
    return this.bySource;
  }
}

/** Each clause on a line of its own. The space that ends each line stands for its block. */
function sourceOf({ start, end, clauses }: Outline, text: string): string {
  if (clauses.length === 0) return `${text.slice(start, end)} \n`;
  let source = "";
  for (const clause of clauses) source += `${clause.isCase ? " " : ""}${text.slice(clause.start, clause.end)} \n`;
  return source;
}

export class Piece implements ParsedUnit {
  readonly file: Text;
  readonly isAscii: boolean;
  /** Where it starts in the block. */
  start = 0;
  /** The ascending positions in `text` at which something was taken out, and where each is in the block. */
  private jumps: { positions: number[]; offsets: number[] } | null = null;
  /** By the position of the end of each one's header. */
  private blocks: Map<number, Block> | null = null;
  private lowered: readonly Statement[] | null = null;
  /** The whole statement, blocks included. */
  private fullText = "";

  constructor(
    private readonly parent: Block,
    readonly text: string,
    readonly problem: Problem | null,
  ) {
    this.file = parent.file;
    this.isAscii = !NOT_ASCII.test(text);
  }

  offsetOf(position: number): number {
    const { jumps } = this;
    const index = jumps ? countUpTo(jumps.positions, position) - 1 : -1;
    return this.parent.offsetOf((jumps?.offsets[index] ?? this.start) + position - (jumps?.positions[index] ?? 0));
  }

  blockAfter(headerEnd: number): Block {
    const block = this.blocks?.get(headerEnd);
    if (!block) throw new Rejection();
    return block;
  }

  get statements(): readonly Statement[] {
    return (this.lowered ??= this.lower());
  }

  /** Returns whether its nodes had to go. */
  place(outline: Outline, text: string, origin: number, changes: BodyChanges): boolean {
    const fullText = text.slice(outline.start, outline.end);
    const first = this.lowered?.[0];
    let differs = first?.kind === "Invalid" && fullText !== this.fullText;
    this.fullText = fullText;
    this.start = outline.start - origin;
    this.jumps = null;
    let position = 0;
    for (const { start, end, isCase, block: stretch } of outline.clauses) {
      if (isCase) position++;
      if (position > 0) this.mark(position, start - origin);
      position += end - start;
      if (stretch) {
        const block = this.blocks?.get(position) ?? new Block(this.file, this.parent);
        (this.blocks ??= new Map()).set(position, block);
        this.mark(position + 1, boundsOf(stretch).end - origin);
        if (outline.isFunction) block.placeBody(stretch, origin, first, changes);
        else if (block.place(stretch, origin, changes)) differs = true;
      }
      position += 2;
    }
    if (differs) this.lowered = null;
    return differs;
  }

  /** Follows an edit to the text before it. */
  shift(distance: number): void {
    this.start += distance;
    if (this.jumps) this.jumps.offsets = this.jumps.offsets.map((offset) => offset + distance);
    this.blocks?.forEach((block) => block.shift(distance));
  }

  private mark(position: number, offset: number): void {
    this.jumps ??= { positions: [], offsets: [] };
    this.jumps.positions.push(position);
    this.jumps.offsets.push(offset);
  }

  private lower(): readonly Statement[] {
    if (this.problem) return [this.invalid(this.problem)];
    try {
      return lowerStatements(parse(this));
    } catch (error) {
      if (error instanceof Rejection) return [this.invalid(error.problem)];
      throw error;
    }
  }

  private invalid(problem: Problem): Statement {
    const endsInBlock = this.blocks?.has(this.text.length - 2);
    return invalidStatement({ unit: this, from: 0, to: this.text.length - (endsInBlock ? 1 : 2) }, problem);
  }
}

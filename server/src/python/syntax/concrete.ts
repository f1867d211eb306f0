/** tree-sitter's tree, copied out of WebAssembly, and what lowering needs to read it. */
import type { Identifier, Statement } from "./ast";
import { Rejection } from "./problems";
import type { Span, Unit } from "./span";

export interface ParsedUnit extends Unit {
  /** The text that positions count in. */
  readonly text: string;
  readonly isAscii: boolean;
  blockAfter(headerEnd: number): { readonly statements: readonly Statement[] };
}

/** Keywords and operators are children too, typed by their text. Comments and commas are left out. */
export interface Concrete extends Span {
  readonly type: string;
  readonly unit: ParsedUnit;
  readonly children: readonly Concrete[];
}

export function reject(): never {
  throw new Rejection();
}

/** A negative index counts from the end. */
export function child(node: Concrete, index: number): Concrete {
  const { children } = node;
  return children[index < 0 ? children.length + index : index] ?? reject();
}

function indexOfType({ children }: Concrete, type: string): number {
  let index = 0;
  while (index < children.length && children[index]?.type !== type) index++;
  return index;
}

export function childOfType(node: Concrete, type: string): Concrete | undefined {
  return node.children[indexOfType(node, type)];
}

export function childAfter(node: Concrete, type: string): Concrete | undefined {
  return node.children[indexOfType(node, type) + 1];
}

/** The children between a node's brackets. */
export function inner(node: Concrete): readonly Concrete[] {
  return node.children.slice(1, -1);
}

export function sourceText({ unit, from, to }: Concrete): string {
  return unit.text.slice(from, to);
}

export function spanOf({ unit, from, to }: Span): Span {
  return { unit, from, to };
}

const COMMA = /(?:[\s\\]|#.*[\r\n])*,/y;

/** Where a comma that follows `position` ends, if one does. */
export function endOfComma(unit: ParsedUnit, position: number): number | undefined {
  COMMA.lastIndex = position;
  return COMMA.test(unit.text) ? COMMA.lastIndex : undefined;
}

/** Python compares names in normal form KC. */
export function nameOf({ unit, from, to }: Concrete): string {
  const name = unit.text.slice(from, to);
  return unit.isAscii ? name : name.normalize("NFKC");
}

export function identifier(node: Concrete): Identifier {
  if (node.type !== "identifier") reject();
  return { kind: "Identifier", unit: node.unit, from: node.from, to: node.to, name: nameOf(node) };
}

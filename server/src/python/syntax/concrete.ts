/** tree-sitter's tree, copied out of WebAssembly, and what lowering needs to read it. */
import type { Identifier, Statement } from "./ast";
import { Rejection } from "./problems";
import type { Span, Unit } from "./span";

export interface ParsedUnit extends Unit {
  /** The text that positions count in. */
  readonly text: string;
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
  return node.children.at(index) ?? reject();
}

export function childOfType(node: Concrete, type: string): Concrete | undefined {
  return node.children.find((each) => each.type === type);
}

export function childAfter(node: Concrete, type: string): Concrete | undefined {
  const index = node.children.findIndex((each) => each.type === type);
  return index < 0 ? undefined : node.children[index + 1];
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

/** Where a comma that follows `position` ends, if one does. */
export function endOfComma(unit: ParsedUnit, position: number): number | undefined {
  const comma = /(?:[\s\\]|#.*[\r\n])*,/y;
  comma.lastIndex = position;
  return comma.test(unit.text) ? comma.lastIndex : undefined;
}

const NOT_ASCII = /[\u0080-\uffff]/;

/** Python compares names in normal form KC. */
export function nameOf(node: Concrete): string {
  const name = sourceText(node);
  return NOT_ASCII.test(name) ? name.normalize("NFKC") : name;
}

export function identifier(node: Concrete): Identifier {
  if (node.type !== "identifier") reject();
  return { kind: "Identifier", unit: node.unit, from: node.from, to: node.to, name: nameOf(node) };
}

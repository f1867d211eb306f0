import type { Expression, Node } from "./ast";
import { bodyOf } from "./body";

export type Nodes = Node | readonly Node[];

type FieldsOf<Kind> = readonly (keyof Extract<Node, { kind: Kind }>)[];

/** The fields that hold nodes, in the order they are written. */
const FIELDS: { readonly [Kind in Node["kind"]]: FieldsOf<Kind> } = {
  Alias: [],
  AnnAssign: ["target", "annotation", "value"],
  Assert: ["test", "msg"],
  Assign: ["targets", "value"],
  Attribute: ["value"],
  AugAssign: ["target", "value"],
  Await: ["value"],
  BinOp: ["left", "right"],
  BoolOp: ["values"],
  Break: [],
  Call: ["func", "args", "keywords"],
  ClassDef: ["decoratorList", "typeParams", "bases", "keywords", "body"],
  Compare: ["left", "comparators"],
  Comprehension: ["target", "iter", "ifs"],
  Constant: [],
  Continue: [],
  Delete: ["targets"],
  Dict: ["keys", "values"],
  DictComp: ["key", "value", "generators"],
  ExceptHandler: ["type", "name", "body"],
  Expr: ["value"],
  For: ["target", "iter", "body", "orelse"],
  FormattedValue: ["value", "formatSpec"],
  FunctionDef: ["decoratorList", "typeParams", "params", "returns"],
  GeneratorExp: ["elt", "generators"],
  Global: ["names"],
  Identifier: [],
  If: ["test", "body", "orelse"],
  IfExp: ["body", "test", "orelse"],
  Import: ["names"],
  ImportFrom: ["names"],
  Invalid: [],
  JoinedStr: ["values"],
  Keyword: ["value"],
  Lambda: ["params", "body"],
  List: ["elts"],
  ListComp: ["elt", "generators"],
  Match: ["subject", "cases"],
  MatchAs: ["pattern", "name"],
  MatchCase: ["pattern", "guard", "body"],
  MatchClass: ["cls", "patterns", "kwdPatterns"],
  MatchMapping: ["keys", "patterns", "rest"],
  MatchOr: ["patterns"],
  MatchSequence: ["patterns"],
  MatchSingleton: [],
  MatchStar: ["name"],
  MatchValue: ["value"],
  Name: [],
  NamedExpr: ["target", "value"],
  Nonlocal: ["names"],
  Parameter: ["annotation", "default"],
  Pass: [],
  Raise: ["exc", "cause"],
  Return: ["value"],
  Set: ["elts"],
  SetComp: ["elt", "generators"],
  Slice: ["lower", "upper", "step"],
  Starred: ["value"],
  Subscript: ["value", "slice"],
  TemplateStr: ["values"],
  Try: ["body", "handlers", "orelse", "finalbody"],
  Tuple: ["elts"],
  TypeAlias: ["name", "typeParams", "value"],
  TypeParam: ["bound", "default"],
  UnaryOp: ["operand"],
  While: ["test", "body", "orelse"],
  With: ["items", "body"],
  WithItem: ["contextExpr", "optionalVars"],
  Yield: ["value"],
  YieldFrom: ["value"],
};

/** A node's children in source order, but for a function's body. */
export function headChildren(node: Node): Node[] {
  const found: Node[] = [];
  for (const field of FIELDS[node.kind]) {
    const value: Node | (Node | null)[] | null = Reflect.get(node, field);
    if (Array.isArray(value)) {
      for (const item of value) if (item) found.push(item);
    } else if (value) found.push(value);
  }
  const interleaves =
    node.kind === "Dict" || node.kind === "MatchMapping" || (node.kind === "Call" && node.keywords.length > 0);
  return interleaves ? found.sort((a, b) => a.from - b.from) : found;
}

/** A node's children in source order. This parses a function's body. */
export function children(node: Node): Node[] {
  return node.kind === "FunctionDef" ? [...headChildren(node), ...bodyOf(node)] : headChildren(node);
}

export function nodeList(nodes: Nodes): readonly Node[] {
  return "kind" in nodes ? [nodes] : nodes;
}

/** Visits parents before children, in source order, function bodies included. Return `false` to skip a node's children. */
export function walk(roots: Nodes, visit: (node: Node, parent: Node | null) => unknown): void {
  const pending = nodeList(roots).toReversed();
  const parents: (Node | null)[] = pending.map(() => null);
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node, parents.pop() ?? null) === false) continue;
    for (const next of children(node).reverse()) {
      pending.push(next);
      parents.push(node);
    }
  }
}

/** `a.b.c`, or null if the expression is anything but a chain of names. */
export function dottedName(expression: Expression): string | null {
  if (expression.kind === "Name") return expression.id;
  if (expression.kind !== "Attribute") return null;
  const owner = dottedName(expression.value);
  return owner === null ? null : `${owner}.${expression.attr}`;
}

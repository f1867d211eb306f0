/** Operators. The grammar groups some of them otherwise than Python does, so they are regrouped here. */
import type { BinaryOperator, CompareOperator, Expression } from "./ast";
import { child, reject, sourceText, type Concrete } from "./concrete";
import { lowerExpression } from "./lowerExpression";
import { outerSpan } from "./span";

const PRECEDENCE: Readonly<Record<BinaryOperator, number>> = {
  "|": 1,
  "^": 2,
  "&": 3,
  "<<": 4,
  ">>": 4,
  "+": 5,
  "-": 5,
  "*": 6,
  "@": 6,
  "/": 6,
  "//": 6,
  "%": 6,
  "**": 7,
};
const COMPARISONS: readonly CompareOperator[] = ["==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in"];

function isBinaryOperator(text: string): text is BinaryOperator {
  return text in PRECEDENCE;
}

export function binaryOperator(text: string): BinaryOperator {
  return isBinaryOperator(text) ? text : reject();
}

/** Builds a node on its leftmost operand. A star on that operand belongs to the whole: `*f(x)` is `*(f(x))`. */
export function extend(left: Expression, build: (left: Expression, from: number) => Expression): Expression {
  if (left.kind !== "Starred") return build(left, outerSpan(left).from);
  const value = extend(left.value, build);
  return { ...left, to: value.to, value };
}

export function lowerBinary(node: Concrete): Expression {
  const op = binaryOperator(child(node, 1).type);
  const right = lowerExpression(child(node, 2));
  return extend(lowerExpression(child(node, 0)), (left) => joinBinary(left, op, right));
}

function joinBinary(left: Expression, op: BinaryOperator, right: Expression): Expression {
  if (op !== "**" && right.kind === "BinOp" && !right.parenthesized && PRECEDENCE[right.op] <= PRECEDENCE[op]) {
    return joinBinary(joinBinary(left, op, right.left), right.op, right.right);
  }
  if (left.kind === "BinOp" && !left.parenthesized && PRECEDENCE[left.op] < PRECEDENCE[op]) {
    return joinBinary(left.left, left.op, joinBinary(left.right, op, right));
  }
  if (right.kind === "Starred") reject();
  return { kind: "BinOp", unit: left.unit, from: outerSpan(left).from, to: outerSpan(right).to, left, op, right };
}

export function lowerUnary(node: Concrete): Expression {
  const { unit, from, to } = node;
  const op = sourceText(child(node, 0));
  const operand = lowerExpression(child(node, 1));
  if (op === "*") return { kind: "Starred", unit, from, to, value: operand, ctx: "Load" };
  if (op !== "not" && op !== "+" && op !== "-" && op !== "~") reject();
  return { kind: "UnaryOp", unit, from, to, op, operand };
}

export function lowerAwait(node: Concrete): Expression {
  const { unit, from, to } = node;
  const value = lowerExpression(child(node, 1));
  if (value.kind !== "BinOp" || value.parenthesized) return { kind: "Await", unit, from, to, value };
  return { ...value, from, left: { kind: "Await", unit, from, to: outerSpan(value.left).to, value: value.left } };
}

export function lowerBoolean(node: Concrete): Expression {
  const { unit, to } = node;
  const op = child(node, 1).type === "and" ? "and" : "or";
  const right = lowerExpression(child(node, 2));
  return extend(lowerExpression(child(node, 0)), (left, from) => {
    const before = left.kind === "BoolOp" && left.op === op && !left.parenthesized ? left.values : [left];
    return { kind: "BoolOp", unit, from, to, op, values: [...before, right] };
  });
}

export function lowerComparison(node: Concrete): Expression {
  const { unit, to } = node;
  const ops: CompareOperator[] = [];
  const comparators: Expression[] = [];
  for (let index = 1; index < node.children.length; index += 2) {
    const { type } = child(node, index);
    ops.push(COMPARISONS.find((op) => op === type) ?? reject());
    comparators.push(lowerExpression(child(node, index + 1)));
  }
  return extend(lowerExpression(child(node, 0)), (left, from) => ({
    kind: "Compare",
    unit,
    from,
    to,
    left,
    ops,
    comparators,
  }));
}

export function lowerConditional(node: Concrete): Expression {
  const { unit, to } = node;
  const test = lowerExpression(child(node, 2));
  const orelse = lowerExpression(child(node, 4));
  const build = (body: Expression, from: number): Expression => {
    if (body.kind === "NamedExpr" && !body.parenthesized) return { ...body, to, value: extend(body.value, build) };
    return { kind: "IfExp", unit, from, to, test, body, orelse };
  };
  return extend(lowerExpression(child(node, 0)), build);
}

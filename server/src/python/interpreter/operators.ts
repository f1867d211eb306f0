/** Binary, unary and in-place operators. */
import { updateDict } from "../builtins/dict";
import { extendList } from "../builtins/list";
import { arithmetic, numeric } from "../builtins/numbers";
import { percentFormat } from "../builtins/percent";
import { combineSets, replaceSet } from "../builtins/set";
import { concatenate } from "../builtins/text";
import { typeName } from "../builtins/types";
import { PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { NOT_IMPLEMENTED } from "../library";
import { isType, unionOf } from "../modules/typing";
import type { BinaryOperator } from "../syntax/ast";
import { Bytes, Float, Unknown, unwrap, type Value } from "../values";
import { asSet, tryMethods } from "./comparisons";
import { drain } from "./iteration";
import { callSpecial, mayHaveAnything, overAlternatives } from "./protocols";
import type { Run } from "./run";

const METHOD_STEMS: Record<BinaryOperator, string> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "@": "matmul",
  "/": "truediv",
  "//": "floordiv",
  "%": "mod",
  "**": "pow",
  "<<": "lshift",
  ">>": "rshift",
  "|": "or",
  "^": "xor",
  "&": "and",
};

export function binary(run: Run, operator: BinaryOperator, left: Value, right: Value): Value {
  const direct = arithmetic(operator, left, right) ?? builtinOperation(run, operator, left, right);
  if (direct !== undefined) return direct;
  const stem = METHOD_STEMS[operator];
  const custom = tryMethods(run, left, `__${stem}__`, right, `__r${stem}__`);
  if (custom !== undefined) return custom;
  if (operator === "|" && (joinsAsType(left, right) || joinsAsType(right, left))) return unionOf([left, right]);
  if (left instanceof Unknown) {
    return left.alternatives
      ? overAlternatives(run, left, (each) => binary(run, operator, each, right))
      : left.derive();
  }
  if (right instanceof Unknown) {
    return right.alternatives
      ? overAlternatives(run, right, (each) => binary(run, operator, left, each))
      : right.derive();
  }
  if (unwrap(left) !== left || unwrap(right) !== right) return binary(run, operator, unwrap(left), unwrap(right));
  const unknown = mayHaveAnything(run, left, `__${stem}__`) ?? mayHaveAnything(run, right, `__r${stem}__`);
  if (unknown) return unknown;
  throw pyError(
    "TypeError",
    `unsupported operand type(s) for ${operator}: '${typeName(left)}' and '${typeName(right)}'`,
  );
}

/** Beside a type or None, a library's name can only be a type, however it is spelled: `numpy.ndarray | None`. */
function joinsAsType(type: Value, other: Value): boolean {
  if (!isType(type)) return false;
  return other instanceof Unknown ? other.symbol !== undefined : other !== null && isType(other);
}

function builtinOperation(run: Run, operator: BinaryOperator, left: Value, right: Value): Value | undefined {
  if (operator === "+") return add(run, left, right);
  if (operator === "*") return repeat(run, left, right) ?? repeat(run, right, left);
  if (operator === "%") return typeof left === "string" ? percentFormat(run, left, right) : undefined;
  if (operator === "|" && (left instanceof PyDict || right instanceof PyDict)) {
    if (![left, right].every((each) => each instanceof PyDict || each instanceof Unknown)) return undefined;
    const merged = new PyDict();
    updateDict(run, merged, left);
    updateDict(run, merged, right);
    return merged;
  }
  if (operator !== "|" && operator !== "&" && operator !== "-" && operator !== "^") return undefined;
  const [first, second] = [asSet(run, left), asSet(run, right)];
  if (!(first instanceof PySet) || !(second instanceof PySet || first !== left)) return undefined;
  return combineSets(run, operator, first, second);
}

function add(run: Run, left: Value, right: Value): Value | undefined {
  if (isText(left) && isText(right) && (isSurelyText(left) || isSurelyText(right)))
    return concatenate(run, [left, right]);
  if (left instanceof Bytes && right instanceof Bytes)
    return new Bytes(run.text(concatenate(run, [left.latin1, right.latin1])));
  const known = left instanceof Sequence ? left : right;
  if (!(known instanceof Sequence)) return undefined;
  const fits = (each: Value): boolean =>
    each instanceof Unknown || (each instanceof Sequence && each instanceof PyList === known instanceof PyList);
  if (!fits(left) || !fits(right)) return undefined;
  const [first, second] = [left, right].map((each) => (each instanceof Sequence ? each : drain(run, each)));
  if (!first || !second) return undefined;
  run.checkSize(first.items.length + second.items.length);
  return like(known, first.items.concat(second.items)).doubting(first.doubt ?? second.doubt);
}

function isText(value: Value): value is string | Unknown {
  return typeof value === "string" || value instanceof Unknown;
}

function isSurelyText(value: string | Unknown): boolean {
  return typeof value === "string" || value.parts !== undefined;
}

function like(model: Sequence, items: Value[]): Sequence {
  return model instanceof PyTuple ? new PyTuple(items) : new PyList(items);
}

function repeat(run: Run, sequence: Value, times: Value): Value | undefined {
  if (typeof times !== "number" && typeof times !== "boolean" && typeof times !== "bigint") return undefined;
  const count = Math.max(Number(times), 0);
  if (typeof sequence === "string" || sequence instanceof Bytes) {
    const text = typeof sequence === "string" ? sequence : sequence.latin1;
    run.checkSize(text.length * count);
    return typeof sequence === "string" ? text.repeat(count) : new Bytes(text.repeat(count));
  }
  if (!(sequence instanceof Sequence)) return undefined;
  const { items, doubt } = sequence;
  const length = items.length * count;
  run.checkSize(length);
  return like(
    sequence,
    Array.from({ length }, (_, index) => items[index % items.length] ?? null),
  ).doubting(doubt);
}

export function inPlace(run: Run, operator: BinaryOperator, left: Value, right: Value): Value {
  const custom = callSpecial(run, left, `__i${METHOD_STEMS[operator]}__`, [right]);
  if (custom !== undefined && custom !== NOT_IMPLEMENTED) return custom;
  const inner = unwrap(left);
  if (inner instanceof PyList && operator === "+") extendList(run, inner, right);
  else if (inner instanceof PyDict && operator === "|") updateDict(run, inner, right);
  else {
    const result = binary(run, operator, left, right);
    if (inner instanceof PySet && !inner.frozen && result instanceof PySet) replaceSet(inner, result);
    else if (inner instanceof PyList && result instanceof PyList)
      extendList(run, inner, new PyList(result.items.slice(inner.items.length)));
    else return result;
  }
  return left;
}

export function unary(run: Run, operator: "+" | "-" | "~", operand: Value): Value {
  if (operand instanceof Float && operator !== "~") return operator === "-" ? new Float(-operand.value) : operand;
  if (!(operand instanceof Float) && numeric(operand) !== undefined) {
    return binary(run, operator === "+" ? "+" : "-", operator === "~" ? -1 : 0, operand);
  }
  const method = { "+": "__pos__", "-": "__neg__", "~": "__invert__" }[operator];
  const custom = callSpecial(run, operand, method, []);
  if (custom !== undefined) return custom;
  if (unwrap(operand) !== operand) return unary(run, operator, unwrap(operand));
  const unknown = mayHaveAnything(run, operand, method);
  if (unknown) return unknown;
  throw pyError("TypeError", `bad operand type for unary ${operator}: '${typeName(operand)}'`);
}

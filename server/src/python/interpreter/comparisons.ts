/** Truth, equality, order and membership, each of which may be unknown. */
import { DictView } from "../builtins/dict";
import { numeric } from "../builtins/numbers";
import { PyRange } from "../builtins/objects";
import { typeName } from "../builtins/types";
import { Container, PyDict, PyIterator, PyList, PySet, Sequence } from "../containers";
import { pyError } from "../errors";
import { hashKeyOf } from "../hashing";
import { PyObject } from "../heap";
import { NOT_IMPLEMENTED } from "../library";
import type { CompareOperator } from "../syntax/ast";
import {
  BoundMethod,
  Bytes,
  ClassValue,
  Float,
  GenericAlias,
  Instance,
  NativeObject,
  Unknown,
  unwrap,
  type Value,
} from "../values";
import { drain, iterate } from "./iteration";
import { callSpecial, mayHaveAnything } from "./protocols";
import type { Run } from "./run";

export type Truth = boolean | Unknown;
type Ordering = "<" | "<=" | ">" | ">=";

const ORDER_METHODS = {
  "<": ["__lt__", "__gt__"],
  "<=": ["__le__", "__ge__"],
  ">": ["__gt__", "__lt__"],
  ">=": ["__ge__", "__le__"],
} as const;

export function not(value: Truth): Truth {
  return typeof value === "boolean" ? !value : value.derive();
}

export function all<Item>(items: Iterable<Item>, holds: (item: Item, index: number) => Truth): Truth {
  let result: Truth = true;
  let index = 0;
  for (const item of items) {
    const each = holds(item, index++);
    if (each === false) return false;
    if (result === true) result = each;
  }
  return result;
}

export function any<Item>(items: Iterable<Item>, holds: (item: Item, index: number) => Truth): Truth {
  return not(all(items, (item, index) => not(holds(item, index))));
}

/** What holds for all of an unknown's alternatives, or for none, is known. */
export function whichever(unknown: Unknown, holds: (value: Value) => Truth): Truth {
  const answers = new Set(unknown.alternatives?.map(holds));
  const [only] = answers;
  return answers.size === 1 && typeof only === "boolean" ? only : unknown.derive();
}

export function truth(run: Run, value: Value): Truth {
  if (!(value instanceof PyObject)) return Boolean(value);
  if (value instanceof Unknown) {
    if (value.isImported && (value.isClassName || !value.symbol?.includes("."))) return true;
    if (value.parts?.some((part) => typeof part === "string")) return true;
    return whichever(value, (each) => truth(run, each));
  }
  if (value instanceof Container && value.doubt && !(value instanceof PyIterator)) return value.doubt.derive();
  if (value instanceof Sequence) return value.items.length > 0;
  if (value instanceof PyDict || value instanceof PySet) return value.slots.size > 0;
  if (value instanceof Float) return value.value !== 0;
  if (value instanceof Bytes) return value.latin1 !== "";
  if (value instanceof PyRange) return value.length > 0;
  const custom = callSpecial(run, value, "__bool__", []) ?? callSpecial(run, value, "__len__", []);
  if (custom !== undefined) return truth(run, custom);
  return unwrap(value) === value || truth(run, unwrap(value));
}

export function compare(run: Run, operator: CompareOperator, left: Value, right: Value): Value {
  switch (operator) {
    case "==":
      return equals(run, left, right);
    case "!=": {
      const custom = callSpecial(run, left, "__ne__", [right]);
      return custom === undefined || custom === NOT_IMPLEMENTED ? not(equals(run, left, right)) : custom;
    }
    case "is":
      return identical(left, right);
    case "is not":
      return not(identical(left, right));
    case "in":
      return contains(run, right, left);
    case "not in":
      return not(contains(run, right, left));
    default:
      return order(run, operator, left, right);
  }
}

function identical(left: Value, right: Value): Truth {
  if (left === right) return true;
  if (!(left instanceof Unknown)) return right instanceof Unknown && identical(right, left);
  if (left.symbol && right instanceof Unknown && right.symbol === left.symbol) return true;
  if ((left.isImported || left.parts) && (right === null || typeof right === "boolean")) return false;
  return whichever(left, (each) => identical(each, right));
}

export function equals(run: Run, left: Value, right: Value): Truth {
  if (!(left instanceof PyObject) && !(right instanceof PyObject)) return hashKeyOf(left) === hashKeyOf(right);
  run.spend(1);
  if (left instanceof Unknown) return equalsUnknown(run, left, right);
  if (right instanceof Unknown) return equalsUnknown(run, right, left);
  const custom = tryMethods(run, left, "__eq__", right, "__eq__");
  if (custom !== undefined) return truth(run, custom);
  if (left === right) return !(left instanceof Float && Number.isNaN(left.value));
  if (unwrap(left) !== left || unwrap(right) !== right) return equals(run, unwrap(left), unwrap(right));
  const a = numeric(left);
  const b = numeric(right);
  if (a !== undefined && b !== undefined) return a <= b && a >= b;
  if (left instanceof Container || left instanceof DictView)
    return containersEqual(run, asSet(run, left), asSet(run, right));
  if (left instanceof GenericAlias && right instanceof GenericAlias) {
    return itemsEqual(run, [left.origin, ...left.args], [right.origin, ...right.args]);
  }
  if (left instanceof BoundMethod && right instanceof BoundMethod)
    return left.self === right.self && left.callee === right.callee;
  return left instanceof PyObject && right instanceof PyObject && left.hashKey() === right.hashKey();
}

function equalsUnknown(run: Run, unknown: Unknown, other: Value): Truth {
  run.loader.environment.exploration?.noteComparison(unknown, [unwrap(other)]);
  if (identical(unknown, other) === true) return true;
  const [prefix] = unknown.parts ?? [];
  if (typeof prefix === "string" && typeof other === "string" && !other.startsWith(prefix)) return false;
  return whichever(unknown, (each) => equals(run, each, other));
}

/** A dict's keys and items compare as sets. */
export function asSet(run: Run, value: Value): Value {
  if (!(value instanceof DictView) || value.part === "values") return value;
  const { items, doubt } = drain(run, value);
  return new PySet(items).doubting(doubt);
}

function containersEqual(run: Run, left: Value, right: Value): Truth {
  const doubt = (left instanceof Container && left.doubt) || (right instanceof Container && right.doubt);
  if (left instanceof Sequence && right instanceof Sequence) {
    if (left instanceof PyList !== right instanceof PyList) return false;
    return doubt ? doubt.derive() : itemsEqual(run, left.items, right.items);
  }
  const areAlike =
    (left instanceof PyDict && right instanceof PyDict) || (left instanceof PySet && right instanceof PySet);
  if (!areAlike) return false;
  if (doubt) return doubt.derive();
  if (left.slots.size !== right.slots.size) return false;
  run.checkSize(left.slots.size);
  return all(left.slots, ([key, value]) => {
    const other = right.slots.get(key);
    return other !== undefined && (left instanceof PySet || isOrEquals(run, value, other));
  });
}

function itemsEqual(run: Run, left: readonly Value[], right: readonly Value[]): Truth {
  run.checkSize(left.length);
  return left.length === right.length && all(left, (item, index) => isOrEquals(run, item, right[index] ?? null));
}

export function isOrEquals(run: Run, left: Value, right: Value): Truth {
  return left === right || equals(run, left, right);
}

/** Tries an operator's method, then the other operand's reflected one. */
export function tryMethods(run: Run, left: Value, method: string, right: Value, reflected: string): Value | undefined {
  const forward = callSpecial(run, left, method, [right]);
  if (forward !== undefined && forward !== NOT_IMPLEMENTED) return forward;
  const backward = callSpecial(run, right, reflected, [left]);
  return backward === NOT_IMPLEMENTED ? undefined : backward;
}

function order(run: Run, operator: Ordering, left: Value, right: Value): Value {
  if (typeof left === "string" && typeof right === "string") return holdsFor(operator, left, right);
  const a = numeric(left);
  const b = numeric(right);
  if (a !== undefined && b !== undefined) return holdsFor(operator, a, b);
  if (left instanceof Unknown) return left.derive();
  if (right instanceof Unknown) return right.derive();
  const [method, reflected] = ORDER_METHODS[operator];
  const custom = tryMethods(run, left, method, right, reflected);
  if (custom !== undefined) return custom;
  if (unwrap(left) !== left || unwrap(right) !== right) return order(run, operator, unwrap(left), unwrap(right));
  if (left instanceof Bytes && right instanceof Bytes) return holdsFor(operator, left.latin1, right.latin1);
  if (left instanceof Sequence && right instanceof Sequence && left instanceof PyList === right instanceof PyList) {
    return orderSequences(run, operator, left, right);
  }
  const [first, second] = [asSet(run, left), asSet(run, right)];
  if (first instanceof PySet && second instanceof PySet) {
    const [small, large] = operator.startsWith("<") ? [first, second] : [second, first];
    const isSubset = small.items.every((item) => large.has(item));
    return (
      (small.doubt ?? large.doubt)?.derive() ?? (isSubset && holdsFor(operator, first.slots.size, second.slots.size))
    );
  }
  const unknown = mayHaveAnything(run, left, method) ?? mayHaveAnything(run, right, reflected);
  if (unknown) return unknown;
  throw pyError(
    "TypeError",
    `'${operator}' not supported between instances of '${typeName(left)}' and '${typeName(right)}'`,
  );
}

function holdsFor<Key extends string | number | bigint>(operator: Ordering, left: Key, right: Key): boolean {
  if (operator === "<") return left < right;
  if (operator === ">") return left > right;
  return operator === "<=" ? left <= right : left >= right;
}

function orderSequences(run: Run, operator: Ordering, left: Sequence, right: Sequence): Value {
  const doubt = left.doubt ?? right.doubt;
  if (doubt) return doubt.derive();
  for (const [index, item] of left.items.entries()) {
    const other = right.items[index];
    if (other === undefined) break;
    const same = isOrEquals(run, item, other);
    if (same !== true) return same || order(run, operator, item, other);
  }
  return holdsFor(operator, left.items.length, right.items.length);
}

export function contains(run: Run, container: Value, item: Value): Truth {
  if (container instanceof Unknown) {
    run.loader.environment.exploration?.noteComparison(container, [item]);
    if (typeof item === "string" && container.parts?.some((part) => typeof part === "string" && part.includes(item)))
      return true;
    return whichever(container, (each) => (each === null ? container : contains(run, each, item)));
  }
  if (typeof container === "string") {
    run.checkSize(container.length >> 4);
    return item instanceof Unknown ? item.derive() : container.includes(run.text(item));
  }
  if (container instanceof Bytes && item instanceof Bytes) return container.latin1.includes(item.latin1);
  if (container instanceof PyRange && typeof item === "number") return container.has(item);
  if (container instanceof PyDict || container instanceof PySet) return hasKey(run, container, item);
  if (container instanceof Instance || container instanceof NativeObject || container instanceof ClassValue) {
    const custom = callSpecial(run, container, "__contains__", [item]);
    if (custom !== undefined) return truth(run, custom);
    if (unwrap(container) !== container) return contains(run, unwrap(container), item);
  }
  if (container instanceof Sequence) run.checkSize(container.items.length);
  const iterator = iterate(run, container);
  let result: Truth = false;
  for (let each = iterator.next(); each !== undefined; each = iterator.next()) {
    if (!(container instanceof Sequence)) run.spend(1);
    result = isOrEquals(run, item, each) || result;
    if (result === true) break;
  }
  return iterator.doubt?.derive() ?? result;
}

function hasKey(run: Run, container: PyDict | PySet, item: Value): Truth {
  const key = hashKeyOf(item);
  const isThere = container.slots.has(key);
  const { doubt } = container;
  if (isThere && (!doubt || (container instanceof PyDict && !container.optionalKeys?.has(key)))) return true;
  if (doubt) return doubt.derive();
  if (!(item instanceof Unknown) || container.slots.size === 0) return false;
  run.loader.environment.exploration?.noteComparison(item, drain(run, container).items);
  return whichever(item, (each) => hasKey(run, container, each));
}

/** Subscripts and slices. */
import { lookupKey, removeKey } from "../builtins/dict";
import { PyRange, PySlice } from "../builtins/objects";
import { characters } from "../builtins/text";
import { typeName } from "../builtins/types";
import { PyDict, PyList, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { subscriptType } from "../modules/typing";
import type { Span } from "../syntax/span";
import { Bytes, ClassValue, FunctionValue, GenericAlias, NativeFunction, Unknown, unwrap, type Value } from "../values";
import { keyError } from "../builtins/exceptions";
import { merge } from "./branches";
import { drain } from "./iteration";
import { callSpecial, mayHaveAnything, overAlternatives } from "./protocols";
import type { Run } from "./run";

export function getItem(run: Run, target: Value, key: Value): Value {
  if (target instanceof PyDict) {
    const value = lookupKey(run, target, key);
    if (value === undefined) throw keyError(run, key);
    return value;
  }
  if (target instanceof Unknown) {
    if (target.symbol) return isTypeLike(target, key) ? subscriptType(target, key) : target.derive();
    return target.alternatives ? overAlternatives(run, target, (each) => getItem(run, each, key)) : target.derive();
  }
  if (
    target instanceof Sequence ||
    typeof target === "string" ||
    target instanceof Bytes ||
    target instanceof PyRange
  ) {
    if (key instanceof Unknown) return key.derive();
    return key instanceof PySlice ? sliceOf(run, target, key) : itemAt(run, target, key);
  }
  const custom = callSpecial(run, target, "__getitem__", [key]);
  if (custom !== undefined) return custom;
  if (target instanceof ClassValue) {
    const hook = target.lookup("__class_getitem__");
    if (hook instanceof FunctionValue) return run.call(hook, [target, key]);
    return hook ? run.call(run.getAttribute(target, "__class_getitem__"), [key]) : subscriptType(target, key);
  }
  if (target instanceof GenericAlias || target instanceof NativeFunction) return subscriptType(target, key);
  if (unwrap(target) !== target) return getItem(run, unwrap(target), key);
  const unknown = mayHaveAnything(run, target, "__getitem__");
  if (unknown) return unknown;
  throw pyError("TypeError", `'${typeName(target)}' object is not subscriptable`);
}

/** Tells `Series[int]` from `settings["name"]`, by the conventions for naming classes. */
function isTypeLike({ symbol = "", isClassName }: Unknown, key: Value): boolean {
  return symbol.startsWith("typing.") || (isClassName && typeof key !== "string" && typeof key !== "number");
}

type Indexable = Sequence | string | Bytes | PyRange;

function position(run: Run, target: Value, key: Value, length: number): number {
  const index = run.integer(key);
  if (index >= -length && index < length) return index < 0 ? index + length : index;
  throw pyError("IndexError", `${typeof target === "string" ? "string" : typeName(target)} index out of range`);
}

function itemAt(run: Run, target: Indexable, key: Value): Value {
  if (target instanceof PyRange) return target.start + position(run, target, key, target.length) * target.step;
  if (target instanceof Bytes) return target.latin1.charCodeAt(position(run, target, key, target.latin1.length));
  if (target instanceof Sequence && target.doubt) return target.doubt.derive();
  const items = typeof target === "string" ? characters(target) : target.items;
  return items[position(run, target, key, items.length)] ?? null;
}

function sliceOf(run: Run, target: Indexable, slice: PySlice): Value {
  if (target instanceof PyRange) {
    const { start, stop, step } = slice.over(run, target.length);
    return new PyRange(target.start + start * target.step, target.start + stop * target.step, step * target.step);
  }
  if (target instanceof Bytes) return new Bytes(sliceText(run, target.latin1, slice));
  if (typeof target === "string") return sliceText(run, target, slice);
  const isWhole = slice.start === null && slice.stop === null;
  if (target.doubt && !isWhole) return target.doubt.derive();
  const items = pick(run, target.items, slice);
  return (target instanceof PyTuple ? new PyTuple(items) : new PyList(items)).doubting(target.doubt);
}

function sliceText(run: Run, text: string, slice: PySlice): string {
  const units = characters(text);
  const { start, stop, step } = slice.over(run, units.length);
  return typeof units === "string" && step === 1 ? text.slice(start, stop) : pick(run, units, slice).join("");
}

function pick<Item>(run: Run, items: ArrayLike<Item>, slice: PySlice): Item[] {
  const { start, step, length } = slice.over(run, items.length);
  run.checkSize(length);
  const picked: Item[] = [];
  for (let count = 0; count < length; count++) {
    const item = items[start + count * step];
    if (item !== undefined) picked.push(item);
  }
  return picked;
}

export function setItem(run: Run, target: Value, key: Value, value: Value, span?: Span): void {
  if (target instanceof PyDict) target.set(key, value, span);
  else if (target instanceof PyList) setListItem(run, target, key, value);
  else if (target instanceof Unknown) {
    if (target.alternatives) overAlternatives(run, target, (each) => (setItem(run, each, key, value), null));
  } else if (callSpecial(run, target, "__setitem__", [key, value]) !== undefined) return;
  else if (unwrap(target) !== target) setItem(run, unwrap(target), key, value);
  else if (!mayHaveAnything(run, target, "__setitem__")) {
    throw pyError("TypeError", `'${typeName(target)}' object does not support item assignment`);
  }
}

function setListItem(run: Run, list: PyList, key: Value, value: Value): void {
  const { items } = list;
  list.willChange();
  list.spans = undefined;
  if (key instanceof Unknown || list.doubt) {
    if (key instanceof Unknown) list.doubting(key);
    for (const item of key instanceof PySlice ? drain(run, value).items : [value]) items.push(item);
  } else if (key instanceof PySlice) {
    const { start, step, length } = key.over(run, items.length);
    const added = drain(run, value);
    list.doubting(added.doubt).willResize();
    if (step === 1) {
      const rest = items.splice(start).slice(length);
      for (const item of added.items.concat(rest)) items.push(item);
    } else if (added.items.length === length)
      added.items.forEach((item, index) => (items[start + index * step] = item));
    else
      throw pyError(
        "ValueError",
        `attempt to assign sequence of size ${added.items.length} to extended slice of size ${length}`,
      );
  } else {
    const index = position(run, list, key, items.length);
    const doubt = run.doubtSince(list.serial);
    items[index] = doubt ? merge([items[index] ?? null, value], doubt) : value;
  }
}

export function deleteItem(run: Run, target: Value, key: Value): void {
  if (target instanceof PyDict) {
    if (lookupKey(run, target, key) === undefined) throw keyError(run, key);
    removeKey(run, target, key);
  } else if (target instanceof PyList) {
    target.willResize();
    if (key instanceof Unknown) target.doubting(key);
    if (target.doubt) return;
    const { items } = target;
    const doomed = new Set(
      key instanceof PySlice ? pick(run, [...items.keys()], key) : [position(run, target, key, items.length)],
    );
    for (const [index, item] of items.splice(0).entries()) if (!doomed.has(index)) items.push(item);
  } else if (target instanceof Unknown || callSpecial(run, target, "__delitem__", [key]) !== undefined) return;
  else if (unwrap(target) !== target) deleteItem(run, unwrap(target), key);
  else if (!mayHaveAnything(run, target, "__delitem__")) {
    throw pyError("TypeError", `'${typeName(target)}' object doesn't support item deletion`);
  }
}

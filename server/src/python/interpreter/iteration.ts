/** Iterating over any value. */
import { exceptionClass, matchesException } from "../builtins/exceptions";
import { PyRange } from "../builtins/objects";
import { characters } from "../builtins/text";
import { typeName } from "../builtins/types";
import { PyDict, PyIterator, PyList, PySet, Sequence } from "../containers";
import { PyError, pyError } from "../errors";
import { Bytes, Unknown, unwrap, type Value } from "../values";
import { callSpecial, mayHaveAnything, special } from "./protocols";
import type { Run } from "./run";

export function iterate(run: Run, value: Value): PyIterator {
  if (value instanceof Sequence) return PyIterator.over(value.items).doubting(value.doubt);
  if (value instanceof PyIterator) {
    value.willChange();
    return value;
  }
  if (value instanceof PyDict) return PyIterator.over(value.keys()).doubting(value.doubt);
  if (value instanceof PySet) return PyIterator.over(value.items).doubting(value.doubt);
  if (typeof value === "string") return PyIterator.over([...characters(value)]);
  if (value instanceof PyRange) return value.iterator();
  if (value instanceof Bytes) return PyIterator.over([...Buffer.from(value.latin1, "latin1")]);
  if (value instanceof Unknown) return iterateUnknown(run, value);
  return iterateObject(run, value);
}

/** Everything in an iterable, as a new list. */
export function drain(run: Run, value: Value): PyList {
  if (value instanceof Sequence) {
    run.checkSize(value.items.length);
    const copy = new PyList([...value.items]).doubting(value.doubt);
    copy.spans = value.spans;
    return copy;
  }
  if (value instanceof PyRange) run.checkSize(value.length);
  const iterator = iterate(run, value);
  const items: Value[] = [];
  for (let item = iterator.next(); item !== undefined; item = iterator.next()) {
    run.spend(1);
    items.push(item);
  }
  return new PyList(items).doubting(iterator.doubt);
}

/** As `drain`, for operations whose result would be a guess if any item were in doubt. */
export function certainItems(run: Run, value: Value): Value[] {
  const { items, doubt } = drain(run, value);
  if (doubt) throw doubt;
  return items;
}

/** One of several collections gives the items of them all. */
function iterateUnknown(run: Run, unknown: Unknown): PyIterator {
  const lists = unknown.alternatives?.map((each) => run.attempt(() => drain(run, each).items));
  const items = lists ? new Set(lists.flatMap((each) => (each instanceof PyError ? [] : each))) : [unknown.derive()];
  return PyIterator.over([...items]).doubting(unknown.derive());
}

function iterateObject(run: Run, value: Value): PyIterator {
  const iterator = callSpecial(run, value, "__iter__", []);
  if (iterator !== undefined) return iteratorOf(run, iterator) ?? iterate(run, iterator === value ? null : iterator);
  if (unwrap(value) !== value) return iterate(run, unwrap(value));
  const getter = special(run, value, "__getitem__");
  const unknown = mayHaveAnything(run, value, "__iter__");
  if (unknown) return iterateUnknown(run, unknown);
  if (!getter) throw pyError("TypeError", `'${typeName(value)}' object is not iterable`);
  let index = 0;
  return until(run, "IndexError", () => run.call(getter, [index++]));
}

/** Wraps an object that has `__next__`. */
function iteratorOf(run: Run, value: Value): PyIterator | undefined {
  const next = special(run, value, "__next__");
  return next ? until(run, "StopIteration", () => run.call(next)) : undefined;
}

function until(run: Run, exception: string, next: () => Value): PyIterator {
  return new PyIterator(() => {
    const item = run.attempt(next);
    if (!(item instanceof PyError)) return item;
    if (matchesException(item, exceptionClass(exception))) return undefined;
    throw item;
  });
}

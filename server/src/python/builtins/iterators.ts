/** Iterator and generator objects, and the built-in functions that make or consume them. */
import type { Call } from "../call";
import { PyIterator, PyList, PyTuple } from "../containers";
import { PyError, pyError } from "../errors";
import { not, type Truth } from "../interpreter/comparisons";
import { Generator } from "../interpreter/generators";
import { certainItems, drain } from "../interpreter/iteration";
import { callSpecial } from "../interpreter/protocols";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass } from "../library";
import { type ClassValue, Unknown, type Value } from "../values";
import { exceptionClass, matchesException, raise } from "./exceptions";
import { sortList } from "./list";
import { typeClass, typeName } from "./types";

function advance(iterator: PyIterator, absent?: Value): Value {
  iterator.willChange();
  const item = iterator.next();
  // The first item of a doubtful stream may not be there.
  if (iterator.doubt) return iterator.doubt.derive();
  if (item !== undefined) return item;
  if (absent !== undefined) return absent;
  throw pyError("StopIteration", "");
}

export function iteratorClass(): ClassValue {
  return nativeClass("iterator", PyIterator, {
    complete: true,
    methods: { __iter__: (self) => self, __next__: (self) => advance(self) },
  });
}

export function generatorClass(): ClassValue {
  return nativeClass("generator", Generator, {
    bases: [typeClass("iterator")],
    complete: true,
    methods: {
      send(self, call) {
        if (call.arg(0) === null) return advance(self);
        return self.doubting(call.runtime.unknown("sending values into a generator is not modelled")).doubt ?? null;
      },
      throw(self, call) {
        const item = self.throwInto(raise(runOf(call), call.arg(0), call.span));
        if (item === undefined) throw pyError("StopIteration", "");
        return item;
      },
      close(self, { runtime }) {
        runtime.attempt(() => self.throwInto(pyError("GeneratorExit", "")));
        return null;
      },
    },
  });
}

/** A stream that is in doubt as soon as any of its sources is. */
function derived(
  call: Call,
  sources: readonly PyIterator[],
  next: (self: PyIterator) => Value | undefined,
): PyIterator {
  const iterator: PyIterator = new PyIterator(() => {
    call.runtime.spend(1);
    const item = next(iterator);
    for (const source of sources) iterator.doubting(source.doubt);
    return item;
  });
  return iterator.doubting(call.doubt ?? sources.find((source) => source.doubt)?.doubt);
}

function nextOfEach(sources: readonly PyIterator[]): Value[] | undefined {
  const row: Value[] = [];
  for (const source of sources) {
    const item = source.next();
    if (item === undefined) return undefined;
    row.push(item);
  }
  return sources.length > 0 ? row : undefined;
}

function next(call: Call): Value {
  const run = runOf(call);
  const iterator = call.arg(0);
  const absent = call.optional(1);
  if (iterator instanceof Unknown) return iterator.derive();
  if (iterator instanceof PyIterator) return advance(iterator, absent);
  const item = run.attempt(() => callSpecial(run, iterator, "__next__", []));
  if (item === undefined) throw pyError("TypeError", `'${typeName(iterator)}' object is not an iterator`);
  if (!(item instanceof PyError)) return item;
  if (absent !== undefined && matchesException(item, exceptionClass("StopIteration"))) return absent;
  throw item;
}

/** Whether any item's truth is `wanted`. */
function someItemIs(call: Call, wanted: boolean): Truth {
  const { runtime } = call;
  const iterator = runtime.iterate(call.arg(0));
  let doubt: Unknown | undefined;
  for (let item = iterator.next(); item !== undefined; item = iterator.next()) {
    runtime.spend(1);
    const holds = runtime.truth(item);
    if (holds === wanted) return iterator.doubt?.derive() ?? true;
    if (holds instanceof Unknown) doubt = holds;
  }
  return (doubt ?? iterator.doubt)?.derive() ?? false;
}

function extreme(call: Call, operator: "<" | ">", name: string): Value {
  const run = runOf(call);
  if (call.doubt) return call.doubt.derive();
  const key = call.kwargs.get("key") ?? null;
  let best: { item: Value; rank: Value } | undefined;
  for (const item of call.args.length > 1 ? call.args : certainItems(run, call.arg(0))) {
    const rank = key === null ? item : run.call(key, [item]);
    const isBetter = best ? run.truth(run.compare(operator, rank, best.rank)) : true;
    if (isBetter instanceof Unknown) return isBetter;
    if (isBetter) best = { item, rank };
  }
  const result = best ? best.item : call.kwargs.get("default");
  if (result === undefined) throw pyError("ValueError", `${name}() arg is an empty sequence`);
  return result;
}

function sum(call: Call): Value {
  const run = runOf(call);
  const { items, doubt } = drain(run, call.arg(0));
  const total = items.reduce((sofar, item) => run.binary("+", sofar, item), call.optional(1, "start") ?? 0);
  if (!doubt) return total;
  return total instanceof PyList ? drain(run, total).doubting(doubt) : doubt.derive();
}

export function iteratorFunctions(): Members {
  const iterateAll = ({ runtime }: Call, values: readonly Value[]): PyIterator[] =>
    values.map((each) => runtime.iterate(each));
  return {
    next,
    sum,
    iter: (call) => callSpecial(runOf(call), call.arg(0), "__iter__", []) ?? call.runtime.iterate(call.arg(0)),
    any: (call) => someItemIs(call, true),
    all: (call) => not(someItemIs(call, false)),
    min: (call) => extreme(call, "<", "min"),
    max: (call) => extreme(call, ">", "max"),
    sorted(call) {
      const list = drain(runOf(call), call.arg(0));
      sortList(list, call);
      return list;
    },
    reversed(call) {
      const custom = callSpecial(runOf(call), call.arg(0), "__reversed__", []);
      if (custom !== undefined) return custom;
      const { items, doubt } = drain(runOf(call), call.arg(0));
      return PyIterator.over(items.reverse()).doubting(doubt);
    },
    enumerate(call) {
      const source = call.runtime.iterate(call.arg(0, "iterable"));
      let index = call.runtime.integer(call.optional(1, "start") ?? 0);
      return derived(call, [source], () => {
        const item = source.next();
        return item === undefined ? undefined : new PyTuple([source.doubt?.derive() ?? index++, item]);
      });
    },
    zip(call) {
      const sources = iterateAll(call, call.args);
      return derived(call, sources, () => {
        const row = nextOfEach(sources);
        return row && new PyTuple(row);
      });
    },
    map(call) {
      const sources = iterateAll(call, call.args.slice(1));
      return derived(call, sources, () => {
        const row = nextOfEach(sources);
        return row && call.runtime.call(call.arg(0), row);
      });
    },
    filter(call) {
      const { runtime } = call;
      const predicate = call.arg(0);
      const source = runtime.iterate(call.arg(1));
      return derived(call, [source], (self) => {
        for (let item = source.next(); item !== undefined; item = source.next()) {
          runtime.spend(1);
          const passes = runtime.truth(predicate === null ? item : runtime.call(predicate, [item]));
          if (passes instanceof Unknown) self.doubting(passes);
          if (passes !== false) return item;
        }
        return undefined;
      });
    },
  };
}

/** The methods of `list` and `tuple`, and sorting. */
import type { Call } from "../call";
import { PyList, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { isOrEquals } from "../interpreter/comparisons";
import { drain } from "../interpreter/iteration";
import { type Run, runOf } from "../interpreter/run";
import { nativeClass } from "../library";
import { LIMITS } from "../limits";
import { type ClassValue, Unknown, type Value } from "../values";
import { containerProtocol } from "./containerProtocol";
import { PySlice } from "./objects";

export function extendList(run: Run, list: PyList, more: Value): void {
  const { items, doubt } = drain(run, more);
  checkGrowth(run, list, items.length);
  list.doubting(doubt).willResize();
  for (const item of items) list.items.push(item);
}

function checkGrowth(run: Run, list: PyList, added: number): void {
  if (list.items.length + added > LIMITS.size) run.checkSize(list.items.length + added);
}

/** Sorts by the call's `key` and `reverse`. Items that cannot be compared keep their order, and the list is in doubt. */
export function sortList(list: PyList, call: Call): void {
  const run = runOf(call);
  const key = call.kwargs.get("key") ?? null;
  const reverse = run.truth(call.kwargs.get("reverse") ?? false);
  list.willResize();
  if (reverse instanceof Unknown) list.doubting(reverse);
  const keyed = list.items.map((item) => ({ item, rank: key === null ? item : run.call(key, [item]) }));
  const isLess = (left: Value, right: Value): boolean => {
    run.spend(1);
    const result = run.truth(run.compare("<", left, right));
    if (result instanceof Unknown) list.doubting(result);
    return result === true;
  };
  keyed.sort((a, b) => ((reverse === true ? isLess(b.rank, a.rank) : isLess(a.rank, b.rank)) ? -1 : 0));
  keyed.forEach(({ item }, index) => (list.items[index] = item));
}

function matches(call: Call, item: Value): boolean {
  const result = isOrEquals(runOf(call), item, call.arg(0));
  if (result instanceof Unknown) throw result;
  return result;
}

function indexOf(self: Sequence, call: Call): number {
  if (self.doubt) throw self.doubt;
  const { runtime } = call;
  runtime.checkSize(self.items.length);
  const { start, stop } = new PySlice(call.optional(1) ?? null, call.optional(2) ?? null, null).over(
    runtime,
    self.items.length,
  );
  const index = self.items.findIndex((item, position) => position >= start && position < stop && matches(call, item));
  if (index < 0) throw pyError("ValueError", `${runtime.repr(call.arg(0))} is not in list`);
  return index;
}

function count(self: Sequence, call: Call): Value {
  call.runtime.checkSize(self.items.length);
  return self.doubt?.derive() ?? self.items.filter((item) => matches(call, item)).length;
}

function remove(self: PyList, call: Call): null {
  self.willResize();
  try {
    self.items.splice(indexOf(self, call), 1);
  } catch (thrown) {
    // What may not have been removed stays.
    if (!(thrown instanceof Unknown)) throw thrown;
    self.doubting(thrown);
  }
  return null;
}

export function listClass(): ClassValue {
  return nativeClass("list", PyList, {
    complete: true,
    construct: (call) => (call.args.length === 0 ? new PyList([]) : drain(runOf(call), call.arg(0))),
    statics: containerProtocol("list"),
    methods: {
      index: indexOf,
      count,
      remove,
      append(self, call) {
        checkGrowth(runOf(call), self, 1);
        self.willResize();
        self.items.push(call.arg(0));
        return null;
      },
      extend(self, call) {
        extendList(runOf(call), self, call.arg(0));
        return null;
      },
      insert(self, call) {
        call.runtime.checkSize(self.items.length >> 3);
        self.willResize();
        self.items.splice(call.integer(0), 0, call.arg(1));
        return null;
      },
      pop(self, call) {
        self.willResize();
        if (self.doubt) return self.doubt.derive();
        const index = call.runtime.integer(call.optional(0) ?? -1);
        const [item] = index < -self.items.length ? [] : self.items.splice(index, 1);
        if (item !== undefined) return item;
        throw pyError("IndexError", self.items.length === 0 ? "pop from empty list" : "pop index out of range");
      },
      clear(self, call) {
        self.willResize();
        if (!runOf(call).doubtSince(self.serial)) self.items.length = 0;
        return null;
      },
      reverse(self, call) {
        call.runtime.checkSize(self.items.length);
        self.willResize();
        self.items.reverse();
        return null;
      },
      sort(self, call) {
        sortList(self, call);
        return null;
      },
      copy: (self, call) => drain(runOf(call), self),
    },
  });
}

export function tupleClass(): ClassValue {
  return nativeClass("tuple", Sequence, {
    complete: true,
    construct(call) {
      const { items, doubt } = drain(runOf(call), call.optional(0) ?? new PyTuple([]));
      return new PyTuple(items).doubting(doubt);
    },
    statics: containerProtocol("tuple"),
    methods: { index: indexOf, count },
  });
}

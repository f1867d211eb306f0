/** The methods of `set` and `frozenset`. */
import type { Call } from "../call";
import { PySet } from "../containers";
import { drain } from "../interpreter/iteration";
import { type Run, runOf } from "../interpreter/run";
import { nativeClass } from "../library";
import { type ClassValue, Unknown, type Value } from "../values";
import { containerProtocol } from "./containerProtocol";
import { keyError } from "./exceptions";

type SetOperator = "|" | "&" | "-" | "^";
type Method = (self: PySet, call: Call) => Value;

function toSet(run: Run, iterable: Value, frozen = false): PySet {
  const { items, doubt } = drain(run, iterable);
  return new PySet(items, frozen).doubting(doubt);
}

/** Where either side is in doubt, the result keeps every item that it might have. */
export function combineSets(run: Run, operator: SetOperator, left: PySet, other: Value): PySet {
  const right = toSet(run, other);
  run.checkSize(left.slots.size * 4);
  const doubt =
    left.doubt ?? right.doubt ?? (operator === "|" ? undefined : right.items.find((item) => item instanceof Unknown));
  const isKept = (item: Value): boolean =>
    operator === "|" || doubt !== undefined || right.has(item) === (operator === "&");
  const added = operator === "|" || operator === "^" ? right.items.filter((item) => !left.has(item)) : [];
  return new PySet([...left.items.filter(isKept), ...added], left.frozen).doubting(doubt);
}

export function replaceSet(target: PySet, source: PySet): void {
  target.willResize();
  if (!target.doubt) target.slots.clear();
  for (const item of source.items) target.add(item);
  target.doubting(source.doubt);
}

function combined(operator: SetOperator, self: PySet, call: Call): PySet {
  const run = runOf(call);
  const copy = toSet(run, self, self.frozen).doubting(call.doubt);
  return call.args.reduce<PySet>((set, other) => combineSets(run, operator, set, other), copy);
}

function discard(self: PySet, item: Value): boolean {
  self.willResize();
  if (item instanceof Unknown) self.doubting(item);
  return self.doubt !== undefined || self.delete(item);
}

function mutators(): Record<string, Method> {
  const updater =
    (operator: SetOperator): Method =>
    (self, call) => {
      replaceSet(self, combined(operator, self, call));
      return null;
    };
  return {
    add(self, call) {
      self.add(call.arg(0));
      return null;
    },
    discard(self, call) {
      discard(self, call.arg(0));
      return null;
    },
    remove(self, call) {
      if (!discard(self, call.arg(0))) throw keyError(call.runtime, call.arg(0));
      return null;
    },
    pop(self, call) {
      const [item] = self.slots.values();
      if (item === undefined) throw keyError(call.runtime, "pop from an empty set");
      discard(self, item);
      return self.doubt?.derive() ?? item;
    },
    clear(self) {
      replaceSet(self, new PySet());
      return null;
    },
    update(self, call) {
      for (const other of call.args) {
        const { items, doubt } = drain(runOf(call), other);
        for (const item of items) self.add(item);
        self.doubting(doubt);
      }
      return null;
    },
    intersection_update: updater("&"),
    difference_update: updater("-"),
    symmetric_difference_update: updater("^"),
  };
}

export function setClass(name: "set" | "frozenset"): ClassValue {
  const frozen = name === "frozenset";
  return nativeClass(name, PySet, {
    complete: true,
    construct: (call) => toSet(runOf(call), call.optional(0) ?? new PySet(), frozen),
    statics: containerProtocol(name),
    methods: {
      ...(frozen ? {} : mutators()),
      copy: (self, call) => combined("|", self, call),
      union: (self, call) => combined("|", self, call),
      intersection: (self, call) => combined("&", self, call),
      difference: (self, call) => combined("-", self, call),
      symmetric_difference: (self, call) => combined("^", self, call),
      issubset: (self, call) => call.runtime.compare("<=", self, toSet(runOf(call), call.arg(0))),
      issuperset: (self, call) => call.runtime.compare(">=", self, toSet(runOf(call), call.arg(0))),
      isdisjoint(self, call) {
        const common = combined("&", self, call);
        return common.doubt?.derive() ?? common.slots.size === 0;
      },
    },
  });
}

/** The special methods of the built-in collections, for subclasses that call them through `super()`. */
import type { Call } from "../call";
import { contains } from "../interpreter/comparisons";
import { deleteItem } from "../interpreter/items";
import { runOf } from "../interpreter/run";
import type { Members } from "../library";
import { NativeMethod, unwrap, type Value } from "../values";
import { length } from "./functions";

export function containerProtocol(type: string): Members {
  const methods: Record<string, (self: Value, call: Call) => Value> = {
    __len__: (self, call) => length(runOf(call), self),
    __iter__: (self, call) => call.runtime.iterate(self),
    __contains__: (self, call) => contains(runOf(call), self, call.arg(0)),
    __getitem__: (self, call) => call.runtime.getItem(self, call.arg(0)),
    __setitem__(self, call) {
      call.runtime.setItem(self, call.arg(0), call.arg(1));
      return null;
    },
    __delitem__(self, call) {
      deleteItem(runOf(call), self, call.arg(0));
      return null;
    },
  };
  return Object.fromEntries(
    Object.entries(methods).map(([name, method]) => [
      name,
      new NativeMethod(`${type}.${name}`, (self, call) => method(unwrap(self), call), "method"),
    ]),
  );
}

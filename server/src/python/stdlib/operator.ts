import type { Call } from "../call";
import { PyTuple } from "../containers";
import { inPlace } from "../interpreter/operators";
import { runOf } from "../interpreter/run";
import type { Members } from "../library";
import type { Runtime } from "../runtime";
import type { BinaryOperator, CompareOperator } from "../syntax/ast";
import { type Native, NativeFunction, type Value } from "../values";
import { known, mapValues } from "./support";

const BINARY: Readonly<Record<string, BinaryOperator>> = {
  add: "+",
  concat: "+",
  sub: "-",
  mul: "*",
  matmul: "@",
  truediv: "/",
  floordiv: "//",
  mod: "%",
  pow: "**",
  lshift: "<<",
  rshift: ">>",
  or_: "|",
  xor: "^",
  and_: "&",
};
const IN_PLACE: Readonly<Record<string, BinaryOperator>> = { iadd: "+", iconcat: "+", ior: "|", iand: "&" };
const COMPARISONS: Readonly<Record<string, CompareOperator>> = {
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
  gt: ">",
  ge: ">=",
  is_: "is",
  is_not: "is not",
};

/** One key gives its value, and several give a tuple. */
function getter(name: string, get: (runtime: Runtime, target: Value, key: Value) => Value): Native {
  return (keys) =>
    keys.doubt ??
    new NativeFunction(name, (call) => {
      const values = keys.args.map((key) => get(call.runtime, call.arg(0), key));
      return values.length === 1 ? (values[0] ?? null) : new PyTuple(values);
    });
}

export function operator(): Members {
  return {
    ...mapValues(BINARY, (symbol) => (call: Call) => call.runtime.binary(symbol, call.arg(0), call.arg(1))),
    ...mapValues(COMPARISONS, (symbol) => (call: Call) => call.runtime.compare(symbol, call.arg(0), call.arg(1))),
    ...mapValues(IN_PLACE, (symbol) => (call: Call) => inPlace(runOf(call), symbol, call.arg(0), call.arg(1))),
    truth: (call) => call.runtime.truth(call.arg(0)),
    not_: (call) => !known(call.runtime.truth(call.arg(0))),
    contains: (call) => call.runtime.compare("in", call.arg(1), call.arg(0)),
    getitem: (call) => call.runtime.getItem(call.arg(0), call.arg(1)),
    itemgetter: getter("operator.itemgetter", (runtime, target, key) => runtime.getItem(target, key)),
    attrgetter: getter("operator.attrgetter", (runtime, target, path) =>
      runtime
        .text(path)
        .split(".")
        .reduce((owner, name) => runtime.getAttribute(owner, name), target),
    ),
    methodcaller: (given) => {
      const name = given.text(0);
      return new NativeFunction("operator.methodcaller", ({ runtime, args }) =>
        runtime.call(runtime.getAttribute(args[0] ?? null, name), given.args.slice(1), given.kwargs),
      );
    },
  };
}

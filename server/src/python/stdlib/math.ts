/** Only what is exact. Logarithms and the like can differ in their last digit between C libraries. */
import { truncate } from "../builtins/numbers";
import type { Call } from "../call";
import { pyError } from "../errors";
import type { Members } from "../library";
import { Float, type Value } from "../values";
import { KEYWORD, knownItems, mapValues, real, settled, unmodelled } from "./support";

function toInteger(call: Call, round: (value: number) => number): Value {
  const value = settled(call.arg(0));
  return typeof value === "bigint" ? value : truncate(round(real(value)));
}

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

function positive(call: Call, allowsZero = false): number {
  const value = real(call.arg(0));
  if (value < 0 || (value === 0 && !allowsZero)) throw pyError("ValueError", "math domain error");
  return value;
}

function exactLogarithm(call: Call, base: number): Float {
  const power = Math.round(Math.log(positive(call)) / Math.log(base));
  return base ** power === positive(call) ? new Float(power) : unmodelled(call.runtime, "an inexact logarithm");
}

export function math(): Members {
  const tests = {
    isnan: Number.isNaN,
    isfinite: Number.isFinite,
    isinf: (value: number) => Math.abs(value) === Infinity,
  };
  return {
    ...mapValues({ pi: Math.PI, tau: 2 * Math.PI, e: Math.E, inf: Infinity, nan: NaN }, (value) => new Float(value)),
    ...mapValues(
      { floor: Math.floor, ceil: Math.ceil, trunc: Math.trunc },
      (round) => (call: Call) => toInteger(call, round),
    ),
    ...mapValues(tests, (test) => (call: Call) => test(real(call.arg(0)))),
    fabs: (call) => new Float(Math.abs(real(call.arg(0)))),
    sqrt: (call) => new Float(Math.sqrt(positive(call, true))),
    pow: (call) => call.runtime.binary("**", new Float(real(call.arg(0))), new Float(real(call.arg(1)))),
    log2: (call) => exactLogarithm(call, 2),
    log10: (call) => exactLogarithm(call, 10),
    gcd: (call) => call.doubt ?? call.args.map((value) => call.runtime.integer(value)).reduce(gcd, 0),
    prod: (call) =>
      knownItems(call.runtime, call.arg(0)).reduce(
        (total, item) => call.runtime.binary("*", total, item),
        call.optional(KEYWORD, "start") ?? 1,
      ),
  };
}

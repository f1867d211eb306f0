import { normalize } from "../../builtins/numbers";
import type { Call } from "../../call";
import { pyError } from "../../errors";
import { nativeClass, NOT_IMPLEMENTED, once } from "../../library";
import { type ClassValue, Float, type Value } from "../../values";
import { allowOnly, comparisons, known, real, roundHalfEven } from "../support";
import { floorDivide, MICROS_A_DAY, TimeDelta } from "./values";

/** In the order of the constructor's parameters. */
const MICROS_IN = {
  days: 864e8,
  seconds: 1e6,
  microseconds: 1,
  milliseconds: 1e3,
  minutes: 6e7,
  hours: 36e8,
  weeks: 6048e8,
};

/** The sum of a call's `days`, `hours` and the like. */
export function microsOf(argument: (name: string, position: number) => Value | undefined): bigint {
  let whole = 0n;
  let fraction = 0;
  Object.entries(MICROS_IN).forEach(([name, size], position) => {
    const value = argument(name, position);
    const count = value === undefined ? 0 : real(value);
    if (!Number.isFinite(count)) throw pyError("OverflowError", "timedelta out of range");
    whole += BigInt(Math.trunc(count)) * BigInt(size);
    fraction += (count % 1) * size;
  });
  return whole + BigInt(roundHalfEven(fraction));
}

export function microsOfCall(call: Call): bigint {
  allowOnly(call, 7, ...Object.keys(MICROS_IN));
  return microsOf((name, position) => call.optional(position, name));
}

function parts(delta: TimeDelta): { days: number; seconds: number; microseconds: number } {
  const rest = Number(delta.micros - BigInt(delta.days) * MICROS_A_DAY);
  return { days: delta.days, seconds: Math.floor(rest / 1e6), microseconds: rest % 1e6 };
}

function describe(delta: TimeDelta): string {
  const { days, seconds, microseconds } = parts(delta);
  const pad = (value: number, width = 2): string => String(Math.floor(value)).padStart(width, "0");
  const clock = `${Math.floor(seconds / 3600)}:${pad((seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return `${days ? `${days} day${Math.abs(days) === 1 ? "" : "s"}, ` : ""}${clock}${microseconds ? `.${pad(microseconds, 6)}` : ""}`;
}

function divideRounding(dividend: bigint, divisor: bigint): bigint {
  const quotient = floorDivide(2n * dividend + divisor, 2n * divisor);
  const isTie = (2n * dividend + divisor) % (2n * divisor) === 0n;
  return isTie && quotient % 2n !== 0n ? quotient - 1n : quotient;
}

/** A number as an exact fraction. */
function ratio(value: Value): [bigint, bigint] | undefined {
  if (typeof value !== "number" && typeof value !== "bigint" && !(value instanceof Float)) return undefined;
  let number = real(value);
  if (!Number.isFinite(number)) throw pyError("OverflowError", "timedelta out of range");
  let denominator = 1n;
  for (; !Number.isInteger(number); number *= 2) denominator *= 2n;
  return [BigInt(number), denominator];
}

type Operator = (self: TimeDelta, call: Call) => Value;

function operator(
  withDelta?: (left: bigint, right: bigint) => Value,
  withNumber?: (micros: bigint, over: bigint, under: bigint) => bigint,
): Operator {
  return (self, call) => {
    const other = known(call.arg(0));
    if (other instanceof TimeDelta) return withDelta?.(self.micros, other.micros) ?? NOT_IMPLEMENTED;
    const fraction = ratio(other);
    return fraction && withNumber ? new TimeDelta(withNumber(self.micros, ...fraction)) : NOT_IMPLEMENTED;
  };
}

export const timeDeltaClass = once((): ClassValue => {
  const multiply = operator(undefined, (micros, over, under) => divideRounding(micros * over, under));
  return nativeClass("datetime.timedelta", TimeDelta, {
    construct: (call) => new TimeDelta(microsOfCall(call)),
    properties: {
      days: (self) => self.days,
      seconds: (self) => parts(self).seconds,
      microseconds: (self) => parts(self).microseconds,
    },
    methods: {
      ...comparisons<TimeDelta>((self, other) =>
        other instanceof TimeDelta ? Number(self.micros - other.micros) : undefined,
      ),
      total_seconds: (self) => new Float(Number(self.micros) / 1e6),
      __add__: operator((left, right) => new TimeDelta(left + right)),
      __sub__: operator((left, right) => new TimeDelta(left - right)),
      __mul__: multiply,
      __rmul__: multiply,
      __truediv__: operator(
        (left, right) => {
          if (right === 0n) throw pyError("ZeroDivisionError", "division by zero");
          return new Float(Number(left) / Number(right));
        },
        (micros, over, under) => divideRounding(micros * under, over),
      ),
      __floordiv__: operator(
        (left, right) => normalize(floorDivide(left, right)),
        (micros, over, under) => floorDivide(micros * under, over),
      ),
      __mod__: operator((left, right) => new TimeDelta(left - floorDivide(left, right) * right)),
      __neg__: (self) => new TimeDelta(-self.micros),
      __abs__: (self) => (self.micros < 0n ? new TimeDelta(-self.micros) : self),
      __bool__: (self) => self.micros !== 0n,
      __str__: describe,
      __repr__: (self) => {
        const fields = Object.entries(parts(self)).filter(([, count]) => count !== 0);
        return `datetime.timedelta(${fields.map((field) => field.join("=")).join(", ") || "0"})`;
      },
    },
  });
});

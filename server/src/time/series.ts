import { UserError } from "../userError";
import type { Run, RunDifference } from "./types";

/** The most ticks or partitions that are ever listed: a little more than a year of minutes. Counting has no limit. */
export const MAX_TICKS = 600_000;

/** The most windows that an offset may count: a little more than a year of hours. */
export const MAX_OFFSET = 10_000;

export class TooManyTicksError extends UserError {
  constructor() {
    super(`That is more than ${MAX_TICKS.toLocaleString("en-US")} ticks of one schedule. Choose a shorter span.`);
  }
}

/** The leading items that satisfy `wanted`. */
export function takeWhile<T>(items: Iterable<T>, wanted: (item: T) => boolean): T[] {
  const taken: T[] = [];
  for (const item of items) {
    if (!wanted(item)) break;
    if (taken.push(item) > MAX_TICKS) throw new TooManyTicksError();
  }
  return taken;
}

/** The first `count` items, or all if there are fewer. */
export function take<T>(items: Iterable<T>, count: number): T[] {
  const taken: T[] = [];
  if (count > MAX_TICKS) throw new TooManyTicksError();
  if (count > 0) for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

/** Compares two series in time order. A run that is off its instant, between the same neighbours, has "moved". */
export function firstDifference(expected: readonly Run[], actual: readonly Run[]): RunDifference | undefined {
  for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
    const [wanted, got] = [expected[index], actual[index]];
    if (!got) return { kind: "missing", expected: wanted };
    if (!wanted) return { kind: "extra", actual: got };
    if (wanted.at === got.at) {
      if (wanted.key !== got.key) return { kind: "wrong-key", expected: wanted, actual: got };
    } else if (got.at >= (expected[index + 1]?.at ?? Infinity)) return { kind: "missing", expected: wanted };
    else if (wanted.at >= (actual[index + 1]?.at ?? Infinity)) return { kind: "extra", actual: got };
    else return { kind: "moved", expected: wanted, actual: got };
  }
  return undefined;
}

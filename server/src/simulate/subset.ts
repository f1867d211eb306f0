import { countBelow } from "../time";

/**
 * Some partitions of an asset, as the ascending boundaries of half-open ranges: `[from, to, from, to...]`. Ranges keep
 * ten years of hourly keys as cheap as one key. What a position means is up to the asset's `KeySpace`.
 */
export type Subset = readonly number[];

export const NOTHING: Subset = [];

export function rangeOf(from: number, to: number): Subset {
  return from < to ? [from, to] : NOTHING;
}

export function isEmpty(subset: Subset): boolean {
  return subset.length === 0;
}

export function* rangesOf(subset: Subset): Generator<{ from: number; to: number }> {
  for (let index = 0; index < subset.length; index += 2) yield { from: subset[index] ?? 0, to: subset[index + 1] ?? 0 };
}

function combine(left: Subset, right: Subset, keep: (inLeft: boolean, inRight: boolean) => boolean): Subset {
  const boundaries: number[] = [];
  for (let l = 0, r = 0; l < left.length || r < right.length;) {
    const at = Math.min(left[l] ?? Infinity, right[r] ?? Infinity);
    if (left[l] === at) l++;
    if (right[r] === at) r++;
    if (keep(l % 2 === 1, r % 2 === 1) !== (boundaries.length % 2 === 1)) boundaries.push(at);
  }
  return boundaries;
}

/** Whether `inner` lies within the first range of `outer`, as it nearly always does when `outer` is all that exists. */
function isInside(inner: Subset, outer: Subset): boolean {
  return (inner[0] ?? 0) >= (outer[0] ?? 0) && (inner[inner.length - 1] ?? 0) <= (outer[1] ?? 0);
}

/** The ranges of `subset` that can touch `other`, found without reading a long history of gaps. */
function near(subset: Subset, other: Subset): Subset {
  const first = countBelow(subset, other[0] ?? 0);
  return first < 2 ? subset : subset.slice(first - (first % 2));
}

export function union(left: Subset, right: Subset): Subset {
  if (isEmpty(left) || left === right) return right;
  return isEmpty(right) ? left : combine(left, right, (inLeft, inRight) => inLeft || inRight);
}

export function intersection(left: Subset, right: Subset): Subset {
  if (isEmpty(left) || isEmpty(right)) return NOTHING;
  if (isInside(left, right)) return left;
  return isInside(right, left)
    ? right
    : combine(near(left, right), near(right, left), (inLeft, inRight) => inLeft && inRight);
}

export function difference(left: Subset, right: Subset): Subset {
  if (isEmpty(left) || isEmpty(right)) return left;
  return left === right || isInside(left, right)
    ? NOTHING
    : combine(left, near(right, left), (inLeft, inRight) => inLeft && !inRight);
}

/** By halves, since adding scattered keys one by one would take quadratic time. */
export function unionOf(subsets: readonly Subset[], from = 0, to = subsets.length): Subset {
  if (to - from <= 1) return subsets[from] ?? NOTHING;
  const middle = (from + to) >> 1;
  return union(unionOf(subsets, from, middle), unionOf(subsets, middle, to));
}

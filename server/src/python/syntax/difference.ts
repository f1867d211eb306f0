/** The stretch of `before` that must be replaced to give `after`. */
export function changedStretch(before: string, after: string): { start: number; end: number } {
  const shorter = Math.min(before.length, after.length);
  const start = longestRun(shorter, (from, to) => before.slice(from, to) === after.slice(from, to));
  const tail = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  const kept = longestRun(shorter - start, (from, to) => tail(before, from, to) === tail(after, from, to));
  return { start, end: before.length - kept };
}

/** Halving lets the engine compare whole slices, which is far quicker than a loop over characters. */
function longestRun(limit: number, agrees: (from: number, to: number) => boolean): number {
  let low = 0;
  let high = limit;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (agrees(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The number of characters to add, drop, change or swap. Past `limit` it is only said to be greater. */
export function editDistance(left: string, right: string, limit: number): number {
  if (Math.abs(left.length - right.length) > limit) return limit + 1;
  let same = 0;
  while (same < left.length && left[same] === right[same]) same++;
  const [a, b] = [left.slice(same), right.slice(same)];
  if (a === "" || b === "") return a.length + b.length;
  if (limit === 0) return 1;
  const isSwap = a[0] === b[1] && a[1] === b[0];
  const rests = [
    [a.slice(1), b.slice(1)],
    [a.slice(1), b],
    [a, b.slice(1)],
    ...(isSwap ? [[a.slice(2), b.slice(2)]] : []),
  ];
  return 1 + Math.min(...rests.map(([x = "", y = ""]) => editDistance(x, y, limit - 1)));
}

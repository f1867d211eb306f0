/** Small helpers for lists and maps, which every stage uses. */

/** Items by each of their terms, in order. */
export function indexBy<T, Term>(items: Iterable<T>, termsOf: (item: T) => Iterable<Term>): Map<Term, T[]> {
  const index = new Map<Term, T[]>();
  for (const item of items) for (const term of termsOf(item)) addTo(index, term, item);
  return index;
}

interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value of a key in a map or a weak map, made and stored if there is none. */
export function getOrCreate<K, V>(map: Store<K, V>, key: K, create: (key: K) => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create(key)));
  return value;
}

/** Remembers a result for as long as the object that it was computed from lasts. */
export function perObject<Source extends object, Result extends object>(
  compute: (source: Source) => Result,
): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => getOrCreate(results, source, compute);
}

/**
 * Each item after what it needs, and otherwise in the given order. A cycle is cut where it is met. Uses no recursion,
 * since a chain can be ten thousand long.
 */
export function inDependencyOrder<T>(
  items: Iterable<T>,
  needs: (item: T) => Iterable<T>,
): { readonly ordered: T[]; readonly cyclic: boolean } {
  const ordered: T[] = [];
  const finished = new Map<T, boolean>();
  const path: { item: T; rest: Iterator<T> }[] = [];
  let cyclic = false;
  const enter = (item: T): void => {
    if (finished.get(item) === false) cyclic = true;
    if (finished.has(item)) return;
    finished.set(item, false);
    path.push({ item, rest: needs(item)[Symbol.iterator]() });
  };
  for (const item of items) {
    enter(item);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.rest.next();
      if (!next.done) enter(next.value);
      else {
        path.pop();
        finished.set(top.item, true);
        ordered.push(top.item);
      }
    }
  }
  return { ordered, cyclic };
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}

/** Far fewer than a call can take. */
const MOST_ARGUMENTS = 10_000;

/** As `flat`, which is many times slower. */
export function concatenated<T>(lists: Iterable<readonly T[]>): T[] {
  const parts = Array.isArray(lists) ? lists : [...lists];
  const none: T[] = [];
  return parts.length < MOST_ARGUMENTS ? none.concat(...parts) : parts.flat();
}

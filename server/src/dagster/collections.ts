/** Items by each of their terms, in order. */
export function indexBy<T, Term>(items: Iterable<T>, termsOf: (item: T) => Iterable<Term>): Map<Term, T[]> {
  const index = new Map<Term, T[]>();
  for (const item of items) {
    for (const term of termsOf(item)) {
      const bucket = index.get(term);
      if (bucket) bucket.push(item);
      else index.set(term, [item]);
    }
  }
  return index;
}

/** Remembers a result for as long as the object that it was computed from lasts. */
export function perObject<Source extends object, Result extends object>(
  compute: (source: Source) => Result,
): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => {
    let result = results.get(source);
    if (!result) results.set(source, (result = compute(source)));
    return result;
  };
}

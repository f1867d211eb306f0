interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

export function getOrCreate<K, V>(map: Store<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  getOrCreate(map, key, () => []).push(value);
}

/** Everything reachable from `roots`, each after what it leads to. A cycle is cut where it closes. */
export function dependencyOrder<T>(roots: Iterable<T>, next: (item: T) => Iterable<T>): T[] {
  const ordered: T[] = [];
  const seen = new Set<T>();
  // Not recursive: a chain of assets can be deeper than the stack.
  const stack: { item?: T; rest: Iterator<T> }[] = [{ rest: roots[Symbol.iterator]() }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const step = top.rest.next();
    if (step.done) {
      stack.pop();
      if (top.item !== undefined) ordered.push(top.item);
    } else if (!seen.has(step.value)) {
      seen.add(step.value);
      stack.push({ item: step.value, rest: next(step.value)[Symbol.iterator]() });
    }
  }
  return ordered;
}

/** Python's collections and iterators. */
import { type HashKey, hashKeyOf } from "./hashing";
import { heap, PyObject } from "./heap";
import type { Span } from "./syntax/span";
import { Unknown, type Value } from "./values";

export abstract class Container extends PyObject {
  /**
   * Set when what it holds depends on something unknown: it was filled under an unknown condition, or from an unknown
   * collection. It then holds everything that it might, and its length is unknown.
   */
  doubt: Unknown | undefined;

  doubting(doubt: Unknown | undefined): this {
    this.doubt ??= doubt;
    return this;
  }

  /** Call before adding, removing or reordering items. */
  willResize(): void {
    this.willChange();
    this.doubt ??= heap.running?.doubtSince(this.serial);
  }
}

export abstract class Sequence extends Container {
  /** Where each item was written, if it came from a display or from `*args` and is unchanged. */
  spans: readonly (Span | undefined)[] | undefined;

  constructor(readonly items: Value[]) {
    super();
  }

  override willResize(): void {
    super.willResize();
    this.spans = undefined;
  }
}

export class PyList extends Sequence {}

export class PyTuple extends Sequence {}

export class PyDict extends Container {
  readonly slots = new Map<HashKey, Value>();
  /** The keys that are not their own hash key. */
  private originals: Map<HashKey, Value> | undefined;
  /** Where the value of each string key was written, if it came from a display, `dict()` or `**kwargs`. */
  spans: Map<string, Span> | undefined;
  /** The keys that only one side of an unknown condition added. */
  optionalKeys: Set<HashKey> | undefined;

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    super();
    if (entries) for (const [key, value] of entries) this.slots.set(this.register(key), value);
  }

  get size(): number {
    return this.slots.size;
  }

  get(key: Value): Value | undefined {
    return this.slots.get(hashKeyOf(key));
  }

  set(key: Value, value: Value, span?: Span): void {
    const slot = this.register(key);
    if (this.slots.has(slot)) this.willChange();
    else this.willResize();
    this.write(this.slots, slot, value);
    if (typeof key !== "string") return;
    if (span) (this.spans ??= new Map()).set(key, span);
    else this.spans?.delete(key);
  }

  delete(key: Value): boolean {
    this.willResize();
    return this.slots.delete(hashKeyOf(key));
  }

  keys(): Value[] {
    const slots = [...this.slots.keys()];
    return this.originals ? slots.map((slot) => this.keyOf(slot)) : slots;
  }

  values(): Value[] {
    return [...this.slots.values()];
  }

  entries(): [Value, Value][] {
    const entries: [Value, Value][] = [];
    this.slots.forEach((value, slot) => entries.push([this.keyOf(slot), value]));
    return entries;
  }

  private keyOf(slot: HashKey): Value {
    return this.originals?.get(slot) ?? slot;
  }

  private register(key: Value): HashKey {
    const slot = hashKeyOf(key);
    if (key instanceof Unknown && !key.symbol) this.doubt ??= key;
    if (slot !== key && !this.slots.has(slot)) (this.originals ??= new Map()).set(slot, key);
    return slot;
  }
}

/** It iterates in insertion order, where CPython's order is arbitrary. */
export class PySet extends Container {
  readonly slots = new Map<HashKey, Value>();

  constructor(
    items: Iterable<Value> = [],
    readonly frozen = false,
  ) {
    super();
    for (const item of items) this.insert(item);
  }

  get items(): Value[] {
    return [...this.slots.values()];
  }

  has(item: Value): boolean {
    return this.slots.has(hashKeyOf(item));
  }

  add(item: Value): void {
    this.willResize();
    this.insert(item);
  }

  delete(item: Value): boolean {
    this.willResize();
    return this.slots.delete(hashKeyOf(item));
  }

  private insert(item: Value): void {
    const slot = hashKeyOf(item);
    if (!this.slots.has(slot)) this.slots.set(slot, item);
  }
}

/** A lazy stream of values. `next` returns undefined at the end. */
export class PyIterator extends Container {
  constructor(readonly next: () => Value | undefined) {
    super();
  }

  static over(items: readonly Value[]): PyIterator {
    let index = 0;
    return new PyIterator(() => items[index++]);
  }
}

/** The base of every Python object, and who owns it: incremental evaluation must see one module change another's. */
import type { Globals } from "./globals";
import type { HashKey } from "./hashing";
import type { Runtime } from "./runtime";
import type { Unknown, Value } from "./values";

export type Slots = Map<HashKey, Value>;

/** What objects need from the evaluation that is running. */
export interface Running {
  readonly runtime: Runtime;
  /** Called before an object is changed. */
  changes(object: PyObject): void;
  /** Called when a module's variables are listed. Returns whether it will be run again if they change. */
  lists(globals: Globals): boolean;
  /** Sets an entry in such a way that an unknown branch can take it back. */
  write(holder: PyObject, slots: Slots, key: HashKey, value: Value): void;
  /** The unknown condition that began after the object with this serial number was made, if any. */
  doubtSince(serial: number): Unknown | undefined;
}

/** Ambient, so that no library can forget to report a change. */
export const heap: { running: Running | undefined; serial: number } = { running: undefined, serial: 0 };

/** Runs `work` on behalf of an evaluation or, to make objects that all evaluations share, of none. */
export function runningAs<T>(running: Running | undefined, work: () => T): T {
  const previous = heap.running;
  heap.running = running;
  try {
    return work();
  } finally {
    heap.running = previous;
  }
}

export abstract class PyObject {
  readonly owner: Running | undefined = heap.running;
  /** Objects are numbered in the order in which they are made. */
  readonly serial: number = heap.serial++;

  /** Call before changing this object. Lists, dicts, sets and attributes do so themselves. */
  willChange(): void {
    heap.running?.changes(this);
  }

  /** Sets an entry in one of this object's maps. What was made inside an unknown branch needs no merging. */
  write(slots: Slots, key: HashKey, value: Value): void {
    if (heap.running?.doubtSince(this.serial)) heap.running.write(this, slots, key, value);
    else slots.set(key, value);
  }

  /** Objects with the same key are equal, and are one key in a dict or set. Override it for value objects. */
  hashKey(): string | number | PyObject {
    return this;
  }
}

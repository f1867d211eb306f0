/** A module's variables. They note how they are read, so that an edit to one definition can spare the rest. */
import { heap } from "./heap";
import type { Value } from "./values";

export type Binding = readonly [name: string, value: Value];

export class Globals extends Map<string, Value> {
  /** Every name that was looked up, found or not. */
  readonly asked = new Set<string>();
  /** Whether they were listed by code that would not learn of a change. */
  isPinned = false;
  /** How often a name was bound again, or deleted. */
  overwrites = 0;
  private copy: ReadonlyMap<string, Value> | undefined;

  override get(name: string): Value | undefined {
    this.asked.add(name);
    return super.get(name);
  }

  override has(name: string): boolean {
    this.asked.add(name);
    return super.has(name);
  }

  override set(name: string, value: Value): this {
    if (super.has(name)) this.overwrites++;
    this.copy = undefined;
    return super.set(name, value);
  }

  override delete(name: string): boolean {
    this.overwrites++;
    this.copy = undefined;
    return super.delete(name);
  }

  override get size(): number {
    this.noteListing();
    return super.size;
  }

  override keys(): MapIterator<string> {
    this.noteListing();
    return super.keys();
  }

  override values(): MapIterator<Value> {
    this.noteListing();
    return super.values();
  }

  override entries(): MapIterator<[string, Value]> {
    this.noteListing();
    return super.entries();
  }

  override [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, name: string, map: Map<string, Value>) => void): void {
    this.noteListing();
    super.forEach(visit);
  }

  /** The same object until a variable changes. Key what is worked out from it by it, and not by the module. */
  snapshot(): ReadonlyMap<string, Value> {
    if (heap.running) this.noteListing();
    return (this.copy ??= new Map(super.entries()));
  }

  /** As `size`, for the module's own bookkeeping, which is no reading. */
  get count(): number {
    return super.size;
  }

  /** Takes out all but the oldest bindings. */
  cutAfter(count: number): Binding[] {
    const newer = [...super.entries()].slice(count);
    for (const [name] of newer) this.delete(name);
    return newer;
  }

  private noteListing(): void {
    if (!heap.running?.lists(this)) this.isPinned = true;
  }
}

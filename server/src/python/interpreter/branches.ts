/**
 * Runs code under unknown conditions. Each branch's assignments are logged, taken back, and merged with the other's.
 * When one branch leaves early (return, break, continue), what follows is the other branch's "tail".
 */
import { PyDict } from "../containers";
import { PyError } from "../errors";
import type { HashKey } from "../hashing";
import { heap, type PyObject, type Slots } from "../heap";
import { LIMITS } from "../limits";
import type { Condition } from "../runtime";
import { Float, Instance, Unknown, type Value } from "../values";

/** How a statement ended. A greater one leaves more code behind. */
export enum Completion {
  Normal,
  Continue,
  Break,
  Return,
  /** A generator has yielded. */
  Suspend,
}

/** For each map written to, its holder and a value for each key: undefined where there is none. */
type Writes = Map<Slots, { readonly holder: PyObject; readonly values: Map<HashKey, Value | undefined> }>;

interface Tail {
  readonly condition: Condition;
  readonly exit: Completion;
}

interface Region {
  readonly condition: Condition;
  readonly serial: number;
  readonly before: Writes;
  /** For a tail: how the other branch left, and what it had written. */
  readonly exit: Completion;
  readonly other: Writes | undefined;
}

interface Outcome {
  readonly condition: Condition;
  readonly ending: Completion | PyError;
  readonly writes: Writes;
  readonly tail: Tail | undefined;
}

/** Logging and merging take about as long as this many plain steps. */
const STEPS_PER_FORK = 25;

export class Branches {
  /** The unknown behind the branch that ended last, or else began last. */
  latest: Unknown | undefined;
  private readonly regions: Region[] = [];

  get depth(): number {
    return this.regions.length;
  }

  get conditions(): Condition[] {
    return this.regions.map((region) => region.condition);
  }

  doubtSince(serial: number): Unknown | undefined {
    if (this.regions.length === 0) return undefined;
    const region = this.regions.at(-1);
    return region && region.serial > serial ? region.condition.unknown : undefined;
  }

  write(holder: PyObject, slots: Slots, key: HashKey, value: Value): void {
    const before = this.regions.at(-1)?.before;
    let log = before?.get(slots);
    if (!log) before?.set(slots, (log = { holder, values: new Map() }));
    if (log && !log.values.has(key)) log.values.set(key, slots.get(key));
    slots.set(key, value);
  }

  /** Runs both branches. One that raises is left out, unless both do. `repeats` is for a loop of unknown length. */
  fork(condition: Condition, then: () => Completion, otherwise: () => Completion, repeats = false): Completion {
    heap.running?.runtime.spend(STEPS_PER_FORK);
    const first = this.explore(condition, then);
    const second = this.explore({ ...condition, holds: !condition.holds }, otherwise);
    let ending: Completion;
    if (first.ending instanceof PyError) {
      if (second.ending instanceof PyError) throw first.ending;
      replay(second.writes);
      ending = second.ending;
    } else if (second.ending instanceof PyError) {
      replay(first.writes);
      ending = first.ending;
    } else if (first.ending === second.ending) {
      mergeWrites(first.writes, second.writes, condition.unknown, repeats);
      ending = first.ending;
    } else {
      const [stays, leaves] = first.ending < second.ending ? [first, second] : [second, first];
      this.open(stays.condition, Math.max(first.ending, second.ending), leaves.writes);
      replay(stays.writes);
      ending = Math.min(first.ending, second.ending);
    }
    for (const { tail } of [first, second]) if (tail) this.open(tail.condition, tail.exit, new Map());
    return ending;
  }

  /** The value of whichever of two expressions runs. */
  choose(condition: Condition, then: () => Value, otherwise: () => Value): Value {
    const values: Value[] = [];
    const collect = (evaluate: () => Value) => (): Completion => {
      values.push(evaluate());
      return Completion.Normal;
    };
    this.fork(condition, collect(then), collect(otherwise));
    return merge(values, condition.unknown);
  }

  /** Whether code above this depth may already have left in one of these ways. */
  hasTail(depth: number, ...exits: Completion[]): boolean {
    return this.depth > depth && this.regions.slice(depth).some((region) => exits.includes(region.exit));
  }

  /** Ends the tails that `exit` rejoins. Returns whether one that goes further is still open. */
  rejoin(depth: number, exit: Completion): boolean {
    const tail = this.closeTails(depth);
    if (!tail || tail.exit <= exit) return false;
    this.open(tail.condition, tail.exit, new Map());
    return true;
  }

  /** Closes every region above this depth, and returns the tail that went furthest. */
  closeTails(depth: number): Tail | undefined {
    let furthest: Tail | undefined;
    while (this.regions.length > depth) {
      const region = this.regions.pop();
      if (!region) break;
      this.latest = region.condition.unknown;
      mergeWrites(region.other ?? new Map(), takeBack(region), region.condition.unknown, false);
      if (region.exit > (furthest?.exit ?? Completion.Normal)) furthest = region;
    }
    return furthest;
  }

  private open(condition: Condition, exit: Completion, other?: Writes): Region {
    const region = { condition, serial: heap.serial, before: new Map(), exit, other };
    this.regions.push(region);
    this.latest = condition.unknown;
    return region;
  }

  private explore(condition: Condition, branch: () => Completion): Outcome {
    const region = this.open(condition, Completion.Normal);
    const { depth } = this;
    let ending: Completion | PyError;
    try {
      ending = branch();
    } catch (error) {
      if (!(error instanceof PyError)) {
        this.closeTails(depth - 1);
        throw error;
      }
      ending = error;
    }
    const tail = this.closeTails(depth);
    this.regions.pop();
    this.latest = condition.unknown;
    // What raised only in a tail has also left by that tail's exit.
    if (ending instanceof PyError && tail)
      return { condition, ending: tail.exit, writes: takeBack(region), tail: undefined };
    return { condition, ending, writes: takeBack(region), tail };
  }
}

/** One value if they are all the same, and otherwise an unknown that remembers them. */
export function merge(values: readonly Value[], cause: Unknown): Value {
  const distinct: Value[] = [];
  for (const value of values) {
    for (const each of value instanceof Unknown && value.alternatives ? value.alternatives : [value]) {
      if (!distinct.some((other) => isSame(other, each))) distinct.push(each);
      if (distinct.length > LIMITS.alternatives) return cause.derive();
    }
  }
  const [only] = distinct;
  return only !== undefined && distinct.length === 1 ? only : cause.derive({ alternatives: distinct });
}

function isSame(a: Value, b: Value): boolean {
  if (a instanceof Float && b instanceof Float) return a.value === b.value;
  if (a === b || !(a instanceof Unknown && b instanceof Unknown)) return a === b;
  return a.symbol ? a.symbol === b.symbol : a.span === b.span && isOpaque(a) && isOpaque(b);
}

function isOpaque({ symbol, origin, parts }: Unknown): boolean {
  return !symbol && !origin && !parts;
}

/** Restores what a region overwrote, and returns what it wrote. */
function takeBack({ before }: Region): Writes {
  for (const [slots, { values }] of before) {
    for (const [key, old] of values) {
      values.set(key, slots.get(key));
      if (old === undefined) slots.delete(key);
      else slots.set(key, old);
    }
  }
  return before;
}

function replay(writes: Writes): void {
  for (const [slots, { holder, values }] of writes) {
    for (const [key, value] of values) if (value !== undefined) holder.write(slots, key, value);
  }
}

function mergeWrites(first: Writes, second: Writes, cause: Unknown, repeats: boolean): void {
  for (const [slots, { holder }] of new Map([...first, ...second])) {
    const sides = [first.get(slots)?.values, second.get(slots)?.values];
    for (const key of new Set(sides.flatMap((side) => [...(side?.keys() ?? [])]))) {
      const inherited = holder instanceof Instance && typeof key === "string" ? holder.cls.lookup(key) : undefined;
      const old = slots.has(key) ? slots.get(key) : inherited;
      const values = sides.map((side) => (side?.has(key) ? side.get(key) : old)).filter((each) => each !== undefined);
      if (values.length === 0) continue;
      // A name that only one branch binds keeps that value: to use it otherwise would be an error.
      if (values.length === 1 && holder instanceof PyDict) (holder.optionalKeys ??= new Set()).add(key);
      if (repeats && values.length > 1 && values[0] !== values[1]) values.push(cause.derive());
      holder.write(slots, key, merge(values, cause));
    }
  }
}

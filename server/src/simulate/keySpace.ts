import { getOrCreate } from "../collections";
import type { Partitions } from "../dagster/model";
import { fingerprintOf, timePartitionsOf } from "../dagster/partitions";
import {
  dagsterTicksFrom,
  firstWindow,
  lastWindow,
  nthWindow,
  take,
  windowOfKey,
  windowsIn,
  type Span,
  type TimePartitions,
} from "../time";
import { SECOND } from "../zones";
import { NOTHING, isEmpty, rangeOf, rangesOf, unionOf, type Subset } from "./subset";

/** Null stands for the whole of an unpartitioned asset. */
export type PartitionKey = string | null;

/** The keys of a partitions definition. Of partitions by time and something else, only the time is followed. */
export interface KeySpace {
  readonly time?: TimePartitions;
  existing(now: number): Subset;
  /** The newest key, or those within the look-back. Without time partitions, all. */
  latest(now: number, lookbackSeconds?: number): Subset;
  subsetOf(key: PartitionKey): Subset;
  keysOf(subset: Subset): readonly PartitionKey[];
  /** The keys as Dagster shows them, with the dimensions that are not followed. */
  fullKeys(key: PartitionKey): readonly PartitionKey[];
}

/** Stands for the keys of dynamic partitions, which only a running Dagster knows. */
export const DYNAMIC_KEY = "(dynamic)";

class ListedKeys implements KeySpace {
  private readonly all: Subset;
  private readonly positions: Map<PartitionKey, number>;

  constructor(private readonly keys: readonly PartitionKey[]) {
    this.all = rangeOf(0, keys.length);
    this.positions = new Map(keys.map((key, index) => [key, index]));
  }

  existing(): Subset {
    return this.all;
  }

  latest(): Subset {
    return this.all;
  }

  subsetOf(key: PartitionKey): Subset {
    if (this.positions.has(null) || (key !== null && this.keys[0] === DYNAMIC_KEY)) return this.all;
    const position = this.positions.get(key);
    return position === undefined ? NOTHING : [position, position + 1];
  }

  keysOf(subset: Subset): readonly PartitionKey[] {
    return subset === this.all ? this.keys : [...rangesOf(subset)].flatMap(({ from, to }) => this.keys.slice(from, to));
  }

  fullKeys(key: PartitionKey): readonly PartitionKey[] {
    return [key];
  }
}

export const UNPARTITIONED: KeySpace = new ListedKeys([null]);

interface Present {
  readonly from: number;
  readonly until: number;
  readonly existing: Subset;
  readonly latest: Subset;
  readonly end: number;
}

/** Positions are instants. A partition reaches to the start of the next, so exclusions leave no holes. */
export class TimeKeys implements KeySpace {
  private present?: Present;
  private readonly subsets = new Map<string, Subset>();
  private readonly lookbacks = new Map<string, Subset>();
  private readonly keys = new Map<string, readonly string[]>();

  constructor(
    readonly time: TimePartitions,
    private readonly spell: (key: string) => readonly string[],
  ) {}

  /** The partitions that start from `from` up to `to`. */
  between(from: number, to: number): Subset {
    const snap = (at: number): number => nthWindow(this.time, at, 1)?.start ?? at;
    return rangeOf(snap(from), snap(to));
  }

  /** The time that the windows of a range cover. */
  windowsOf({ from, to }: Span): Span {
    return { from, to: nthWindow(this.time, to, -1)?.end ?? to };
  }

  existing(now: number): Subset {
    return this.presentAt(now).existing;
  }

  latest(now: number, lookbackSeconds?: number): Subset {
    const { latest, end } = this.presentAt(now);
    if (!lookbackSeconds || isEmpty(latest)) return latest;
    const from = Math.max(this.time.start, end - lookbackSeconds * SECOND);
    return getOrCreate(this.lookbacks, `${from} ${end}`, () => this.between(from, end));
  }

  subsetOf(key: PartitionKey): Subset {
    if (key === null) return NOTHING;
    return getOrCreate(this.subsets, key, () => {
      const windows = [key, ...key.split("|")].map((part) => windowOfKey(this.time, part));
      const window = windows.find((each) => each !== undefined);
      return window ? this.between(window.start, window.end) : NOTHING;
    });
  }

  keysOf(subset: Subset): readonly string[] {
    const list = (): string[] =>
      [...rangesOf(subset)].flatMap((span) => windowsIn(this.time, span)).map(({ key }) => key);
    return getOrCreate(this.keys, subset.join(), list);
  }

  fullKeys(key: PartitionKey): readonly PartitionKey[] {
    return key === null || key.includes("|") ? [key] : this.spell(key);
  }

  private presentAt(now: number): Present {
    if (this.present && now >= this.present.from && now < this.present.until) return this.present;
    const { cron, timezone } = this.time;
    const [until = Infinity] = take(dagsterTicksFrom({ crons: [cron], timezone }, now + 1), 1);
    // The engines look a moment after the instant, never on it.
    const [first, last] = [firstWindow(this.time), lastWindow(this.time, now + 1)];
    const existing = first && last ? this.between(first.start, last.end) : NOTHING;
    const latest = last && !isEmpty(existing) ? this.between(last.start, last.end) : NOTHING;
    return (this.present = { from: now, until, existing, latest, end: last?.end ?? now });
  }
}

/** Every key, with `timeKey` in the place of the time dimension. */
function listKeys(partitions: Partitions, timeKey: string): readonly string[] {
  if (partitions.kind === "static") return partitions.keys;
  if (partitions.kind === "time") return [timeKey];
  if (partitions.kind !== "multi") return [DYNAMIC_KEY];
  const [first = [], ...rest] = [...partitions.dimensions]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, dimension]) => listKeys(dimension, timeKey));
  return rest.reduce((keys, parts) => keys.flatMap((key) => parts.map((part) => `${key}|${part}`)), first);
}

/** Two static dimensions can have more keys together than can be listed. */
export const MAX_KEYS = 1_000_000;

export function hasTooManyKeys(partitions: Partitions | undefined): boolean {
  const sizes = partitions?.kind === "multi" ? [...partitions.dimensions.values()] : [];
  return sizes.reduce((count, each) => count * (each.kind === "static" ? each.keys.length : 1), 1) > MAX_KEYS;
}

/** Equal definitions share one space, and with it what has been worked out. */
export class KeySpaces {
  private readonly spaces = new Map<string, KeySpace>();

  of(partitions: Partitions | undefined): KeySpace {
    // Triggers on so many keys are not simulated, but a job that runs may hold such an asset.
    if (!partitions || hasTooManyKeys(partitions)) return UNPARTITIONED;
    return getOrCreate(this.spaces, fingerprintOf(partitions), () => {
      const time = timePartitionsOf(partitions);
      return time ? new TimeKeys(time, (key) => listKeys(partitions, key)) : new ListedKeys(listKeys(partitions, ""));
    });
  }
}

export function subsetOfKeys(space: KeySpace, keys: readonly PartitionKey[]): Subset {
  return unionOf(keys.map((key) => space.subsetOf(key)));
}

/** The key that Dagster calls the last. Undefined while there is none. */
export function lastKey(space: KeySpace, now: number): PartitionKey | undefined {
  return space.keysOf(space.latest(now)).at(-1);
}

import { getOrCreate } from "../../collections";
import { subsetOfKeys, type KeySpace, type PartitionKey } from "../keySpace";
import { union, type Subset } from "../subset";

export interface AssetEvent {
  readonly key: PartitionKey;
  /** The partitions that it stands for. Guards read them from its `extra` where it has no key. */
  readonly fills: readonly PartitionKey[];
  /** The DAG whose task emitted it. */
  readonly source?: string;
}

type Listener = (event: AssetEvent) => void;

/** The events of one asset: who is told of them, and what guards can look up. */
export class AssetEvents {
  private readonly listeners: Listener[] = [];
  private newestByKey?: Map<PartitionKey, number>;
  private newestOfAll = -Infinity;

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  emit(event: AssetEvent, now: number): void {
    for (const key of event.fills) this.newestByKey?.set(key, now);
    this.newestOfAll = now;
    for (const listener of this.listeners) listener(event);
  }

  /** When the asset was last updated. */
  newest(): number {
    return this.newestOfAll;
  }

  /** Follows when each key was last updated. */
  followKeys(): (key: PartitionKey) => number {
    const newest = (this.newestByKey ??= new Map());
    return (key) => newest.get(key) ?? -Infinity;
  }

  /** Follows which partitions are filled, from `initially` on. */
  followFilled(space: KeySpace, initially: Subset): () => Subset {
    let filled = initially;
    this.listen(({ fills }) => (filled = union(filled, subsetOfKeys(space, fills))));
    return () => filled;
  }
}

/** The events of each asset that a schedule or a guard follows, by URI. */
export class EventLog {
  private readonly byUri = new Map<string, AssetEvents>();

  follow(uri: string): AssetEvents {
    return getOrCreate(this.byUri, uri, () => new AssetEvents());
  }

  ifFollowed(uri: string): AssetEvents | undefined {
    return this.byUri.get(uri);
  }
}

import { addTo, getOrCreate } from "../../collections";
import { subsetOfKeys, type KeySpace, type PartitionKey } from "../keySpace";
import { union, type Subset } from "../subset";

export interface AssetEvent {
  readonly uri: string;
  readonly key: PartitionKey;
  /** The partitions that it stands for. Guards read them from its `extra` where it has no key. */
  readonly fills: readonly PartitionKey[];
  /** The DAG whose task emitted it. */
  readonly source?: string;
}

type Listener = (event: AssetEvent) => void;

/** Airflow's asset events: who is told of them, and what guards can look up. */
export class EventLog {
  private readonly listeners = new Map<string, Listener[]>();
  private readonly newestByKey = new Map<string, Map<PartitionKey, number>>();
  private readonly newestOfAll = new Map<string, number>();

  listen(uri: string, listener: Listener): void {
    addTo(this.listeners, uri, listener);
  }

  isFollowed(uri: string): boolean {
    return this.listeners.has(uri);
  }

  emit(event: AssetEvent, now: number): void {
    const listeners = this.listeners.get(event.uri);
    if (!listeners) return;
    for (const key of event.fills) getOrCreate(this.newestByKey, event.uri, () => new Map()).set(key, now);
    this.newestOfAll.set(event.uri, now);
    for (const listener of listeners) listener(event);
  }

  /** When an asset, or one key of it, was last updated. */
  newest(uri: string, key?: PartitionKey): number {
    return (key === undefined ? this.newestOfAll.get(uri) : this.newestByKey.get(uri)?.get(key)) ?? -Infinity;
  }

  /** Follows which partitions of an asset are filled, from `initially` on. */
  followFilled(uri: string, space: KeySpace, initially: Subset): () => Subset {
    let filled = initially;
    this.listen(uri, ({ fills }) => (filled = union(filled, subsetOfKeys(space, fills))));
    return () => filled;
  }
}

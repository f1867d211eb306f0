/** Dagster builds an eager chain in one run, and so does not request an asset again for each link of it. */
import type { Key } from "../dagster/model";
import { assetsOfTasks, type Draft } from "./drafts";
import type { Guard } from "./types";

type Producers = ReadonlyMap<Key, readonly Draft[]>;

/** How many assets upstream are looked at, which keeps planning linear on long chains. */
const MAX_DETOUR = 64;

/** The guard for a DAG, or for a relay of it, that is scheduled on `keys`. */
export function jointRunGuards({ follow }: Draft, keys: readonly Key[], producers: Producers): Guard[] {
  if (!follow?.condition?.branch.ignoresJointRuns) return [];
  const own = new Set(follow.condition.assets.flatMap(({ key }) => producers.get(key) ?? []));
  const sources = new Set(keys.flatMap((key) => producers.get(key) ?? []));
  // On partitions, the guard for missing keys holds a run back until the longer way has been gone.
  const echoed = follow.partitions || follow.assets.length < 2 ? new Set<Key>() : echoedBy(follow.assets, producers);
  const followed = new Set(follow.assets);
  const isDetour = (dag: Draft): boolean =>
    echoed.size > 0 &&
    !own.has(dag) &&
    assetsOfTasks(dag.tasks).every(({ key }) => !followed.has(key) || echoed.has(key));
  const idsOf = (wanted: (dag: Draft) => boolean): string[] =>
    [...sources]
      .filter(wanted)
      .map(({ id }) => id)
      .sort();
  const detours = idsOf(isDetour);
  const dagIds = [...idsOf((dag) => own.has(dag)), ...detours].sort();
  return dagIds.length > 0 ? [{ kind: "not-run-together", dagIds, ...(detours.length > 0 && { detours }) }] : [];
}

/** The assets whose every update is sure to lead to an update of one of `keys`. */
function echoedBy(keys: readonly Key[], producers: Producers): Set<Key> {
  const echoed = new Set<Key>();
  const pending = new Set(keys);
  for (const key of pending) {
    for (const { follow, tasks } of producers.get(key) ?? []) {
      const isSure =
        follow?.condition && follow.mode === "any" && !follow.partitions && !follow.condition.branch.onlyIfMissing;
      // An observation emits an event only when it sees a change.
      if (!isSure || assetsOfTasks(tasks).some(({ kind }) => kind !== "materializable")) continue;
      for (const upstream of follow.assets) {
        echoed.add(upstream);
        if (pending.size < keys.length + MAX_DETOUR) pending.add(upstream);
      }
    }
  }
  return echoed;
}

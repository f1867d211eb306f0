/** Dagster builds an eager chain in one run, and so does not request an asset again for each link of it. */
import { concatenated, sameItems } from "../collections";
import type { Key } from "../dagster/model";
import { assetsOfTasks, type Draft, type Follow } from "./draft";
import type { Drafts } from "./drafts";
import type { Guard } from "./types";

/** How many assets upstream are looked at, which keeps planning linear on long chains. */
const MAX_DETOUR = 64;

type JointRuns = Required<Omit<Extract<Guard, { kind: "not-run-together" }>, "kind">>;

/** The guard for a DAG, or for a relay of it, that is scheduled on `keys`. */
export function jointRunGuards(drafts: Drafts, { follow }: Draft, keys: readonly Key[]): Guard[] {
  if (!follow?.condition?.branch.ignoresJointRuns) return [];
  // Asked as a whole, since most changes to an upstream's DAG leave the answer as it is.
  const { dagIds, detours } = drafts.ask(jointRunsOf, { follow, keys }, sameJointRuns);
  return dagIds.length > 0 ? [{ kind: "not-run-together", dagIds, ...(detours.length > 0 && { detours }) }] : [];
}

function sameJointRuns(a: JointRuns, b: JointRuns): boolean {
  return sameItems(a.dagIds, b.dagIds) && sameItems(a.detours, b.detours);
}

function jointRunsOf(drafts: Drafts, { follow, keys }: { follow: Follow; keys: readonly Key[] }): JointRuns {
  const own = new Set<Draft>();
  for (const { key } of follow.condition?.assets ?? []) for (const dag of drafts.producersOf(key)) own.add(dag);
  // On partitions, the guard for missing keys holds a run back until the longer way has been gone.
  const echoed = follow.partitions || follow.assets.length < 2 ? undefined : echoedBy(drafts, follow.assets);
  const unechoed = echoed?.size ? follow.assets.filter((key) => !echoed.has(key)) : undefined;
  const needed = unechoed && new Set(concatenated(unechoed.map((key) => drafts.producersOf(key))));
  const dagIds: string[] = [];
  const detours: string[] = [];
  for (const dag of new Set(concatenated(keys.map((key) => drafts.producersOf(key))))) {
    const isDetour = !own.has(dag) && needed !== undefined && !needed.has(dag);
    if (isDetour) detours.push(dag.id);
    if (isDetour || own.has(dag)) dagIds.push(dag.id);
  }
  return { dagIds: dagIds.sort(), detours: detours.sort() };
}

/** The assets whose every update is sure to lead to an update of one of `keys`. */
function echoedBy(drafts: Drafts, keys: readonly Key[]): Set<Key> {
  const echoed = new Set<Key>();
  const pending = new Set(keys);
  for (const key of pending) {
    for (const { follow, tasks } of drafts.producersOf(key)) {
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

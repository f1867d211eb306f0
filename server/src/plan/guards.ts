/** The guards that hold back or skip a DAG's runs. */
import type { Asset, Key, PartitionMapping, Partitions } from "../dagster/model";
import { mappingOf, timePartitionsOf } from "../dagster/partitions";
import type { Branch } from "./automation";
import { assetsOfTasks, type Draft } from "./draft";
import type { Drafts } from "./drafts";
import { mappingBetween } from "./mappers";
import type { Guard, GuardedDep } from "./types";

/** How these assets read a dep, if one of them does. */
export function mappingFor(drafts: Drafts, assets: readonly Asset[], key: Key): PartitionMapping | undefined {
  for (const asset of assets) {
    const dep = asset.deps.find((each) => each.key === key);
    if (dep) return mappingOf(asset, dep, drafts.resolve(key));
  }
  return undefined;
}

/** The partitions whose key a run or an event has: of multi-partitions, the time dimension. */
export function leadingPartitions(partitions: Partitions): Partitions {
  return timePartitionsOf(partitions) ?? partitions;
}

/** With `keys` only where the run's key tells which of the dep's keys it reads. */
export function guardedDep(drafts: Drafts, assets: readonly Asset[], key: Key): GuardedDep {
  const asset = drafts.around.airflowAsset(key);
  const upstream = drafts.resolve(key)?.partitions?.value;
  const downstream = assets[0]?.partitions?.value;
  const declared = mappingFor(drafts, assets, key);
  if (!upstream || !downstream || !declared || upstream.kind === "unknown") return { asset };
  const partitions = leadingPartitions(upstream);
  const isComparable = partitions.kind === leadingPartitions(downstream).kind || declared.kind === "specific";
  const mapping = mappingBetween(partitions, leadingPartitions(downstream), declared);
  return isComparable && !["all", "last", "unknown"].includes(mapping.kind)
    ? { asset, keys: { partitions, mapping } }
    : { asset };
}

/** Only deps whose keys can be checked. Airflow starts with no history, so waiting for "any event" could take for ever. */
export function depsPresent(drafts: Drafts, assets: readonly Asset[], keys: readonly Key[]): Guard[] {
  const deps = keys.map((key) => guardedDep(drafts, assets, key)).filter((dep) => dep.keys);
  return deps.length > 0 ? [{ kind: "deps-present", deps }] : [];
}

export function stillMissing(drafts: Drafts, [own]: readonly Asset[], { onlyIfMissing }: Branch): Guard[] {
  if (!own || !onlyIfMissing) return [];
  const partitions = own.partitions && leadingPartitions(own.partitions.value);
  const keys = partitions && { partitions, mapping: mappingBetween(partitions, partitions, { kind: "identity" }) };
  return [{ kind: "still-missing", dep: { asset: drafts.around.airflowAsset(own.key), keys } }];
}

export function tickGuards(drafts: Drafts, { gate }: Draft): Guard[] {
  if (!gate) return [];
  const { assets, branch, onTimeout } = gate;
  const [tick] = branch.ticks;
  // A key that has only just appeared is sure to be missing.
  const present = [
    ...depsPresent(drafts, assets, branch.needsPresent),
    ...(tick ? stillMissing(drafts, assets, branch) : []),
  ];
  if (!tick || branch.waitsFor.length === 0) return present;
  const enough = branch.enough?.map((keys) => keys.map((key) => drafts.around.airflowAsset(key).name));
  const deps = branch.waitsFor.map((key) => guardedDep(drafts, assets, key));
  return [
    {
      kind: "updated-since-tick",
      deps,
      cron: tick.cron,
      timezone: tick.timezone,
      onTimeout,
      ...(enough && { enough }),
    },
    ...present,
  ];
}

export function selfDependencyGuards(drafts: Drafts, { tasks, keys }: Draft): Guard[] {
  if (keys.kind === "none") return [];
  return assetsOfTasks(tasks)
    .filter((asset) => asset.partitions && asset.deps.some(({ key }) => key === asset.key))
    .map((asset) => guardedDep(drafts, [asset], asset.key))
    .filter((dep) => dep.keys)
    .map((dep) => ({ kind: "earlier-keys", dep }));
}

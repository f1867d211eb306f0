/** Questions about partitions definitions and the mappings between them. */
import type { Asset, Dep, PartitionMapping, Partitions } from "./model";

export type TimeWindowPartitions = Extract<Partitions, { kind: "time" }>;

const fingerprints = new WeakMap<Partitions, string>();

/** Equal for definitions that Dagster holds equal. */
export function fingerprintOf(partitions: Partitions): string {
  let fingerprint = fingerprints.get(partitions);
  if (fingerprint === undefined) {
    fingerprint = JSON.stringify([partitions.kind, identifyingFields(partitions)]);
    fingerprints.set(partitions, fingerprint);
  }
  return fingerprint;
}

function identifyingFields(partitions: Partitions): unknown {
  switch (partitions.kind) {
    case "time": {
      const { cron, timezone, fmt, start, end, endOffset, exclusions } = partitions;
      return [cron, timezone, fmt, start, end, endOffset, exclusions];
    }
    case "static":
      return partitions.keys;
    case "dynamic":
      return partitions.name;
    case "multi":
      return Array.from(partitions.dimensions, ([name, dimension]) => [name, fingerprintOf(dimension)]);
    case "unknown":
      return partitions.why.serial;
  }
}

export function samePartitions(left: Partitions | undefined, right: Partitions | undefined): boolean {
  return left === right || (!!left && !!right && fingerprintOf(left) === fingerprintOf(right));
}

/** The definition itself if it is of time windows, or the one time dimension of a multi-dimensional one. */
export function timePartitionsOf(partitions: Partitions | undefined): TimeWindowPartitions | undefined {
  if (partitions?.kind !== "multi") return partitions?.kind === "time" ? partitions : undefined;
  const times = [...partitions.dimensions.values()].filter((dimension) => dimension.kind === "time");
  return times.length === 1 ? times[0] : undefined;
}

/** The mapping that a dep is written with, or else the one that Dagster infers. */
export function mappingOf(child: Asset, dep: Dep, parent: Asset | undefined): PartitionMapping {
  if (dep.mapping) return dep.mapping.value;
  const downstream = child.partitions?.value;
  const upstream = parent?.partitions?.value;
  if (!downstream || !upstream) return { kind: "all" };
  if (samePartitions(downstream, upstream) && downstream.kind === "unknown") return { kind: "identity" };
  if (downstream.kind === "unknown") return { kind: "unknown", why: downstream.why };
  if (upstream.kind === "unknown") return { kind: "unknown", why: upstream.why };
  if (downstream.kind === "time" && upstream.kind === "time") {
    return { kind: "time", startOffset: 0, endOffset: 0, allowMissing: false };
  }
  const dimension = sharedDimension(downstream, upstream) ?? sharedDimension(upstream, downstream);
  return dimension === undefined ? { kind: "identity" } : { kind: "dimension", dimension };
}

/** The dimension of `multi` that Dagster pairs with a one-dimensional definition. */
function sharedDimension(multi: Partitions, single: Partitions): string | undefined {
  if (multi.kind !== "multi" || single.kind === "multi") return undefined;
  const dimensions = [...multi.dimensions];
  const equal = dimensions.filter(([, dimension]) => samePartitions(dimension, single));
  const matching =
    equal.length === 0 && single.kind === "time" ? dimensions.filter(([, { kind }]) => kind === "time") : equal;
  return matching.length === 1 ? matching[0]?.[0] : undefined;
}

export interface Offsets {
  readonly minute?: number;
  readonly hour?: number;
  readonly dayOfMonth?: number;
  readonly dayOfWeek?: number;
}

/** An hourly, daily, weekly or monthly cron with its fixed fields replaced. Undefined where Dagster raises. */
export function cronWithOffsets(cron: string, { minute, hour, dayOfMonth, dayOfWeek }: Offsets): string | undefined {
  const wanted = [minute, hour, dayOfMonth, undefined, dayOfWeek];
  if (wanted.every((value) => value === undefined)) return cron;
  if (!/^\d+ (\* \* \* \*|\d+ (\* \* (\*|\d+)|\d+ \* \*))$/.test(cron)) return undefined;
  const isHourly = cron.endsWith(" * * * *");
  const isDaily = !isHourly && cron.endsWith(" * * *");
  if ((isHourly && hour !== undefined) || (isDaily && (dayOfMonth ?? dayOfWeek) !== undefined)) return undefined;
  return cron
    .split(" ")
    .map((field, index) => (field === "*" ? field : (wanted[index] ?? field)))
    .join(" ");
}

/** Chooses how an upstream's keys become a consumer's. */
import { MEMBERS } from "../airflow/read/mappers";
import type { PartitionMapping, Partitions } from "../dagster/model";
import type { AirflowVersion } from "../settings/settings";
import type { TimePartitions } from "../time";
import { plainFields } from "../time/dialect";
import { clockChanges, DAY } from "../zones";
import type { Target } from "./timing";
import type { Mapper, Period } from "./types";

const PERIODS: Readonly<Record<string, Period>> = {
  "0 * * * *": "hour",
  "0 0 * * *": "day",
  // Airflow's weeks always start on Monday.
  "0 0 * * 1": "week",
  "0 0 1 * *": "month",
  "0 0 1 */3 *": "quarter",
  "0 0 1 1 *": "year",
};

export const SAME_WINDOW = { kind: "time", startOffset: 0, endOffset: 0, allowMissing: false } as const;

const cadenceOf = ({ cron }: TimePartitions): string => plainFields(cron, "dagster").join(" ");

export function hasSameKeys(a: TimePartitions, b: TimePartitions): boolean {
  return a.fmt === b.fmt && a.timezone === b.timezone && cadenceOf(a) === cadenceOf(b);
}

/**
 * A mapping between two assets, restated for the keys that their events and runs really carry: of multi-partitions,
 * that can be the time dimension alone.
 */
export function mappingBetween(
  upstream: Partitions,
  downstream: Partitions,
  mapping: PartitionMapping,
): PartitionMapping {
  if (upstream.kind === "time" && downstream.kind === "time") {
    if (mapping.kind === "identity" || mapping.kind === "dimension") return SAME_WINDOW;
    if (mapping.kind !== "multi") return mapping;
    return [...mapping.byUpstream.values()].find((each) => each.mapping.kind === "time")?.mapping ?? SAME_WINDOW;
  }
  if (upstream.kind === "multi" && downstream.kind === "time" && mapping.kind === "identity")
    return { kind: "dimension" };
  return mapping;
}

/** Undefined where one upstream key does not tell which keys to run. */
export function mapperFor(
  upstream: Partitions,
  downstream: Partitions,
  mapping: PartitionMapping,
  waitForAll: boolean,
  { version, now }: Target,
): Mapper | undefined {
  if (upstream.kind === "unknown" || ["all", "last", "specific", "unknown"].includes(mapping.kind)) return undefined;
  const generated = { kind: "generated", upstream, downstream, mapping, waitForAll } as const;
  if (upstream.kind === "time" && downstream.kind === "time") {
    if (mapping.kind !== "time") return undefined;
    if (mapping.startOffset !== 0 || mapping.endOffset !== 0) return generated;
    if (hasSameKeys(upstream, downstream)) return { kind: "identity" };
    return builtIn(upstream, downstream, waitForAll, version, now) ?? generated;
  }
  if (mapping.kind === "identity") return upstream.kind === downstream.kind ? { kind: "identity" } : undefined;
  if (mapping.kind === "dimension") {
    const isNarrowing =
      upstream.kind === "multi" && [...upstream.dimensions.values()].some(({ kind }) => kind === downstream.kind);
    return isNarrowing ? { ...generated, waitForAll: false } : undefined;
  }
  return upstream.kind === downstream.kind ? generated : undefined;
}

function builtIn(
  upstream: TimePartitions,
  downstream: TimePartitions,
  waitForAll: boolean,
  version: AirflowVersion,
  now: number,
): Mapper | undefined {
  const [from, to] = [PERIODS[cadenceOf(upstream)], PERIODS[cadenceOf(downstream)]];
  const { timezone } = downstream;
  if (!from || !to || upstream.timezone !== timezone || upstream.exclusions.length + downstream.exclusions.length > 0)
    return undefined;
  if (version < "3.3" && timezone !== "UTC") return undefined;
  // Airflow's day has 24 hours whatever the clocks do, and Dagster spells the repeated hour with an offset.
  if ((from === "hour" || to === "hour") && clockChanges(timezone, now, now + 366 * DAY).length > 0) return undefined;
  const parts = { from, to, inputFormat: upstream.fmt, outputFormat: downstream.fmt, timezone };
  if (from === to) return { kind: "start-of", ...parts };
  // Without waiting, a generated mapper does better than StartOf...: it starts no run for a key that does not exist yet.
  if (MEMBERS[to] === from) return waitForAll ? { kind: "rollup", ...parts } : undefined;
  return MEMBERS[from] === to && version >= "3.3" ? { kind: "fan-out", ...parts } : undefined;
}

export function waitsForAll(mapper: Mapper): boolean {
  return mapper.kind === "rollup" || (mapper.kind === "generated" && mapper.waitForAll);
}

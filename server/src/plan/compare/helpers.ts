/** The arguments of generated guards, mappers and watchdogs, as the plan's own types. */
import type { AirflowDag, AirflowProject, AssetTarget } from "../../airflow/model";
import { durationOf } from "../../airflow/objects/dates";
import { entriesOf } from "../../airflow/origin";
import { targetOf } from "../../airflow/read/assets";
import { argumentsOf, type HelperTask, timePartitionsOf } from "../../airflow/read/generated";
import type { FreshnessRule, Origin, PartitionMapping, Partitions } from "../../dagster/model";
import { Sequence } from "../../python/containers";
import { Instance, type Value } from "../../python/values";
import { SECOND } from "../../zones";
import type { AirflowAsset, Guard, GuardedDep, Mapper } from "../types";

export function namedAsset(project: AirflowProject, target: AssetTarget | undefined): AirflowAsset | undefined {
  if (target?.kind === "asset") return { name: target.name, uri: target.uri };
  if (target?.kind !== "ref") return undefined;
  const declared = project.assetOf(target)?.declarations[0];
  const text = target.uri ?? target.name ?? "";
  return { name: declared?.name ?? text, uri: declared?.uri ?? text };
}

function texts(value: Value | undefined): string[] {
  return value instanceof Sequence ? value.items.filter((item) => typeof item === "string") : [];
}

function assetNames(value: Value): string[] {
  const items = value instanceof Sequence ? value.items : [];
  return items
    .map((item) => (item instanceof Instance ? item.attributes.get("name") : item))
    .filter((name) => typeof name === "string");
}

function originIn(value: Value | undefined, positional: string[]): Origin | undefined {
  const origin = value instanceof Instance ? argumentsOf(value, value.cls.name, positional) : undefined;
  return origin && { ...origin, doubts: [] };
}

export function partitionsOf(value: Value | undefined): Partitions | undefined {
  const origin = originIn(value, ["first"]);
  if (!origin) return undefined;
  const [first] = origin.arguments.values();
  switch (origin.api) {
    case "TimePartitions": {
      const time = timePartitionsOf(value);
      return time && { kind: "time", ...time, origin };
    }
    case "StaticPartitions":
      return { kind: "static", keys: texts(first?.value), origin };
    case "DynamicPartitions":
      return typeof first?.value === "string" ? { kind: "dynamic", name: first.value, origin } : undefined;
    case "MultiPartitions": {
      const dimensions = [...entriesOf(first)].flatMap(([name, dimension]) => {
        const partitions = partitionsOf(dimension.value);
        return partitions ? [[name, partitions] as const] : [];
      });
      return { kind: "multi", dimensions: new Map(dimensions), origin };
    }
    default:
      return undefined;
  }
}

function mappingOf(value: Value | undefined): PartitionMapping | undefined {
  if (value === undefined) return { kind: "identity" };
  const origin = originIn(value, ["start_offset", "end_offset", "allow_missing"]);
  const [first] = origin?.arguments.values() ?? [];
  const field = (name: string): Value | undefined => origin?.arguments.get(name)?.value;
  switch (origin?.api) {
    case "Identity":
      return { kind: "identity" };
    case "All":
      return { kind: "all" };
    case "Last":
      return { kind: "last" };
    case "Overlap": {
      const [startOffset, endOffset] = [Number(field("start_offset") ?? 0), Number(field("end_offset") ?? 0)];
      return { kind: "time", startOffset, endOffset, allowMissing: field("allow_missing") === true };
    }
    case "Specific":
      return { kind: "specific", keys: texts(first?.value) };
    case "Static": {
      const entries = [...entriesOf(first)].map(([key, children]) => [key, texts(children.value)] as const);
      return { kind: "static", downstreamByUpstream: new Map(entries) };
    }
    case "Dimension":
      return { kind: "dimension", dimension: typeof first?.value === "string" ? first.value : undefined };
    case "PerDimension": {
      const entries = [...entriesOf(first)].flatMap(([name, target]) => {
        const [to, inner] = target.value instanceof Sequence ? target.value.items : [];
        const mapping = mappingOf(inner);
        return typeof to === "string" && mapping ? [[name, { to, mapping }] as const] : [];
      });
      return { kind: "multi", byUpstream: new Map(entries) };
    }
    default:
      return undefined;
  }
}

export function generatedMapper(instance: Instance): Mapper | undefined {
  const origin = originIn(instance, ["mapping"]);
  if (origin?.api !== "ChildrenMapper" && origin?.api !== "AllParentsMapper") return undefined;
  const [upstream, downstream] = ["upstream", "downstream"].map((side) =>
    partitionsOf(origin.arguments.get(side)?.value),
  );
  const mapping = mappingOf(origin.arguments.get("mapping")?.value);
  const waitForAll = origin.api === "AllParentsMapper";
  return upstream && downstream && mapping && { kind: "generated", upstream, downstream, mapping, waitForAll };
}

function depOf(project: AirflowProject, dag: AirflowDag, value: Value | undefined): GuardedDep[] {
  const passed = originIn(value, ["asset", "partitions", "mapping"])?.arguments;
  const argument = passed?.get("asset");
  const asset = namedAsset(project, argument && targetOf(argument, dag.release));
  const [partitions, mapping] = [
    partitionsOf(passed?.get("partitions")?.value),
    mappingOf(passed?.get("mapping")?.value),
  ];
  return asset ? [{ asset, keys: partitions && mapping && { partitions, mapping } }] : [];
}

function seconds(value: Value | undefined): number | undefined {
  const length = durationOf(value);
  return length === undefined ? undefined : length / SECOND;
}

export function generatedGuard(project: AirflowProject, dag: AirflowDag, made: HelperTask): Guard | undefined {
  const { argument } = made;
  const list = argument("deps");
  const deps = (list instanceof Sequence ? list.items : [argument("dep") ?? argument("own")]).flatMap((dep) =>
    depOf(project, dag, dep),
  );
  switch (made.helper) {
    case "gates.updated_since_tick": {
      const [cron, timezone] = [argument("cron"), argument("timezone")];
      if (typeof cron !== "string" || typeof timezone !== "string") return undefined;
      const groups = argument("enough");
      const enough = groups instanceof Sequence && groups.items.length > 0 ? groups.items.map(assetNames) : undefined;
      return {
        kind: "updated-since-tick",
        enough,
        deps,
        cron,
        timezone,
        onTimeout: argument("on_timeout") === "fail" ? "fail" : "skip",
      };
    }
    case "gates.deps_present":
      return { kind: "deps-present", deps };
    case "gates.earlier_keys":
      return deps[0] && { kind: "earlier-keys", dep: deps[0] };
    case "gates.still_missing":
      return deps[0] && { kind: "still-missing", dep: deps[0] };
    case "gates.in_latest_window": {
      const partitions = timePartitionsOf(argument("partitions"));
      return partitions && { kind: "latest-window", partitions, lookbackSeconds: seconds(argument("lookback")) };
    }
    case "gates.not_run_together":
      return { kind: "not-run-together", dagIds: texts(argument("dag_ids")) };
    default:
      return undefined;
  }
}

export function generatedFreshness({ helper, argument }: HelperTask): FreshnessRule | undefined {
  if (helper === "watchdogs.fresh_within") {
    const failSeconds = seconds(argument("fail_after"));
    return failSeconds === undefined
      ? undefined
      : { kind: "window", failSeconds, warnSeconds: seconds(argument("warn_after")) };
  }
  const [cron, timezone] = [argument("cron"), argument("timezone")];
  if (typeof cron !== "string" || typeof timezone !== "string") return undefined;
  if (helper === "watchdogs.partition_by_deadline") return { kind: "partition-deadline", cron, timezone };
  const lowerBoundSeconds = seconds(argument("lower_bound"));
  return lowerBoundSeconds === undefined ? undefined : { kind: "deadline", cron, timezone, lowerBoundSeconds };
}

/** Whether two pieces of a plan say the same, wherever they were written. */
export function isSame(left: unknown, right: unknown): boolean {
  return left === right || spelling(left) === spelling(right);
}

function spelling(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "";
  if (Array.isArray(value)) return `[${value.map(spelling).join()}]`;
  const entries: [string, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  const isPlace = (key: string): boolean => !(value instanceof Map) && ["origin", "span", "why"].includes(key);
  const kept = entries.filter(([key, item]) => !isPlace(key) && item !== undefined && item !== false);
  return `{${kept
    .map(([key, item]) => `${key}:${spelling(item)}`)
    .sort()
    .join()}}`;
}

/** Classifies sensors and schedule functions by what their bodies do. */
import type { Attribute, Call, Expression, Node } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import { Unknown, type FunctionValue, type Value } from "../../python/values";
import type { CodeLocation, Key, Schedule, Sensor } from "../model";
import { cronOfClockSensor, isClockCall } from "./clock";
import { modeOf } from "./modes";
import { queueOf } from "./queues";
import { isCurrent, reachOf, type Reach, type Site } from "./reach";
import { outsideSites, requestSites, requestsOf } from "./requests";
import { argumentOf, calleeName, ingredients } from "./scan";
import type { Requests, SensorBody, SensorSource } from "./types";
import { possibleKeys } from "./values";

const READS_MATERIALIZATIONS =
  /^(get_latest_materialization_events?|fetch_materializations|get_(event|asset)_records|(latest_)?materialization_records_\w+)$/;
const FILTER = /^(metadata|tags|data_version|description)$/;

interface Cached<T> {
  /** The resources that were looked up. */
  readonly used: ReadonlyMap<string, Value | undefined>;
  resources: CodeLocation["resources"];
  readonly reach: Reach;
  readonly facts: T;
}

const sensorBodies = new WeakMap<Sensor, Cached<SensorBody>>();
const scheduleBodies = new WeakMap<Schedule, Cached<Requests>>();

function cached<Trigger extends Sensor | Schedule, T>(
  cache: WeakMap<Trigger, Cached<T>>,
  trigger: Trigger,
  { resources }: CodeLocation,
  read: (reach: Reach) => T,
): T | undefined {
  const partial = "partial" in trigger ? trigger.partial : undefined;
  const fn = trigger.fn ?? partial?.fn;
  if (!fn) return undefined;
  let known = cache.get(trigger);
  if (!known || !isCurrent(known.reach) || !isBoundAlike(known, resources)) {
    const used = new Map<string, Value | undefined>();
    const reach = reachOf(fn, (key) => used.set(key, resources.get(key)?.value).get(key), partial?.bound);
    cache.set(trigger, (known = { used, resources, reach, facts: read(reach) }));
  }
  known.resources = resources;
  return known.facts;
}

function isBoundAlike(known: Cached<unknown>, resources: CodeLocation["resources"]): boolean {
  return known.resources === resources || [...known.used].every(([key, value]) => resources.get(key)?.value === value);
}

/** The functions that were read for a trigger's facts. */
export function functionsBehind(trigger: Sensor | Schedule): FunctionValue[] {
  const known = "form" in trigger ? scheduleBodies.get(trigger) : sensorBodies.get(trigger);
  return known?.reach.functions.map(({ fn }) => fn) ?? [];
}

/** Undefined for a schedule without a function. */
export function scheduleRequestsOf(schedule: Schedule, location: CodeLocation): Requests | undefined {
  return cached(scheduleBodies, schedule, location, (reach) => requestsOf(reach, true));
}

/** Undefined for a sensor whose function is a library's. */
export function sensorBodyOf(sensor: Sensor, location: CodeLocation): SensorBody | undefined {
  return cached(sensorBodies, sensor, location, (reach) => {
    const requests = requestsOf(reach, false);
    const cursor =
      reach.functions.map(({ scan }) => scan.attributes.find(isCursorUse)).find(Boolean) ??
      reach.sites.map(({ call, name }) => name === "SensorResult" && argumentOf(call, "cursor")).find(Boolean);
    return { source: sourceOf(sensor, reach, requests, !!cursor), requests, cursor: cursor || undefined };
  });
}

function isCursorUse({ attr }: Attribute): boolean {
  return attr === "cursor" || attr === "update_cursor";
}

function sourceOf(sensor: Sensor, reach: Reach, requests: Requests, hasCursor: boolean): SensorSource {
  const outside = outsideSites(reach);
  const reads = reach.sites.filter(({ name }) => READS_MATERIALIZATIONS.test(name));
  const others = outside.filter((site) => !reads.includes(site));
  const isDeclared = sensor.type === "ASSET" || sensor.type === "MULTI_ASSET";
  const declared = isDeclared && !(sensor.monitoredAssets instanceof Unknown) ? sensor.monitoredAssets : undefined;
  const assets = declared ?? (others.length === 0 && requests.any ? followedKeys(reach, reads) : undefined);
  if (assets && assets.length > 0) {
    const mode = assets.length === 1 ? "any" : modeOf(reach, requestSites(reach), reads, assets, isDeclared);
    const forgets = !isDeclared && !hasCursor && !requests.runKey;
    const logic =
      logicOf(sensor, reach, requests, others, assets.length > 1 && !!mode) ??
      (reads.some(isNarrowed) ? "filters events" : undefined) ??
      (forgets ? "requests a run whether or not they updated" : undefined) ??
      (mode ? undefined : "combines them in a way of its own");
    return { kind: "assets", assets, mode: mode ?? "any", logic };
  }
  if (isDeclared) return { kind: "polling" };
  if (outside.length > 0) return queueOf(reach) ?? { kind: "polling" };

  const [request, ...more] = requestSites(reach);
  if (!request || !reach.sites.some(({ call }) => isClockCall(call))) return { kind: "polling" };
  const isPlain = more.length === 0 && !requests.several && !requests.addsPartitions;
  return { kind: "clock", ...(isPlain ? cronOfClockSensor(request, sensor.intervalSeconds) : undefined) };
}

/** The keys whose materializations are read, if all of them can be known. */
function followedKeys(reach: Reach, reads: readonly Site[]): Key[] | undefined {
  const keys = reads.map((site) => {
    const filter = filterOf(site);
    const isGeneral = filter && calleeName(filter) === "EventRecordsFilter";
    const type = isGeneral && argumentOf(filter, "event_type", 0);
    if (type && !textOf(type).endsWith("ASSET_MATERIALIZATION")) return undefined;
    const named = filter ? argumentOf(filter, "asset_key", isGeneral ? 1 : 0) : firstArgument(site.call);
    return named && possibleKeys(reach, site.within, named);
  });
  return keys.every((each) => each !== undefined) ? [...new Set(keys.flat())] : undefined;
}

function firstArgument({ args, keywords }: Call): Expression | undefined {
  return args[0] ?? (keywords.find(({ arg }) => /key|filter/.test(arg ?? "")) ?? keywords[0])?.value;
}

function filterOf({ call, within }: Site): Call | undefined {
  const first = firstArgument(call);
  const [value = first, ...others] = first?.kind === "Name" ? (within.scan.assigned.get(first.id) ?? []) : [];
  return others.length === 0 && value?.kind === "Call" && /Filter$/.test(calleeName(value) ?? "") ? value : undefined;
}

function isNarrowed(read: Site): boolean {
  const filter = filterOf(read);
  return !!filter && !!(argumentOf(filter, "asset_partitions") ?? argumentOf(filter, "tags"));
}

function logicOf(
  sensor: Sensor,
  reach: Reach,
  requests: Requests,
  outside: readonly Site[],
  isCombinationKnown: boolean,
): string | undefined {
  const nodes = reach.functions.flatMap(({ scan }) => scan.nodes);
  const isCount = (node: Node): boolean => node.kind === "Call" && /^(len|sum)$/.test(calleeName(node) ?? "");
  const comparesCount = (node: Node): boolean =>
    node.kind === "Compare" &&
    isCount(node.left) &&
    !node.comparators.every(
      (each) => (each.kind === "Constant" && each.value === 0) || (isCombinationKnown && isCount(each)),
    );
  const asksEveryTime = sensor.type === "MULTI_ASSET" && !requests.skips && !requests.several;
  if (requests.config) return requests.computedConfig ? "computes run config" : "passes run config";
  if (nodes.some((node) => node.kind === "Attribute" && FILTER.test(node.attr))) return "reads the events' metadata";
  if (nodes.some(comparesCount)) return "counts events";
  if (requests.computedTags) return "computes tags";
  if (requests.addsPartitions) return "adds partitions";
  if (requests.assetSelection) return "chooses which assets to run";
  if (!requests.any) return "requests no run of its own";
  if (outside.some(({ call }) => /\binstance\./.test(textOf(call.func)))) return "queries Dagster's instance";
  if (outside.length > 0) return "calls other code";
  if (reach.sites.some(({ call }) => isClockCall(call))) return "reads the clock";
  if (requests.partitionKey ? !forwardsKey(reach) : requests.several) return "chooses which runs to request";
  if (sensor.type === "ASSET" && requests.skips) return "filters events";
  return asksEveryTime ? "requests a run whether or not they updated" : undefined;
}

/** Each request's partition key is the key of the event, unchanged. */
function forwardsKey(reach: Reach): boolean {
  return requestSites(reach).every(({ call, within }) => {
    const key = argumentOf(call, "partition_key");
    if (key?.kind !== "Name" && key?.kind !== "Attribute") return false;
    const sources = ingredients(within.scan, key);
    const isChanged = sources.some((node) => node.kind === "BinOp" || node.kind === "JoinedStr");
    return !isChanged && sources.some((node) => node.kind === "Attribute" && /partition/.test(node.attr));
  });
}

/** Classifies sensors and schedule functions by what their bodies do. */
import { PyList, PyTuple } from "../../python/containers";
import type { Expression, Node } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import { FunctionValue, Unknown, type Value } from "../../python/values";
import { AssetKey } from "../api/keys";
import type { CodeLocation, Key, Schedule, Sensor } from "../model";
import { cronOfClockSensor, isClockCall } from "./clock";
import { queueOf } from "./queues";
import { isCurrent, reachOf, valueIn, type Reach, type Reached, type Site } from "./reach";
import { outsideSites, requestSites, requestsOf } from "./requests";
import { argumentOf, calleeName, ingredients } from "./scan";
import type { Requests, SensorBody, SensorSource } from "./types";

const READS_MATERIALIZATIONS =
  /^(get_latest_materialization_events?|fetch_materializations|get_event_records|(latest_)?materialization_records_\w+)$/;
const FILTER = /^(metadata|tags|data_version|description)$/;

interface Cached<T> {
  readonly reach: Reach;
  readonly facts: T;
}

const sensorBodies = new WeakMap<Sensor, Cached<SensorBody>>();
const scheduleBodies = new WeakMap<Schedule, Cached<Requests>>();

function cached<Trigger extends Sensor | Schedule, T>(
  cache: WeakMap<Trigger, Cached<T>>,
  trigger: Trigger,
  location: CodeLocation,
  read: (reach: Reach) => T,
): T | undefined {
  if (!(trigger.fn instanceof FunctionValue)) return undefined;
  let known = cache.get(trigger);
  if (!known || !isCurrent(known.reach)) {
    const reach = reachOf(trigger.fn, location.resources);
    cache.set(trigger, (known = { reach, facts: read(reach) }));
  }
  return known.facts;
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
      reach.functions.flatMap(({ scan }) => scan.attributes).find(({ attr }) => /^(update_)?cursor$/.test(attr)) ??
      reach.sites.map(({ call }) => calleeName(call) === "SensorResult" && argumentOf(call, "cursor")).find(Boolean);
    return { source: sourceOf(sensor, reach, requests), requests, cursor: cursor || undefined };
  });
}

function sourceOf(sensor: Sensor, reach: Reach, requests: Requests): SensorSource {
  const outside = outsideSites(reach);
  const reads = reach.sites.filter(({ call }) => READS_MATERIALIZATIONS.test(calleeName(call) ?? ""));
  const others = outside.filter((site) => !reads.includes(site));
  const isDeclared = sensor.type === "ASSET" || sensor.type === "MULTI_ASSET";
  const declared = isDeclared && !(sensor.monitoredAssets instanceof Unknown) ? sensor.monitoredAssets : undefined;
  const assets = declared ?? (others.length === 0 && requests.any ? followedKeys(reads) : undefined);
  if (assets && assets.length > 0) {
    const mode = assets.length === 1 ? "any" : modeOf(reach);
    return { kind: "assets", assets, mode: mode ?? "any", logic: logicOf(sensor, reach, requests, others, !!mode) };
  }
  if (isDeclared) return { kind: "polling" };
  if (outside.length > 0) return queueOf(reach) ?? { kind: "polling" };

  const [request, ...more] = requestSites(reach);
  if (!request || !reach.sites.some(({ call }) => isClockCall(call))) return { kind: "polling" };
  const isPlain = more.length === 0 && !requests.several && !requests.addsPartitions;
  return { kind: "clock", ...(isPlain ? cronOfClockSensor(request, sensor.intervalSeconds) : undefined) };
}

/** The keys whose materializations are read, if all of them can be known. */
function followedKeys(reads: readonly Site[]): Key[] | undefined {
  const keys = reads.map(({ call, within }) => {
    const [first] = [...call.args, ...call.keywords.map(({ value }) => value)];
    const isFilter = first?.kind === "Call" && /Filter$/.test(calleeName(first) ?? "");
    const named = isFilter ? argumentOf(first, "asset_key") : first;
    return named && keysIn(within, named);
  });
  return keys.every((each) => each !== undefined) ? [...new Set(keys.flat())] : undefined;
}

function keysIn(within: Reached, expression: Expression, depth = 0): Key[] | undefined {
  const [only, ...others] = expression.kind === "Name" ? (within.scan.assigned.get(expression.id) ?? []) : [];
  if (others.length > 0 || depth > 4) return undefined;
  if (only) return keysIn(within, only, depth + 1);
  const isLocal = (node: Node): boolean =>
    node.kind === "Name" &&
    (within.scan.assigned.has(node.id) || within.fn.node.params.some(({ name }) => name === node.id));
  const value: Value | undefined = ingredients(within.scan, expression).some(isLocal)
    ? valueIn(within, expression)
    : within.fn.scope.evaluate(expression);
  const values = value instanceof PyList || value instanceof PyTuple ? value.items : [value];
  const keys = values.map((each) => (each instanceof AssetKey && !each.unknown ? each.text : undefined));
  return keys.every((key) => typeof key === "string") ? keys : undefined;
}

function modeOf({ sites, functions }: Reach): "any" | "all" | undefined {
  const builtins = sites.filter(({ call }) => call.func.kind === "Name").map(({ call }) => calleeName(call));
  const tests = functions.flatMap(({ scan }) => scan.nodes).filter((node) => node.kind === "If");
  const isNegated = (node: Node): boolean =>
    (node.kind === "UnaryOp" && node.op === "not") || (node.kind === "Compare" && node.ops[0] === "is");
  const modes = new Set<"any" | "all">();
  for (const { call } of sites) {
    const [argument] = call.args;
    const name = call.func.kind === "Name" ? call.func.id : "";
    if (name !== "any" && name !== "all") continue;
    // `any(record is None ...)` asks whether all have arrived.
    const isInverted = argument !== undefined && "elt" in argument && isNegated(argument.elt);
    modes.add((name === "all") !== isInverted ? "all" : "any");
  }
  if (!builtins.includes("any") && !builtins.includes("all")) {
    for (const { test } of tests) {
      const inner = test.kind === "UnaryOp" ? test.operand : test;
      if (inner.kind !== "BoolOp") continue;
      modes.add((inner.op === "and") !== inner.values.every(isNegated) ? "all" : "any");
    }
    if (tests.length === 0) modes.add("any");
  }
  return modes.size === 1 ? [...modes][0] : undefined;
}

function logicOf(
  sensor: Sensor,
  reach: Reach,
  requests: Requests,
  outside: readonly Site[],
  hasMode: boolean,
): string | undefined {
  const nodes = reach.functions.flatMap(({ scan }) => scan.nodes);
  const isCount = (node: Node): boolean => node.kind === "Call" && /^(len|sum)$/.test(calleeName(node) ?? "");
  const asksEveryTime = sensor.type === "MULTI_ASSET" && !requests.skips && !requests.several;
  if (requests.config) return requests.computedConfig ? "computes run config" : "passes run config";
  if (nodes.some((node) => node.kind === "Attribute" && FILTER.test(node.attr))) return "reads the events' metadata";
  if (nodes.some((node) => node.kind === "Compare" && isCount(node.left))) return "counts events";
  if (requests.computedTags) return "computes tags";
  if (requests.addsPartitions) return "adds partitions";
  if (requests.assetSelection) return "chooses which assets to run";
  if (!requests.any) return "requests no run of its own";
  if (outside.some(({ call }) => /\binstance\./.test(textOf(call.func)))) return "queries Dagster's instance";
  if (outside.length > 0) return "calls other code";
  if (reach.sites.some(({ call }) => isClockCall(call))) return "reads the clock";
  if (requests.partitionKey ? !forwardsKey(reach) : requests.several) return "chooses which runs to request";
  if (sensor.type === "ASSET" && requests.skips) return "filters events";
  if (asksEveryTime) return "requests a run whether or not they updated";
  return hasMode ? undefined : "combines them in a way of its own";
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

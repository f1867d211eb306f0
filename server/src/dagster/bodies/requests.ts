import type { Call, Expression, Node } from "../../python/syntax/ast";
import { textOf, type Span } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import { isCursor } from "./cursor";
import { argumentsFor, valueIn, type Reach, type Reached, type Site } from "./reach";
import { ancestors, argumentOf, calleeName, ingredients } from "./scan";
import type { Requests } from "./types";

const REQUEST = /^(RunRequest|run_request_for_partition)$/;
const LOOP = /^(For|While|ListComp|SetComp|GeneratorExp)$/;
const BRANCH = /^(If|IfExp|Match|Try)$/;
const PURE_LIBRARY = /^(datetime|time|json|zoneinfo|pytz|pendulum|calendar|math|re|logging|dateutil|dagster)(\.|$)/;
const PURE_BUILTIN =
  /^(abs|all|any|bool|dict|enumerate|float|int|isinstance|len|list|max|min|next|print|range|round|set|sorted|str|sum|tuple|zip)$/;
/** Methods of strings, containers, dates and the context, whose receiver is seldom known. */
const PURE_METHOD = new RegExp(
  "^(append|add|copy|extend|items|keys|values|get|setdefault|update|join|format|split|strip|lower|upper|replace|" +
    "strftime|isoformat|date|weekday|isoweekday|timestamp|astimezone|total_seconds|" +
    "debug|info|warning|error|update_cursor|advance_cursor|advance_all_cursors|to_user_string|to_string)$",
);

export function requestSites({ sites }: Reach): Site[] {
  return sites.filter(({ name }) => REQUEST.test(name));
}

/** Calls that may read or change something outside the function. */
export function outsideSites(reach: Reach): Site[] {
  return reach.sites.filter((site) => reachesOutside(reach, site));
}

function reachesOutside(reach: Reach, { call, name, followed, library, within }: Site): boolean {
  if (followed || REQUEST.test(name)) return false;
  if (call.func.kind === "Name" && PURE_BUILTIN.test(name)) return false;
  if (call.func.kind !== "Attribute") return !PURE_LIBRARY.test(library ?? "");
  const receiver = dottedName(call.func.value) ?? "";
  const [root] = receiver.split(".", 1);
  const isParameter = within.fn.node.params.some((each) => each.name === root);
  if (isParameter && name === "get" && holdsCursor(reach, within, receiver)) return false;
  // `context` is annotated with a Dagster class, yet its instance and resources are the outside world.
  if (isParameter)
    return (
      /\.(instance|resources)\b/.test(receiver) ||
      (name === "get" && !receiver.includes(".")) ||
      !PURE_METHOD.test(name)
    );
  return library ? !PURE_LIBRARY.test(library) : !PURE_METHOD.test(name);
}

/** Whether a helper's parameter is only ever given what was read from the cursor. */
function holdsCursor(reach: Reach, within: Reached, parameter: string): boolean {
  const given = argumentsFor(reach, within, parameter);
  return given.length > 0 && given.every((each) => each && ingredients(each.from.scan, each.argument).some(isCursor));
}

/** `returnsConfig` is for schedules, whose function may return run config in place of a request. */
export function requestsOf(reach: Reach, returnsConfig: boolean): Requests {
  const sites = requestSites(reach);
  const first = (name: string, position?: number): Span | undefined =>
    sites.map(({ call }) => argumentOf(call, name, position)).find(Boolean);
  const named = (pattern: RegExp): Call | undefined => reach.sites.find(({ name }) => pattern.test(name))?.call;

  const configs = sites.flatMap(({ call, within }) => {
    // Keywords that are unpacked may hold anything.
    const config = argumentOf(call, "run_config", 1) ?? call.keywords.find(({ arg }) => arg === null)?.value;
    return config ? [{ config, within }] : [];
  });
  const tags = sites.flatMap(({ call, within }) => {
    const value = argumentOf(call, "tags", 2);
    return value
      ? [{ value, within, text: ingredients(within.scan, value).filter(isNameOrText).map(textOf).join(" ") }]
      : [];
  });
  const tagged = (pattern: RegExp): Span | undefined => tags.find(({ text }) => pattern.test(text))?.value;
  const [own] = reach.functions;
  const returned = own && returnsConfig && sites.length === 0 ? returnedValues(own) : [];
  if (own) configs.push(...returned.map((config) => ({ config, within: own })));
  const filled = configs.filter(({ config }) => config.kind !== "Dict" || config.keys.length > 0);
  const isConditional = sites.length === 1 && sites.some((site) => isInside(site, BRANCH));

  return {
    any: sites.length + returned.length > 0,
    config: filled[0]?.config,
    computedConfig: filled.find(({ config, within }) => !isConstant(within, config))?.config ?? filled[1]?.config,
    partitionKey:
      first("partition_key") ??
      named(/^run_request_for_partition$/) ??
      tagged(/dagster\/partition\b|PARTITION_NAME_TAG/),
    partitionRange: tagged(/asset_partition_range_start/i),
    tags: tags[0]?.value,
    computedTags: tags.find(({ value, within }) => !isConstant(within, value))?.value,
    assetSelection: first("asset_selection"),
    runKey: first("run_key", 0),
    several: sites.find((site) => isInside(site, LOOP) && !endsSensor(site))?.call ?? secondOfSeveral(sites),
    skips: named(/^SkipReason$/) ?? (own && bareReturn(own)) ?? (isConditional ? sites[0]?.call : undefined),
    addsPartitions: named(/^(AddDynamicPartitionsRequest|build_add_request|add_dynamic_partitions)$/),
    outsideCall: reach.sites.find((site) => reachesOutside(reach, site))?.call,
    instanceQuery: reach.sites.map(instanceMethodOf).find((name) => name && !/dynamic_partition/.test(name)),
  };
}

function instanceMethodOf({ call: { func }, followed }: Site): string | undefined {
  if (followed || func.kind !== "Attribute") return undefined;
  return /^(\w*context\.|dagster_)?instance$/.test(dottedName(func.value) ?? "") ? func.attr : undefined;
}

function isNameOrText({ kind }: Node): boolean {
  return kind === "Name" || kind === "Attribute" || kind === "Constant";
}

function isInside({ within, call }: Pick<Site, "within" | "call">, kind: RegExp): boolean {
  if (ancestors(within.scan, call).some((node) => kind.test(node.kind))) return true;
  return within.caller !== undefined && isInside({ within: within.caller.from, call: within.caller.call }, kind);
}

function endsSensor({ within, call }: Site): boolean {
  return !within.caller && within.scan.parents.get(call)?.kind === "Return";
}

/** Requests that are each returned by themselves exclude one another. */
function secondOfSeveral(sites: readonly Site[]): Span | undefined {
  return sites.filter(({ within, call }) => within.scan.parents.get(call)?.kind !== "Return")[1]?.call;
}

function isNothing(value: Expression | null): boolean {
  return value === null || (value.kind === "Constant" && value.type === "None");
}

function bareReturn(own: Reached): Span | undefined {
  return own.scan.returns.find(({ value }) => isNothing(value));
}

function returnedValues(own: Reached): Expression[] {
  if (own.fn.node.kind === "Lambda") return [own.fn.node.body];
  return own.scan.returns.flatMap(({ value }) =>
    !value || isNothing(value) || (value.kind === "Call" && calleeName(value) === "SkipReason") ? [] : [value],
  );
}

/** Built from literals, the module's constants and constructors alone. */
function isConstant(within: Reached, expression: Expression): boolean {
  return ingredients(within.scan, expression).every((node) => {
    if (node.kind === "Call") return /^[A-Z]|^dict$/.test(calleeName(node) ?? "");
    if (node.kind !== "Name") return true;
    const assignments = within.scan.assigned.get(node.id);
    if (assignments) return assignments.length === 1 && within.scan.parents.get(assignments[0] ?? node)?.kind !== "For";
    const isParameter = within.fn.node.params.some(({ name }) => name === node.id);
    return !isParameter || typeof valueIn(within, node) === "string";
  });
}

/** Gathers a condition's operators into branches, each of which one DAG can stand for. */
import { concatenated } from "../collections";
import type { Asset, Condition, Key } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { Span } from "../python/syntax/span";
import type { Unknown } from "../python/values";
import { clausesOf, type Operator, type Tick } from "./operators";

export interface Branch {
  /** Any of these ticks, any update of `follows`, or a partition going missing starts a run. */
  readonly ticks: readonly Tick[];
  readonly follows: readonly Key[];
  readonly whenMissing: boolean;
  /** What is there already is not run again. */
  readonly onlyIfMissing: boolean;
  /** After its one tick, each of these must update. */
  readonly waitsFor: readonly Key[];
  /** Set where it is enough that all the deps of any one of these groups update. */
  readonly enough?: readonly (readonly Key[])[];
  readonly needsPresent: readonly Key[];
  readonly latestWindow?: { readonly lookbackSeconds?: number };
  readonly ignoresJointRuns: boolean;
  readonly notWhileDepsRun: boolean;
  /** Where `~in_progress()` is written. */
  readonly notWhileRunning?: Span;
  /** A tick that falls inside a run is lost. */
  readonly dropsTicks: boolean;
}

/** An operator that no schedule or guard stands for. A trigger alone asks for runs; a gate holds back another's. */
interface Leftover {
  readonly name: string;
  readonly role: "trigger" | "gate";
  readonly span: Span;
}

export interface Automation {
  /** In an order that does not depend on how the condition was written. */
  readonly branches: readonly Branch[];
  readonly leftovers: readonly Leftover[];
  readonly unknown?: Unknown;
  readonly legacy?: "eager" | "lazy";
}

const RARELY_TRUE = /^(execution_failed|initial_evaluation|freshness_(failed|warned))\(/;

type Of<Kind> = Extract<Operator, { kind: Kind }>;

const tickName = ({ cron, timezone }: Tick): string => `${cron} ${timezone}`;

/** Each key once, in order. */
function union(lists: readonly (readonly Key[])[]): Key[] {
  const keys = concatenated(lists);
  return keys.length > 1 ? [...new Set(keys)].sort() : keys;
}

/** The last item of each name, in the order of the names. */
function byName<T>(items: readonly T[], nameOf: (item: T) => string): readonly T[] {
  if (items.length < 2) return items;
  const named = new Map<string, T>();
  for (const item of items) named.set(nameOf(item), item);
  return [...named.keys()]
    .sort()
    .map((name) => named.get(name))
    .filter((item) => item !== undefined);
}

export function automationOf(asset: Asset, condition: Condition): Automation {
  const leftovers: Leftover[] = [];
  const clauses = clausesOf(
    condition,
    asset.deps.map(({ key }) => key),
  );
  const legacy = legacyKindOf(condition);
  const unknown = concatenated(clauses).find((operator) => operator.kind === "unknown")?.why;
  if (unknown) return { branches: [], leftovers, unknown, legacy };

  const branches = clauses.map((clause) => branchOf(clause, asset, condition.span, leftovers)).filter((each) => !!each);
  return {
    branches: merged(branches, asset),
    leftovers: byName(leftovers, ({ name, role }) => name + role),
    legacy,
  };
}

/** Dagster calls every policy lazy that does not follow its parents, even one with a cron. Here it has no other trigger. */
function legacyKindOf(condition: Condition): Automation["legacy"] {
  if (condition.op !== "legacy") return undefined;
  const triggers = condition.rules.filter(({ name }) => name.startsWith("materialize_on_"));
  return triggers.length > 0 && triggers.every(({ name }) => name.endsWith("freshness")) ? "lazy" : "eager";
}

/** When a computation that can only run whole runs, given the conditions of its assets. */
export function combine(
  members: readonly { asset: Asset; automation: Automation }[],
): Pick<Automation, "branches" | "unknown"> {
  const siblings = new Set(members.map(({ asset }) => asset.key));
  const outside = (keys: readonly Key[]): Key[] => keys.filter((key) => !siblings.has(key));
  const hasSibling = (keys: readonly Key[]): boolean => keys.some((key) => siblings.has(key));
  // A branch that needs a sibling first is never the one that starts the run.
  const isLed = ({ ticks, follows, waitsFor, needsPresent }: Branch): boolean =>
    hasSibling(waitsFor) || (ticks.length + outside(follows).length === 0 && hasSibling([...follows, ...needsPresent]));
  const branches = members
    .flatMap(({ automation }) => automation.branches)
    .filter((branch) => !isLed(branch))
    .map((branch) => ({ ...branch, follows: outside(branch.follows), needsPresent: outside(branch.needsPresent) }));
  const [first] = members;
  return {
    branches: first ? merged(branches, first.asset) : [],
    unknown: members.find(({ automation }) => automation.unknown)?.automation.unknown,
  };
}

function merged(branches: readonly Branch[], asset: Asset): readonly Branch[] {
  if (branches.length < 2) return branches;
  const alike = [...Map.groupBy(branches, (branch) => mergeName(branch, asset))];
  const distinct = byName(alike, ([name]) => name).map(([, group]) => group.reduce(merge));
  if (distinct.length === 1) return distinct;
  const needed = distinct.filter((branch) => !distinct.some((other) => other !== branch && covers(other, branch)));
  const ticks = Map.groupBy(needed, (branch) => {
    const {
      ticks: [tick],
      waitsFor,
      latestWindow,
      onlyIfMissing,
    } = branch;
    return tick && waitsFor.length > 0 ? JSON.stringify([tickName(tick), latestWindow, onlyIfMissing]) : branch;
  });
  return [...ticks.values()].flatMap(firstReady);
}

/** Branches that wait for different deps after one tick make one run, when the first of them is ready. */
function firstReady(branches: readonly Branch[]): Branch[] {
  if (branches.length === 1) return [...branches];
  const whole = branches.reduce(merge);
  const enough = branches.flatMap((branch) => branch.enough ?? [branch.waitsFor]);
  const needsPresent = whole.needsPresent.filter((key) =>
    branches.every((branch) => branch.needsPresent.includes(key)),
  );
  return [{ ...whole, waitsFor: union(enough), enough, needsPresent }];
}

/** Whether `a` starts a run whenever `b` would, so that a DAG for `b` would only run the asset twice. */
function covers(a: Branch, b: Branch): boolean {
  const within = (some: readonly Key[], all: readonly Key[]): boolean => {
    const known = new Set(all);
    return some.every((key) => known.has(key));
  };
  const isAsWide =
    !a.latestWindow ||
    (a.latestWindow.lookbackSeconds ?? 0) >= (b.latestWindow ? (b.latestWindow.lookbackSeconds ?? 0) : Infinity);
  if (a.onlyIfMissing || (!isAsWide && a.ticks.length + b.ticks.length === 0)) return false;
  const [tick] = b.ticks;
  if (!tick) {
    const events = b.follows.length > 0 ? b.follows : b.needsPresent;
    const isLooser = a.needsPresent.length < b.needsPresent.length && within(a.needsPresent, b.needsPresent);
    return events.length > 0 && isLooser && within(events, a.follows);
  }
  if (b.waitsFor.length === 0) return false;
  // The branch that waits for less runs first, and that uses the tick up.
  const sharesTick = a.ticks.some((each) => tickName(each) === tickName(tick));
  return (
    within(b.waitsFor, a.follows) ||
    (sharesTick && a.waitsFor.length < b.waitsFor.length && within(a.waitsFor, b.waitsFor))
  );
}

type ByKind = { [Kind in Operator["kind"]]: readonly Of<Kind>[] };

const NONE: readonly never[] = [];

function byKind(clause: readonly Operator[]): ByKind {
  const kinds: ByKind = {
    tick: NONE,
    "updated-since-tick": NONE,
    updated: NONE,
    missing: NONE,
    "latest-window": NONE,
    "deps-present": NONE,
    "deps-idle": NONE,
    idle: NONE,
    other: NONE,
    unknown: NONE,
  };
  const lists: Record<Operator["kind"], readonly Operator[]> = kinds;
  for (const operator of clause) lists[operator.kind] = lists[operator.kind].concat(operator);
  return kinds;
}

function depsOf(operators: readonly { readonly deps: readonly Key[] }[], { key: own }: Asset): readonly Key[] {
  return operators.length > 0 ? union(operators.map(({ deps }) => deps)).filter((key) => key !== own) : NONE;
}

function branchOf(clause: readonly Operator[], asset: Asset, span: Span, leftovers: Leftover[]): Branch | undefined {
  const kinds = byKind(clause);
  const { "updated-since-tick": waits, updated: updates, missing, other, idle } = kinds;
  const gate = (name: string, at: Span): void => void leftovers.push({ name, role: "gate", span: at });

  const ticks = concatenated<Tick>([byName(kinds.tick, tickName), byName(waits, tickName)]);
  const tick = ticks[0];
  // A tick that also needs something rare is closer to never than to always.
  const rare = other.filter(({ name }) => RARELY_TRUE.test(name));
  const hasTrigger = rare.length === 0 && (tick !== undefined || updates.length + missing.length > 0);
  for (const each of rare.length > 0 ? rare : other)
    leftovers.push({ name: each.name, role: hasTrigger ? "gate" : "trigger", span: each.span });
  if (!hasTrigger) {
    if (other.length === 0) leftovers.push({ name: "a condition with no event", role: "trigger", span });
    return undefined;
  }

  const isOwnTick = ({ cron, timezone }: Tick): boolean => cron === tick?.cron && timezone === tick.timezone;
  for (const each of ticks) if (!isOwnTick(each)) gate(`the second cron "${each.cron}"`, each.span);
  // Waiting for every dep since the tick implies that one of them has updated.
  if (tick && updates.length > 0 && waits.length === 0) gate("any_deps_updated()", span);
  if (updates.length > 1 && !tick) gate("two tests for updated deps joined by &", span);
  if (tick || updates.length > 0) missing.forEach((each) => gate(each.name, each.span));

  const windows = timePartitionsOf(asset.partitions?.value) ? kinds["latest-window"] : NONE;
  const lookbacks = windows.map(({ lookbackSeconds }) => lookbackSeconds ?? 0);
  return {
    ticks: tick ? [tick] : NONE,
    follows: tick ? NONE : depsOf(updates, asset),
    whenMissing: !tick && updates.length === 0,
    onlyIfMissing: missing.length > 0,
    waitsFor: depsOf(waits, asset),
    needsPresent: depsOf(kinds["deps-present"], asset),
    latestWindow: lookbacks.length > 0 ? { lookbackSeconds: Math.min(...lookbacks) || undefined } : undefined,
    ignoresJointRuns: updates.every((update) => update.ignoresJointRuns),
    notWhileDepsRun: kinds["deps-idle"].length > 0,
    notWhileRunning: idle[0]?.span,
    dropsTicks: idle.length > 0 && kinds.tick.some((each) => !each.survivesRuns),
  };
}

/** Branches share a DAG when one timetable and one set of guards serve them all. */
function mergeName(branch: Branch, asset: Asset): string {
  const [tick] = branch.ticks;
  if (branch.onlyIfMissing && !branch.whenMissing)
    return JSON.stringify(["4", tick && tickName(tick), branch.waitsFor]);
  if (tick && (branch.waitsFor.length > 0 || asset.partitions)) {
    return JSON.stringify(["1", tickName(tick), branch.waitsFor, branch.latestWindow, branch.needsPresent]);
  }
  if (asset.partitions) return JSON.stringify(["2", branch.latestWindow, branch.needsPresent]);
  return `3 ${tick && tick.timezone !== "UTC" ? tick.timezone : ""}`;
}

function merge(a: Branch, b: Branch): Branch {
  return {
    ...a,
    ticks: byName([...a.ticks, ...b.ticks], tickName),
    follows: union([a.follows, b.follows]),
    whenMissing: a.whenMissing || b.whenMissing,
    onlyIfMissing: a.onlyIfMissing && b.onlyIfMissing,
    needsPresent: union([a.needsPresent, b.needsPresent]),
    latestWindow: a.latestWindow ?? b.latestWindow,
    ignoresJointRuns: a.ignoresJointRuns && b.ignoresJointRuns,
    notWhileDepsRun: a.notWhileDepsRun || b.notWhileDepsRun,
    notWhileRunning: a.notWhileRunning ?? b.notWhileRunning,
    dropsTicks: a.dropsTicks || b.dropsTicks,
  };
}

/** Equal for assets whose conditions would start them at the same moments. */
export function signatureOf({ branches, unknown }: Automation): string {
  const parts = branches.map(({ ticks, notWhileRunning, ...rest }) => [ticks.map(tickName), !!notWhileRunning, rest]);
  return JSON.stringify([parts, unknown?.reason]);
}

/** The DAGs of assets with automation conditions. */
import { concatenated } from "../collections";
import type { Asset, Partitions } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { Span } from "../python/syntax/span";
import { Unknown } from "../python/values";
import { automationOf, combine, signatureOf, type Automation, type Branch } from "./automation";
import { timed, untimed, type Draft, type Entry } from "./draft";
import type { Drafts } from "./drafts";
import { homeOf } from "./granularity";
import { idOfKey, safeId } from "./names";
import { evaluatesConditions } from "./sensors";
import { tasksOf } from "./tasks";
import { scheduleProblem, timingOf } from "./timing";
import { following } from "./wiring";

interface Automated {
  readonly asset: Asset;
  readonly automation: Automation;
  readonly span: Span;
}

type Member = Automated & Pick<Entry, "stopped">;

export function draftConditions(drafts: Drafts): void {
  const { location } = drafts;
  const evaluators = location.sensors.filter((sensor) => evaluatesConditions(sensor) && sensor.running);
  const evaluated = new Set(
    evaluators.flatMap(({ monitoredAssets: keys }) => (keys instanceof Unknown ? [...location.assets.keys()] : keys)),
  );
  const automated = [...location.assets.values()].filter(({ condition }) => condition);
  for (const assets of Map.groupBy(automated, (asset) => asset.computation ?? asset).values()) {
    const stopped = assets.map(({ key }) => !evaluated.has(key));
    drafts.reuse(draftComputation, assets, stopped);
  }
}

/** `stopped` says for each of the assets that no running sensor evaluates its condition. */
function draftComputation(drafts: Drafts, assets: readonly Asset[], stopped: readonly boolean[]): void {
  const members: Member[] = [];
  assets.forEach((asset, index) => {
    if (!asset.condition) return;
    const { value, span } = asset.condition;
    members.push({ asset, span, automation: automationOf(asset, value), stopped: stopped[index] });
  });
  for (const group of groupsOf(members)) {
    const choice = group.map(({ asset }) => drafts.choiceFor("condition", asset.key)).find(Boolean);
    const dags = dagsOf(drafts, group, choice);
    for (const { asset, automation, span, stopped } of group)
      drafts.addEntry({
        subject: { kind: "condition", asset },
        name: asset.key,
        span,
        dags,
        automation,
        choice,
        stopped,
      });
  }
}

/**
 * The assets of a subsettable computation share a DAG only if their conditions hold at the same moments, so that none
 * waits for another's deps. Any other computation runs whole as soon as one of its assets is requested.
 */
function groupsOf(members: readonly Member[]): (readonly Member[])[] {
  const [first] = members;
  if (!first || members.length === 1) return [members];
  if (first.asset.computation?.canSubset)
    return [...Map.groupBy(members, ({ automation }) => signatureOf(automation)).values()];
  const { branches, unknown } = combine(members);
  return [members.map((member) => ({ ...member, automation: { ...member.automation, branches, unknown } }))];
}

function dagsOf(drafts: Drafts, group: readonly Automated[], choice: string | undefined): Draft[] {
  const [leader] = group;
  const computation = leader?.asset.computation;
  if (!leader || !computation) return [];
  const { asset } = leader;
  const { settings } = drafts.around;
  const assets = group.map((member) => member.asset);
  const home = homeOf(assets, settings);
  const isWhole = assets.length > 1 && assets.length === drafts.assetsOf(computation).length;
  const names = [home?.name ?? (isWhole ? safeId(computation.name) : idOfKey(asset.key))];
  const role = asset.kind === "observable" ? "observer" : (home?.role ?? "domain");
  const add = (parts: Partial<Draft>): Draft =>
    drafts.add([...names, `${names[0]}_auto`], { role, tasks: tasksOf(drafts, assets), ...parts });
  return triggersFor(drafts, leader, assets, choice).map(add);
}

/** How each DAG of a condition is started. `assets` are those that read its deps. */
export function triggersFor(
  drafts: Drafts,
  { asset, automation, span }: Automated,
  assets: readonly Asset[],
  choice: string | undefined,
): Partial<Draft>[] {
  const partitions = asset.partitions?.value;
  const byHand = untimed(partitions, drafts.around.version);
  const reason = reasonToStop(automation, asset);
  if (reason) return [{ ...byHand, schedule: { kind: "unfinished", reason, span } }];
  const parts = automation.branches
    .map((branch) => branchParts(drafts, assets, branch, partitions, span, choice))
    .filter((each) => !!each);
  return parts.length > 0 ? parts : [byHand];
}

function reasonToStop({ unknown, branches, leftovers }: Automation, asset: Asset): string | undefined {
  const partitions = asset.partitions?.value;
  if (unknown) return `its condition is not known: ${unknown.reason}`;
  if (partitions?.kind === "unknown") return `its partitions are not known: ${partitions.why.reason}`;
  const ticks = concatenated(branches.map((branch) => branch.ticks));
  const problem = ticks.map(({ cron, timezone }) => scheduleProblem({ crons: [cron], timezone })).find(Boolean);
  if (problem) return problem;
  const hasTrigger = ticks.length > 0 || branches.some(({ follows }) => follows.length > 0);
  if (asset.opaque && !hasTrigger) return "its deps are not known from the source";
  const triggers = leftovers.filter(({ role }) => role === "trigger").map(({ name }) => name);
  return branches.length === 0 && triggers.length > 0
    ? `Airflow has no trigger for ${triggers.join(" or ")}`
    : undefined;
}

/** Undefined for a branch that no event would ever start, such as an unpartitioned asset going missing. */
function branchParts(
  drafts: Drafts,
  assets: readonly Asset[],
  branch: Branch,
  partitions: Partitions | undefined,
  span: Span,
  choice: string | undefined,
): Partial<Draft> | undefined {
  const { around } = drafts;
  const { ticks, waitsFor, needsPresent, whenMissing } = branch;
  const time = timePartitionsOf(partitions);
  const follows = whenMissing && partitions && branch.follows.length === 0 ? needsPresent : branch.follows;
  const [tick] = ticks;
  const schedule = tick && { crons: ticks.map(({ cron }) => cron), timezone: tick.timezone };
  const follow = (mode: "any" | "all", keys: readonly string[], rollsUp: boolean): Partial<Draft> => ({
    ...following({ mode, assets: keys, partitions, condition: { assets, branch }, rollsUp, span }, around.version),
    ...(schedule && mode === "any" && { timing: timingOf(schedule, undefined, around) }),
    maxActiveRuns: 1,
  });

  if (follows.length > 0) return follow("any", follows, choice === "rollup" && around.version >= "3.3");
  if (choice === "asset-or-time" && waitsFor.length > 0) return follow("any", waitsFor, false);
  if (choice === "rollup" && canRollUp(drafts, branch, partitions)) return follow("all", waitsFor, true);

  const appearance = whenMissing && time ? { crons: [time.cron], timezone: time.timezone } : undefined;
  const clock = schedule ?? appearance;
  if (!clock) return undefined;
  const isSerial = branch.notWhileRunning !== undefined || assets[0]?.kind === "observable";
  return {
    ...timed(timingOf(clock, partitions, around), around.version),
    gate: { assets, branch, onTimeout: choice === "fail" ? "fail" : "skip" },
    maxActiveRuns: isSerial ? 1 : undefined,
  };
}

/** Whether the scheduler could do a tick's waiting, by counting the keys of its deps. */
export function canRollUp(
  drafts: Pick<Drafts, "resolve" | "around">,
  { waitsFor, enough }: Branch,
  partitions: Partitions | undefined,
): boolean {
  const isTime = (key: string): boolean => drafts.resolve(key)?.partitions?.value.kind === "time";
  return (
    drafts.around.version >= "3.3" &&
    partitions?.kind === "time" &&
    !enough &&
    waitsFor.length > 0 &&
    waitsFor.every(isTime)
  );
}

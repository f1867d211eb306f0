/** What no job or condition runs goes to a DAG for its group, which is started by hand. */
import { addTo } from "../collections";
import type { Asset, Check, Partitions } from "../dagster/model";
import { samePartitions } from "../dagster/partitions";
import { Float } from "../python/values";
import { untimed, type Draft } from "./draft";
import { checkName, type Drafts } from "./drafts";
import { homeOf } from "./granularity";
import { idOfKey } from "./names";
import { tasksOf } from "./tasks";
import { pollingTimetable } from "./timing";

export function draftUntriggered(drafts: Drafts): void {
  const { location, settings } = drafts;
  const rest: Asset[] = [];
  const observed: Asset[] = [];
  for (const asset of location.assets.values()) {
    if (!asset.computation) continue;
    const isLeft = drafts.producersOf(asset.key).length === 0;
    if (asset.kind !== "observable") {
      if (isLeft) rest.push(asset);
    } else if (isLeft || observedEvery(asset)) observed.push(asset);
  }
  for (const asset of observed) drafts.reuse(draftObserver, asset);

  const homes = new Map<string, Asset[]>();
  for (const assets of Map.groupBy(rest, ({ computation }) => computation).values()) {
    const name = homeOf(assets, settings)?.name ?? assets[0]?.group ?? "";
    for (const asset of assets) addTo(homes, name, asset);
  }
  for (const [name, assets] of homes) drafts.reuse(draftHome, assets, name);

  const unchecked = location.checks.filter((check) => !check.freshness && !drafts.checkers.has(checkName(check)));
  for (const [group, checks] of Map.groupBy(unchecked, (check) => drafts.resolve(check.asset)?.group ?? "default"))
    drafts.reuse(draftChecks, checks, group);
}

function draftHome(drafts: Drafts, assets: readonly Asset[], name: string): void {
  const role = homeOf(assets, drafts.settings)?.role ?? "domain";
  // A run has one key, so each partitions definition needs a DAG of its own.
  for (const { partitions, alike } of byPartitions(assets)) {
    const names = partitions ? [name, `${name}_${idOfKey(alike[0]?.path.at(-1) ?? "")}`] : [name, `${name}_assets`];
    drafts.add(names, { role, tasks: tasksOf(drafts, alike), ...untimed(partitions, drafts.around.version) });
  }
}

function draftChecks(drafts: Drafts, checks: readonly Check[], group: string): void {
  drafts.add([`${group}_checks`], { tasks: tasksOf(drafts, [], checks) });
}

/** The unpartitioned assets first. */
function byPartitions(assets: readonly Asset[]): { partitions?: Partitions; alike: Asset[] }[] {
  const groups: { partitions?: Partitions; alike: Asset[] }[] = [{ alike: [] }];
  for (const [partitions, alike] of Map.groupBy(assets, (asset) => asset.partitions?.value)) {
    const group = groups.find((each) => samePartitions(each.partitions, partitions));
    if (!group) groups.push({ partitions, alike });
    else for (const asset of alike) group.alike.push(asset);
  }
  return groups.filter(({ alike }) => alike.length > 0);
}

/** In minutes. */
function observedEvery({ origin }: Asset): number | undefined {
  const given = origin.arguments.get("auto_observe_interval_minutes")?.value;
  const minutes = given instanceof Float ? given.value : given;
  return typeof minutes === "number" ? minutes : undefined;
}

function draftObserver(drafts: Drafts, asset: Asset): void {
  const siblings = asset.computation ? drafts.assetsOf(asset.computation) : [asset];
  if (siblings[0] !== asset) return;
  const minutes = observedEvery(asset);
  const parts: Partial<Draft> = minutes
    ? { schedule: { kind: "time", timetable: pollingTimetable(minutes * 60) } }
    : untimed(asset.partitions?.value, drafts.around.version);
  drafts.add([idOfKey(asset.key)], { role: "observer", maxActiveRuns: 1, tasks: tasksOf(drafts, siblings), ...parts });
}

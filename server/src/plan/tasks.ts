/** Turns assets and checks into the ordered tasks of one DAG. */
import { addTo, inDependencyOrder } from "../collections";
import type { Asset, Check, Computation, Job, Key } from "../dagster/model";
import { isAnonymous } from "./definitions";
import { soleTask } from "./draft";
import type { Drafts } from "./drafts";
import { freeName, idOfKey, safeId } from "./names";
import type { PlannedTask } from "./types";

interface Unit {
  /** Set once its task is made. */
  id: string | undefined;
  readonly computation: Computation;
  readonly assets: Asset[];
  readonly checks: Check[];
  readonly needs: Set<Unit>;
  readonly fused: Unit[];
}

export function tasksOfJob(drafts: Drafts, job: Job): PlannedTask[] {
  if (job.graph) return soleTask(safeId(job.name), { kind: "op-job", job });
  const assets = job.assets.map((key) => drafts.resolve(key)).filter((asset) => !!asset);
  const tasks = tasksOf(drafts, assets, job.checks);
  if (!job.doubt && (tasks.length > 0 || job.checks.length > 0)) return tasks;
  const name = isAnonymous(job) ? "its target" : `job ${job.name}`;
  const reason = job.doubt
    ? `what ${name} selects is not fully known: ${job.doubt.reason}`
    : `${name} selects no asset that can be seen in the source`;
  const id = freeName(["unknown_selection"], (each) => tasks.some((task) => task.id === each));
  return [...tasks, ...soleTask(id, { kind: "unfinished", reason, span: job.origin.name })];
}

/** Without `checks`, those of the assets. Freshness checks are left to watchdogs. */
export function tasksOf(drafts: Drafts, assets: readonly Asset[], checks?: readonly Check[]): PlannedTask[] {
  const wanted: Check[] = [];
  for (const some of checks ? [checks] : assets.map(({ key }) => drafts.checksOf(key)))
    for (const check of some) if (!check.freshness) wanted.push(check);
  const order = (split: boolean): { ordered: Unit[]; cyclic: boolean } =>
    inDependencyOrder(unitsOf(drafts, assets, wanted, split), (unit) => unit.needs);
  const whole = order(false);
  // Another asset can lie between two of one multi-asset, which Dagster then runs twice.
  const units = fuse(drafts, whole.cyclic ? order(true).ordered : whole.ordered);

  const taken = new Set<string>();
  return units.map((unit) => {
    const after = [...unit.needs].map(({ id }) => id).filter((id) => id !== undefined);
    const id = (unit.id = freeName(namesOf(unit), (name) => taken.has(name)));
    taken.add(id);
    return taskOf(drafts, unit, id, after);
  });
}

function taskOf({ around }: Drafts, unit: Unit, id: string, after: readonly string[]): PlannedTask {
  const { computation, assets, checks, fused } = unit;
  const updated = fused.length > 0 ? [...fused, unit].flatMap((each) => each.assets) : assets;
  const keys = new Set<Key>();
  for (const { key } of updated) keys.add(key);
  const outletCount = keys.size;
  for (const { deps } of updated) for (const { key } of deps) keys.add(key);
  for (const { asset } of checks) keys.add(asset);
  const named = [...keys].map(around.airflowAsset);
  return {
    id,
    work: { kind: "computation", computation, assets, checks, fused: fused.map((each) => each.computation) },
    after,
    inlets: named.slice(outletCount),
    outlets: named.slice(0, outletCount),
  };
}

function unitsOf(drafts: Drafts, assets: readonly Asset[], checks: readonly Check[], split: boolean): Unit[] {
  const units = new Map<Computation | Asset, Unit>();
  const producers = new Map<Key, Unit>();
  const unitFor = (owner: Computation | Asset, computation: Computation): Unit => {
    let unit = units.get(owner);
    if (!unit)
      units.set(owner, (unit = { id: undefined, computation, assets: [], checks: [], needs: new Set(), fused: [] }));
    return unit;
  };
  for (const asset of assets) {
    const { computation } = asset;
    if (!computation || producers.has(asset.key)) continue;
    const unit = unitFor(split && computation.canSubset ? asset : computation, computation);
    const siblings = computation.canSubset ? [] : drafts.assetsOf(computation);
    for (const each of siblings.length > 0 ? siblings : [asset]) {
      unit.assets.push(each);
      producers.set(each.key, unit);
    }
  }

  const blockers = new Map<Key, Unit[]>();
  for (const check of checks) {
    const producer = producers.get(check.asset);
    const unit = producer?.computation === check.computation ? producer : unitFor(check.computation, check.computation);
    unit.checks.push(check);
    if (check.blocking) addTo(blockers, check.asset, unit);
  }
  const all = [...units.values()];
  if (all.length > 1) for (const unit of all) findNeeds(unit, producers, blockers);
  return all;
}

function findNeeds(unit: Unit, producers: ReadonlyMap<Key, Unit>, blockers: ReadonlyMap<Key, Unit[]>): void {
  const { assets, checks, computation, needs } = unit;
  const need = (other: Unit | undefined): void => {
    if (other && other !== unit) needs.add(other);
  };
  for (const { deps } of assets) for (const { key } of deps) need(producers.get(key));
  if (assets.length === 0) for (const key of computation.inputs.values()) need(producers.get(key));
  for (const { asset } of checks) need(producers.get(asset));
  if (blockers.size === 0) return;
  for (const { deps } of assets)
    for (const { key } of deps) if (producers.get(key) !== unit) blockers.get(key)?.forEach(need);
}

/** An asset set to `fused` joins the task of its consumer, where it has exactly one in this DAG. */
function fuse(drafts: Drafts, units: readonly Unit[]): readonly Unit[] {
  const { granularity } = drafts.around.settings;
  if (granularity.size === 0) return units;
  const consumers = new Map<Unit, Unit[]>();
  for (const unit of units) for (const need of unit.needs) addTo(consumers, need, unit);
  return units.filter((unit) => {
    const [consumer, ...others] = consumers.get(unit) ?? [];
    const isAsked = unit.assets.length > 0 && unit.assets.every(({ key }) => granularity.get(key) === "fused");
    if (!isAsked || !consumer || others.length > 0 || consumer.assets.length === 0 || unit.checks.length > 0)
      return true;
    consumer.fused.push(...unit.fused, unit);
    consumer.needs.delete(unit);
    for (const need of unit.needs) consumer.needs.add(need);
    return false;
  });
}

/** The shortest name first. */
function namesOf({ assets, checks, computation }: Unit): string[] {
  const [asset] = assets;
  const [check] = checks;
  if (asset && computation.outputs.size <= 1 && assets.length === 1)
    return [safeId(asset.path.at(-1) ?? ""), idOfKey(asset.key)];
  if (!asset && check && checks.length === 1) return [safeId(check.name), idOfKey(`${check.asset}/${check.name}`)];
  return [safeId(computation.name)];
}

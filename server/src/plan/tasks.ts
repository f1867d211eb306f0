/** Turns assets and checks into the ordered tasks of one DAG. */
import { addTo, inDependencyOrder } from "../collections";
import type { Asset, Check, Computation, Job, Key } from "../dagster/model";
import { isAnonymous } from "./definitions";
import { soleTask, type Drafts } from "./drafts";
import { freeName, idOfKey, safeId } from "./names";
import type { PlannedTask } from "./types";

interface Unit {
  readonly computation: Computation;
  readonly assets: Asset[];
  readonly checks: Check[];
  readonly needs: Set<Unit>;
  readonly fused: Unit[];
}

export function tasksOfJob(drafts: Drafts, job: Job): PlannedTask[] {
  if (job.graph) return soleTask(safeId(job.name), { kind: "op-job", job });
  const assets = job.assets.flatMap((key) => drafts.resolve(key) ?? []);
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
  const wanted = (checks ?? assets.flatMap(({ key }) => drafts.checksOf.get(key) ?? [])).filter(
    (each) => !each.freshness,
  );
  const order = (split: boolean): { ordered: Unit[]; cyclic: boolean } =>
    inDependencyOrder(unitsOf(drafts, assets, wanted, split), (unit) => unit.needs);
  const whole = order(false);
  // Another asset can lie between two of one multi-asset, which Dagster then runs twice.
  const units = fuse(drafts, whole.cyclic ? order(true).ordered : whole.ordered);

  const { airflowAsset } = drafts.around;
  const ids = new Map<Unit, string>();
  const taken = new Set<string>();
  return units.map((unit) => {
    const after = [...unit.needs].flatMap((need) => ids.get(need) ?? []);
    const id = freeName(namesOf(unit), (name) => taken.has(name));
    taken.add(id);
    ids.set(unit, id);
    const updated = [...unit.fused, unit].flatMap((each) => each.assets);
    const outlets = new Set(updated.map(({ key }) => key));
    const read = new Set([
      ...updated.flatMap(({ deps }) => deps.map(({ key }) => key)),
      ...unit.checks.map((check) => check.asset),
    ]);
    const { computation, checks: evaluated, fused } = unit;
    return {
      id,
      work: {
        kind: "computation",
        computation,
        assets: unit.assets,
        checks: evaluated,
        fused: fused.map((each) => each.computation),
      },
      after,
      inlets: [...read].filter((key) => !outlets.has(key)).map(airflowAsset),
      outlets: [...outlets].map(airflowAsset),
    };
  });
}

function unitsOf(drafts: Drafts, assets: readonly Asset[], checks: readonly Check[], split: boolean): Unit[] {
  const units = new Map<Computation | Asset, Unit>();
  const producers = new Map<Key, Unit>();
  const unitFor = (owner: Computation | Asset, computation: Computation): Unit => {
    const unit = units.get(owner) ?? { computation, assets: [], checks: [], needs: new Set(), fused: [] };
    units.set(owner, unit);
    return unit;
  };
  for (const asset of assets) {
    const { computation } = asset;
    if (!computation || producers.has(asset.key)) continue;
    const unit = unitFor(split && computation.canSubset ? asset : computation, computation);
    for (const each of computation.canSubset ? [asset] : (drafts.assetsOf.get(computation) ?? [asset])) {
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
  for (const unit of units.values()) {
    const deps = unit.assets.flatMap((asset) => asset.deps.map(({ key }) => key));
    const inputs = unit.assets.length === 0 ? [...unit.computation.inputs.values()] : [];
    const read = [...deps, ...inputs, ...unit.checks.map((check) => check.asset)];
    const external = deps.filter((key) => producers.get(key) !== unit);
    const needs = [...read.map((key) => producers.get(key)), ...external.flatMap((key) => blockers.get(key) ?? [])];
    for (const need of needs) if (need && need !== unit) unit.needs.add(need);
  }
  return [...units.values()];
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

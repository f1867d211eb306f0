/** The DAGs of checks and jobs that have an automation condition of their own. */
import type { Asset, Attached, Check, Condition, Job, Key } from "../dagster/model";
import { automationOf, type Automation } from "./automation";
import { triggersFor } from "./conditionDags";
import type { Draft, Entry } from "./draft";
import type { Drafts } from "./drafts";
import { draftJob } from "./jobDags";
import { idOfKey } from "./names";
import { evaluatesConditions } from "./sensors";
import { tasksOf } from "./tasks";

export type OwnTrigger = Pick<Entry, "span" | "dags" | "automation" | "stopped">;

/** Conditions are read as an asset's, so this is an asset with the deps and partitions of the check or job. */
export function standInFor(owner: Check | Job): Asset {
  const { name, origin, condition } = owner;
  const isCheck = "asset" in owner;
  const key = isCheck ? `${owner.asset}:${name}` : name;
  const partitions = isCheck ? undefined : owner.partitions;
  return {
    key,
    path: [key],
    kind: "materializable",
    provider: "python",
    opaque: false,
    group: "default",
    deps: isCheck ? [{ key: owner.asset, span: origin.name }] : [],
    partitions: partitions && { value: partitions, span: origin.name },
    condition,
    freshness: [],
    owners: [],
    tags: new Map(),
    origin,
  };
}

export function draftCheckCondition(drafts: Drafts, check: Check): OwnTrigger | undefined {
  // A check that an asset's own function evaluates cannot run without it.
  if (!check.condition || check.computation.outputs.size > 0) return undefined;
  const asset = standInFor(check);
  const names = [idOfKey(`${check.asset}/${check.name}`)];
  return ownTrigger(drafts, asset, [asset], check.condition, (parts) => [
    drafts.add(names, { tasks: tasksOf(drafts, [], [check]), ...parts }),
  ]);
}

export function draftJobCondition(drafts: Drafts, job: Job): OwnTrigger | undefined {
  if (!job.condition) return undefined;
  const selected = new Set<Key>(job.assets);
  const roots = job.assets
    .flatMap((key) => drafts.resolve(key) ?? [])
    .filter(({ deps }) => !deps.some(({ key }) => selected.has(key)));
  return ownTrigger(drafts, standInFor(job), roots, job.condition, (parts) =>
    draftJob(drafts, job, undefined, parts, `${job.name}_auto`),
  );
}

function ownTrigger(
  drafts: Drafts,
  asset: Asset,
  readers: readonly Asset[],
  { value, span }: Attached<Condition>,
  add: (parts: Partial<Draft>) => Draft[],
): OwnTrigger {
  const automation = withoutOwnEvents(automationOf(asset, value));
  const dags = triggersFor(drafts, { asset, automation, span }, readers, undefined).flatMap(add);
  const stopped = !drafts.location.sensors.some((sensor) => evaluatesConditions(sensor) && sensor.running);
  return { span, dags, automation, stopped };
}

/** Neither a check nor a job has events by which a guard could tell that it is missing. */
function withoutOwnEvents(automation: Automation): Automation {
  const isMissing = ({ name }: { name: string }): boolean => /^(newly_)?missing/.test(name);
  return {
    ...automation,
    branches: automation.branches.map((branch) => ({ ...branch, onlyIfMissing: false })),
    leftovers: automation.leftovers.map((each) =>
      isMissing(each) ? { ...each, name: `the test ${each.name}` } : each,
    ),
  };
}

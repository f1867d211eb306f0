/** Finds the DAGs of the workspace that stand for each planned DAG. */
import { addTo } from "../../collections";
import { translatedNames } from "../../airflow/comments";
import type { AirflowDag } from "../../airflow/model";
import { checksStaleness } from "../../airflow/tasks/gates";
import type { AirflowAsset, PlannedDag, Row } from "../types";
import { assetsOf } from "./behaviour";
import type { Sides } from "./types";

export function plannedOutlets({ tasks }: PlannedDag): AirflowAsset[] {
  return tasks.flatMap(({ outlets }) => outlets);
}

/** The ids of the planned DAGs whose runs a sensor's or schedule's function requests. */
export function requestedBy({ tasks }: PlannedDag): string[] {
  return tasks.flatMap(({ work }) => (work.kind === "requests" ? [...work.targets.values()] : []));
}

function watchedBy({ tasks }: PlannedDag): AirflowAsset[] {
  return tasks.flatMap(({ work }) => (work.kind === "watch" ? [work.watch.asset] : []));
}

function index(dags: readonly PlannedDag[], assetsIn: (dag: PlannedDag) => AirflowAsset[]): Map<string, PlannedDag[]> {
  const byAsset = new Map<string, PlannedDag[]>();
  for (const dag of dags)
    for (const { name, uri } of assetsIn(dag)) for (const key of new Set([name, uri])) addTo(byAsset, key, dag);
  return byAsset;
}

/** A name may be a planned DAG's, a trigger's or a job's, or else an asset's or a check's. */
function byRowName({ plan }: Sides): Map<string, PlannedDag[]> {
  const named = new Map<string, PlannedDag[]>();
  const isSecondary = ({ subject }: Row): boolean => subject.kind === "freshness" || subject.kind === "check";
  for (const { name, dag } of plan.rows.filter((row) => !isSecondary(row))) if (dag) addTo(named, name, dag);
  for (const { name, dag } of plan.rows.filter(isSecondary)) if (dag && !named.has(name)) addTo(named, name, dag);
  for (const dag of plan.dags) named.set(dag.id, [dag]);
  return named;
}

/**
 * A comment comes first, then the DAG's id, then the assets that it updates or watches. Where several planned DAGs
 * update one asset, a DAG goes to those that `fits` it.
 */
export function matchDags(
  sides: Sides,
  fits: (planned: PlannedDag, dag: AirflowDag) => boolean,
): Map<PlannedDag, AirflowDag[]> {
  const { plan, airflow } = sides;
  const matches = new Map<PlannedDag, AirflowDag[]>();
  const [comments, named] = [translatedNames(airflow.dags), byRowName(sides)];
  const ids = new Map(plan.dags.map((dag) => [dag.id, dag]));
  const [producers, watchers] = [index(plan.dags, plannedOutlets), index(plan.dags, watchedBy)];
  const claimed = new Set<PlannedDag>();
  const own = new Map(
    airflow.dags.map((dag) => {
      const byId = ids.get(dag.id);
      const planned = comments.get(dag)?.flatMap((name) => named.get(name) ?? []) ?? (byId ? [byId] : []);
      for (const each of planned) claimed.add(each);
      return [dag, planned];
    }),
  );

  for (const [dag, byName] of own) {
    const chosen = new Set(byName);
    const consider = (byAsset: Map<string, PlannedDag[]>, { name, uri }: AirflowAsset, all: boolean): void => {
      const candidates = byAsset.get(uri) ?? byAsset.get(name) ?? [];
      if (candidates.some((each) => chosen.has(each))) return;
      const free = candidates.filter((each) => !claimed.has(each));
      // A named DAG that updates what another one stands for has a stray outlet; an unnamed one is a second producer.
      const open = free.length > 0 || byName.length > 0 ? free : candidates;
      const fitting = open.length > 1 && !all ? open.filter((each) => fits(each, dag)) : open;
      for (const each of fitting.length > 0 ? fitting : open.slice(0, 1)) chosen.add(each);
    };
    for (const task of dag.tasks) {
      for (const asset of assetsOf(airflow, task.outlets)) consider(producers, asset, false);
      if (watchers.size === 0 || task.inlets.length === 0 || !checksStaleness(task)) continue;
      for (const asset of assetsOf(airflow, task.inlets)) consider(watchers, asset, true);
    }
    const byTriggerName = chosen.size === 0 ? named.get(dag.id)?.filter((each) => !claimed.has(each)) : undefined;
    for (const planned of new Set(byTriggerName ?? chosen)) addTo(matches, planned, dag);
  }
  for (const requester of plan.dags) {
    const [target, other] = requestedBy(requester).flatMap((id) => ids.get(id) ?? []);
    if (target && !other && target !== requester) joinRequester(matches, requester, target);
  }
  return matches;
}

/** One scheduled DAG may both decide on a run and do it, where the plan has a DAG for each. */
function joinRequester(matches: Map<PlannedDag, AirflowDag[]>, requester: PlannedDag, target: PlannedDag): void {
  if (target.schedule.kind !== "manual" || matches.has(requester) === matches.has(target)) return;
  for (const dag of matches.get(requester) ?? []) if (dag.id === target.id) addTo(matches, target, dag);
  if (matches.has(requester)) return;
  for (const dag of matches.get(target) ?? []) if (dag.schedule.kind !== "manual") addTo(matches, requester, dag);
}

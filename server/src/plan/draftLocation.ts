/** Drafts every DAG and row of one code location. */
import { addTo, groupBy } from "../collections";
import type { Asset, Check, Key, Partitions } from "../dagster/model";
import { samePartitions } from "../dagster/partitions";
import { Float } from "../python/values";
import { draftConditions } from "./conditionDags";
import { isAnonymous } from "./definitions";
import { untimed, type Draft, type Drafts } from "./drafts";
import { homeOf } from "./granularity";
import { JobDags } from "./jobDags";
import { idOfKey } from "./names";
import { draftCheckCondition, draftJobCondition } from "./ownConditions";
import { draftSchedule, needsLauncher } from "./schedules";
import {
  attachToRuns,
  formOf,
  isFreshnessSensor,
  sensorDags,
  sensorEntry,
  watchedBy,
  type SensorForm,
} from "./sensors";
import { tasksOf } from "./tasks";
import { pollingTimetable } from "./timing";
import { draftWatchdogs } from "./watchdogs";

export interface DraftedLocation {
  readonly drafts: Drafts;
  /** The DAGs that update each asset. */
  readonly producers: ReadonlyMap<Key, readonly Draft[]>;
}

export function draftLocation(drafts: Drafts): DraftedLocation {
  const { location, entries } = drafts;
  const jobDags = new JobDags(drafts);
  const forms = groupBy(location.sensors, (sensor) =>
    formOf(sensor, location, drafts.choiceFor("sensor", sensor.name)),
  );
  const schedules = groupBy(location.schedules, (schedule) => needsLauncher(schedule, drafts));
  const draftSensors = (...wanted: SensorForm[]): void => {
    for (const form of wanted) {
      for (const sensor of forms.get(form) ?? [])
        entries.push(sensorEntry(drafts, sensor, sensorDags(drafts, jobDags, sensor, form)));
    }
  };

  // Triggers that Airflow can express come first, so that their DAGs get the jobs' names.
  for (const schedule of schedules.get(false) ?? []) entries.push(draftSchedule(drafts, jobDags, schedule));
  draftSensors("cron", "assets", "watcher");
  const ofJobs = new Map(location.jobs.map((job) => [job, draftJobCondition(drafts, jobDags, job)]));
  for (const schedule of schedules.get(true) ?? []) entries.push(draftSchedule(drafts, jobDags, schedule));
  draftSensors("assets-with-logic", "polling");
  for (const job of location.jobs)
    if (jobDags.of(job).length === 0 && !isAnonymous(job)) jobDags.forRequests(job, false);
  draftConditions(drafts);
  const ofChecks = new Map(location.checks.map((check) => [check, draftCheckCondition(drafts, check)]));
  draftUntriggered(drafts);
  for (const sensor of forms.get("callback") ?? [])
    entries.push(sensorEntry(drafts, sensor, attachToRuns(drafts, jobDags, sensor)));

  const watchdogs = draftWatchdogs(drafts);
  const watching = (checks: readonly Check[]): Draft[] => [
    ...new Set(checks.flatMap((check) => (check.freshness && watchdogs.get(check.asset)) || [])),
  ];
  for (const sensor of forms.get("none") ?? []) {
    const watched = isFreshnessSensor(sensor) ? watchedBy(sensor, location) : [];
    entries.push(
      sensorEntry(
        drafts,
        sensor,
        watched.flatMap((key) => watchdogs.get(key) ?? []),
      ),
    );
  }
  entries.forEach((entry, index) => {
    const job = entry.subject.kind === "schedule" ? entry.subject.schedule.job : undefined;
    if (entry.dags.length === 0 && job && "checks" in job) entries[index] = { ...entry, dags: watching(job.checks) };
  });

  const { producers, checkers } = indexWork(drafts.dags);
  for (const asset of location.assets.values()) {
    const dags = producers.get(asset.key) ?? [];
    entries.push({ subject: { kind: "asset", asset }, name: asset.key, span: asset.origin.name, dags });
  }
  for (const check of location.checks) {
    const name = checkName(check);
    const dags = checkers.get(name) ?? watching([check]);
    entries.push({ subject: { kind: "check", check }, name, span: check.origin.name, dags, ...ofChecks.get(check) });
  }
  for (const job of location.jobs.filter((each) => !isAnonymous(each))) {
    const dags = jobDags.of(job).length > 0 ? jobDags.of(job) : watching(job.checks);
    entries.push({ subject: { kind: "job", job }, name: job.name, span: job.origin.name, dags, ...ofJobs.get(job) });
  }
  return { drafts, producers };
}

function checkName({ asset, name }: Check): string {
  return `${asset}:${name}`;
}

/** A DAG with a trigger comes before one that only runs by hand. */
function indexWork(dags: readonly Draft[]): { producers: Map<Key, Draft[]>; checkers: Map<string, Draft[]> } {
  const producers = new Map<Key, Draft[]>();
  const checkers = new Map<string, Draft[]>();
  const isTriggered = ({ follow, timing, trigger }: Draft): boolean => !!(follow ?? timing ?? trigger);
  for (const dag of [...dags.filter(isTriggered), ...dags.filter((each) => !isTriggered(each))]) {
    for (const { work } of dag.tasks) {
      if (work.kind !== "computation") continue;
      for (const { key } of work.assets) addTo(producers, key, dag);
      for (const fused of work.fused) for (const key of fused.outputs.values()) addTo(producers, key, dag);
      for (const check of work.checks) addTo(checkers, checkName(check), dag);
    }
  }
  return { producers, checkers };
}

/** What no job or condition runs goes to a DAG for its group, which is started by hand. */
function draftUntriggered(drafts: Drafts): void {
  const { location, around } = drafts;
  const { producers } = indexWork(drafts.dags);
  const rest = [...location.assets.values()].filter(
    (asset) => asset.computation && (!producers.has(asset.key) || observedEvery(asset)),
  );
  const kinds = groupBy(rest, ({ kind }) => kind === "observable");
  for (const asset of kinds.get(true) ?? []) draftObserver(drafts, asset);

  const computations = groupBy(kinds.get(false) ?? [], ({ computation }) => computation);
  const homes = groupBy(
    computations.values(),
    (assets) => homeOf(assets, around.settings)?.name ?? assets[0]?.group ?? "",
  );
  for (const [name, members] of homes) {
    const assets = members.flat();
    const role = homeOf(assets, around.settings)?.role ?? "domain";
    // A run has one key, so each partitions definition needs a DAG of its own.
    for (const { partitions, alike } of byPartitions(assets)) {
      const names = partitions ? [name, `${name}_${idOfKey(alike[0]?.path.at(-1) ?? "")}`] : [name, `${name}_assets`];
      drafts.add(names, { role, tasks: tasksOf(drafts, alike), ...untimed(partitions, around.version) });
    }
  }

  const covered = indexWork(drafts.dags).checkers;
  const unchecked = location.checks.filter((check) => !check.freshness && !covered.has(checkName(check)));
  for (const [group, checks] of groupBy(unchecked, (check) => drafts.resolve(check.asset)?.group ?? "default")) {
    drafts.add([`${group}_checks`], { tasks: tasksOf(drafts, [], checks) });
  }
}

/** The unpartitioned assets first. */
function byPartitions(assets: readonly Asset[]): { partitions?: Partitions; alike: Asset[] }[] {
  const groups: { partitions?: Partitions; alike: Asset[] }[] = [{ alike: [] }];
  for (const [partitions, alike] of groupBy(assets, (asset) => asset.partitions?.value)) {
    const group = groups.find((each) => each.partitions === partitions || samePartitions(each.partitions, partitions));
    if (group) group.alike = group.alike.concat(alike);
    else groups.push({ partitions, alike });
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
  const minutes = observedEvery(asset);
  const parts: Partial<Draft> = minutes
    ? { schedule: { kind: "time", timetable: pollingTimetable(minutes * 60) } }
    : untimed(asset.partitions?.value, drafts.around.version);
  const siblings = drafts.assetsOf.get(asset.computation) ?? [asset];
  if (siblings[0] === asset)
    drafts.add([idOfKey(asset.key)], {
      role: "observer",
      maxActiveRuns: 1,
      tasks: tasksOf(drafts, siblings),
      ...parts,
    });
}

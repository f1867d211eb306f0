/** Drafts every DAG of one code location, and every row but those of its assets. */
import type { Check, Job } from "../dagster/model";
import { draftConditions } from "./conditionDags";
import { isAnonymous } from "./definitions";
import type { Draft, Entry } from "./draft";
import { checkName, type Drafts } from "./drafts";
import { dagForRequests } from "./jobDags";
import { draftCheckCondition, draftJobCondition, type OwnTrigger } from "./ownConditions";
import { draftSchedule, needsLauncher } from "./schedules";
import { attachToRuns, draftSensor, formOf, isFreshnessSensor, sensorEntry, watchedBy } from "./sensors";
import type { SensorForm } from "./sensors";
import { draftUntriggered } from "./untriggered";
import { draftWatchdogs } from "./watchdogs";

export function draftLocation(drafts: Drafts): void {
  const { location, entries } = drafts;
  const forms = Map.groupBy(location.sensors, (sensor) =>
    formOf(sensor, location, drafts.choiceFor("sensor", sensor.name)),
  );
  const schedules = Map.groupBy(location.schedules, (schedule) => needsLauncher(schedule, location));
  const draftSchedules = (withLauncher: boolean): void => {
    for (const each of schedules.get(withLauncher) ?? []) entries.push(drafts.reuse(draftSchedule, each, withLauncher));
  };
  const draftSensors = (...wanted: SensorForm[]): void => {
    for (const form of wanted)
      for (const sensor of forms.get(form) ?? []) entries.push(drafts.reuse(draftSensor, sensor, form));
  };

  // Triggers that Airflow can express come first, so that their DAGs get the jobs' names.
  const ownTriggers = new Map<Job | Check, OwnTrigger | undefined>();
  const namedJobs = location.jobs.filter((job) => !isAnonymous(job));
  draftSchedules(false);
  draftSensors("cron", "assets", "watcher");
  for (const job of location.jobs) if (job.condition) ownTriggers.set(job, draftJobCondition(drafts, job));
  draftSchedules(true);
  draftSensors("assets-with-logic", "polling");
  for (const job of namedJobs) if (drafts.dagsOf(job).length === 0) drafts.reuse(dagForRequests, job, false);
  draftConditions(drafts);
  for (const check of location.checks) if (check.condition) ownTriggers.set(check, draftCheckCondition(drafts, check));
  draftUntriggered(drafts);
  for (const sensor of forms.get("callback") ?? [])
    entries.push(sensorEntry(drafts, sensor, attachToRuns(drafts, sensor)));

  const watchdogs = draftWatchdogs(drafts);
  const watching = (checks: readonly Check[]): Draft[] => [
    ...new Set(checks.flatMap((check) => (check.freshness && watchdogs.get(check.asset)) || [])),
  ];
  for (const sensor of forms.get("none") ?? []) {
    const watched = isFreshnessSensor(sensor) ? watchedBy(sensor, location) : [];
    const dags = watched.flatMap((key) => watchdogs.get(key) ?? []);
    entries.push(sensorEntry(drafts, sensor, dags));
  }
  entries.forEach((entry, index) => {
    const job = entry.dags.length === 0 && entry.subject.kind === "schedule" ? entry.subject.schedule.job : undefined;
    if (job && "checks" in job) entries[index] = { ...entry, dags: watching(job.checks) };
  });

  for (const check of location.checks) {
    const dags = drafts.checkers.get(checkName(check)) ?? watching([check]);
    entries.push(drafts.reuse(checkEntry, check, dags, ownTriggers.get(check)));
  }
  for (const job of namedJobs) {
    const dags = drafts.dagsOf(job);
    entries.push(drafts.reuse(jobEntry, job, dags.length > 0 ? dags : watching(job.checks), ownTriggers.get(job)));
  }
}

function checkEntry(_: Drafts, check: Check, dags: readonly Draft[], trigger?: OwnTrigger): Entry {
  return { subject: { kind: "check", check }, name: checkName(check), span: check.origin.name, dags, ...trigger };
}

function jobEntry(_: Drafts, job: Job, dags: readonly Draft[], trigger?: OwnTrigger): Entry {
  return { subject: { kind: "job", job }, name: job.name, span: job.origin.name, dags, ...trigger };
}

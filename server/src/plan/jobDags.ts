/** The DAGs of jobs: one for each trigger that Airflow can express, and one for runs that are requested. */
import type { Job, Schedule, Sensor } from "../dagster/model";
import { Unknown } from "../python/values";
import { isAnonymous } from "./definitions";
import { soleTask, untimed, type Draft } from "./draft";
import type { Drafts } from "./drafts";
import { splitByGranularity } from "./granularity";
import { tasksOfJob } from "./tasks";

/** The job's first DAG takes its name. Returns none for a job of freshness checks, which watchdogs take over. */
export function draftJob(
  drafts: Drafts,
  job: Job | Unknown,
  trigger: Schedule | Sensor | undefined,
  parts: Partial<Draft>,
  otherName = trigger?.name,
): Draft[] {
  if (job instanceof Unknown) {
    const work = { kind: "unfinished", reason: `its job is not known: ${job.reason}`, span: job.span } as const;
    return [drafts.add([trigger?.name ?? "job"], { tasks: soleTask("unknown_job", work), trigger, ...parts })];
  }
  const tasks = tasksOfJob(drafts, job);
  if (tasks.length === 0) return [];
  const names = isAnonymous(job) ? [] : [job.name];
  const other = otherName ?? `${job.name.replace(/^__anonymous_asset_job_/, "")}__requested`;
  return splitByGranularity(drafts, [...names, other], { tasks, job, trigger, ...parts });
}

/** The DAG to start for a run request. With `singly`, requests name a partition key. */
export function dagForRequests(drafts: Drafts, job: Job, singly: boolean): Draft | undefined {
  // A DAG has one switch, so it can serve requests only if its own schedule is on too, and adds nothing to a run.
  const isReusable = ({ schedule, trigger }: Draft): boolean =>
    schedule.kind === "time" && !job.partitions && !!trigger?.running && !("runConfig" in trigger && trigger.runConfig);
  const dags = drafts.dagsOf(job);
  const parts = { ...untimed(job.partitions, drafts.around.version, singly), servesRequests: true };
  return (
    dags.find(({ servesRequests }) => servesRequests) ??
    dags.find(isReusable) ??
    draftJob(drafts, job, undefined, parts)[0]
  );
}

/** The work of a task that runs a trigger's function, and the DAGs that it starts. */
export function draftRequests(
  drafts: Drafts,
  trigger: Schedule | Sensor,
  jobs: readonly Job[],
): { tasks: Draft["tasks"]; started: Draft[] } {
  const targets = new Map<string, string>();
  const started: Draft[] = [];
  for (const job of jobs) {
    const dag = dagForRequests(drafts, job, true);
    if (!dag) continue;
    targets.set(job.name, dag.id);
    started.push(dag);
  }
  return { tasks: soleTask("request_runs", { kind: "requests", trigger, targets }), started };
}

/** The DAGs of jobs: one for each trigger that Airflow can express, and one for runs that are requested. */
import { addTo } from "../collections";
import type { Job, Schedule, Sensor } from "../dagster/model";
import { Unknown } from "../python/values";
import { isAnonymous } from "./definitions";
import { soleTask, untimed, type Draft, type Drafts } from "./drafts";
import { splitByGranularity } from "./granularity";
import { tasksOfJob } from "./tasks";

export class JobDags {
  private readonly byJob = new Map<string, Draft[]>();
  private readonly requested = new Map<string, Draft>();

  constructor(private readonly drafts: Drafts) {}

  of(job: Job): readonly Draft[] {
    return this.byJob.get(job.name) ?? [];
  }

  /** The job's first DAG takes its name. Returns none for a job of freshness checks, which watchdogs take over. */
  add(
    job: Job | Unknown,
    trigger: Schedule | Sensor | undefined,
    parts: Partial<Draft>,
    otherName = trigger?.name,
  ): Draft[] {
    if (job instanceof Unknown) {
      const work = { kind: "unfinished", reason: `its job is not known: ${job.reason}`, span: job.span } as const;
      return [this.drafts.add([trigger?.name ?? "job"], { tasks: soleTask("unknown_job", work), trigger, ...parts })];
    }
    const tasks = tasksOfJob(this.drafts, job);
    if (tasks.length === 0) return [];
    const names = isAnonymous(job) ? [] : [job.name];
    const other =
      otherName ?? `${isAnonymous(job) ? job.name.replace(/^__anonymous_asset_job_/, "") : job.name}__requested`;
    const dags = splitByGranularity(this.drafts, [...names, other], { tasks, job, trigger, ...parts });
    for (const dag of dags) addTo(this.byJob, job.name, dag);
    return dags;
  }

  /** The DAG to start for a run request. With `singly`, requests name a partition key. */
  forRequests(job: Job, singly: boolean): Draft | undefined {
    // A DAG has one switch, so it can serve requests only if its own schedule is on too, and adds nothing to a run.
    const isReusable = ({ schedule, trigger }: Draft): boolean =>
      schedule.kind === "time" &&
      !job.partitions &&
      !!trigger?.running &&
      !("runConfig" in trigger && trigger.runConfig);
    const dag =
      this.requested.get(job.name) ??
      this.of(job).find(isReusable) ??
      this.add(job, undefined, untimed(job.partitions, this.drafts.around.version, singly))[0];
    if (dag) this.requested.set(job.name, dag);
    return dag;
  }

  /** The work of a task that runs a trigger's function, and the DAGs that it starts. */
  requestsOf(trigger: Schedule | Sensor, jobs: readonly Job[]): { tasks: Draft["tasks"]; started: Draft[] } {
    const targets = new Map<string, string>();
    const started: Draft[] = [];
    for (const job of jobs) {
      const dag = this.forRequests(job, true);
      if (!dag) continue;
      targets.set(job.name, dag.id);
      started.push(dag);
    }
    return { tasks: soleTask("request_runs", { kind: "requests", trigger, targets }), started };
  }
}

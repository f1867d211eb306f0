import { scheduleRequestsOf } from "../dagster/bodies/sensor";
import type { CodeLocation, Schedule } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import { Unknown } from "../python/values";
import { DAY, floorTo } from "../zones";
import { timed, untimed, type Draft, type Entry } from "./draft";
import type { Drafts } from "./drafts";
import { draftJob, draftRequests } from "./jobDags";
import { scheduleProblem, timingOf } from "./timing";

/** Whether each tick must run the schedule's own code to know what to start. */
export function needsLauncher(schedule: Schedule, location: CodeLocation): boolean {
  if (schedule.shouldExecute) return true;
  const requests = scheduleRequestsOf(schedule, location);
  if (!requests) return false;
  const { any, runKey: _runKey, ...doings } = requests;
  return !any || Object.values(doings).some(Boolean);
}

export function draftSchedule(drafts: Drafts, schedule: Schedule, withLauncher: boolean): Entry {
  const { job, name, origin } = schedule;
  const { settings, now } = drafts.around;
  const choice = drafts.choiceFor("schedule", name);
  const entry = {
    subject: { kind: "schedule", schedule },
    name,
    span: origin.name,
    stopped: !schedule.running,
    choice,
  } as const;

  if (withLauncher && !(job instanceof Unknown)) {
    const { tasks, started } = draftRequests(drafts, schedule, [job]);
    const parts = { role: "launcher", trigger: schedule, tasks, ...ticksOf(drafts, schedule, false) } as const;
    return { ...entry, dags: [drafts.add([name], parts), ...started] };
  }
  const isPartitioned = !(job instanceof Unknown) && job.partitions !== undefined;
  const keyless = isPartitioned && schedule.form !== "partitioned";
  const parts = ticksOf(drafts, schedule, schedule.form === "partitioned" || (keyless && choice === "keyed"));
  if (choice === "catchup" && parts.timing?.partitions) parts.catchupFrom = settings.cutover ?? floorTo(now, DAY);
  return { ...entry, keyless, dags: draftJob(drafts, job, schedule, parts) };
}

function ticksOf(drafts: Drafts, schedule: Schedule, selectsKeys: boolean): Partial<Draft> {
  const { crons, timezone, job, origin } = schedule;
  const { around } = drafts;
  const partitions = selectsKeys && !(job instanceof Unknown) ? job.partitions : undefined;
  const unfinished = (reason: string): Partial<Draft> => ({
    ...untimed(partitions, around.version),
    schedule: { kind: "unfinished", reason, span: origin.name },
  });
  if (crons instanceof Unknown) return unfinished(`its cron is not known: ${crons.reason}`);
  if (timezone instanceof Unknown) return unfinished(`its time zone is not known: ${timezone.reason}`);
  if (partitions?.kind === "unknown") return unfinished(`its partitions are not known: ${partitions.why.reason}`);
  if (selectsKeys && !partitions) return unfinished("its job's partitions are not known");
  const problem = scheduleProblem({ crons, timezone });
  if (problem) return unfinished(problem);

  const skipsExcluded =
    !(job instanceof Unknown) &&
    job.partitionsGiven &&
    !!partitions &&
    !!timePartitionsOf(partitions)?.exclusions.length;
  return timed(timingOf({ crons, timezone }, partitions, around, skipsExcluded || undefined), around.version);
}

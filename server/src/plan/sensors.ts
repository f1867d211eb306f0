import { addTo } from "../collections";
import { sensorBodyOf } from "../dagster/bodies/sensor";
import type { SensorBody } from "../dagster/bodies/types";
import type { CodeLocation, Job, Key, Sensor } from "../dagster/model";
import { Unknown } from "../python/values";
import { dependOnBody } from "./bodies";
import { soleTask, timed, type Attachment, type Draft, type Entry } from "./draft";
import type { Drafts } from "./drafts";
import { draftJob, draftRequests } from "./jobDags";
import { pollingTimetable, scheduleProblem, timingOf } from "./timing";
import { following } from "./wiring";

/** How a sensor is translated. */
export type SensorForm =
  /** It only evaluates conditions or freshness checks, which have DAGs of their own. */
  "none" | "callback" | "cron" | "assets" | "assets-with-logic" | "watcher" | "polling";

export function isFreshnessSensor({ origin, type }: Sensor): boolean {
  return origin.api === "build_sensor_for_freshness_checks" || type === "FRESHNESS_POLICY";
}

/** The assets whose freshness it watches: all that have any, if its selection is not known. */
export function watchedBy({ monitoredAssets }: Sensor, { assets }: CodeLocation): readonly Key[] {
  if (!(monitoredAssets instanceof Unknown) && monitoredAssets.length > 0) return monitoredAssets;
  return [...assets.values()].filter(({ freshness }) => freshness.length > 0).map(({ key }) => key);
}

export function evaluatesConditions({ type }: Sensor): boolean {
  return type === "AUTOMATION" || type === "AUTO_MATERIALIZE";
}

/** The one job of a sensor whose requests say no more than "run it". */
function plainTarget({ jobs }: Sensor, { requests }: SensorBody): Job | undefined {
  const { any, config, assetSelection, addsPartitions } = requests;
  return any && jobs.length === 1 && !config && !assetSelection && !addsPartitions ? jobs[0] : undefined;
}

/** The forms that would be honest, with the default first. */
export function formsOf(sensor: Sensor, location: CodeLocation): [SensorForm, ...SensorForm[]] {
  if (evaluatesConditions(sensor) || isFreshnessSensor(sensor)) return ["none"];
  if (sensor.type === "RUN_STATUS") return ["callback"];
  const body = sensorBodyOf(sensor, location);
  if (!body) return ["polling"];
  const { source, requests } = body;
  const isPlain = plainTarget(sensor, body) !== undefined;
  const isBare = isPlain && !requests.partitionKey && !requests.tags;
  if (source.kind === "assets") return [isPlain && !source.logic ? "assets" : "assets-with-logic"];
  if (source.kind === "clock" && source.cron && isBare) {
    if (!scheduleProblem({ crons: [source.cron], timezone: source.timezone ?? "UTC" })) return ["cron", "polling"];
  }
  if (source.kind !== "queue" || !source.watchable || sensor.jobs.length !== 1) return ["polling"];
  // A watcher takes the message off the queue, so the sensor's code could no longer make config or keys from it.
  const isAddressed = source.queue === "pubsub" ? source.address?.startsWith("projects/") : source.address;
  return isBare && isAddressed && !source.filters ? ["watcher", "polling"] : ["polling", "watcher"];
}

export function formOf(sensor: Sensor, location: CodeLocation, choice: string | undefined): SensorForm {
  const forms = formsOf(sensor, location);
  return forms.find((form) => form === choice) ?? forms[0];
}

export function sensorEntry(drafts: Drafts, sensor: Sensor, dags: readonly Draft[]): Entry {
  const { name, origin, running } = sensor;
  const choice = drafts.choiceFor("sensor", name);
  return { subject: { kind: "sensor", sensor }, name, span: origin.name, stopped: !running, choice, dags };
}

export function draftSensor(drafts: Drafts, sensor: Sensor, form: SensorForm): Entry {
  dependOnBody(drafts, sensor);
  return sensorEntry(drafts, sensor, sensorDags(drafts, sensor, form));
}

function sensorDags(drafts: Drafts, sensor: Sensor, form: SensorForm): Draft[] {
  const { location, around } = drafts;
  const body = sensorBodyOf(sensor, location);
  const source = body?.source;
  const [job] = sensor.jobs;
  const span = sensor.origin.name;

  if (job && form === "cron" && source?.kind === "clock" && source.cron) {
    const timing = timingOf({ crons: [source.cron], timezone: source.timezone ?? "UTC" }, undefined, around);
    return draftJob(drafts, job, sensor, timed(timing, around.version));
  }
  if (job && form === "watcher" && source?.kind === "queue") {
    return draftJob(drafts, job, sensor, { schedule: { kind: "queue", queue: source.queue, address: source.address } });
  }
  if (job && form === "assets" && source?.kind === "assets") {
    const partitions = body?.requests.partitionKey && job.partitions;
    return draftJob(
      drafts,
      job,
      sensor,
      following({ mode: source.mode, assets: source.assets, partitions, span }, around.version),
    );
  }

  const { tasks, started } = draftRequests(drafts, sensor, sensor.jobs);
  const unknown = (reason: string): Draft["tasks"] => soleTask("request_runs", { kind: "unfinished", reason, span });
  const { monitoredAssets } = sensor;
  const parts: Partial<Draft> =
    source?.kind === "assets"
      ? { role: "launcher", ...following({ mode: source.mode, assets: source.assets, span }, around.version) }
      : { role: "polling", schedule: { kind: "time", timetable: pollingTimetable(sensor.intervalSeconds) } };
  if (monitoredAssets instanceof Unknown && sensor.type !== "STANDARD") {
    parts.schedule = {
      kind: "unfinished",
      reason: `the assets that it follows are not known: ${monitoredAssets.reason}`,
      span,
    };
  }
  const work = sensor.fn
    ? tasks
    : unknown(`the function of sensor ${sensor.name} is not a plain function of the project`);
  return [drafts.add([sensor.name], { ...parts, trigger: sensor, maxActiveRuns: 1, tasks: work }), ...started];
}

/** Hangs a run status sensor on the DAGs whose runs it watches, once all of those exist. */
export function attachToRuns(drafts: Drafts, sensor: Sensor): Draft[] {
  const watchedJobs = sensor.monitoredRuns?.jobs && new Set(sensor.monitoredRuns.jobs);
  const requested = new Set(sensor.jobs.map(({ name }) => name));
  const { attachment, started } = drafts.reuse(draftAttachment, sensor);
  const watched = drafts.dags.filter(({ job, role }) => {
    if (watchedJobs) return job !== undefined && watchedJobs.has(job.name);
    return (role === "domain" || role === "standalone") && !(attachment.tasks && job && requested.has(job.name));
  });
  for (const dag of watched) addTo(drafts.attachments, dag, attachment);
  return [...new Set([...watched, ...started])];
}

function draftAttachment(drafts: Drafts, sensor: Sensor): { attachment: Attachment; started: Draft[] } {
  const { tasks, started } = draftRequests(drafts, sensor, sensor.jobs);
  const startsRuns = started.length > 0 && sensor.monitoredRuns?.status === "SUCCESS";
  return { attachment: { sensor, tasks: startsRuns ? tasks : undefined }, started };
}

/** How sensors, schedule functions and hooks differ once they are DAGs and callbacks. */
import { concatenated } from "../../collections";
import type { QueueKind, SensorBody } from "../../dagster/bodies/types";
import type { Hook, Sensor } from "../../dagster/model";
import { Unknown } from "../../python/values";
import { evaluatesConditions, formOf, type SensorForm } from "../sensors";
import type { Row } from "../types";
import { duration, listOf, quoted } from "../words";
import { policyOwnersOf } from "./assets";
import { placesOf, type Note, type Scene } from "./note";

const QUEUES: Readonly<Record<QueueKind, string>> = {
  sqs: "SQS",
  kafka: "Kafka",
  pubsub: "Pub/Sub",
  "service-bus": "Service Bus",
  "ibm-mq": "IBM MQ",
  redis: "Redis",
};

function sensorOf({
  subject,
  location,
  facts,
}: Row): { sensor: Sensor; form: SensorForm; body?: SensorBody } | undefined {
  if (subject.kind !== "sensor") return undefined;
  return { sensor: subject.sensor, form: formOf(subject.sensor, location, facts.choice), body: facts.sensor };
}

export function clockSensorNotes(row: Row): Note[] {
  const { form, body } = sensorOf(row) ?? {};
  if (body?.source.kind !== "clock") return [];
  const { cron, timezone } = body.source;
  const note = { rule: "sensor-is-schedule", span: row.span } as const;
  if (form !== "cron" || !cron) {
    const advice = cron ? `the cron ${quoted(cron)}` : "a cron";
    return [
      {
        ...note,
        class: "JUDG",
        text: `${row.name} reads only the clock, so ${advice} could replace it. Until then its function runs in a polling DAG.`,
      },
    ];
  }
  const zone = timezone ?? "UTC, if that is the machine's zone";
  const text = `${row.name} reads only the clock, so it becomes a DAG on the cron ${quoted(cron)} in ${zone}.`;
  return [{ ...note, class: timezone ? "MECH" : "JUDG", text }];
}

export function assetSensorNotes(row: Row, scene: Scene): Note[] {
  const { form, body, sensor } = sensorOf(row) ?? {};
  if (body?.source.kind !== "assets") return [];
  const { assets, mode, logic } = body.source;
  const followed = assets.length > 1 ? `${mode} of ${listOf(assets, mode === "any" ? "or" : "and")}` : listOf(assets);
  const note = {
    rule: "sensor-is-asset-schedule",
    span: row.span,
    related: placesOf(assets, scene, "is followed"),
  } as const;
  if (form !== "assets") {
    const reason =
      logic ?? (sensor?.jobs.length === 1 ? "does more than request a run" : "does not have exactly one job");
    const text = `${row.name} follows ${followed}, which an asset schedule can do. It also ${reason}, which has to be rewritten for Airflow's events.`;
    return [{ ...note, class: "REDESIGN", text }];
  }
  return [
    { ...note, class: "MECH", text: `${row.name} only follows ${followed}, so it becomes an asset schedule.` },
    {
      class: "MECH",
      text: `Updates within one interval of ${duration(sensor?.intervalSeconds ?? 30)} made one run in Dagster, and can make one each in Airflow.`,
    },
  ];
}

export function queueSensorNotes(row: Row): Note[] {
  const { form, body } = sensorOf(row) ?? {};
  if (body?.source.kind !== "queue") return [];
  const { queue, address, watchable } = body.source;
  const polls = `${row.name} polls ${QUEUES[queue]}${address ? ` (${address})` : ""}`;
  let text = `${polls}. An AssetWatcher with MessageQueueTrigger starts the job as messages arrive, with no polling; messages close together share a run.`;
  if (!watchable)
    text = `${polls}. An AssetWatcher could replace the polling if the messages were published on a channel.`;
  else if (form !== "watcher")
    text = `${polls}. An AssetWatcher with MessageQueueTrigger could replace the polling, once the job itself reads each message.`;
  return [{ rule: "queue-sensor", class: "JUDG", text, span: row.span }];
}

export function pollingNotes(row: Row): Note[] {
  const found = sensorOf(row);
  if (found?.form !== "polling" || row.facts.unfinished) return [];
  const { sensor, body } = found;
  const note = {
    rule: "polling-sensor",
    span: !body || body.source.kind === "polling" ? row.span : undefined,
  } as const;
  if (!body || !sensor.fn) {
    const text = sensor.partial
      ? `${row.name} polls through a functools.partial, so its DAG raises. Call ${sensor.partial.fn.name} from a plain function, and the polling carries over.`
      : `The function of ${row.name} is not a plain function of the project, so its polling has to be written anew.`;
    return [{ ...note, class: "REDESIGN", text }];
  }
  const { cursor, requests } = body;
  const every = duration(Math.max(1, Math.round(sensor.intervalSeconds / 60)) * 60).replace(/^1 /, "");
  const starts = requests.any || sensor.jobs.length > 0 ? " and starts a run for each request" : "";
  const state = [
    cursor && "its cursor moves to a Variable, saved after the runs start and not together with them",
    requests.runKey && "its run keys are still used only once",
  ].filter(Boolean);
  const kept = state.length > 0 ? ` In Airflow ${state.join(", and ")}.` : "";
  return [
    {
      ...note,
      class: "JUDG",
      text: `${row.name} becomes a DAG that runs its function every ${every}${starts}.${kept}`,
    },
  ];
}

export function runStatusNotes(row: Row): Note[] {
  const found = sensorOf(row);
  const rule = "run-status-sensor";
  if (found?.form !== "callback")
    return hooksOf(row).map((hook) => ({ rule, class: "JUDG", text: describeHook(hook, row), span: hook.origin.name }));

  const { sensor } = found;
  const status = sensor.monitoredRuns?.status ?? "";
  const jobs = sensor.monitoredRuns?.jobs;
  const watched = jobs ? listOf(jobs) : "every job";
  const note = (translation: Note["class"], fate: string): Note[] => [
    { rule, class: translation, span: row.span, text: `${row.name} watches for ${status} in ${watched}. ${fate}.` },
  ];
  const startsRuns = sensor.jobs.length > 0;
  if (status !== "SUCCESS" && status !== "FAILURE")
    return note("REDESIGN", "Airflow has DAG callbacks only for success and failure");
  if (startsRuns && status === "FAILURE")
    return note("REDESIGN", "A failure callback cannot start the runs that it requests");
  if (startsRuns)
    return note("JUDG", "Its function becomes the last task of each such DAG, and starts the requested runs");
  if (sensor.partial)
    return note("REDESIGN", "Its function is a functools.partial: call it from a plain function to make it a callback");
  if (!sensor.fn)
    return note(
      "JUDG",
      "Its function is a library's: give each DAG a notifier as its callback, or use your platform's alerts",
    );
  return note(
    "JUDG",
    `It becomes the on_${status.toLowerCase()}_callback of each such DAG${jobs ? "" : ", and DAGs added later need it too"}`,
  );
}

function hooksOf(row: Row): Hook[] {
  const hooks = row.subject.kind === "check" ? [] : concatenated(policyOwnersOf(row).map(({ hooks }) => hooks));
  return hooks.length > 1 ? [...new Map(hooks.map((hook) => [hook.origin, hook])).values()] : hooks;
}

function describeHook({ on, fn }: Hook, row: Row): string {
  if (fn instanceof Unknown)
    return `A library's ${on} hook on ${row.name} needs a notifier as each task's on_${on}_callback.`;
  return `The hook ${fn.name} becomes the on_${on}_callback of the tasks of ${row.name}.`;
}

export function scheduleFunctionNotes({ subject, facts, dag, name, span }: Row): Note[] {
  if (subject.kind !== "schedule" || dag?.role !== "launcher") return [];
  const { requests } = facts;
  const { shouldExecute, origin } = subject.schedule;
  const doings = [
    { at: requests?.computedConfig, text: "computes run config" },
    { at: requests?.several, text: "requests several runs" },
    { at: requests?.partitionKey, text: "chooses a partition key" },
    { at: requests?.computedTags, text: "computes tags" },
    { at: requests?.assetSelection, text: "chooses assets" },
    { at: requests?.skips ?? (shouldExecute && origin.arguments.get("should_execute")?.span), text: "may skip a tick" },
  ].filter(({ at }) => at);
  const how =
    "a leading task runs its function, with logical_date or else run_after as the tick, and starts the job's DAG";
  if (doings.length === 0) return [{ class: "MECH", text: `At each tick ${how}.` }];
  const text = `${name} ${listOf(
    doings.map((each) => each.text),
    "and",
    5,
  )}, which no Airflow schedule can do. So ${how}.`;
  const computing = origin.arguments.get("run_config_fn") ?? origin.arguments.get("execution_fn");
  const at = requests ? (computing?.span ?? span) : doings[0]?.at;
  return [{ rule: "computed-run-config", class: "JUDG", text, span: at }];
}

/** What a request asks for that the run which it starts does not get. */
export function requestNotes(row: Row): Note[] {
  const { tags, partitionRange } = row.facts.requests ?? {};
  if (partitionRange) {
    return [
      {
        class: "REDESIGN",
        text: "Its tags ask for a range of partitions in one run, and an Airflow run fills one key: request a run for each.",
      },
    ];
  }
  return tags && sensorOf(row)?.form === "assets"
    ? [{ class: "JUDG", text: "The tags of its request are not passed to the run." }]
    : [];
}

/** An asset sensor's own note says what it has to have rewritten. */
export function instanceNotes(row: Row): Note[] {
  const query = row.facts.requests?.instanceQuery;
  if (!query || row.facts.sensor?.source.kind === "assets") return [];
  const text = `Its function asks Dagster's instance for ${query}(), which has to be rewritten for Airflow.`;
  return [{ class: "REDESIGN", text }];
}

export function evaluatorNotes({ subject }: Row): Note[] {
  if (subject.kind !== "sensor" || !evaluatesConditions(subject.sensor)) return [];
  return [
    {
      class: "MECH",
      text: "Each condition that it evaluates has a DAG of its own: pausing that DAG takes the place of stopping this sensor.",
    },
    ...(subject.sensor.intervalSeconds > 60
      ? [
          {
            class: "JUDG",
            text: `Dagster looks at them only every ${duration(subject.sensor.intervalSeconds)}, and their DAGs do not wait for that.`,
          } as const,
        ]
      : []),
  ];
}

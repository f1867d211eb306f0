/** A row's Airflow side on one line. */
import type { Timetable } from "../time";
import type { Surroundings } from "./drafts";
import type { AssetExpression, DagSchedule, Guard, Mapper, PlannedDag, PlannedTask, Row } from "./types";
import { count, listOf, quoted } from "./words";

const MAX_OPERANDS = 6;
const GUARDS: Readonly<Record<Guard["kind"], string>> = {
  "updated-since-tick": "waits for its deps",
  "deps-present": "skips while a dep lacks the key",
  "latest-window": "skips old keys",
  "earlier-keys": "waits for the previous key",
  "not-run-together": "skips updates that another run covers",
  "still-missing": "skips what is there already",
};

export function targetOf({ subject, dag, facts, companions }: Row, { airflowAsset }: Surroundings): string {
  if (subject.kind === "asset") {
    const outlet = `Asset(${quoted(airflowAsset(subject.asset.key).uri)})`;
    if (!dag) return outlet;
    const form = subject.asset.computation?.body.kind === "graph" ? "TaskGroup" : "@task";
    return `${dag.role === "standalone" ? "standalone " : ""}${form} with the outlet ${outlet}`;
  }
  if (subject.kind === "sensor" && subject.sensor.type === "RUN_STATUS") {
    const watched = facts.runIn.filter(({ callbacks }) => callbacks.includes(subject.sensor));
    const callback = subject.sensor.monitoredRuns?.status === "FAILURE" ? "on_failure_callback" : "on_success_callback";
    if (watched.length > 0)
      return `${callback} of ${watched.length > 2 ? count(watched.length, "DAG") : listOf(watched.map(({ id }) => id))}`;
    if (dag) return `a last task of ${dag.id} that starts the requested runs`;
  }
  if (!dag) return "no DAG of its own";
  if (dag.role === "watchdog") return `watchdog DAG on ${spellSchedule(dag.schedule)}`;
  if (facts.automation && subject.kind !== "condition") return facts.runIn.map(spellTrigger).join("; and ");
  if (subject.kind === "check")
    return `@task after ${subject.check.asset}${subject.check.blocking ? ", before its consumers" : ""}`;
  if (subject.kind === "job") return `@dag of ${count(stepCount(dag.tasks), "task")} on ${spellSchedule(dag.schedule)}`;
  const started = companions.filter(({ job }) => job).map(({ id }) => id);
  const starts =
    (dag.role === "polling" || dag.role === "launcher") && started.length > 0 ? `, starts ${listOf(started)}` : "";
  const own = subject.kind === "condition" ? companions.filter(({ role }) => role !== "relay") : [];
  return (dag.role === "polling" ? "polling DAG on " : "") + [dag, ...own].map(spellTrigger).join("; and ") + starts;
}

function stepCount(tasks: readonly PlannedTask[]): number {
  return tasks.reduce((sum, { work }) => sum + ((work.kind === "op-job" && work.job.graph?.nodes.length) || 1), 0);
}

function spellTrigger({ schedule, keys, guards, maxActiveRuns, catchupFrom }: PlannedDag): string {
  const guarded = [...new Set(guards.map(({ kind }) => GUARDS[kind]))];
  return [
    spellSchedule(schedule),
    schedule.kind === "time" && `catchup=${catchupFrom === undefined ? "False" : "True"}`,
    maxActiveRuns && `max_active_runs=${maxActiveRuns}`,
    keys.kind === "mapped" && "mapped tasks",
    guarded.length > 0 && `a guard that ${listOf(guarded, "and", 5)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function spellSchedule(schedule: DagSchedule): string {
  switch (schedule.kind) {
    case "manual":
      return "schedule=None";
    case "time":
      return spellTimetable(schedule.timetable);
    case "assets":
      return `schedule=${schedule.assets.kind === "asset" ? `[${spellAssets(schedule.assets)}]` : `(${spellAssets(schedule.assets)})`}`;
    case "time-or-assets":
      return `AssetOrTimeSchedule(${spellTimetable(schedule.timetable)}, ${spellAssets(schedule.assets)})`;
    case "keyed-assets": {
      const mappers = [
        ...new Set([...schedule.mappers.values()].filter(({ kind }) => kind !== "identity").map(spellMapper)),
      ];
      return `PartitionedAssetTimetable(${[spellAssets(schedule.assets), ...mappers].join(", ")})`;
    }
    case "keyed-at-runtime":
      return "PartitionedAtRuntime()";
    case "queue":
      return `AssetWatcher(MessageQueueTrigger(${schedule.address ? quoted(schedule.address) : schedule.queue}))`;
    case "unfinished":
      return "schedule=None, and a first task that raises";
  }
}

export function spellTimetable(timetable: Timetable): string {
  if (timetable.kind === "delta") return `timedelta(minutes=${timetable.every / 60_000})`;
  if (timetable.kind === "generated") {
    return `a generated timetable(${quoted(timetable.cron)}, timezone=${quoted(timetable.partitions.timezone)})`;
  }
  const zone = `timezone=${quoted(timetable.timezone)}`;
  if (timetable.kind === "cron-trigger") {
    return `${timetable.crons.length > 1 ? "Multiple" : ""}CronTriggerTimetable(${timetable.crons.map(quoted).join(", ")}, ${zone})`;
  }
  if (timetable.kind === "cron-interval") return `CronDataIntervalTimetable(${quoted(timetable.cron)}, ${zone})`;
  return `CronPartitionTimetable(${quoted(timetable.cron)}, ${zone}, run_offset=${timetable.runOffset}, key_format=${quoted(timetable.keyFormat)})`;
}

export function spellMapper(mapper: Mapper): string {
  const title = (period: string): string => period.charAt(0).toUpperCase() + period.slice(1);
  switch (mapper.kind) {
    case "identity":
      return "IdentityMapper()";
    case "start-of":
      return `StartOf${title(mapper.to)}Mapper`;
    case "rollup":
      return `RollupMapper(${title(mapper.to)}Window, WaitForAll)`;
    case "fan-out":
      return `FanOutMapper(${title(mapper.from)}Window)`;
    case "generated":
      return "a generated mapper";
  }
}

function spellAssets(expression: AssetExpression, isOperand = false): string {
  if (expression.kind === "asset") return expression.asset.name;
  const { operands, kind } = expression;
  const shown = operands.slice(0, MAX_OPERANDS).map((each) => spellAssets(each, each.kind !== kind));
  const text = [...shown, ...(operands.length > MAX_OPERANDS ? ["…"] : [])].join(kind === "any" ? " | " : " & ");
  return isOperand ? `(${text})` : text;
}

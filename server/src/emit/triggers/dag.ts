/** A DAG's arguments, and the tasks that lead it. */
import { timePartitionsOf } from "../../dagster/partitions";
import { givesKeys } from "../../plan/events";
import type { PlannedDag } from "../../plan/types";
import { indent, pyCall, pyDatetime, pyList, type Keywords } from "../python/literals";
import { guardCalls } from "./guards";
import { isKnown, partitionsName } from "./partitions";
import { triggerArguments } from "./queues";
import { callbackArguments } from "./requests";
import { scheduleExpression } from "./schedule";
import type { DagFile, Wiring } from "./types";
import { unfinishedTask } from "./unfinished";

const KEY_TASKS = "include.key_tasks";

export function dagArguments(dag: PlannedDag, file: DagFile): Keywords {
  const date = (instant: number | undefined): string | undefined =>
    instant === undefined ? undefined : pyDatetime(instant, file.imports);
  const starts = [dag.catchupFrom, dag.startDate].filter((instant) => instant !== undefined);
  return {
    schedule: scheduleExpression(dag.schedule, file, file.analysis.settings.airflowVersion),
    start_date: date(starts.length > 0 ? Math.max(...starts) : undefined),
    end_date: date(dag.endDate),
    catchup: dag.catchupFrom === undefined ? "False" : "True",
    max_active_runs: dag.maxActiveRuns?.toString(),
    is_paused_upon_creation: "True",
    ...callbackArguments(dag, file),
  };
}

/** The statements of the DAG's function: the planned tasks, behind whatever chooses their keys and guards them. */
export function dagBody(dag: PlannedDag, file: DagFile, wiring: Wiring): string[] {
  const { keys } = dag;
  const leaders = [refusal(dag, file), keyTask(dag, file)].filter((call) => call !== undefined);
  const guards = guardCalls(dag, file);
  const mappedOver = keys.kind === "mapped" && partitionsName(keys.partitions, file);
  if (!mappedOver) return behind([...leaders, ...guards], wiring);

  // With a time dimension the guards judge the window as a whole; without one, each key is a run of its own.
  const [outside, inside] = timePartitionsOf(keys.partitions) ? [guards, []] : [[], guards];
  return [
    `@${pyCall(file.imports.from(KEY_TASKS, "for_each_key"), [mappedOver])}`,
    `def each_key() -> None:\n${indent(behind(inside, wiring).join("\n"))}`,
    [...leaders, ...outside, "each_key()"].join(" >> "),
  ];
}

function behind(leaders: readonly string[], { statements, first }: Wiring): string[] {
  if (leaders.length === 0) return [...statements];
  const followers = first.length > 1 ? [pyList(first)] : first;
  return [...statements, [...leaders, ...followers].join(" >> ")];
}

/** A first task that fails, where the DAG cannot be triggered as Dagster would. */
function refusal({ schedule, keys, trigger }: PlannedDag, file: DagFile): string | undefined {
  const taskId = "trigger-unfinished";
  if (schedule.kind === "unfinished") return unfinishedTask(schedule.span, schedule.reason, taskId, file);
  if (schedule.kind === "queue" && trigger && !triggerArguments(schedule.queue, schedule.address))
    return unfinishedTask(trigger.origin.name, "the queue's full address cannot be read from source", taskId, file);
  const needsKeyList = keys.kind === "latest-key" || keys.kind === "mapped";
  if (needsKeyList && !isKnown(keys.partitions))
    return unfinishedTask(keys.partitions.origin.call, "the partitions cannot be read from source", taskId, file);
  return undefined;
}

/** The task that chooses the key, where the scheduler gives none. */
function keyTask({ keys, schedule }: PlannedDag, file: DagFile): string | undefined {
  if (keys.kind === "none") return undefined;
  const partitions = keys.kind === "mapped" ? timePartitionsOf(keys.partitions) : keys.partitions;
  if (!partitions) return undefined;
  const choose = (name: string, keywords?: Keywords): string | undefined => {
    const known = partitionsName(partitions, file);
    return known && pyCall(file.imports.from(KEY_TASKS, name), [known], keywords);
  };
  if (keys.kind === "requested-key") return choose("requested_key");
  if (givesKeys(schedule)) return undefined;
  const byInterval = schedule.kind === "time" && schedule.timetable.kind === "cron-interval";
  if (byInterval && keys.kind !== "latest-key") return choose("interval_key");
  if (keys.kind === "run-key") return choose("requested_key");
  return choose("latest_key", { skip_excluded: keys.skipsExcluded ? "True" : undefined });
}

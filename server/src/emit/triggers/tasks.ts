/** The planned tasks that run no op: relays, watchdogs, observers, and the functions of sensors and schedules. */
import type { Computation } from "../../dagster/model";
import { givesKeys } from "../../plan/events";
import type { AirflowAsset, PlannedDag, PlannedTask, Watch } from "../../plan/types";
import { Unknown } from "../../python/values";
import { pyCall, pyList, pyString, pyTimedelta, type Keywords } from "../python/literals";
import { observationDialect } from "./dialects";
import { cutoverArgument } from "./guards";
import { timePartitionsName } from "./partitions";
import { requestsTask } from "./requests";
import type { DagFile } from "./types";
import { unfinishedTask } from "./unfinished";

/** An expression that creates the task, or a group of tasks. Undefined for a task that runs ops. */
export function triggerTask(task: PlannedTask, dag: PlannedDag, file: DagFile): string | undefined {
  const { work } = task;
  const task_id = pyString(task.id);
  switch (work.kind) {
    case "op-job":
      return undefined;
    case "computation":
      return work.assets.some(({ kind }) => kind === "observable") ? observer(task, work.computation, file) : undefined;
    case "requests":
      return requestsTask(task, work, dag, file);
    case "start-dag":
      return pyCall(file.imports.from("include.relays", "start_dag"), [pyString(work.dagId)], { task_id });
    case "signal": {
      const keyed = dag.keys.kind !== "none" && !givesKeys(dag.schedule) ? "True" : undefined;
      return pyCall(file.imports.from("include.relays", "signal"), [assetList(task.outlets, file)], { task_id, keyed });
    }
    case "watch":
      return watchdog(task, work.watch, file);
    case "unfinished":
      return unfinishedTask(work.span, work.reason, task.id, file);
  }
}

function assetList(assets: readonly AirflowAsset[], file: DagFile): string {
  return pyList(assets.map((asset) => file.asset(asset)));
}

function observer(task: PlannedTask, { body, origin }: Computation, file: DagFile): string {
  if (body.kind !== "op" || body.fn instanceof Unknown)
    return unfinishedTask(origin.name, "the observation's function cannot be read from source", task.id, file);
  const observation = file.callable(body.fn, body.parameters, observationDialect());
  return pyCall(file.imports.from("include.observers", "observe"), [observation], {
    outlets: assetList(task.outlets, file),
    task_id: pyString(task.id),
  });
}

function watchdog(task: PlannedTask, { asset, rule, partitions, warnOnly }: Watch, file: DagFile): string {
  const duration = (seconds: number): string => pyTimedelta(seconds, file.imports);
  const call = (name: string, keywords: Keywords): string =>
    pyCall(file.imports.from("include.watchdogs", name), [file.asset(asset)], {
      ...keywords,
      warn_only: warnOnly ? "True" : undefined,
      cutover: cutoverArgument(file),
      task_id: pyString(task.id),
    });
  switch (rule.kind) {
    case "window":
      return call("fresh_within", {
        fail_after: duration(rule.failSeconds),
        warn_after: rule.warnSeconds === undefined ? undefined : duration(rule.warnSeconds),
      });
    case "deadline":
      return call("fresh_by_deadline", {
        cron: pyString(rule.cron),
        timezone: pyString(rule.timezone),
        lower_bound: duration(rule.lowerBoundSeconds),
      });
    case "partition-deadline":
      return call("partition_by_deadline", {
        partitions: partitions && timePartitionsName(partitions, file),
        cron: pyString(rule.cron),
        timezone: pyString(rule.timezone),
      });
    case "unknown":
      return unfinishedTask(rule.why.span, rule.why.reason, task.id, file);
  }
}

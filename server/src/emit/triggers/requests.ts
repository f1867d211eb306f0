/** The functions of sensors and schedules, as tasks and callbacks. */
import type { Parameter, Schedule, Sensor } from "../../dagster/model";
import { assetsAwaitedBy } from "../../plan/expressions";
import type { AirflowAsset, PlannedDag, PlannedTask } from "../../plan/types";
import { bodyTextOf } from "../../python/syntax/body";
import { Unknown, type FunctionValue } from "../../python/values";
import { pyCall, pyDict, pyListOrNothing, pyLiteral, pyString, type Keywords } from "../python/literals";
import { assetSensorDialect, runStatusDialect, scheduleDialect, sensorDialect } from "./dialects";
import { orderedGuards } from "./guards";
import type { DagFile } from "./types";
import { unfinishedTask } from "./unfinished";

const REQUESTS = "include.run_requests";
const RUN_STATUS = "include.run_status";

/** The name in a sensor's Variables. It is unique in the workspace, as a sensor's own name need not be. */
export function stateName(sensor: Sensor, dag: PlannedDag): string {
  return dag.trigger === sensor ? dag.id : `${dag.id}.${sensor.name}`;
}

export function requestsTask(
  task: PlannedTask,
  { trigger, targets }: Extract<PlannedTask["work"], { kind: "requests" }>,
  dag: PlannedDag,
  file: DagFile,
): string {
  const common = {
    targets: pyDict([...targets].map(([job, dagId]) => [pyString(job), pyString(dagId)])),
    task_id: pyString(task.id),
  };
  return "crons" in trigger ? scheduleRuns(trigger, task, common, file) : sensorRuns(trigger, task, common, dag, file);
}

function sensorRuns(sensor: Sensor, task: PlannedTask, common: Keywords, dag: PlannedDag, file: DagFile): string {
  const { fn } = sensor;
  if (!fn) return unfinishedTask(sensor.origin.name, "the sensor's function cannot be read from source", task.id, file);
  if (dag.keys.kind === "mapped") {
    const reason = "it starts runs for each partition of a mapped DAG, and Airflow cannot map a task twice";
    return unfinishedTask(sensor.origin.name, reason, task.id, file);
  }
  const inlets = followedAssets(sensor, task, dag, file).map((asset) => file.asset(asset));
  const reportsEvents = fn.node.kind === "FunctionDef" && /\basset_events\b/.test(bodyTextOf(fn.node));
  return pyCall(file.imports.from(REQUESTS, "sensor_runs"), [sensorFunction(sensor, fn, inlets, dag, file)], {
    name: pyString(stateName(sensor, dag)),
    ...common,
    inlets: pyListOrNothing(inlets),
    asset_for: reportsEvents ? file.imports.from("include.assets", "asset_for") : undefined,
  });
}

function followedAssets(sensor: Sensor, task: PlannedTask, dag: PlannedDag, file: DagFile): readonly AirflowAsset[] {
  const { monitoredAssets } = sensor;
  if (!(monitoredAssets instanceof Unknown) && monitoredAssets.length > 0)
    return monitoredAssets.map((key) => file.analysis.plan.airflowAsset(key));
  return task.inlets.length > 0 || dag.trigger !== sensor ? task.inlets : assetsAwaitedBy(dag.schedule);
}

function sensorFunction(sensor: Sensor, fn: FunctionValue, inlets: string[], dag: PlannedDag, file: DagFile): string {
  if (sensor.monitoredRuns) return onRun(sensor, fn, dag, file);
  const [inlet] = inlets;
  const callable = file.callable(fn, sensor.parameters, inlet ? assetSensorDialect() : sensorDialect());
  if (sensor.type !== "ASSET" || !inlet) return callable;
  const takesEvent = sensor.parameters.some(({ role }) => role !== "context" && role !== "resource");
  const withEvent = file.imports.from("include.materializations", "with_newest_event");
  return pyCall(withEvent, [takesEvent ? callable : `lambda _: ${callable}()`, inlet]);
}

function scheduleRuns(schedule: Schedule, task: PlannedTask, common: Keywords, file: DagFile): string {
  const { fn, shouldExecute, timezone } = schedule;
  const evaluate = fn ? file.callable(fn, schedule.parameters, scheduleDialect()) : constantRequest(schedule, file);
  if (evaluate === undefined || timezone instanceof Unknown)
    return unfinishedTask(schedule.origin.name, "what the schedule requests cannot be read from source", task.id, file);
  return pyCall(file.imports.from(REQUESTS, "schedule_runs"), [evaluate], {
    name: pyString(schedule.name),
    timezone: pyString(timezone),
    should_execute: shouldExecute && file.callable(shouldExecute, contextOnly(shouldExecute), scheduleDialect()),
    ...common,
  });
}

function contextOnly(fn: FunctionValue): Parameter[] {
  return fn.node.params.map(({ name }, index) => ({ name, role: index === 0 ? "context" : "other" }));
}

/** For a schedule that has only a `should_execute`. */
function constantRequest({ runConfig, tags }: Schedule, file: DagFile): string | undefined {
  const run_config = runConfig === undefined ? undefined : file.value(runConfig);
  if (runConfig !== undefined && run_config === undefined) return undefined;
  const request = pyCall(file.imports.from(REQUESTS, "RunRequest"), [], {
    run_config,
    tags: tags.size > 0 ? pyLiteral(Object.fromEntries(tags)) : undefined,
  });
  return `lambda: ${request}`;
}

function onRun(sensor: Sensor, fn: FunctionValue, dag: PlannedDag, file: DagFile): string {
  return pyCall(file.imports.from(RUN_STATUS, "on_run"), [file.callable(fn, sensor.parameters, runStatusDialect())], {
    name: pyString(sensor.name),
    job_name: pyString(dag.job?.name ?? dag.id),
    status: `${file.imports.from(RUN_STATUS, "RunStatus")}.${sensor.monitoredRuns?.status}`,
  });
}

/** The `on_success_callback` and `on_failure_callback` of a DAG. */
export function callbackArguments(dag: PlannedDag, file: DagFile): Keywords {
  const byStatus = new Map<string | undefined, string[]>([
    ["SUCCESS", []],
    ["FAILURE", []],
  ]);
  const guardIds = orderedGuards(dag).map(({ taskId }) => taskId);
  for (const sensor of dag.callbacks) {
    const status = sensor.monitoredRuns?.status;
    const callbacks = byStatus.get(status);
    if (!callbacks || !sensor.fn) {
      const reason = callbacks
        ? "the sensor's function cannot be read from source"
        : `a DAG has no callback for ${status}`;
      file.unfinished(sensor.origin.name, reason);
      continue;
    }
    if (sensor.jobs.length > 0)
      file.unfinished(sensor.origin.name, "a DAG's callback cannot start the runs that it requests");
    const guards = status === "SUCCESS" && guardIds.length > 0 ? pyLiteral(guardIds) : undefined;
    callbacks.push(
      pyCall(file.imports.from(RUN_STATUS, "as_callback"), [onRun(sensor, sensor.fn, dag, file)], { guards }),
    );
  }
  const listOf = (status: string): string | undefined => pyListOrNothing(byStatus.get(status) ?? []);
  return { on_success_callback: listOf("SUCCESS"), on_failure_callback: listOf("FAILURE") };
}

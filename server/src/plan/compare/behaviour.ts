/** A DAG of the workspace in the plan's terms. */
import { awaitedBy, mapperFor } from "../../airflow/conditions";
import type { AirflowDag, AirflowProject, AirflowTask, AssetCondition, AssetUse, KeyMapper } from "../../airflow/model";
import { MEMBERS } from "../../airflow/read/mappers";
import { helperOf, timePartitionsOf } from "../../airflow/read/generated";
import { type Gate, gateOf } from "../../airflow/tasks/gates";
import { PyDict } from "../../python/containers";
import { cronScheduleOf, type Timetable } from "../../time";
import type { AirflowAsset, AssetExpression, DagSchedule, Guard, Mapper, RunKeys } from "../types";
import { generatedGuard, generatedMapper, namedAsset, partitionsOf } from "./helpers";
import type { Sides } from "./types";

export interface Behaviour {
  /** `unfinished`, with the reason, when it cannot be put in these terms. */
  readonly schedule: DagSchedule;
  /** The keys that a generated leading task chooses. Keys that the schedule gives are not repeated here. */
  readonly keys: RunKeys;
  readonly guards: readonly Guard[];
  readonly tasks: readonly { task: AirflowTask; outlets: readonly AirflowAsset[]; starts: readonly string[] }[];
}

export function behaviourOf(dag: AirflowDag, { airflow }: Pick<Sides, "airflow">): Behaviour {
  return {
    schedule: scheduleOf(airflow, dag),
    keys: chosenKeys(dag) ?? { kind: "none" },
    guards: dag.tasks.flatMap((task) => guardOf(airflow, dag, task) ?? []),
    tasks: dag.tasks.map((task) => ({ task, outlets: assetsOf(airflow, task.outlets), starts: dagsStartedBy(task) })),
  };
}

/** The ids of the DAGs that a task may start. */
export function dagsStartedBy(task: AirflowTask): string[] {
  const targets = helperOf(task.fn)?.argument("targets");
  const ids = targets instanceof PyDict ? targets.values() : [task.arguments.get("trigger_dag_id")?.value];
  return ids.filter((id) => typeof id === "string");
}

export function assetsOf(project: AirflowProject, uses: readonly AssetUse[]): AirflowAsset[] {
  return uses.flatMap(({ target }) => namedAsset(project, target) ?? []);
}

export function scheduleOf(project: AirflowProject, dag: AirflowDag): DagSchedule {
  const { schedule, scheduleSpan: span } = dag;
  const unreadable = (reason: string): DagSchedule => ({ kind: "unfinished", reason, span });
  if (schedule.kind === "time") return { kind: "time", timetable: withIntervalKeys(dag, schedule.timetable) };
  if (schedule.kind === "unknown") return unreadable(schedule.reason);
  if (schedule.kind === "manual" || schedule.kind === "keyed-at-runtime") return { kind: schedule.kind };
  if (!("assets" in schedule)) return unreadable(`it is scheduled @${schedule.kind}`);
  const assets = expressionOf(project, schedule.assets);
  if (!assets) return unreadable("it waits on an alias, or on an asset that cannot be known");
  if (schedule.kind === "assets") return { kind: "assets", assets };
  if (schedule.kind === "time-or-assets") return { kind: "time-or-assets", timetable: schedule.timetable, assets };
  const mappers = new Map<string, Mapper>();
  for (const { target } of awaitedBy(schedule)) {
    const [asset, mapper] = [namedAsset(project, target), mapperOf(mapperFor(schedule, target))];
    if (!asset || !mapper) return unreadable(`the mapper for ${asset?.name} is not one that Dagshift can follow`);
    mappers.set(asset.name, mapper);
  }
  return { kind: "keyed-assets", assets, mappers };
}

function withIntervalKeys(dag: AirflowDag, timetable: Timetable): Timetable {
  if (timetable.kind !== "cron-interval") return timetable;
  const made = dag.tasks.map((task) => helperOf(task.fn)).find((each) => each?.helper === "key_tasks.interval_key");
  return { ...timetable, keyFormat: timePartitionsOf(made?.argument("partitions"))?.fmt };
}

function expressionOf(project: AirflowProject, condition: AssetCondition): AssetExpression | undefined {
  if (condition.kind === "use") {
    const asset = namedAsset(project, condition.use.target);
    return asset && { kind: "asset", asset };
  }
  const operands = condition.operands.flatMap((operand) => expressionOf(project, operand) ?? []);
  return operands.length === condition.operands.length ? { kind: condition.kind, operands } : undefined;
}

function mapperOf(mapper: KeyMapper): Mapper | undefined {
  if (mapper.kind === "identity") return mapper;
  if (mapper.kind === "custom") return generatedMapper(mapper.instance);
  if (mapper.kind === "chain" || mapper.kind === "other") return undefined;
  const reader = mapper.kind === "start-of" ? mapper : mapper.upstream;
  if (reader.kind !== "start-of") return undefined;
  const { period, inputFormat, outputFormat, timezone } = reader;
  const member = MEMBERS[period] ?? "hour";
  if (mapper.kind === "start-of")
    return { kind: "start-of", from: member, to: period, inputFormat, outputFormat, timezone };
  if (mapper.window?.period !== period || mapper.window.backward) return undefined;
  if (mapper.kind === "rollup") {
    const kind = mapper.waitsForAll ? "rollup" : "start-of";
    return { kind, from: member, to: period, inputFormat, outputFormat, timezone };
  }
  const writer = mapper.downstream;
  if (writer.kind !== "start-of") return undefined;
  return { kind: "fan-out", from: period, to: writer.period, inputFormat, outputFormat: writer.outputFormat, timezone };
}

const KEY_TASKS = {
  "key_tasks.for_each_key": "mapped",
  "key_tasks.latest_key": "latest-key",
  "key_tasks.interval_key": "run-key",
  "key_tasks.requested_key": "requested-key",
} as const;

export function chosenKeys(dag: AirflowDag): RunKeys | undefined {
  const made = dag.tasks.flatMap((task) => helperOf(task.fn) ?? []);
  for (const [helper, kind] of Object.entries(KEY_TASKS)) {
    const partitions = partitionsOf(made.find((each) => each.helper === helper)?.argument("partitions"));
    const skips = made.some((each) => each.argument("skip_excluded") === true);
    if (partitions)
      return kind === "mapped" || kind === "latest-key"
        ? { kind, partitions, skipsExcluded: skips }
        : { kind, partitions };
  }
  return undefined;
}

function guardOf(project: AirflowProject, dag: AirflowDag, task: AirflowTask): Guard | undefined {
  const gate = task.downstream.size > 0 ? gateOf(task) : undefined;
  const made = helperOf(task.fn);
  return gate && ((made && generatedGuard(project, dag, made)) || handWrittenGuard(project, dag, gate));
}

function handWrittenGuard(project: AirflowProject, { schedule }: AirflowDag, gate: Gate): Guard | undefined {
  const deps = assetsOf(project, gate.task.inlets).map((asset) => ({ asset }));
  if (!gate.readsEvents || deps.length === 0 || gate.passesOnAny) return undefined;
  if (!gate.waits || !gate.readsRunTime) return { kind: "deps-present", deps };
  if (schedule.kind !== "time" || schedule.timetable.kind === "delta") return undefined;
  const { crons, timezone } = cronScheduleOf(schedule.timetable);
  const onTimeout = gate.task.arguments.get("soft_fail")?.value === true ? "skip" : "fail";
  return crons[0] === undefined ? undefined : { kind: "updated-since-tick", deps, cron: crons[0], timezone, onTimeout };
}

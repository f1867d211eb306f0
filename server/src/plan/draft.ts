/** DAGs and rows in the making. */
import type { Asset, Key, Partitions, Sensor } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import type { Automation, Branch } from "./automation";
import type { VersionGap } from "./facts";
import type { Target, Timing } from "./timing";
import type { PlannedDag, PlannedTask, RowSubject, TaskWork } from "./types";

/** A wish to run when assets update. How it is met depends on the events that their producers emit. */
export interface Follow {
  readonly mode: "any" | "all";
  readonly assets: readonly Key[];
  /** The partitions whose keys the runs should have. */
  readonly partitions?: Partitions;
  /** For a condition: the assets that it builds, and the rest of what it asks for. */
  readonly condition?: { readonly assets: readonly Asset[]; readonly branch: Branch };
  /** A run needs all the upstream keys that it reads, and the scheduler is to count them. */
  readonly rollsUp?: boolean;
  readonly span: Span;
}

export type Mutable<T> = { -readonly [Field in keyof T]: T[Field] };

export interface Draft extends Mutable<Omit<PlannedDag, "location" | "callbacks">> {
  /** It is the DAG that run requests for its job start. */
  servesRequests?: boolean;
  follow?: Follow;
  timing?: Timing;
  /** A condition's tick waits for, or needs the keys of, these deps. */
  gate?: { readonly assets: readonly Asset[]; readonly branch: Branch; readonly onTimeout: "skip" | "fail" };
  gaps?: VersionGap[];
}

/** A row in the making. The first of its DAGs does its work. */
export interface Entry {
  readonly subject: RowSubject;
  readonly name: string;
  readonly span: Span;
  readonly dags: readonly Draft[];
  readonly stopped?: boolean;
  readonly choice?: string;
  readonly automation?: Automation;
  readonly keyless?: boolean;
}

/** A run status sensor on a DAG: a callback, or else last `tasks` that start the runs which it requests. */
export interface Attachment {
  readonly sensor: Sensor;
  readonly tasks?: readonly PlannedTask[];
}

export function soleTask(id: string, work: TaskWork, parts?: Partial<PlannedTask>): PlannedTask[] {
  return [{ id, work, after: [], inlets: [], outlets: [], ...parts }];
}

/** The parts of a DAG that its ticks decide. */
export function timed(timing: Timing, version: Target["version"]): Partial<Draft> {
  const { timetable, keys, startDate, endDate, partitions } = timing;
  const instead =
    timetable.kind === "cron-interval"
      ? "each key is the start of a CronDataIntervalTimetable's data interval"
      : "the tasks work out the key from the time of the tick";
  const gaps: VersionGap[] =
    partitions && version < "3.2" ? [{ version: "3.2", feature: "Partition keys", instead }] : [];
  return { schedule: { kind: "time", timetable }, keys, startDate, endDate, timing, gaps };
}

/** The parts of a DAG that is started by hand or by another DAG. With `singly`, each run is for one key. */
export function untimed(
  partitions: Partitions | undefined,
  version: Target["version"],
  singly = false,
): Partial<Draft> {
  if (!partitions) return {};
  if (partitions.kind === "static" && !singly) return { keys: { kind: "mapped", partitions } };
  return {
    keys: { kind: "requested-key", partitions },
    schedule: { kind: version >= "3.3" ? "keyed-at-runtime" : "manual" },
  };
}

export function assetsOfTasks(tasks: readonly PlannedTask[]): Asset[] {
  const assets: Asset[] = [];
  for (const { work } of tasks) if (work.kind === "computation") for (const asset of work.assets) assets.push(asset);
  return assets;
}

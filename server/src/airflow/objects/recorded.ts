/** Airflow's classes whose objects only hold their arguments: timetables, mappers, windows. */
import { getOrCreate } from "../../collections";
import { nativeClass } from "../../python/library";
import { type ClassValue, Instance, type Value } from "../../python/values";
import type { Origin } from "../model";
import { constructionOf } from "../origin";

const PERIODS = ["Hour", "Day", "Week", "Month", "Quarter", "Year"];

/** Each class, with the parameters that it takes by position. */
const POSITIONAL: Readonly<Record<string, readonly string[]>> = {
  CronTriggerTimetable: ["cron"],
  CronPartitionTimetable: ["cron"],
  MultipleCronTriggerTimetable: [],
  CronDataIntervalTimetable: ["cron", "timezone"],
  DeltaTriggerTimetable: ["delta"],
  DeltaDataIntervalTimetable: ["delta"],
  NullTimetable: [],
  OnceTimetable: [],
  ContinuousTimetable: [],
  AssetOrTimeSchedule: [],
  DatasetOrTimeSchedule: [],
  AssetTriggeredTimetable: ["assets"],
  PartitionedAssetTimetable: ["assets", "partition_mapper_config", "default_partition_mapper"],
  PartitionedAtRuntime: [],
  IdentityMapper: [],
  AllowedKeyMapper: ["allowed_keys"],
  FixedKeyMapper: ["downstream_key"],
  ChainMapper: [],
  ProductMapper: [],
  RollupMapper: [],
  FanOutMapper: [],
  SegmentWindow: ["segments"],
  WaitForAll: [],
  MinimumCount: ["n"],
  ...Object.fromEntries(PERIODS.flatMap((period) => [`StartOf${period}Mapper`, `${period}Window`]).map((n) => [n, []])),
};

export interface Recorded {
  readonly origin: Origin;
  /** For the classes that take `*args`. */
  readonly args: readonly Value[];
}

const recordings = new WeakMap<Instance, Recorded>();
const classes = new Map<string, ClassValue>();

export function recordedClass(name: string): ClassValue | undefined {
  if (!Object.hasOwn(POSITIONAL, name)) return undefined;
  return getOrCreate(classes, name, () =>
    nativeClass(`airflow.sdk.${name}`, Instance, {
      methods: {
        __init__(self, call) {
          recordings.set(self, { origin: constructionOf(self, call, name, POSITIONAL[name]), args: call.args });
          return null;
        },
        __getattr__: (_self, call) => call.runtime.unknown(`${name}.${call.text(0)} is not modelled`),
      },
    }),
  );
}

/** Undefined for the project's own subclasses, which may behave in any way. */
export function recordingOf(value: Value | undefined): Recorded | undefined {
  return value instanceof Instance && !value.cls.definition ? recordings.get(value) : undefined;
}

/** What a DAG's `schedule` means on a given Airflow. */
import { PyDict } from "../../python/containers";
import { Instance, Unknown, type Value } from "../../python/values";
import { cronProblem, cronScheduleOf, MAX_OFFSET, type RunImmediately, type Timetable } from "../../time";
import type { AirflowSchedule, Argument, Clock, Origin } from "../model";
import { durationOf, zoneOf } from "../objects/dates";
import { type Recorded, recordingOf } from "../objects/recorded";
import { given, textArgument } from "../origin";
import type { Release } from "../versions";
import { conditionOf, targetOf } from "./assets";
import { generatedTimetable } from "./generated";
import { DEFAULT_KEY_FORMAT, mapperOf } from "./mappers";

export interface ScheduleContext {
  readonly release: Release;
  /** The zone of a bare cron, if it can be known. */
  readonly timezone: string | undefined;
  /** Whether a bare cron or `timedelta` means a data-interval timetable. */
  readonly dataIntervals: boolean;
}

const TRIVIAL: Readonly<Record<string, "manual" | "once" | "continuous" | "keyed-at-runtime">> = {
  "@once": "once",
  "@continuous": "continuous",
  NullTimetable: "manual",
  OnceTimetable: "once",
  ContinuousTimetable: "continuous",
  PartitionedAtRuntime: "keyed-at-runtime",
};

function trivial(name: string): AirflowSchedule | undefined {
  const kind = Object.hasOwn(TRIVIAL, name) ? TRIVIAL[name] : undefined;
  return kind && { kind };
}

function unknown(reason: string): AirflowSchedule {
  return { kind: "unknown", reason };
}

export function scheduleOf(argument: Argument, context: ScheduleContext): AirflowSchedule {
  const { value } = argument;
  if (value === null) return { kind: "manual" };
  if (value instanceof Unknown) return unknown(value.reason);
  const recorded = recordingOf(value);
  const simple = trivial(typeof value === "string" ? value : (recorded?.origin.api ?? ""));
  if (simple) return simple;
  if (recorded?.origin.arguments.has("assets") || recorded?.origin.arguments.has("datasets")) {
    return assetTimetable(recorded.origin, context);
  }
  const assets = conditionOf(argument, context.release);
  if (assets) return { kind: "assets", assets };
  const clock = clockFrom(value, context);
  return typeof clock === "string" ? unknown(clock) : { kind: "time", ...clock };
}

function assetTimetable(origin: Origin, context: ScheduleContext): AirflowSchedule {
  const argument = given(origin, "assets") ?? given(origin, "datasets");
  const assets = argument && conditionOf(argument, context.release);
  if (!assets) return unknown(`the assets of its ${origin.api} cannot be read`);
  if (origin.api === "AssetTriggeredTimetable") return { kind: "assets", assets };
  if (origin.api !== "PartitionedAssetTimetable") {
    const clock = clockFrom(given(origin, "timetable")?.value ?? null, context);
    return typeof clock === "string" ? unknown(clock) : { kind: "time-or-assets", assets, wrapper: origin, ...clock };
  }
  const config = given(origin, "partition_mapper_config")?.value ?? origin.doubt ?? new PyDict();
  if (!(config instanceof PyDict) || config.doubt) return unknown("its partition_mapper_config cannot be read");
  const mappers = config.entries().flatMap(([key, mapper]) => {
    const target = targetOf({ value: key, span: origin.call }, context.release);
    return target ? [{ target, mapper: mapperOf(mapper) }] : [];
  });
  const defaultMapper = mapperOf(given(origin, "default_partition_mapper")?.value);
  return { kind: "keyed-assets", assets, mappers, defaultMapper, origin };
}

/** A clock, or the reason why there is none. */
function clockFrom(value: Value, context: ScheduleContext): Clock | string {
  const recorded = recordingOf(value);
  const generated = value instanceof Instance ? generatedTimetable(value) : undefined;
  const timetable = generated?.timetable ?? (recorded ? recordedTimetable(recorded) : bareTimetable(value, context));
  if (!timetable) {
    if (value instanceof Unknown) return value.reason;
    return value instanceof Instance
      ? `its ${value.cls.name} cannot be read`
      : "its schedule or time zone cannot be read";
  }
  const engine = timetable.kind === "generated" ? "dagster" : "airflow";
  const crons = timetable.kind === "delta" ? [] : cronScheduleOf(timetable).crons;
  const problem = crons.map((cron) => cronProblem(cron, engine)).find(Boolean);
  return problem ?? { timetable, origin: generated?.origin ?? recorded?.origin };
}

function bareTimetable(value: Value, { timezone, dataIntervals }: ScheduleContext): Timetable | undefined {
  if (typeof value !== "string") return deltaTimetable(value, dataIntervals);
  if (!timezone) return undefined;
  return dataIntervals
    ? { kind: "cron-interval", cron: value, timezone }
    : { kind: "cron-trigger", crons: [value], timezone };
}

function deltaTimetable(value: Value | undefined, dataInterval: boolean): Timetable | undefined {
  const every = durationOf(value);
  return every !== undefined && every > 0 ? { kind: "delta", every, dataInterval } : undefined;
}

function recordedTimetable({ origin, args }: Recorded): Timetable | undefined {
  const { api } = origin;
  if (api.startsWith("Delta"))
    return deltaTimetable(given(origin, "delta")?.value, api === "DeltaDataIntervalTimetable");
  const timezone = zoneOf(given(origin, "timezone")?.value);
  const runImmediately = runImmediatelyOf(given(origin, "run_immediately")?.value ?? false);
  if (!timezone || runImmediately === undefined || origin.doubt) return undefined;
  if (api === "MultipleCronTriggerTimetable") {
    const crons = args.filter((cron) => typeof cron === "string");
    const isComplete = crons.length > 0 && crons.length === args.length;
    return isComplete ? { kind: "cron-trigger", crons, timezone, runImmediately } : undefined;
  }
  const cron = textArgument(origin, "cron");
  if (cron === undefined) return undefined;
  if (api === "CronDataIntervalTimetable") return { kind: "cron-interval", cron, timezone };
  if (api === "CronTriggerTimetable") return { kind: "cron-trigger", crons: [cron], timezone, runImmediately };
  const runOffset = given(origin, "run_offset")?.value ?? 0;
  const keyFormat = given(origin, "key_format")?.value ?? DEFAULT_KEY_FORMAT;
  if (typeof runOffset !== "number" || Math.abs(runOffset) > MAX_OFFSET || typeof keyFormat !== "string")
    return undefined;
  return { kind: "cron-partition", cron, timezone, runOffset, keyFormat, runImmediately };
}

function runImmediatelyOf(value: Value): RunImmediately | undefined {
  return typeof value === "boolean" ? value : durationOf(value);
}

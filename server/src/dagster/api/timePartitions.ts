/** Time window partitions: their cron, their dates, and what project code reads from them. */
import type { ClassSpec } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { Unknown, unwrap, type Value } from "../../python/values";
import {
  countPartitions,
  existingSpan,
  firstWindow,
  lastWindow,
  MAX_OFFSET,
  parseKeyInstant,
  windowsIn,
} from "../../time";
import { fromWall, HOUR, MINUTE, SECOND, wallOfDate } from "../../zones";
import type { Argument, Partitions } from "../model";
import { cronWithOffsets, type Offsets, type TimeWindowPartitions } from "../partitions";
import { type Args, unknownFor } from "./args";
import { memberOf } from "./enums";
import { type Method, method } from "./objects";
import type { PartitionsObject } from "./partitions";
import { cronProblem } from "./schedules";

export const CADENCES = [
  { name: "Hourly", offsets: "minute_offset" },
  { name: "Daily", offsets: "minute_offset hour_offset" },
  { name: "Weekly", offsets: "minute_offset hour_offset day_offset" },
  { name: "Monthly", offsets: "minute_offset hour_offset day_offset" },
];

const CADENCE_CRONS: Readonly<Record<string, string>> = {
  HOURLY: "0 * * * *",
  DAILY: "0 0 * * *",
  WEEKLY: "0 0 * * 0",
  MONTHLY: "0 0 1 * *",
};

export function integerOf(args: Args, name: string, what: string): number | undefined {
  const value = args.numberOrUnknown(name);
  if (value instanceof Unknown) args.gap(what, args.argument(name));
  return value instanceof Unknown ? undefined : value;
}

export function windowOffset(args: Args, name: string, what: string): number {
  const offset = integerOf(args, name, what) ?? 0;
  if (Math.abs(offset) <= MAX_OFFSET) return offset;
  const span = args.span(name);
  args.gap(what, {
    value: new Unknown(`\`${name}\` is more than ${MAX_OFFSET.toLocaleString("en")} windows`, span),
    span,
  });
  return 0;
}

/** The minute, hour and day that `build_schedule_from_partitioned_job` and `get_cron_schedule` take. */
export function tickOffsets(args: Args): Offsets {
  const read = (name: string): number | undefined => integerOf(args, name, "the cron");
  return {
    minute: read("minute_of_hour"),
    hour: read("hour_of_day"),
    dayOfWeek: read("day_of_week"),
    dayOfMonth: read("day_of_month"),
  };
}

/** `cadence` names the subclass; `TimeWindowPartitionsDefinition` itself has none. */
export function timePartitions(args: Args, cadence: string | undefined): Partitions | Unknown {
  const { span } = args.call;
  const what = "the partitions";
  const timezone = args.text("timezone", what) || "UTC";
  const fmt = args.text("fmt", what) || (cadence === "Hourly" ? "%Y-%m-%d-%H:%M" : "%Y-%m-%d");
  const offset = (name: string): number | undefined => integerOf(args, `${name}_offset`, what) || undefined;
  const base = CADENCE_CRONS[cadence?.toUpperCase() ?? memberOf(args, "schedule_type", what) ?? ""];
  const offsets = {
    minute: offset("minute"),
    hour: offset("hour"),
    dayOfWeek: offset("day"),
    dayOfMonth: offset("day"),
  };
  const cron = args.text("cron_schedule", what) ?? (base && cronWithOffsets(base, offsets)) ?? "";
  const problem = args.gaps[0]?.why ?? cronProblem([cron], timezone, span);
  if (problem) return problem;

  const instant = (argument: Argument): number => {
    const result = instantOf(args.runtime, argument, fmt, timezone);
    if (result instanceof Unknown) args.gap(what, { value: result, span: argument.span });
    return result instanceof Unknown ? 0 : result;
  };
  const endName = args.oneOf("end_date", "end");
  const exclusions = args
    .items("exclusions", what)
    .map((item) => (typeof item.value === "string" ? item.value : instant(item)));
  const excludedCrons = exclusions.filter((each) => typeof each === "string");
  return (
    cronProblem(excludedCrons, timezone, span) ?? {
      kind: "time",
      cron,
      timezone,
      fmt,
      start: instant(args.argument(args.oneOf("start_date", "start"))),
      end: args.get(endName) ? instant(args.argument(endName)) : undefined,
      endOffset: windowOffset(args, "end_offset", what),
      exclusions,
      origin: args.origin,
    }
  );
}

/** Dagster reads a datetime on the partitions' own clock, whatever zone it carries. */
function instantOf(runtime: Runtime, { value, span }: Argument, fmt: string, timezone: string): number | Unknown {
  const given = unwrap(value);
  if (typeof given === "string") {
    const instant = parseKeyInstant(given, fmt, timezone);
    return instant ?? new Unknown(`Dagster refuses the date "${given}", which does not fit the format "${fmt}"`, span);
  }
  const fields = ["year", "month", "day", "hour", "minute", "second"].map((name) => runtime.findAttribute(value, name));
  if (!fields.every((field) => typeof field === "number")) return unknownFor(value, span);
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = fields;
  return fromWall(timezone, wallOfDate(year, month, day) + hour * HOUR + minute * MINUTE + second * SECOND);
}

function currentTime(partitions: TimeWindowPartitions, args: Args): number {
  if (args.get("current_time") === undefined) return args.runtime.now();
  const instant = instantOf(args.runtime, args.argument("current_time"), partitions.fmt, partitions.timezone);
  if (instant instanceof Unknown) throw instant;
  return instant;
}

export function windowKeys(partitions: TimeWindowPartitions, args: Args): string[] {
  const now = currentTime(partitions, args);
  const count = countPartitions(partitions, now);
  args.runtime.checkSize(count);
  args.runtime.spend(count * 10);
  const span = existingSpan(partitions, now);
  return span ? windowsIn(partitions, span).map((window) => window.key) : [];
}

function datetimeAt(runtime: Runtime, instant: number, timezone: string): Value {
  const zone = runtime.call(runtime.importMember("zoneinfo", "ZoneInfo"), [timezone]);
  return runtime.call(runtime.getAttribute(runtime.importMember("datetime", "datetime"), "fromtimestamp"), [
    instant / SECOND,
    zone,
  ]);
}

function cronField(cron: string, index: number, { runtime }: Args): Value {
  const field = cron.split(" ")[index] ?? "";
  return /^(\d+|\*)$/.test(field) ? Number(field) || 0 : runtime.unknown(`the cron "${cron}" has no single offset`);
}

export function timeWindowSpec(): ClassSpec<PartitionsObject> {
  const reading = (
    parameters: string,
    read: (partitions: TimeWindowPartitions, args: Args) => Value,
  ): Method<PartitionsObject> =>
    method("TimeWindowPartitionsDefinition", parameters, ({ partitions }: PartitionsObject, args) => {
      if (partitions.kind === "unknown") return partitions.why;
      return partitions.kind === "time" ? read(partitions, args) : null;
    });
  return {
    properties: {
      cron_schedule: reading("", ({ cron }) => cron),
      timezone: reading("", ({ timezone }) => timezone),
      fmt: reading("", ({ fmt }) => fmt),
      end_offset: reading("", ({ endOffset }) => endOffset),
      minute_offset: reading("", ({ cron }, args) => cronField(cron, 0, args)),
      hour_offset: reading("", ({ cron }, args) => cronField(cron, 1, args)),
      start: reading("", ({ start, timezone }, { runtime }) => datetimeAt(runtime, start, timezone)),
      end: reading("", ({ end, timezone }, { runtime }) =>
        end === undefined ? null : datetimeAt(runtime, end, timezone),
      ),
    },
    methods: {
      get_first_partition_key: reading("", (partitions) => firstWindow(partitions)?.key ?? null),
      get_last_partition_key: reading(
        "current_time",
        (each, args) => lastWindow(each, currentTime(each, args))?.key ?? null,
      ),
      get_num_partitions: reading("current_time", (each, args) => countPartitions(each, currentTime(each, args))),
      get_cron_schedule: reading("minute_of_hour hour_of_day day_of_week day_of_month", ({ cron }, args) => {
        const moved = cronWithOffsets(cron, tickOffsets(args));
        return args.gaps[0]?.why ?? moved ?? args.runtime.unknown(`Dagster cannot move the ticks of "${cron}"`);
      }),
    },
  };
}

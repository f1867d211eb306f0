/** Schedules. */
import { PyDict } from "../../python/containers";
import { type ClassSpec, type Members, once } from "../../python/library";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import { cronProblem as whyNotCron } from "../../time";
import { isKnownZone } from "../../zones";
import type { Origin, Schedule } from "../model";
import { cronWithOffsets, type Offsets } from "../partitions";
import { type Args, unknownFor } from "./args";
import { memberOf, statusValue } from "./enums";
import { decorated, functionIn, triggerParameters } from "./functions";
import { JobDefinition } from "./jobs";
import { api, dagsterClass, decorator, Definition, type Draft, method } from "./objects";
import { nameFrom } from "./ops";
import { jobFrom, targetName, type Targets, targetsOf } from "./targets";
import { integerOf, tickOffsets } from "./timePartitions";

export interface ScheduleDraft extends Draft, Targets, Omit<Schedule, "job" | "value"> {
  /** Set when the cron and the zone come from the job's partitions, with these fields replaced. */
  readonly offsets?: Offsets;
}

export class ScheduleDefinition extends Definition<ScheduleDraft> {
  get cls(): ClassValue {
    const [job] = this.draft.targets;
    const isUnresolved = this.draft.offsets && job instanceof JobDefinition && !job.draft.partitions;
    return isUnresolved ? unresolvedClass() : scheduleClass();
  }
}

/** Why Dagster refuses these crons or this zone, if it does. Later stages may rely on valid ones. */
export function cronProblem(crons: readonly string[], timezone: string, span: Span): Unknown | undefined {
  for (const cron of crons) {
    const problem = whyNotCron(cron, "dagster");
    if (problem) return new Unknown(`Dagster refuses the cron "${cron}", since ${problem}`, span);
  }
  return isKnownZone(timezone) ? undefined : new Unknown(`Dagster refuses the time zone "${timezone}"`, span);
}

function cronsIn(args: Args): readonly string[] | Unknown {
  const argument = args.argument("cron_schedule");
  const isOne =
    typeof unwrap(argument.value) === "string" || argument.value instanceof Unknown || argument.value === null;
  const reader = args.reread();
  const crons = reader.textsOf(isOne ? [argument] : reader.itemsOf(argument, "the cron"), "the cron");
  return reader.gaps[0]?.why ?? cronProblem(crons, "UTC", argument.span) ?? crons;
}

function timezoneIn(args: Args): string | Unknown {
  const timezone = args.textOrUnknown("execution_timezone") || "UTC";
  return timezone instanceof Unknown
    ? timezone
    : (cronProblem([], timezone, args.span("execution_timezone")) ?? timezone);
}

export function isRunning(args: Args): boolean {
  return memberOf(args, "default_status", "the default status") === "RUNNING";
}

/** Without a name of its own or a function's, a schedule is named after its job. */
function scheduleDraft(
  args: Args,
  form: Schedule["form"],
  origin: Origin,
  fallbackName?: string | Unknown,
): ScheduleDraft {
  const given =
    args.get("name") === undefined && fallbackName === undefined ? undefined : nameFrom(args, fallbackName ?? "");
  const targets = targetsOf(args, given ?? "");
  const job = targetName(targets.targets[0]) ?? unknownFor(undefined, args.call.span);
  return {
    ...args.labels(),
    ...targets,
    name: given ?? `${nameFrom(args, job)}_schedule`,
    form,
    parameters: [],
    crons: cronsIn(args),
    timezone: timezoneIn(args),
    running: isRunning(args),
    shouldExecute: functionIn(args.get("should_execute")),
    runConfig: args.get("run_config"),
    origin,
    gaps: args.gaps,
  };
}

export function plainSchedule(args: Args): ScheduleDefinition {
  const computing = args.get(args.oneOf("execution_fn", "run_config_fn"));
  const draft = scheduleDraft(args, computing === undefined ? "plain" : "function", args.origin);
  const source = computing === undefined ? undefined : decorated(args, computing);
  return new ScheduleDefinition({ ...draft, fn: functionIn(source?.fn), parameters: triggerParameters(source) });
}

function functionSchedule(args: Args, value: Value): ScheduleDraft {
  const source = decorated(args, value);
  const draft = scheduleDraft(args, "function", source.origin, source.name);
  return { ...draft, fn: functionIn(source.fn), parameters: triggerParameters(source) };
}

function partitionedSchedule(name: string): Native {
  const parameters =
    "job description name minute_of_hour hour_of_day day_of_week day_of_month default_status tags cron_schedule execution_timezone";
  return api(name, parameters, (args) => {
    const offsets = args.get("cron_schedule") === undefined ? tickOffsets(args) : undefined;
    return new ScheduleDefinition({ ...scheduleDraft(args, "partitioned", args.origin), offsets });
  });
}

/** `@daily_schedule` and its kin, which Dagster has since removed. */
function legacySchedule(name: string, cron: string, dayParameter?: string): Native {
  return decorator(name, "job_name start_date name", (args, fn) => {
    const time = args.get("execution_time");
    const field = (part: string): Value | undefined =>
      time === undefined ? 0 : args.runtime.findAttribute(time, part);
    const [minute, hour] = [field("minute"), field("hour")];
    const day = dayParameter ? integerOf(args, dayParameter, "the cron") : undefined;
    const isKnown = typeof minute === "number" && typeof hour === "number";
    const moved =
      isKnown &&
      cronWithOffsets(cron, {
        minute,
        hour: name === "hourly_schedule" ? undefined : hour,
        dayOfWeek: day,
        dayOfMonth: day,
      });
    const draft = functionSchedule(args, fn);
    const pipeline = args.text("pipeline_name");
    const crons = moved ? [moved] : unknownFor(time, args.span("execution_time"));
    return new ScheduleDefinition({ ...draft, crons, targets: pipeline === undefined ? draft.targets : [pipeline] });
  });
}

function sharedSpec(): ClassSpec<ScheduleDefinition> {
  return {
    properties: {
      name: ({ draft }) => draft.name,
      __name__: ({ draft }) => draft.name,
      job: ({ draft }) => draft.targets[0] ?? null,
      job_name: ({ draft }) => targetName(draft.targets[0]) ?? null,
      default_status: ({ draft }, { runtime }) => statusValue(runtime, "DefaultScheduleStatus", draft.running),
      description: ({ draft }) => draft.description ?? null,
      tags: ({ draft }) => new PyDict(draft.tags),
      execution_timezone: (self) => self.passed("execution_timezone") ?? null,
    },
    methods: {
      with_metadata: (self) => self,
      with_updated_job: method(
        "ScheduleDefinition.with_updated_job",
        "new_job",
        ({ draft }: ScheduleDefinition, args) => {
          const argument = args.argument("new_job");
          const target = jobFrom(args, argument) ?? args.gap("the job", argument);
          return new ScheduleDefinition({ ...draft, targets: [target], gaps: [...draft.gaps, ...args.gaps] });
        },
      ),
    },
  };
}

const unresolvedClass = once((): ClassValue =>
  dagsterClass("UnresolvedPartitionedAssetScheduleDefinition", ScheduleDefinition, sharedSpec()),
);

const scheduleClass = once((): ClassValue =>
  dagsterClass("ScheduleDefinition", ScheduleDefinition, {
    ...sharedSpec(),
    construct: api("ScheduleDefinition", "name", plainSchedule),
  }),
);

export function schedulesApi(): Members {
  return {
    ScheduleDefinition: scheduleClass(),
    UnresolvedPartitionedAssetScheduleDefinition: unresolvedClass(),
    schedule: decorator("schedule", "cron_schedule", (args, fn) => new ScheduleDefinition(functionSchedule(args, fn))),
    build_schedule_from_partitioned_job: partitionedSchedule("build_schedule_from_partitioned_job"),
    schedule_from_partitions: partitionedSchedule("schedule_from_partitions"),
    hourly_schedule: legacySchedule("hourly_schedule", "0 * * * *"),
    daily_schedule: legacySchedule("daily_schedule", "0 0 * * *"),
    weekly_schedule: legacySchedule("weekly_schedule", "0 0 * * 0", "execution_day_of_week"),
    monthly_schedule: legacySchedule("monthly_schedule", "0 0 1 * *", "execution_day_of_month"),
  };
}

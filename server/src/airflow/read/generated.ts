/** Reads back the objects and tasks of the modules that `convert` puts under include/. */
import { PyDict, Sequence } from "../../python/containers";
import { locate } from "../../python/syntax/span";
import { FunctionValue, Instance, type Value } from "../../python/values";
import { cronProblem, type GeneratedTimetable, MAX_OFFSET, type TimePartitions } from "../../time";
import { isKnownZone } from "../../zones";
import type { AirflowTask, Origin } from "../model";
import { momentOf } from "../objects/dates";
import { originOf } from "../origin";

/** The arguments of an object of one of those classes. */
export function argumentsOf(
  value: Value | undefined,
  className: string,
  positional: string[] = [],
): Origin | undefined {
  if (!(value instanceof Instance) || value.cls.name !== className || !value.call) return undefined;
  return originOf(value.call, className, positional, []);
}

export function timePartitionsOf(value: Value | undefined): TimePartitions | undefined {
  const made = argumentsOf(value, "TimePartitions", ["cron", "timezone", "fmt", "start", "end", "end_offset"]);
  const field = (name: string): Value | undefined => made?.arguments.get(name)?.value ?? undefined;
  const [cron, timezone, fmt, endOffset = 0] = ["cron", "timezone", "fmt", "end_offset"].map(field);
  if (typeof cron !== "string" || typeof timezone !== "string" || typeof fmt !== "string") return undefined;
  if (typeof endOffset !== "number" || Math.abs(endOffset) > MAX_OFFSET) return undefined;
  if (!isKnownZone(timezone) || cronProblem(cron, "dagster")) return undefined;
  const instant = (moment: Value | undefined): number | undefined => momentOf(moment, timezone)?.instant;
  const excluded = field("exclusions");
  const exclusions = (excluded instanceof Sequence ? excluded.items : []).flatMap((item): (string | number)[] => {
    const exclusion = typeof item === "string" && !cronProblem(item, "dagster") ? item : instant(item);
    return exclusion === undefined ? [] : [exclusion];
  });
  const start = instant(field("start"));
  return start === undefined
    ? undefined
    : { cron, timezone, fmt, start, end: instant(field("end")), endOffset, exclusions };
}

export function generatedTimetable(value: Instance): { timetable: GeneratedTimetable; origin: Origin } | undefined {
  const origin = argumentsOf(value, "LastPartitionTimetable", ["cron"]);
  const cron = origin?.arguments.get("cron")?.value;
  const partitions = timePartitionsOf(origin?.arguments.get("partitions")?.value);
  if (!origin || typeof cron !== "string" || !partitions) return undefined;
  const skipsExcluded = origin.arguments.get("skip_excluded")?.value === true;
  return { timetable: { kind: "generated", cron, partitions, skipsExcluded }, origin };
}

/** A task that one of those modules' functions made, and the arguments that the function was given. */
export interface HelperTask {
  /** With its module: `gates.deps_present`. */
  readonly helper: string;
  argument(name: string): Value | undefined;
}

const helpers = new WeakMap<FunctionValue, HelperTask | undefined>();

export function helperOf(fn: FunctionValue | undefined): HelperTask | undefined {
  if (fn && !helpers.has(fn)) helpers.set(fn, findHelper(fn));
  return fn && helpers.get(fn);
}

function findHelper(fn: FunctionValue): HelperTask | undefined {
  const module = /(?:^|\.)include\.(\w+)$/.exec(fn.module.name)?.[1];
  if (!module) return undefined;
  const { start } = locate(fn.node);
  const encloses = (value: Value): boolean => {
    if (!(value instanceof FunctionValue) || value === fn || value.module !== fn.module) return false;
    const around = locate(value.node);
    return around.start < start && start < around.end;
  };
  const name = [...fn.module.attributes].find(([, value]) => encloses(value))?.[0];
  const argument = (parameter: string): Value | undefined =>
    fn.scope.definingScope(parameter)?.isModule === false ? (fn.scope.lookup(parameter) ?? undefined) : undefined;
  return name === undefined ? undefined : { helper: `${module}.${name}`, argument };
}

/** The `@step(...)` around a generated task's function. */
export function stepOf(task: AirflowTask): HelperTask | undefined {
  return task.wrappers.map(helperOf).find((made) => made?.helper === "steps.step");
}

/** The assets on whose events a step records its key. */
export function keyedByStep(task: AirflowTask): Value[] {
  const step = stepOf(task);
  const [outs, settings] = [step?.argument("outs"), step?.argument("settings")];
  if (!(outs instanceof Sequence) || !(settings instanceof PyDict) || !settings.get("partitions")) return [];
  return outs.items.flatMap((out) =>
    out instanceof Instance && out.attributes.get("partitioned") !== false ? (out.attributes.get("asset") ?? []) : [],
  );
}

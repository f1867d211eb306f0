/** Holds a DAG's instants and keys against Dagster's. */
import { clockOf } from "../../airflow/conditions";
import type { AirflowDag } from "../../airflow/model";
import { timePartitionsOf } from "../../dagster/partitions";
import { Unknown } from "../../python/values";
import {
  chooseBuiltIn,
  countCatchupRuns,
  cronProblem,
  type CronSchedule,
  cronScheduleOf,
  type PartitionedCron,
  partitionDifference,
  take,
  tickDifference,
  ticksFrom,
  type Timetable,
  type TimetableDifference,
} from "../../time";
import { count } from "../words";
import type { PlannedDag } from "../types";
import { chosenKeys } from "./behaviour";
import { isSame } from "./helpers";
import type { Difference, DifferenceRule, Sides } from "./types";
import { clockText, instantText } from "./wording";

/** More runs than this at unpause are a storm. */
export const STORM = 50;

interface Clocks {
  readonly planned: PlannedDag;
  readonly wanted: Timetable;
  readonly dag: AirflowDag;
  readonly actual: Timetable;
  readonly now: number;
  readonly cutover: number | undefined;
}

function argumentSpan(dag: AirflowDag, name: string): Difference["span"] {
  return clockOf(dag.schedule)?.origin?.arguments.get(name)?.span ?? dag.scheduleSpan;
}

export function clockDifferences(clocks: Clocks): Difference[] {
  const { planned, wanted, actual } = clocks;
  const runs = (timetable: Timetable): object => {
    const partitions = timetable.kind === "generated" && { ...timetable.partitions, kind: "time" };
    return { ...timetable, partitions, runImmediately: undefined };
  };
  const dagster = dagsterClock(planned, wanted);
  const keyed = dagster && partitionedClock(planned, wanted, dagster);
  if (isSame(runs(wanted), runs(actual))) return boundDifferences(clocks, keyed);
  const differences = keyed ? keyDifferences(clocks, keyed) : tickDifferences(clocks, dagster);
  return differences.length > 0 ? differences : boundDifferences(clocks, keyed);
}

function dagsterClock({ trigger }: PlannedDag, wanted: Timetable): CronSchedule | undefined {
  if (wanted.kind === "delta") return undefined;
  const { crons, timezone } = cronScheduleOf(wanted);
  const written = trigger && "crons" in trigger && !(trigger.crons instanceof Unknown) ? trigger.crons : crons;
  return written.some((cron) => cronProblem(cron, "dagster")) ? undefined : { crons: written, timezone };
}

function partitionedClock(
  { keys }: PlannedDag,
  wanted: Timetable,
  { crons }: CronSchedule,
): PartitionedCron | undefined {
  if (wanted.kind === "generated") return wanted;
  const [cron, other] = crons;
  const partitions =
    keys.kind === "none" || keys.kind === "requested-key" ? undefined : timePartitionsOf(keys.partitions);
  const isLocal = wanted.kind !== "delta" && cronScheduleOf(wanted).timezone === partitions?.timezone;
  return partitions && isLocal && cron !== undefined && other === undefined ? { cron, partitions } : undefined;
}

function tickDifferences({ wanted, dag, actual, now }: Clocks, dagster: CronSchedule | undefined): Difference[] {
  const differs = (text: string, argument = "cron"): Difference[] => [
    { rule: "translation-mismatch", aspect: "schedule", dag, span: argumentSpan(dag, argument), text },
  ];
  if (wanted.kind === "delta" && actual.kind === "delta" && wanted.every === actual.every) return [];
  if (!dagster || actual.kind === "delta")
    return differs(`Dagster runs ${clockText(wanted)}; this DAG runs ${clockText(actual)}.`);
  const difference = tickDifference(dagster, actual, now);
  // A tick that Airflow moves around a clock change is a stated delta of the plan too.
  if (!difference || isSame(difference, tickDifference(dagster, wanted, now))) return [];
  const inOtherZone = cronScheduleOf(actual).timezone !== dagster.timezone;
  return differs(differenceText(difference, dagster.timezone, now), inOtherZone ? "timezone" : "cron");
}

function keyDifferences(clocks: Clocks, dagster: PartitionedCron): Difference[] {
  const { wanted, dag, actual, now } = clocks;
  const { timezone, fmt } = dagster.partitions;
  if (actual.kind === "cron-trigger" && chosenKeys(dag)?.kind !== undefined) {
    return tickDifferences(clocks, { crons: [dagster.cron], timezone });
  }
  const differenceOf = (timetable: Timetable): TimetableDifference | undefined =>
    partitionDifference(dagster, timetable, now, dag.release);
  const report = (rule: DifferenceRule, argument: string, found: TimetableDifference): Difference => {
    return {
      rule,
      aspect: "schedule",
      dag,
      span: argumentSpan(dag, argument),
      text: differenceText(found, timezone, now),
    };
  };
  // Tasks under a data interval take the window from its start.
  const found = differenceOf(
    actual.kind === "cron-interval" ? { ...actual, keyFormat: actual.keyFormat ?? fmt } : actual,
  );
  const isInZone = actual.kind !== "delta" && cronScheduleOf(actual).timezone === timezone;
  if (!found || (wanted.kind !== "cron-trigger" && isSame(found, differenceOf(wanted)))) {
    // Keys are compared on ordinary days and at Dagster's clock changes. Another cron or zone may part on other days.
    return tickDifferences(clocks, { crons: [dagster.cron], timezone });
  }
  if (!isInZone) return [report("translation-mismatch", "timezone", found)];
  if (found.cause === "clock-change") return [report("dst-divergence", "cron", found)];
  if (found.kind !== "wrong-key" || actual.kind === "cron-trigger")
    return [report("translation-mismatch", "cron", found)];
  if (actual.kind === "generated") {
    return [
      report(actual.partitions.fmt === fmt ? "partition-key-offset" : "partition-key-format", "partitions", found),
    ];
  }
  if (actual.kind !== "cron-partition") return [report("partition-key-offset", "cron", found)];

  // Each of the two arguments is judged with the other one put right.
  const closest = chooseBuiltIn(dagster, now, dag.release).timetable;
  const isOwnFault = (change: Partial<typeof closest>): boolean =>
    !isSame(differenceOf({ ...actual, ...change }), differenceOf({ ...closest, cron: actual.cron }));
  const faults = [
    ...(isOwnFault({ keyFormat: closest.keyFormat }) ? [report("partition-key-offset", "run_offset", found)] : []),
    ...(isOwnFault({ runOffset: closest.runOffset }) ? [report("partition-key-format", "key_format", found)] : []),
  ];
  return faults.length > 0 ? faults : [report("partition-key-offset", "run_offset", found)];
}

function differenceText({ kind, expected, actual, backfill }: TimetableDifference, zone: string, now: number): string {
  const when = (at: number | undefined): string => instantText(at ?? now, zone, now);
  const does = (key: string | null | undefined): string => (key ? `fills ${key}` : "runs");
  if (backfill) return `Where Dagster has the key ${expected?.key}, a backfill of this DAG fills ${actual?.key}.`;
  if (kind === "missing") return `On ${when(expected?.at)} Dagster ${does(expected?.key)}; this DAG does not run.`;
  if (kind === "extra") return `On ${when(actual?.at)} this DAG ${does(actual?.key)}; Dagster does not run.`;
  if (kind === "moved")
    return `Dagster ${does(expected?.key)} on ${when(expected?.at)}; this DAG runs on ${when(actual?.at)}.`;
  const ours = actual?.key ? `this DAG fills ${actual.key}` : "this DAG's run has no partition key";
  return `On ${when(expected?.at)} Dagster fills ${expected?.key}; ${ours}.`;
}

/** Start and end dates, which the comparison of ticks leaves aside. */
function boundDifferences(
  { planned, wanted, dag, actual, now, cutover = now }: Clocks,
  dagster: PartitionedCron | undefined,
): Difference[] {
  const differs = (argument: string, text: string): Difference[] => {
    const span = dag.origin.arguments.get(argument)?.span ?? dag.scheduleSpan;
    return [{ rule: "translation-mismatch", aspect: "schedule", dag, span, text }];
  };
  const { startDate = -Infinity, endDate = Infinity } = dag.timing;
  const when = (at: number): string => instantText(at, "UTC", now);
  const bounds = dagster && wanted.kind === "generated" ? chooseBuiltIn(dagster, now) : planned;
  if (endDate < (bounds.endDate ?? Infinity))
    return differs("end_date", `This DAG stops on ${when(endDate)}; Dagster goes on.`);
  if (actual.kind === "generated" && dagster) {
    const isBounded =
      actual.partitions.start === dagster.partitions.start && actual.partitions.end === dagster.partitions.end;
    return isBounded ? [] : differs("schedule", "This DAG's partitions start or end on other dates than Dagster's.");
  }
  if (actual.kind === "delta") return [];
  const tickFrom = (from: number): number => take(ticksFrom("airflow", cronScheduleOf(actual), from), 1)[0] ?? Infinity;
  const firstDue = tickFrom(Math.max(now + 1, cutover, bounds.startDate ?? now));
  if (firstDue < startDate && startDate !== planned.startDate) {
    const text = `On ${when(firstDue)} Dagster runs; this DAG starts on ${when(startDate)}. If you cut over then, put that in the cutover setting.`;
    return differs("start_date", text);
  }
  if (bounds.endDate !== undefined && tickFrom(bounds.endDate + 1) <= endDate && endDate !== planned.endDate) {
    return differs("end_date", `Dagster fills its last partition on ${when(bounds.endDate)}; this DAG goes on.`);
  }
  if (
    bounds.startDate !== undefined &&
    tickFrom(Math.max(now, startDate)) < bounds.startDate &&
    startDate !== planned.startDate
  ) {
    return differs(
      "start_date",
      `Dagster fills its first partition on ${when(bounds.startDate)}; this DAG starts before that.`,
    );
  }
  return [];
}

export function catchupDifferences(planned: PlannedDag, dag: AirflowDag, { now }: Pick<Sides, "now">): Difference[] {
  const { timing, origin } = dag;
  const timetable = clockOf(dag.schedule)?.timetable;
  const differs = (rule: DifferenceRule, text: string): Difference[] => [
    { rule, aspect: "catchup", dag, span: origin.arguments.get("catchup")?.span ?? origin.name, text },
  ];
  if (!timetable || !timing.catchup) return [];
  if (planned.catchupFrom !== undefined && planned.catchupFrom === timing.startDate) return [];
  const runs = countCatchupRuns(timetable, now, timing);
  const effect = runs > 0 ? `starts ${count(runs, "run")} at unpause` : "runs every tick that it has missed";
  const rule = runs > STORM && origin.arguments.has("catchup") ? "catchup-run-storm" : "translation-mismatch";
  return differs(rule, `Dagster never fills gaps; with catchup this DAG ${effect}.`);
}

/** Chooses the timetable that stands for a Dagster cron. */
import type { Partitions } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import type { AirflowVersion } from "../settings/settings";
import { chooseBuiltIn, cronProblem, partitionDifference, respellForAirflow, tickDifference } from "../time";
import type { BuiltInChoice, CronSchedule, TimePartitions, Timetable, TimetableDifference } from "../time";
import { isKnownZone } from "../zones";
import type { RunKeys } from "./types";

export interface Target {
  readonly version: AirflowVersion;
  readonly now: number;
}

export interface Timing {
  /** As Dagster has it. */
  readonly schedule: CronSchedule;
  /** Set when each tick selects the last of these partitions. */
  readonly partitions?: TimePartitions;
  readonly timetable: Timetable;
  readonly keys: RunKeys;
  /** Airflow's closest own partition timetable, whether or not it is used. */
  readonly builtIn?: BuiltInChoice;
  readonly startDate?: number;
  readonly endDate?: number;
}

/** Why Dagster itself would refuse this schedule. */
export function scheduleProblem({ crons, timezone }: CronSchedule): string | undefined {
  if (!isKnownZone(timezone)) return `"${timezone}" is not a time zone`;
  const problems = crons.map((cron) => cronProblem(cron, "dagster"));
  return crons.length === 0 ? "it has no cron" : problems.find(Boolean);
}

export function cronTimetable({ crons, timezone }: CronSchedule): Timetable {
  return { kind: "cron-trigger", crons: crons.map(respellForAirflow), timezone, runImmediately: 0 };
}

/** The keys of a run that has a key of its own, or of one that must find its keys itself. */
export function runKeysFor(partitions: Partitions | undefined, hasKey: boolean): RunKeys {
  if (!partitions) return { kind: "none" };
  const time = timePartitionsOf(partitions);
  if (partitions.kind === "multi" && time) return { kind: "mapped", partitions, time };
  if (hasKey) return { kind: "run-key", partitions };
  return { kind: time ? "latest-key" : "mapped", partitions };
}

/** `schedule` must be valid. With `selects`, each tick fills the last time partition, and every static one. */
export function timingOf(
  schedule: CronSchedule,
  selects: Partitions | undefined,
  { version, now }: Target,
  skipsExcluded?: boolean,
): Timing {
  const partitions = timePartitionsOf(selects);
  const keys = { ...runKeysFor(selects, false), ...(skipsExcluded && { skipsExcluded }) };
  const plain = { schedule, partitions, timetable: cronTimetable(schedule), keys };
  const [cron, ...more] = schedule.crons;
  if (!partitions || !cron || more.length > 0 || schedule.timezone !== partitions.timezone) return plain;

  const keyed = { ...plain, keys: runKeysFor(selects, true) };
  const ticks = { cron, partitions, skipsExcluded };
  if (version < "3.2") {
    const { timezone, fmt } = partitions;
    const timetable = { kind: "cron-interval", cron: respellForAirflow(cron), timezone, keyFormat: fmt } as const;
    const isBounded = partitions.end !== undefined || partitions.start > now;
    return isBounded || partitionDifference(ticks, timetable, now, version) ? plain : { ...keyed, timetable };
  }
  const builtIn = chooseBuiltIn(ticks, now, version);
  if (builtIn.difference) return { ...keyed, builtIn, timetable: { kind: "generated", ...ticks } };
  const { startDate, endDate } = builtIn;
  return { ...keyed, builtIn, startDate, endDate, timetable: { ...builtIn.timetable, runImmediately: 0 } };
}

const movedTicks = new Map<string, TimetableDifference | undefined>();

/** The first tick that Airflow's plain cron timetable puts elsewhere than Dagster does. */
export function movedTick({ schedule, timetable }: Timing, now: number): TimetableDifference | undefined {
  if (timetable.kind !== "cron-trigger" || schedule.timezone === "UTC") return undefined;
  const id = JSON.stringify([schedule, now]);
  if (!movedTicks.has(id)) movedTicks.set(id, tickDifference(schedule, timetable, now));
  return movedTicks.get(id);
}

/** A timetable that looks as often as a sensor does. Airflow's scheduler is not made for less than a minute. */
export function pollingTimetable(intervalSeconds: number): Timetable {
  const minutes = Math.max(1, Math.round(intervalSeconds / 60));
  const hours = minutes / 60;
  const every = (count: number): string => (count === 1 ? "*" : `*/${count}`);
  let cron: string | undefined;
  if (minutes < 60 && 60 % minutes === 0) cron = `${every(minutes)} * * * *`;
  else if (hours === 24) cron = "0 0 * * *";
  else if (Number.isInteger(hours) && 24 % hours === 0) cron = `0 ${every(hours)} * * *`;
  return cron ? cronTimetable({ crons: [cron], timezone: "UTC" }) : { kind: "delta", every: minutes * 60_000 };
}

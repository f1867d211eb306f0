// Decides whether the partition timetable that ships with Airflow gives Dagster's runs.
import { getOrCreate } from "../collections";
import { DAY, floorTo } from "../zones";
import { onlyValue, parseCron } from "./cronFields";
import { dagsterTicksFrom } from "./dagsterTicks";
import { respellForAirflow } from "./dialect";
import { partitionDifference, unbounded, widen, type TimetableDifference } from "./differences";
import type { PartitionedCron } from "./partitionRuns";
import { take } from "./series";
import { cronScheduleOf, timetableRuns } from "./timetables";
import type { CronPartitionTimetable } from "./types";
import { nthWindow } from "./windowSeries";
import { firstWindow, lastWindow } from "./windows";

export interface BuiltInChoice {
  /** The closest built-in timetable. It is faithful if there is no `difference`. */
  readonly timetable: CronPartitionTimetable;
  readonly difference?: TimetableDifference;
  /** The built-in knows no start or end date, so its DAG needs these: the first tick, if that is still to come... */
  readonly startDate?: number;
  /** ...and the tick that runs the final partition. */
  readonly endDate?: number;
}

/** The format with the windows' own minute, hour and day written in, for ticks that fall later in the window. */
function pinnedFormat({ cron, partitions }: PartitionedCron): string {
  const [tick, window] = [parseCron(cron, "dagster"), parseCron(partitions.cron, "dagster")];
  return partitions.fmt.replace(/%./g, (directive) => {
    const field = ({ "%M": "minute", "%H": "hour", "%d": "day" } as const)[directive];
    const value = field && onlyValue(window[field]);
    return field && value !== undefined && value !== onlyValue(tick[field])
      ? String(value).padStart(2, "0")
      : directive;
  });
}

/** The offset and format that give Dagster's key at an ordinary tick, or failing that, the obvious ones. */
function closestTimetable(schedule: PartitionedCron, now: number): CronPartitionTimetable {
  const { timezone, fmt, endOffset } = schedule.partitions;
  const base = { kind: "cron-partition", cron: respellForAirflow(schedule.cron), timezone } as const;
  const candidates = [...new Set([fmt, pinnedFormat(schedule)])].flatMap((keyFormat) =>
    [-1, -2, 0].map((shift) => ({ ...base, runOffset: endOffset + shift, keyFormat })),
  );
  const span = { from: now, to: widen(cronScheduleOf({ kind: "generated", ...schedule }), now, now, 5).to };
  const partitions = { ...unbounded(schedule.partitions), exclusions: [] };
  // Most of five ticks, since a clock change may disturb two.
  const fits = (candidate: CronPartitionTimetable): boolean =>
    timetableRuns(candidate, span).filter((run) => lastWindow(partitions, run.at)?.key === run.key).length >= 3;
  return candidates.find(fits) ?? { ...base, runOffset: endOffset - 1, keyFormat: fmt };
}

/** The first tick at which the partition that starts at `start` exists. */
function firstTickWith({ cron, partitions }: PartitionedCron, start: number): number | undefined {
  const open = unbounded(partitions);
  const { endOffset } = partitions;
  const appears =
    endOffset > 0 ? (nthWindow(open, start, -endOffset)?.end ?? start) : nthWindow(open, start, 1 - endOffset)?.end;
  return appears && take(dagsterTicksFrom({ crons: [cron], timezone: partitions.timezone }, appears), 1)[0];
}

function choose(schedule: PartitionedCron, today: number, airflowVersion: string | undefined): BuiltInChoice {
  const { partitions } = schedule;
  const timetable = closestTimetable(schedule, Math.max(today, partitions.start));
  const first = firstWindow(partitions);
  const final = partitions.end === undefined ? undefined : nthWindow(partitions, partitions.end, -1);
  return {
    timetable,
    difference: partitionDifference(schedule, timetable, today, airflowVersion),
    startDate: first && firstTickWith(schedule, first.start),
    endDate: final && firstTickWith(schedule, final.start),
  };
}

const choices = new Map<string, BuiltInChoice>();

/** The `CronPartitionTimetable` for a Dagster cron on time partitions, and where it goes wrong if it does. */
export function chooseBuiltIn(schedule: PartitionedCron, now: number, airflowVersion?: string): BuiltInChoice {
  const today = floorTo(now, DAY);
  const { cron, timezone, fmt, start, end, endOffset, exclusions } = schedule.partitions;
  const partitions = [cron, timezone, fmt, start, end, endOffset, exclusions];
  const id = JSON.stringify([schedule.cron, schedule.skipsExcluded, partitions, today, airflowVersion]);
  const choice = getOrCreate(choices, id, () => choose(schedule, today, airflowVersion));
  return choice.startDate !== undefined && choice.startDate > now ? choice : { ...choice, startDate: undefined };
}

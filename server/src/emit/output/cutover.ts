/** Which DAGs move from Dagster together, in which order, and at what time of day. */
import { addTo } from "../../collections";
import { assetsAwaitedBy } from "../../plan/expressions";
import type { AirflowAsset, PlannedDag } from "../../plan/types";
import { parseCron } from "../../time/cronFields";
import { cronScheduleOf, type CronSchedule } from "../../time";
import { DAY, HOUR, MINUTE, calendarDay, modulo, offsetAt, wallOfDate } from "../../zones";

/** DAGs that wait on, read or start each other. Each group is in the order to unpause it. */
export function cutoverGroups(dags: readonly PlannedDag[]): PlannedDag[][] {
  const linked = new Map<string, PlannedDag[]>();
  for (const dag of dags) for (const link of linksOf(dag)) addTo(linked, link, dag);
  const position = new Map(dags.map((dag, index) => [dag, index]));
  const ungrouped = new Set(dags);
  const groups: PlannedDag[][] = [];
  for (const first of ungrouped) {
    const group = new Set([first]);
    for (const dag of group) {
      ungrouped.delete(dag);
      for (const link of linksOf(dag)) {
        for (const other of linked.get(link) ?? []) group.add(other);
        linked.delete(link);
      }
    }
    groups.push([...group].sort((a, b) => stageOf(a) - stageOf(b) || (position.get(b) ?? 0) - (position.get(a) ?? 0)));
  }
  return groups;
}

/** A paused DAG never sees an event, so whatever listens is unpaused before whatever has a clock. */
function stageOf({ role, schedule }: PlannedDag): number {
  if (role === "watchdog") return 2;
  return schedule.kind === "time" || schedule.kind === "queue" ? 1 : 0;
}

/** The assets that a DAG's tasks and guards have as inlets. */
export function assetsReadBy({ guards, tasks }: PlannedDag): AirflowAsset[] {
  return [
    ...guards.flatMap((guard) => ("deps" in guard ? guard.deps.map(({ asset }) => asset) : [])),
    ...tasks.flatMap(({ inlets }) => inlets),
  ];
}

function linksOf(dag: PlannedDag): string[] {
  const { id, schedule, tasks } = dag;
  const assets = [...assetsAwaitedBy(schedule), ...assetsReadBy(dag), ...tasks.flatMap(({ outlets }) => outlets)];
  const started = tasks.flatMap(({ work }) =>
    work.kind === "requests" ? [...work.targets.values()] : work.kind === "start-dag" ? [work.dagId] : [],
  );
  return [...assets.map(({ name }) => `asset ${name}`), ...[id, ...started].map((dagId) => `dag ${dagId}`)];
}

/** Times of day in UTC, as milliseconds since midnight. */
interface QuietStretch {
  readonly from: number;
  readonly length: number;
}

/** The longest stretch of the day in which none of these DAGs ticks, in summer or winter. Undefined if none has a cron. */
export function quietStretch(dags: readonly PlannedDag[], now: number): QuietStretch | undefined {
  const schedules = dags.flatMap(({ role, schedule }) => {
    const mayMissATick = role === "watchdog" || role === "polling";
    return "timetable" in schedule && schedule.timetable.kind !== "delta" && !mayMissATick
      ? [cronScheduleOf(schedule.timetable)]
      : [];
  });
  const times = [...new Set(schedules.flatMap((each) => timesOfDay(each, now)))].sort((a, b) => a - b);
  const stretches = times.map((from, index) => ({ from, length: (times[index + 1] ?? DAY + (times[0] ?? 0)) - from }));
  return stretches.sort((a, b) => b.length - a.length)[0];
}

function timesOfDay({ crons, timezone }: CronSchedule, now: number): number[] {
  const { year } = calendarDay(now);
  const offsets = new Set([1, 7].map((month) => offsetAt(timezone, wallOfDate(year, month, 1))));
  return crons.flatMap((cron) => {
    const { hour, minute } = parseCron(cron, "airflow");
    const walls = hour.values.flatMap((each) => minute.values.map((past) => each * HOUR + past * MINUTE));
    return [...offsets].flatMap((offset) => walls.map((wall) => modulo(wall - offset, DAY)));
  });
}

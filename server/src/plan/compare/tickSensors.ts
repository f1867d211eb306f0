/** What a hand-written sensor does otherwise than `on_cron`, as far as that can be shown. */
import { clockOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowProject } from "../../airflow/model";
import { durationOf } from "../../airflow/objects/dates";
import { type Gate, isExternalSensor } from "../../airflow/tasks/gates";
import { producersOf } from "../../airflow/tasks/outletKeys";
import { passesIn } from "../../airflow/tasks/rehearsal";
import { Float } from "../../python/values";
import { cronScheduleOf, take, ticksFrom, type Timetable } from "../../time";
import { DAY, SECOND } from "../../zones";
import type { AirflowAsset, GuardedDep } from "../types";
import { duration } from "../words";
import { namedAsset } from "./helpers";
import type { Sides } from "./types";

/** Each rehearsal looks at every dep, so only so many get one of their own. */
const MOST_REHEARSALS = 50;
/** Enough of a cron's ticks to meet its longest gap, such as a weekend. */
const TICKS = 8;
/** Airflow's `[sensors] default_timeout`. */
const DEFAULT_TIMEOUT = 7 * DAY;

function nextTicks(timetable: Timetable | undefined, from: number, count: number): number[] {
  return timetable && timetable.kind !== "delta"
    ? take(ticksFrom("airflow", cronScheduleOf(timetable), from), count)
    : [];
}

/** By the URI of each dep that the sensor fails: a clause that follows the sensor's name. */
export function tickSensorFaults(
  { airflow, now }: Pick<Sides, "airflow" | "now">,
  dag: AirflowDag,
  gate: Gate,
  deps: readonly GuardedDep[],
): Map<string, string> {
  const timetable = clockOf(dag.schedule)?.timetable;
  const ticks = nextTicks(timetable, now, TICKS);
  const [previous, tick] = ticks;
  if (previous === undefined || tick === undefined) return new Map();
  if (isExternalSensor(gate.task)) {
    const delta = durationOf(gate.task.arguments.get("execution_delta")?.value) ?? 0;
    // Under data intervals a logical date is not the time of the run.
    const isEarly = timetable?.kind === "cron-trigger" && delta >= tick - previous;
    const early = deps.filter(({ asset }) => isEarly && runsAtLogicalDate(airflow, asset));
    return new Map(early.map(({ asset }) => [asset.uri, `waits for a run from ${duration(delta / SECOND)} earlier`]));
  }
  const logicalDate = { "cron-trigger": tick, "cron-interval": previous }[String(timetable?.kind)];
  const uris = new Set(deps.map(({ asset }) => asset.uri));
  const history = [previous - SECOND, tick - SECOND];
  const passesWithout = (late?: AirflowAsset): boolean | undefined =>
    passesIn(
      {
        tick,
        logicalDate,
        eventsOf(target) {
          const uri = namedAsset(airflow, target)?.uri ?? "";
          return uris.has(uri) && uri !== late?.uri ? [...history, tick + SECOND] : history;
        },
      },
      dag,
      gate.task,
    );
  const refuses = !gate.readsClock && passesWithout() === false;
  const faults = new Map<string, string>();
  for (const [index, { asset, keys }] of deps.entries()) {
    const isFooled = !keys && index < MOST_REHEARSALS && passesWithout(asset) === true;
    const fault =
      (isFooled && `passes even if ${asset.name} was last updated before the tick`) ||
      (refuses && "does not pass when that has happened") ||
      timeoutFault(airflow, gate, asset, ticks);
    if (fault) faults.set(asset.uri, fault);
  }
  return faults;
}

function runsAtLogicalDate(airflow: AirflowProject, { uri }: AirflowAsset): boolean {
  return producersOf(airflow.assets.get(uri)).every(
    ({ dag }) => clockOf(dag.schedule)?.timetable.kind === "cron-trigger",
  );
}

/** In milliseconds. */
function timeoutOf({ task }: Gate): number | undefined {
  const given = task.arguments.get("timeout")?.value;
  if (given === undefined) return task.instance || task.origin.doubt ? undefined : DEFAULT_TIMEOUT;
  const seconds = given instanceof Float ? given.value : given;
  return typeof seconds === "number" ? seconds * SECOND : durationOf(given);
}

function timeoutFault(airflow: AirflowProject, gate: Gate, dep: AirflowAsset, ticks: number[]): string | undefined {
  const timeout = timeoutOf(gate);
  const [tick, next] = ticks;
  if (timeout === undefined || tick === undefined || next === undefined) return undefined;
  const length = duration(timeout / SECOND);
  // A sensor that reads the clock may give up by itself.
  const outlasts = ticks.slice(1).every((at, index) => timeout > at - (ticks[index] ?? at));
  if (outlasts && !gate.readsClock)
    return `has a timeout of ${length} and waits past the next tick, so one late update starts several runs`;
  const starts = producersOf(airflow.assets.get(dep.uri)).map(({ dag: { schedule } }) =>
    schedule.kind === "time" ? (nextTicks(schedule.timetable, tick - timeout, 1)[0] ?? tick) : tick,
  );
  const first = Math.min(...starts);
  return first > tick + timeout && first < next
    ? `gives up after ${length}, before the DAG that updates ${dep.name} has started`
    : undefined;
}

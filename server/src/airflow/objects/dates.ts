/** Dates, zones and durations as Airflow takes them. */
import type { Call } from "../../python/call";
import { DateTime, TimeDelta, TimeZone } from "../../python/stdlib/dates/values";
import type { Value } from "../../python/values";
import { fromWall, isKnownZone, parseIso } from "../../zones";

export function zoneOf(value: Value | undefined): string | undefined {
  if (value instanceof TimeZone) return value.name;
  if (typeof value !== "string") return undefined;
  if (value.toLowerCase() === "utc") return "UTC";
  return isKnownZone(value) ? value : undefined;
}

/** In milliseconds. */
export function durationOf(value: Value | undefined): number | undefined {
  return value instanceof TimeDelta ? value.milliseconds : undefined;
}

/** A naive date is read on the clock of `defaultZone`. `default_args` may give one as text. */
export function momentOf(value: Value | undefined, defaultZone: string): { instant: number; zone: string } | undefined {
  if (value instanceof DateTime && value.zone) return { instant: value.instant, zone: value.zone.name };
  const parsed = typeof value === "string" ? parseIso(value) : undefined;
  const wall = value instanceof DateTime ? value.wall : parsed?.wall;
  if (wall === undefined || parsed?.offset) return undefined;
  return { instant: fromWall(defaultZone, wall), zone: defaultZone };
}

/** Airflow 2's `days_ago`: a midnight in UTC. */
export function daysAgo(call: Call): Value {
  const { runtime } = call;
  const today = runtime.call(runtime.getAttribute(runtime.importModule("pendulum"), "today"), ["UTC"]);
  const change = new Map([["days", call.integer(0, "n")]]);
  return runtime.call(runtime.getAttribute(today, "subtract"), [], change);
}

/** `airflow.utils.timezone.datetime`, which is aware by default. */
export function awareDatetime(call: Call): Value {
  const { runtime } = call;
  const datetime = runtime.importModule("datetime");
  const utc = runtime.getAttribute(runtime.getAttribute(datetime, "timezone"), "utc");
  return runtime.call(
    runtime.getAttribute(datetime, "datetime"),
    call.args,
    new Map([["tzinfo", utc], ...call.kwargs]),
  );
}

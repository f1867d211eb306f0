/** Schedules and instants in the words of a message. */
import { cronScheduleOf, type Timetable } from "../../time";
import { formatInZone, SECOND } from "../../zones";
import type { AirflowAsset, AssetExpression, DagSchedule } from "../types";
import { duration, listOf } from "../words";

/** "14 Jan 00:00", with the zone unless it is UTC, and the year unless it is this one. */
export function instantText(at: number, zone: string, now: number): string {
  const year = formatInZone("%Y", at, zone) === formatInZone("%Y", now, zone) ? "" : " %Y";
  const text = formatInZone(`%d %b${year} %H:%M`, at, zone).replace(/^0/, "");
  return zone === "UTC" ? text : `${text} ${zone}`;
}

export function namesText(assets: readonly AirflowAsset[], conjunction = "and"): string {
  return listOf(
    assets.map(({ name }) => name),
    conjunction,
  );
}

export function clockText(timetable: Timetable): string {
  if (timetable.kind === "delta") return `every ${duration(timetable.every / SECOND)}`;
  const { crons, timezone } = cronScheduleOf(timetable);
  return `on ${listOf(crons.map((cron) => `"${cron}"`))} (${timezone})`;
}

function expressionText(expression: AssetExpression): string {
  if (expression.kind === "asset") return expression.asset.name;
  const operands = expression.operands.map((each) =>
    each.kind === "asset" ? each.asset.name : `(${expressionText(each)})`,
  );
  return listOf(operands, expression.kind === "any" ? "or" : "and");
}

/** It follows the word "runs". */
export function scheduleText(schedule: DagSchedule): string {
  switch (schedule.kind) {
    case "time":
      return clockText(schedule.timetable);
    case "assets":
      return `on updates of ${expressionText(schedule.assets)}`;
    case "keyed-assets":
      return `for each key of ${expressionText(schedule.assets)}`;
    case "time-or-assets":
      return `${clockText(schedule.timetable)}, and also on updates of ${expressionText(schedule.assets)}`;
    case "queue":
      return `on each message from ${schedule.address ?? schedule.queue}`;
    default:
      return "only when started by hand";
  }
}

import { clockOf } from "../../../airflow/conditions";
import { pyString } from "../../../emit/python/literals";
import type { Analysis } from "../../../plan/analysis";
import type { Difference } from "../../../plan/compare/types";
import type { PlannedDag } from "../../../plan/types";
import type { Fix } from "../../types";
import { isEditable } from "./assets";
import { fix } from "./fix";
import { plannedFixes } from "./planned";

/** Sets one argument of a `CronPartitionTimetable` where that is enough, and otherwise writes the planned schedule. */
export function keyFixes(
  analysis: Analysis,
  planned: PlannedDag,
  difference: Difference,
  argument: "run_offset" | "key_format",
): Fix[] {
  const wanted = planned.schedule.kind === "time" ? planned.schedule.timetable : undefined;
  const { timetable, origin } = clockOf(difference.dag.schedule) ?? {};
  if (
    wanted?.kind !== "cron-partition" ||
    timetable?.kind !== "cron-partition" ||
    !origin ||
    !isEditable(analysis, difference.dag)
  ) {
    return plannedFixes(analysis, planned, difference);
  }
  const value = argument === "run_offset" ? String(wanted.runOffset) : pyString(wanted.keyFormat);
  return [fix(`Set ${argument}=${value}`, (editor) => editor.at(origin.call).setKeyword(origin.call, argument, value))];
}

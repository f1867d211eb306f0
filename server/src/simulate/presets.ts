import { cronsOf } from "../dagster/conditions";
import { timePartitionsOf } from "../dagster/partitions";
import type { Analysis } from "../plan/analysis";
import type { Row } from "../plan/types";
import type { Span } from "../time";
import { UserError } from "../userError";
import { DAY, MINUTE, floorTo, nextClockChange } from "../zones";
import type { Scenario } from "./types";

export function weekFrom(now: number): Span {
  const from = floorTo(now, MINUTE);
  return { from, to: from + 7 * DAY };
}

function zonesOf({ subject }: Row): string[] {
  if (subject.kind === "schedule")
    return typeof subject.schedule.timezone === "string" ? [subject.schedule.timezone] : [];
  if (subject.kind !== "condition") return [];
  const { condition, partitions } = subject.asset;
  const clocks = [...(condition ? cronsOf(condition.value) : []), timePartitionsOf(partitions?.value)];
  return clocks.flatMap((clock) => clock?.timezone ?? []);
}

/** Two days before the next clock change in any trigger's zone, and three after. */
function aroundClockChange({ plan, now }: Analysis): Span {
  const zones = new Set(plan.rows.flatMap(zonesOf));
  const changes = [...zones].flatMap((zone) => nextClockChange(zone, now)?.at ?? []);
  if (changes.length === 0) throw new UserError("No trigger of this project is in a time zone that changes its clock.");
  const day = floorTo(Math.min(...changes), DAY);
  return { from: day - 2 * DAY, to: day + 3 * DAY };
}

export function presetSpan(
  analysis: Analysis,
  preset: "week" | "clock-change" | "unpause",
): Pick<Scenario, "from" | "to" | "unpause"> {
  if (preset === "week") return weekFrom(analysis.now);
  if (preset === "clock-change") return aroundClockChange(analysis);
  const from = floorTo(Math.max(analysis.now, analysis.settings.cutover ?? 0), MINUTE);
  return { from, to: from + 2 * DAY, unpause: true };
}

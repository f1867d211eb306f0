import { cronsOf } from "../dagster/conditions";
import type { Row } from "../plan/types";
import type { CronSchedule } from "../time";

/** The crons that a row's trigger is written with. */
export function cronSchedulesOf({ subject }: Row): CronSchedule[] {
  if (subject.kind === "schedule") {
    const { crons, timezone } = subject.schedule;
    return Array.isArray(crons) && typeof timezone === "string" ? [{ crons, timezone }] : [];
  }
  if (subject.kind !== "condition" || !subject.asset.condition) return [];
  return cronsOf(subject.asset.condition.value).map(({ cron, timezone }) => ({ crons: [cron], timezone }));
}

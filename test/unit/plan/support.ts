import assert from "node:assert/strict";
import { spellSchedule } from "../../../server/src/plan/spellTarget";
import type { Plan, PlannedDag } from "../../../server/src/plan/types";
import type { Settings } from "../../../server/src/settings/settings";
import { analyse } from "../../support/analyse";
import { dedent } from "../../support/project";

export const PRELUDE = `from datetime import timedelta

import dagster as dg
from dagster import AutomationCondition as AC

daily = dg.DailyPartitionsDefinition(start_date="2026-01-01")
hourly = dg.HourlyPartitionsDefinition(start_date="2026-01-01-00:00")
regions = dg.StaticPartitionsDefinition(["us", "eu"])

def make(name, deps=(), **more):
    return dg.asset(name=name, deps=list(deps), **more)(lambda: None)

def nightly(name, *keys):
    return dg.ScheduleDefinition(job=dg.define_asset_job(name, list(keys)), cron_schedule="0 3 * * *")

def filling(name, *keys):
    return dg.build_schedule_from_partitioned_job(dg.define_asset_job(name, list(keys)))

`;

export async function planOf(code: string, settings: Partial<Settings> = {}) {
  return (await analyse({ "definitions.py": PRELUDE + dedent(code) }, { settings })).plan;
}

export function dagOf(plan: Plan, id: string) {
  const dag = plan.dags.find((each) => each.id === id);
  assert.ok(dag, `no DAG ${id} among ${plan.dags.map((each) => each.id)}`);
  return dag;
}

export function rowOf(plan: Plan, choiceKey: string) {
  const row = plan.rows.find((each) => each.choiceKey === choiceKey);
  assert.ok(row, `no row ${choiceKey}`);
  return row;
}

/** `schedule; keys; guards`, leaving out what is absent. */
export function triggerOf({ schedule, keys, guards }: PlannedDag) {
  const parts = [spellSchedule(schedule), keys.kind !== "none" && keys.kind, guards.map(({ kind }) => kind).join(" ")];
  return parts.filter(Boolean).join("; ");
}

/** Each task as `id<after,after`. */
export function tasksOf({ tasks }: PlannedDag) {
  return tasks.map(({ id, after }) => (after.length > 0 ? `${id}<${after}` : id));
}

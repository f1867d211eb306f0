import { awaitedBy, isMet } from "../conditions";
import type { AirflowDag, AssetUse } from "../model";
import type { Keying } from "./outletKeys";

/** The assets whose events never start this DAG: keyed ones under a plain schedule, unkeyed ones under a keyed one. */
export function blockedBy({ schedule }: AirflowDag, keyingOf: (use: AssetUse) => Keying): AssetUse[] {
  const ignored: Keying = schedule.kind === "keyed-assets" ? "unkeyed" : "keyed";
  return awaitedBy(schedule).filter((use) => keyingOf(use) === ignored);
}

/** Whether the other assets cannot meet the condition without these. */
export function neverFires({ schedule }: AirflowDag, blocked: readonly AssetUse[]): boolean {
  return "assets" in schedule && !isMet(schedule.assets, (use) => !blocked.includes(use));
}

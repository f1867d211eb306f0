/** Freshness becomes a DAG on a clock of its own, since it must notice what has not run. */
import type { Asset, FreshnessRule } from "../dagster/model";
import { timePartitionsOf } from "../dagster/partitions";
import { soleTask, type Draft } from "./draft";
import type { Drafts } from "./drafts";
import { idOfKey } from "./names";
import { cronTimetable, pollingTimetable, scheduleProblem } from "./timing";
import type { DagSchedule } from "./types";

/** A watchdog looks about ten times within its shortest threshold. */
export function watchIntervalSeconds({ failSeconds, warnSeconds }: FreshnessRule & { kind: "window" }): number {
  const tenth = (warnSeconds ?? failSeconds) / 10;
  return [3600, 900, 300].find((seconds) => seconds <= tenth) ?? 60;
}

function scheduleFor({ value: { rule }, span }: Asset["freshness"][number]): DagSchedule {
  if (rule.kind === "unknown")
    return { kind: "unfinished", reason: `its freshness is not known: ${rule.why.reason}`, span };
  if (rule.kind === "window") return { kind: "time", timetable: pollingTimetable(watchIntervalSeconds(rule)) };
  const schedule = { crons: [rule.cron], timezone: rule.timezone };
  const reason = scheduleProblem(schedule);
  return reason ? { kind: "unfinished", reason, span } : { kind: "time", timetable: cronTimetable(schedule) };
}

/** Returns the watchdogs by the key of the asset that they watch. */
export function draftWatchdogs(drafts: Drafts): Map<string, readonly Draft[]> {
  const watchdogs = new Map<string, readonly Draft[]>();
  for (const asset of drafts.location.assets.values())
    if (asset.freshness.length > 0) watchdogs.set(asset.key, drafts.reuse(draftWatchdogsOf, asset));
  return watchdogs;
}

function draftWatchdogsOf(drafts: Drafts, asset: Asset): Draft[] {
  const watched = drafts.around.airflowAsset(asset.key);
  const partitions = asset.partitions && timePartitionsOf(asset.partitions.value);
  const scheduled = asset.freshness.map((each) => ({ ...each.value, schedule: scheduleFor(each) }));
  const groups = Map.groupBy(scheduled, ({ schedule }) => JSON.stringify(schedule.kind === "time" && schedule));
  const dags = [...groups.values()].map((group) => {
    const tasks = group.flatMap(({ rule, warnOnly }, index) =>
      soleTask(
        index === 0 ? "is_fresh" : `is_fresh_${index + 1}`,
        { kind: "watch", watch: { asset: watched, partitions, rule, warnOnly } },
        { inlets: [watched] },
      ),
    );
    return drafts.add([`${idOfKey(asset.key)}_freshness`], { role: "watchdog", schedule: group[0]?.schedule, tasks });
  });
  const span = asset.freshness[0]?.span ?? asset.origin.name;
  drafts.addEntry({ subject: { kind: "freshness", asset }, name: asset.key, span, dags });
  return dags;
}

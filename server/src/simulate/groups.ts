// Splits the triggers into groups that cannot affect each other, each with only as much run-up as it needs.
import { addTo, inDependencyOrder } from "../collections";
import { cronsOf } from "../dagster/conditions";
import { dagsterTicksFrom, take, type CronSchedule } from "../time";
import { DAY } from "../zones";
import type { Trigger, Triggers } from "./dagster/triggers";
import type { AssetNode } from "./graph";

/** Two months and a bit: enough for a monthly trigger to have gone round twice. */
const LONGEST_RUN_UP = 70 * DAY;

/** The wanted triggers with all that feeds them, in connected groups. */
export function connectedGroups(wanted: readonly Trigger[], triggers: Triggers): Trigger[][] {
  // Assets stand between triggers, so that many producers and many consumers of one asset need few links.
  type Vertex = Trigger | AssetNode;
  const isTrigger = (vertex: Vertex): vertex is Trigger => "row" in vertex;
  const feeders = (vertex: Vertex): readonly Vertex[] =>
    isTrigger(vertex) ? vertex.watches : triggers.producersOf(vertex);
  const needed = inDependencyOrder<Vertex>(wanted, feeders).ordered;
  const fed = new Map<Vertex, Vertex[]>();
  for (const vertex of needed) for (const feeder of feeders(vertex)) addTo(fed, feeder, vertex);

  const groups: Trigger[][] = [];
  const grouped = new Set<Vertex>();
  for (const trigger of wanted) {
    if (grouped.has(trigger)) continue;
    const members = inDependencyOrder<Vertex>([trigger], (vertex) => [
      ...feeders(vertex),
      ...(fed.get(vertex) ?? []),
    ]).ordered;
    for (const member of members) grouped.add(member);
    groups.push(members.filter(isTrigger));
  }
  return groups;
}

/** Every cron that bears on a trigger, those of its partitions included. */
function cadencesOf(trigger: Trigger): CronSchedule[] {
  const own = trigger.kind === "condition" ? cronsOf(trigger.condition) : [];
  const windows = trigger.watches.flatMap(({ space }) => space.time ?? []);
  const schedules = [...own, ...windows].map(({ cron, timezone }) => ({ crons: [cron], timezone }));
  return trigger.kind === "cron" ? [trigger.schedule, ...schedules] : schedules;
}

/** How long before `from` a group must start for each of its crons and partitions to have gone round twice. */
export function runUp(group: readonly Trigger[], from: number): number {
  if (group.every((trigger) => trigger.kind === "cron")) return DAY;
  const distinct = new Map(group.flatMap(cadencesOf).map((each) => [`${each.crons.join()} ${each.timezone}`, each]));
  const lookBacks = [...distinct.values()].map(
    (schedule) => from - (take(dagsterTicksFrom(schedule, from, -1), 3).at(-1) ?? from),
  );
  // Whole days and a bit, so that the run-up opens on no tick.
  return Math.ceil(Math.min(Math.max(DAY, ...lookBacks), LONGEST_RUN_UP) / DAY) * DAY + 1;
}

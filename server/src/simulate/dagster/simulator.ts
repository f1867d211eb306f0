import { addTo } from "../../collections";
import { dagsterPartitionRuns, ticks, type Run, type Span } from "../../time";
import { Clock, Phase } from "../clock";
import type { AssetGraph, AssetNode } from "../graph";
import { lastKey, type KeySpace, type PartitionKey } from "../keySpace";
import type { World } from "../world";
import { Automation } from "./automation";
import { Instance } from "./instance";
import type { AssetSensorTrigger, CronTrigger, Trigger } from "./triggers";

function requestedKeys(
  { keys }: CronTrigger | AssetSensorTrigger,
  space: KeySpace,
  at: number,
  event: PartitionKey = null,
): readonly PartitionKey[] {
  if (keys === "newest") return space.keysOf(space.latest(at));
  if (keys === "computed") return [lastKey(space, at) ?? null];
  return [keys === "event" ? event : null];
}

function cronRequests(trigger: CronTrigger, space: KeySpace, span: Span): Run[] {
  const { schedule, keys, skipsExcluded } = trigger;
  const [cron] = schedule.crons;
  if (keys === "newest" && space.time && cron) {
    return dagsterPartitionRuns({ cron, partitions: space.time, skipsExcluded }, span);
  }
  return ticks("dagster", schedule, span).flatMap((at) =>
    requestedKeys(trigger, space, at).map((key) => ({ at, key })),
  );
}

type OnUpdate = (node: AssetNode, key: PartitionKey) => void;

/** A sensor sees only the newest event of an asset, so updates at one instant start one run. */
function assetSensor(trigger: AssetSensorTrigger, clock: Clock, start: (key: PartitionKey) => void): OnUpdate {
  const updated = new Set<AssetNode>();
  const needed = trigger.mode === "all" ? new Set(trigger.watches).size : 1;
  let newestKey: PartitionKey = null;
  return (node, key) => {
    updated.add(node);
    newestKey = key;
    clock.at(clock.now, Phase.decide, () => {
      if (updated.size < needed) return;
      updated.clear();
      start(newestKey);
    });
  };
}

/** The runs of each trigger. For a condition, `at` is when the asset's own step starts. */
export function simulateDagster(triggers: readonly Trigger[], graph: AssetGraph, world: World): Map<Trigger, Run[]> {
  const clock = new Clock(world.span.from, world.span.to);
  const watched = new Set(triggers.flatMap((trigger) => trigger.watches));
  const instance = new Instance(graph, world, clock, watched);
  const runs = new Map<Trigger, Run[]>();
  const record = (trigger: Trigger, space: KeySpace, at: number, key: PartitionKey): void => {
    const keys = space.fullKeys(key);
    clock.spend(Math.max(0, keys.length - 1));
    for (const full of keys) addTo(runs, trigger, { at, key: full });
  };

  const sensors = new Map<AssetNode, OnUpdate[]>();
  for (const trigger of triggers) {
    if (trigger.kind === "condition") continue;
    const space = graph.spaces.of(trigger.partitions);
    const selection = trigger.updates.some((node) => watched.has(node)) && instance.selectionOf(trigger.updates);
    const start = ({ key }: Pick<Run, "key">): void => {
      record(trigger, space, clock.now, trigger.keys === "computed" ? null : key);
      if (selection) instance.launch(selection, key);
    };
    if (trigger.kind === "cron") clock.each(cronRequests(trigger, space, world.span), start);
    else {
      const onUpdate = assetSensor(trigger, clock, (event) =>
        requestedKeys(trigger, space, clock.now, event).forEach((key) => start({ key })),
      );
      for (const node of trigger.watches) addTo(sensors, node, onUpdate);
    }
  }
  instance.listeners.push(({ node }, update) => {
    if (update) for (const onUpdate of sensors.get(node) ?? []) onUpdate(node, update.key);
  });

  const conditions = triggers.filter((trigger) => trigger.kind === "condition");
  const byNode = new Map(conditions.map((trigger) => [trigger.node, trigger]));
  new Automation(instance, conditions, (node, at, key) => {
    const trigger = byNode.get(node);
    if (trigger) record(trigger, node.space, at, key);
  });
  clock.run();
  return runs;
}

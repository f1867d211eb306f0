import { dagsterPartitionRuns, ticks, type Run, type Span } from "../../time";
import { Clock, Phase } from "../clock";
import { append } from "../collections";
import type { AssetGraph, AssetNode } from "../graph";
import { lastKey, type KeySpace, type PartitionKey } from "../keySpace";
import type { World } from "../world";
import { Automation } from "./automation";
import { Instance } from "./instance";
import type { AssetSensorTrigger, CronTrigger, Trigger } from "./triggers";

function requestedKeys(
  trigger: CronTrigger | AssetSensorTrigger,
  space: KeySpace,
  at: number,
): readonly PartitionKey[] {
  if (trigger.keys === "none") return [null];
  return trigger.keys === "computed" ? [lastKey(space, at) ?? null] : space.keysOf(space.latest(at));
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

/** Returns what to call when an asset that the sensor watches is updated. Updates at one instant start one run. */
function assetSensor(trigger: AssetSensorTrigger, clock: Clock, start: () => void): (node: AssetNode) => void {
  const updated = new Set<AssetNode>();
  const needed = trigger.mode === "all" ? new Set(trigger.watches).size : 1;
  return (node) => {
    updated.add(node);
    clock.at(clock.now, Phase.decide, () => {
      if (updated.size < needed) return;
      updated.clear();
      start();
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
    for (const full of space.fullKeys(key)) append(runs, trigger, { at, key: full });
  };

  const sensors = new Map<AssetNode, ((node: AssetNode) => void)[]>();
  for (const trigger of triggers) {
    if (trigger.kind === "condition") continue;
    const space = graph.spaces.of(trigger.partitions);
    const steps = trigger.updates.some((node) => watched.has(node)) ? instance.stepsOf(trigger.updates) : [];
    const start = ({ key }: Pick<Run, "key">): void => {
      record(trigger, space, clock.now, trigger.keys === "computed" ? null : key);
      if (steps.length > 0) instance.launch(steps, key);
    };
    if (trigger.kind === "cron") clock.each(cronRequests(trigger, space, world.span), start);
    else {
      const onUpdate = assetSensor(trigger, clock, () =>
        requestedKeys(trigger, space, clock.now).forEach((key) => start({ key })),
      );
      for (const node of trigger.watches) append(sensors, node, onUpdate);
    }
  }
  instance.listeners.push(({ node }, updated) => {
    if (updated) for (const onUpdate of sensors.get(node) ?? []) onUpdate(node);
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

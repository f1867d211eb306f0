import { addTo, getOrCreate, perObject } from "../collections";
import type { Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { eventPartitions } from "../plan/events";
import type { Plan, PlannedDag } from "../plan/types";
import type { Run } from "../time";
import { simulateAirflow, type StartListener } from "./airflow/simulator";
import type { Trigger } from "./dagster/triggers";
import { lastKey, type KeySpaces, type PartitionKey } from "./keySpace";
import type { Lane } from "./lanes";
import type { OutsideUpdate, World } from "./world";

const producersByUri = perObject(
  (plan: Plan): ReadonlyMap<string, PlannedDag> =>
    new Map(plan.dags.flatMap((dag) => dag.tasks.flatMap(({ outlets }) => outlets.map(({ uri }) => [uri, dag])))),
);

/** An update from outside has a key if the asset's planned DAG would have given it one. */
function eventKey({ node, key, at }: OutsideUpdate, { plan, settings }: Analysis, spaces: KeySpaces): PartitionKey {
  const producer = producersByUri(plan).get(plan.airflowAsset(node.key).uri);
  if (!producer) return settings.airflowVersion >= "3.2" ? key : null;
  const partitions = eventPartitions(producer, node.asset?.partitions !== undefined, settings.airflowVersion);
  return partitions ? (key ?? lastKey(spaces.of(partitions), at) ?? null) : null;
}

function recorderOf(trigger: Trigger, runs: Run[]): StartListener {
  const hidesKeys = trigger.kind !== "condition" && trigger.keys === "computed";
  return (at, keys) => {
    for (const key of hidesKeys ? keys.slice(0, 1).map(() => null) : keys) runs.push({ at, key });
  };
}

/** The runs of each trigger that has this lane. With `unpauseAt`, Airflow does nothing before then. */
export function airflowRuns(
  lane: Lane,
  world: World,
  analysis: Analysis,
  spaces: KeySpaces,
  unpauseAt: number | undefined,
): Map<Trigger, Run[]> {
  const runs = new Map<Trigger, Run[]>();
  const probed = new Map<string, Map<Key | undefined, StartListener[]>>();
  for (const [trigger, { dagIds, asset }] of lane.probes) {
    const record = recorderOf(
      trigger,
      getOrCreate(runs, trigger, () => []),
    );
    for (const id of dagIds) {
      const byAsset = getOrCreate(probed, id, () => new Map());
      addTo(byAsset, asset, record);
    }
  }
  if (runs.size === 0) return runs;

  const uriOf = (key: Key): string => analysis.plan.airflowAsset(key).uri;
  const replayed = new Map([...world.replayed].map(([key, filledAt]) => [uriOf(key), filledAt]));
  const from = unpauseAt ?? world.span.from;
  simulateAirflow(lane.dags, {
    span: { from, to: world.span.to },
    unpause: unpauseAt !== undefined,
    work: world.work,
    spaces,
    updates: world.updates
      .filter(({ at }) => at >= from)
      .map((update) => ({
        at: update.at,
        uri: uriOf(update.node.key),
        key: eventKey(update, analysis, spaces),
        fills: [update.key],
      })),
    isReplayed: (uri) => replayed.has(uri),
    filledAt: (uri) => replayed.get(uri) ?? from,
    listenerOf(dag, task) {
      const byAsset = probed.get(dag.id);
      const listeners = (task?.assets ?? [undefined]).flatMap((asset) => byAsset?.get(asset) ?? []);
      if (listeners.length < 2) return listeners[0];
      return (at, keys) => listeners.forEach((listener) => listener(at, keys));
    },
  });
  return runs;
}

import { indexBy, perObject } from "../collections";
import type { Asset, Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { eventPartitions } from "../plan/events";
import { assetsAwaitedBy } from "../plan/expressions";
import { plannedDagsOf } from "../plan/definitions";
import type { PlannedDag, Row } from "../plan/types";

export interface GraphNode {
  readonly id: string;
  readonly name: string;
  /** Null for a dep that nothing declares. */
  readonly rowId: string | null;
  readonly dagId: string | null;
  readonly keyed: boolean;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  /** `triggers` includes an upstream that a guard waits for. */
  readonly kind: "orders" | "triggers" | "reads";
  /** Why the look-alike Airflow schedule would never fire on this edge. */
  readonly neverFires?: string;
}

export interface AssetGraph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
}

function namesAwaitedBy({ schedule, guards }: PlannedDag): string[] {
  const guarded = guards.flatMap((guard) => ("deps" in guard ? guard.deps : []));
  return [...assetsAwaitedBy(schedule), ...guarded.map(({ asset }) => asset)].map(({ name }) => name);
}

/** The rows of the conditions and sensors that start each DAG. */
function triggersByDag(rows: readonly Row[]): Map<PlannedDag, Row[]> {
  return indexBy(rows, (row) =>
    row.subject.kind === "condition" || row.subject.kind === "sensor" ? plannedDagsOf(row) : [],
  );
}

export function assetGraphOf({ plan, dagster, comparison, settings }: Analysis): AssetGraph {
  const rowsByAsset = new Map<Asset, Row>(
    plan.rows.flatMap((row) => (row.subject.kind === "asset" ? [[row.subject.asset, row]] : [])),
  );
  const triggers = triggersByDag(plan.rows);
  const namesThatStart = perObject(
    (dag: PlannedDag) => new Set(triggers.get(dag)?.flatMap(plannedDagsOf).flatMap(namesAwaitedBy)),
  );
  const nodes = new Map<string, GraphNode>();
  const edges: GraphEdge[] = [];

  function neverFires(trigger: Row, key: Key, upstream: Asset | undefined): string | undefined {
    const naive = trigger.naive?.schedule;
    const { name } = plan.airflowAsset(key);
    if (!naive || !assetsAwaitedBy(naive).some((asset) => asset.name === name)) return undefined;
    const producer = upstream && rowsByAsset.get(upstream)?.dag;
    const keyed =
      producer !== undefined &&
      eventPartitions(producer, upstream?.partitions !== undefined, settings.airflowVersion) !== undefined;
    if (keyed === (naive.kind === "keyed-assets") || comparison.matchOf(trigger).triggerIsFaithful) return undefined;
    return keyed
      ? `${key} → ${trigger.name}: a plain asset schedule ignores events that carry a partition key.`
      : `${key} → ${trigger.name}: a partitioned asset schedule ignores events that carry no key.`;
  }

  for (const [asset, row] of rowsByAsset) {
    const resolve = (key: Key): Asset | undefined => dagster.resolve(row.location, key)?.asset;
    // An external spec of what another location produces is that asset, not a second one.
    if ((resolve(asset.key) ?? asset) !== asset) continue;
    nodes.set(row.id, {
      id: row.id,
      name: asset.key,
      rowId: row.id,
      dagId: row.dag?.id ?? null,
      keyed: asset.partitions !== undefined,
    });
    const startedBy = (row.dag && triggers.get(row.dag)) ?? [];
    for (const key of new Set(asset.deps.map((dep) => dep.key))) {
      const upstream = resolve(key);
      if (upstream === asset) continue;
      const upstreamRow = upstream && rowsByAsset.get(upstream);
      const from = upstreamRow?.id ?? `${row.location.name} ${key}`;
      if (!upstreamRow) nodes.set(from, { id: from, name: key, rowId: null, dagId: null, keyed: false });
      const isAwaited = row.dag !== undefined && namesThatStart(row.dag).has(plan.airflowAsset(key).name);
      edges.push({
        from,
        to: row.id,
        kind: row.dag && row.dag === upstreamRow?.dag ? "orders" : isAwaited ? "triggers" : "reads",
        neverFires: startedBy.map((trigger) => neverFires(trigger, key, upstream)).find(Boolean),
      });
    }
  }
  return { nodes: [...nodes.values()], edges };
}

// How asset events become runs, after airflow/assets/manager.py and the scheduler.
import { getOrCreate } from "../../collections";
import { assetsIn } from "../../plan/expressions";
import type { AssetExpression, Mapper } from "../../plan/types";
import { keyMapperOf, type KeyMapper } from "./mappers";
import type { Deployment } from "./simulator";

type Sources = Set<string | undefined>;

function holds(expression: AssetExpression, isReady: (uri: string) => boolean): boolean {
  if (expression.kind === "asset") return isReady(expression.asset.uri);
  const test = (operand: AssetExpression): boolean => holds(operand, isReady);
  return expression.kind === "any" ? expression.operands.some(test) : expression.operands.every(test);
}

/** A plain asset schedule. It ignores keyed events, and repeats of an asset that is already queued. */
export class AssetQueue {
  private readonly queued = new Set<string>();
  private sources: Sources = new Set();

  constructor(
    private readonly expression: AssetExpression,
    { events }: Deployment,
    onChange: () => void,
  ) {
    for (const { uri } of assetsIn(expression)) {
      events.follow(uri).listen(({ key, source }) => {
        if (key !== null) return;
        this.queued.add(uri);
        this.sources.add(source);
        onChange();
      });
    }
  }

  /** Empties the queue if it makes a run, and gives the DAGs whose events did. */
  take(): Sources | undefined {
    if (this.queued.size === 0 || !holds(this.expression, (uri) => this.queued.has(uri))) return undefined;
    const { sources } = this;
    this.queued.clear();
    this.sources = new Set();
    return sources;
  }
}

interface PendingKey {
  readonly arrived: Map<string, Set<string>>;
  readonly sources: Sources;
  readonly start: () => void;
  readonly isComplete: () => boolean;
}

/** The scheduler looks at no more than this many waiting keys, the oldest first, whichever DAGs they belong to. */
const EXAMINED_KEYS = 500;

/** The keys for which some `PartitionedAssetTimetable` has had an event, and has not yet made a run. */
export class PendingKeys {
  private readonly examined = new Set<PendingKey>();
  private readonly overflow = new Set<PendingKey>();
  private readonly touched = new Set<PendingKey>();

  touch(pending: PendingKey): void {
    if (this.examined.has(pending)) this.touched.add(pending);
    else this.overflow.add(pending);
  }

  startComplete(): void {
    if (this.touched.size === 0 && this.overflow.size === 0) return;
    do {
      for (const pending of this.overflow) {
        if (this.examined.size >= EXAMINED_KEYS) break;
        this.overflow.delete(pending);
        this.examined.add(pending);
        this.touched.add(pending);
      }
      const complete = [...this.touched].filter((pending) => pending.isComplete());
      this.touched.clear();
      for (const pending of complete) {
        this.examined.delete(pending);
        pending.start();
      }
    } while (this.overflow.size > 0 && this.examined.size < EXAMINED_KEYS);
  }
}

/** A `PartitionedAssetTimetable`. It ignores unkeyed events, and starts a run for each key, however busy the DAG is. */
export function followKeys(
  expression: AssetExpression,
  mappers: ReadonlyMap<string, Mapper>,
  deployment: Deployment,
  start: (key: string, sources: Sources) => void,
): void {
  const { clock, events, pendingKeys, spaces } = deployment;
  const byUri = new Map<string, KeyMapper>(
    assetsIn(expression).map(({ name, uri }) => [uri, keyMapperOf(mappers.get(name), spaces)]),
  );
  const waiting = new Map<string, PendingKey>();
  const open = (key: string): PendingKey => {
    const arrived = new Map<string, Set<string>>();
    const sources: Sources = new Set();
    const isReady = (uri: string): boolean => {
      const keys = arrived.get(uri);
      return keys !== undefined && (byUri.get(uri)?.toUpstream?.(key, clock.now) ?? []).every((each) => keys.has(each));
    };
    const isComplete = (): boolean => holds(expression, isReady);
    return { arrived, sources, isComplete, start: () => waiting.delete(key) && start(key, sources) };
  };
  for (const [uri, mapper] of byUri) {
    events.follow(uri).listen(({ key: upstreamKey, source }) => {
      if (upstreamKey === null) return;
      for (const key of mapper.toDownstream(upstreamKey, clock.now)) {
        clock.spend(1);
        const pending = getOrCreate(waiting, key, () => open(key));
        getOrCreate(pending.arrived, uri, () => new Set()).add(upstreamKey);
        pending.sources.add(source);
        pendingKeys.touch(pending);
      }
      deployment.wake();
    });
  }
}

import type { AssetNode } from "../graph";
import type { PartitionKey } from "../keySpace";
import { NOTHING, difference, union, type Subset } from "../subset";

export interface DagsterRun {
  /** The assets that it selects. */
  readonly members: ReadonlySet<AssetNode>;
}

export interface Update {
  readonly at: number;
  readonly subset: Subset;
}

/** What Dagster's instance knows of one asset. */
export class AssetState {
  inProgress = NOTHING;
  failed = NOTHING;
  /** Since the last evaluation. */
  updates: Update[] = [];
  /** The newest update of any partition, and its place among those of all assets. */
  newest: { readonly at: number; readonly order: number };
  /** By the evaluation under way, and by the one before. */
  requested = NOTHING;
  previouslyRequested = NOTHING;
  /** Dagster looks only at the newest run that was to fill a partition. */
  private readonly newestRuns = new Map<PartitionKey, DagsterRun>();
  private readonly fillers = new Map<PartitionKey, DagsterRun | undefined>();

  constructor(
    readonly node: AssetNode,
    public filled: Subset,
    filledAt: number,
  ) {
    this.newest = { at: filledAt, order: 0 };
  }

  plan(key: PartitionKey, run: DagsterRun): void {
    const subset = this.node.space.subsetOf(key);
    this.newestRuns.set(key, run);
    this.inProgress = union(this.inProgress, subset);
    this.failed = difference(this.failed, subset);
  }

  finish(key: PartitionKey, run: DagsterRun, succeeded: boolean): void {
    if (this.newestRuns.get(key) !== run) return;
    const subset = this.node.space.subsetOf(key);
    this.newestRuns.delete(key);
    this.inProgress = difference(this.inProgress, subset);
    if (!succeeded) this.failed = union(this.failed, subset);
  }

  fill(at: number, key: PartitionKey, run?: DagsterRun): void {
    const subset = this.node.space.subsetOf(key);
    this.filled = union(this.filled, subset);
    this.failed = difference(this.failed, subset);
    // A partition is no longer in progress once any run has filled it.
    if (key !== null) this.inProgress = difference(this.inProgress, subset);
    this.updates.push({ at, subset });
    this.fillers.set(key, run);
  }

  /** The run that last filled a partition. */
  fillerOf(key: PartitionKey): DagsterRun | undefined {
    return this.fillers.get(key);
  }
}

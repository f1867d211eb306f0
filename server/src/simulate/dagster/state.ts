import type { AssetNode } from "../graph";
import type { PartitionKey } from "../keySpace";
import { NOTHING, difference, union, type Subset } from "../subset";

/** The assets that one run selects. */
export type RunSelection = ReadonlySet<AssetNode>;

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
  /** By the evaluation under way, and by the one before. */
  requested = NOTHING;
  previouslyRequested = NOTHING;
  /** Dagster looks only at the newest run that was to fill a partition. */
  private readonly newestRuns = new Map<PartitionKey, RunSelection>();
  private readonly fillers = new Map<PartitionKey, RunSelection | undefined>();

  constructor(
    readonly node: AssetNode,
    public filled: Subset,
  ) {}

  plan(key: PartitionKey, run: RunSelection): void {
    const subset = this.node.space.subsetOf(key);
    this.newestRuns.set(key, run);
    this.inProgress = union(this.inProgress, subset);
    this.failed = difference(this.failed, subset);
  }

  finish(key: PartitionKey, run: RunSelection, succeeded: boolean): void {
    if (this.newestRuns.get(key) !== run) return;
    const subset = this.node.space.subsetOf(key);
    this.newestRuns.delete(key);
    this.inProgress = difference(this.inProgress, subset);
    if (!succeeded) this.failed = union(this.failed, subset);
  }

  fill(at: number, key: PartitionKey, run?: RunSelection): void {
    const subset = this.node.space.subsetOf(key);
    this.filled = union(this.filled, subset);
    this.failed = difference(this.failed, subset);
    // A partition is no longer in progress once any run has filled it.
    if (key !== null) this.inProgress = difference(this.inProgress, subset);
    this.updates.push({ at, subset });
    this.fillers.set(key, run);
  }

  /** The run that last filled a partition. */
  fillerOf(key: PartitionKey): RunSelection | undefined {
    return this.fillers.get(key);
  }
}

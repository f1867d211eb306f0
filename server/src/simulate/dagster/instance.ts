import { getOrCreate, inDependencyOrder } from "../../collections";
import { Phase, type Clock } from "../clock";
import type { AssetGraph, AssetNode } from "../graph";
import type { PartitionKey } from "../keySpace";
import type { Course, Outcome, Step, World } from "../world";
import { AssetState, type DagsterRun } from "./state";

export interface AssetStep extends Step {
  readonly nodes: readonly AssetNode[];
}

/** What a run does. */
interface Selection {
  readonly nodes: readonly AssetNode[];
  readonly members: ReadonlySet<AssetNode>;
  readonly course: (start: number) => Course<AssetStep>;
}

/** A job's assets are one list for as long as the project is unchanged. */
const stepsByNodes = new WeakMap<readonly AssetNode[], readonly AssetStep[]>();

/** Runs assets, and keeps what came of it. */
export class Instance {
  /** Told when an asset's state changes, and of the key if that was an update. */
  readonly listeners: ((state: AssetState, update?: { key: PartitionKey }) => void)[] = [];
  private readonly states = new Map<AssetNode, AssetState>();
  /** The last selection that began with each asset, since most come again and again. */
  private readonly selections = new Map<AssetNode | undefined, Selection>();
  private updateCount = 0;

  constructor(
    readonly graph: AssetGraph,
    readonly world: World,
    readonly clock: Clock,
    /** The assets whose state anything looks at. */
    private readonly watched: ReadonlySet<AssetNode>,
  ) {
    clock.each(world.updates, ({ node, key }) => this.fill(node, key));
  }

  stateOf(node: AssetNode): AssetState {
    return getOrCreate(this.states, node, () => {
      const filledAt = this.world.replayed.get(node.key) ?? this.world.span.from;
      return new AssetState(node, node.space.existing(filledAt), filledAt);
    });
  }

  isLive(node: AssetNode): boolean {
    return !this.world.replayed.has(node.key);
  }

  selectionOf(nodes: readonly AssetNode[]): Selection {
    const known = this.selections.get(nodes[0]);
    if (known?.nodes.length === nodes.length && known.nodes.every((node, index) => node === nodes[index])) return known;
    const steps = getOrCreate(stepsByNodes, nodes, () => this.stepsOf(nodes));
    const course = this.world.work.courseOf(steps, (step) =>
      step.nodes.some((node) => this.watched.has(node)) ? step : undefined,
    );
    const selection = { nodes, members: new Set(nodes), course };
    this.selections.set(nodes[0], selection);
    return selection;
  }

  /** One step for each computation among `nodes`, each after the steps that it reads from. */
  private stepsOf(nodes: Iterable<AssetNode>): AssetStep[] {
    const steps = new Map<object, { nodes: AssetNode[]; assets: string[]; after: AssetStep[]; length: number }>();
    const stepByNode = new Map<AssetNode, AssetStep>();
    for (const node of nodes) {
      const step = getOrCreate(steps, node.asset?.computation ?? node, () => ({
        nodes: [],
        assets: [],
        after: [],
        length: 1,
      }));
      step.nodes.push(node);
      step.assets.push(node.key);
      stepByNode.set(node, step);
    }
    for (const step of steps.values()) {
      const parents = step.nodes.flatMap((node) => [...this.graph.parents(node).keys()]);
      step.after = [...new Set(parents.flatMap((parent) => stepByNode.get(parent) ?? []))].filter(
        (each) => each !== step,
      );
    }
    const byStep = new Map<Step, AssetStep>([...steps.values()].map((step) => [step, step]));
    return inDependencyOrder<Step>(steps.values(), (step) => step.after).ordered.flatMap(
      (step) => byStep.get(step) ?? [],
    );
  }

  /** Gives the outcomes of the steps that update a watched asset. */
  launch({ course, members }: Selection, key: PartitionKey): readonly Outcome<AssetStep>[] {
    const { clock } = this;
    const run: DagsterRun = { members };
    const { outcomes } = course(clock.now);
    clock.spend(outcomes.length);
    for (const { step, end, state, again } of outcomes) {
      for (const node of step.nodes) {
        if (!this.watched.has(node) || !this.isLive(node)) continue;
        const own = node.asset?.partitions ? key : null;
        const asset = this.stateOf(node);
        asset.plan(own, run);
        this.tell(asset);
        clock.at(end, Phase.work, () => {
          asset.finish(own, run, state === "succeeded");
          if (state === "succeeded") this.fill(node, own, run);
          else this.tell(asset);
        });
        if (again !== undefined) clock.at(again, Phase.work, () => this.fill(node, own));
      }
    }
    return outcomes;
  }

  private fill(node: AssetNode, key: PartitionKey, run?: DagsterRun): void {
    const state = this.stateOf(node);
    state.fill(this.clock.now, key, run);
    state.newest = { at: this.clock.now, order: ++this.updateCount };
    this.tell(state, { key });
  }

  private tell(state: AssetState, update?: { key: PartitionKey }): void {
    for (const listener of this.listeners) listener(state, update);
  }
}

// What an automation condition sees of the assets that it looks at.
import type { Condition, Key, PartitionMapping } from "../../dagster/model";
import { Unknown } from "../../python/values";
import type { CronSchedule } from "../../time";
import type { AssetGraph, AssetNode } from "../graph";
import type { KeyMapping, KeyMappings } from "../keyMapping";
import { UNPARTITIONED } from "../keySpace";
import type { Subset } from "../subset";
import type { Instance } from "./instance";
import type { AssetState } from "./state";

/** What the evaluation of one asset's condition can ask of the simulator. */
export interface Context {
  readonly root: AssetNode;
  readonly instance: Instance;
  readonly mappings: KeyMappings;
  /** When the condition was last evaluated. */
  readonly previous: number | undefined;
  /** Has the condition evaluated at each tick, and gives the time of the last. */
  followCron(schedule: CronSchedule): () => number;
}

/** The way to another asset, and how partitions map there and back. Between unpartitioned assets they need not. */
export interface Link {
  readonly view: View;
  readonly keys?: { readonly there: KeyMapping["needed"]; readonly back: KeyMapping["needed"] };
}

/** The assets that a clause is about, unless they are just the deps. These were chosen for the asset with the condition. */
export function chosenTargets(condition: Condition): readonly Key[] | undefined {
  if (condition.op === "asset_matches") return [condition.key];
  if (!("deps" in condition)) return [];
  const { deps, allow, ignore, throughVirtual } = condition;
  if (deps instanceof Unknown) return [];
  return allow || ignore || throughVirtual ? deps : undefined;
}

/** The other assets that a part of a condition is evaluated against. */
export function targetsOf(condition: Condition, node: AssetNode, graph: AssetGraph): AssetNode[] {
  return chosenTargets(condition)?.map((key) => graph.node(node.location, key)) ?? [...graph.parents(node).keys()];
}

/** One asset as one asset's condition sees it. All that an evaluation remembers is here, so evaluators can be shared. */
export class View {
  readonly state: AssetState;
  /** By the slot of the operator that remembers it. */
  readonly memory: Subset[] = [];
  private readonly links: (readonly Link[])[] = [];

  /** `narrow` gives the partitions about which operators must remember, if that is not all that exist. */
  constructor(
    readonly node: AssetNode,
    readonly context: Context,
    private readonly narrow?: (now: number) => Subset,
  ) {
    this.state = context.instance.stateOf(node);
  }

  get now(): number {
    return this.context.instance.clock.now;
  }

  everything(): Subset {
    return this.narrow ? this.narrow(this.now) : this.node.space.existing(this.now);
  }

  /** Clauses about the same assets have the same slot. */
  linksOf(clause: Condition, slot: number): readonly Link[] {
    const { graph } = this.context.instance;
    return (this.links[slot] ??= targetsOf(clause, this.node, graph).map((target) => this.linkTo(target)));
  }

  private linkTo(target: AssetNode): Link {
    const { node, context } = this;
    const view = new View(target, context);
    if (node.space === UNPARTITIONED && target.space === UNPARTITIONED) return { view };
    const { graph } = context.instance;
    const downwards = target === node ? undefined : graph.parents(target).get(node);
    if (downwards) {
      const { readers, needed } = context.mappings.of(node.space, target.space, downwards);
      return { view, keys: { there: readers, back: needed } };
    }
    const unrelated: PartitionMapping = { kind: target.space === node.space ? "identity" : "all" };
    const upwards = graph.parents(node).get(target) ?? unrelated;
    const { readers, needed } = context.mappings.of(target.space, node.space, upwards);
    return { view, keys: { there: needed, back: readers } };
  }
}

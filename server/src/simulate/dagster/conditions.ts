// Evaluates an AutomationCondition as dagster/_core/definitions/declarative_automation does.
import { childrenOf } from "../../dagster/conditions";
import type { Condition, PartitionMapping } from "../../dagster/model";
import { Unknown } from "../../python/values";
import type { CronSchedule } from "../../time";
import type { AssetGraph, AssetNode } from "../graph";
import type { KeyMapping } from "../keyMapping";
import { UNPARTITIONED, subsetOfKeys } from "../keySpace";
import { NOTHING, difference, intersection, isEmpty, union, unionOf, type Subset } from "../subset";
import type { AssetState } from "./state";

/** What the evaluation of one asset's condition can ask of the simulator. */
export interface Context {
  readonly root: AssetNode;
  readonly graph: AssetGraph;
  now(): number;
  /** When the condition was last evaluated. */
  previous(): number | undefined;
  stateOf(node: AssetNode): AssetState;
  /** Whether runs that the simulation starts update the asset. */
  isLive(node: AssetNode): boolean;
  hasChecks(node: AssetNode, blockingOnly: boolean): boolean;
  mapping(parent: AssetNode, child: AssetNode, mapping: PartitionMapping): KeyMapping;
  /** Has the condition evaluated at each tick, and gives the time of the last. */
  followCron(schedule: CronSchedule): () => number;
}

interface Result {
  readonly subset: Subset;
  /** When each part became true. `since` needs it to tell which of two events in one evaluation came last. */
  readonly timing?: readonly { readonly at: number; readonly subset: Subset }[];
}

/** Keeps what it must remember between evaluations in its closure. */
type Evaluator = (candidates: Subset) => Result;
type Operand = (state: AssetState, context: Context, candidates: Subset) => Result;

const FALSE: Result = { subset: NOTHING };

const resultOf = (subset: Subset): Result => (isEmpty(subset) ? FALSE : { subset });

export function runsWithRoot({ node }: AssetState, { root, graph, isLive }: Context): boolean {
  if (node.location !== root.location || node.space !== root.space) return false;
  if (node.asset?.kind !== "materializable" || !isLive(node)) return false;
  return node.space === UNPARTITIONED || ["time", "identity", undefined].includes(graph.parents(root).get(node)?.kind);
}

const newlyUpdated: Operand = ({ updates }, context) =>
  updates.length === 0 || context.previous() === undefined
    ? FALSE
    : { subset: unionOf(updates.map(({ subset }) => subset)), timing: updates };

/** Checks are taken to pass, code not to change, and each update to bring a new data version. */
const OPERANDS: Readonly<Record<string, Operand>> = {
  missing: ({ filled }, _, candidates) => ({ subset: difference(candidates, filled) }),
  run_in_progress: ({ inProgress }) => ({ subset: inProgress }),
  backfill_in_progress: () => FALSE,
  execution_failed: ({ failed }) => ({ subset: failed }),
  will_be_requested: (state, context) =>
    !isEmpty(state.requested) && runsWithRoot(state, context) ? { subset: state.requested } : FALSE,
  newly_requested: ({ previouslyRequested: subset }, context) =>
    isEmpty(subset) ? FALSE : { subset, timing: [{ at: context.previous() ?? 0, subset }] },
  newly_updated: newlyUpdated,
  data_version_changed: (...args) => ({ subset: newlyUpdated(...args).subset }),
  initial_evaluation: (_, context, candidates) => (context.previous() === undefined ? { subset: candidates } : FALSE),
  code_version_changed: () => FALSE,
  check_passed: ({ filled }) => ({ subset: filled }),
  check_failed: () => FALSE,
  executed_with_root_target: (state, { root }, candidates) => {
    const { space } = state.node;
    if (state.node === root) return FALSE;
    return {
      subset: subsetOfKeys(
        space,
        space.keysOf(candidates).filter((key) => state.fillerOf(key)?.members.has(root)),
      ),
    };
  },
};

export function isSimulatedOperand(name: string): boolean {
  return Object.hasOwn(OPERANDS, name);
}

/** The other assets that a part of a condition is evaluated against. */
export function targetsOf(condition: Condition, node: AssetNode, graph: AssetGraph): AssetNode[] {
  if (condition.op === "asset_matches") return [graph.node(node.location, condition.key)];
  if (!("deps" in condition) || condition.deps instanceof Unknown) return [];
  // `deps` is narrowed for the asset that has the condition. A nested clause is about a dep's deps.
  const narrowed = condition.allow !== undefined || condition.ignore !== undefined;
  return narrowed ? condition.deps.map((key) => graph.node(node.location, key)) : [...graph.parents(node).keys()];
}

/** Evaluates a condition on another asset, and maps the result back. */
function matches(operand: Condition, node: AssetNode, target: AssetNode, context: Context): Evaluator {
  const { graph } = context;
  const evaluate = compile(operand, target, context, () => target.space.existing(context.now()));
  if (node.space === UNPARTITIONED && target.space === UNPARTITIONED) return evaluate;
  const downwards = target === node ? undefined : graph.parents(target).get(node);
  const unrelated: PartitionMapping = { kind: target.space === node.space ? "identity" : "all" };
  const mapping = downwards
    ? context.mapping(node, target, downwards)
    : context.mapping(target, node, graph.parents(node).get(target) ?? unrelated);
  const [there, back] = downwards ? [mapping.readers, mapping.needed] : [mapping.needed, mapping.readers];
  const existing = (map: typeof there, subset: Subset, { space }: AssetNode): Subset =>
    isEmpty(subset) ? NOTHING : intersection(map(subset, context.now()), space.existing(context.now()));
  return (candidates) => {
    const { subset, timing } = evaluate(existing(there, candidates, target));
    if (isEmpty(subset)) return FALSE;
    return {
      subset: existing(back, subset, node),
      timing: timing?.map((each) => ({ at: each.at, subset: existing(back, each.subset, node) })),
    };
  };
}

function since(trigger: Evaluator, reset: Evaluator, everything: () => Subset): Evaluator {
  let latched = NOTHING;
  return () => {
    const candidates = everything();
    const set = trigger(candidates);
    const cleared = reset(candidates);
    if (set === FALSE && isEmpty(latched)) return FALSE;
    latched = intersection(difference(union(latched, set.subset), cleared.subset), candidates);
    const both = intersection(set.subset, cleared.subset);
    if (!isEmpty(both) && cleared.timing) {
      for (const { at, subset } of set.timing ?? []) {
        const clearedSince = unionOf(cleared.timing.filter((each) => each.at >= at).map((each) => each.subset));
        latched = union(latched, intersection(difference(subset, clearedSince), both));
      }
    }
    return { subset: latched, timing: set.timing };
  };
}

function remembers(condition: Condition): boolean {
  return condition.op === "since" || condition.op === "newly_true" || childrenOf(condition).some(remembers);
}

/**
 * A child that has something to remember is evaluated each time, whatever the result. `everything` gives the partitions
 * about which it must remember.
 */
function compile(condition: Condition, node: AssetNode, context: Context, everything: () => Subset): Evaluator {
  const child = (operand: Condition): Evaluator => compile(operand, node, context, everything);
  const onTargets = (operand: Condition): Evaluator[] =>
    targetsOf(condition, node, context.graph).map((target) => matches(operand, node, target, context));
  const leaf =
    (evaluate: Evaluator): Evaluator =>
    (candidates) =>
      isEmpty(candidates) ? FALSE : evaluate(candidates);

  switch (condition.op) {
    case "and": {
      const operands = condition.operands.map(child);
      const needed = condition.operands.findLastIndex(remembers) + 1;
      const [always, rest] = [operands.slice(0, needed), operands.slice(needed)];
      return (candidates) => {
        let left = candidates;
        for (const operand of always) left = intersection(left, operand(left).subset);
        for (const operand of rest) if (!isEmpty(left)) left = intersection(left, operand(left).subset);
        return resultOf(left);
      };
    }
    case "or": {
      const operands = condition.operands.map(child);
      return (candidates) => {
        let found = NOTHING;
        for (const operand of operands) found = union(found, operand(candidates).subset);
        return resultOf(found);
      };
    }
    case "not": {
      const operand = child(condition.operand);
      return (candidates) => resultOf(difference(candidates, operand(candidates).subset));
    }
    case "newly_true": {
      const operand = child(condition.operand);
      let before = NOTHING;
      return (candidates) => {
        const { subset } = operand(everything());
        const fresh = difference(subset, before);
        before = subset;
        return { subset: intersection(candidates, fresh) };
      };
    }
    case "since":
      return since(child(condition.trigger), child(condition.reset), everything);
    case "asset_matches":
      return onTargets(condition.operand)[0] ?? (() => FALSE);
    case "any_deps": {
      const deps = onTargets(condition.operand);
      return (candidates) => {
        const results: Result[] = [];
        for (const dep of deps) {
          const result = dep(candidates);
          if (result !== FALSE) results.push(result);
        }
        if (results.length === 0) return FALSE;
        const timing = results.flatMap((result) => result.timing ?? []);
        const subset = intersection(candidates, unionOf(results.map((result) => result.subset)));
        return { subset, timing: timing.length > 0 ? timing : undefined };
      };
    }
    case "all_deps": {
      const deps = onTargets(condition.operand);
      return (candidates) => ({
        subset: deps.reduce((left, dep) => intersection(left, dep(candidates).subset), candidates),
      });
    }
    case "any_checks":
    case "all_checks":
      if (context.hasChecks(node, condition.blockingOnly)) return child(condition.operand);
      return (candidates) => (condition.op === "all_checks" ? { subset: candidates } : FALSE);
    case "cron_tick_passed": {
      const lastTick = context.followCron({ crons: [condition.cron], timezone: condition.timezone });
      return leaf((subset) =>
        lastTick() > (context.previous() ?? Infinity) ? { subset, timing: [{ at: lastTick(), subset }] } : FALSE,
      );
    }
    case "in_latest_time_window":
      return leaf(() => ({ subset: node.space.latest(context.now(), condition.lookbackSeconds) }));
    default: {
      const operand = condition.op === "operand" ? OPERANDS[condition.name] : undefined;
      if (!operand) throw new Error("A condition that cannot be simulated was not ruled out.");
      const state = context.stateOf(node);
      return (candidates) => (isEmpty(candidates) ? FALSE : operand(state, context, candidates));
    }
  }
}

/** Gives the partitions that an asset's condition requests now. */
export function requester(condition: Condition, context: Context): () => Subset {
  const { space } = context.root;
  // A partition that has left the latest window never returns to it, so nothing need be remembered of it.
  const window =
    condition.op === "and" ? condition.operands.find((operand) => operand.op === "in_latest_time_window") : undefined;
  const candidates = (): Subset =>
    window ? space.latest(context.now(), window.lookbackSeconds) : space.existing(context.now());
  const evaluate = compile(condition, context.root, context, candidates);
  return () => evaluate(candidates()).subset;
}

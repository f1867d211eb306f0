// Evaluates an AutomationCondition as dagster/_core/definitions/declarative_automation does.
import { getOrCreate, perObject } from "../../collections";
import { childrenOf, cronsOf, nameOf } from "../../dagster/conditions";
import type { CodeLocation, Condition } from "../../dagster/model";
import type { AssetNode } from "../graph";
import type { KeyMapping } from "../keyMapping";
import { NOTHING, difference, intersection, isEmpty, union, unionOf, type Subset } from "../subset";
import { FALSE, operandNamed, resultOf, type Evaluator, type Result } from "./operands";
import type { Update } from "./state";
import { View, chosenTargets, type Context, type Link } from "./view";

const checksByAsset = perObject((location: CodeLocation) => Map.groupBy(location.checks, ({ asset }) => asset));

function hasChecks({ location, key }: AssetNode, blockingOnly: boolean): boolean {
  const checks = checksByAsset(location).get(key) ?? [];
  return checks.some((check) => check.blocking || !blockingOnly);
}

/** Maps partitions onto those that exist of another asset. */
function mapOnto({ node, now }: View, map: KeyMapping["needed"], subset: Subset): Subset {
  return isEmpty(subset) ? NOTHING : intersection(map(subset, now), node.space.existing(now));
}

/** Evaluates a condition on another asset, and maps the result back. */
function across(from: View, { view, keys }: Link, evaluate: Evaluator, candidates: Subset): Result {
  if (!keys) return evaluate(view, candidates);
  const { subset, timing } = evaluate(view, mapOnto(view, keys.there, candidates));
  if (isEmpty(subset)) return FALSE;
  return {
    subset: mapOnto(from, keys.back, subset),
    timing: timing?.map((each) => ({ at: each.at, subset: mapOnto(from, keys.back, each.subset) })),
  };
}

function since(trigger: Evaluator, reset: Evaluator, slot: number): Evaluator {
  return (view) => {
    const candidates = view.everything();
    const set = trigger(view, candidates);
    const cleared = reset(view, candidates);
    const before = view.memory[slot] ?? NOTHING;
    if (set === FALSE && isEmpty(before)) return FALSE;
    let latched = intersection(difference(union(before, set.subset), cleared.subset), candidates);
    const both = intersection(set.subset, cleared.subset);
    if (!isEmpty(both) && cleared.timing) {
      for (const { at, subset } of set.timing ?? []) {
        const clearedSince = unionOf(cleared.timing.filter((each) => each.at >= at).map((each) => each.subset));
        latched = union(latched, intersection(difference(subset, clearedSince), both));
      }
    }
    view.memory[slot] = latched;
    return { subset: latched, timing: set.timing };
  };
}

function newlyTrue(operand: Evaluator, slot: number): Evaluator {
  return (view, candidates) => {
    const { subset } = operand(view, view.everything());
    const fresh = difference(subset, view.memory[slot] ?? NOTHING);
    view.memory[slot] = subset;
    return resultOf(intersection(candidates, fresh));
  };
}

function anyDep(operand: Evaluator, linksOf: (view: View) => readonly Link[]): Evaluator {
  return (view, candidates) => {
    let found = NOTHING;
    let timing: Update[] | undefined;
    for (const link of linksOf(view)) {
      const result = across(view, link, operand, candidates);
      found = union(found, result.subset);
      for (const each of result.timing ?? []) (timing ??= []).push(each);
    }
    return isEmpty(found) && !timing ? FALSE : { subset: intersection(candidates, found), timing };
  };
}

function remembers(condition: Condition): boolean {
  return condition.op === "since" || condition.op === "newly_true" || childrenOf(condition).some(remembers);
}

/** The slot of every clause that is about all of an asset's deps. */
const DEPS_SLOT = 0;

/** A child that has something to remember is evaluated each time, whatever the result. */
function compile(condition: Condition, context: Context, slots = { memory: 0, links: DEPS_SLOT + 1 }): Evaluator {
  const child = (operand: Condition): Evaluator => compile(operand, context, slots);
  const links = (): ((view: View) => readonly Link[]) => {
    const slot = chosenTargets(condition) ? slots.links++ : DEPS_SLOT;
    return (view) => view.linksOf(condition, slot);
  };
  const leaf =
    (evaluate: Evaluator): Evaluator =>
    (view, candidates) =>
      isEmpty(candidates) ? FALSE : evaluate(view, candidates);

  switch (condition.op) {
    case "and": {
      const operands = condition.operands.map(child);
      const needed = condition.operands.findLastIndex(remembers) + 1;
      const [always, rest] = [operands.slice(0, needed), operands.slice(needed)];
      return (view, candidates) => {
        let left = candidates;
        for (const operand of always) left = intersection(left, operand(view, left).subset);
        for (const operand of rest) if (!isEmpty(left)) left = intersection(left, operand(view, left).subset);
        return resultOf(left);
      };
    }
    case "or": {
      const operands = condition.operands.map(child);
      return (view, candidates) => {
        let found = NOTHING;
        for (const operand of operands) found = union(found, operand(view, candidates).subset);
        return resultOf(found);
      };
    }
    case "not": {
      const operand = child(condition.operand);
      return (view, candidates) => resultOf(difference(candidates, operand(view, candidates).subset));
    }
    case "newly_true":
      return newlyTrue(child(condition.operand), slots.memory++);
    case "since":
      return since(child(condition.trigger), child(condition.reset), slots.memory++);
    case "asset_matches": {
      const [operand, linksOf] = [child(condition.operand), links()];
      return (view, candidates) => {
        const link = linksOf(view)[0];
        return link ? across(view, link, operand, candidates) : FALSE;
      };
    }
    case "any_deps":
      return anyDep(child(condition.operand), links());
    case "all_deps": {
      const [operand, linksOf] = [child(condition.operand), links()];
      return (view, candidates) => {
        let left = candidates;
        for (const link of linksOf(view)) left = intersection(left, across(view, link, operand, candidates).subset);
        return resultOf(left);
      };
    }
    case "any_checks":
    case "all_checks": {
      const operand = child(condition.operand);
      return (view, candidates) => {
        if (hasChecks(view.node, condition.blockingOnly)) return operand(view, candidates);
        return condition.op === "all_checks" ? { subset: candidates } : FALSE;
      };
    }
    case "cron_tick_passed": {
      const lastTick = context.followCron({ crons: [condition.cron], timezone: condition.timezone });
      return leaf(({ context: { previous = Infinity } }, subset) =>
        lastTick() > previous ? { subset, timing: [{ at: lastTick(), subset }] } : FALSE,
      );
    }
    case "in_latest_time_window":
      return leaf(({ node, now }) => ({ subset: node.space.latest(now, condition.lookbackSeconds) }));
    default: {
      const operand = condition.op === "operand" ? operandNamed(condition.name) : undefined;
      if (!operand) throw new Error("A condition that cannot be simulated was not ruled out.");
      return leaf(operand);
    }
  }
}

/** Equal for conditions that one evaluator can serve. */
function shapeOf(condition: Condition): string {
  const children = childrenOf(condition).map(shapeOf);
  return `${condition.op}${JSON.stringify([nameOf(condition), chosenTargets(condition)])}(${children.join()})`;
}

/** Thousands of assets have the same few conditions. An evaluator for each would not fit in the processor's cache. */
export class Requesters {
  private readonly evaluators = new Map<string, Evaluator>();

  /** Gives the partitions that an asset's condition requests now. */
  of(condition: Condition, context: Context): () => Subset {
    const { root } = context;
    for (const { cron, timezone } of cronsOf(condition)) context.followCron({ crons: [cron], timezone });
    const evaluate = getOrCreate(this.evaluators, shapeOf(condition), () => compile(condition, context));
    // A partition that has left the latest window never returns to it, so nothing need be remembered of it.
    const parts = condition.op === "and" ? condition.operands : [];
    const window = parts.find((part) => part.op === "in_latest_time_window");
    const view = new View(root, context, window && ((now) => root.space.latest(now, window.lookbackSeconds)));
    return () => evaluate(view, view.everything()).subset;
  }
}

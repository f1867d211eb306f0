// The leaves of an AutomationCondition.
import { UNPARTITIONED, subsetOfKeys } from "../keySpace";
import { NOTHING, difference, isEmpty, unionOf, type Subset } from "../subset";
import type { AssetState, Update } from "./state";
import type { Context, View } from "./view";

export interface Result {
  readonly subset: Subset;
  /** When each part became true. `since` needs it to tell which of two events in one evaluation came last. */
  readonly timing?: readonly Update[];
}

export type Evaluator = (view: View, candidates: Subset) => Result;

export const FALSE: Result = { subset: NOTHING };

export const resultOf = (subset: Subset): Result => (isEmpty(subset) ? FALSE : { subset });

export function runsWithRoot({ node }: AssetState, { root, instance }: Context): boolean {
  if (node.location !== root.location || node.space !== root.space) return false;
  if (node.asset?.kind !== "materializable" || !instance.isLive(node)) return false;
  if (node.space === UNPARTITIONED) return true;
  return ["time", "identity", undefined].includes(instance.graph.parents(root).get(node)?.kind);
}

const newlyUpdated: Evaluator = ({ state: { updates }, context }) =>
  updates.length === 0 || context.previous === undefined
    ? FALSE
    : { subset: unionOf(updates.map(({ subset }) => subset)), timing: updates };

/** Checks are taken to pass, code not to change, and each update to bring a new data version. */
const OPERANDS: Readonly<Record<string, Evaluator>> = {
  missing: ({ state }, candidates) => resultOf(difference(candidates, state.filled)),
  run_in_progress: ({ state }) => resultOf(state.inProgress),
  backfill_in_progress: () => FALSE,
  execution_failed: ({ state }) => resultOf(state.failed),
  will_be_requested: ({ state, context }) =>
    !isEmpty(state.requested) && runsWithRoot(state, context) ? { subset: state.requested } : FALSE,
  newly_requested: ({ state: { previouslyRequested: subset }, context }) =>
    isEmpty(subset) ? FALSE : { subset, timing: [{ at: context.previous ?? 0, subset }] },
  newly_updated: newlyUpdated,
  data_version_changed: (view, candidates) => resultOf(newlyUpdated(view, candidates).subset),
  initial_evaluation: ({ context }, candidates) => (context.previous === undefined ? { subset: candidates } : FALSE),
  code_version_changed: () => FALSE,
  check_passed: ({ state }) => resultOf(state.filled),
  check_failed: () => FALSE,
  executed_with_root_target: ({ node, state, context: { root } }, candidates) => {
    if (node === root) return FALSE;
    const together = node.space.keysOf(candidates).filter((key) => state.fillerOf(key)?.members.has(root));
    return resultOf(subsetOfKeys(node.space, together));
  },
};

/** Undefined for an operand that is not simulated. */
export function operandNamed(name: string): Evaluator | undefined {
  return Object.hasOwn(OPERANDS, name) ? OPERANDS[name] : undefined;
}

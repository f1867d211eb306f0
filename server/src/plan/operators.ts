/** Takes a condition apart into the operators that a schedule or a guard can stand for. */
import { concatenated } from "../collections";
import { childrenOf } from "../dagster/conditions";
import type { Condition, Key, LegacyRule } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import { Unknown } from "../python/values";

export interface Tick {
  readonly cron: string;
  readonly timezone: string;
  readonly span: Span;
}

export type Operator =
  /** With `survivesRuns`, a tick that falls inside a run is kept until the run ends. */
  | ({ readonly kind: "tick"; readonly survivesRuns?: boolean } & Tick)
  | ({ readonly kind: "updated-since-tick"; readonly deps: readonly Key[] } & Tick)
  /** With `ignoresJointRuns`, a run that also built this asset does not count. */
  | { readonly kind: "updated"; readonly deps: readonly Key[]; readonly ignoresJointRuns: boolean }
  | { readonly kind: "missing"; readonly name: string; readonly span: Span }
  | { readonly kind: "latest-window"; readonly lookbackSeconds?: number }
  | { readonly kind: "deps-present"; readonly deps: readonly Key[] }
  | { readonly kind: "deps-idle" }
  | { readonly kind: "idle"; readonly span: Span }
  /** No schedule or guard stands for it. `name` is its spelling. */
  | { readonly kind: "other"; readonly name: string; readonly span: Span }
  | { readonly kind: "unknown"; readonly why: Unknown };

/** The condition holds when all the operators of one clause do. No clause is never; an empty clause is always. */
type Clauses = readonly (readonly Operator[])[];

const MAX_CLAUSES = 256;
const ALWAYS: Clauses = [[]];
const NEVER: Clauses = [];
const HANDLED = /^(newly_requested|newly_updated|initial_evaluation)$/;
const IN_PROGRESS = /^(run_|backfill_)?in_progress$/;
const UPDATE = /^(newly_updated|data_version_changed)$/;

/** `deps` are all of the asset's, which legacy policies apply to. */
export function clausesOf(condition: Condition, deps: readonly Key[]): Clauses {
  const { span } = condition;
  const inner = (operand: Condition): Clauses => clausesOf(operand, deps);
  switch (condition.op) {
    case "and":
      return conjoin(condition.operands.map(inner), span);
    case "or":
      return concatenated(condition.operands.map(inner));
    case "not":
      return negate(condition.operand, deps);
    case "cron_tick_passed":
      return [[{ kind: "tick", cron: condition.cron, timezone: condition.timezone, span }]];
    case "in_latest_time_window":
      return [[{ kind: "latest-window", lookbackSeconds: condition.lookbackSeconds }]];
    case "since":
      return latch(inner(condition.trigger), condition.reset, span);
    case "newly_true":
      if (isOperand(condition.operand, /^missing$/)) return [[{ kind: "missing", name: "newly_missing()", span }]];
      if (condition.operand.op === "operand") return other(condition);
      return conjoin([inner(condition.operand), [[{ kind: "other", name: ".newly_true()", span }]]], span);
    case "any_deps":
    case "all_deps":
      if (condition.deps instanceof Unknown) return [[{ kind: "unknown", why: condition.deps }]];
      if (condition.deps.length === 0) return condition.op === "any_deps" ? NEVER : ALWAYS;
      return condition.op === "any_deps" || condition.deps.length === 1
        ? anyOf(condition.deps, condition.operand, condition)
        : (sinceTick(condition.deps, condition.operand, span) ?? allOf(condition.deps, condition.operand, condition));
    case "asset_matches":
      return anyOf([condition.key], condition.operand, condition);
    case "legacy":
      return legacy(condition.rules, deps, span);
    case "unknown":
      return [[{ kind: "unknown", why: condition.why }]];
    default:
      if (condition.op !== "operand" || !/^(newly_)?missing$/.test(condition.name)) return other(condition);
      return [[{ kind: "missing", name: `${condition.name}()`, span }]];
  }
}

function other(condition: Condition, prefix = ""): Clauses {
  return [[{ kind: "other", name: prefix + nameOf(condition), span: condition.span }]];
}

function nameOf(condition: Condition): string {
  if (condition.composite && condition.op !== "since") return `${condition.composite}()`;
  if (condition.op === "operand" || condition.op === "custom") return `${condition.name}()`;
  if (condition.op === "newly_true") return `${nameOf(condition.operand)}.newly_true()`;
  if (condition.op === "since") return `${nameOf(condition.trigger)}.since(…)`;
  if (condition.op === "not") return `~${nameOf(condition.operand)}`;
  if (condition.op === "and" || condition.op === "or") return "…";
  if (!("operand" in condition)) return `${condition.op}()`;
  const scope = condition.op === "asset_matches" ? condition.op : `${condition.op}_match`;
  return `${scope}(${nameOf(condition.operand)})`;
}

function conjoin(operands: readonly Clauses[], span: Span): Clauses {
  if (operands.reduce((count, { length }) => count * length, 1) > MAX_CLAUSES) {
    const why = new Unknown(`the condition has more than ${MAX_CLAUSES} ways to hold`, span);
    return [[{ kind: "unknown", why }]];
  }
  return operands.reduce((left, right) => concatenated(left.map((a) => right.map((b) => a.concat(b)))), ALWAYS);
}

function negate(condition: Condition, deps: readonly Key[]): Clauses {
  if (isOperand(condition, IN_PROGRESS)) return [[{ kind: "idle", span: condition.span }]];
  switch (condition.op) {
    case "not":
      return clausesOf(condition.operand, deps);
    case "or":
      return conjoin(
        condition.operands.map((operand) => negate(operand, deps)),
        condition.span,
      );
    case "and":
      return condition.operands.flatMap((operand) => negate(operand, deps));
    case "unknown":
      return clausesOf(condition, deps);
    case "any_deps":
      if (condition.deps instanceof Unknown) return clausesOf(condition, deps);
      if (condition.deps.length === 0) return ALWAYS;
      return noneOf(condition.deps, condition.operand) ?? other(condition, "~");
    default:
      return other(condition, "~");
  }
}

function noneOf(deps: readonly Key[], operand: Condition): Clauses | undefined {
  if (isOperand(operand, IN_PROGRESS)) return [[{ kind: "deps-idle" }]];
  const parts = flatten(operand, "and").filter(
    (part) => part.op !== "in_latest_time_window" && !isNegated(part, /^will_be_requested$/),
  );
  const isMissing = parts.length > 0 && parts.every((part) => isOperand(part, /^missing$/));
  return isMissing ? [[{ kind: "deps-present", deps }]] : undefined;
}

function allOf(deps: readonly Key[], operand: Condition, whole: Condition): Clauses {
  return (operand.op === "not" && noneOf(deps, operand.operand)) || other(whole);
}

function anyOf(deps: readonly Key[], operand: Condition, whole: Condition): Clauses {
  if (whole.op === "all_deps") {
    const gate =
      sinceTick(deps, operand, whole.span) ?? (operand.op === "not" ? noneOf(deps, operand.operand) : undefined);
    if (gate) return gate;
  }
  const options = withoutLookAhead(operand);
  const updates = options.filter(isUpdate);
  if (updates.length === 0) return other(whole);
  const ignoresJointRuns = updates.every((update) =>
    flatten(update, "and").some((part) => isNegated(part, /^executed_with_root_target$/)),
  );
  const updated: Operator = { kind: "updated", deps, ignoresJointRuns };
  const byVersion = updates.some(mentionsDataVersion);
  const clause: Operator[] = byVersion
    ? [updated, { kind: "other", name: "data_version_changed()", span: whole.span }]
    : [updated];
  return updates.length === options.length ? [clause] : [clause, ...other(whole)];
}

function mentionsDataVersion(condition: Condition): boolean {
  return isOperand(condition, /^data_version_changed$/) || childrenOf(condition).some(mentionsDataVersion);
}

function isUpdate(condition: Condition): boolean {
  if (condition.op === "since") return isOperand(condition.reset, HANDLED) && isUpdate(condition.trigger);
  const parts = flatten(condition, "and").filter((part) => !isNegated(part, /^executed_with_root_target$/));
  return parts.length > 0 && parts.every((part) => isOperand(part, UPDATE));
}

function sinceTick(deps: readonly Key[], operand: Condition, span: Span): Clauses | undefined {
  const [only, ...others] = withoutLookAhead(operand);
  if (only?.op !== "since" || others.length > 0) return undefined;
  if (only.reset.op !== "cron_tick_passed" || !isOperand(only.trigger, /^newly_updated$/)) return undefined;
  return [[{ kind: "updated-since-tick", deps, cron: only.reset.cron, timezone: only.reset.timezone, span }]];
}

/** Dagster requests a chain of assets at once. Airflow gets there one event after another. */
function withoutLookAhead(condition: Condition): Condition[] {
  return flatten(condition, "or").filter((option) => !isOperand(option, /^will_be_requested$/));
}

/** A schedule is a latch by nature: it remembers an event until it has made a run. */
function latch(trigger: Clauses, reset: Condition, span: Span): Clauses {
  if (!isOperand(reset, HANDLED)) return conjoin([trigger, [[{ kind: "other", name: ".since(…)", span }]]], span);
  if (flatten(reset, "or").some((part) => isOperand(part, /^newly_updated$/))) return trigger;
  return trigger.map((clause) => clause.map((each) => (each.kind === "tick" ? { ...each, survivesRuns: true } : each)));
}

function flatten(condition: Condition, op: "and" | "or"): Condition[] {
  return condition.op === op ? concatenated(condition.operands.map((operand) => flatten(operand, op))) : [condition];
}

/** One of these operands, or several of them joined by `|`. */
function isOperand(condition: Condition, names: RegExp): boolean {
  if (condition.op === "or") return condition.operands.every((each) => isOperand(each, names));
  return condition.op === "operand" && names.test(condition.name);
}

function isNegated(condition: Condition, names: RegExp): boolean {
  return condition.op === "not" && isOperand(condition.operand, names);
}

/** The rules of an `AutoMaterializePolicy`: any rule to materialize is enough, and every rule to skip applies. */
function legacy(rules: readonly LegacyRule[], deps: readonly Key[], span: Span): Clauses {
  const triggers: Operator[] = [];
  const gates: Operator[] = [];
  for (const { name, cron, timezone = "UTC" } of rules) {
    if (name === "materialize_on_missing") triggers.push({ kind: "missing", name: `${name}()`, span });
    else if (name === "materialize_on_cron" && cron) triggers.push({ kind: "tick", cron, timezone, span });
    else if (name === "materialize_on_parent_updated") {
      if (deps.length > 0) triggers.push({ kind: "updated", deps, ignoresJointRuns: true });
    } else if (name === "skip_on_parent_missing") gates.push({ kind: "deps-present", deps });
    else if (name === "skip_on_run_in_progress") gates.push({ kind: "idle", span });
    else if (name === "skip_on_not_all_parents_updated_since_cron" && cron) {
      if (deps.length > 0) gates.push({ kind: "updated-since-tick", deps, cron, timezone, span });
    } else if (!DEFAULT_LEGACY_RULES.test(name)) gates.push({ kind: "other", name: `${name}()`, span });
  }
  return triggers.map((trigger) => [trigger, ...gates]);
}

/** Part of every eager policy, so the row of a legacy policy speaks of them once. */
const DEFAULT_LEGACY_RULES =
  /^(materialize_on_required_for_freshness|skip_on_(parent_outdated|required_but_nonexistent_parents|backfill_in_progress))$/;

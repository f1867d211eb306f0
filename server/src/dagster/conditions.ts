/** Walking and spelling automation conditions. */
import { sameItems } from "../collections";
import type { Condition, LegacyRule, Scope } from "./model";
import { spell } from "./selection/selection";

const NO_CHILDREN: readonly Condition[] = [];

export function childrenOf(condition: Condition): readonly Condition[] {
  switch (condition.op) {
    case "and":
    case "or":
      return condition.operands;
    case "since":
      return [condition.trigger, condition.reset];
    case "not":
    case "newly_true":
    case "any_deps":
    case "all_deps":
    case "any_checks":
    case "all_checks":
    case "asset_matches":
      return [condition.operand];
    default:
      return NO_CHILDREN;
  }
}

/** A copy with each child replaced, or the same object if none changes. */
export function mapChildren(condition: Condition, change: (child: Condition) => Condition): Condition {
  const before = childrenOf(condition);
  if (before.length === 0) return condition;
  const after = before.map(change);
  const first = after[0];
  if (!first || sameItems(before, after)) return condition;
  if (condition.op === "and" || condition.op === "or") return { ...condition, operands: after };
  if (condition.op === "since") return { ...condition, trigger: first, reset: after[1] ?? condition.reset };
  return "operand" in condition ? { ...condition, operand: first } : condition;
}

/** Each distinct cron in a condition, in the order written. */
export function cronsOf(condition: Condition): { cron: string; timezone: string }[] {
  const found = new Map<string, { cron: string; timezone: string }>();
  const visit = (node: Condition): void => {
    const holders = node.op === "legacy" ? node.rules : node.op === "cron_tick_passed" ? [node] : [];
    for (const { cron, timezone = "UTC" } of holders) {
      if (cron !== undefined) found.set(`${cron} ${timezone}`, { cron, timezone });
    }
    childrenOf(node).forEach(visit);
  };
  visit(condition);
  return [...found.values()];
}

/** The condition's label, or else its expression as Dagster's UI spells it. */
export function labelOf(condition: Condition): string {
  if (condition.label) return condition.label;
  if (condition.op === "legacy") return legacyLabel(condition.rules, condition.maxPerMinute);
  // Dagster does not count the operand of a check condition among its children.
  const isOverChecks = condition.op === "any_checks" || condition.op === "all_checks";
  return expression(nameOf(condition), isOverChecks ? [] : childrenOf(condition).map(labelOf));
}

/** Dagster's name for one node. */
export function nameOf(condition: Condition): string {
  switch (condition.op) {
    case "any_deps":
    case "all_deps":
      return withProperties(`${condition.op.toUpperCase()}_MATCH`, scopeProperties(condition));
    case "any_checks":
    case "all_checks": {
      const blocking = condition.blockingOnly ? ["blocking_only=True"] : [];
      return withProperties(`${condition.op.toUpperCase()}_MATCH`, [...blocking, ...scopeProperties(condition)]);
    }
    case "asset_matches":
      return condition.key;
    case "cron_tick_passed":
      return `cron_tick_passed(cron_schedule=${condition.cron}, cron_timezone=${condition.timezone})`;
    case "in_latest_time_window": {
      const { lookbackSeconds } = condition;
      return withProperties(condition.op, lookbackSeconds ? [`lookback_timedelta=${duration(lookbackSeconds)}`] : []);
    }
    case "operand":
      return condition.spelling ?? condition.name;
    case "custom":
      return condition.name;
    case "unknown":
      return "unknown";
    default:
      return condition.op.toUpperCase();
  }
}

function expression(name: string, children: readonly string[]): string {
  const parts = children.map((child) => `(${child})`);
  return parts.length > 1 ? parts.join(` ${name} `) : [name, ...parts].join(" ");
}

function legacyLabel(rules: readonly LegacyRule[], maxPerMinute: number | undefined): string {
  const anyOf = (prefix: string): string => {
    const matching = rules.filter((rule) => rule.name.startsWith(prefix));
    return expression("OR", matching.map((rule) => rule.description ?? rule.name).sort());
  };
  const discard = maxPerMinute ? [`NOT (exceeds ${maxPerMinute} materialization(s) per minute)`] : [];
  return expression("AND", [anyOf("materialize"), `NOT (${anyOf("skip")})`, ...discard]);
}

function scopeProperties({ allow, ignore, throughVirtual }: Scope): string[] {
  return [
    ...(allow ? [`allow_selection=${spell(allow)}`] : []),
    ...(ignore ? [`ignore_selection=${spell(ignore)}`] : []),
    ...(throughVirtual ? ["resolves_virtual_deps=True"] : []),
  ];
}

function withProperties(name: string, properties: readonly string[]): string {
  return properties.length > 0 ? `${name}(${properties.join(",")})` : name;
}

/** As Python prints a timedelta. */
function duration(seconds: number): string {
  const days = Math.floor(seconds / 86_400);
  const clock = new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^0/, "");
  return days === 0 ? clock : `${days} ${days === 1 ? "day" : "days"}, ${clock}`;
}

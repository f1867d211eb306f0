/** A row's Dagster side on one line, with the values that the code evaluates to. */
import { legacyPolicy } from "../dagster/api/legacyAutomation";
import { childrenOf } from "../dagster/conditions";
import type { Asset, Check, Condition, Freshness, Job, Schedule, Sensor } from "../dagster/model";
import { Unknown } from "../python/values";
import { isAnonymous } from "./definitions";
import type { Row } from "./types";
import { count, describePartitions, duration, listOf, quoted } from "./words";

const MAX_LENGTH = 400;

export function sourceOf({ subject }: Row): string {
  switch (subject.kind) {
    case "schedule":
      return spellSchedule(subject.schedule);
    case "sensor":
      return spellSensor(subject.sensor);
    case "condition":
      return subject.asset.condition ? spellCondition(subject.asset.condition.value) : "";
    case "freshness":
      return subject.asset.freshness.map(({ value }) => `${value.origin.api}: ${describeFreshness(value)}`).join("; ");
    case "asset":
      return spellAsset(subject.asset);
    case "check":
      return `${subject.check.origin.api}(asset=${subject.check.asset}${subject.check.blocking ? ", blocking=True" : ""})${spellOwnCondition(subject.check)}`;
    case "job":
      return spellJob(subject.job) + spellOwnCondition(subject.job);
  }
}

function spellOwnCondition({ condition }: Check | Job): string {
  return condition ? ` on ${spellCondition(condition.value)}` : "";
}

function spellSchedule({ origin, crons, timezone, job }: Schedule): string {
  const when = crons instanceof Unknown ? "?" : crons.map(quoted).join(", ");
  const zone = timezone instanceof Unknown ? "?" : timezone;
  return `${origin.api}(${when}, ${zone})${job instanceof Unknown || isAnonymous(job) ? "" : ` of ${job.name}`}`;
}

function spellSensor({ origin, jobs, monitoredAssets, monitoredRuns, intervalSeconds, type }: Sensor): string {
  const named = jobs.filter((job) => !isAnonymous(job)).map(({ name }) => name);
  const target = named.length > 0 ? ` of ${listOf(named)}` : "";
  if (monitoredRuns)
    return `${origin.api}(${monitoredRuns.status} of ${listOf(monitoredRuns.jobs ?? ["every job"])})${target}`;
  const followed =
    type.endsWith("ASSET") && !(monitoredAssets instanceof Unknown) ? listOf(monitoredAssets) : undefined;
  return `${origin.api}(${followed ?? `every ${duration(intervalSeconds)}`})${target}`;
}

function spellAsset({ origin, partitions, deps }: Asset): string {
  const parts = [
    partitions && describePartitions(partitions.value),
    deps.length > 0 && `after ${listOf(deps.map(({ key }) => key))}`,
  ];
  return [origin.api, ...parts].filter(Boolean).join(", ");
}

function spellJob({ origin, graph, assets, partitions }: Job): string {
  const size = graph ? count(graph.nodes.length, "step") : count(assets.length, "asset");
  return `${origin.api} of ${size}${partitions ? `, ${describePartitions(partitions)}` : ""}`;
}

export function describeFreshness({ rule }: Freshness): string {
  switch (rule.kind) {
    case "window":
      return `no older than ${duration(rule.failSeconds)}${rule.warnSeconds ? `, warning at ${duration(rule.warnSeconds)}` : ""}`;
    case "deadline":
      return `updated in the ${duration(rule.lowerBoundSeconds)} before each ${quoted(rule.cron)} ${rule.timezone}`;
    case "partition-deadline":
      return `latest partition there by each ${quoted(rule.cron)} ${rule.timezone}`;
    case "unknown":
      return "fresh by a rule that is not known";
  }
}

/** As it would be written in Python, less the class name. */
function spellCondition(condition: Condition): string {
  const text = spell(condition, false, { left: MAX_LENGTH });
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH - 1)}…` : text;
}

/** Helpers can build a condition whose spelling doubles at each level, so the number of nodes is bounded too. */
function spell(condition: Condition, isOperand: boolean, budget: { left: number }): string {
  if (budget.left-- <= 0) return "…";
  const inner = (each: Condition, asOperand = true): string => spell(each, asOperand, budget);
  const scope = (node: Condition): string =>
    ("allow" in node && node.allow ? ".allow(…)" : "") + ("ignore" in node && node.ignore ? ".ignore(…)" : "");
  const [ofRoot] = condition.composite?.endsWith("_job_root_assets_match") ? childrenOf(condition) : [];
  if (ofRoot) return `${condition.composite}(${inner(ofRoot, false)})`;
  if (condition.composite && condition.op !== "since") {
    const nodes = descendants(condition);
    const tick = nodes.find((node) => node.op === "cron_tick_passed");
    return `${condition.composite}(${tick ? spellTick(tick) : ""})${nodes.map(scope).find(Boolean) ?? ""}`;
  }
  switch (condition.op) {
    case "and":
    case "or": {
      const text = condition.operands
        .map((each) => inner(each, each.op !== condition.op))
        .join(condition.op === "and" ? " & " : " | ");
      return isOperand ? `(${text})` : text;
    }
    case "not":
      return `~${inner(condition.operand)}`;
    case "newly_true":
      return `${inner(condition.operand)}.newly_true()`;
    case "since":
      return (
        inner(condition.trigger) +
        (condition.composite ? ".since_last_handled()" : `.since(${inner(condition.reset, false)})`)
      );
    case "cron_tick_passed":
      return `cron_tick_passed(${spellTick(condition)})`;
    case "in_latest_time_window":
      return `in_latest_time_window(${condition.lookbackSeconds ? duration(condition.lookbackSeconds) : ""})`;
    case "operand":
    case "custom":
      return `${condition.name}()`;
    case "asset_matches":
      return `asset_matches(${condition.key}, ${inner(condition.operand, false)})`;
    case "legacy":
      return spellPolicy(condition);
    case "unknown":
      return "?";
    default:
      return `${condition.op}_match(${inner(condition.operand, false)})${scope(condition)}`;
  }
}

/** As the preset that it is nearest to, and the rules in which it differs. */
function spellPolicy({ rules, span }: Extract<Condition, { op: "legacy" }>): string {
  const names = new Set(rules.map(({ name }) => name));
  const policy = names.has("materialize_on_parent_updated") || names.has("materialize_on_missing") ? "eager" : "lazy";
  const preset = legacyPolicy(policy, span);
  const usual = preset.op === "legacy" ? preset.rules.map(({ name }) => name) : [];
  const added = rules.filter(({ name }) => !usual.includes(name));
  return [
    `AutoMaterializePolicy.${policy}()`,
    ...added.map(({ name, cron }) => `with ${name}(${cron ? quoted(cron) : ""})`),
    ...usual.filter((name) => !names.has(name)).map((name) => `without ${name}()`),
  ].join(" ");
}

function spellTick({ cron, timezone }: { cron: string; timezone: string }): string {
  return timezone === "UTC" ? quoted(cron) : `${quoted(cron)}, ${quoted(timezone)}`;
}

function descendants(condition: Condition, into: Condition[] = []): Condition[] {
  into.push(condition);
  for (const child of childrenOf(condition)) descendants(child, into);
  return into;
}

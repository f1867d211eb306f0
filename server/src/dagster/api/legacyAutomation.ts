/** `AutoMaterializePolicy` and its rules, which become one `legacy` condition. */
import { PySet } from "../../python/containers";
import { type Members, once } from "../../python/library";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, type Native, Unknown, type Value } from "../../python/values";
import type { Argument, Condition, LegacyRule } from "../model";
import type { Args } from "./args";
import { conditionClass, ConditionObject, conditionOf } from "./conditions";
import { allOf, api, dagsterClass, DagsterObject, type Method, method, positional } from "./objects";

const DESCRIPTIONS: Readonly<Record<string, string>> = {
  materialize_on_missing: "materialization is missing",
  materialize_on_parent_updated: "upstream data has changed since latest materialization",
  materialize_on_required_for_freshness: "required to meet this or downstream asset's freshness policy",
  materialize_on_cron: "not materialized since last cron schedule tick of",
  skip_on_parent_outdated: "waiting on upstream data to be up to date",
  skip_on_parent_missing: "waiting on upstream data to be present",
  skip_on_not_all_parents_updated: "waiting on upstream data to be updated",
  skip_on_not_all_parents_updated_since_cron:
    "waiting until all upstream assets have updated since the last cron schedule tick of",
  skip_on_required_but_nonexistent_parents: "required parent partitions do not exist",
  skip_on_backfill_in_progress: "targeted by an in-progress backfill",
  skip_on_run_in_progress: "in-progress run for asset",
};

const LAZY_RULES = [
  "materialize_on_required_for_freshness",
  "skip_on_parent_outdated",
  "skip_on_parent_missing",
  "skip_on_required_but_nonexistent_parents",
  "skip_on_backfill_in_progress",
];
const EAGER_RULES = ["materialize_on_missing", "materialize_on_parent_updated", ...LAZY_RULES];

class RuleObject extends DagsterObject {
  constructor(readonly rule: LegacyRule) {
    super();
  }

  get cls(): ClassValue {
    return ruleClass();
  }

  override hashKey(): string {
    return `AutoMaterializeRule ${this.rule.description}`;
  }
}

function plainRule(name: string): LegacyRule {
  return { name, description: DESCRIPTIONS[name] };
}

/** `AutoMaterializePolicy.eager()` or `.lazy()`, as written in configuration. */
export function legacyPolicy(policy: "eager" | "lazy", span: Span): Condition {
  return {
    op: "legacy",
    policy,
    rules: (policy === "eager" ? EAGER_RULES : LAZY_RULES).map(plainRule),
    maxPerMinute: 1,
    span,
  };
}

function ruleFrom(name: string, args: Args): Value {
  if (name === "materialize_on_parent_updated" && args.call.optional(0, "updated_parent_filter"))
    return args.runtime.unknown("`updated_parent_filter` is not modelled");
  if (name === "materialize_on_cron" && args.call.optional(2, "all_partitions"))
    return args.runtime.unknown("`all_partitions` is not modelled");
  if (!name.endsWith("_cron")) return new RuleObject(plainRule(name));
  const cron = args.textOrUnknown("cron_schedule") ?? "";
  const timezone = args.textOrUnknown("timezone") ?? "UTC";
  if (cron instanceof Unknown) return cron;
  if (timezone instanceof Unknown) return timezone;
  return new RuleObject({
    name,
    cron,
    timezone,
    description: `${DESCRIPTIONS[name]} '${cron}' (timezone: ${timezone})`,
  });
}

const ruleClass = once((): ClassValue => {
  const statics = Object.keys(DESCRIPTIONS).map((name): [string, Native] => [
    name,
    api(`AutoMaterializeRule.${name}`, "cron_schedule timezone", (args) => ruleFrom(name, args)),
  ]);
  return dagsterClass("AutoMaterializeRule", RuleObject, { statics: Object.fromEntries(statics) });
});

class PolicyObject extends ConditionObject {
  override get cls(): ClassValue {
    return policyClass();
  }

  get rules(): readonly LegacyRule[] {
    return this.condition.op === "legacy" ? this.condition.rules : [];
  }
}

function policy(args: Args, rules: readonly LegacyRule[], maxPerMinute: number | undefined): Value {
  const { span } = args.call;
  const why = args.gaps[0]?.why;
  const follows = rules.some((rule) => rule.name === "materialize_on_parent_updated");
  const legacy: Condition = { op: "legacy", policy: follows ? "eager" : "lazy", rules, maxPerMinute, span };
  return new PolicyObject(why ? { op: "unknown", why, span } : legacy);
}

function limitOf(args: Args): number | undefined {
  const limit = args.numberOrUnknown("max_materializations_per_minute");
  if (typeof limit === "number") return limit;
  return args.has("max_materializations_per_minute") ? undefined : 1;
}

function rulesIn(args: Args, items: readonly Argument[]): LegacyRule[] {
  return allOf(RuleObject, items, args, "the rules").map((object) => object.rule);
}

function changeRules(name: string, keepsGiven: boolean): Method<PolicyObject> {
  return method(`AutoMaterializePolicy.${name}`, "", (self: PolicyObject, args) => {
    if (self.condition.op !== "legacy") return self;
    const given = rulesIn(args, positional(args.call));
    const others = self.rules.filter((rule) => !given.some((each) => each.name === rule.name));
    return policy(args, keepsGiven ? [...others, ...given] : others, self.condition.maxPerMinute);
  });
}

const policyClass = once((): ClassValue => {
  const preset = (name: string, rules: readonly string[]): Native =>
    api(`AutoMaterializePolicy.${name}`, "max_materializations_per_minute", (args) =>
      policy(args, rules.map(plainRule), limitOf(args)),
    );
  return dagsterClass("AutoMaterializePolicy", PolicyObject, {
    bases: [conditionClass()],
    construct: api("AutoMaterializePolicy", "rules max_materializations_per_minute", (args) =>
      policy(args, rulesIn(args, args.items("rules")), limitOf(args)),
    ),
    statics: {
      eager: preset("eager", EAGER_RULES),
      lazy: preset("lazy", LAZY_RULES),
      from_automation_condition: api(
        "AutoMaterializePolicy.from_automation_condition",
        "automation_condition",
        (args) => {
          return new PolicyObject(conditionOf(args.argument("automation_condition")));
        },
      ),
    },
    properties: { rules: (self) => new PySet(self.rules.map((rule) => new RuleObject(rule))) },
    methods: { with_rules: changeRules("with_rules", true), without_rules: changeRules("without_rules", false) },
  });
});

export function legacyAutomationApi(): Members {
  return { AutoMaterializePolicy: policyClass(), AutoMaterializeRule: ruleClass() };
}

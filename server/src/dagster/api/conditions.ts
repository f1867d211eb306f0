/** `AutomationCondition`: its constructors, built as Dagster builds them, and its algebra. */
import { type Members, once } from "../../python/library";
import { type ClassValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import { childrenOf, labelOf, mapChildren, nameOf } from "../conditions";
import type { Argument, Attached, Condition, Scope } from "../model";
import { combine } from "../selection/selection";
import { type Args, unknownFor } from "./args";
import { Builder, type Tick } from "./conditionTrees";
import { keyOf } from "./keys";
import { api, dagsterClass, DagsterObject, listOf, method } from "./objects";
import { cronProblem } from "./schedules";
import { selectionOf } from "./selections";
import { checkTreeSize } from "./treeSize";

export class ConditionObject extends DagsterObject {
  constructor(readonly condition: Condition) {
    super();
  }

  get cls(): ClassValue {
    return conditionClass();
  }

  override hashKey(): string {
    return `AutomationCondition ${structureOf(this.condition)}`;
  }
}

/** Equal for conditions that Dagster holds equal. */
function structureOf(condition: Condition): string {
  const name = condition.op === "legacy" ? labelOf(condition) : nameOf(condition);
  return `${name}[${condition.label ?? ""}](${childrenOf(condition).map(structureOf).join(",")})`;
}

export function conditionOf({ value, span }: Argument): Condition {
  const object = unwrap(value);
  if (object instanceof ConditionObject) return object.condition;
  return { op: "unknown", why: unknownFor(value, span), span };
}

/** The condition that a call attaches, under its present name or its legacy one. */
export function attachedCondition(
  args: Args,
  name = args.oneOf("automation_condition", "auto_materialize_policy"),
): Attached<Condition> | undefined {
  return args.get(name) === undefined ? undefined : { value: conditionOf(args.argument(name)), span: args.span(name) };
}

type Constructor = readonly [parameters: string, make: (build: Builder, args: Args) => Condition];

function onTick(make: (build: Builder, tick: Tick) => Condition): Constructor {
  return [
    "cron_schedule cron_timezone",
    (build, args) => {
      const { span } = args.call;
      const cron = args.textOrUnknown("cron_schedule") ?? unknownFor(null, args.span("cron_schedule"));
      const timezone = args.textOrUnknown("cron_timezone") ?? "UTC";
      if (cron instanceof Unknown) return { op: "unknown", why: cron, span };
      if (timezone instanceof Unknown) return { op: "unknown", why: timezone, span };
      const why = cronProblem([cron], timezone, span);
      return why ? { op: "unknown", why, span } : make(build, { op: "cron_tick_passed", cron, timezone, span });
    },
  ];
}

function onRunTags(name: string): Constructor {
  return [
    "",
    (build, args) => {
      const values = Array.from(args.tags("tag_values"), ([key, value]) => `${key}:${value}`);
      const properties = [
        ...(args.get("tag_keys") === undefined ? [] : [`tag_keys={${args.texts("tag_keys").sort().join(",")}}`]),
        ...(args.get("tag_values") === undefined ? [] : [`tag_values={${values.sort().join(",")}}`]),
      ];
      return build.operand(name, properties.length > 0 ? `${name}(${properties.join(", ")})` : name);
    },
  ];
}

function inner(args: Args): Condition {
  const condition = conditionOf(args.argument("condition"));
  checkTreeSize("a condition", condition, childrenOf);
  return condition;
}

function onJobRoots(name: string): Constructor {
  return [
    "condition",
    (build, args) => {
      const given = inner(args);
      const operand = build.operand(name, `${name}(${given.label ?? nameOf(given)})`);
      return operand.op === "operand" ? { ...operand, given } : operand;
    },
  ];
}

const OPERANDS = `missing run_in_progress backfill_in_progress execution_failed will_be_requested check_passed check_failed
  freshness_passed freshness_warned freshness_failed newly_updated newly_requested initial_evaluation code_version_changed
  data_version_changed executed_with_root_target`;

function constructors(): Record<string, Constructor> {
  const operands = OPERANDS.split(/\s+/).map((name): [string, Constructor] => [
    name,
    ["", (build) => build.operand(name)],
  ]);
  return {
    ...Object.fromEntries(operands),
    in_progress: ["", (build) => build.inProgress()],
    newly_missing: ["", (build) => build.newlyMissing()],
    any_deps_updated: ["", (build) => build.anyDepsUpdated()],
    any_deps_missing: ["", (build) => build.anyDepsMissing()],
    any_deps_in_progress: ["", (build) => build.anyDepsInProgress()],
    all_deps_blocking_checks_passed: ["", (build) => build.blockingChecksPassed()],
    eager: ["", (build) => build.eager()],
    on_missing: ["", (build) => build.onMissing()],
    any_downstream_conditions: ["", (build) => build.operand("any_downstream_conditions", "ANY_DOWNSTREAM_CONDITIONS")],
    cron_tick_passed: onTick((_, tick) => tick),
    all_deps_updated_since_cron: onTick((build, tick) => build.allDepsUpdatedSince(tick)),
    on_cron: onTick((build, tick) => build.onCron(tick)),
    executed_with_tags: onRunTags("executed_with_tags"),
    all_new_updates_have_run_tags: onRunTags("all_new_updates_have_run_tags"),
    any_new_update_has_run_tags: onRunTags("any_new_update_has_run_tags"),
    any_job_root_assets_match: onJobRoots("any_job_root_assets_match"),
    all_job_root_assets_match: onJobRoots("all_job_root_assets_match"),
    any_deps_match: ["condition", (build, args) => build.deps("any_deps", inner(args))],
    all_deps_match: ["condition", (build, args) => build.deps("all_deps", inner(args))],
    any_checks_match: [
      "condition blocking_only",
      (build, args) => build.checks("any_checks", inner(args), args.flag("blocking_only")),
    ],
    all_checks_match: [
      "condition blocking_only",
      (build, args) => build.checks("all_checks", inner(args), args.flag("blocking_only")),
    ],
    asset_matches: [
      "key condition",
      (_, args) => {
        const { span } = args.call;
        const { text, unknown } = keyOf(args.argument("key"));
        return unknown
          ? { op: "unknown", why: unknown, span }
          : { op: "asset_matches", key: text, operand: inner(args), span };
      },
    ],
    in_latest_time_window: [
      "lookback_delta",
      (build, args) => {
        const seconds = args.seconds("lookback_delta");
        return seconds instanceof Unknown
          ? { op: "unknown", why: seconds, span: args.call.span }
          : build.latestWindow(seconds);
      },
    ],
  };
}

/** Changes the scope of each clause that looks at deps or checks, without entering one, or a `newly_true`. */
function rescope(condition: Condition, change: (scope: Scope) => Scope): Condition {
  if ("deps" in condition || "blockingOnly" in condition) return { ...condition, ...change(condition) };
  if (condition.op === "newly_true" || condition.op === "asset_matches") return condition;
  return mapChildren(condition, (child) => rescope(child, change));
}

function narrowed(condition: Condition, args: Args, way: "allow" | "ignore"): Condition {
  const selection = selectionOf(args, args.argument("selection"));
  return rescope(condition, ({ [way]: earlier }) => ({
    [way]: earlier ? combine("or", [selection, earlier]) : selection,
  }));
}

function replaced(condition: Condition, args: Args): Condition {
  const old = args.get("old");
  if (old instanceof Unknown) return { op: "unknown", why: old, span: args.call.span };
  const structure = typeof old === "string" ? undefined : structureOf(conditionOf(args.argument("old")));
  const replacement = conditionOf(args.argument("new"));
  const visit = (node: Condition): Condition => {
    if (structure ? structureOf(node) === structure : old === nameOf(node) || old === node.label) return replacement;
    const changed = node.op === "newly_true" || "blockingOnly" in node ? node : mapChildren(node, visit);
    return changed === node ? node : { ...changed, composite: undefined };
  };
  return visit(condition);
}

function without(condition: Condition, args: Args): Condition {
  const removed = inner(args);
  const { span } = args.call;
  if (condition.op === "unknown") return condition;
  if (removed.op === "unknown") return removed;
  const structure = structureOf(removed);
  const operands = childrenOf(condition).filter((operand) => structureOf(operand) !== structure);
  if (condition.op === "and" && operands.length < condition.operands.length)
    return { ...condition, operands, composite: undefined };
  const why = new Unknown(`Dagster refuses \`without\`, since ${labelOf(removed)} is not an operand here`, span);
  return { op: "unknown", why, span };
}

type Method = readonly [parameters: string, make: (self: Condition, args: Args, build: Builder) => Condition];

const other = (args: Args): Condition => conditionOf(args.argument("other"));

const METHODS: Readonly<Record<string, Method>> = {
  __and__: ["other", (self, args, build) => build.join("and", self, other(args))],
  __rand__: ["other", (self, args, build) => build.join("and", other(args), self)],
  __or__: ["other", (self, args, build) => build.join("or", self, other(args))],
  __ror__: ["other", (self, args, build) => build.join("or", other(args), self)],
  __invert__: ["", (self, _, build) => build.unary("not", self)],
  newly_true: ["", (self, _, build) => build.unary("newly_true", self)],
  since: ["reset_condition", (self, args, build) => build.since(self, conditionOf(args.argument("reset_condition")))],
  since_last_handled: ["", (self, _, build) => build.sinceLastHandled(self)],
  with_label: ["label", (self, args) => ({ ...self, label: args.text("label") })],
  allow: ["selection", (self, args) => narrowed(self, args, "allow")],
  ignore: ["selection", (self, args) => narrowed(self, args, "ignore")],
  resolve_through_virtual: [
    "value",
    (self, args) => rescope(self, () => ({ throughVirtual: args.flag("value", true) })),
  ],
  replace: ["old new", replaced],
  without: ["condition", without],
  as_auto_materialize_policy: ["", (self) => self],
  to_automation_condition: ["", (self) => self],
};

export const conditionClass = once((): ClassValue => {
  const statics = Object.entries(constructors()).map(([name, [parameters, make]]): [string, Native] => [
    name,
    api(
      `AutomationCondition.${name}`,
      parameters,
      (args) => new ConditionObject(make(new Builder(args.call.span), args)),
    ),
  ]);
  const methods = Object.entries(METHODS).map(([name, [parameters, make]]) => {
    const run = method(`AutomationCondition.${name}`, parameters, (self: ConditionObject, args): Value => {
      const condition = make(self.condition, args, new Builder(args.call.span));
      checkTreeSize("a condition", condition, childrenOf);
      return new ConditionObject(condition);
    });
    return [name, run] as const;
  });
  const children = (self: ConditionObject): Value =>
    listOf(childrenOf(self.condition), (child) => new ConditionObject(child));
  return dagsterClass("AutomationCondition", ConditionObject, {
    // Only a user's subclass can be constructed, and its `evaluate` decides what it means.
    construct: (call, cls) => new ConditionObject({ op: "custom", name: cls.name, span: call.span }),
    statics: Object.fromEntries(statics),
    properties: {
      children,
      operands: children,
      name: (self) => nameOf(self.condition),
      label: (self) => self.condition.label ?? null,
    },
    methods: { ...Object.fromEntries(methods), get_label: (self) => self.condition.label ?? null },
  });
});

export function conditionsApi(): Members {
  return { AutomationCondition: conditionClass() };
}

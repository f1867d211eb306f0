/** Freshness in each of its forms: policies, legacy policies, and the checks that builders make. */
import { PyList } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { type ClassValue, type Native, Unknown, type Value } from "../../python/values";
import type { Attached, Freshness, FreshnessRule } from "../model";
import { type Args, unknownFor } from "./args";
import { builtChecks } from "./checks";
import { memberOf } from "./enums";
import { api, as, dagsterClass, DagsterObject } from "./objects";
import { cronProblem } from "./schedules";
import { Spec } from "./specs";

export class PolicyObject extends DagsterObject {
  constructor(readonly freshness: Freshness) {
    super();
  }

  get cls(): ClassValue {
    return this.freshness.form === "legacy" ? legacyClass() : policyClass();
  }

  override passed(name: string): Value | undefined {
    return this.freshness.origin.arguments.get(name)?.value;
  }
}

/** The policy that a call attaches. Before 1.11, `freshness_policy` took the legacy one. */
export function attachedFreshness(
  args: Args,
  name = args.oneOf("freshness_policy", "legacy_freshness_policy"),
): Attached<Freshness> | undefined {
  const value = args.get(name);
  if (value === undefined) return undefined;
  const span = args.span(name);
  const known = as(PolicyObject, value)?.freshness;
  const rule: FreshnessRule = known?.rule ?? { kind: "unknown", why: unknownFor(value, span) };
  return { value: known ?? { form: "policy", rule, warnOnly: false, origin: args.origin }, span };
}

function windowRule(failSeconds: number | Unknown, warnSeconds?: number | Unknown): FreshnessRule {
  if (failSeconds instanceof Unknown) return { kind: "unknown", why: failSeconds };
  if (warnSeconds instanceof Unknown) return { kind: "unknown", why: warnSeconds };
  return { kind: "window", failSeconds, warnSeconds };
}

/** A deadline if the call has a cron, and otherwise a window. With no lower bound, it is about partitions. */
function deadlineRule(args: Args, cronName: string, zoneName: string, lowerBound?: number | Unknown): FreshnessRule {
  const cron = args.textOrUnknown(cronName);
  const timezone = args.textOrUnknown(zoneName) ?? "UTC";
  if (cron === undefined) return windowRule(lowerBound ?? unknownFor(undefined, args.call.span));
  if (cron instanceof Unknown) return { kind: "unknown", why: cron };
  if (timezone instanceof Unknown) return { kind: "unknown", why: timezone };
  if (lowerBound instanceof Unknown) return { kind: "unknown", why: lowerBound };
  const why = cronProblem([cron], timezone, args.call.span);
  if (why) return { kind: "unknown", why };
  if (lowerBound === undefined) return { kind: "partition-deadline", cron, timezone };
  return { kind: "deadline", cron, timezone, lowerBoundSeconds: lowerBound };
}

function required(args: Args, name: string): number | Unknown {
  return args.seconds(name) ?? unknownFor(undefined, args.call.span);
}

function policy(
  name: string,
  parameters: string,
  form: Freshness["form"],
  read: (args: Args) => FreshnessRule,
): Native {
  return api(
    name,
    parameters,
    (args) => new PolicyObject({ form, rule: read(args), warnOnly: false, origin: args.origin }),
  );
}

function legacyPolicy(name: string): Native {
  return policy(name, "", "legacy", (args) => {
    const minutes = args.numberOrUnknown("maximum_lag_minutes") ?? unknownFor(undefined, args.call.span);
    return deadlineRule(
      args,
      "cron_schedule",
      "cron_schedule_timezone",
      minutes instanceof Unknown ? minutes : minutes * 60,
    );
  });
}

const legacyClass = once((): ClassValue =>
  dagsterClass("LegacyFreshnessPolicy", PolicyObject, { construct: legacyPolicy("LegacyFreshnessPolicy") }),
);

const policyClass = once((): ClassValue =>
  dagsterClass("FreshnessPolicy", PolicyObject, {
    construct: legacyPolicy("FreshnessPolicy"),
    statics: {
      time_window: policy("FreshnessPolicy.time_window", "fail_window warn_window", "policy", (args) =>
        windowRule(required(args, "fail_window"), args.seconds("warn_window")),
      ),
      cron: policy("FreshnessPolicy.cron", "deadline_cron lower_bound_delta timezone", "policy", (args) =>
        deadlineRule(args, "deadline_cron", "timezone", required(args, "lower_bound_delta")),
      ),
    },
  }),
);

/** The check that a builder makes for each of its assets. */
export function freshnessChecks(args: Args, rule: FreshnessRule, name = "freshness_check"): Value {
  const warnOnly = memberOf(args, "severity", "the severity") !== "ERROR";
  const freshness: Freshness = { form: "check", rule, warnOnly, origin: args.origin };
  return new PyList([builtChecks(args, name, freshness)]);
}

export function freshnessApi(): Members {
  return {
    FreshnessPolicy: policyClass(),
    InternalFreshnessPolicy: policyClass(),
    LegacyFreshnessPolicy: legacyClass(),
    apply_freshness_policy: api("apply_freshness_policy", "spec policy overwrite_existing", (args) => {
      const spec = as(Spec, args.get("spec"));
      if (!spec) return unknownFor(args.get("spec"), args.span("spec"));
      const keeps = spec.draft.freshness?.value.form === "policy" && !args.flag("overwrite_existing", true);
      return keeps ? spec : spec.with({ freshness: attachedFreshness(args, "policy") });
    }),
    build_last_update_freshness_checks: api("build_last_update_freshness_checks", "", (args) =>
      freshnessChecks(args, deadlineRule(args, "deadline_cron", "timezone", required(args, "lower_bound_delta"))),
    ),
    build_time_partition_freshness_checks: api("build_time_partition_freshness_checks", "", (args) =>
      freshnessChecks(args, deadlineRule(args, "deadline_cron", "timezone")),
    ),
  };
}

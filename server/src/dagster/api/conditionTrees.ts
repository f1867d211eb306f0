/** The trees that Dagster's composite conditions stand for. */
import type { Span } from "../../python/syntax/span";
import type { Condition } from "../model";

/** Makes nodes that are all written at one place. */
export class Builder {
  constructor(private readonly span: Span) {}

  operand(name: string, spelling?: string): Condition {
    return { op: "operand", name, spelling, span: this.span };
  }

  /** An operand that has the same operator and no label is flattened, as in Dagster. */
  join(op: "and" | "or", ...parts: Condition[]): Condition {
    const operands = parts.flatMap((part) => (part.op === op && part.label === undefined ? part.operands : [part]));
    return { op, operands, span: this.span };
  }

  unary(op: "not" | "newly_true", operand: Condition): Condition {
    return { op, operand, span: this.span };
  }

  since(trigger: Condition, reset: Condition): Condition {
    return { op: "since", trigger, reset, span: this.span };
  }

  deps(op: "any_deps" | "all_deps", operand: Condition): Condition {
    return { op, operand, deps: [], span: this.span };
  }

  checks(op: "any_checks" | "all_checks", operand: Condition, blockingOnly: boolean): Condition {
    return { op, operand, blockingOnly, span: this.span };
  }

  latestWindow(lookbackSeconds?: number): Condition {
    return { op: "in_latest_time_window", lookbackSeconds, span: this.span };
  }

  sinceLastHandled(trigger: Condition): Condition {
    const events = ["newly_requested", "newly_updated", "initial_evaluation"].map((name) => this.operand(name));
    return { ...this.since(trigger, named("handled", this.join("or", ...events))), composite: "since_last_handled" };
  }

  inProgress(): Condition {
    return named("in_progress", this.join("or", this.operand("run_in_progress"), this.operand("backfill_in_progress")));
  }

  newlyMissing(): Condition {
    return named("newly_missing", this.unary("newly_true", this.operand("missing")));
  }

  orRequested(condition: Condition): Condition {
    return this.join("or", condition, this.operand("will_be_requested"));
  }

  anyDepsUpdated(): Condition {
    const apart = this.unary("not", this.operand("executed_with_root_target"));
    const updated = named("newly_updated_without_root", this.join("and", this.operand("newly_updated"), apart));
    return named("any_deps_updated", this.deps("any_deps", this.orRequested(updated)));
  }

  anyDepsMissing(): Condition {
    const missing = this.join("and", this.operand("missing"), this.unary("not", this.operand("will_be_requested")));
    return named("any_deps_missing", this.deps("any_deps", missing));
  }

  anyDepsInProgress(): Condition {
    return named("any_deps_in_progress", this.deps("any_deps", this.inProgress()));
  }

  allDepsUpdatedSince(tick: Tick): Condition {
    const updated = this.orRequested(this.since(this.operand("newly_updated"), tick));
    return namedForTick("all_deps_updated_since_cron", tick, this.deps("all_deps", updated));
  }

  blockingChecksPassed(): Condition {
    const passed = this.checks("all_checks", this.orRequested(this.operand("check_passed")), true);
    return named("all_deps_blocking_checks_passed", this.deps("all_deps", named("all_blocking_checks_passed", passed)));
  }

  eager(): Condition {
    const trigger = this.sinceLastHandled(this.join("or", this.newlyMissing(), this.anyDepsUpdated()));
    const guards = [this.anyDepsMissing(), this.anyDepsInProgress(), this.inProgress()];
    return named(
      "eager",
      this.join("and", this.latestWindow(), trigger, ...guards.map((guard) => this.unary("not", guard))),
    );
  }

  onCron(tick: Tick): Condition {
    const all = this.join("and", this.latestWindow(), this.sinceLastHandled(tick), this.allDepsUpdatedSince(tick));
    return namedForTick("on_cron", tick, all);
  }

  onMissing(): Condition {
    const missing = this.sinceLastHandled(this.unary("newly_true", this.operand("missing")));
    const trigger = { ...missing, label: "missing_since_last_handled" };
    return named(
      "on_missing",
      this.join("and", this.latestWindow(), trigger, this.unary("not", this.anyDepsMissing())),
    );
  }
}

export type Tick = Extract<Condition, { op: "cron_tick_passed" }>;

function named(composite: string, condition: Condition): Condition {
  return { ...condition, composite, label: composite };
}

function namedForTick(composite: string, tick: Tick, condition: Condition): Condition {
  return { ...condition, composite, label: `${composite}(${tick.cron}, ${tick.timezone})` };
}

/** Retry policies, backfill policies and hooks. */
import { PySet } from "../../python/containers";
import { type Members, once } from "../../python/library";
import { type ClassValue, type Native, Unknown } from "../../python/values";
import type { Attached, Computation, Hook, Retry } from "../model";
import { type Args, unknownFor } from "./args";
import { memberOf } from "./enums";
import { decorated } from "./functions";
import { allOf, api, dagsterClass, DagsterObject, decorator, Options, optionsClass, optionsOf } from "./objects";
import { integerOf } from "./timePartitions";

export function attachedRetry(args: Args, name: string): Attached<Retry | Unknown> | undefined {
  const value = args.get(name);
  if (value === undefined) return undefined;
  const span = args.span(name);
  const policy = optionsOf(value, args, "RetryPolicy")?.reread();
  const what = "the retry policy";
  if (!policy) return { value: args.gap(what, { value, span }), span };
  const backoff = memberOf(policy, "backoff", what);
  const jitter = memberOf(policy, "jitter", what);
  const retry: Retry = {
    maxRetries: integerOf(policy, "max_retries", what) ?? 1,
    delaySeconds: integerOf(policy, "delay", what) ?? 0,
    backoff: backoff === undefined ? undefined : backoff === "LINEAR" ? "linear" : "exponential",
    jitter: jitter === undefined ? undefined : jitter === "FULL" ? "full" : "plus-minus",
  };
  args.gaps.push(...policy.gaps);
  return { value: policy.gaps[0]?.why ?? retry, span };
}

export function attachedBackfill(args: Args): Computation["backfill"] {
  const argument = args.argument("backfill_policy");
  if (argument.value === null) return undefined;
  const policy = optionsOf(argument.value, args, "BackfillPolicy");
  const limit = policy ? policy.numberOrUnknown("max_partitions_per_run") : unknownFor(argument.value, argument.span);
  if (limit instanceof Unknown) {
    args.gap("the backfill policy", { value: limit, span: argument.span });
    return undefined;
  }
  const isSingle = policy?.api === "BackfillPolicy.single_run" || policy?.has("max_partitions_per_run");
  return { value: { partitionsPerRun: limit ?? (isSingle ? "all" : 1) }, span: argument.span };
}

function backfillClass(): ClassValue {
  const preset = (name: string): Native =>
    api(`BackfillPolicy.${name}`, "max_partitions_per_run", (args) => new Options(cls, args));
  const cls: ClassValue = optionsClass("BackfillPolicy", "max_partitions_per_run", {
    statics: { single_run: preset("single_run"), multi_run: preset("multi_run") },
  });
  return cls;
}

export class HookObject extends DagsterObject {
  constructor(readonly hook: Hook) {
    super();
  }

  get cls(): ClassValue {
    return hookClass();
  }
}

const hookClass = once((): ClassValue =>
  dagsterClass("HookDefinition", HookObject, {
    methods: {
      // A hook applied to a job, as a decorator.
      __call__: (self, call) => {
        const { runtime } = call;
        return runtime.call(runtime.getAttribute(call.arg(0), "with_hooks"), [new PySet([self])]);
      },
    },
  }),
);

export function hooksIn(args: Args, name: string): Hook[] {
  return allOf(HookObject, args.items(name), args, "the hooks").map((object) => object.hook);
}

function hookDecorator(on: Hook["on"]): Native {
  return decorator(`${on}_hook`, "fn", (args, value) => {
    const { fn, origin } = decorated(args, value);
    return new HookObject({ on, fn, origin });
  });
}

export function policiesApi(): Members {
  return {
    RetryPolicy: optionsClass("RetryPolicy", "max_retries delay backoff jitter"),
    BackfillPolicy: backfillClass(),
    HookDefinition: hookClass(),
    success_hook: hookDecorator("success"),
    failure_hook: hookDecorator("failure"),
  };
}

/** What a schedule or a sensor starts. */
import { Sequence } from "../../python/containers";
import { Unknown, unwrap } from "../../python/values";
import type { Argument } from "../model";
import { Args } from "./args";
import { assetJob, JobDefinition, opJob } from "./jobs";
import { KeyedDefinition } from "./keys";
import { NodeDefinition } from "./ops";
import { selectionOf } from "./selections";

export const ANONYMOUS_JOB = "__anonymous_asset_job_";

/** A job, or only its name. */
export type Target = JobDefinition | string | Unknown;

export interface Targets {
  readonly targets: readonly Target[];
  /** Definitions given as a target, which the location then loads. */
  readonly targetAssets: readonly KeyedDefinition[];
}

/** A job, or a graph that Dagster turns into one. */
export function jobFrom(args: Args, { value, span }: Argument): JobDefinition | undefined {
  const object = unwrap(value);
  if (object instanceof JobDefinition) return object;
  if (!(object instanceof NodeDefinition) || object.draft.node.kind !== "graph") return undefined;
  return opJob(Args.of("to_job", args.runtime, [], span), object, object.draft.origin);
}

/** Dagster makes up a job for a selection, and names it after the trigger. */
export function targetsOf(args: Args, triggerName: string): Targets {
  const given = ["job", "request_job"]
    .filter((name) => args.get(name) !== undefined)
    .map((name) => args.argument(name));
  const jobs = [...given, ...args.items(args.oneOf("jobs", "request_jobs"), "the jobs")];
  const targets: Target[] = jobs.map((item) => jobFrom(args, item) ?? args.gap("the job", item));
  const jobName = args.text("job_name", "the job");
  if (jobName !== undefined && targets.length === 0) targets.push(jobName);

  const target = args.argument(args.oneOf("target", "asset_selection", "request_assets"));
  if (target.value === null) return { targets, targetAssets: [] };
  const anonymous = (): JobDefinition => {
    const selection = selectionOf(args, target);
    return assetJob(Args.of(args.api, args.runtime, [], target.span), ANONYMOUS_JOB + triggerName, selection);
  };
  targets.push(target.value instanceof Unknown ? args.gap("the job", target) : (jobFrom(args, target) ?? anonymous()));
  const values = target.value instanceof Sequence ? target.value.items : [target.value];
  return { targets, targetAssets: values.map(unwrap).filter((value) => value instanceof KeyedDefinition) };
}

export function targetName(target: Target | undefined): string | Unknown | undefined {
  return target instanceof JobDefinition ? target.draft.name : target;
}

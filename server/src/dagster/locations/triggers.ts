/** Resolves the jobs, schedules and sensors of a location against its assets. */
import { indexBy } from "../../collections";
import type { Pass } from "../../pass";
import type { Span } from "../../python/syntax/span";
import { Unknown } from "../../python/values";
import { isPlaceholder } from "../api/args";
import { JobDefinition } from "../api/jobs";
import type { ScheduleDefinition } from "../api/schedules";
import type { SensorDefinition } from "../api/sensors";
import { ANONYMOUS_JOB, type Target } from "../api/targets";
import type { Check, Job, Key, Origin, Partitions, Schedule, Sensor } from "../model";
import { cronWithOffsets, type Offsets, samePartitions, timePartitionsOf } from "../partitions";
import type { AssetGraph } from "../selection/graph";
import { Resolver } from "../selection/resolve";
import type { ConditionBinder } from "./conditions";
import type { Findings } from "./findings";
import { gapsInCondition, gapsInPartitions } from "./unknowns";

function spanOf({ arguments: given, name }: Origin, ...parameters: string[]): Span {
  return parameters.map((parameter) => given.get(parameter)?.span).find((span) => span !== undefined) ?? name;
}

export class TriggerBuilder {
  readonly jobs = new Map<string, Job>();
  private readonly triggers = new Map<string, Origin>();
  private readonly replacements = new Map<string, JobDefinition>();
  private readonly placeholders = new Map<string, Map<Origin, number>>();

  constructor(
    private readonly graph: AssetGraph,
    private readonly binder: ConditionBinder,
    private readonly findings: Findings,
    /** Why assets may be missing from the graph, if they may. */
    private readonly incomplete: Unknown | undefined,
  ) {}

  /** Names with an unknown part may be spelled alike, and yet differ. */
  private distinct<T extends { readonly name: string; readonly origin: Origin }>(draft: T): T {
    if (!isPlaceholder(draft.name)) return draft;
    let origins = this.placeholders.get(draft.name);
    if (!origins) this.placeholders.set(draft.name, (origins = new Map()));
    const count = origins.get(draft.origin) ?? origins.size + 1;
    origins.set(draft.origin, count);
    return count === 1 ? draft : { ...draft, name: `${draft.name}_${count}` };
  }

  /** Each of these op jobs replaces any other of the same name and graph. */
  prefer(jobs: readonly JobDefinition[]): void {
    for (const job of jobs) if (job.draft.graph) this.replacements.set(job.draft.name, job);
  }

  addJob(given: JobDefinition): Job {
    const replacement = this.replacements.get(given.draft.name);
    const isReplaced = replacement && replacement.draft.graph === given.draft.graph && !isPlaceholder(given.draft.name);
    const definition = isReplaced ? replacement : given;
    const draft = this.distinct(definition.draft);
    const { selection, name, origin } = draft;
    const earlier = this.jobs.get(name);
    if (earlier) {
      const isRepeat = earlier.origin === origin || earlier.origin.call === origin.call;
      if (!isRepeat && !(selection && this.selectsAlike(earlier, draft)))
        this.findings.duplicate(`job ${name}`, name, origin, earlier.origin);
      return earlier;
    }
    this.findings.draft(name, draft);
    for (const gap of gapsInPartitions(draft.partitions)) this.findings.gap(name, gap);
    const { assets, checks, doubt, partitions } = this.select(draft);
    const condition = draft.condition && this.binder.conditionOfJob(draft.condition, assets);
    for (const gap of gapsInCondition(condition?.value)) this.findings.gap(name, gap);
    const job = this.binder.reuse(jobOf, draft, assets, checks, doubt, partitions, condition);
    this.jobs.set(name, job);
    return job;
  }

  /** Dagster lets a trigger name a job again if it selects the same. */
  private selectsAlike(job: Job, { selection }: JobDefinition["draft"]): boolean {
    const keys = selection ? new Resolver(this.graph).keys(selection) : new Set();
    return keys.size === job.assets.length && job.assets.every((key) => keys.has(key));
  }

  private select({
    selection,
    name,
    origin,
    partitions,
  }: JobDefinition["draft"]): Pick<Job, "assets" | "checks" | "doubt" | "partitions"> {
    if (!selection) return { assets: [], checks: [], partitions };
    const { graph, findings } = this;
    const span = spanOf(origin, "selection");
    const resolver = new Resolver(graph);
    const known = [...resolver.keys(selection)].map((key) => graph.assets.get(key)).filter((asset) => !!asset);
    // With a single opaque group, what is asked for and not found can only be in it.
    const isHidden = resolver.wantsOpaque && graph.opaque.length === 1;
    const assets = (isHidden ? [...new Set([...known, ...graph.opaque])] : known).filter((asset) => asset.computation);
    const checks = [...resolver.checks(selection)];
    const doubt = this.doubtOf(resolver, name.replace(ANONYMOUS_JOB, ""), span);
    const partitioned = assets
      .map((asset) => asset.partitions?.value)
      .filter((each) => each && each.kind !== "unknown");
    const [first] = partitioned;
    if (partitioned.some((each) => !samePartitions(each, first)))
      findings.refusal(name, `the assets of ${name} have different partitions`, span);
    const shares = indexBy(doubt ? [] : assets, ({ computation }) =>
      computation?.canSubset === false && computation.outputs.size > 1 ? [computation] : [],
    );
    for (const [{ name: whole, outputs }, share] of shares) {
      if (share.length < outputs.size)
        findings.refusal(name, `${name} selects only some assets of ${whole}, which lacks \`can_subset\``, span);
    }
    const inferred = first ?? assets.find((asset) => asset.partitions)?.partitions?.value;
    return { assets: assets.map((asset) => asset.key), checks, doubt, partitions: partitions ?? inferred };
  }

  private doubtOf({ unknown, dependsOnOpaque, missing }: Resolver, name: string, span: Span): Unknown | undefined {
    const { opaque } = this.graph;
    const groups = opaque.length > 2 ? `${opaque.length} groups` : opaque.map((asset) => asset.key).join(" or ");
    const hidden = dependsOnOpaque
      ? new Unknown(`it may select assets of ${groups}, whose keys are not known`, span)
      : undefined;
    const doubt = unknown ?? hidden ?? (missing.size > 0 ? this.incomplete : undefined);
    if (doubt) this.findings.unknown(name, "the selection", doubt, span);
    else if (missing.size > 0)
      this.findings.refusal(
        name,
        `${name} selects ${[...missing].join(", ")}, which this code location does not define`,
        span,
      );
    return doubt;
  }

  private jobFor(target: Target | undefined, name: string, origin: Origin): Job | Unknown {
    if (target instanceof JobDefinition) return this.addJob(target);
    if (target instanceof Unknown) return target;
    const job = target === undefined ? undefined : this.jobs.get(target);
    if (job) return job;
    const span = spanOf(origin, "job_name");
    const why = new Unknown(target === undefined ? "none is given" : `no job named ${target} is loaded here`, span);
    this.findings.unknown(name, "the job", why, span);
    return why;
  }

  /** Schedules and sensors share one set of names. */
  private isFirst(kind: string, name: string, origin: Origin): boolean {
    const earlier = this.triggers.get(name);
    if (!earlier) this.triggers.set(name, origin);
    else if (earlier !== origin) this.findings.duplicate(`${kind} ${name}`, name, origin, earlier);
    return !earlier;
  }

  schedule(value: ScheduleDefinition): Schedule[] {
    const draft = this.distinct(value.draft);
    const { name, origin, targets } = draft;
    if (!this.isFirst("schedule", name, origin)) return [];
    const job = this.jobFor(targets[0], name, origin);
    const schedule = this.binder.reuse(scheduleOf, value, draft, job);
    this.findings.draft(name, draft);
    const { crons, timezone } = schedule;
    // What is unknown only because the job's selection is goes into the finding on that selection.
    const placeOf = (why: Unknown, parameter: string): Span =>
      !(job instanceof Unknown) && why === job.doubt
        ? spanOf(job.origin, "selection")
        : spanOf(origin, parameter, "job");
    if (crons instanceof Unknown) this.findings.unknown(name, "the cron", crons, placeOf(crons, "cron_schedule"));
    if (timezone instanceof Unknown)
      this.findings.unknown(name, "the time zone", timezone, placeOf(timezone, "execution_timezone"));
    return [schedule];
  }

  sensor(value: SensorDefinition): Sensor[] {
    const draft = this.distinct(value.draft);
    const { name, origin, targets, monitored, monitoredKeys } = draft;
    if (!this.isFirst("sensor", name, origin)) return [];
    this.findings.draft(name, draft);
    const jobs = targets
      .map((target) => this.jobFor(target, name, origin))
      .filter((job): job is Job => !(job instanceof Unknown));
    const resolver = new Resolver(this.graph);
    const keys: readonly Key[] = monitoredKeys ?? (monitored ? [...resolver.keys(monitored)] : []);
    if (resolver.unknown) {
      this.findings.unknown(
        name,
        "the monitored assets",
        resolver.unknown,
        spanOf(origin, "asset_key", "monitored_assets", "target"),
      );
    }
    return [this.binder.reuse(sensorOf, value, draft, jobs, resolver.unknown ?? keys)];
  }
}

function jobOf(
  _: Pass,
  { selection, gaps, ...written }: JobDefinition["draft"],
  assets: readonly Key[],
  checks: readonly Check[],
  doubt: Job["doubt"],
  partitions: Job["partitions"],
  condition: Job["condition"],
): Job {
  return { ...written, assets, checks, doubt, partitions, condition };
}

function scheduleOf(_: Pass, value: ScheduleDefinition, draft: typeof value.draft, job: Job | Unknown): Schedule {
  const { targets, targetAssets, offsets, gaps, ...written } = draft;
  return { ...written, ...(offsets && ticksOf(job, offsets, draft.origin.name)), job, value };
}

function sensorOf(
  _: Pass,
  value: SensorDefinition,
  draft: typeof value.draft,
  jobs: readonly Job[],
  monitoredAssets: Sensor["monitoredAssets"],
): Sensor {
  const { targets, targetAssets, monitored, monitoredKeys, defaultCondition, gaps, ...written } = draft;
  return { ...written, jobs, monitoredAssets, value };
}

/** The cron and zone that `build_schedule_from_partitioned_job` takes from a job's partitions. */
function ticksOf(job: Job | Unknown, offsets: Offsets, span: Span): Pick<Schedule, "crons" | "timezone"> {
  const time = job instanceof Unknown ? undefined : timePartitionsOf(job.partitions);
  if (time) {
    const cron = cronWithOffsets(time.cron, offsets);
    return {
      crons: cron ? [cron] : new Unknown(`Dagster refuses these offsets for the cron "${time.cron}"`, span),
      timezone: time.timezone,
    };
  }
  const why =
    job instanceof Unknown
      ? job
      : (unknownIn(job.partitions) ?? job.doubt ?? new Unknown(`the job ${job.name} has no time partitions`, span));
  return { crons: why, timezone: why };
}

function unknownIn(partitions: Partitions | undefined): Unknown | undefined {
  if (partitions?.kind === "multi") return [...partitions.dimensions.values()].map(unknownIn).find((why) => why);
  return partitions?.kind === "unknown" ? partitions.why : undefined;
}

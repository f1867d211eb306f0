// A row's Dagster trigger, in the terms of the simulator.
import { getOrCreate, indexBy } from "../../collections";
import { childrenOf, labelOf } from "../../dagster/conditions";
import type { Asset, Condition, Key, Partitions, Schedule, Sensor } from "../../dagster/model";
import { timePartitionsOf } from "../../dagster/partitions";
import type { Plan, Row } from "../../plan/types";
import { numeral } from "../../plan/words";
import { Unknown } from "../../python/values";
import { isLeapDayCron, type CronSchedule } from "../../time";
import type { AssetGraph, AssetNode } from "../graph";
import { hasTooManyKeys, MAX_KEYS } from "../keySpace";
import { legacyProblem, legacyWatches } from "./legacy";
import { operandNamed } from "./operands";
import { targetsOf } from "./view";

interface Common {
  readonly row: Row;
  /** The assets whose updates it looks at. */
  readonly watches: readonly AssetNode[];
  readonly updates: readonly AssetNode[];
  readonly assumptions: readonly string[];
}

interface JobTrigger extends Common {
  readonly partitions?: Partitions;
  /**
   * `event` is the key of the update that it follows. `computed` keys are chosen by the user's function: the newest is
   * assumed, and none is shown.
   */
  readonly keys: "none" | "newest" | "event" | "computed";
}

export interface CronTrigger extends JobTrigger {
  readonly kind: "cron";
  readonly schedule: CronSchedule;
  readonly skipsExcluded: boolean;
}

export interface AssetSensorTrigger extends JobTrigger {
  readonly kind: "asset-sensor";
  readonly mode: "any" | "all";
}

export interface ConditionTrigger extends Common {
  readonly kind: "condition";
  readonly node: AssetNode;
  readonly condition: Condition;
}

export type Trigger = CronTrigger | AssetSensorTrigger | ConditionTrigger;

/** Why a trigger cannot be simulated, as a sentence. */
export type Unsupported = string;

const COMPUTED_KEYS = "Its function chooses the partition, so no key is shown. Assets downstream see the newest one.";

const LEAP_DAY =
  "A running Dagster scheduler never starts a cron on 29 February: it takes the tick for past from the 28th on.";

function unknownPart(partitions: Partitions | undefined): Unknown | undefined {
  if (partitions?.kind === "multi") return [...partitions.dimensions.values()].map(unknownPart).find(Boolean);
  return partitions?.kind === "unknown" ? partitions.why : undefined;
}

const unknown = (what: string, why: Unknown): Unsupported => `${what} cannot be known from source: ${why.reason}.`;

function updatesOf(row: Row, graph: AssetGraph): AssetNode[] {
  return updatedKeys(row).map((key) => graph.node(row.location, key));
}

function scheduleTrigger(row: Row, schedule: Schedule, graph: AssetGraph): Trigger | Unsupported {
  const { crons, timezone, job, form } = schedule;
  if (crons instanceof Unknown) return unknown("Its cron", crons);
  if (timezone instanceof Unknown) return unknown("Its time zone", timezone);
  const known = job instanceof Unknown ? undefined : job;
  const partitions = known?.partitions;
  const doubt = job instanceof Unknown ? job : unknownPart(partitions);
  if (form === "partitioned" && doubt) return unknown("Its partitions", doubt);
  const launches = row.dag?.role === "launcher";
  const keys = form === "partitioned" ? "newest" : partitions && row.facts.requests?.partitionKey ? "computed" : "none";
  return {
    kind: "cron",
    row,
    schedule: { crons: crons.filter((cron) => !isLeapDayCron(cron)), timezone },
    partitions,
    keys,
    skipsExcluded: known?.partitionsGiven === true && timePartitionsOf(partitions) !== undefined,
    watches: [],
    updates: updatesOf(row, graph),
    assumptions: [
      ...(launches ? ["Its function is not run: each tick is taken to start one run."] : []),
      ...(keys === "computed" ? [COMPUTED_KEYS] : []),
      ...(crons.some(isLeapDayCron) ? [LEAP_DAY] : []),
    ],
  };
}

function sensorTrigger(row: Row, sensor: Sensor, graph: AssetGraph): Trigger | Unsupported {
  if (sensor.monitoredRuns) return "It follows the status of runs, which is not simulated.";
  if (!row.dag) return "It starts no runs of its own.";
  if (!row.facts.sensor) return "Its function is not in the project.";
  const { source, requests } = row.facts.sensor;
  const partitions = sensor.jobs[0]?.partitions;
  const chosen = row.dag.role === "launcher" ? "computed" : "event";
  const keys = partitions && requests.partitionKey ? chosen : "none";
  const assumptions = keys === "computed" ? [COMPUTED_KEYS] : [];
  const common = { row, partitions, keys, assumptions, updates: updatesOf(row, graph) } as const;
  switch (source.kind) {
    case "assets": {
      if (!requests.any) return "Its function requests no runs.";
      if (source.logic) return `Its function ${source.logic}, so only running it would tell when it starts runs.`;
      const watches = source.assets.map((key) => graph.node(row.location, key));
      return { ...common, kind: "asset-sensor", mode: source.mode, watches };
    }
    case "clock": {
      if (!source.cron || row.dag.role === "polling")
        return "Only running its function would tell when it starts runs.";
      const schedule = { crons: [source.cron], timezone: source.timezone ?? "UTC" };
      return { ...common, kind: "cron", schedule, skipsExcluded: false, watches: [] };
    }
    case "queue":
      return "Its runs depend on the messages in a queue.";
    case "polling":
      return "Its runs depend on what its function finds when it polls.";
  }
}

function conditionProblem(condition: Condition): Unsupported | undefined {
  if (condition.op === "unknown") return unknown("Part of its condition", condition.why);
  if (condition.op === "legacy") return "An AutoMaterializePolicy inside a larger condition is not simulated.";
  if (condition.op === "custom") return `${condition.name} decides by its own code.`;
  if (condition.op === "operand" && !operandNamed(condition.name)) return `${labelOf(condition)} is not simulated.`;
  if ("deps" in condition && condition.deps instanceof Unknown) return unknown("Its deps", condition.deps);
  return childrenOf(condition).map(conditionProblem).find(Boolean);
}

/** The assets that Dagster must request together with this one. */
function executionSet({ key, computation }: Asset): Key[] {
  return !computation || computation.canSubset ? [key] : [...new Set([key, ...computation.outputs.values()])];
}

/** The assets that a row's trigger runs. */
function updatedKeys({ subject }: Row): readonly Key[] {
  if (subject.kind === "schedule") return subject.schedule.job instanceof Unknown ? [] : subject.schedule.job.assets;
  if (subject.kind === "sensor") return subject.sensor.jobs.flatMap((job) => job.assets);
  return subject.kind === "condition" ? executionSet(subject.asset) : [];
}

function conditionTrigger(row: Row, node: AssetNode, condition: Condition, graph: AssetGraph): Trigger | Unsupported {
  const problem = condition.op === "legacy" ? undefined : conditionProblem(condition);
  if (problem) return problem;
  const watches = new Set([node]);
  const visit = (part: Condition, subject: AssetNode): void => {
    const looksElsewhere = "deps" in part || part.op === "asset_matches";
    for (const target of looksElsewhere ? targetsOf(part, subject, graph) : [subject]) {
      watches.add(target);
      for (const child of childrenOf(part)) visit(child, target);
    }
  };
  visit(condition, node);
  if (condition.op === "legacy") {
    for (const ancestor of legacyWatches(node, graph)) watches.add(ancestor);
    const problem = legacyProblem(condition, node, watches, graph);
    if (problem) return problem;
  }
  for (const { key, asset } of watches) {
    const doubt = unknownPart(asset?.partitions?.value);
    if (doubt) return unknown(`The partitions of ${key}`, doubt);
  }
  const updates = updatesOf(row, graph);
  return { kind: "condition", row, node, condition, watches: [...watches], updates, assumptions: [] };
}

function withinLimits(trigger: Trigger | Unsupported | undefined): Trigger | Unsupported | undefined {
  if (typeof trigger !== "object") return trigger;
  const own = trigger.kind === "condition" ? undefined : trigger.partitions;
  const partitions = [own, ...trigger.watches.map(({ asset }) => asset?.partitions?.value)];
  return partitions.some(hasTooManyKeys) ? `It involves more than ${numeral(MAX_KEYS)} partition keys.` : trigger;
}

/** Undefined for a row that starts no runs. */
function triggerOf(row: Row, graph: AssetGraph): Trigger | Unsupported | undefined {
  const { subject } = row;
  if (subject.kind === "schedule") return scheduleTrigger(row, subject.schedule, graph);
  if (subject.kind === "sensor") return sensorTrigger(row, subject.sensor, graph);
  if (subject.kind !== "condition" || !subject.asset.condition) return undefined;
  return conditionTrigger(row, graph.node(row.location, subject.asset.key), subject.asset.condition.value, graph);
}

/** Makes each trigger only when it is needed, since a hover needs a few among thousands. */
export class Triggers {
  private readonly byRow = new Map<Row, Trigger | Unsupported | undefined>();
  private rowsByKey?: Map<Key, Row[]>;
  private readonly updates = new Map<Trigger, ReadonlySet<AssetNode>>();

  constructor(
    private readonly plan: Plan,
    readonly graph: AssetGraph,
  ) {}

  of(row: Row): Trigger | Unsupported | undefined {
    return getOrCreate(this.byRow, row, () => withinLimits(triggerOf(row, this.graph)));
  }

  producersOf(node: AssetNode): Trigger[] {
    this.rowsByKey ??= indexBy(this.plan.rows, updatedKeys);
    // Two code locations can each have an asset of this key.
    return (this.rowsByKey.get(node.key) ?? [])
      .map((row) => this.of(row))
      .filter((trigger) => typeof trigger === "object")
      .filter((trigger) => getOrCreate(this.updates, trigger, () => new Set(trigger.updates)).has(node));
  }
}

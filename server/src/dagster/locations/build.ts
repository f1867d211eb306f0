/** Puts a code location together from what it loads. */
import type { Problem } from "../../python/evaluation";
import { Unknown } from "../../python/values";
import { type DefinitionsDraft, lostMembers } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { ScheduleDefinition } from "../api/schedules";
import { SensorDefinition } from "../api/sensors";
import type { CodeLocation } from "../model";
import { AssetGraph } from "../selection/graph";
import { AssetBuilder } from "./assets";
import { ConditionBinder } from "./conditions";
import { Findings } from "./findings";
import { TriggerBuilder } from "./triggers";
import { reportCondition, reportUnknowns } from "./unknowns";

export interface Contents extends Pick<DefinitionsDraft, "members" | "resources" | "resourceArguments" | "gaps"> {
  /** A `@repository` takes some things that `Definitions` refuses. */
  readonly isRepository?: boolean;
}

export interface Blueprint extends Pick<CodeLocation, "name" | "entry" | "loaded"> {
  readonly contents: Contents;
  readonly problems: readonly Problem[];
  /** For an unloaded location: the locations whose assets its jobs may select. */
  readonly neighbours: readonly CodeLocation[];
}

export function buildLocation({ name, entry, loaded, contents, problems, neighbours }: Blueprint): CodeLocation {
  const { resources, resourceArguments, gaps } = contents;
  const members = [...new Set(contents.members)];
  const findings = new Findings();
  for (const problem of problems) findings.problem(problem);
  for (const gap of gaps) findings.gap(undefined, gap);
  const schedules = members.filter((member) => member instanceof ScheduleDefinition);
  const sensors = members.filter((member) => member instanceof SensorDefinition);
  const triggers = [...schedules, ...sensors].map((trigger) => trigger.draft);

  const outside = new Map(neighbours.flatMap((location) => [...location.assets]));
  const declared = new Set([
    ...outside.keys(),
    ...members.flatMap((member) => ("keys" in member ? member.keys.map((key) => key.text) : [])),
  ]);
  const targeted = triggers
    .flatMap((each) => each.targetAssets)
    .filter(({ keys }) => !keys.some((key) => declared.has(key.text)));
  const lostAssets = lostMembers(contents, "the assets");
  const bound = [resources, ...neighbours.map((location) => location.resources)];
  const mayBindAny = loaded && !lostAssets && gaps.some(({ what }) => what === "the resources");
  const { assets, checks } = new AssetBuilder(findings, {
    isLoaded: loaded,
    isComplete: loaded && !lostAssets && problems.every(({ kind }) => kind === "exception"),
    isResource: (key) => mayBindAny || bound.some((each) => each.has(key)),
  }).build([...members, ...targeted]);

  const selectable = neighbours.length > 0 ? new Map([...outside, ...assets]) : assets;
  const graph = new AssetGraph(selectable, [...checks, ...neighbours.flatMap((location) => location.checks)]);
  const binder = new ConditionBinder(
    graph,
    sensors.map((sensor) => sensor.draft),
  );
  for (const asset of assets.values()) {
    // The asset is not shared yet, and a copy would run its getter.
    Object.assign(asset, { condition: binder.conditionOf(asset) });
    reportUnknowns(findings, asset);
  }
  for (const check of checks) {
    const condition = binder.conditionOfCheck(check);
    if (!condition) continue;
    Object.assign(check, { condition });
    reportCondition(findings, check.asset, condition.value);
  }

  const notLoaded =
    members[0] && !loaded ? new Unknown("no code location loads it", members[0].draft.origin.name) : undefined;
  const builder = new TriggerBuilder(graph, binder, findings, lostAssets ?? notLoaded);
  const isJob = (each: unknown): each is JobDefinition => each instanceof JobDefinition;
  const triggered = triggers.flatMap((each) => each.targets).filter(isJob);
  if (contents.isRepository) builder.prefer(triggered);
  for (const job of new Set([...members.filter(isJob), ...triggered])) builder.addJob(job);
  return {
    name,
    entry,
    loaded,
    assets,
    checks,
    jobs: [...builder.jobs.values()],
    schedules: schedules.flatMap((schedule) => builder.schedule(schedule)),
    sensors: sensors.flatMap((sensor) => builder.sensor(sensor)),
    resources,
    resourceArguments,
    unresolved: findings.list(),
  };
}

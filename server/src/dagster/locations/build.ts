/** Puts a code location together from what it loads. */
import type { Memory } from "../../pass";
import type { Problem } from "../../python/evaluation";
import { Unknown } from "../../python/values";
import { type DefinitionsDraft, lostMembers } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { ScheduleDefinition } from "../api/schedules";
import { SensorDefinition } from "../api/sensors";
import type { Targets } from "../api/targets";
import type { CodeLocation, Key } from "../model";
import { AssetGraph } from "../selection/graph";
import { buildAssets } from "./assets";
import { complete } from "./completion";
import { ConditionBinder } from "./conditions";
import { Findings } from "./findings";
import { TriggerBuilder } from "./triggers";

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

export function buildLocation(blueprint: Blueprint, memory: Memory): CodeLocation {
  const { name, entry, loaded, contents, problems, neighbours } = blueprint;
  const { members, resources, resourceArguments, gaps } = contents;
  const findings = new Findings();
  for (const problem of problems) findings.problem(problem);
  for (const gap of gaps) findings.gap(undefined, gap);
  const schedules = [...new Set(members.filter((member) => member instanceof ScheduleDefinition))];
  const sensors = [...new Set(members.filter((member) => member instanceof SensorDefinition))];
  const triggers = [...schedules, ...sensors].map((trigger) => trigger.draft);

  const lostAssets = lostMembers(contents, "the assets");
  const bound = [resources, ...neighbours.map((location) => location.resources)];
  const mayBindAny = loaded && !lostAssets && gaps.some(({ what }) => what === "the resources");
  const surroundings = {
    isLoaded: loaded,
    isComplete: loaded && !lostAssets && problems.every(({ kind }) => kind === "exception"),
    isResource: (key: string) => mayBindAny || bound.some((each) => each.has(key)),
  };
  const targeted = undeclared(
    triggers.flatMap((each) => each.targetAssets),
    blueprint,
  );
  const { assets, checks } = buildAssets([...members, ...targeted], surroundings, findings, memory);

  const sensorDrafts = sensors.map((sensor) => sensor.draft);
  const binder = new ConditionBinder(memory, new AssetGraph({ assets, checks }, neighbours), sensorDrafts);
  complete(assets, checks, binder, findings);

  const notLoaded =
    members[0] && !loaded ? new Unknown("no code location loads it", members[0].draft.origin.name) : undefined;
  const builder = new TriggerBuilder(
    new AssetGraph({ assets, checks }, neighbours),
    binder,
    findings,
    lostAssets ?? notLoaded,
  );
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

/** The assets that only a trigger's `target` brings in. */
function undeclared(targets: Targets["targetAssets"], { contents, neighbours }: Blueprint): Targets["targetAssets"] {
  if (targets.length === 0) return [];
  const declared = new Set<Key>();
  for (const member of contents.members) if ("keys" in member) for (const { text } of member.keys) declared.add(text);
  const isDeclared = (key: Key): boolean => declared.has(key) || neighbours.some(({ assets }) => assets.has(key));
  return targets.filter(({ keys }) => !keys.some(({ text }) => isDeclared(text)));
}

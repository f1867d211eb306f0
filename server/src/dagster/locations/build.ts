/** Puts a code location together from what it loads. */
import type { Problem } from "../../python/evaluation";
import { Unknown } from "../../python/values";
import { type DefinitionsDraft, lostMembers } from "../api/definitions";
import { JobDefinition } from "../api/jobs";
import { ScheduleDefinition } from "../api/schedules";
import { SensorDefinition } from "../api/sensors";
import { mapChildren } from "../conditions";
import type { Asset, CodeLocation, Condition, Key } from "../model";
import { AssetGraph } from "../selection/graph";
import { Resolver } from "../selection/resolve";
import type { Selection } from "../selection/selection";
import { AssetBuilder } from "./assets";
import { Findings } from "./findings";
import { TriggerBuilder } from "./triggers";
import { reportUnknowns } from "./unknowns";

export type Contents = Pick<DefinitionsDraft, "members" | "resources" | "resourceArguments" | "gaps">;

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
    isComplete: loaded && !lostAssets && problems.every(({ kind }) => kind === "exception"),
    isResource: (key) => mayBindAny || bound.some((each) => each.has(key)),
  }).build([...members, ...targeted]);

  const selectable = neighbours.length > 0 ? new Map([...outside, ...assets]) : assets;
  const graph = new AssetGraph(selectable, [...checks, ...neighbours.flatMap((location) => location.checks)]);
  const scopes = new ScopeBinder(graph);
  for (const asset of assets.values()) {
    // The asset is not shared yet, and a copy would run its getters.
    if (asset.condition)
      Object.assign(asset, { condition: { ...asset.condition, value: scopes.bind(asset.condition.value, asset) } });
    reportUnknowns(findings, asset);
  }

  const notLoaded =
    members[0] && !loaded ? new Unknown("no code location loads it", members[0].draft.origin.name) : undefined;
  const builder = new TriggerBuilder(graph, findings, lostAssets ?? notLoaded);
  const jobs = [...members, ...triggers.flatMap((each) => each.targets)].filter(
    (each) => each instanceof JobDefinition,
  );
  for (const job of new Set(jobs)) builder.addJob(job);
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

/** Works out which of an asset's deps each clause of its condition looks at. */
class ScopeBinder {
  private readonly resolved = new Map<Selection, ReadonlySet<Key> | Unknown>();

  constructor(private readonly graph: AssetGraph) {}

  bind(condition: Condition, asset: Asset): Condition {
    if (!("deps" in condition)) return mapChildren(condition, (child) => this.bind(child, asset));
    const [allowed, ignored] = [condition.allow, condition.ignore].map(
      (selection) => selection && this.keysOf(selection),
    );
    if (allowed instanceof Unknown) return { ...condition, deps: allowed };
    if (ignored instanceof Unknown) return { ...condition, deps: ignored };
    return {
      ...condition,
      deps: asset.deps.map((dep) => dep.key).filter((key) => (allowed?.has(key) ?? true) && !ignored?.has(key)),
    };
  }

  private keysOf(selection: Selection): ReadonlySet<Key> | Unknown {
    let keys = this.resolved.get(selection);
    if (!keys) {
      const resolver = new Resolver(this.graph);
      const found = resolver.keys(selection);
      this.resolved.set(selection, (keys = resolver.unknown ?? found));
    }
    return keys;
  }
}

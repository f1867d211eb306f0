/** `Definitions`, and the functions that pass definitions through. */
import { Container, PyDict, PyList, Sequence } from "../../python/containers";
import { pyError } from "../../python/errors";
import { type Members, once } from "../../python/library";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, type ModuleValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import { opaqueResult } from "../integrations/opaque";
import { assetGraphOf } from "../locations/assets";
import type { Argument, Resource } from "../model";
import { Args } from "./args";
import { AssetsDefinition, mapSpecs, specMapper, specValue } from "./assetsDefinition";
import { JobDefinition } from "./jobs";
import { keyOf } from "./keys";
import {
  api,
  as,
  dagsterClass,
  Definition,
  dictOf,
  type Draft,
  listOf,
  mapItems,
  type Method,
  method,
  positional,
} from "./objects";
import { resourcesIn } from "./resources";
import { ScheduleDefinition } from "./schedules";
import { AssetGraphObject, resolveAmong, selectionOf } from "./selections";
import { SensorDefinition } from "./sensors";
import { blankSpec, Spec, type SpecDraft } from "./specs";
import { jobFrom } from "./targets";

export type AssetLike = AssetsDefinition | Spec;
/** What a code location can load. */
export type Loadable = AssetLike | JobDefinition | ScheduleDefinition | SensorDefinition;

export function isAssetLike(value: Value | undefined): value is AssetLike {
  return value instanceof AssetsDefinition || value instanceof Spec;
}

export function isLoadable(value: Value | undefined): value is Loadable {
  return (
    isAssetLike(value) ||
    value instanceof JobDefinition ||
    value instanceof ScheduleDefinition ||
    value instanceof SensorDefinition
  );
}

export interface DefinitionsDraft extends Draft {
  readonly members: readonly Loadable[];
  readonly resources: ReadonlyMap<string, Resource>;
  readonly resourceArguments: readonly Span[];
  /** The module that was running when it was made. */
  readonly home: ModuleValue;
}

export class Definitions extends Definition<DefinitionsDraft> {
  get cls(): ClassValue {
    return definitionsClass();
  }

  with(changes: Partial<DefinitionsDraft>): Definitions {
    return new Definitions({ ...this.draft, ...changes });
  }
}

/**
 * A collection's items. Code that picks definitions out of a module with `isinstance` also keeps the names that the
 * module imports from libraries, in doubt, since their type is unknown. Those are left out.
 */
function listedItems(args: Args, argument: Argument, what: string): Argument[] {
  const { value: collection } = argument;
  if (collection instanceof Unknown) return [argument];
  const items = args.itemsOf(argument);
  const doubt = collection instanceof Container ? collection.doubt : undefined;
  if (!doubt) return items;
  const imports = new Set(
    items.map(({ value }) => (value instanceof Unknown && value.symbol ? value.reason : undefined)),
  );
  if (!imports.has(doubt.reason)) args.gaps.push({ what, why: doubt, span: argument.span, partial: true });
  return items.filter(({ value }) => !(value instanceof Unknown && imports.has(value.reason)));
}

/** The definitions among these items. Anything else is a gap in `what`. */
export function loadablesIn(args: Args, items: readonly Argument[], what: string): Loadable[] {
  return items.flatMap((item): Loadable[] => {
    const value = unwrap(item.value);
    if (value instanceof Unknown && value.alternatives) {
      const alternatives = value.alternatives.filter((each) => each !== null).map((each) => ({ ...item, value: each }));
      args.gaps.push({ what, why: value, span: item.span, partial: true });
      return loadablesIn(args, alternatives, what);
    }
    if (value instanceof Sequence) return loadablesIn(args, listedItems(args, item, what), what);
    const loadable = isLoadable(value) ? value : (jobFrom(args, item) ?? opaqueResult(value, what));
    if (!loadable) args.gap(what, item);
    return loadable ? [loadable] : [];
  });
}

const FIELDS: Readonly<Record<string, readonly [what: string, holds: (member: Loadable) => boolean]>> = {
  assets: ["the assets", (member) => isAssetLike(member) && member.keys.length > 0],
  asset_checks: ["the checks", (member) => member instanceof AssetsDefinition && member.hasOnlyChecks],
  jobs: ["the jobs", (member) => member instanceof JobDefinition],
  schedules: ["the schedules", (member) => member instanceof ScheduleDefinition],
  sensors: ["the sensors", (member) => member instanceof SensorDefinition],
};

/** These members, with the call's `resources`. */
export function definitionsOf(args: Args, members: readonly Loadable[]): Definitions {
  const name = args.oneOf("resources", "_top_level_resources");
  return new Definitions({
    members,
    resources: resourcesIn(args, name),
    resourceArguments: args.get(name) === undefined ? [] : [args.span(name)],
    home: args.runtime.module,
    origin: args.origin,
    gaps: args.gaps,
  });
}

export function declaredDefinitions(args: Args): Definitions {
  const members = Object.entries(FIELDS).flatMap(([field, [what]]) =>
    loadablesIn(args, listedItems(args, args.argument(field), what), what),
  );
  return definitionsOf(args, members);
}

export function merge(args: Args, items: readonly Argument[]): Definitions {
  const what = "the definitions";
  const partsOf = (item: Argument): Definitions[] => {
    const { value, span } = item;
    if (value instanceof Unknown && value.alternatives) {
      args.gaps.push({ what, why: value, span, partial: true });
      return value.alternatives.flatMap((each) => (each === null ? [] : partsOf({ value: each, span })));
    }
    return [
      as(Definitions, value) ??
        definitionsOf(Args.of(args.api, args.runtime, [], span), loadablesIn(args, [item], what)),
    ];
  };
  const parts = items.flatMap(partsOf);
  const drafts = parts.map((part) => part.draft);
  return definitionsOf(
    args,
    drafts.flatMap((draft) => draft.members),
  ).with({
    resources: new Map(drafts.flatMap((draft) => [...draft.resources])),
    resourceArguments: drafts.flatMap((draft) => draft.resourceArguments),
    gaps: [...args.gaps, ...drafts.flatMap((draft) => draft.gaps)],
  });
}

/** With `change` applied to the specs that `selection` picks, or to all. */
export function mapSelected(
  self: Definitions,
  args: Args,
  selection: Argument,
  change: (spec: SpecDraft) => SpecDraft,
): Definitions {
  const { members, gaps } = self.draft;
  const keys = selection.value === null ? undefined : resolveAmong(selectionOf(args, selection, true), members);
  if (keys instanceof Unknown) {
    args.gap("the assets that are changed", { value: keys, span: selection.span });
    return self.with({ gaps: [...gaps, ...args.gaps] });
  }
  const changed = [...new Set(members)].map((member) =>
    mapSpecs(member, (spec) => (!keys || keys.has(spec.key.text) ? change(spec) : spec)),
  );
  return self.with({ members: changed, gaps: [...gaps, ...args.gaps] });
}

/** Why the list of these may be incomplete, if it may. */
export function lostMembers({ gaps }: Pick<Draft, "gaps">, what: string): Unknown | undefined {
  return gaps.find((gap) => [what, "the definitions", "the arguments"].includes(gap.what))?.why;
}

/** With the stubs that Dagster makes for keys that are only depended on. */
function allSpecs({ draft }: Definitions): SpecDraft[] {
  const members = [...new Set(draft.members)].filter(isAssetLike);
  const specs = members.flatMap((each) => (each instanceof Spec ? [each.draft] : each.draft.specs));
  const { assets } = assetGraphOf(members);
  const resolved = new Set([...assets.values()].flatMap(({ deps }) => deps.map((dep) => dep.key)));
  const stubs = specs.flatMap(({ deps, origin }) =>
    deps
      .filter(({ key }) => !assets.has(key.text) && resolved.delete(key.text))
      .map(({ key }) => blankSpec(key, { origin, gaps: [] })),
  );
  return [...specs, ...stubs];
}

function finder(type: typeof JobDefinition | typeof ScheduleDefinition | typeof SensorDefinition): Method<Definitions> {
  return method("Definitions", "name", ({ draft }: Definitions, args): Value => {
    const name = args.text("name");
    const found = draft.members.find((member) => member instanceof type && member.draft.name === name);
    return found ?? args.runtime.unknown("that definition is only found once Dagster resolves the location");
  });
}

const definitionsClass = once((): ClassValue => {
  const entries = Object.entries(FIELDS);
  const fields = entries.map(([name, [what, holds]]) => {
    const read = ({ draft }: Definitions): Value =>
      new PyList(draft.members.filter(holds)).doubting(lostMembers(draft, what));
    return [name, read] as const;
  });
  const mapping = (name: string): Method<Definitions> =>
    method(`Definitions.${name}`, "func selection", (self: Definitions, args) =>
      mapSelected(self, args, args.argument("selection"), specMapper(args)),
    );
  const merging = api("Definitions.merge", "", (args) => merge(args, positional(args.call)));
  const specs = (self: Definitions): Value =>
    listOf(allSpecs(self), specValue).doubting(lostMembers(self.draft, "the assets"));
  const graph = ({ draft }: Definitions): Value =>
    new AssetGraphObject(draft.members, lostMembers(draft, "the assets"));
  const unchanged = (self: Definitions): Value => self;
  const copy = method("Definitions", "", (self: Definitions, args) => {
    const kept = self.draft.members.filter((member) =>
      entries.every(([name, [, holds]]) => !args.has(name) || !holds(member)),
    );
    const { members, gaps, resources, resourceArguments } = declaredDefinitions(args).draft;
    const bound = args.has("resources") ? { resources, resourceArguments } : {};
    return self.with({ members: [...kept, ...members], gaps: [...self.draft.gaps, ...gaps], ...bound });
  });
  return dagsterClass("Definitions", Definitions, {
    construct: api(
      "Definitions",
      "assets schedules sensors jobs resources executor loggers asset_checks",
      declaredDefinitions,
    ),
    statics: { merge: merging, merge_unbound_defs: merging, validate_loadable: () => null },
    properties: {
      ...Object.fromEntries(fields),
      resources: ({ draft }) =>
        dictOf(draft.resources, ([key, { value }]) => [key, value]).doubting(
          draft.gaps.find((gap) => gap.what === "the resources")?.why,
        ),
      executor: (self) => self.passed("executor") ?? null,
      loggers: (self) => self.passed("loggers") ?? null,
      metadata: (self) => self.passed("metadata") ?? new PyDict(),
    },
    methods: {
      map_asset_specs: mapping("map_asset_specs"),
      map_resolved_asset_specs: mapping("map_resolved_asset_specs"),
      permissive_map_resolved_asset_specs: mapping("permissive_map_resolved_asset_specs"),
      with_resources: method("Definitions.with_resources", "resources", (self, args) =>
        merge(
          args,
          [self, definitionsOf(args.reread(), [])].map((value) => ({ value, span: args.call.span })),
        ),
      ),
      _replace: copy,
      with_definition_metadata_update: unchanged,
      with_reconstruction_metadata: unchanged,
      get_repository_def: unchanged,
      get_asset_graph: graph,
      resolve_asset_graph: graph,
      get_all_asset_specs: specs,
      resolve_all_asset_specs: specs,
      resolve_all_asset_keys: (self) => listOf(allSpecs(self), (spec) => spec.key),
      get_assets_def: method("Definitions.get_assets_def", "key", ({ draft }, args) => {
        const { text } = keyOf(args.argument("key"));
        const found = draft.members.filter(isAssetLike).find(({ keys }) => keys.some((key) => key.text === text));
        if (!found) throw draft.gaps[0]?.why ?? pyError("KeyError", text);
        return found;
      }),
      get_job_def: finder(JobDefinition),
      resolve_job_def: finder(JobDefinition),
      get_schedule_def: finder(ScheduleDefinition),
      resolve_schedule_def: finder(ScheduleDefinition),
      get_sensor_def: finder(SensorDefinition),
      resolve_sensor_def: finder(SensorDefinition),
    },
  });
});

export function definitionsApi(): Members {
  const unchanged = (name: string, parameter: string): Native =>
    api(name, parameter, (args) => args.get(parameter) ?? null);
  return {
    Definitions: definitionsClass(),
    with_resources: api("with_resources", "definitions resource_defs resource_config_by_key", (args) => {
      const configs = args.dict("resource_config_by_key");
      const resources = Array.from(resourcesIn(args, "resource_defs"), ([key, resource]): [string, Resource] => {
        return [
          key,
          {
            ...resource,
            config: args.dictOf(configs.get(key) ?? args.argument("")).get("config")?.value ?? resource.config,
          },
        ];
      });
      const bound = new Map(resources);
      return mapItems(args, "definitions", (value) => as(AssetsDefinition, value)?.withResources(bound) ?? value);
    }),
    BindResourcesToJobs: unchanged("BindResourcesToJobs", "jobs"),
    with_source_code_references: unchanged("with_source_code_references", "assets_defs"),
    link_code_references_to_git: unchanged("link_code_references_to_git", "assets_defs"),
  };
}

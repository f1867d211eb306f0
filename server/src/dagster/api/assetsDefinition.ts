/** `AssetsDefinition` and `SourceAsset`: some specs and checks, with the computation behind them. */
import { perObject } from "../../collections";
import type { Call } from "../../python/call";
import { PyDict, PySet } from "../../python/containers";
import { pyError } from "../../python/errors";
import { type ClassSpec, type Members, once } from "../../python/library";
import type { ClassValue, Unknown, Value } from "../../python/values";
import type { Computation, Resource } from "../model";
import { Args } from "./args";
import { sourceAsset } from "./assets";
import { assetsFromNode } from "./assetsFromNodes";
import { CheckSpec, type CheckDraft } from "./checks";
import { invoke } from "./composition";
import { docstringIn } from "./functions";
import { graphDefinition } from "./graphs";
import { AssetCheckKey, type AssetKey, KeyedDefinition, keyOf } from "./keys";
import { allOf, api, as, dagsterClass, dictOf, type Draft, listOf, type Method, method } from "./objects";
import { type NodeDefinition, opaqueOp, opDefinition } from "./ops";
import { partitionsValue } from "./partitions";
import { attachedBackfill, hooksIn } from "./policies";
import { resourcesIn } from "./resources";
import { Spec, type SpecDraft, specProperties, specProperty, withAttributes } from "./specs";

export interface ComputationDraft extends Pick<Computation, "name" | "body" | "canSubset" | "backfill" | "resources"> {
  readonly inputs: ReadonlyMap<string, AssetKey>;
  readonly outputs: ReadonlyMap<string, AssetKey>;
  /** Inputs that are resources if no asset has their name. */
  readonly unsure?: readonly string[];
  readonly observes?: boolean;
}

export interface AssetsDraft extends Draft {
  readonly specs: readonly SpecDraft[];
  readonly checks: readonly CheckDraft[];
  /** External assets have none. */
  readonly computation?: ComputationDraft;
  /** Set for a `SourceAsset`, which loaders treat apart. */
  readonly isSource?: boolean;
}

export class AssetsDefinition extends KeyedDefinition<AssetsDraft> {
  /** The object that the project's code made, before any transform. */
  readonly original: AssetsDefinition;

  constructor(draft: AssetsDraft, original?: AssetsDefinition) {
    super(draft);
    this.original = original ?? this;
  }

  get cls(): ClassValue {
    if (this.draft.isSource) return sourceClass();
    return this.hasOnlyChecks ? checksClass() : assetsClass();
  }

  get keys(): readonly AssetKey[] {
    return this.draft.specs.map((spec) => spec.key);
  }

  get checkKeys(): AssetCheckKey[] {
    return this.draft.checks.map((check) => new AssetCheckKey(check.asset, check.name));
  }

  get hasOnlyChecks(): boolean {
    return this.draft.specs.length === 0;
  }

  with(changes: Partial<AssetsDraft>): AssetsDefinition {
    return new AssetsDefinition({ ...this.draft, ...changes }, this.original);
  }

  withComputation(change: (computation: ComputationDraft) => Partial<ComputationDraft>): AssetsDefinition {
    const { computation } = this.draft;
    return computation ? this.with({ computation: { ...computation, ...change(computation) } }) : this;
  }

  /** Those that it already has win. */
  withResources(resources: ReadonlyMap<string, Resource>): AssetsDefinition {
    return this.withComputation((computation) => ({ resources: new Map([...resources, ...computation.resources]) }));
  }

  /** With keys replaced wherever they occur: in its specs, deps, inputs, outputs and checks. */
  renamed(rename: (key: AssetKey) => AssetKey): AssetsDefinition {
    const each = (keys: ReadonlyMap<string, AssetKey>): Map<string, AssetKey> =>
      new Map(Array.from(keys, ([name, key]) => [name, rename(key)]));
    const specs = this.draft.specs.map((spec) => {
      return { ...spec, key: rename(spec.key), deps: spec.deps.map((dep) => ({ ...dep, key: rename(dep.key) })) };
    });
    const checks = this.draft.checks.map((check) => ({ ...check, asset: rename(check.asset) }));
    return this.with({ specs, checks }).withComputation(({ inputs, outputs }) => ({
      inputs: each(inputs),
      outputs: each(outputs),
    }));
  }
}

/** A spec's replacement, from a function of the project. One that is unknown leaves the spec as it was, with a gap. */
export function specMapper(args: Args, name = "func"): (spec: SpecDraft) => SpecDraft {
  return (spec) => {
    const result = args.runtime.call(args.get(name) ?? null, [new Spec(spec)]);
    const reader = args.reread([...spec.gaps]);
    const mapped = as(Spec, result)?.draft;
    if (!mapped) reader.gap("the attributes", { value: result, span: args.span(name) });
    return mapped ?? { ...spec, gaps: reader.gaps };
  };
}

/** A definition or a spec with each spec changed. Anything else is left as it is. */
export function mapSpecs<T extends Value>(
  value: T,
  change: (spec: SpecDraft) => SpecDraft,
): T | Spec | AssetsDefinition {
  const spec = as(Spec, value);
  if (spec) return new Spec(change(spec.draft));
  const assets = as(AssetsDefinition, value);
  return assets && !assets.draft.isSource ? assets.with({ specs: assets.draft.specs.map(change) }) : value;
}

function onlySpec({ draft: { specs } }: AssetsDefinition): SpecDraft {
  const [spec] = specs;
  if (spec && specs.length === 1) return spec;
  throw pyError("ValueError", `this definition has ${specs.length} assets, not one`);
}

/** Dagster gives each spec of a definition a group. */
export function specValue(spec: SpecDraft): Spec {
  return new Spec(spec.group === undefined && !spec.opaque ? { ...spec, group: "default" } : spec);
}

const specsByKey = perObject(
  ({ draft }: AssetsDefinition) => new Map(draft.specs.map((spec) => [spec.key.text, spec])),
);

/** Each table is computed once for an object, as in Dagster: a loop over many keys may read a table at every turn. */
function cached(properties: Record<string, Method<AssetsDefinition>>): Record<string, Method<AssetsDefinition>> {
  const known = perObject((_: AssetsDefinition) => new Map<string, Value>());
  const entries = Object.entries(properties).map(([name, read]): [string, Method<AssetsDefinition>] => [
    name,
    (self, call) => {
      const value = known(self).get(name) ?? read(self, call);
      if (name.endsWith("_by_key") || name === "asset_deps") known(self).set(name, value);
      return value;
    },
  ]);
  return Object.fromEntries(entries);
}

/** The spec of the call's `key`, which may be left out if there is only one. */
function specAt(self: AssetsDefinition, call: Call): SpecDraft {
  const key = call.optional(0, "key") ?? null;
  if (key === null) return onlySpec(self);
  const { text, unknown } = keyOf({ value: key, span: call.span });
  const spec = specsByKey(self).get(text);
  if (!spec) throw unknown ?? self.keys.find((each) => each.unknown)?.unknown ?? pyError("KeyError", text);
  return spec;
}

function asSource(spec: SpecDraft): Value {
  const external = { ...spec, deps: [], condition: undefined, freshness: undefined };
  return new AssetsDefinition({ specs: [external], checks: [], isSource: true, origin: spec.origin, gaps: [] });
}

function byKey(args: Args, name: string): (key: AssetKey) => Value | undefined {
  const given = args.get(name);
  return (key) => (given instanceof PyDict ? given.get(key) : undefined);
}

function withChangedAttributes(self: AssetsDefinition, args: Args): Value {
  const groups = byKey(args, "group_names_by_key");
  const specs = self.draft.specs.map((spec) => {
    const group = groups(spec.key);
    return withAttributes(typeof group === "string" ? { ...spec, group } : spec, args);
  });
  const replacements = ["asset_key_replacements", "output_asset_key_replacements", "input_asset_key_replacements"].map(
    (name) => byKey(args, name),
  );
  const rename = (key: AssetKey): AssetKey => {
    const value = self.draft.isSource
      ? args.get("key")
      : replacements.map((find) => find(key)).find((found) => found !== undefined);
    return value === undefined ? key : keyOf({ value, span: args.call.span });
  };
  return self
    .with({ specs })
    .renamed(rename)
    .withComputation(({ backfill }) => ({ backfill: attachedBackfill(args) ?? backfill }));
}

/** The op or graph that computes the assets. */
function nodeOf({ draft: { computation, origin } }: AssetsDefinition, { runtime, span }: Call): NodeDefinition {
  const args = Args.of("AssetsDefinition.node_def", runtime, [], span);
  if (computation?.body.kind === "op") return opDefinition(args, computation.body);
  if (computation?.body.kind === "graph")
    return graphDefinition(args, computation.body, [...computation.inputs.keys()]);
  const { name = "" } = computation ?? {};
  return opDefinition(args, opaqueOp(name, runtime.unknown(`the body of ${name} is not a single function`), origin));
}

function assetsProperties(): NonNullable<ClassSpec<AssetsDefinition>["properties"]> {
  const table = (attribute: string) => (self: AssetsDefinition) => {
    const entries = self.draft.specs.map((spec) => [spec.key, specProperty(specValue(spec).draft, attribute)] as const);
    return new PyDict(entries.filter(([, value]) => value !== null)).doubting(hidden(self));
  };
  const kind = (self: AssetsDefinition): string =>
    self.draft.computation ? (self.draft.computation.observes ? "observable" : "materializable") : "external";
  const hidden = ({ draft }: AssetsDefinition): Unknown | undefined => draft.specs.find((spec) => spec.opaque)?.opaque;
  return {
    key: (self) => onlySpec(self).key,
    asset_key: (self) => onlySpec(self).key,
    keys: (self) => new PySet(self.keys).doubting(hidden(self)),
    asset_keys: (self) => new PySet(self.keys).doubting(hidden(self)),
    specs: (self) => listOf(self.draft.specs, specValue).doubting(hidden(self)),
    specs_by_key: ({ draft }) => dictOf(draft.specs, (spec) => [spec.key, specValue(spec)]),
    check_keys: (self) => new PySet(self.checkKeys),
    check_key: (self) => self.checkKeys[0] ?? null,
    check_specs: ({ draft }) => listOf(draft.checks, (check) => new CheckSpec(check)),
    asset_and_check_keys: (self) => new PySet([...self.keys, ...self.checkKeys]),
    has_keys: (self) => !self.hasOnlyChecks,
    has_check_keys: ({ draft }) => draft.checks.length > 0,
    dependency_keys: ({ draft }) => new PySet(draft.specs.flatMap((spec) => spec.deps.map((dep) => dep.key))),
    asset_deps: ({ draft }) => dictOf(draft.specs, (spec) => [spec.key, new PySet(spec.deps.map((dep) => dep.key))]),
    keys_by_input_name: ({ draft }) => new PyDict(draft.computation?.inputs),
    keys_by_output_name: ({ draft }) => new PyDict(draft.computation?.outputs),
    partitions_def: ({ draft }) => partitionsValue(draft.specs.find((spec) => spec.partitions)?.partitions?.value),
    can_subset: ({ draft }) => draft.computation?.canSubset ?? false,
    backfill_policy: (self) => self.passed("backfill_policy") ?? null,
    required_resource_keys: ({ draft }) =>
      new PySet(draft.computation?.body.kind === "op" ? draft.computation.body.resourceKeys : []),
    is_materializable: (self) => kind(self) === "materializable",
    is_external: (self) => kind(self) !== "materializable",
    is_observable: (self) => kind(self) === "observable",
    is_executable: (self) => kind(self) !== "external",
    group_names_by_key: table("group_name"),
    descriptions_by_key: ({ draft }) =>
      dictOf(draft.specs, (spec) => [spec.key, spec.description ?? docstringIn(draft.computation?.body) ?? null]),
    metadata_by_key: table("metadata"),
    tags_by_key: table("tags"),
    owners_by_key: table("owners"),
    code_versions_by_key: table("code_version"),
    automation_conditions_by_key: table("automation_condition"),
    auto_materialize_policies_by_key: table("auto_materialize_policy"),
    freshness_policies_by_key: table("freshness_policy"),
    op: nodeOf,
    node_def: nodeOf,
  };
}

function declaredAssets(args: Args): Value {
  if (args.get("node_def") !== undefined) return assetsFromNode(args, "node_def");
  const specs = allOf(Spec, args.items("specs", "the assets"), args, "the assets").map((spec) => spec.draft);
  return new AssetsDefinition({ specs, checks: [], origin: args.origin, gaps: args.gaps });
}

const withResources = method("with_resources", "resource_defs", (self: AssetsDefinition, args) =>
  self.withResources(resourcesIn(args, "resource_defs")),
);

const assetsClass = once((): ClassValue =>
  dagsterClass("AssetsDefinition", AssetsDefinition, {
    construct: api("AssetsDefinition", "", declaredAssets),
    statics: {
      from_graph: api("AssetsDefinition.from_graph", "graph_def", (args) => assetsFromNode(args, "graph_def")),
      from_op: api("AssetsDefinition.from_op", "op_def", (args) => assetsFromNode(args, "op_def")),
    },
    properties: cached(assetsProperties()),
    methods: {
      get_asset_spec: (self, call) => specValue(specAt(self, call)),
      map_asset_specs: method("AssetsDefinition.map_asset_specs", "func", (self, args) =>
        mapSpecs(self, specMapper(args)),
      ),
      with_attributes: method("AssetsDefinition.with_attributes", "", withChangedAttributes),
      with_resources: withResources,
      get_io_manager_key_for_asset_key: (self, call) => specAt(self, call).ioManagerKey ?? "io_manager",
      with_hooks: method("AssetsDefinition.with_hooks", "hook_defs", (self, args) =>
        self.withComputation(({ body }) => ({
          body: body.kind === "op" ? { ...body, hooks: [...body.hooks, ...hooksIn(args, "hook_defs")] } : body,
        })),
      ),
      to_source_assets: ({ draft }) => listOf(draft.specs, asSource),
      to_source_asset: (self, call) => asSource(specAt(self, call)),
      __call__: (self, call) => invoke(nodeOf(self, call), call),
    },
  }),
);

const checksClass = once((): ClassValue =>
  dagsterClass("AssetChecksDefinition", AssetsDefinition, { bases: [assetsClass()] }),
);

const sourceClass = once((): ClassValue =>
  dagsterClass("SourceAsset", AssetsDefinition, {
    construct: api(
      "SourceAsset",
      "key metadata io_manager_key io_manager_def description partitions_def group_name",
      (args) => sourceAsset(args, args.get("observe_fn")),
    ),
    properties: { ...specProperties(onlySpec), is_observable: ({ draft }) => draft.computation !== undefined },
    methods: {
      with_attributes: method("SourceAsset.with_attributes", "group_name key", withChangedAttributes),
      with_resources: withResources,
    },
  }),
);

export function assetsDefinitionApi(): Members {
  return { AssetsDefinition: assetsClass(), AssetChecksDefinition: checksClass(), SourceAsset: sourceClass() };
}

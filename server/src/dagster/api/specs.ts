/** `AssetSpec` and `AssetDep`: what is said of one asset, apart from how it is computed. */
import { PyDict, PyList, PySet } from "../../python/containers";
import { type Members, once } from "../../python/library";
import type { Span } from "../../python/syntax/span";
import { type ClassValue, Unknown, type Value } from "../../python/values";
import type { Argument, Asset, Attached, Freshness, Labels, PartitionMapping } from "../model";
import { KIND_PREFIX, kindsIn } from "../selection/graph";
import type { Args } from "./args";
import { attachedCondition, ConditionObject } from "./conditions";
import { attachedFreshness, PolicyObject } from "./freshness";
import { type AssetKey, KeyedDefinition, keyOf, keysOf } from "./keys";
import { attachedMapping, mappingValue } from "./mappings";
import { api, as, dagsterClass, DagsterObject, type Draft, listOf, method } from "./objects";
import { attachedPartitions, partitionsValue } from "./partitions";

const IO_MANAGER_METADATA = "dagster/io_manager_key";

export interface DepDraft {
  readonly key: AssetKey;
  readonly span: Span;
  readonly mapping?: Attached<PartitionMapping>;
  readonly metadata?: Value;
}

export interface SpecDraft
  extends Draft, Labels, Pick<Asset, "partitions" | "condition" | "ioManagerKey" | "metadata"> {
  readonly key: AssetKey;
  readonly deps: readonly DepDraft[];
  readonly group?: string;
  readonly freshness?: Attached<Freshness>;
  readonly skippable?: boolean;
  readonly codeVersion?: Value;
  readonly provider?: Asset["provider"];
  /** Set when it stands for all the assets of an integration. */
  readonly opaque?: Unknown;
}

export class Spec extends KeyedDefinition<SpecDraft> {
  get cls(): ClassValue {
    return specClass();
  }

  get keys(): readonly AssetKey[] {
    return [this.draft.key];
  }

  with(changes: Partial<SpecDraft>): Spec {
    return new Spec({ ...this.draft, ...changes });
  }
}

class AssetDep extends DagsterObject {
  constructor(readonly dep: DepDraft) {
    super();
  }

  get cls(): ClassValue {
    return depClass();
  }

  override hashKey(): string {
    return `AssetDep ${this.dep.key.hashKey()}`;
  }
}

export function depsOf(items: readonly Argument[]): DepDraft[] {
  return items.flatMap(
    (item) => as(AssetDep, item.value)?.dep ?? keysOf(item).map((key) => ({ key, span: item.span })),
  );
}

export function depsIn(args: Args, name = args.oneOf("deps", "non_argument_deps")): DepDraft[] {
  return depsOf(args.items(name, "the deps"));
}

function kindTags(kinds: readonly string[]): [string, string][] {
  return kinds.map((kind) => [KIND_PREFIX + kind, ""]);
}

/** A spec with each attribute that the call passes replaced. Every call that describes an asset is read with it. */
export function withAttributes(base: SpecDraft, args: Args): SpecDraft {
  const spec: { -readonly [Field in keyof SpecDraft]: SpecDraft[Field] } = { ...base };
  if (args.has("description")) spec.description = args.text("description");
  if (args.has("group_name")) spec.group = args.text("group_name", "the group");
  if (args.has("owners")) spec.owners = args.texts("owners");
  if (args.has("skippable")) spec.skippable = args.flag("skippable");
  if (args.has("code_version")) spec.codeVersion = args.get("code_version");
  if (args.has("partitions_def")) spec.partitions = attachedPartitions(args);
  if (args.has("automation_condition") || args.has("auto_materialize_policy")) spec.condition = attachedCondition(args);
  if (args.has("freshness_policy") || args.has("legacy_freshness_policy")) spec.freshness = attachedFreshness(args);
  if (args.has("tags") || args.has("kinds")) {
    const plain = args.has("tags") ? args.tags() : [...base.tags].filter(([tag]) => !tag.startsWith(KIND_PREFIX));
    spec.tags = new Map([...plain, ...kindTags(args.has("kinds") ? args.texts("kinds") : kindsIn(base.tags))]);
  }
  if (args.has("metadata")) {
    spec.metadata = args.get("metadata");
    const key = spec.metadata instanceof PyDict ? spec.metadata.get(IO_MANAGER_METADATA) : undefined;
    if (typeof key === "string") spec.ioManagerKey = key;
  }
  if (args.get("io_manager_key") !== undefined) spec.ioManagerKey = args.text("io_manager_key", "the IO manager");
  return withGaps(spec, args);
}

function withGaps(spec: SpecDraft, { gaps }: Args): SpecDraft {
  return gaps.length === 0 || spec.gaps === gaps ? spec : { ...spec, gaps: [...spec.gaps, ...gaps] };
}

export function blankSpec(key: AssetKey, { origin, gaps }: Draft): SpecDraft {
  return { key, deps: [], owners: [], tags: new Map(), origin, gaps };
}

export function replaceAttributes(base: SpecDraft, args: Args): SpecDraft {
  const key = args.get("key") === undefined ? base.key : keyOf(args.argument("key"));
  return withAttributes({ ...base, key, deps: args.has("deps") ? depsIn(args) : base.deps }, args);
}

export function mergeAttributes(base: SpecDraft, args: Args): SpecDraft {
  const [before, added] = [base.metadata, args.get("metadata")];
  const bothKnown = before instanceof PyDict && added instanceof PyDict;
  const merged = {
    ...base,
    deps: [...base.deps, ...depsIn(args)],
    owners: [...base.owners, ...args.texts("owners")],
    tags: new Map([...base.tags, ...args.tags(), ...kindTags(args.texts("kinds"))]),
    metadata: bothKnown
      ? new PyDict([...before.entries(), ...added.entries()])
      : before instanceof Unknown
        ? before
        : (added ?? before),
  };
  return withGaps(merged, args);
}

/** What project code reads from a spec, or from a definition that has exactly one. */
const SPEC_PROPERTIES: Readonly<Record<string, (spec: SpecDraft) => Value>> = {
  key: (spec) => spec.key,
  deps: (spec) => listOf(spec.deps, (dep) => new AssetDep(dep)),
  description: (spec) => spec.description ?? null,
  metadata: (spec) => spec.metadata ?? new PyDict(),
  group_name: (spec) => spec.gaps.find((gap) => gap.what === "the group")?.why ?? spec.group ?? null,
  skippable: (spec) => spec.skippable ?? false,
  code_version: (spec) => spec.codeVersion ?? null,
  owners: (spec) => new PyList([...spec.owners]),
  tags: (spec) => new PyDict(spec.tags),
  kinds: (spec) => new PySet(kindsIn(spec.tags)),
  partitions_def: (spec) => partitionsValue(spec.partitions?.value),
  automation_condition: conditionValue,
  auto_materialize_policy: conditionValue,
  freshness_policy: ({ freshness }) => (freshness ? new PolicyObject(freshness.value) : null),
  legacy_freshness_policy: ({ freshness }) =>
    freshness?.value.form === "legacy" ? new PolicyObject(freshness.value) : null,
};

function conditionValue({ condition }: SpecDraft): Value {
  return condition ? new ConditionObject(condition.value) : null;
}

/** What an integration decides for each asset, and so is unknown of its opaque group. */
const PER_ASSET = new Set(["deps", "description", "metadata", "code_version"]);

export function specProperty(spec: SpecDraft, name: string): Value {
  const isHidden = PER_ASSET.has(name) || (name === "group_name" && spec.group === undefined);
  return spec.opaque && isHidden ? spec.opaque : (SPEC_PROPERTIES[name]?.(spec) ?? null);
}

export function specProperties<Self>(specOf: (self: Self) => SpecDraft): Record<string, (self: Self) => Value> {
  return Object.fromEntries(
    Object.keys(SPEC_PROPERTIES).map((name) => [name, (self: Self) => specProperty(specOf(self), name)]),
  );
}

const specClass = once((): ClassValue => {
  const replace = method(
    "AssetSpec.replace_attributes",
    "",
    (self: Spec, args) => new Spec(replaceAttributes(self.draft, args)),
  );
  return dagsterClass("AssetSpec", Spec, {
    construct: api(
      "AssetSpec",
      "key",
      (args) => new Spec(replaceAttributes(blankSpec(keyOf(args.argument("key")), args), args)),
    ),
    properties: specProperties((self: Spec) => self.draft),
    methods: {
      replace_attributes: replace,
      _replace: replace,
      merge_attributes: method(
        "AssetSpec.merge_attributes",
        "",
        (self, args) => new Spec(mergeAttributes(self.draft, args)),
      ),
      with_io_manager_key: method("AssetSpec.with_io_manager_key", "io_manager_key", (self, args) => {
        return new Spec(withAttributes(self.draft, args));
      }),
    },
  });
});

const depClass = once((): ClassValue =>
  dagsterClass("AssetDep", AssetDep, {
    construct: api("AssetDep", "asset", (args) => {
      const key = as(AssetDep, args.get("asset"))?.dep.key ?? keyOf(args.argument("asset"));
      const mapping = attachedMapping(args.argument("partition_mapping"));
      return new AssetDep({ key, span: args.call.span, mapping, metadata: args.get("metadata") });
    }),
    statics: {
      from_coercible: api("AssetDep.from_coercible", "arg", (args) => {
        const [dep] = depsOf([args.argument("arg")]);
        return dep ? new AssetDep(dep) : null;
      }),
    },
    properties: {
      asset_key: ({ dep }) => dep.key,
      partition_mapping: ({ dep }) => mappingValue(dep.mapping?.value),
      metadata: ({ dep }) => dep.metadata ?? new PyDict(),
    },
  }),
);

export function specsApi(): Members {
  return { AssetSpec: specClass(), AssetDep: depClass() };
}

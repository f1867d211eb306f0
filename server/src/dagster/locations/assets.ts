/** Turns the asset definitions of a location into its assets and checks, as Dagster's asset graph does. */
import { indexBy } from "../../collections";
import { PyDict } from "../../python/containers";
import type { Value } from "../../python/values";
import { unwrap } from "../api/args";
import { AssetsDefinition, type ComputationDraft } from "../api/assetsDefinition";
import { docstringIn } from "../api/functions";
import type { AssetKey } from "../api/keys";
import { type DepDraft, Spec, type SpecDraft } from "../api/specs";
import type { Asset, Attached, Check, Computation, Dep, Freshness, Key, Origin } from "../model";
import { samePartitions } from "../partitions";
import { AssetGraph } from "../selection/graph";
import { Findings } from "./findings";

const DEFAULT_GROUP = "default";
const INTEGRATION_METADATA = /^dagster[-_](?!k8s\/)\w+\//;

export function assetGraphOf(values: readonly Value[]): AssetGraph {
  const surroundings = { isLoaded: true, isComplete: false, isResource: () => false };
  const { assets, checks } = new AssetBuilder(new Findings(), surroundings).build(values);
  return new AssetGraph(assets, checks);
}

export interface Surroundings {
  /** Whether the project puts these definitions together, in this order. */
  readonly isLoaded: boolean;
  /** Whether every asset of the location is known, so that a missing one is a mistake. */
  readonly isComplete: boolean;
  readonly isResource: (name: string) => boolean;
}

/** A definition, and those of its specs that no earlier one has taken the key of. */
interface Claim {
  readonly definition: AssetsDefinition | undefined;
  readonly specs: ReadonlyMap<Key, SpecDraft>;
}

function specsOf(value: AssetsDefinition | Spec): readonly SpecDraft[] {
  return value instanceof Spec ? [value.draft] : value.draft.specs;
}

function isSource(value: AssetsDefinition | Spec): boolean {
  return value instanceof AssetsDefinition && !!value.draft.isSource;
}

export class AssetBuilder {
  private readonly specs = new Map<Key, SpecDraft>();
  /** The keys that more than a bare spec defines. */
  private readonly computed = new Set<Key>();
  /** The `SourceAsset`s that have the last word on their keys. */
  private readonly sources = new Map<Key, SpecDraft>();
  private readonly checks = new Map<string, Check>();
  /** The keys that an inexact dep may mean, by group and last part, and by table name. */
  private aliases: Map<string, SpecDraft[]> | undefined;
  /** How many opaque assets have each placeholder. */
  private readonly suffixes = new Map<Key, number>();

  constructor(
    private readonly findings: Findings,
    private readonly surroundings: Surroundings,
  ) {}

  build(values: readonly Value[]): { assets: Map<Key, Asset>; checks: Check[] } {
    const definitions = [...new Set(values.map(unwrap))].filter(
      (value) => value instanceof AssetsDefinition || value instanceof Spec,
    );
    if (this.surroundings.isLoaded) this.findSources(definitions);
    // Otherwise an asset that is computed here wins over a declaration of the same key.
    const isComputed = (each: AssetsDefinition | Spec): boolean =>
      each instanceof AssetsDefinition && !!each.draft.computation;
    const claims = [...definitions.filter(isComputed), ...definitions.filter((each) => !isComputed(each))].map((each) =>
      this.claim(each),
    );
    const computations = claims.map((claim) => this.computationOf(claim));
    const freshness = this.freshnessChecks();
    const assets = new Map<Key, Asset>();
    claims.forEach((claim, index) => {
      for (const [key, spec] of claim.specs)
        assets.set(key, this.assetOf(key, spec, claim, computations[index], freshness.get(key) ?? []));
    });
    return { assets, checks: [...this.checks.values()] };
  }

  /** Dagster lets a `SourceAsset` replace whatever had its key before, and refuses an asset that comes after it. */
  private findSources(definitions: readonly (AssetsDefinition | Spec)[]): void {
    for (const value of definitions) {
      for (const spec of specsOf(value)) {
        const { text, unknown } = spec.key;
        const source = this.sources.get(text);
        // One that may not exist replaces nothing.
        if (isSource(value) && !unknown && spec.origin.doubts.length === 0) this.sources.set(text, spec);
        else if (source && !isSource(value)) {
          this.sources.delete(text);
          const reason = `the asset ${text} follows a SourceAsset with the same key, which is left out here`;
          if (spec.origin.doubts.length === 0) this.findings.refusal(text, reason, spec.origin.name);
        }
      }
    }
  }

  private claim(value: AssetsDefinition | Spec): Claim {
    const specs = new Map<Key, SpecDraft>();
    for (const spec of specsOf(value)) {
      if ((this.sources.get(spec.key.text) ?? spec) !== spec) {
        if (value instanceof AssetsDefinition && value.draft.computation && !isSource(value))
          this.findings.replaced(spec.key.text, spec.origin.name);
        continue;
      }
      const isOpaque = !!(spec.opaque ?? spec.key.unknown);
      const key = isOpaque ? this.freeKey(spec.key.text) : spec.key.text;
      const earlier = this.specs.get(key);
      if (earlier) {
        if (
          !isSource(value) &&
          earlier.origin !== spec.origin &&
          !(value instanceof Spec && saysTheSame(spec, earlier) && !this.computed.has(key))
        )
          reportDuplicate(this.findings, `asset ${key}`, key, spec.origin, earlier.origin);
        continue;
      }

      this.specs.set(key, spec);
      if (value instanceof AssetsDefinition) this.computed.add(key);
      specs.set(key, spec);
    }
    return { definition: value instanceof Spec ? undefined : value, specs };
  }

  /** Placeholders that are spelled alike stand for different assets. */
  private freeKey(key: Key): Key {
    const count = (this.suffixes.get(key) ?? 0) + 1;
    this.suffixes.set(key, count);
    return count === 1 && !this.specs.has(key) ? key : `${key}_${Math.max(count, 2)}`;
  }

  private computationOf(claim: Claim): Computation | undefined {
    const { definition, specs } = claim;
    const draft = definition?.draft.computation;
    if (!definition || !draft) return undefined;
    const [first] = specs.values();
    const resources = new Set(draft.unsure?.filter((name) => this.isResourceInput(draft, name, claim)));
    const loaded = [...draft.inputs].filter(([name]) => !resources.has(name));
    const keyBySpec = new Map(Array.from(specs, ([key, spec]) => [spec.key.text, key]));
    const computation: Computation = {
      name: draft.name,
      body: withResourceParameters(draft.body, resources),
      inputs: new Map(loaded.map(([name, key]) => [name, first ? this.meaning({ key }, first, claim) : key.text])),
      outputs: new Map(Array.from(draft.outputs, ([name, { text }]) => [name, keyBySpec.get(text) ?? text])),
      canSubset: draft.canSubset,
      backfill: draft.backfill,
      resources: draft.resources,
      value: definition.original,
      origin: definition.draft.origin,
    };
    this.addChecks(definition, computation);
    if (first) this.reportMissingInputs(first, computation);
    return computation;
  }

  /** Dagster refuses an input that no asset supplies, so such a parameter of an unknown type must be a resource. */
  private isResourceInput(draft: ComputationDraft, name: string, claim: Claim): boolean {
    const key = draft.inputs.get(name);
    const [spec] = claim.specs.values();
    if (!key || (spec && this.specs.has(this.meaning({ key }, spec, claim)))) return false;
    return (key.text === name || !spec) && (draft.resources.has(name) || this.surroundings.isResource(name));
  }

  private reportMissingInputs(spec: SpecDraft, { inputs, origin }: Computation): void {
    if (!this.surroundings.isComplete || this.suffixes.size > 0) return;
    for (const [name, key] of inputs) {
      const dep = spec.deps.find((each) => each.key.text === key);
      if (this.specs.has(key) || dep?.key.unknown) continue;
      const reason = `the input "${name}" of ${spec.key.text} is the asset ${key}, which this code location does not define`;
      this.findings.refusal(spec.key.text, reason, dep?.span ?? origin.name);
    }
  }

  private addChecks({ draft }: AssetsDefinition, computation: Computation): void {
    for (const check of draft.checks) {
      const { asset, name, blocking, freshness, origin } = check;
      const id = `${asset.text}:${name}`;
      const earlier = this.checks.get(id);
      if (asset.unknown && !this.specs.has(asset.text))
        this.findings.unknown(name, "the asset", asset.unknown, origin.name);
      else if (!earlier)
        this.checks.set(id, {
          asset: asset.text,
          name,
          blocking,
          condition: check.condition,
          freshness,
          computation,
          origin,
        });
      else if (earlier.origin !== origin && !asset.unknown)
        reportDuplicate(this.findings, `check ${id}`, asset.text, origin, earlier.origin);
      if (!asset.unknown) this.findings.draft(id, check);
    }
    if (draft.specs.length === 0)
      for (const gap of draft.gaps)
        this.findings.gap(
          draft.checks[0] ? `${draft.checks[0].asset.text}:${draft.checks[0].name}` : computation.name,
          gap,
        );
  }

  private freshnessChecks(): Map<Key, Attached<Freshness>[]> {
    const byKey = new Map<Key, Attached<Freshness>[]>();
    for (const { asset, freshness } of this.checks.values()) {
      if (freshness) byKey.set(asset, [...(byKey.get(asset) ?? []), { value: freshness, span: freshness.origin.name }]);
    }
    return byKey;
  }

  /** The key that a dep means: Dagster matches one that names no asset within the group, or by table name. */
  private meaning({ key, metadata }: { key: AssetKey; metadata?: Value }, spec: SpecDraft, claim: Claim): Key {
    if (this.specs.has(key.text)) return key.text;
    const aliases = (this.aliases ??= this.indexAliases());
    const inGroup = key.path.length === 1 ? aliases.get(`${spec.group ?? DEFAULT_GROUP}\0${key.text}`) : undefined;
    const match = inGroup?.length === 1 ? inGroup[0]?.key.text : undefined;
    if (match !== undefined && !claim.specs.has(match)) return match;
    return tableNames(metadata).flatMap((name) => aliases.get(name) ?? [])[0]?.key.text ?? key.text;
  }

  private indexAliases(): Map<string, SpecDraft[]> {
    return indexBy(this.specs.values(), ({ group = DEFAULT_GROUP, key, metadata }) => {
      return [`${group}\0${key.path.at(-1)}`, ...tableNames(metadata)];
    });
  }

  private depsOf(key: Key, spec: SpecDraft, claim: Claim, computation: Computation | undefined): Dep[] {
    const deps = new Map<Key, Dep>();
    const unsure = claim.definition?.draft.computation?.unsure;
    const isResource = ({ key: { text } }: DepDraft): boolean =>
      !!unsure?.includes(text) && !computation?.inputs.has(text);
    for (const dep of spec.deps) {
      const { unknown, text, group } = dep.key;
      const target = this.specs.get(text)?.key;
      // Two placeholders that are spelled alike mean one asset only if the same unknown is behind both.
      if (unknown && (text === key || !target || (target.unknown !== unknown && !(group && target.group)))) {
        if (!spec.opaque) this.findings.unknown(key, "the deps", unknown, dep.span);
      } else if (!isResource(dep)) {
        const meant = this.meaning(dep, spec, claim);
        const earlier = deps.get(meant);
        deps.set(meant, { key: meant, span: earlier?.span ?? dep.span, mapping: earlier?.mapping ?? dep.mapping });
      }
    }
    return [...deps.values()];
  }

  private assetOf(
    key: Key,
    spec: SpecDraft,
    claim: Claim,
    computation: Computation | undefined,
    checked: readonly Attached<Freshness>[],
  ): Asset {
    const { findings } = this;
    const draft = claim.definition?.draft;
    const opaque = spec.opaque ?? spec.key.unknown;
    if (opaque) findings.opaque(key, spec.opaque ? "the assets" : "the key", opaque, spec.origin.name);
    findings.draft(key, spec);
    if (draft) findings.draft(key, draft);

    return {
      key,
      path: key === spec.key.text ? spec.key.path : key.split("/"),
      kind: !computation ? "external" : draft?.computation?.observes ? "observable" : "materializable",
      provider: spec.provider ?? providerIn(spec.metadata),
      opaque: opaque !== undefined,
      group: spec.group ?? DEFAULT_GROUP,
      deps: this.depsOf(key, spec, claim, computation),
      partitions: spec.partitions,
      condition: spec.condition,
      freshness: spec.freshness ? [spec.freshness, ...checked] : checked,
      ioManagerKey: spec.ioManagerKey,
      metadata: spec.metadata,
      computation,
      origin: spec.origin,
      owners: spec.owners,
      tags: spec.tags,
      // A docstring is part of a body, which is parsed only when needed and may be edited while this object lasts.
      get description() {
        return spec.description ?? (claim.specs.size === 1 ? docstringIn(computation?.body) : undefined);
      },
    };
  }
}

/** Two definitions in the branches of an unknown condition are no clash. */
export function reportDuplicate(
  findings: Findings,
  what: string,
  subject: string,
  origin: Origin,
  earlier: Origin,
): void {
  const [doubt] = origin.doubts;
  if (doubt && earlier.doubts.length > 0) findings.unknown(subject, "the definition", doubt, origin.name);
  else findings.refusal(subject, `the ${what} is defined twice, and only the first is analysed`, origin.name);
}

/** Dagster takes a spec again if it is equal. */
function saysTheSame(left: SpecDraft, right: SpecDraft): boolean {
  const summary = ({ group, description, deps, tags }: SpecDraft): string =>
    JSON.stringify([group, description, deps.map((dep) => dep.key.text), [...tags]]);
  return summary(left) === summary(right) && samePartitions(left.partitions?.value, right.partitions?.value);
}

function withResourceParameters(body: Computation["body"], names: ReadonlySet<string>): Computation["body"] {
  if (body.kind !== "op" || names.size === 0) return body;
  return {
    ...body,
    parameters: body.parameters.map((each) => (names.has(each.name) ? { name: each.name, role: "resource" } : each)),
    inputs: body.inputs.filter((input) => !names.has(input.name)),
    resourceKeys: [...body.resourceKeys, ...names],
  };
}

function tableNames(metadata: Value | undefined): string[] {
  const name = metadata instanceof PyDict ? metadata.get("dagster/table_name") : undefined;
  return typeof name === "string" ? [name] : [];
}

function providerIn(metadata: Value | undefined): Asset["provider"] {
  const names = metadata instanceof PyDict ? metadata.keys().filter((name) => typeof name === "string") : [];
  if (names.some((name) => name.startsWith("dagster_dbt/"))) return "dbt";
  return names.some((name) => INTEGRATION_METADATA.test(name)) ? "integration" : "python";
}

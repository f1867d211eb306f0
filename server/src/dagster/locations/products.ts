/** What one asset definition adds to its location: a computation, assets and checks. */
import { type Memory, Pass } from "../../pass";
import { PyDict } from "../../python/containers";
import type { Value } from "../../python/values";
import type { Gap } from "../api/args";
import { AssetsDefinition, type ComputationDraft } from "../api/assetsDefinition";
import type { AssetLike } from "../api/definitions";
import type { AssetKey } from "../api/keys";
import type { SpecDraft } from "../api/specs";
import type { Asset, Check, Computation, Dep, Key } from "../model";
import { type Claim, type Claims, DEFAULT_GROUP, groupTerm, specsOf, tableNameIn } from "./claims";

const INTEGRATION_METADATA = /^dagster[-_](?!k8s\/)\w+\//;

export interface AssetProduct {
  /** With its condition as written, no freshness checks, and no `description` where the docstring is to be that. */
  readonly asset: Asset;
  readonly spec: SpecDraft;
  readonly unknownDeps: readonly Gap[];
}

export interface Products {
  readonly definition: AssetLike;
  readonly computation?: Computation;
  readonly assets: readonly AssetProduct[];
  /** One for each check of the definition's draft. */
  readonly checks: readonly Check[];
  /** The names and keys of the inputs that nothing defines. */
  readonly missingInputs: readonly (readonly [name: string, key: Key])[];
}

/** What a definition may know of the rest of its location. */
export class Neighbourhood extends Pass {
  constructor(
    memory: Memory,
    readonly claims: Claims,
    readonly isResource: (name: string) => boolean,
  ) {
    super(memory);
  }

  productsOf({ definition, keys }: Claim): Products {
    return this.reuse(produce, definition, keys);
  }
}

const isDefined = ({ claims }: Neighbourhood, key: Key): boolean => claims.specs.has(key);
const definedKey = ({ claims }: Neighbourhood, key: Key): AssetKey | undefined => claims.specs.get(key)?.key;
const aliasesOf = ({ claims }: Neighbourhood, term: string): Key[] => claims.aliasesOf(term);
const isBoundResource = (around: Neighbourhood, name: string): boolean => around.isResource(name);

function produce(around: Neighbourhood, definition: AssetLike, keys: Claim["keys"]): Products {
  return new Producer(around, definition, keys).products();
}

class Producer {
  private readonly specs = new Map<Key, SpecDraft>();
  private readonly first: SpecDraft | undefined;

  constructor(
    private readonly around: Neighbourhood,
    private readonly definition: AssetLike,
    keys: Claim["keys"],
  ) {
    specsOf(definition).forEach((spec, index) => {
      const key = keys[index];
      if (key !== undefined) this.specs.set(key, spec);
    });
    this.first = this.specs.values().next().value;
  }

  products(): Products {
    const { definition, around } = this;
    const draft = definition instanceof AssetsDefinition ? definition.draft : undefined;
    const computation = definition instanceof AssetsDefinition ? this.computationOf(definition) : undefined;
    const assets: AssetProduct[] = [];
    for (const [key, spec] of this.specs) assets.push(this.assetOf(key, spec, draft?.computation, computation));
    if (!draft || !computation) return { definition, computation, assets, checks: [], missingInputs: [] };

    const checks = draft.checks.map(({ asset, name, blocking, condition, freshness, origin }) => {
      return { asset: asset.text, name, blocking, condition, freshness, computation, origin };
    });
    const missingInputs: [string, Key][] = [];
    for (const input of computation.inputs) if (!around.ask(isDefined, input[1])) missingInputs.push(input);
    return { definition, computation, assets, checks, missingInputs };
  }

  private computationOf({
    draft: { computation: draft, origin },
    original,
  }: AssetsDefinition): Computation | undefined {
    if (!draft) return undefined;
    const { first } = this;
    const resources = draft.unsure?.filter((name) => this.isResourceInput(draft, name)) ?? [];
    const inputs = new Map<string, Key>();
    for (const [name, key] of draft.inputs)
      if (!resources.includes(name)) inputs.set(name, first ? this.meaning(key, first) : key.text);
    const renamed = new Map<Key, Key>();
    for (const [key, spec] of this.specs) renamed.set(spec.key.text, key);
    const outputs = new Map<string, Key>();
    for (const [name, { text }] of draft.outputs) outputs.set(name, renamed.get(text) ?? text);
    return {
      name: draft.name,
      body: withResourceParameters(draft.body, resources),
      inputs,
      outputs,
      canSubset: draft.canSubset,
      backfill: draft.backfill,
      resources: draft.resources,
      value: original,
      origin,
    };
  }

  /** Dagster refuses an input that no asset supplies, so such a parameter of an unknown type must be a resource. */
  private isResourceInput(draft: ComputationDraft, name: string): boolean {
    const { around, first } = this;
    const key = draft.inputs.get(name);
    if (!key || (first && around.ask(isDefined, this.meaning(key, first)))) return false;
    return (key.text === name || !first) && (draft.resources.has(name) || around.ask(isBoundResource, name));
  }

  /** The key that a dep means: Dagster matches one that names no asset within the group, or by table name. */
  private meaning({ text, path }: AssetKey, { group }: SpecDraft, metadata?: Value): Key {
    const { around } = this;
    if (around.ask(isDefined, text)) return text;
    const [match, other] = path.length === 1 ? around.ask(aliasesOf, groupTerm(group, text)) : [];
    if (match !== undefined && other === undefined && !this.specs.has(match)) return match;
    const table = tableNameIn(metadata);
    return (table === undefined ? undefined : around.ask(aliasesOf, table)[0]) ?? text;
  }

  /** Two placeholders that are spelled alike mean one asset only if the same unknown is behind both. */
  private isKnownPlaceholder({ text, unknown, group }: AssetKey, own: Key): boolean {
    const target = text === own ? undefined : this.around.ask(definedKey, text);
    return !!target && (target.unknown === unknown || !!(group && target.group));
  }

  private assetOf(key: Key, spec: SpecDraft, draft?: ComputationDraft, computation?: Computation): AssetProduct {
    const deps = new Map<Key, Dep>();
    const unknownDeps: Gap[] = [];
    for (const { key: wanted, span, mapping, metadata } of spec.deps) {
      const { unknown, text } = wanted;
      const isResource = draft?.unsure?.includes(text) && !computation?.inputs.has(text);
      if (unknown && !this.isKnownPlaceholder(wanted, key)) {
        if (!spec.opaque) unknownDeps.push({ what: "the deps", why: unknown, span });
      } else if (!isResource) {
        const meant = this.meaning(wanted, spec, metadata);
        const earlier = deps.get(meant);
        deps.set(meant, { key: meant, span: earlier?.span ?? span, mapping: earlier?.mapping ?? mapping });
      }
    }
    // The order of these fields is part of the fingerprints in generated headers.
    const asset: Asset = {
      key,
      path: key === spec.key.text ? spec.key.path : key.split("/"),
      kind: !computation ? "external" : draft?.observes ? "observable" : "materializable",
      provider: spec.provider ?? providerIn(spec.metadata),
      opaque: (spec.opaque ?? spec.key.unknown) !== undefined,
      group: spec.group ?? DEFAULT_GROUP,
      deps: [...deps.values()],
      partitions: spec.partitions,
      condition: spec.condition,
      freshness: spec.freshness ? [spec.freshness] : [],
      ioManagerKey: spec.ioManagerKey,
      metadata: spec.metadata,
      computation,
      origin: spec.origin,
      owners: spec.owners,
      tags: spec.tags,
    };
    const { description } = spec;
    if (description !== undefined || this.specs.size > 1) Object.assign(asset, { description });
    return { asset, spec, unknownDeps };
  }
}

function withResourceParameters(body: Computation["body"], names: readonly string[]): Computation["body"] {
  if (body.kind !== "op" || names.length === 0) return body;
  return {
    ...body,
    parameters: body.parameters.map((each) =>
      names.includes(each.name) ? { name: each.name, role: "resource" } : each,
    ),
    inputs: body.inputs.filter((input) => !names.includes(input.name)),
    resourceKeys: [...body.resourceKeys, ...new Set(names)],
  };
}

function providerIn(metadata: Value | undefined): Asset["provider"] {
  if (!(metadata instanceof PyDict)) return "python";
  const names = metadata.keys().filter((name) => typeof name === "string");
  if (names.some((name) => name.startsWith("dagster_dbt/"))) return "dbt";
  return names.some((name) => INTEGRATION_METADATA.test(name)) ? "integration" : "python";
}

/** Which definition each asset key of a location belongs to. */
import { indexBy } from "../../collections";
import { PyDict } from "../../python/containers";
import { unwrap, type Value } from "../../python/values";
import { AssetsDefinition } from "../api/assetsDefinition";
import type { AssetLike } from "../api/definitions";
import { Spec, type SpecDraft } from "../api/specs";
import type { Key } from "../model";
import { samePartitions } from "../partitions";
import type { Findings } from "./findings";

export const DEFAULT_GROUP = "default";

export interface Claim {
  readonly definition: AssetLike;
  /** The key of each of its specs, or undefined where another definition has taken that key. */
  readonly keys: readonly (Key | undefined)[];
}

export function specsOf(definition: AssetLike): readonly SpecDraft[] {
  return definition instanceof Spec ? [definition.draft] : definition.draft.specs;
}

function isSource(definition: AssetLike): boolean {
  return definition instanceof AssetsDefinition && !!definition.draft.isSource;
}

function isComputed(definition: AssetLike): boolean {
  return definition instanceof AssetsDefinition && !!definition.draft.computation;
}

export function groupTerm(group: string | undefined, name: string | undefined): string {
  return `${group ?? DEFAULT_GROUP}\0${name}`;
}

export function tableNameIn(metadata: Value | undefined): string | undefined {
  const name = metadata instanceof PyDict ? metadata.get("dagster/table_name") : undefined;
  return typeof name === "string" ? name : undefined;
}

export class Claims {
  readonly all: Claim[] = [];
  readonly specs = new Map<Key, SpecDraft>();
  /** The keys that only a bare spec defines. */
  private readonly bare = new Set<Key>();
  /** The `SourceAsset`s that have the last word on their keys. */
  private readonly sources = new Map<Key, SpecDraft>();
  /** How many opaque assets have each placeholder. */
  private readonly suffixes = new Map<Key, number>();
  private aliases: Map<string, SpecDraft[]> | undefined;

  /** With `isLoaded`, the project puts these definitions together, in this order. */
  constructor(
    values: readonly Value[],
    isLoaded: boolean,
    private readonly findings: Findings,
  ) {
    const definitions = [...new Set(values.map(unwrap))].filter(
      (value) => value instanceof AssetsDefinition || value instanceof Spec,
    );
    if (isLoaded && definitions.some(isSource)) this.findSources(definitions);
    // Otherwise an asset that is computed here wins over a declaration of the same key.
    for (const definition of definitions) if (isComputed(definition)) this.add(definition);
    for (const definition of definitions) if (!isComputed(definition)) this.add(definition);
  }

  get hasOpaque(): boolean {
    return this.suffixes.size > 0;
  }

  /** The keys that an inexact dep may mean, by a `groupTerm` or a table name. */
  aliasesOf(term: string): Key[] {
    this.aliases ??= indexBy(this.specs.values(), ({ group, key, metadata }) => {
      const [inGroup, table] = [groupTerm(group, key.path.at(-1)), tableNameIn(metadata)];
      return table === undefined ? [inGroup] : [inGroup, table];
    });
    return this.aliases.get(term)?.map(({ key }) => key.text) ?? [];
  }

  /** Dagster lets a `SourceAsset` replace whatever had its key before, and refuses an asset that comes after it. */
  private findSources(definitions: readonly AssetLike[]): void {
    for (const definition of definitions) {
      for (const spec of specsOf(definition)) {
        const { text, unknown } = spec.key;
        const isSure = spec.origin.doubts.length === 0;
        // One that may not exist replaces nothing.
        if (isSource(definition) && !unknown && isSure) this.sources.set(text, spec);
        else if (!isSource(definition) && this.sources.delete(text) && isSure) {
          const reason = `the asset ${text} follows a SourceAsset with the same key, which is left out here`;
          this.findings.refusal(text, reason, spec.origin.name);
        }
      }
    }
  }

  private add(definition: AssetLike): void {
    this.all.push({ definition, keys: specsOf(definition).map((spec) => this.claim(definition, spec)) });
  }

  private claim(definition: AssetLike, spec: SpecDraft): Key | undefined {
    const { text, unknown } = spec.key;
    if ((this.sources.get(text) ?? spec) !== spec) {
      if (isComputed(definition) && !isSource(definition)) this.findings.replaced(text, spec.origin.name);
      return undefined;
    }
    const key = (spec.opaque ?? unknown) ? this.freeKey(text) : text;
    const earlier = this.specs.get(key);
    if (earlier) {
      const isRepeat = definition instanceof Spec && this.bare.has(key) && saysTheSame(spec, earlier);
      if (!isSource(definition) && earlier.origin !== spec.origin && !isRepeat)
        this.findings.duplicate(`asset ${key}`, key, spec.origin, earlier.origin);
      return undefined;
    }
    this.specs.set(key, spec);
    if (definition instanceof Spec) this.bare.add(key);
    return key;
  }

  /** Placeholders that are spelled alike stand for different assets. */
  private freeKey(key: Key): Key {
    const count = (this.suffixes.get(key) ?? 0) + 1;
    this.suffixes.set(key, count);
    return count === 1 && !this.specs.has(key) ? key : `${key}_${Math.max(count, 2)}`;
  }
}

/** Dagster takes a spec again if it is equal. */
function saysTheSame(left: SpecDraft, right: SpecDraft): boolean {
  const summary = ({ group, description, deps, tags }: SpecDraft): string =>
    JSON.stringify([group, description, deps.map((dep) => dep.key.text), [...tags]]);
  return summary(left) === summary(right) && samePartitions(left.partitions?.value, right.partitions?.value);
}

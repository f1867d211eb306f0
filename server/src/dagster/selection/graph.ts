/** The assets of a location, indexed for selections. Each index is built when first needed. */
import { indexBy } from "../../collections";
import type { Asset, Check, CodeLocation, Key } from "../model";
import type { Attribute } from "./selection";

export const KIND_PREFIX = "dagster/kind/";

export function kindsIn(tags: ReadonlyMap<string, string>): string[] {
  return [...tags.keys()].filter((tag) => tag.startsWith(KIND_PREFIX)).map((tag) => tag.slice(KIND_PREFIX.length));
}

const TERMS: Record<Attribute, (asset: Asset) => readonly string[]> = {
  group: (asset) => [asset.group],
  tag: (asset) => Array.from(asset.tags, ([key, value]) => `${key}=${value}`),
  kind: ({ tags }) => (kindsIn(tags).length > 0 ? kindsIn(tags) : [""]),
  owner: (asset) => asset.owners,
  prefix: ({ path }) => path.map((_, index) => path.slice(0, index + 1).join("/")),
  partitions: ({ partitions }) => [partitions?.value.kind.replace("multi", "multipartitions") ?? "none"],
  is: (asset) => [asset.kind === "materializable" ? "materializable" : "external"],
};

type Contents = Pick<CodeLocation, "assets" | "checks">;

function joined(own: Contents, neighbours: readonly Contents[]): Contents {
  if (neighbours.length === 0) return own;
  const assets = new Map<Key, Asset>();
  for (const each of [...neighbours, own]) each.assets.forEach((asset, key) => assets.set(key, asset));
  return { assets, checks: own.checks.concat(...neighbours.map(({ checks }) => checks)) };
}

export class AssetGraph {
  private opaqueAssets: readonly Asset[] | undefined;
  private readonly indexes = new Map<Attribute, Map<string, Asset[]>>();
  private childIndex: Map<Key, Asset[]> | undefined;
  private checkIndex: Map<Key, Check[]> | undefined;
  private whole: Contents | undefined;

  /** Own assets beat those of the neighbours. */
  constructor(
    private readonly own: Contents,
    private readonly neighbours: readonly Contents[] = [],
  ) {}

  get assets(): Contents["assets"] {
    return (this.whole ??= joined(this.own, this.neighbours)).assets;
  }

  get checks(): Contents["checks"] {
    return (this.whole ??= joined(this.own, this.neighbours)).checks;
  }

  /** The groups that stand for assets whose keys are unknown. */
  get opaque(): readonly Asset[] {
    return (this.opaqueAssets ??= [...this.assets.values()].filter((asset) => asset.opaque));
  }

  /** With the keys that are only depended on or checked, for which Dagster makes stubs. */
  allKeys(): Set<Key> {
    return new Set([...this.assets.keys(), ...this.children().keys(), ...this.checks.map((check) => check.asset)]);
  }

  has(key: Key): boolean {
    return this.assets.has(key) || this.children().has(key) || this.checksOf(key).length > 0;
  }

  isMaterializable(key: Key): boolean {
    return this.assets.get(key)?.kind === "materializable";
  }

  withTerm(name: Attribute, term: string): readonly Asset[] {
    let index = this.indexes.get(name);
    if (!index) this.indexes.set(name, (index = indexBy(this.assets.values(), TERMS[name])));
    return index.get(term) ?? [];
  }

  checksOf(key: Key): readonly Check[] {
    return (this.checkIndex ??= indexBy(this.checks, (check) => [check.asset])).get(key) ?? [];
  }

  /** The keys between one and `depth` steps away. A self-dependency is no step. */
  reach(from: Iterable<Key>, direction: "upstream" | "downstream", depth = Infinity): Set<Key> {
    const reached = new Set<Key>();
    let frontier = [...from];
    for (let step = 0; step < depth && frontier.length > 0; step++) {
      const next: Key[] = [];
      for (const key of frontier) {
        const neighbours = direction === "upstream" ? this.assets.get(key)?.deps : this.children().get(key);
        for (const neighbour of neighbours ?? []) {
          if (neighbour.key === key || reached.has(neighbour.key)) continue;
          reached.add(neighbour.key);
          next.push(neighbour.key);
        }
      }
      frontier = next;
    }
    return reached;
  }

  private children(): Map<Key, Asset[]> {
    return (this.childIndex ??= indexBy(this.assets.values(), (asset) => asset.deps.map((dep) => dep.key)));
  }
}

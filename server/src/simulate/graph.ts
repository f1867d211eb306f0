import { getOrCreate } from "../collections";
import type { Asset, CodeLocation, DagsterProject, Key, PartitionMapping } from "../dagster/model";
import { mappingOf } from "../dagster/partitions";
import { KeySpaces, type KeySpace } from "./keySpace";

/** An asset, once, however many code locations mention it. */
export interface AssetNode {
  readonly key: Key;
  /** Absent for a dep that nothing declares. */
  readonly asset?: Asset;
  readonly location: CodeLocation;
  readonly space: KeySpace;
}

export class AssetGraph {
  readonly spaces = new KeySpaces();
  private readonly nodes = new Map<Asset | Key, AssetNode>();
  private readonly edges = new Map<AssetNode, Map<AssetNode, PartitionMapping>>();

  constructor(private readonly project: DagsterProject) {}

  node(from: CodeLocation, key: Key): AssetNode {
    const { asset, location = from } = this.project.resolve(from, key) ?? {};
    const create = (): AssetNode => ({ key, asset, location, space: this.spaces.of(asset?.partitions?.value) });
    return getOrCreate(this.nodes, asset ?? key, create);
  }

  /** The asset's deps, each with its mapping. */
  parents(child: AssetNode): ReadonlyMap<AssetNode, PartitionMapping> {
    return getOrCreate(this.edges, child, () => {
      const { asset, location } = child;
      if (!asset) return new Map();
      return new Map(
        asset.deps.map((dep) => {
          const parent = this.node(location, dep.key);
          return [parent, mappingOf(asset, dep, parent.asset)];
        }),
      );
    });
  }
}

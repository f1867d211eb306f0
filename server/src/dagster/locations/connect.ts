/** Connects the deps of one code location to the assets of another. */
import { addTo } from "../../collections";
import type { Asset, CodeLocation, DagsterProject, Key } from "../model";

interface Placed {
  readonly asset: Asset;
  readonly location: CodeLocation;
}

/** Lowest is best. Among assets of one kind, the location's own comes first, and then those of its project. */
const RANKS: Readonly<Record<Asset["kind"], number>> = { materializable: 0, observable: 2, external: 4 };
const FAR = 1;

/** Loaded locations are one deployment. An unloaded one sees only the loaded ones of its own project. */
export function connect(
  locations: readonly CodeLocation[],
  projectOf: (location: CodeLocation) => string,
): DagsterProject["resolve"] {
  const projects = new Map(locations.map((location) => [location, projectOf(location)]));
  let index: Map<Key, Placed[]> | undefined;
  return (location, key) => {
    const own = location.assets.get(key);
    if (own && (own.kind === "materializable" || locations.length === 1)) return { asset: own, location };
    const placed = (index ??= indexByKey(locations)).get(key) ?? [];
    const project = projects.get(location);
    let best = own && { asset: own, location };
    let bestRank = own ? RANKS[own.kind] : Infinity;
    for (const other of placed) {
      const isNear = projects.get(other.location) === project;
      const rank = RANKS[other.asset.kind] + (isNear ? 0 : FAR);
      if (rank < bestRank && (isNear || location.loaded)) [best, bestRank] = [other, rank];
    }
    return best;
  };
}

function indexByKey(locations: readonly CodeLocation[]): Map<Key, Placed[]> {
  const index = new Map<Key, Placed[]>();
  for (const location of locations.filter(({ loaded }) => loaded))
    location.assets.forEach((asset, key) => asset.opaque || addTo(index, key, { asset, location }));
  return index;
}

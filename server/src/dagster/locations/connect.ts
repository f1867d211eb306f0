/** Connects the deps of one code location to the assets of another. */
import { indexBy } from "../../collections";
import type { Asset, CodeLocation, DagsterProject, Key } from "../model";

interface Placed {
  readonly asset: Asset;
  readonly location: CodeLocation;
}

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
    const isNear = (other: Placed): boolean => projects.get(other.location) === projects.get(location);
    const all = (index ??= indexByKey(locations)).get(key) ?? [];
    const others = [...all.filter(isNear), ...(location.loaded ? all.filter((other) => !isNear(other)) : [])];
    const candidates = own ? [{ asset: own, location }, ...others] : others;
    const ofKind = (kind: Asset["kind"]): Placed | undefined => candidates.find(({ asset }) => asset.kind === kind);
    return ofKind("materializable") ?? ofKind("observable") ?? candidates[0];
  };
}

function indexByKey(locations: readonly CodeLocation[]): Map<Key, Placed[]> {
  const loaded = locations.filter((location) => location.loaded);
  const placed = loaded.flatMap((location) => Array.from(location.assets.values(), (asset) => ({ asset, location })));
  return indexBy(placed, ({ asset }) => (asset.opaque ? [] : [asset.key]));
}

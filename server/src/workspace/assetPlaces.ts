/** Finds the asset under the cursor, and every place that produces or uses it. */
import type { AssetPlace as AirflowPlace } from "../airflow/model";
import { assetAt } from "../airflow/navigation";
import type { Asset, CodeLocation, Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { locate } from "../python/syntax/span";
import { holdsOffset, rowPlacesIn } from "./rowPlaces";
import { stringAt, stringOf } from "./stringAt";

export type AssetPlace = Pick<AirflowPlace, "role" | "span">;

const LONGEST_KEY = 300;

/** What a string under the cursor could mean as a key: with its neighbours in a list, whole, or one word of a selection. */
function keysWrittenAt({ program }: Analysis, path: string, offset: number): Key[] {
  const file = program.source(path);
  const literal = file && stringAt(file, offset);
  if (!literal) return [];
  const { text, node, parent } = literal;
  const parts = parent?.kind === "List" || parent?.kind === "Tuple" ? parent.elts.map(stringOf) : [];
  const { start, end } = locate(node);
  const before = /[\w./-]*$/.exec(file.text.slice(Math.max(start, offset - LONGEST_KEY), offset))?.[0] ?? "";
  const after = /^[\w./-]*/.exec(file.text.slice(offset, end))?.[0] ?? "";
  return [...(parts.length > 1 && !parts.includes(undefined) ? [parts.join("/")] : []), text, before + after];
}

function dagsterAssetAt(analysis: Analysis, path: string, offset: number): Asset | undefined {
  const { dagster, plan } = analysis;
  const rows = rowPlacesIn(plan, path).map(({ row }) => row);
  const ownLocations = new Set<CodeLocation>(rows.map((row) => row.location));
  const lookUp = (key: Key, locations: Iterable<CodeLocation>): Asset | undefined =>
    [...locations].map((location) => dagster.resolve(location, key)?.asset).find(Boolean);

  const written = keysWrittenAt(analysis, path, offset)
    .map((key) => lookUp(key, ownLocations.size > 0 ? ownLocations : dagster.locations))
    .find(Boolean);
  if (written) return written;
  for (const { subject, location } of rows) {
    if (subject.kind !== "asset") continue;
    if (holdsOffset(subject.asset.origin.name, path, offset)) return subject.asset;
    const [dep, another] = subject.asset.deps.filter(({ span }) => holdsOffset(span, path, offset));
    if (dep && !another) return lookUp(dep.key, [location]);
  }
  return undefined;
}

function dagsterPlacesOf({ dagster }: Analysis, asset: Asset): AssetPlace[] {
  const consumers = dagster.locations
    .filter((location) => dagster.resolve(location, asset.key)?.asset === asset)
    .flatMap(({ assets }) => [...assets.values()].flatMap(({ deps }) => deps.filter(({ key }) => key === asset.key)));
  const definedAt = asset.origin.callers[0] ?? asset.origin.name;
  return [
    { role: "declares", span: definedAt },
    ...consumers.map(({ span }): AssetPlace => ({ role: "consumes", span })),
  ];
}

export function assetPlacesAt(analysis: Analysis, path: string, offset: number): readonly AssetPlace[] {
  const inAirflow = assetAt(analysis.airflow, path, offset);
  if (inAirflow) return inAirflow.places;
  const asset = dagsterAssetAt(analysis, path, offset);
  return asset ? dagsterPlacesOf(analysis, asset) : [];
}

import type { DefinitionParams, Location, ReferenceParams } from "vscode-languageserver";
import { assetPlacesAt, type AssetPlace } from "../workspace/assetPlaces";
import type { Context } from "./context";

function locationsAt(
  context: Context,
  params: DefinitionParams,
  pick: (places: readonly AssetPlace[]) => readonly AssetPlace[],
): Location[] {
  const cursor = context.cursorAt(params);
  const places = cursor ? pick(assetPlacesAt(cursor.analysis, cursor.path, cursor.offset)) : [];
  const locations = places.map(({ span }) => context.locationOf(span));
  return [...new Map(locations.map((location) => [JSON.stringify(location), location])).values()];
}

/** An asset is defined by what produces it, or failing that by where it is declared. */
export function definition(context: Context, params: DefinitionParams): Location[] {
  return locationsAt(context, params, (places) => {
    const producers = places.filter(({ role }) => role === "produces");
    return producers.length > 0 ? producers : places.filter(({ role }) => role === "declares");
  });
}

export function references(context: Context, params: ReferenceParams): Location[] {
  return locationsAt(context, params, (places) =>
    places.filter(({ role }) => role !== "declares" || params.context.includeDeclaration),
  );
}

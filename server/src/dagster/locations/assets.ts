/** Turns the asset definitions of a location into its assets and checks, as Dagster's asset graph does. */
import { Memory } from "../../pass";
import type { Value } from "../../python/values";
import { AssetsDefinition } from "../api/assetsDefinition";
import type { Asset, Check, Key } from "../model";
import { AssetGraph } from "../selection/graph";
import { Claims } from "./claims";
import { Findings } from "./findings";
import { Neighbourhood, type Products } from "./products";

export function assetGraphOf(values: readonly Value[]): AssetGraph {
  const surroundings = { isLoaded: true, isComplete: false, isResource: () => false };
  return new AssetGraph(buildAssets(values, surroundings, new Findings(), new Memory()));
}

interface Surroundings {
  /** Whether the project puts these definitions together, in this order. */
  readonly isLoaded: boolean;
  /** Whether every asset of the location is known, so that a missing one is a mistake. */
  readonly isComplete: boolean;
  readonly isResource: (name: string) => boolean;
}

/** What depends on the whole graph is still to be added: see `Completion`. */
export function buildAssets(
  values: readonly Value[],
  { isLoaded, isComplete, isResource }: Surroundings,
  findings: Findings,
  memory: Memory,
): { assets: Map<Key, Asset>; checks: Check[] } {
  const claims = new Claims(values, isLoaded, findings);
  const around = new Neighbourhood(memory, claims, isResource);
  const all = claims.all.map((claim) => around.productsOf(claim));
  const checks = new Map<string, Check>();
  for (const products of all) {
    addChecks(products, claims, checks, findings);
    if (isComplete && !claims.hasOpaque) reportMissingInputs(products, findings);
  }
  const assets = new Map<Key, Asset>();
  for (const products of all) addAssets(products, assets, findings);
  return { assets, checks: [...checks.values()] };
}

function addAssets({ definition, assets }: Products, into: Map<Key, Asset>, findings: Findings): void {
  for (const { asset, spec, unknownDeps } of assets) {
    const { key } = asset;
    const opaque = spec.opaque ?? spec.key.unknown;
    if (opaque) findings.opaque(key, spec.opaque ? "the assets" : "the key", opaque, spec.origin.name);
    findings.draft(key, spec);
    if (definition instanceof AssetsDefinition) findings.draft(key, definition.draft);
    for (const gap of unknownDeps) findings.gap(key, gap);
    into.set(key, asset);
  }
}

function addChecks(products: Products, { specs }: Claims, into: Map<string, Check>, findings: Findings): void {
  const { definition, computation, checks } = products;
  if (!computation || !(definition instanceof AssetsDefinition)) return;
  const { draft } = definition;
  for (let index = 0; index < checks.length; index++) {
    const [check, written] = [checks[index], draft.checks[index]];
    if (!check || !written) continue;
    const { asset, name, origin } = check;
    const { unknown } = written.asset;
    const id = `${asset}:${name}`;
    const earlier = into.get(id);
    if (unknown && !specs.has(asset)) findings.unknown(name, "the asset", unknown, origin.name);
    else if (!earlier) into.set(id, check);
    else if (earlier.origin !== origin && !unknown) findings.duplicate(`check ${id}`, asset, origin, earlier.origin);
    if (!unknown) findings.draft(id, written);
  }
  if (draft.specs.length > 0) return;
  const [first] = checks;
  for (const gap of draft.gaps) findings.gap(first ? `${first.asset}:${first.name}` : computation.name, gap);
}

function reportMissingInputs({ assets, missingInputs, definition }: Products, findings: Findings): void {
  const spec = assets[0]?.spec;
  if (!spec) return;
  for (const [name, key] of missingInputs) {
    const dep = spec.deps.find((each) => each.key.text === key);
    if (dep?.key.unknown) continue;
    const reason = `the input "${name}" of ${spec.key.text} is the asset ${key}, which this code location does not define`;
    findings.refusal(spec.key.text, reason, dep?.span ?? definition.draft.origin.name);
  }
}

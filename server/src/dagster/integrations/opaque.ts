/** The group that stands for an integration's assets when their keys cannot be known from source. */
import { Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import { computationFor } from "../api/assets";
import { AssetsDefinition } from "../api/assetsDefinition";
import type { CheckDraft } from "../api/checks";
import { AssetKey } from "../api/keys";
import { attachedPartitions } from "../api/partitions";
import { blankSpec, depsIn, type SpecDraft, withAttributes } from "../api/specs";
import type { Origin } from "../model";
import { KIND_PREFIX } from "../selection/graph";

/** `dbt` for `dagster_dbt.cloud`, and `sling` for `dagster_embedded_elt.sling`. */
export function integrationOf(module: string): string {
  return /^dagster_(?:embedded_elt\.)?(\w+)/.exec(module)?.[1] ?? module.split(".")[0] ?? module;
}

function whyOpaque(integration: string, { call }: Origin): Unknown {
  return new Unknown(`${integration} lists them when Dagster loads`, call);
}

/** With what the call says of all the assets: their group, partitions, condition, freshness and deps. */
export function opaqueSpec(
  args: Args,
  integration: string,
  name: string,
  origin: Origin,
  why = whyOpaque(integration, origin),
): SpecDraft {
  const spec = withAttributes(blankSpec(new AssetKey([why], name), { origin, gaps: [] }), args);
  return {
    ...spec,
    deps: depsIn(args, args.oneOf("deps", "upstream_assets")),
    tags: new Map([...spec.tags, [KIND_PREFIX + integration, ""]]),
    provider: integration === "dbt" ? "dbt" : "integration",
    opaque: why,
  };
}

/** Assets whose body is an integration's. */
export function integrationAssets(
  args: Args,
  integration: string,
  name: string,
  origin: Origin,
  specs: readonly SpecDraft[],
  checks: readonly CheckDraft[] = [],
): AssetsDefinition {
  const partitions = attachedPartitions(args);
  const outputs = specs.map((spec) => ({
    name: spec.key.identifier,
    spec: { ...spec, partitions: partitions ?? spec.partitions },
  }));
  const computation = { ...computationFor(args, { kind: "opaque", integration }, name, [], outputs), canSubset: true };
  return new AssetsDefinition({ specs: outputs.map(({ spec }) => spec), checks, computation, origin, gaps: args.gaps });
}

const results = new WeakMap<object, AssetsDefinition>();

/** The group for what an integration's unmodelled function returned, where a location expects assets. */
export function opaqueResult(value: Value | undefined, what: string): AssetsDefinition | undefined {
  if (!(value instanceof Unknown) || !value.library?.startsWith("dagster_") || !/assets|definitions/.test(what))
    return undefined;
  let made = value;
  while (!made.origin && made.attribute) made = made.attribute.of;
  if (!made.origin || /job|sensor|schedule|check/i.test(made.origin.callee.symbol ?? "")) return undefined;
  const { callee, call } = made.origin;
  let assets = results.get(call);
  if (!assets) {
    const integration = integrationOf(value.library);
    const args = new Args(callee.symbol?.split(".").at(-1) ?? integration, call);
    const name = `${integration}_assets`;
    assets = integrationAssets(args, integration, name, args.origin, [
      opaqueSpec(args, integration, name, args.origin),
    ]);
    results.set(call, assets);
  }
  return assets;
}

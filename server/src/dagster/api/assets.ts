/** The decorators that make assets. */
import { PyList } from "../../python/containers";
import type { Members } from "../../python/library";
import type { Value } from "../../python/values";
import type { Asset, OpInput, OpOutput, Resource } from "../model";
import { Args } from "./args";
import { AssetsDefinition, type ComputationDraft, mapSpecs, specMapper } from "./assetsDefinition";
import { checksIn } from "./checks";
import { type Decorated, decorated, returnedType } from "./functions";
import { graphFor } from "./graphs";
import { AssetKey, keyFrom, keyOf } from "./keys";
import { attachedMapping } from "./mappings";
import { allOf, api, as, decorator, type Draft, mapItems, Options, optionsClass, optionsOf } from "./objects";
import { carriesValue, inputNames, nameFrom, opFor } from "./ops";
import { attachedPartitions } from "./partitions";
import { attachedBackfill } from "./policies";
import { resourceOf, resourcesIn } from "./resources";
import { blankSpec, type DepDraft, depsIn, depsOf, Spec, type SpecDraft, withAttributes } from "./specs";

/** An input of the op, and the asset that it is. */
export type AssetInput = Omit<OpInput, "metadata"> & DepDraft & { readonly inputMetadata?: Value };

/** An output of the op, and the asset that it is. */
interface AssetOutput extends OpOutput {
  readonly spec: SpecDraft;
}

/** One for each input parameter, and for each further entry of the `ins` argument. */
export function inputsOf(args: Args, source: Pick<Decorated, "parameters" | "spans">, insName = "ins"): AssetInput[] {
  const ins = args.dict(insName, "the deps");
  return [...new Set([...inputNames(source), ...ins.keys()])].map((name) => {
    const entry = ins.get(name);
    const options = optionsOf(entry?.value, args, "AssetIn");
    return {
      name: name.replaceAll("-", "_"),
      key: options ? keyFrom(options, name) : entry ? keyOf(entry) : new AssetKey([name]),
      span: entry?.span ?? source.spans.get(name) ?? args.call.span,
      mapping: attachedMapping(options?.argument("partition_mapping")),
      carriesValue: carriesValue(options, undefined),
      ioManagerKey: options?.text("input_manager_key"),
      inputMetadata: options?.get("metadata"),
    };
  });
}

export function computationFor(
  args: Args,
  body: ComputationDraft["body"],
  name: string,
  inputs: readonly AssetInput[],
  outputs: readonly Pick<AssetOutput, "name" | "spec">[],
): ComputationDraft {
  return {
    name,
    body,
    inputs: new Map(inputs.filter((input) => input.carriesValue).map((input) => [input.name, input.key])),
    outputs: new Map(outputs.map((output) => [output.name, output.spec.key])),
    canSubset: args.flag("can_subset"),
    backfill: attachedBackfill(args),
    resources: new Map([...resourcesIn(args, "resource_defs"), ...ownIoManager(args, outputs[0]?.spec)]),
  };
}

function ownIoManager(args: Args, spec: SpecDraft | undefined): [string, Resource][] {
  const argument = args.argument("io_manager_def");
  const key = spec?.ioManagerKey;
  if (argument.value === null || key === undefined) return [];
  return [[key, { ...resourceOf(key, argument), isIoManager: true }]];
}

export function plainInputs(inputs: readonly AssetInput[]): OpInput[] {
  return inputs.map(({ name, carriesValue, ioManagerKey, inputMetadata }) => ({
    name,
    carriesValue,
    ioManagerKey,
    metadata: inputMetadata,
  }));
}

type Form = "op" | "graph" | "observation";

function assemble(
  args: Args,
  source: Decorated,
  form: Form,
  name: string,
  inputs: AssetInput[],
  outputs: AssetOutput[],
): AssetsDefinition {
  const checks = checksIn(args, "check_specs");
  const names = (all: readonly { name: string }[]): string[] => all.map((each) => each.name);
  const body =
    form === "graph"
      ? graphFor(args, source, name, names(inputs), [
          ...names(outputs),
          ...checks.map((check) => `${check.asset.identifier}_${check.name}`),
        ])
      : opFor(
          args,
          source,
          name,
          plainInputs(inputs),
          outputs.map(({ spec, ...output }) => output),
        );
  const computation = {
    ...computationFor(args, body, name, inputs, outputs),
    unsure: source.unsure,
    observes: form === "observation",
  };
  const specs = outputs.map((output) => output.spec);
  return new AssetsDefinition({ specs, checks, computation, origin: source.origin, gaps: args.gaps });
}

function describedBy(args: Args, key: AssetKey, draft: Draft): SpecDraft {
  const spec = withAttributes(blankSpec(key, draft), args);
  if (args.get("io_manager_def") === undefined) return spec;
  return { ...spec, ioManagerKey: spec.ioManagerKey ?? `${key.identifier}__io_manager` };
}

function checkCount(args: Args): number {
  return args.items("check_specs").length;
}

function singleAsset(form: Form): (args: Args, fn: Value) => AssetsDefinition {
  return (args, fn) => {
    const source = decorated(args, fn);
    const key = keyFrom(args, args.textOrUnknown("name") || source.name);
    const inputs = form === "observation" ? [] : inputsOf(args, source);
    const described = describedBy(args, key, { origin: source.origin, gaps: args.gaps });
    const spec = { ...described, deps: [...inputs, ...depsIn(args)] };
    const output = {
      name: "result",
      spec,
      carriesValue: form !== "observation" && carriesValue(args, returnedType(source, 0, 1 + checkCount(args))),
      ioManagerKey: spec.ioManagerKey,
      required: args.flag("output_required", true),
      dynamic: false,
    };
    return assemble(args, source, form, key.identifier, inputs, [output]);
  };
}

/** One asset with a known key, whose body is an integration's. */
export function assetWithoutBody(
  args: Args,
  integration: string,
  name: string,
  provider?: Asset["provider"],
): AssetsDefinition {
  const { origin } = args;
  const inputs = inputsOf(args, { parameters: [], spans: new Map() });
  const described = describedBy(args, keyFrom(args, name), { origin, gaps: args.gaps });
  const spec: SpecDraft = { ...described, deps: [...inputs, ...depsIn(args)], provider };
  const computation = computationFor(args, { kind: "opaque", integration }, name, inputs, [{ name: "result", spec }]);
  return new AssetsDefinition({ specs: [spec], checks: [], computation, origin, gaps: args.gaps });
}

/** A `SourceAsset`, which is observable if it has a function. */
export function sourceAsset(args: Args, fn: Value | undefined): AssetsDefinition {
  if (fn !== undefined) return new AssetsDefinition({ ...singleAsset("observation")(args, fn).draft, isSource: true });
  const spec = describedBy(args, keyOf(args.argument("key")), args);
  return new AssetsDefinition({ specs: [spec], checks: [], isSource: true, origin: args.origin, gaps: args.gaps });
}

/** What `internal_asset_deps` leaves an output of the deps of the whole. */
export function depsByOutput(args: Args, all: readonly DepDraft[]): (output: string) => readonly DepDraft[] {
  const internal = args.dict("internal_asset_deps", "the deps");
  if (internal.size === 0) return () => all;
  const byKey = new Map(all.map((dep) => [dep.key.text, dep]));
  return (output) => {
    const listed = internal.get(output);
    return depsOf(listed ? args.itemsOf(listed, "the deps") : []).map((dep) => byKey.get(dep.key.text) ?? dep);
  };
}

function outputsFromOuts(args: Args, source: Decorated, inputs: readonly AssetInput[]): AssetOutput[] {
  const depsOfOutput = depsByOutput(args, [...inputs, ...depsIn(args)]);
  const outs = args.dict("outs", "the assets");
  const count = outs.size + checkCount(args);
  return Array.from(outs, ([name, entry], index) => {
    const out = (
      optionsOf(entry.value, args, "AssetOut", "Out") ??
      Args.of("AssetOut", args.runtime, [["key", entry.value]], entry.span)
    ).reread();
    const given = as(Spec, out.get("spec"))?.draft;
    // The out's own arguments count as the asset's, beside the decorator's.
    const origin = { ...source.origin, arguments: new Map([...source.origin.arguments, ...out.origin.arguments]) };
    const spec = withAttributes(given ?? blankSpec(keyFrom(out, name), { origin, gaps: out.gaps }), out);
    return {
      name: name.replaceAll("-", "_"),
      spec: { ...spec, deps: [...spec.deps, ...depsOfOutput(name)] },
      carriesValue: carriesValue(out, returnedType(source, index, count)),
      ioManagerKey: spec.ioManagerKey,
      required: out.flag("is_required", true),
      dynamic: false,
    };
  });
}

/** A spec that cannot be known is kept, under an unknown key. */
export function specsIn(args: Args, name: string, { origin }: Pick<Draft, "origin">): SpecDraft[] {
  return args
    .items(name, "the assets")
    .map((item) => as(Spec, item.value)?.draft ?? blankSpec(keyOf(item), { origin, gaps: [] }));
}

function outputsFromSpecs(args: Args, specs: readonly SpecDraft[], inputs: readonly AssetInput[]): AssetOutput[] {
  const mappings = new Map(inputs.map((input) => [input.key.text, input.mapping]));
  const canSubset = args.flag("can_subset");
  return specs.map((spec) => ({
    name: spec.key.identifier,
    spec: { ...spec, deps: spec.deps.map((dep) => ({ ...dep, mapping: dep.mapping ?? mappings.get(dep.key.text) })) },
    carriesValue: spec.ioManagerKey !== undefined,
    ioManagerKey: spec.ioManagerKey,
    required: !canSubset && !spec.skippable,
    dynamic: false,
  }));
}

function multiAsset(form: Form): (args: Args, fn: Value) => AssetsDefinition {
  return (args, fn) => {
    const source = decorated(args, fn);
    const inputs = form === "observation" ? [] : inputsOf(args, source);
    const specs = specsIn(args, "specs", source);
    const outputs = specs.length > 0 ? outputsFromSpecs(args, specs, inputs) : outputsFromOuts(args, source, inputs);
    const [group, partitions] = [args.text("group_name", "the group"), attachedPartitions(args)];
    // If no output is known, one opaque asset stands for them all.
    const why = outputs.length === 0 ? args.gaps.find(({ what }) => what === "the assets")?.why : undefined;
    const lost = why ? [blankSpec(new AssetKey([why]), { origin: source.origin, gaps: [] })] : [];
    const shared = [...outputs, ...outputsFromSpecs(args, lost, inputs)].map(({ spec, ...output }) => {
      return { ...output, spec: { ...spec, group: spec.group ?? group, partitions: spec.partitions ?? partitions } };
    });
    return assemble(args, source, form, nameFrom(args, source.name), inputs, shared);
  };
}

function externalAssets(args: Args, specs: readonly SpecDraft[]): Value[] {
  return specs.map((spec) => new AssetsDefinition({ specs: [spec], checks: [], origin: spec.origin, gaps: args.gaps }));
}

export function assetsApi(): Members {
  const properties = {
    key: ({ args }: Options) => (args.get("key") === undefined ? null : keyOf(args.argument("key"))),
  };
  const out = optionsClass(
    "AssetOut",
    "key_prefix key dagster_type description is_required io_manager_key metadata group_name",
    {
      properties,
      statics: {
        from_spec: api(
          "AssetOut",
          "spec dagster_type is_required io_manager_key",
          (args): Value => new Options(out, args),
        ),
      },
    },
  );
  return {
    asset: decorator("asset", "fn", singleAsset("op")),
    graph_asset: decorator("graph_asset", "fn", singleAsset("graph")),
    observable_source_asset: decorator("observable_source_asset", "fn", sourceAsset),
    multi_asset: decorator("multi_asset", "", multiAsset("op")),
    graph_multi_asset: decorator("graph_multi_asset", "", multiAsset("graph")),
    multi_observable_source_asset: decorator("multi_observable_source_asset", "", multiAsset("observation")),
    AssetIn: optionsClass("AssetIn", "key metadata key_prefix input_manager_key partition_mapping dagster_type", {
      properties,
    }),
    AssetOut: out,
    external_asset_from_spec: api("external_asset_from_spec", "spec", (args) => {
      return (
        externalAssets(
          args,
          allOf(Spec, [args.argument("spec")], args, "the assets").map((spec) => spec.draft),
        )[0] ?? args.call.arg(0, "spec")
      );
    }),
    external_assets_from_specs: api(
      "external_assets_from_specs",
      "specs",
      (args) => new PyList(externalAssets(args, specsIn(args, "specs", args))),
    ),
    map_asset_specs: api("map_asset_specs", "func iterable", (args) => {
      const change = specMapper(args);
      return mapItems(args, "iterable", (value) => mapSpecs(value, change));
    }),
  };
}

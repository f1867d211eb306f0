/** Asset checks. */
import { PyDict, PyList } from "../../python/containers";
import { type Members, once } from "../../python/library";
import type { ClassValue, Value } from "../../python/values";
import type { Attached, Condition, Freshness } from "../model";
import type { Args } from "./args";
import { type AssetInput, computationFor, inputsOf, plainInputs } from "./assets";
import { AssetsDefinition } from "./assetsDefinition";
import { attachedCondition } from "./conditions";
import { type Decorated, decorated } from "./functions";
import { AssetCheckKey, type AssetKey, keyOf, keysOf } from "./keys";
import { allOf, api, dagsterClass, decorator, Definition, type Draft, method } from "./objects";
import { inputNames, nameFrom, opFor } from "./ops";

export interface CheckDraft extends Draft {
  readonly asset: AssetKey;
  readonly name: string;
  readonly blocking: boolean;
  readonly condition?: Attached<Condition>;
  readonly freshness?: Freshness;
}

export class CheckSpec extends Definition<CheckDraft> {
  get cls(): ClassValue {
    return checkSpecClass();
  }
}

export function checksIn(args: Args, name: string): CheckDraft[] {
  return allOf(CheckSpec, args.items(name, "the checks"), args, "the checks").map((spec) => spec.draft);
}

function checkDraft(args: Args, name: string, { origin }: Pick<Draft, "origin">): CheckDraft {
  const asset = keyOf(args.argument("asset"));
  return { asset, name, blocking: args.flag("blocking"), condition: attachedCondition(args), origin, gaps: args.gaps };
}

function checksDefinition(
  args: Args,
  source: Decorated,
  name: string,
  inputs: AssetInput[],
  checks: CheckDraft[],
): Value {
  const op = opFor(args, source, name, plainInputs(inputs), []);
  const computation = { ...computationFor(args, op, name, inputs, []), unsure: source.unsure };
  return new AssetsDefinition({ specs: [], checks, computation, origin: source.origin, gaps: args.gaps });
}

function assetCheck(args: Args, fn: Value): Value {
  const source = decorated(args, fn);
  const check = checkDraft(args, nameFrom(args, source.name), source);
  const additional = args.dict("additional_ins");
  // The one parameter that `additional_ins` does not explain is the checked asset, whatever its name.
  const others = inputNames(source).filter((name) => !additional.has(name));
  const checked =
    others.find((name) => !source.unsure.includes(name)) ??
    others.find((name) => name === check.asset.path.at(-1)) ??
    others[0];
  const inputs = inputsOf(args, source, "additional_ins").map((input) =>
    input.name === checked ? { ...input, key: check.asset } : input,
  );
  return checksDefinition(args, source, `${check.asset.identifier}_${check.name}`.replaceAll(".", "_"), inputs, [
    check,
  ]);
}

function multiAssetCheck(args: Args, fn: Value): Value {
  const source = decorated(args, fn);
  return checksDefinition(args, source, nameFrom(args, source.name), inputsOf(args, source), checksIn(args, "specs"));
}

/** One check of this name for each of the call's `assets`, with a body that is a library's. */
export function builtChecks(args: Args, name: string, freshness?: Freshness): AssetsDefinition {
  const { origin, gaps } = args;
  const blocking = args.flag("blocking");
  const condition = freshness ? undefined : attachedCondition(args);
  const checks = args
    .items("assets", "the checks")
    .flatMap(keysOf)
    .map((asset) => ({ asset, name, blocking, condition, freshness, origin, gaps }));
  const computation = {
    ...computationFor(args, { kind: "opaque", integration: args.api }, name, [], []),
    canSubset: true,
  };
  return new AssetsDefinition({ specs: [], checks, computation, origin, gaps });
}

const checkSpecClass = once((): ClassValue =>
  dagsterClass("AssetCheckSpec", CheckSpec, {
    construct: api("AssetCheckSpec", "name", (args) => new CheckSpec(checkDraft(args, nameFrom(args, ""), args))),
    properties: {
      name: ({ draft }) => draft.name,
      asset_key: ({ draft }) => draft.asset,
      key: ({ draft }) => new AssetCheckKey(draft.asset, draft.name),
      blocking: ({ draft }) => draft.blocking,
      metadata: (self) => self.passed("metadata") ?? new PyDict(),
    },
    methods: {
      get_python_identifier: ({ draft }) => `${draft.asset.identifier}_${draft.name}`.replaceAll(".", "_"),
      with_metadata: (self) => self,
      replace_key: method("AssetCheckSpec.replace_key", "key", ({ draft }, args) => {
        const key = args.get("key");
        if (!(key instanceof AssetCheckKey)) return args.gap("the checks", args.argument("key"));
        return new CheckSpec({ ...draft, asset: key.asset, name: nameFrom(args, key.name) });
      }),
    },
  }),
);

export function checksApi(): Members {
  return {
    AssetCheckSpec: checkSpecClass(),
    asset_check: decorator("asset_check", "", assetCheck),
    multi_asset_check: decorator("multi_asset_check", "", multiAssetCheck),
    build_column_schema_change_checks: api("build_column_schema_change_checks", "", (args) => {
      return new PyList([builtChecks(args, "column_schema_change")]);
    }),
    build_metadata_bounds_checks: api("build_metadata_bounds_checks", "", (args) => {
      const name = `${nameFrom(args, "", "metadata_key").replace(/\W/g, "_")}_bounds_check`;
      return new PyList([builtChecks(args, name)]);
    }),
  };
}

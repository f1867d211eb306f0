/** `load_assets_from_modules` and its kin. */
import { join } from "node:path";
import { PyList } from "../../python/containers";
import type { Members } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { FunctionValue, ModuleValue, type Native, Unknown, unwrap, type Value } from "../../python/values";
import { type Args, unknownFor } from "./args";
import { AssetsDefinition, mapSpecs } from "./assetsDefinition";
import { attachedCondition } from "./conditions";
import { type AssetLike, definitionsOf, isAssetLike, isLoadable, type Loadable, loadablesIn } from "./definitions";
import { attachedFreshness } from "./freshness";
import { type AssetKey, partsOf } from "./keys";
import { api } from "./objects";
import { attachedBackfill } from "./policies";
import { Spec, type SpecDraft } from "./specs";

const DEFINITION_NAME = /(asset|job|sensor|schedule|check|def|definition)s?$/i;

/** Whether a value that cannot be known was meant as a definition, going by what it is called or what made it. */
function looksLikeDefinition(name: string, unknown: Unknown): boolean {
  if (unknown.alternatives) return unknown.alternatives.some((each) => holdsDefinitions(name, each, isLoadable));
  if (unknown.symbol !== undefined || unknown.library === "dagster") return false;
  return DEFINITION_NAME.test(name) || DEFINITION_NAME.test(unknown.origin?.callee.symbol ?? "");
}

function holdsDefinitions(name: string, value: Value, wanted: (value: Value) => boolean): boolean {
  if (value instanceof Unknown) return looksLikeDefinition(name, value);
  if (!(value instanceof PyList)) return wanted(unwrap(value) ?? null);
  const known = value.items.filter((item) => !(item instanceof Unknown)).map((item) => unwrap(item) ?? null);
  if (known.length > 0) return known.every(wanted);
  return value.items.some((item) => item instanceof Unknown && looksLikeDefinition(name, item));
}

/** A module's attributes that are definitions or lists of them, in the order of `dir`. Unknown ones included. */
export function definitionsIn(module: ModuleValue, wanted: (value: Value) => boolean): Value[] {
  const found: [string, Value][] = [];
  for (const [name, value] of module.attributes.snapshot()) {
    const decorator = value instanceof FunctionValue ? value.unknownDecorators.at(-1) : undefined;
    const symbol = decorator?.symbol ?? decorator?.origin?.callee.symbol;
    if (decorator && DEFINITION_NAME.test(symbol ?? ""))
      found.push([name, decorator.derive({ origin: decorator.origin })]);
    else if (holdsDefinitions(name, value, wanted)) found.push([name, value]);
  }
  return found.sort(([left], [right]) => (left < right ? -1 : 1)).map(([, value]) => value);
}

export function loadFrom(
  args: Args,
  modules: readonly Value[],
  wanted: (value: Value) => boolean,
  what: string,
): Loadable[] {
  const { span } = args.call;
  const values = modules.flatMap((module) =>
    module instanceof ModuleValue ? definitionsIn(module, wanted) : [unloadable(module, args)],
  );
  const items = Array.from(new Set(values), (value) => ({ value, span: value instanceof Unknown ? value.span : span }));
  return [...new Set(loadablesIn(args, items, what))].filter(wanted);
}

function unloadable(module: Value, { call: { span } }: Args): Unknown {
  const { symbol, reason, variable } = unknownFor(module, span);
  return new Unknown(symbol ? `the module ${symbol} is not in the workspace` : reason, span, { variable });
}

/** A package and every module below it. Folders without an `__init__.py` are not entered. */
function modulesInPackage(runtime: Runtime, module: Value): Value[] {
  if (!(module instanceof ModuleValue) || module.directory === undefined) return [module];
  const { directory } = module;
  const children = runtime.submodules(directory).flatMap(({ name, isPackage }) => {
    const child = runtime.importPath(join(directory, isPackage ? name : `${name}.py`));
    return child ? modulesInPackage(runtime, child) : [];
  });
  return [module, ...children];
}

/** Each way of naming modules: its parameter, and the modules that it means. */
const SOURCES: Readonly<Record<string, readonly [string, (args: Args) => Value[]]>> = {
  modules: ["modules", (args) => args.items("modules", "the modules").map((item) => item.value)],
  module: ["module", (args) => [args.get("module") ?? null]],
  current_module: ["", (args) => [args.runtime.callerModule]],
  package_module: ["package_module", (args) => modulesInPackage(args.runtime, args.get("package_module") ?? null)],
  package_name: [
    "package_name",
    (args) => {
      const name = args.textOrUnknown("package_name") ?? "";
      return name instanceof Unknown ? [name] : modulesInPackage(args.runtime, args.runtime.importModule(name));
    },
  ],
};

/** Prefixes these keys wherever the definitions use them. A bare spec or source is renamed only if `renamesSources`. */
function withPrefix(
  assets: readonly AssetLike[],
  args: Args,
  parameter: string,
  renamesSources: boolean,
): readonly AssetLike[] {
  const prefix = partsOf(args.argument(parameter));
  if (prefix.length === 0) return assets;
  const isSource = (each: AssetLike): boolean => each instanceof Spec || each.draft.isSource === true;
  const affected = assets.filter((each) => (renamesSources ? isSource(each) : each instanceof Spec || !isSource(each)));
  const targets = affected.flatMap((each) =>
    each instanceof Spec ? each.keys : [...each.keys, ...each.checkKeys.map(({ asset }) => asset)],
  );
  const keys = new Set(targets.map((key) => key.text));
  const rename = (key: AssetKey): AssetKey => (keys.has(key.text) ? key.withPrefix(prefix) : key);
  return assets.map((each) => {
    if (isSource(each) && !renamesSources) return each;
    return each instanceof Spec ? each.with({ key: rename(each.draft.key) }) : each.renamed(rename);
  });
}

function withLoaderAttributes(assets: readonly AssetLike[], args: Args): AssetLike[] {
  const reader = args.reread();
  const group = reader.text("group_name", "the group");
  const [condition, freshness, backfill] = [
    attachedCondition(reader),
    attachedFreshness(reader),
    attachedBackfill(reader),
  ];
  if (group === undefined && !condition && !freshness && !backfill && reader.gaps.length === 0) return [...assets];
  const grouped = (spec: SpecDraft): SpecDraft => {
    if (group !== undefined && spec.group !== undefined && spec.group !== group && spec.group !== "default") {
      args.refuse(`${spec.key.text} already has the group "${spec.group}"`, args.span("group_name"));
    }
    return { ...spec, group: group ?? spec.group, gaps: [...spec.gaps, ...reader.gaps] };
  };
  return assets.map((each) => {
    if (each instanceof AssetsDefinition && each.draft.isSource)
      return each.with({ specs: each.draft.specs.map(grouped) });
    const changed = mapSpecs(each, (spec) => ({
      ...grouped(spec),
      condition: condition ?? spec.condition,
      freshness: freshness ?? spec.freshness,
    }));
    return backfill && changed instanceof AssetsDefinition ? changed.withComputation(() => ({ backfill })) : changed;
  });
}

/** What could not be loaded stays in the list, as an unknown. */
function resultList(args: Args, assets: readonly AssetLike[]): Value {
  const lost = args.gaps.filter((gap) => !gap.partial).map((gap) => gap.why.derive());
  return new PyList([...assets, ...lost]).doubting(args.gaps.find((gap) => gap.partial)?.why);
}

const isChecks = (each: AssetLike): boolean => each instanceof AssetsDefinition && each.hasOnlyChecks;

function loadAssets(args: Args, modules: readonly Value[]): Value {
  const includeSpecs = args.flag("include_specs");
  const wanted = (value: Value): boolean =>
    value instanceof AssetsDefinition || (includeSpecs && value instanceof Spec);
  const found = loadFrom(args, modules, wanted, "the assets").filter(isAssetLike);
  const renamed = withPrefix(withPrefix(found, args, "key_prefix", false), args, "source_key_prefix", true);
  return resultList(
    args,
    withLoaderAttributes(
      renamed.filter((each) => !isChecks(each)),
      args,
    ),
  );
}

function loadChecks(args: Args, modules: readonly Value[]): Value {
  const found = loadFrom(args, modules, (value) => value instanceof AssetsDefinition, "the checks").filter(isAssetLike);
  return resultList(args, withPrefix(found, args, "asset_key_prefix", false).filter(isChecks));
}

function loadDefinitions(args: Args, modules: readonly Value[]): Value {
  return definitionsOf(args, loadFrom(args, modules, isLoadable, "the definitions"));
}

export function loadersApi(): Members {
  const loaders = [
    ["assets", "group_name key_prefix", loadAssets],
    ["asset_checks", "asset_key_prefix", loadChecks],
    ["definitions", "resources loggers executor", loadDefinitions],
  ] as const;
  const members = loaders.flatMap(([kind, parameters, load]) =>
    Object.entries(SOURCES).map(([source, [first, modulesOf]]): [string, Native] => {
      const name = `load_${kind}_from_${source}`;
      return [name, api(name, `${first} ${parameters}`.trim(), (args) => load(args, modulesOf(args)))];
    }),
  );
  return {
    ...Object.fromEntries(members),
    find_modules_in_package: (call) => new PyList(modulesInPackage(call.runtime, call.arg(0, "package_module"))),
  };
}

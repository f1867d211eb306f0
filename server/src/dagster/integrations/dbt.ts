/** dagster-dbt: assets from a manifest where the workspace has one, and otherwise one opaque group. */
import { join } from "node:path";
import { PyDict, PyList, Sequence } from "../../python/containers";
import { pyError } from "../../python/errors";
import { type Members, nativeClass } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { pathValue } from "../../python/stdlib/pathlib";
import { absolute, pathText } from "../../python/stdlib/paths";
import { parseYaml } from "../../python/stdlib/yaml";
import { Instance, type Native, Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import { AssetsDefinition } from "../api/assetsDefinition";
import { freshnessChecks } from "../api/freshness";
import { decorated } from "../api/functions";
import { assetJob } from "../api/jobs";
import { AssetKey } from "../api/keys";
import { api, as, decorator, dictOf, optionsClass, optionsOf } from "../api/objects";
import { nameFrom } from "../api/ops";
import { plainSchedule } from "../api/schedules";
import { AssetSelection } from "../api/selections";
import { Spec } from "../api/specs";
import type { Origin } from "../model";
import { combine, type Selection } from "../selection/selection";
import { field, isAsset, Manifest, textField } from "./dbtManifest";
import { DbtSpecs, readManifest, selectedNodes, type Translation } from "./dbtSpecs";
import { integrationAssets, opaqueSpec } from "./opaque";
import { translate } from "./translators";

/** How each dbt definition was made, by its origin, which its copies keep. */
const sources = new WeakMap<Origin, { readonly args: Args; readonly specs?: DbtSpecs }>();

export function dbtAssets(
  args: Args,
  name: string,
  origin: Origin,
  given: Value,
  translation?: Translation,
): AssetsDefinition {
  const { runtime } = args;
  const manifest = readManifest(runtime, given);
  const selected = manifest instanceof Unknown ? manifest : selectedNodes(args, manifest);
  if (selected instanceof Unknown || manifest instanceof Unknown) {
    const why = selected instanceof Unknown ? selected : undefined;
    const properties = runtime.unknown("it depends on each dbt model");
    const subject = {
      spec: opaqueSpec(args, "dbt", name, origin, why),
      properties,
      specArguments: [properties, properties, properties],
    };
    const spec = translate(runtime, args.get("dagster_dbt_translator"), subject);
    sources.set(origin, { args });
    return integrationAssets(args, "dbt", name, origin, [translation?.(spec, properties) ?? spec]);
  }
  const specs = new DbtSpecs(manifest, args, origin, translation);
  sources.set(origin, { args, specs });
  const checks = specs.checksOf(selected);
  return integrationAssets(
    args,
    "dbt",
    name,
    origin,
    selected.nodes.map((node) => specs.of(node)),
    checks,
  );
}

function definitionIn(args: Args): AssetsDefinition {
  const [first] = args.items("dbt_assets");
  const definition = as(AssetsDefinition, first?.value);
  if (!definition) throw args.gap("the assets", first ?? args.argument("dbt_assets"));
  return definition;
}

/** Without a manifest a model's key is that of its opaque group, so that a dep on the model is a dep on the group. */
function modelKey(args: Args): Value {
  const definition = definitionIn(args);
  const specs = sources.get(definition.draft.origin)?.specs;
  const [group] = definition.keys;
  if (!specs) return group ? new AssetKey(group.parts, group.group, true) : null;
  const name = args.runtime.text(args.get("model_name") ?? null);
  const node = [...specs.manifest.nodes.values()].find((each) => each.name === name && isAsset(each));
  if (!node) throw pyError("KeyError", `Could not find a dbt model, seed, or snapshot with name: ${name}`);
  return specs.of(node).key;
}

const MAX_FOLDER_DEPTH = 8;

/** The tables that the YAML files under a folder declare as sources, as a manifest would hold them. */
function declaredSources(runtime: Runtime, folder: string, depth = 0): [string, Value][] {
  const itemsOf = (value: Value | undefined): Value[] => (value instanceof Sequence ? value.items : []);
  return (runtime.listDirectory(folder) ?? []).flatMap(({ name, kind }) => {
    const path = join(folder, name);
    if (kind === "directory") return depth < MAX_FOLDER_DEPTH ? declaredSources(runtime, path, depth + 1) : [];
    const text = /\.ya?ml$/.test(name) ? runtime.readText(path) : undefined;
    if (!text || !/^sources:/m.test(text)) return [];
    return itemsOf(field(parseYaml(runtime, text), "sources")).flatMap((source) =>
      itemsOf(field(source, "tables")).map((table): [string, Value] => {
        const own = { resource_type: "source", source_name: field(source, "name") ?? null };
        const id = `source.${textField(source, "name")}.${textField(table, "name")}`;
        const properties = new PyDict([
          ["meta", new PyDict()],
          ["config", new PyDict()],
          ...(table instanceof PyDict ? table.entries() : []),
          ...Object.entries(own),
        ]);
        return [id, properties];
      }),
    );
  });
}

/** By output name. Without a manifest, sources are read from the `models` folder beside the missing one. */
function sourceKeys(args: Args): [string, AssetKey][] {
  const { runtime } = args;
  const { origin } = definitionIn(args).draft;
  const made = sources.get(origin);
  const name = runtime.text(args.get("source_name") ?? null);
  let specs = made?.specs;
  if (made && !specs) {
    const models = join(absolute(runtime, pathText(runtime, made.args.get("manifest") ?? null)), "..", "..", "models");
    specs = new DbtSpecs(
      new Manifest(new PyDict([["sources", new PyDict(declaredSources(runtime, models))]])),
      made.args,
      origin,
    );
  }
  const nodes = [...(specs?.manifest.nodes.values() ?? [])].filter(
    ({ properties }) => textField(properties, "source_name") === name,
  );
  if (!specs || nodes.length === 0) throw runtime.unknown(`the dbt source ${name} was not found`);
  return nodes.map((node) => [node.id.replace(/[.*-]/g, "_"), specs.of(node).key]);
}

function dbtSelection(args: Args): Selection {
  const definition = definitionIn(args);
  const own: Selection = { op: "keys", keys: definition.keys.map((key) => key.text) };
  const specs = sources.get(definition.draft.origin)?.specs;
  if (["dbt_select", "dbt_exclude", "dbt_selector"].every((name) => !args.get(name) || args.get(name) === "fqn:*"))
    return own;
  const selected = specs ? selectedNodes(args, specs.manifest, "dbt_") : needsManifest(args);
  if (selected instanceof Unknown) return combine("or", [own, { op: "unknown", why: selected }]);
  return combine("and", [
    own,
    { op: "keys", keys: selected.nodes.flatMap((node) => specs?.of(node).key.text ?? []), lenient: true },
  ]);
}

function manifestSelection(args: Args): Value {
  const manifest = readManifest(args.runtime, args.get("manifest") ?? null);
  if (manifest instanceof Unknown) return new AssetSelection({ op: "unknown", why: needsManifest(args) });
  const selected = selectedNodes(args, manifest);
  if (selected instanceof Unknown) return new AssetSelection({ op: "unknown", why: selected });
  const specs = new DbtSpecs(manifest, args, args.origin);
  return new AssetSelection({ op: "keys", keys: selected.nodes.map((node) => specs.of(node).key.text), lenient: true });
}

function needsManifest({ runtime }: Args): Unknown {
  return runtime.unknown("which dbt models it selects depends on the manifest");
}

function dbtSchedule(args: Args): Value {
  const job = assetJob(args.reread(), nameFrom(args, "", "job_name"), dbtSelection(args));
  const renamed = args.entries().map(([name, value]) => [name === "schedule_name" ? "name" : name, value] as const);
  const kept = renamed.filter(([name]) => /^(name|cron_schedule|execution_timezone|default_status)$/.test(name));
  return plainSchedule(Args.of(args.api, args.runtime, [...kept, ["job", job]], args.call.span));
}

/** Where dbt writes the manifest of a `DbtProject`, or of a project folder. */
export function manifestPath(args: Args, parameter = "project_dir"): string {
  const { runtime } = args;
  const project = optionsOf(args.get(parameter), args, "DbtProject");
  if (project) return manifestPath(project);
  return join(
    pathText(runtime, args.get(parameter) ?? null),
    pathText(runtime, args.get("target_path") ?? "target"),
    "manifest.json",
  );
}

export function dbtApi(): Members {
  const selection = "dbt_select dbt_exclude dbt_selector";
  const loader = (name: string, parameters: string, manifestOf: (args: Args) => Value): Native =>
    api(name, parameters, (args) => new PyList([dbtAssets(args, "dbt_assets", args.origin, manifestOf(args))]));
  return {
    dbt_assets: decorator("dbt_assets", "", (args, fn) => {
      const { name, origin } = decorated(args, fn);
      return dbtAssets(args, nameFrom(args, name), origin, args.get("manifest") ?? null);
    }),
    load_assets_from_dbt_manifest: loader(
      "load_assets_from_dbt_manifest",
      "manifest",
      (args) => args.get(args.oneOf("manifest", "manifest_json")) ?? null,
    ),
    load_assets_from_dbt_project: loader("load_assets_from_dbt_project", "project_dir profiles_dir", (args) => {
      const folder = args.get("project_dir");
      return folder instanceof Unknown ? folder : manifestPath(args);
    }),
    build_dbt_asset_specs: api("build_dbt_asset_specs", "", (args) => {
      const { specs } = dbtAssets(args, "dbt_assets", args.origin, args.get("manifest") ?? null).draft;
      return new PyList(specs.map((spec) => new Spec(spec)));
    }),
    DbtProject: optionsClass("DbtProject", "project_dir", {
      properties: {
        manifest_path: ({ args }, { runtime }) => pathValue(runtime, manifestPath(args)),
        project_dir: ({ args }, { runtime }) => pathValue(runtime, args.get("project_dir") ?? null),
        name: (_, { runtime }) => runtime.unknown("the name of a dbt project is not modelled"),
        preparer: (_, { runtime }) => runtime.unknown("dbt is not run"),
      },
      methods: { prepare_if_dev: () => null },
    }),
    DagsterDbtTranslatorSettings: optionsClass("DagsterDbtTranslatorSettings", "enable_asset_checks"),
    DbtManifestAssetSelection: nativeClass("dagster_dbt.DbtManifestAssetSelection", Instance, {
      construct: api("DbtManifestAssetSelection", "manifest select", manifestSelection),
      statics: { build: api("DbtManifestAssetSelection.build", "manifest select", manifestSelection) },
    }),
    DBT_DEFAULT_SELECT: "fqn:*",
    get_asset_key_for_model: api("get_asset_key_for_model", "dbt_assets model_name", modelKey),
    get_asset_key_for_source: api(
      "get_asset_key_for_source",
      "dbt_assets source_name",
      (args) => sourceKeys(args)[0]?.[1] ?? null,
    ),
    get_asset_keys_by_output_name_for_source: api(
      "get_asset_keys_by_output_name_for_source",
      "dbt_assets source_name",
      (args) => dictOf(sourceKeys(args), (entry) => entry),
    ),
    build_dbt_asset_selection: api(
      "build_dbt_asset_selection",
      `dbt_assets ${selection}`,
      (args) => new AssetSelection(dbtSelection(args)),
    ),
    build_schedule_from_dbt_selection: api(
      "build_schedule_from_dbt_selection",
      `dbt_assets job_name cron_schedule ${selection} schedule_name`,
      dbtSchedule,
    ),
    build_freshness_checks_from_dbt_assets: api("build_freshness_checks_from_dbt_assets", "dbt_assets", (args) => {
      const why = args.runtime.unknown("it is set in the `meta` of each dbt model");
      const { origin } = definitionIn(args).draft;
      const specs = sources.get(origin)?.specs;
      const nodes = [...(specs?.manifest.nodes.values() ?? [])].filter(
        (node) => isAsset(node) && field(node.properties, "meta", "dagster", "freshness_check"),
      );
      const keys = specs ? nodes.map((node) => specs.of(node).key) : definitionIn(args).keys;
      return freshnessChecks(Args.of(args.api, args.runtime, [["assets", new PyList([...keys])]], args.call.span), {
        kind: "unknown",
        why,
      });
    }),
  };
}

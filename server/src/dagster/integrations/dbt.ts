/** dagster-dbt: assets from a manifest where the workspace has one, and otherwise one opaque group. */
import { join } from "node:path";
import { displayPath } from "../../paths";
import { PyDict, PyList, Sequence } from "../../python/containers";
import { LimitExceeded, PyError, pyError } from "../../python/errors";
import type { Members } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { parseJson } from "../../python/stdlib/json";
import { absolute, pathText } from "../../python/stdlib/paths";
import { parseYaml } from "../../python/stdlib/yaml";
import { Instance, Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import { AssetsDefinition } from "../api/assetsDefinition";
import type { CheckDraft } from "../api/checks";
import { freshnessChecks } from "../api/freshness";
import { decorated } from "../api/functions";
import { assetJob } from "../api/jobs";
import { AssetKey, partsOf } from "../api/keys";
import { legacyPolicy } from "../api/legacyAutomation";
import { attachedMapping } from "../api/mappings";
import { api, as, decorator, dictOf, optionsClass, optionsOf } from "../api/objects";
import { nameFrom } from "../api/ops";
import { plainSchedule } from "../api/schedules";
import { AssetSelection } from "../api/selections";
import { blankSpec, Spec, type SpecDraft } from "../api/specs";
import { pathValue } from "../api/utilities";
import type { Origin } from "../model";
import { KIND_PREFIX } from "../selection/graph";
import { combine, type Selection } from "../selection/selection";
import { type DbtNode, defaultKey, field, isAsset, Manifest, textField, textsField } from "./dbtManifest";
import { integrationAssets, opaqueSpec } from "./opaque";
import { type Subject, translate } from "./translators";

const manifests = (): Map<Value, Manifest> => new Map();

/** From a path or a parsed dict. */
function readManifest(runtime: Runtime, given: Value): Manifest | Unknown {
  if (given instanceof Unknown) return given;
  const source = given instanceof PyDict ? given : absolute(runtime, pathText(runtime, given));
  const known = runtime.state(manifests);
  let manifest = known.get(source);
  if (!manifest) {
    const value = typeof source === "string" ? parseFile(runtime, source) : source;
    if (!(value instanceof PyDict))
      return value instanceof Unknown ? value : runtime.unknown("the dbt manifest is not a JSON object");
    known.set(source, (manifest = new Manifest(value)));
  }
  return manifest;
}

function parseFile(runtime: Runtime, path: string): Value {
  const shown = displayPath(runtime.workingDirectory, path);
  let text: string | undefined;
  try {
    text = runtime.readText(path);
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    return runtime.unknown(`the dbt manifest ${shown} is too large to read, so they are treated as one group`);
  }
  if (text === undefined)
    return runtime.unknown(
      `the dbt manifest ${shown} is missing (\`dbt parse\` writes it), so they are treated as one group`,
    );
  const parsed = runtime.attempt(() => parseJson(runtime, text));
  return parsed instanceof PyError ? runtime.unknown(`the dbt manifest ${shown} is not valid JSON`) : parsed;
}

/** Changes a spec after the translator has, as a component's `translation` does. */
export type Translation = (spec: SpecDraft, node: Value) => SpecDraft;

/** The specs of one manifest under one translator. */
class DbtSpecs {
  private readonly specs = new Map<DbtNode, SpecDraft>();
  private readonly byProperties: Map<Value | undefined, DbtNode>;

  constructor(
    readonly manifest: Manifest,
    private readonly args: Args,
    private readonly origin: Origin,
    private readonly translation?: Translation,
  ) {
    this.byProperties = new Map(Array.from(manifest.nodes.values(), (node) => [node.properties, node]));
  }

  /** Parents come first, without recursion, since a chain of models may be long. */
  of(wanted: DbtNode): SpecDraft {
    const entered = new Set<DbtNode>();
    for (const stack = [wanted]; stack.length > 0;) {
      const node = stack.at(-1) ?? wanted;
      const waiting =
        this.specs.has(node) || entered.has(node)
          ? []
          : this.manifest.upstreamOf(node).filter((each) => !this.specs.has(each));
      entered.add(node);
      if (waiting.length > 0) stack.push(...waiting);
      else if (stack.pop() && !this.specs.has(node)) this.specs.set(node, this.translated(node));
    }
    return this.specs.get(wanted) ?? this.translated(wanted);
  }

  private translated(node: DbtNode): SpecDraft {
    const { args } = this;
    const spec = translate(args.runtime, args.get("dagster_dbt_translator"), this.subject(node));
    const prefix = partsOf(args.argument(node.type === "source" ? "source_key_prefix" : "key_prefix"));
    const prefixed = { ...spec, key: spec.key.withPrefix(prefix) };
    return this.translation?.(prefixed, node.properties) ?? prefixed;
  }

  private subject(node: DbtNode): Subject {
    const { properties } = node;
    const { origin, manifest, args } = this;
    const span = origin.name;
    const kinds = ["dbt", ...textsField(manifest.value, "metadata", "adapter_type")].map((kind) => KIND_PREFIX + kind);
    const policy = textField(properties, "meta", "dagster", "auto_materialize_policy", "type");
    const spec: SpecDraft = {
      ...blankSpec(new AssetKey(defaultKey(properties)), { origin, gaps: [] }),
      deps: manifest.upstreamOf(node).flatMap((parent) => {
        const key = this.specs.get(parent)?.key;
        return key ? [{ key, span, mapping: this.mapping(node, parent) }] : [];
      }),
      group: textField(properties, "meta", "dagster", "group") ?? textField(properties, "config", "group"),
      description: textField(properties, "description") || undefined,
      tags: new Map([...textsField(properties, "tags"), ...kinds].map((tag) => [tag, ""])),
      condition: policy === "eager" || policy === "lazy" ? { value: legacyPolicy(policy, span), span } : undefined,
      ioManagerKey: args.text("io_manager_key"),
      provider: "dbt",
    };
    const lookUp = ([first, id]: readonly Value[]): Subject | undefined => {
      const other = typeof id === "string" ? manifest.nodes.get(id) : this.byProperties.get(first);
      return other && other !== node ? this.subject(other) : undefined;
    };
    return { spec, properties, specArguments: [manifest.value, node.id, args.get("project") ?? null], lookUp };
  }

  private mapping(node: DbtNode, parent: DbtNode): SpecDraft["deps"][number]["mapping"] {
    const { runtime } = this.args;
    const translator = this.args.get("dagster_dbt_translator");
    const method = translator instanceof Instance ? translator.cls.lookup("get_partition_mapping") : undefined;
    if (!translator || !method) return undefined;
    return attachedMapping({
      value: runtime.call(method, [translator, node.properties, parent.properties]),
      span: this.origin.name,
    });
  }

  checksOf(node: DbtNode, excluded: ReadonlySet<DbtNode>): CheckDraft[] {
    const translator = this.args.get("dagster_dbt_translator");
    const settings = translator instanceof Instance ? translator.attributes.get("settings") : undefined;
    if (optionsOf(settings, this.args, "DagsterDbtTranslatorSettings")?.flag("enable_asset_checks", true) === false)
      return [];
    const isOwn = (test: DbtNode): boolean =>
      test.parents.length === 1 || textField(test.properties, "attached_node") === node.id;
    return node.children
      .filter((child) => child.type === "test" && isOwn(child) && !excluded.has(child))
      .map(({ name, properties }) => {
        const blocking = (textField(properties, "config", "severity") ?? "error").toLowerCase() === "error";
        return { asset: this.of(node).key, name, blocking, origin: this.origin, gaps: [] };
      });
  }
}

/** The nodes that `select` and `exclude` arguments leave. */
function selectedNodes(
  args: Args,
  manifest: Manifest,
  prefix = "",
): { nodes: DbtNode[]; excluded: Set<DbtNode> } | Unknown {
  const read = (name: string, fallback: string): Set<DbtNode> | Unknown => {
    const text = args.textOrUnknown(prefix + name) ?? fallback;
    const result = text instanceof Unknown ? text : manifest.select(text);
    return typeof result === "string"
      ? new Unknown(`the dbt selection "${result}" is not modelled`, args.span(prefix + name))
      : result;
  };
  if (args.get(`${prefix}selector`))
    return new Unknown("named dbt selectors are not modelled", args.span(`${prefix}selector`));
  const [included, excluded] = [read("select", "fqn:*"), read("exclude", "")];
  if (included instanceof Unknown) return included;
  if (excluded instanceof Unknown) return excluded;
  return { nodes: [...included].filter((node) => isAsset(node) && !excluded.has(node)), excluded };
}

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
  const checks = selected.nodes.flatMap((node) => specs.checksOf(node, selected.excluded));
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
  if (!specs) return definition.keys[0] ?? null;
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
  const selected = specs
    ? selectedNodes(args, specs.manifest, "dbt_")
    : args.runtime.unknown("which dbt models it selects depends on the manifest");
  if (selected instanceof Unknown) return combine("or", [own, { op: "unknown", why: selected }]);
  return combine("and", [
    own,
    { op: "keys", keys: selected.nodes.flatMap((node) => specs?.of(node).key.text ?? []), lenient: true },
  ]);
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
  const loader = (name: string, parameters: string, manifestOf: (args: Args) => Value) =>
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

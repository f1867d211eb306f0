/** Reading a dbt manifest, and making a spec of each of its nodes as dagster-dbt does. */
import { displayPath } from "../../paths";
import { PyDict } from "../../python/containers";
import { LimitExceeded, PyError } from "../../python/errors";
import type { Runtime } from "../../python/runtime";
import { parseJson } from "../../python/stdlib/json";
import { absolute, pathText } from "../../python/stdlib/paths";
import { Instance, Unknown, type Value } from "../../python/values";
import { Args } from "../api/args";
import type { CheckDraft } from "../api/checks";
import { AssetKey, partsOf } from "../api/keys";
import { legacyPolicy } from "../api/legacyAutomation";
import { attachedMapping } from "../api/mappings";
import { optionsOf } from "../api/objects";
import { blankSpec, type SpecDraft } from "../api/specs";
import type { Origin } from "../model";
import { KIND_PREFIX } from "../selection/graph";
import { type DbtNode, defaultKey, isAsset, isCheckOf, Manifest, textField, textsField } from "./dbtManifest";
import { type Subject, translate } from "./translators";

const manifests = (): Map<Value, Manifest> => new Map();

/** From a path or a parsed dict. */
export function readManifest(runtime: Runtime, given: Value): Manifest | Unknown {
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
    return runtime.unknown(`the dbt manifest ${shown} is too large to read`);
  }
  if (text === undefined) return runtime.unknown(`the dbt manifest ${shown} is missing (\`dbt parse\` writes it)`);
  const parsed = runtime.attempt(() => parseJson(runtime, text));
  return parsed instanceof PyError ? runtime.unknown(`the dbt manifest ${shown} is not valid JSON`) : parsed;
}

/** Changes a spec after the translator has, as a component's `translation` does. */
export type Translation = (spec: SpecDraft, node: Value) => SpecDraft;

interface Selected {
  /** Those that are assets. */
  readonly nodes: DbtNode[];
  readonly selected: ReadonlySet<DbtNode>;
}

/** The specs of one manifest under one translator. */
export class DbtSpecs {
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

  private isEnabled(setting: string, fallback: boolean): boolean {
    const translator = this.args.get("dagster_dbt_translator");
    const settings = translator instanceof Instance ? translator.attributes.get("settings") : undefined;
    return optionsOf(settings, this.args, "DagsterDbtTranslatorSettings")?.flag(setting, fallback) ?? fallback;
  }

  /** The selected tests of these assets and, if the translator asks for them, all the tests of their sources. */
  checksOf({ nodes, selected }: Selected): CheckDraft[] {
    if (!this.isEnabled("enable_asset_checks", true)) return [];
    const upstream = this.isEnabled("enable_source_tests_as_checks", false)
      ? nodes.flatMap((node) => this.manifest.upstreamOf(node))
      : [];
    return [
      ...nodes.flatMap((node) => this.testsOf(node, (test) => selected.has(test))),
      ...[...new Set(upstream)].flatMap((node) => this.testsOf(node, () => node.type === "source")),
    ];
  }

  private testsOf(node: DbtNode, isWanted: (test: DbtNode) => boolean): CheckDraft[] {
    return node.children
      .filter((child) => child.type === "test" && isCheckOf(child, node) && isWanted(child))
      .map(({ name, properties }) => {
        const blocking = (textField(properties, "config", "severity") ?? "error").toLowerCase() === "error";
        return { asset: this.of(node).key, name, blocking, origin: this.origin, gaps: [] };
      });
  }
}

/** The nodes that `select` and `exclude` arguments leave. */
export function selectedNodes(args: Args, manifest: Manifest, prefix = ""): Selected | Unknown {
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
  const selected = [...included].filter((node) => !excluded.has(node));
  return { nodes: selected.filter(isAsset), selected: new Set(selected) };
}

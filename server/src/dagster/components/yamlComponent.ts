/** A `defs.yaml` file: each of its documents names a component class, and may change the assets that it builds. */
import { dirname, join } from "node:path";
import { Sequence } from "../../python/containers";
import { PyError } from "../../python/errors";
import type { Runtime } from "../../python/runtime";
import { type Span, spanAt } from "../../python/syntax/span";
import { ClassValue, FunctionValue, libraryName, ModuleValue, Unknown, type Value } from "../../python/values";
import { Args, unknownFor } from "../api/args";
import { Definitions, lostMembers, mapSelected, merge } from "../api/definitions";
import { mergeAttributes, replaceAttributes, Spec } from "../api/specs";
import { parseConfigYaml } from "../api/utilities";
import { field, textField } from "../integrations/dbtManifest";
import { assetAttributes, entriesOf, instantiate } from "./attributes";
import { libraryComponent } from "./builtIn";
import { contextAt, type LoadContext, type Tree } from "./context";
import type { Templates } from "./templates";

/** Set on a function by `@template_var`. */
export const TEMPLATE_VAR = "__dagster_template_var";

/** `contents` loads the rest of the file's folder, for the components that only wrap it. */
export function yamlDefinitions(
  runtime: Runtime,
  tree: Tree,
  path: string,
  contents: (only?: string) => Value,
): Value[] {
  const file = { path, text: runtime.readText(path) ?? "" };
  let offset = 0;
  return file.text.split(/^(?=---(?:\s|$))/m).flatMap((text) => {
    const line = /^type:[^\r\n]*/m.exec(text);
    const start = offset + (line?.index ?? 0);
    const span = spanAt(file, start, start + (line?.[0].length ?? 0));
    offset += text.length;
    const document = parsed(runtime, text, span);
    if (document === null || document instanceof Unknown) return document ?? [];
    const type = textField(document, "type");
    if (!type) return new Unknown("the component has no `type`", span);
    const folder = dirname(path);
    const cls = imported(runtime, folder, type);
    const context = contextAt(
      runtime,
      tree,
      folder,
      span,
      templateVariables(runtime, tree, folder, span, cls, textField(document, "template_vars_module")),
    );
    const attributes = field(document, "attributes");
    const isWrapper = /\.(DefsFolder|Definitions)Component$/.test(libraryName(cls) ?? "");
    const built = isWrapper ? contents(textField(attributes, "path")) : build(context, type, cls, attributes);
    const processors = field(document, "post_processing", "assets") ?? field(attributes, "asset_post_processors");
    const definitions = merge(Args.of(type, runtime, [], span), [{ value: built, span }]);
    return (processors instanceof Sequence ? processors.items : []).reduce<Definitions>(
      (defs, each) => postProcessed(context.templates, defs, each),
      definitions,
    );
  });
}

function parsed(runtime: Runtime, text: string, span: Span): Value {
  try {
    const document = runtime.attempt(() => parseConfigYaml(runtime, text));
    return document instanceof PyError ? new Unknown(`the YAML cannot be read: ${document.message}`, span) : document;
  } catch (thrown) {
    if (thrown instanceof Unknown) return new Unknown(thrown.reason, span);
    throw thrown;
  }
}

/** A leading dot makes a name relative to the component's folder. */
function importedModule(runtime: Runtime, folder: string, name: string): Value {
  if (name !== "" && !name.startsWith(".")) return runtime.importModule(name);
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const path = join(folder, "../".repeat(Math.max(dots - 1, 0)), ...name.slice(dots).split("."));
  return (
    runtime.importPath(runtime.fileKind(`${path}.py`) ? `${path}.py` : path) ??
    runtime.unknown(`the module ${name} is not in the workspace`)
  );
}

function imported(runtime: Runtime, folder: string, type: string): Value {
  const dot = type.lastIndexOf(".");
  const module = importedModule(runtime, folder, type.slice(0, Math.max(dot, 0)));
  return runtime.findAttribute(module, type.slice(dot + 1)) ?? runtime.unknown(`the class ${type} was not found`);
}

function templateVariables(
  runtime: Runtime,
  tree: Tree,
  folder: string,
  span: Span,
  cls: Value,
  moduleName: string | undefined,
): [string, Value][] {
  const context = contextAt(runtime, tree, folder, span);
  const module = moduleName === undefined ? undefined : importedModule(runtime, folder, moduleName);
  const owners = [
    ...(cls instanceof ClassValue ? cls.mro.toReversed() : []),
    ...(module instanceof ModuleValue ? [module] : []),
  ];
  const variables = owners.flatMap((owner) =>
    [...owner.attributes.keys()].flatMap((name): [string, Value][] => {
      const fn = owner instanceof ClassValue && !owner.definition ? undefined : runtime.findAttribute(owner, name);
      if (!(fn instanceof FunctionValue) || !fn.attributes.has(TEMPLATE_VAR)) return [];
      return [[name, context.templates.call(fn, fn.node.params.length > 0 ? [context] : [])]];
    }),
  );
  const isScoped = cls instanceof ClassValue && cls.lookup("get_additional_scope") !== undefined;
  const scope = isScoped ? context.templates.call(runtime.getAttribute(cls, "get_additional_scope"), []) : undefined;
  return [...entriesOf(scope), ...variables];
}

function build(context: LoadContext, type: string, cls: Value, attributes: Value | undefined): Value {
  const { templates } = context;
  if (!(cls instanceof ClassValue))
    return libraryComponent(context, type, attributes, libraryName(cls) ? undefined : unknownFor(cls, templates.span));
  const base = libraryName(cls.unknownBases.find((each) => each.symbol?.endsWith("Component")));
  if (!(cls.lookup("build_defs") instanceof FunctionValue)) return libraryComponent(context, base ?? type, attributes);
  const component = instantiate(templates, cls, attributes);
  const built =
    component instanceof Unknown
      ? component
      : templates.call(templates.runtime.getAttribute(component, "build_defs"), [context]);
  if (base && built instanceof Definitions && lostMembers(built.draft, "the assets")) {
    // What its base class would have built is missing, and the group stands for that.
    const rest = built.with({ gaps: built.draft.gaps.filter(({ what }) => what !== "the assets") });
    return rest.with({ members: [...rest.draft.members, libraryComponent(context, base, attributes)] });
  }
  return built instanceof Unknown && !built.alternatives
    ? libraryComponent(context, base ?? type, attributes, base ? undefined : built)
    : built;
}

function postProcessed(templates: Templates, definitions: Definitions, processor: Value): Definitions {
  const { runtime, span } = templates;
  const target = templates.resolve(field(processor, "target") ?? "*");
  const merges = textField(processor, "operation") !== "replace";
  const argsOf = (values: [string, Value][]): Args => Args.of("post_processing", runtime, values, span);
  return mapSelected(definitions, argsOf([]), { value: target === "*" ? null : target, span }, (spec) => {
    const attributes = assetAttributes(templates.with([["asset", new Spec(spec)]]), field(processor, "attributes"));
    const isMerged = ([name]: [string, Value]): boolean => merges && (name === "metadata" || name === "tags");
    const merged = mergeAttributes(spec, argsOf(attributes.filter(isMerged)));
    return replaceAttributes(merged, argsOf(attributes.filter((entry) => !isMerged(entry))));
  });
}

/** Turns a component's YAML attributes into the values that its class declares, as Dagster's `Resolvable` does. */
import { PyDict, PyList, Sequence } from "../../python/containers";
import { ClassValue, FunctionValue, GenericAlias, Instance, libraryName, type Value } from "../../python/values";
import type { Args } from "../api/args";
import { AssetKey } from "../api/keys";
import { markerClass, Options } from "../api/objects";
import { ResolutionContext } from "./context";
import type { Templates } from "./templates";

const PARTITIONS_CLASSES: Readonly<Record<string, string>> = {
  hourly: "HourlyPartitionsDefinition",
  daily: "DailyPartitionsDefinition",
  weekly: "WeeklyPartitionsDefinition",
  monthly: "MonthlyPartitionsDefinition",
  time_window: "TimeWindowPartitionsDefinition",
  static: "StaticPartitionsDefinition",
};

export function entriesOf(value: Value | undefined): [string, Value][] {
  return value instanceof PyDict
    ? value.entries().filter((entry): entry is [string, Value] => typeof entry[0] === "string")
    : [];
}

function callDagster(templates: Templates, name: string, kwargs: Iterable<[string, Value]>): Value {
  const { runtime } = templates;
  return templates.call(runtime.importMember("dagster", name), [], new Map(kwargs));
}

function keyFromText(value: Value): Value {
  return typeof value === "string" ? new AssetKey(value.split("/")) : value;
}

/** The attributes of an asset or a check, as `AssetSpec` and `AssetCheckSpec` take them. */
export function assetAttributes(templates: Templates, raw: Value | undefined): [string, Value][] {
  return entriesOf(raw).map(([name, written]) => {
    const value = templates.resolve(written);
    if (name === "key" || name === "asset") return [name, keyFromText(value)];
    if (name.endsWith("deps") && value instanceof Sequence) return [name, new PyList(value.items.map(keyFromText))];
    const type =
      name === "partitions_def" && value instanceof PyDict ? PARTITIONS_CLASSES[`${value.get("type")}`] : undefined;
    return [
      name,
      type
        ? callDagster(
            templates,
            type,
            entriesOf(value).filter(([key]) => key !== "type"),
          )
        : value,
    ];
  });
}

/** The annotations that Dagster supplies, by name. */
export const RESOLVED_TYPES: Readonly<Record<string, (templates: Templates, raw: Value) => Value>> = {
  ResolvedAssetKey: (templates, raw) => keyFromText(templates.resolve(raw)),
  ResolvedAssetSpec: (templates, raw) => callDagster(templates, "AssetSpec", assetAttributes(templates, raw)),
  ResolvedAssetCheckSpec: (templates, raw) => callDagster(templates, "AssetCheckSpec", assetAttributes(templates, raw)),
  ResolvedAssetAttributes: (templates, raw) => new PyDict(assetAttributes(templates, raw)),
};

/** Each field's annotation: from the class's own `__init__`, or else from its declarations. */
function annotationsOf(cls: ClassValue): Map<string, Value | undefined> {
  const initialize = cls.lookup("__init__");
  if (initialize instanceof FunctionValue)
    return new Map(initialize.node.params.slice(1).map(({ name }) => [name, initialize.annotation(name)]));
  const declarations = cls.mro.toReversed().flatMap((each) => [...each.declarations]);
  return new Map(declarations.map(([name, { scope, annotation }]) => [name, scope.annotation(annotation)]));
}

function resolverIn(annotation: Value | undefined): Args | undefined {
  const isAnnotated = annotation instanceof GenericAlias && libraryName(annotation)?.endsWith(".Annotated");
  const resolver = isAnnotated
    ? annotation.args.find((each) => each instanceof Options && each.cls.name === "Resolver")
    : undefined;
  return resolver instanceof Options ? resolver.args : undefined;
}

/** The member of a union that the YAML fits: a model by its fields and their literals, or else a collection. */
function memberFor(members: readonly Value[], raw: Value): Value | undefined {
  const given = members.filter((each) => each !== null);
  const fits = (member: Value): boolean => {
    if (raw instanceof Sequence) return member instanceof GenericAlias;
    if (!(raw instanceof PyDict && member instanceof ClassValue && member.definition)) return false;
    const declared = annotationsOf(member);
    return entriesOf(raw).every(([key, value]) => {
      const annotation = declared.get(key);
      const isLiteral = annotation instanceof GenericAlias && libraryName(annotation)?.endsWith(".Literal");
      return isLiteral ? annotation.args.includes(value) : declared.has(key);
    });
  };
  return given.length === 1 ? given[0] : given.find(fits);
}

/** What a resolver function is given: attributes in place of keys, with templates left as they are. */
function modelOf(raw: Value, type?: Value): Value {
  const args = type instanceof GenericAlias ? type.args : [];
  if (libraryName(type) === "typing.Union") return modelOf(raw, memberFor(args, raw));
  if (raw instanceof Sequence) return new PyList(raw.items.map((item) => modelOf(item, args[0])));
  if (!(raw instanceof PyDict) || /dict|mapping|any/i.test(libraryName(type) ?? "")) return raw;
  const cls = type instanceof ClassValue && type.definition ? type : markerClass("Model");
  const model = new Instance(cls, undefined);
  const declared = annotationsOf(cls);
  for (const [name, value] of entriesOf(raw))
    model.attributes.set(name, declared.has(name) ? modelOf(value, declared.get(name)) : value);
  return model;
}

export function instantiate(templates: Templates, cls: ClassValue, raw: Value | undefined): Value {
  const written = new Map(entriesOf(raw));
  const annotations = annotationsOf(cls);
  const fields = new Map<string, Value>();
  for (const [name, annotation] of annotations) {
    const resolver = resolverIn(annotation);
    const source = resolver?.text("model_field_name") ?? name;
    const value = written.get(source);
    if (value === undefined) continue;
    written.delete(source);
    const fromParent = resolver?.api === "Resolver.from_model" ? resolver.get("fn") : undefined;
    const context = new ResolutionContext(templates);
    fields.set(
      name,
      fromParent
        ? templates.call(fromParent, [context, modelOf(raw ?? null)])
        : resolveField(templates, annotation, value),
    );
  }
  // What is left may be an alias of a field, or a field of a base that is not modelled.
  for (const [name, value] of written) fields.set(name, templates.resolve(value));
  return templates.call(cls, [], fields);
}

function resolveField(templates: Templates, annotation: Value | undefined, raw: Value): Value {
  const resolver = resolverIn(annotation);
  if (resolver?.api === "Resolver.passthrough") return raw;
  const fn = resolver?.get("fn");
  if (resolver && fn) {
    const injected = typeof raw === "string" ? templates.resolve(raw) : undefined;
    if (injected !== undefined && typeof injected !== "string") return injected;
    const type =
      resolver.get("model_field_type") ?? (annotation instanceof GenericAlias ? annotation.args[0] : undefined);
    return templates.call(fn, [new ResolutionContext(templates), injected ?? modelOf(raw, type)]);
  }
  if (raw === null) return null;
  const name = libraryName(annotation)?.split(".").at(-1) ?? "";
  if (Object.hasOwn(RESOLVED_TYPES, name) && (raw instanceof PyDict || name === "ResolvedAssetKey"))
    return RESOLVED_TYPES[name]?.(templates, raw) ?? null;
  if (annotation instanceof GenericAlias) return resolveGeneric(templates, name, annotation.args, raw);
  if (annotation instanceof ClassValue && annotation.definition) {
    if (raw instanceof PyDict) return instantiate(templates, annotation, raw);
    if (annotation.inherits("enum.Enum")) return templates.call(annotation, [templates.resolve(raw)]);
  }
  return templates.resolve(raw);
}

function resolveGeneric(templates: Templates, name: string, args: readonly Value[], raw: Value): Value {
  if (name === "Annotated") return resolveField(templates, args[0], raw);
  if (name === "Union") return resolveField(templates, memberFor(args, raw), raw);
  if (raw instanceof Sequence) return new PyList(raw.items.map((item) => resolveField(templates, args[0], item)));
  if (raw instanceof PyDict)
    return new PyDict(raw.entries().map(([key, value]) => [key, resolveField(templates, args[1], value)]));
  return templates.resolve(raw);
}

/** The conversions that pydantic makes from plain data to a field's type. */
import { typeClass } from "../builtins/types";
import { Container, PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { PyError } from "../errors";
import type { Runtime } from "../runtime";
import { ClassValue, type FieldDeclaration, Float, GenericAlias, libraryName, Unknown, type Value } from "../values";
import { preparesValue, withMarks } from "./annotated";
import { isDataclass } from "./dataclasses";
import { baseModel, configOf, modelFields, modelFrom, valueIn } from "./pydantic";
import { isPrepared } from "./validators";

const TRUE = /^(1|on|t|true|y|yes)$/i;
const FALSE = /^(0|off|f|false|n|no)$/i;

export function booleanOf(text: string): boolean | undefined {
  return TRUE.test(text) || (FALSE.test(text) ? false : undefined);
}

export function coerce(runtime: Runtime, value: Value, { scope, annotation }: FieldDeclaration): Value {
  const isPlain =
    typeof value === "string" || typeof value === "number" || value instanceof Sequence || value instanceof PyDict;
  return isPlain ? convert(runtime, value, scope.annotation(annotation)) : value;
}

export function convert(runtime: Runtime, value: Value, type: Value): Value {
  runtime.spend(1);
  if (type instanceof GenericAlias) return convertGeneric(runtime, value, type);
  if (!(type instanceof ClassValue)) return value;
  if (type.inherits(baseModel()) || isDataclass(type)) return modelFrom(runtime, type, value);
  if (typeof value !== "string" && typeof value !== "number") return value;
  if (type === typeClass("bool")) return booleanOf(String(value)) ?? value;
  if (type === typeClass("float") && typeof value === "number") return new Float(value);
  const name = type.qualifiedName;
  const isParsed = name === "datetime.date" || name === "datetime.datetime";
  const isMadeByCall =
    ["int", "float", "pydantic.SecretStr"].includes(name) || name.startsWith("pathlib.") || type.inherits("enum.Enum");
  if (!isParsed && !isMadeByCall) return value;
  const made = runtime.attempt(() =>
    runtime.call(isParsed ? runtime.getAttribute(type, "fromisoformat") : type, [value]),
  );
  return made instanceof PyError ? value : made;
}

/** The members of a union, through `Annotated` and inner unions. */
function membersOf(type: Value): Value[] {
  if (!(type instanceof GenericAlias)) return [type];
  if (libraryName(type) === "typing.Annotated") return membersOf(type.args[0] ?? null);
  return libraryName(type) === "typing.Union" ? type.args.flatMap(membersOf) : [type];
}

/** How many of a model's fields the data gives, or -1 if the model would refuse it. */
function fitOf(runtime: Runtime, model: ClassValue, data: PyDict): number {
  let given = 0;
  for (const field of modelFields(model)) {
    const value = valueIn(runtime, model, field, data);
    if (value === undefined) {
      if (field.default === undefined && !field.factory) return -1;
      continue;
    }
    const { scope, annotation } = field.declaration;
    const type = scope.annotation(annotation);
    const takesAnything = isPrepared(model, field) || (type instanceof GenericAlias && type.args.some(preparesValue));
    if (!takesAnything && !membersOf(type).some((member) => mayHold(runtime, member, value))) return -1;
    given++;
  }
  return given < data.size && configOf(model, "extra") === "forbid" ? -1 : given;
}

/** False only for what tells the models of a union apart: another literal, or another shape. */
function mayHold(runtime: Runtime, type: Value, value: Value): boolean {
  const name = libraryName(type);
  if (value instanceof Unknown) return true;
  if (type === null) return value === null;
  if (type instanceof GenericAlias && name === "typing.Literal")
    return type.args.some((literal) => runtime.equals(literal, value) !== false);
  if (name === "list") return value instanceof Sequence || value instanceof PySet;
  if (name === "dict") return value instanceof PyDict;
  return !(["str", "int", "float", "bool"].includes(name ?? "") && value instanceof Container);
}

/** pydantic takes the first of the models that would set the most fields. */
function bestModel(runtime: Runtime, data: PyDict, union: GenericAlias): ClassValue | undefined {
  const models = membersOf(union).flatMap((type) =>
    type instanceof ClassValue && type.inherits(baseModel()) ? [type] : [],
  );
  if (models.length < 2) return undefined;
  const fits = models.map((model) => fitOf(runtime, model, data));
  return models[fits.indexOf(Math.max(...fits))];
}

function convertGeneric(runtime: Runtime, value: Value, type: GenericAlias): Value {
  const origin = libraryName(type);
  const [first = null, second = null] = type.args;
  if (origin === "typing.Literal") return value;
  if (origin === "typing.Annotated")
    return withMarks(runtime, value, type.args.slice(1), (each) => convert(runtime, each, first));
  if (origin === "typing.Union") {
    const own = runtime.typeOf(value);
    if (type.args.includes(own)) return value;
    const model = value instanceof PyDict ? bestModel(runtime, value, type) : undefined;
    if (model) return modelFrom(runtime, model, value);
    for (const member of type.args) {
      const converted = convert(runtime, value, member);
      if (converted !== value) return converted;
    }
    return value;
  }
  if (value instanceof PyDict && type.args.length === 2) {
    const converted = new PyDict(value.entries().map(([key, item]) => [key, convert(runtime, item, second)]));
    converted.spans = value.spans;
    return converted.doubting(value.doubt);
  }
  if (!(value instanceof Sequence))
    return type.origin instanceof ClassValue ? convert(runtime, value, type.origin) : value;
  const isFixed = origin === "tuple" && type.args.length === value.items.length && second instanceof ClassValue;
  const items = value.items.map((item, index) => convert(runtime, item, isFixed ? (type.args[index] ?? null) : first));
  if (origin === "set" || origin === "frozenset") return new PySet(items, origin === "frozenset").doubting(value.doubt);
  return (origin === "tuple" ? new PyTuple(items) : new PyList(items)).doubting(value.doubt);
}

/** The conversions that pydantic makes from plain data to a field's type. */
import { typeClass } from "../builtins/types";
import { PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { PyError } from "../errors";
import type { Runtime } from "../runtime";
import { ClassValue, type FieldDeclaration, Float, GenericAlias, libraryName, type Value } from "../values";
import { baseModel, modelFrom } from "./pydantic";

const TRUE = /^(1|on|t|true|y|yes)$/i;
const FALSE = /^(0|off|f|false|n|no)$/i;

export function coerce(runtime: Runtime, value: Value, { scope, annotation }: FieldDeclaration): Value {
  const isPlain =
    typeof value === "string" || typeof value === "number" || value instanceof Sequence || value instanceof PyDict;
  return isPlain ? convert(runtime, value, scope.annotation(annotation)) : value;
}

function convert(runtime: Runtime, value: Value, type: Value): Value {
  runtime.spend(1);
  if (type instanceof GenericAlias) return convertGeneric(runtime, value, type);
  if (!(type instanceof ClassValue)) return value;
  if (type.inherits(baseModel())) return modelFrom(runtime, type, value);
  if (typeof value !== "string" && typeof value !== "number") return value;
  if (type === typeClass("bool")) return TRUE.test(String(value)) || (FALSE.test(String(value)) ? false : value);
  if (type === typeClass("float") && typeof value === "number") return new Float(value);
  const name = type.qualifiedName;
  const isParsed = name === "datetime.date" || name === "datetime.datetime";
  const isMadeByCall = name === "int" || name === "float" || name.startsWith("pathlib.") || type.inherits("enum.Enum");
  if (!isParsed && !isMadeByCall) return value;
  const made = runtime.attempt(() =>
    runtime.call(isParsed ? runtime.getAttribute(type, "fromisoformat") : type, [value]),
  );
  return made instanceof PyError ? value : made;
}

function convertGeneric(runtime: Runtime, value: Value, type: GenericAlias): Value {
  const origin = libraryName(type);
  const [first = null, second = null] = type.args;
  if (origin === "typing.Literal") return value;
  if (origin === "typing.Annotated") return convert(runtime, value, first);
  if (origin === "typing.Union") {
    const own = runtime.typeOf(value);
    if (type.args.includes(own)) return value;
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

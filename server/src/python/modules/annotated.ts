/** What pydantic does to a value beyond converting it: functions in `Annotated`, secrets and a model's options. */
import { PyDict, PyList } from "../containers";
import { type Members, nativeClass } from "../library";
import type { Runtime } from "../runtime";
import { callMethod } from "../stdlib/support";
import { type ClassValue, Instance, libraryName, type Value } from "../values";
import { configOf } from "./pydantic";
import { type Mode, wrapped } from "./validators";

const MODES: Readonly<Record<string, Mode>> = {
  BeforeValidator: "before",
  AfterValidator: "after",
  PlainValidator: "plain",
  WrapValidator: "wrap",
};

function modeOf(mark: Value): Mode | undefined {
  return mark instanceof Instance ? MODES[libraryName(mark.cls)?.replace("pydantic.", "") ?? ""] : undefined;
}

/** `Annotated[T, BeforeValidator(f), AfterValidator(g)]`. */
export function withMarks(
  runtime: Runtime,
  value: Value,
  marks: readonly Value[],
  convert: (value: Value) => Value,
): Value {
  let step = convert;
  for (const mark of marks) {
    const mode = modeOf(mark);
    const fn = mark instanceof Instance && mode && mark.call?.arg(0, "func");
    if (mode && fn) step = wrapped(step, mode, (...values) => runtime.call(fn, values));
  }
  return step(value);
}

export function preparesValue(mark: Value): boolean {
  return (modeOf(mark) ?? "after") !== "after";
}

const TEXT_OPTIONS = { strip_whitespace: "strip", to_lower: "lower", to_upper: "upper" };
const LEGACY_OPTIONS: Readonly<Record<string, string>> = {
  strip: "anystr_strip_whitespace",
  lower: "anystr_lower",
  upper: "anystr_upper",
};

/** Applies `use_enum_values` and the `str_*` options of a model's config. */
export function withOptions(runtime: Runtime, cls: ClassValue, value: Value): Value {
  const methods = Object.entries(TEXT_OPTIONS)
    .filter(
      ([option, method]) => (configOf(cls, `str_${option}`) ?? configOf(cls, LEGACY_OPTIONS[method] ?? "")) === true,
    )
    .map(([, method]) => method);
  const usesValues = configOf(cls, "use_enum_values") === true;
  const changed = (item: Value): Value => {
    runtime.spend(1);
    if (item instanceof PyList) return new PyList(item.items.map(changed)).doubting(item.doubt);
    if (item instanceof PyDict)
      return new PyDict(item.entries().map(([key, each]) => [changed(key), changed(each)])).doubting(item.doubt);
    if (typeof item === "string") return methods.reduce<Value>((text, name) => callMethod(runtime, text, name), item);
    const isMember = usesValues && item instanceof Instance && item.cls.inherits("enum.Enum");
    return isMember ? runtime.getAttribute(item, "value") : item;
  };
  return usesValues || methods.length > 0 ? changed(value) : value;
}

export function annotatedMembers(): Members {
  const holders = [...Object.keys(MODES), "AliasChoices"].map((name) => [
    name,
    nativeClass(`pydantic.${name}`, Instance, { methods: { __init__: () => null } }),
  ]);
  return {
    ...Object.fromEntries(holders),
    SecretStr: nativeClass("pydantic.SecretStr", Instance, {
      methods: {
        __init__: () => null,
        __str__: (self) => (self.call?.arg(0) === "" ? "" : "**********"),
        get_secret_value: (self) => self.call?.arg(0, "secret_value") ?? null,
      },
    }),
  };
}

export function aliasGenerators(): Members {
  const toPascal = (text: string): string =>
    text
      .replace(/[a-z]+/gi, (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase())
      .replace(/([\dA-Za-z])_(?=[\dA-Z])/g, "$1");
  return {
    to_pascal: (call) => toPascal(call.text(0, "snake")),
    to_camel(call) {
      const text = call.text(0, "snake");
      if (/^[a-z][A-Za-z\d]*$/.test(text) && !/\d[a-z]/.test(text)) return text;
      return toPascal(text).replace(/^_*[A-Z]/, (start) => start.toLowerCase());
    },
  };
}

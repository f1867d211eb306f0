/** pydantic's `BaseSettings`, whose fields come from the environment. A `.env` file is never read. */
import { typeClass } from "../builtins/types";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { parseJson } from "../stdlib/json";
import { type ClassValue, Instance, type Value } from "../values";
import { noteDefault, unsetVariable } from "./environ";
import { type Field, outerName } from "./fields";
import { aliasesOf, baseModel, configOf, initializeModel } from "./pydantic";

const COLLECTION = /^(list|dict|set|tuple|sequence|mapping)$/i;

function fromEnvironment(runtime: Runtime, cls: ClassValue, field: Field): Value | undefined {
  const prefix = configOf(cls, "env_prefix");
  const legacy = field.options?.kwargs.get("env");
  const aliases = typeof legacy === "string" ? [legacy] : aliasesOf(runtime, cls, field);
  const written = aliases.length > 0 ? aliases : [(typeof prefix === "string" ? prefix : "") + field.name];
  const names = written.map((each) => (configOf(cls, "case_sensitive") === true ? each : each.toUpperCase()));
  const name = names.find((each) => runtime.variable(each) !== undefined) ?? names[0] ?? field.name;
  const value = runtime.variable(name);
  noteDefault(runtime, name, field.default);
  if (typeof value === "string" && COLLECTION.test(outerName(field.declaration) ?? ""))
    return parseJson(runtime, value);
  return value === undefined && field.default === undefined && !field.factory ? unsetVariable(runtime, name) : value;
}

export const pydanticSettings = once((): Members => ({
  SettingsConfigDict: typeClass("dict"),
  BaseSettings: nativeClass("pydantic_settings.BaseSettings", Instance, {
    bases: [baseModel()],
    methods: {
      __init__: (self, call) => initializeModel(self, call, (field) => fromEnvironment(call.runtime, self.cls, field)),
    },
  }),
}));

/** pydantic's `BaseSettings`, whose fields come from the environment. A `.env` file is never read. */
import { typeClass } from "../builtins/types";
import { type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { parseJson } from "../stdlib/json";
import { type ClassValue, Instance, type Value } from "../values";
import { noteDefault, unsetVariable } from "./environ";
import { type Field, outerName } from "./fields";
import { aliasOf, baseModel, configOf, initializeModel } from "./pydantic";

const COLLECTION = /^(list|dict|set|tuple|sequence|mapping)$/i;

function fromEnvironment(runtime: Runtime, cls: ClassValue, field: Field): Value | undefined {
  const prefix = configOf(cls, "env_prefix");
  const legacy = field.options?.kwargs.get("env");
  const written =
    (typeof legacy === "string" ? legacy : aliasOf(field)) ?? (typeof prefix === "string" ? prefix : "") + field.name;
  const name = configOf(cls, "case_sensitive") === true ? written : written.toUpperCase();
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

/** pydantic's models: defaults, aliases, the usual conversions, and validators. Wrong types are not rejected. */
import { hashOf } from "../builtins/functions";
import { typeClass } from "../builtins/types";
import { asDict } from "../builtins/dict";
import { Call } from "../call";
import { PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { hashText } from "../hashing";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../library";
import type { Runtime } from "../runtime";
import { ClassValue, Instance, type Native, NativeFunction, type Value } from "../values";
import { coerce } from "./coercion";
import { defaultOf, type Field, FieldOptions, fieldsOf, fieldsRepr, valuesOf } from "./fields";
import { missing, simpleNamespace } from "./inspect";
import { declareValidator, validateField, validateInput, validateModel } from "./validators";

function modelFields(cls: ClassValue): Field[] {
  return fieldsOf(cls).filter(({ name }) => !name.startsWith("_") && name !== "model_config");
}

function fieldNames(cls: ClassValue): string[] {
  return modelFields(cls).map((field) => field.name);
}

/** A setting from `model_config`, from an inner `Config` class, or from the class's keywords. */
export function configOf(cls: ClassValue, name: string): Value | undefined {
  for (const each of cls.mro) {
    const config = each.attributes.get("model_config") ?? each.attributes.get("Config");
    const value =
      config instanceof PyDict ? config.get(name) : config instanceof ClassValue ? config.lookup(name) : undefined;
    if (value !== undefined) return value;
    if (each.keywords.has(name)) return each.keywords.get(name);
  }
  return undefined;
}

export function aliasOf({ options }: Field): string | undefined {
  const alias = options?.kwargs.get("validation_alias") ?? options?.kwargs.get("alias");
  return typeof alias === "string" ? alias : undefined;
}

/** Each object gets its own copy of a mutable default. */
function freshDefault(runtime: Runtime, field: Field): Value | undefined {
  const value = defaultOf(runtime, field);
  const isMutable = value instanceof PyList || value instanceof PyDict || (value instanceof PySet && !value.frozen);
  return isMutable && field.factory === undefined ? runtime.call(runtime.getAttribute(value, "copy")) : value;
}

/** `supply` is asked for each field that the call leaves out. */
export function initializeModel(self: Instance, call: Call, supply?: (field: Field) => Value | undefined): null {
  const { runtime } = call;
  const { cls } = self;
  const data = asDict(runOf(call), validateInput(runtime, cls, new PyDict(call.kwargs).doubting(call.doubt)));
  const fields = modelFields(cls);
  for (const field of fieldsOf(cls)) {
    const { name } = field;
    let value = data.get(aliasOf(field) ?? name);
    if (value === undefined) value = data.get(name);
    if (value === undefined && fields.includes(field)) value = data.doubt?.derive() ?? supply?.(field);
    const isGiven = value !== undefined;
    if (value === undefined) value = freshDefault(runtime, field);
    if (value === undefined && fields.includes(field)) value = runtime.unknown(`${cls.name}.${name} is given no value`);
    if (value === undefined) continue;
    self.attributes.set(
      name,
      validateField(runtime, self, field, value, isGiven, (raw) => coerce(runtime, raw, field.declaration)),
    );
  }
  if (configOf(cls, "extra") === "allow") {
    for (const [name, value] of data.entries())
      if (typeof name === "string" && !self.attributes.has(name)) self.attributes.set(name, value);
  }
  if (cls.lookup("model_post_init")) runtime.call(runtime.getAttribute(self, "model_post_init"), [null]);
  validateModel(runtime, self);
  return null;
}

/** `Model.model_validate(data)`. */
export function modelFrom(runtime: Runtime, cls: ClassValue, data: Value): Value {
  if (!(data instanceof PyDict)) return data;
  const kwargs = new Map<string, Value>();
  for (const [key, value] of data.entries()) if (typeof key === "string") kwargs.set(key, value);
  const call = new Call(runtime, runtime.span, [], kwargs, [], data.spans);
  call.doubt = data.doubt;
  return runtime.invoke(cls, call);
}

function dump(call: Call, value: Value, isTop: boolean): Value {
  const { runtime, kwargs } = call;
  runtime.spend(1);
  const inner = (item: Value): Value => dump(call, item, false);
  if (value instanceof Sequence)
    return new (value instanceof PyList ? PyList : PyTuple)(value.items.map(inner)).doubting(value.doubt);
  if (value instanceof PyDict)
    return new PyDict(value.entries().map(([key, item]) => [key, inner(item)])).doubting(value.doubt);
  if (!(value instanceof Instance)) return value;
  if (value.cls.inherits("enum.Enum") && kwargs.get("mode") === "json") return runtime.getAttribute(value, "value");
  if (!value.cls.inherits(baseModel())) return value;
  const listed = (option: string, name: string): Value | undefined => {
    const names = isTop ? kwargs.get(option) : undefined;
    return names ? runtime.compare("in", name, names) : undefined;
  };
  const dict = new PyDict();
  for (const field of modelFields(value.cls)) {
    const item = runtime.getAttribute(value, field.name);
    const isUnset = ![field.name, aliasOf(field)].some((name) => name && value.call?.kwargs.has(name));
    if (listed("exclude", field.name) === true || listed("include", field.name) === false) continue;
    if ((item === null && kwargs.get("exclude_none") === true) || (isUnset && kwargs.get("exclude_unset") === true))
      continue;
    if (
      kwargs.get("exclude_defaults") === true &&
      field.default !== undefined &&
      runtime.equals(item, field.default) === true
    )
      continue;
    dict.set((kwargs.get("by_alias") === true && aliasOf(field)) || field.name, inner(item));
  }
  return dict;
}

function copy(self: Instance, call: Call): Value {
  const twin = new Instance(self.cls, self.call);
  for (const [name, value] of self.attributes) twin.attributes.set(name, value);
  const update = asDict(runOf(call), call.kwargs.get("update") ?? new PyDict());
  if (update.doubt) return update.doubt.derive();
  for (const [name, value] of update.entries()) twin.attributes.set(call.runtime.text(name), value);
  return twin;
}

function describeFields(cls: ClassValue): PyDict {
  const describe = (field: Field): Value =>
    simpleNamespace({
      annotation: field.declaration.scope.annotation(field.declaration.annotation),
      default: field.default === undefined ? missing() : field.default,
      default_factory: field.factory ?? null,
      alias: aliasOf(field) ?? null,
      description: field.options?.kwargs.get("description") ?? null,
      is_required: new NativeFunction("FieldInfo.is_required", () => field.default === undefined && !field.factory),
    });
  return new PyDict(modelFields(cls).map((field) => [field.name, describe(field)]));
}

/** `pydantic.BaseModel`. A library's classes that are models name it among their bases. */
export const baseModel = once((): ClassValue => {
  const values = (self: Instance, { runtime }: Call): PyTuple =>
    new PyTuple(valuesOf(runtime, self, fieldNames(self.cls)));
  const validate = (cls: ClassValue, call: Call): Value => modelFrom(call.runtime, cls, call.arg(0, "obj"));
  const fieldsProperty = new Instance(
    nativeClass("pydantic.model_fields", Instance, {
      methods: {
        __get__: (_self, call) => describeFields(call.args.find((each) => each instanceof ClassValue) ?? baseModel()),
      },
    }),
    undefined,
  );
  return nativeClass("pydantic.BaseModel", Instance, {
    methods: {
      __init__: (self, call) => initializeModel(self, call),
      __repr__: (self, call) => fieldsRepr(call.runtime, self, fieldNames(self.cls)),
      __hash__: (self, call) => hashOf(call, self.cls.name + hashText(values(self, call))),
      __iter__: (self, { runtime }) =>
        new PyList(fieldNames(self.cls).map((name) => new PyTuple([name, runtime.getAttribute(self, name)]))),
      __eq__(self, call) {
        const other = call.arg(0);
        return other instanceof Instance && other.cls === self.cls
          ? call.runtime.equals(values(self, call), values(other, call))
          : NOT_IMPLEMENTED;
      },
      __str__: (self, call) => call.runtime.unknown(`the text of a ${self.cls.name} is not modelled`),
      model_dump: (self, call) => dump(call, self, true),
      dict: (self, call) => dump(call, self, true),
      model_copy: copy,
      copy,
    },
    classMethods: {
      model_validate: validate,
      parse_obj: validate,
      model_construct: (cls, call) => call.runtime.invoke(cls, call),
      model_rebuild: () => null,
    },
    statics: { model_fields: fieldsProperty, __fields__: fieldsProperty },
  });
});

export function pydantic(): Members {
  const bare: Native = (call) =>
    call.args.length > 0 ? call.arg(0) : new NativeFunction("pydantic.decorator", (applied) => applied.arg(0));
  return {
    BaseModel: baseModel(),
    ConfigDict: typeClass("dict"),
    Field: (call) => new FieldOptions(call),
    PrivateAttr: (call) => new FieldOptions(call),
    computed_field: bare,
    validate_call: bare,
    field_validator: (call) => declareValidator("field", call),
    validator: (call) => declareValidator("legacyField", call),
    model_validator: (call) => declareValidator("model", call),
    root_validator: (call) => declareValidator("legacyModel", call),
  };
}

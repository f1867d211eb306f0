/** pydantic's models: defaults, aliases, the usual conversions, and validators. Wrong types are not rejected. */
import { hashOf } from "../builtins/functions";
import { typeClass } from "../builtins/types";
import { asDict } from "../builtins/dict";
import { Call } from "../call";
import { PyDict, PyList, PySet, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { hashText } from "../hashing";
import { PyObject } from "../heap";
import { missingAttribute } from "../interpreter/attributes";
import { runOf } from "../interpreter/run";
import { type Members, nativeClass, NOT_IMPLEMENTED, once } from "../library";
import type { Runtime } from "../runtime";
import { ClassValue, FunctionValue, Instance, type Native, NativeFunction, type Value } from "../values";
import { jsonArgument } from "./adapters";
import { annotatedMembers, withOptions } from "./annotated";
import { coerce } from "./coercion";
import { defaultOf, type Field, FieldOptions, fieldsOf, fieldsRepr, valuesOf } from "./fields";
import { missing, simpleNamespace } from "./inspect";
import { declareValidator, validateField, validateModel } from "./validators";

export function modelFields(cls: ClassValue): Field[] {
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

/** The names other than its own under which a model takes a field, the preferred one first. */
export function aliasesOf(runtime: Runtime, cls: ClassValue, { options, name }: Field): string[] {
  const generator = configOf(cls, "alias_generator");
  const alias =
    options?.kwargs.get("validation_alias") ??
    options?.kwargs.get("alias") ??
    (generator ? runtime.call(generator, [name]) : null);
  const choices = alias instanceof Instance && alias.cls.name === "AliasChoices" ? (alias.call?.args ?? []) : [alias];
  return choices.filter((each) => typeof each === "string");
}

/** What the data says of a field. */
export function valueIn(runtime: Runtime, cls: ClassValue, field: Field, data: PyDict): Value | undefined {
  return [...aliasesOf(runtime, cls, field), field.name]
    .map((name) => data.get(name))
    .find((each) => each !== undefined);
}

/** Each object gets its own copy of a mutable default. */
function freshDefault(runtime: Runtime, field: Field): Value | undefined {
  const value = defaultOf(runtime, field);
  const isMutable = value instanceof PyList || value instanceof PyDict || (value instanceof PySet && !value.frozen);
  return isMutable && field.factory === undefined ? runtime.call(runtime.getAttribute(value, "copy")) : value;
}

/** `supply` is asked for each field that the call leaves out. */
export function initializeModel(self: Instance, call: Call, supply?: (field: Field) => Value | undefined): null {
  const given = new PyDict(call.kwargs).doubting(call.doubt);
  validateModel(call.runtime, self, given, (data) => setFields(call.runtime, self, asDict(runOf(call), data), supply));
  return null;
}

function setFields(runtime: Runtime, self: Instance, data: PyDict, supply?: (field: Field) => Value | undefined): void {
  const { cls } = self;
  const fields = modelFields(cls);
  for (const field of fieldsOf(cls)) {
    const { name } = field;
    let value = valueIn(runtime, cls, field, data);
    if (value === undefined && fields.includes(field)) value = data.doubt?.derive() ?? supply?.(field);
    const isGiven = value !== undefined;
    if (value === undefined) value = freshDefault(runtime, field);
    if (value === undefined && fields.includes(field)) value = runtime.unknown(`${cls.name}.${name} is given no value`);
    if (value === undefined) continue;
    self.attributes.set(
      name,
      validateField(runtime, self, field, value, isGiven, (raw) =>
        withOptions(runtime, cls, coerce(runtime, raw, field.declaration)),
      ),
    );
  }
  if (configOf(cls, "extra") === "allow") {
    for (const [name, value] of data.entries())
      if (typeof name === "string" && !self.attributes.has(name)) self.attributes.set(name, value);
  }
  if (cls.lookup("model_post_init")) runtime.call(runtime.getAttribute(self, "model_post_init"), [null]);
}

/** `Model.model_validate(data)`. */
export function modelFrom(runtime: Runtime, cls: ClassValue, data: Value): Value {
  if (cls.inherits("pydantic.RootModel") && !(data instanceof Instance)) return runtime.call(cls, [data]);
  if (!(data instanceof PyDict)) return data;
  const kwargs = new Map<string, Value>();
  for (const [key, value] of data.entries()) if (typeof key === "string") kwargs.set(key, value);
  const call = new Call(runtime, runtime.span, [], kwargs, [], data.spans);
  call.doubt = data.doubt;
  return runtime.invoke(cls, call);
}

/** The properties that are dumped along with a model's fields. */
const computedFields = new WeakSet<PyObject>();

function computedField({ runtime }: Call, given: Value): Value {
  const builtin = (): Value => runtime.importMember("builtins", "property");
  const property = given instanceof FunctionValue ? runtime.call(builtin(), [given]) : given;
  if (property instanceof PyObject) computedFields.add(property);
  return property;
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
  if (value.cls.inherits("pydantic.RootModel")) return inner(runtime.getAttribute(value, "root"));
  const listed = (option: string, name: string): Value | undefined => {
    const names = isTop ? kwargs.get(option) : undefined;
    return names ? runtime.compare("in", name, names) : undefined;
  };
  const dict = new PyDict();
  for (const field of modelFields(value.cls)) {
    const item = runtime.getAttribute(value, field.name);
    const aliases = aliasesOf(runtime, value.cls, field);
    const isUnset = ![field.name, ...aliases].some((name) => value.call?.kwargs.has(name));
    if (listed("exclude", field.name) === true || listed("include", field.name) === false) continue;
    if ((item === null && kwargs.get("exclude_none") === true) || (isUnset && kwargs.get("exclude_unset") === true))
      continue;
    if (
      kwargs.get("exclude_defaults") === true &&
      field.default !== undefined &&
      runtime.equals(item, field.default) === true
    )
      continue;
    dict.set((kwargs.get("by_alias") === true && aliases[0]) || field.name, inner(item));
  }
  for (const [name, attribute] of value.cls.mro.toReversed().flatMap((each) => [...each.attributes])) {
    const isListed = listed("exclude", name) !== true && listed("include", name) !== false;
    if (isListed && attribute instanceof PyObject && computedFields.has(attribute))
      dict.set(name, inner(runtime.getAttribute(value, name)));
  }
  return dict;
}

/** Runs no `__init__`, validator or conversion. */
function construct(cls: ClassValue, call: Call): Value {
  const { runtime } = call;
  const model = new Instance(cls, call);
  const data = new PyDict(call.kwargs);
  for (const field of fieldsOf(cls)) {
    let value = valueIn(runtime, cls, field, data);
    if (value === undefined) value = call.doubt?.derive() ?? freshDefault(runtime, field);
    if (value !== undefined) model.attributes.set(field.name, value);
  }
  return model;
}

function copy(self: Instance, call: Call): Value {
  const twin = new Instance(self.cls, self.call);
  for (const [name, value] of self.attributes) twin.attributes.set(name, value);
  const update = asDict(runOf(call), call.kwargs.get("update") ?? new PyDict());
  if (update.doubt) return update.doubt.derive();
  for (const [name, value] of update.entries()) twin.attributes.set(call.runtime.text(name), value);
  return twin;
}

function describeFields(runtime: Runtime, cls: ClassValue): PyDict {
  const describe = (field: Field): Value =>
    simpleNamespace({
      annotation: field.declaration.scope.annotation(field.declaration.annotation),
      default: field.default === undefined ? missing() : field.default,
      default_factory: field.factory ?? null,
      alias: aliasesOf(runtime, cls, field)[0] ?? null,
      description: field.options?.kwargs.get("description") ?? null,
      is_required: new NativeFunction("FieldInfo.is_required", () => field.default === undefined && !field.factory),
    });
  return new PyDict(modelFields(cls).map((field) => [field.name, describe(field)]));
}

const OWN_NAME = /^(_|model_|parse_|schema|json$|validate$|from_orm$|update_forward_refs$)/;

/** A model that inherits from pydantic alone has nothing but its fields and pydantic's own names. */
function absentAttribute(self: Instance, call: Call): Value {
  const { cls } = self;
  const name = call.text(0);
  const isClosed =
    !fieldNames(cls).includes(name) &&
    cls.unknownBases.length + cls.unknownDecorators.length === 0 &&
    cls.mro.every((each) => !each.isPartlyModelled || each.qualifiedName.startsWith("pydantic")) &&
    configOf(cls, "extra") !== "allow";
  const unknown = isClosed && !OWN_NAME.test(name) ? undefined : missingAttribute(runOf(call), self, name);
  if (unknown === undefined) throw pyError("AttributeError", `'${cls.name}' object has no attribute '${name}'`);
  return unknown;
}

/** `pydantic.BaseModel`. A library's classes that are models name it among their bases. */
export const baseModel = once((): ClassValue => {
  const values = (self: Instance, { runtime }: Call): PyTuple =>
    new PyTuple(valuesOf(runtime, self, fieldNames(self.cls)));
  const validate = (cls: ClassValue, call: Call): Value => modelFrom(call.runtime, cls, call.arg(0, "obj"));
  const validateJson = (cls: ClassValue, call: Call): Value =>
    modelFrom(call.runtime, cls, jsonArgument(call, "json_data"));
  const fieldsProperty = new Instance(
    nativeClass("pydantic.model_fields", Instance, {
      methods: {
        __get__: (_self, call) =>
          describeFields(call.runtime, call.args.find((each) => each instanceof ClassValue) ?? baseModel()),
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
      __getattr__: absentAttribute,
      model_dump: (self, call) => dump(call, self, true),
      dict: (self, call) => dump(call, self, true),
      model_copy: copy,
      copy,
    },
    classMethods: {
      model_validate: validate,
      parse_obj: validate,
      model_validate_json: validateJson,
      parse_raw: validateJson,
      model_construct: construct,
      construct,
      model_rebuild: () => null,
    },
    statics: { model_fields: fieldsProperty, __fields__: fieldsProperty },
  });
});

export function pydantic(): Members {
  const decorator =
    (apply: Native): Native =>
    (call) =>
      call.args.length > 0 ? apply(call) : new NativeFunction("pydantic.decorator", apply);
  return {
    ...annotatedMembers(),
    BaseModel: baseModel(),
    ConfigDict: typeClass("dict"),
    Field: (call) => new FieldOptions(call),
    PrivateAttr: (call) => new FieldOptions(call),
    computed_field: decorator((call) => computedField(call, call.arg(0))),
    validate_call: decorator((call) => call.arg(0)),
    field_validator: (call) => declareValidator("field", call),
    validator: (call) => declareValidator("legacyField", call),
    model_validator: (call) => declareValidator("model", call),
    root_validator: (call) => declareValidator("legacyModel", call),
  };
}

/** `dataclasses`. */
import { hashOf } from "../builtins/functions";
import { Call } from "../call";
import { PyDict, PyList, PyTuple, Sequence } from "../containers";
import { pyError } from "../errors";
import { hashText } from "../hashing";
import { type Members, NOT_IMPLEMENTED } from "../library";
import type { Runtime } from "../runtime";
import { ClassValue, Instance, NativeFunction, NativeMethod, type Value } from "../values";
import { coerce } from "./coercion";
import { defaultOf, type Field, FieldOptions, fieldsRepr, outerName, ownFields, valuesOf } from "./fields";
import { missing, simpleNamespace } from "./inspect";

interface DataField extends Field {
  readonly isKeywordOnly: boolean;
  /** An `InitVar`, which is passed to `__post_init__` and not stored. */
  readonly isInitOnly: boolean;
}

const ORDERINGS = { __lt__: "<", __le__: "<=", __gt__: ">", __ge__: ">=" } as const;

const declared = new WeakMap<ClassValue, readonly DataField[]>();

function dataFields(target: Value): readonly DataField[] | undefined {
  const cls = target instanceof Instance ? target.cls : target;
  const nearest = cls instanceof ClassValue ? cls.mro.find((each) => declared.has(each)) : undefined;
  return nearest && declared.get(nearest);
}

function requireFields(call: Call): readonly DataField[] {
  const fields = dataFields(call.arg(0));
  if (!fields) throw call.unknown ?? pyError("TypeError", "must be called with a dataclass type or instance");
  return fields.filter((field) => !field.isInitOnly);
}

function allows(field: Field, option: string): boolean {
  return field.options?.kwargs.get(option) !== false;
}

function collect(cls: ClassValue, options: ReadonlyMap<string, Value>): DataField[] {
  const fields = new Map<string, DataField>();
  for (const base of cls.mro.toReversed()) for (const field of declared.get(base) ?? []) fields.set(field.name, field);
  let keywordsFromHere = options.get("kw_only") === true;
  for (const field of ownFields(cls)) {
    const kind = outerName(field.declaration);
    keywordsFromHere ||= kind === "KW_ONLY";
    if (kind === "KW_ONLY") continue;
    const isKeywordOnly = (field.options?.kwargs.get("kw_only") ?? keywordsFromHere) === true;
    const given = field.default === undefined && !field.options ? cls.lookup(field.name) : field.default;
    fields.set(field.name, { ...field, default: given, isKeywordOnly, isInitOnly: kind === "InitVar" });
    if (field.default === undefined) cls.attributes.delete(field.name);
    else cls.attributes.set(field.name, field.default);
  }
  return [...fields.values()];
}

/** pydantic's dataclasses, which convert their fields as its models do. */
const converting = new WeakSet<ClassValue>();

function initialize(self: Instance, fields: readonly DataField[], call: Call): null {
  const { runtime } = call;
  const accepted = fields.filter((field) => allows(field, "init"));
  const positional = accepted.filter((field) => !field.isKeywordOnly).map((field) => field.name);
  const stray = [...call.kwargs.keys()].find((name) => !accepted.some((field) => field.name === name));
  if (stray) throw pyError("TypeError", `${self.cls.name}() got an unexpected keyword argument '${stray}'`);
  if (call.args.length > positional.length)
    throw pyError("TypeError", `${self.cls.name}() got too many positional arguments`);
  const args = call.bind(...positional);
  const initOnly: Value[] = [];
  for (const field of fields) {
    let value = args.get(field.name);
    if (value === undefined)
      value = call.doubt && allows(field, "init") ? call.doubt.derive() : defaultOf(runtime, field);
    if (value === undefined && allows(field, "init")) {
      throw pyError("TypeError", `${self.cls.name}() missing required argument: '${field.name}'`);
    }
    if (value !== undefined && self.cls.mro.some((cls) => converting.has(cls)))
      value = coerce(runtime, value, field.declaration);
    if (field.isInitOnly) initOnly.push(value ?? null);
    else if (value !== undefined) self.write(self.attributes, field.name, value);
  }
  if (self.cls.lookup("__post_init__")) runtime.call(runtime.getAttribute(self, "__post_init__"), initOnly);
  return null;
}

function makeDataclass(cls: Value, options: ReadonlyMap<string, Value>): Value {
  if (!(cls instanceof ClassValue) || !cls.owner) return cls;
  const fields = collect(cls, options);
  declared.set(cls, fields);
  const named = (option: string): string[] =>
    fields.filter((field) => !field.isInitOnly && allows(field, option)).map((field) => field.name);
  const key = (self: Instance, { runtime }: Call): PyTuple => new PyTuple(valuesOf(runtime, self, named("compare")));
  const add = (name: string, method: (self: Instance, call: Call) => Value): void => {
    const run = (self: Value, call: Call): Value => (self instanceof Instance ? method(self, call) : NOT_IMPLEMENTED);
    if (!cls.attributes.get(name)) cls.attributes.set(name, new NativeMethod(`${cls.name}.${name}`, run, "method"));
  };
  const addComparison = (name: string, operator: "==" | "<" | "<=" | ">" | ">="): void =>
    add(name, (self, call) => {
      const other = call.arg(0);
      const isAlike = other instanceof Instance && other.cls === self.cls;
      return isAlike ? call.runtime.compare(operator, key(self, call), key(other, call)) : NOT_IMPLEMENTED;
    });
  const isFrozen = options.get("frozen") === true;
  if (options.get("init") !== false) add("__init__", (self, call) => initialize(self, fields, call));
  if (options.get("repr") !== false) add("__repr__", (self, call) => fieldsRepr(call.runtime, self, named("repr")));
  if (options.get("order") === true)
    for (const [name, operator] of Object.entries(ORDERINGS)) addComparison(name, operator);
  if (options.get("eq") !== false) {
    addComparison("__eq__", "==");
    if (isFrozen || options.get("unsafe_hash") === true)
      add("__hash__", (self, call) => hashOf(call, cls.name + hashText(key(self, call))));
    else if (!cls.attributes.has("__hash__")) cls.attributes.set("__hash__", null);
  }
  if (isFrozen) {
    add("__setattr__", (_self, call) => {
      throw pyError("AttributeError", `cannot assign to field '${call.text(0)}'`);
    });
  }
  cls.attributes.set(
    "__match_args__",
    new PyTuple(fields.filter((field) => !field.isKeywordOnly).map((field) => field.name)),
  );
  cls.attributes.set("__dataclass_fields__", new PyDict(fields.map((field) => [field.name, describe(field)])));
  return cls;
}

function describe({ name, default: given, factory, options }: Field): Value {
  return simpleNamespace({
    name,
    default: given === undefined ? missing() : given,
    default_factory: factory ?? missing(),
    metadata: options?.kwargs.get("metadata") ?? new PyDict(),
    init: options?.kwargs.get("init") ?? true,
  });
}

/** Copies nested dataclasses and collections, turning each dataclass into what `shape` makes of its fields. */
function flatten(runtime: Runtime, value: Value, shape: (entries: [string, Value][]) => Value): Value {
  runtime.spend(1);
  const inner = (item: Value): Value => flatten(runtime, item, shape);
  if (value instanceof Sequence)
    return new (value instanceof PyList ? PyList : PyTuple)(value.items.map(inner)).doubting(value.doubt);
  if (value instanceof PyDict)
    return new PyDict(value.entries().map(([key, item]) => [key, inner(item)])).doubting(value.doubt);
  const fields = value instanceof Instance ? dataFields(value)?.filter((field) => !field.isInitOnly) : undefined;
  return fields ? shape(fields.map(({ name }) => [name, inner(runtime.getAttribute(value, name))])) : value;
}

function replace(call: Call): Value {
  const { runtime } = call;
  const original = call.arg(0);
  const kept = requireFields(call).filter((field) => allows(field, "init"));
  const kwargs = new Map([
    ...kept.map(({ name }): [string, Value] => [name, runtime.getAttribute(original, name)]),
    ...call.kwargs,
  ]);
  return runtime.invoke(runtime.typeOf(original), new Call(runtime, call.span, [], kwargs, [], call.kwargSpans));
}

export function isDataclass(cls: ClassValue): boolean {
  return dataFields(cls) !== undefined;
}

export function dataclasses(converts = false): Members {
  const make = (cls: Value, { kwargs }: Call): Value => {
    if (converts && cls instanceof ClassValue) converting.add(cls);
    return makeDataclass(cls, kwargs);
  };
  return {
    dataclass: (call) =>
      call.args.length > 0
        ? make(call.arg(0), call)
        : new NativeFunction("dataclasses.dataclass", (applied) => make(applied.arg(0), call)),
    field: (call) => new FieldOptions(call),
    fields: (call) => new PyTuple(requireFields(call).map(describe)),
    asdict: (call) => flatten(call.runtime, call.arg(0), (entries) => new PyDict(entries)),
    astuple: (call) => flatten(call.runtime, call.arg(0), (entries) => new PyTuple(entries.map(([, value]) => value))),
    is_dataclass: (call) => call.unknown?.derive() ?? dataFields(call.arg(0)) !== undefined,
    replace,
    MISSING: missing(),
  };
}

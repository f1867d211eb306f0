/** `collections.namedtuple` and `typing.NamedTuple`. */
import { typeClass } from "../builtins/types";
import type { Call } from "../call";
import { PyDict, PyTuple } from "../containers";
import { pyError } from "../errors";
import { deriveClass } from "../interpreter/classes";
import { type Run, runOf } from "../interpreter/run";
import { nativeClass, once } from "../library";
import { type ClassValue, Instance, NativeMethod, type Value } from "../values";
import { fieldsRepr, ownFields, valuesOf } from "./fields";

function namesOf(cls: ClassValue): string[] {
  const fields = cls.lookup("_fields");
  return fields instanceof PyTuple ? fields.items.map(String) : [];
}

function make(cls: ClassValue, call: Call, items: Value[]): Instance {
  const instance = new Instance(cls, call);
  instance.native = new PyTuple(items);
  return instance;
}

function build(call: Call, cls: ClassValue): Value {
  const names = namesOf(cls);
  const defaults = cls.lookup("_field_defaults");
  if (call.args.length > names.length || [...call.kwargs.keys()].some((name) => !names.includes(name))) {
    throw pyError("TypeError", `${cls.name}() got an unexpected argument`);
  }
  const items = names.map((name, index) => {
    const fallback = call.doubt || !(defaults instanceof PyDict) ? undefined : defaults.get(name);
    return call.optional(index, name) === undefined && fallback !== undefined ? fallback : call.arg(index, name);
  });
  return make(cls, call, items);
}

function addFields(cls: ClassValue, names: readonly string[], defaults: PyDict): ClassValue {
  cls.attributes.set("_fields", new PyTuple([...names]));
  cls.attributes.set("__match_args__", new PyTuple([...names]));
  cls.attributes.set("_field_defaults", defaults);
  names.forEach((name, index) => {
    const read = (self: Value): Value =>
      self instanceof Instance && self.native instanceof PyTuple ? (self.native.items[index] ?? null) : null;
    cls.attributes.set(name, new NativeMethod(`${cls.name}.${name}`, read, "property"));
  });
  return cls;
}

export function namedTupleClass(
  run: Run,
  name: string,
  names: readonly string[],
  defaults: readonly Value[] = [],
): ClassValue {
  const cls = deriveClass(run, name, run.callerModule.name, [namedTupleBase()]);
  const optional = names.slice(names.length - defaults.length);
  return addFields(cls, names, new PyDict(optional.map((field, index) => [field, defaults[index] ?? null])));
}

export const namedTupleBase = once((): ClassValue =>
  nativeClass("typing.NamedTuple", Instance, {
    bases: [typeClass("tuple")],
    complete: true,
    construct(call, cls) {
      if (cls !== namedTupleBase()) return build(call, cls);
      const { runtime } = call;
      return namedTupleClass(
        runOf(call),
        call.text(0),
        runtime.list(call.arg(1)).map((pair) => runtime.text(runtime.getItem(pair, 0))),
      );
    },
    subclassed(cls) {
      if (!cls.bases.includes(namedTupleBase())) return;
      const fields = ownFields(cls);
      const defaults = new PyDict();
      for (const field of fields) if (field.default !== undefined) defaults.set(field.name, field.default);
      addFields(
        cls,
        fields.map((field) => field.name),
        defaults,
      );
    },
    classMethods: { _make: (cls, call) => make(cls, call, call.runtime.list(call.arg(0))) },
    methods: {
      __repr__: (self, call) => fieldsRepr(call.runtime, self, namesOf(self.cls)),
      _asdict: (self, { runtime }) =>
        new PyDict(namesOf(self.cls).map((name) => [name, runtime.getAttribute(self, name)])),
      _replace(self, call) {
        const names = namesOf(self.cls);
        const items = valuesOf(call.runtime, self, names);
        for (const [name, value] of call.kwargs) {
          if (!names.includes(name)) throw pyError("ValueError", `Got unexpected field names: ['${name}']`);
          items[names.indexOf(name)] = value;
        }
        return make(self.cls, call, items);
      },
    },
  }),
);

export function namedtuple(call: Call): Value {
  const { runtime } = call;
  const given = call.arg(1, "field_names");
  const names =
    typeof given === "string"
      ? given.split(/[\s,]+/).filter(Boolean)
      : runtime.list(given).map((name) => runtime.text(name));
  const defaults = call.kwargs.get("defaults");
  return namedTupleClass(runOf(call), call.text(0, "typename"), names, defaults ? runtime.list(defaults) : []);
}

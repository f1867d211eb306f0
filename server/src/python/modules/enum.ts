/** `enum`. */
import { formatValue } from "../builtins/format";
import { concatenate } from "../builtins/text";
import { typeClass } from "../builtins/types";
import { Call } from "../call";
import { PyDict, PyIterator, PyList, PyTuple } from "../containers";
import { pyError } from "../errors";
import { deriveClass, finishClass } from "../interpreter/classes";
import { runOf } from "../interpreter/run";
import { keyError } from "../builtins/exceptions";
import { type ClassSpec, type Members, nativeClass, once } from "../library";
import type { Runtime } from "../runtime";
import { ClassValue, FunctionValue, Instance, NativeObject, Unknown, type Value } from "../values";

const MIXIN_TYPES = ["str", "int", "float"];

/** By name, aliases included. */
function membersOf(cls: ClassValue): PyDict {
  const members = cls.attributes.get("__members__");
  return members instanceof PyDict ? members : new PyDict();
}

function distinctMembers(cls: ClassValue): Value[] {
  return [...new Set(membersOf(cls).values())];
}

function valueOf(member: Value): Value {
  return member instanceof Instance ? (member.attributes.get("_value_") ?? null) : member;
}

function nameOf(member: Instance): Value {
  return member.attributes.get("_name_") ?? null;
}

const autoClass = once(() => nativeClass("enum.auto", Instance));

function isMember(name: string, value: Value): boolean {
  const isDescriptor = (value instanceof Instance || value instanceof NativeObject) && value.cls.lookup("__get__");
  return !/^(_.+_|__.*)$/.test(name) && !(value instanceof FunctionValue) && !isDescriptor;
}

function automatic(runtime: Runtime, cls: ClassValue, name: string, earlier: readonly Value[]): Value {
  if (cls.lookup("_generate_next_value_")) {
    return runtime.call(runtime.getAttribute(cls, "_generate_next_value_"), [
      name,
      1,
      earlier.length,
      new PyList([...earlier]),
    ]);
  }
  if (cls.inherits("enum.StrEnum")) return name.toLowerCase();
  const highest = earlier.reduce<number>((most, each) => (typeof each === "number" ? Math.max(most, each) : most), 0);
  return cls.inherits("enum.Flag") ? 2 ** (32 - Math.clz32(highest)) : highest + 1;
}

function makeMember(runtime: Runtime, cls: ClassValue, name: Value, value: Value): Instance {
  const args = value instanceof PyTuple ? value.items : [value];
  const create = cls.lookup("__new__");
  const made = create instanceof FunctionValue ? runtime.call(create, [cls, ...args]) : undefined;
  const member = made instanceof Instance ? made : new Instance(cls, undefined);
  const mixin = MIXIN_TYPES.find((type) => cls.inherits(type));
  if (mixin && member.native === undefined) member.native = runtime.call(typeClass(mixin), [value]);
  if (!member.attributes.has("_value_")) member.attributes.set("_value_", member.native ?? value);
  member.attributes.set("_name_", name);
  const initialize = cls.lookup("__init__");
  if (initialize instanceof FunctionValue) runtime.call(initialize, [member, ...args]);
  return member;
}

function createMembers(cls: ClassValue, runtime: Runtime): void {
  const members = new PyDict();
  const values: Value[] = [];
  const byPlainValue = new Map<Value, Instance>();
  for (const [name, written] of [...cls.attributes]) {
    if (!isMember(name, written)) continue;
    const value =
      written instanceof Instance && written.cls === autoClass() ? automatic(runtime, cls, name, values) : written;
    values.push(value);
    const member = byPlainValue.get(value) ?? makeMember(runtime, cls, name, value);
    byPlainValue.set(value, member);
    members.set(name, member);
    cls.attributes.set(name, member);
  }
  // A member called `name` or `value` must not hide those of the others.
  for (const member of byPlainValue.values()) {
    if (members.get("name")) member.attributes.set("name", nameOf(member));
    if (members.get("value")) member.attributes.set("value", valueOf(member));
  }
  cls.attributes.set("__members__", members);
}

function byValue(cls: ClassValue, call: Call): Value {
  const { runtime } = call;
  if (membersOf(cls).size === 0 && call.args.length > 1) return functional(cls, call);
  const wanted = call.arg(0, "value");
  const members = distinctMembers(cls);
  const answers = members.map((member) => member === wanted || runtime.equals(valueOf(member), wanted));
  const found = members[answers.indexOf(true)];
  if (found !== undefined) return found;
  const doubt = answers.find((answer) => answer instanceof Unknown);
  if (doubt) return doubt.derive();
  if (cls.inherits("enum.Flag")) return makeMember(runtime, cls, null, wanted);
  const supplied = cls.lookup("_missing_") ? runtime.call(runtime.getAttribute(cls, "_missing_"), [wanted]) : null;
  if (supplied === null) throw pyError("ValueError", `${runtime.repr(wanted)} is not a valid ${cls.name}`);
  return supplied;
}

/** `Enum("Color", "RED GREEN")`. */
function functional(base: ClassValue, call: Call): ClassValue {
  const run = runOf(call);
  const mixin = call.kwargs.get("type");
  const cls = deriveClass(run, call.text(0), run.callerModule.name, mixin ? [mixin, base] : [base]);
  const given = call.arg(1);
  let entries: Value[] = typeof given === "string" ? given.split(/[\s,]+/).filter(Boolean) : run.list(given);
  if (given instanceof PyDict) entries = given.entries().map((entry) => new PyTuple(entry));
  for (const entry of entries) {
    const [name = null, value = null] =
      typeof entry === "string" ? [entry, new Instance(autoClass(), undefined)] : run.list(entry);
    cls.attributes.set(run.text(name), value);
  }
  return finishClass(run, cls);
}

const enumType = once((): ClassValue =>
  nativeClass("enum.EnumType", ClassValue, {
    bases: [typeClass("type")],
    complete: true,
    methods: {
      __call__: byValue,
      __iter__: (cls) => PyIterator.over(distinctMembers(cls)),
      __len__: (cls) => distinctMembers(cls).length,
      __bool__: () => true,
      __getitem__(cls, call) {
        const member = membersOf(cls).get(call.text(0));
        if (member === undefined) throw keyError(call.runtime, call.arg(0));
        return member;
      },
      __contains__(cls, call) {
        const members = distinctMembers(cls);
        return call.runtime.compare("in", call.arg(0), new PyList([...members, ...members.map(valueOf)]));
      },
    },
  }),
);

function enumClass(name: string, spec: ClassSpec<Instance>): ClassValue {
  const cls = nativeClass(`enum.${name}`, Instance, { complete: true, ...spec });
  cls.metaclass = enumType();
  return cls;
}

const enumBase = once((): ClassValue =>
  enumClass("Enum", {
    subclassed: createMembers,
    properties: { name: nameOf, value: valueOf },
    methods: {
      __str__: (self) => `${self.cls.name}.${nameOf(self)}`,
      __format__: (self, call) => formatValue(runOf(call), call.runtime.str(self), call.text(0)),
      __repr__: (self, { runtime }) =>
        concatenate(runtime, [`<${self.cls.name}.${nameOf(self)}: `, runtime.repr(valueOf(self)), ">"]),
    },
  }),
);

export function enumModule(): Members {
  const Enum = enumBase();
  const asValue: ClassSpec<Instance>["methods"] = {
    __str__: (self, call) => call.runtime.str(valueOf(self)),
    __format__: (self, call) => formatValue(runOf(call), valueOf(self), call.text(0)),
  };
  const combine =
    (operator: "|" | "&" | "^") =>
    (self: Instance, { runtime, span, args }: Call) =>
      byValue(self.cls, new Call(runtime, span, [runtime.binary(operator, valueOf(self), valueOf(args[0] ?? null))]));
  const Flag = enumClass("Flag", {
    bases: [Enum],
    methods: {
      __or__: combine("|"),
      __and__: combine("&"),
      __xor__: combine("^"),
      __bool__: (self) => valueOf(self) !== 0,
      __eq__: (self, call) => call.runtime.equals(valueOf(self), valueOf(call.arg(0))),
      __contains__: (self, call) =>
        call.runtime.binary("&", valueOf(self), valueOf(call.arg(0))) === valueOf(call.arg(0)),
    },
  });
  return {
    Enum,
    Flag,
    IntEnum: enumClass("IntEnum", { bases: [typeClass("int"), Enum], methods: asValue }),
    IntFlag: enumClass("IntFlag", { bases: [typeClass("int"), Flag], methods: asValue }),
    StrEnum: enumClass("StrEnum", { bases: [typeClass("str"), Enum], methods: asValue }),
    EnumMeta: enumType(),
    EnumType: enumType(),
    auto: autoClass(),
    unique: (call) => call.arg(0),
  };
}

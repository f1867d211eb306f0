/** The methods and views of `dict`. */
import type { Call } from "../call";
import { PyDict, PyIterator, PyList, PyTuple } from "../containers";
import { pyError } from "../errors";
import { hashKeyOf } from "../hashing";
import { merge } from "../interpreter/branches";
import { contains } from "../interpreter/comparisons";
import { drain } from "../interpreter/iteration";
import { callSpecial } from "../interpreter/protocols";
import { type Run, runOf } from "../interpreter/run";
import { nativeClass, once } from "../library";
import { type ClassValue, NativeMethod, NativeObject, Unknown, unwrap, type Value } from "../values";
import { containerProtocol } from "./containerProtocol";
import { keyError } from "./exceptions";
import { concatenate } from "./text";
import { typeName } from "./types";

/** A key's value; `absent` where it may be missing; an unknown if that cannot be told. Undefined if it surely is. */
export function lookupKey(run: Run, dict: PyDict, key: Value, absent?: Value): Value | undefined {
  const value = dict.get(key);
  const { doubt } = dict;
  if (value !== undefined) {
    return doubt && absent !== undefined && dict.optionalKeys?.has(hashKeyOf(key))
      ? merge([value, absent], doubt)
      : value;
  }
  if (!(key instanceof Unknown) || dict.size === 0) return doubt?.derive();
  const { exploration } = run.loader.environment;
  exploration?.noteChoice(key);
  exploration?.noteComparison(key, dict.keys());
  if (doubt) return key.derive();
  const isListed = key.alternatives?.every((each) => !(each instanceof Unknown));
  const found = isListed ? (key.alternatives ?? []).map((each) => dict.get(each)) : [...dict.values(), undefined];
  const possible = found.map((each) => (each === undefined ? absent : each)).filter((each) => each !== undefined);
  return possible.length === 0 ? undefined : merge(possible, key);
}

/** A key that is removed only under an unknown condition stays, as optional. */
export function removeKey(run: Run, dict: PyDict, key: Value): void {
  const doubt = run.doubtSince(dict.serial) ?? (key instanceof Unknown ? key : undefined);
  if (!doubt) {
    dict.delete(key);
    return;
  }
  dict.doubting(doubt).willChange();
  (dict.optionalKeys ??= new Set()).add(hashKeyOf(key));
}

/** A mapping as a dict, which may be the mapping itself. */
export function asDict(run: Run, mapping: Value): PyDict {
  const inner = unwrap(mapping);
  if (inner instanceof PyDict) return inner;
  if (inner instanceof Unknown) return oneOfSeveral(run, inner);
  const keys = run.findAttribute(mapping, "keys");
  if (keys === undefined) throw pyError("TypeError", `'${typeName(mapping)}' object is not a mapping`);
  const { items, doubt } = drain(run, run.call(keys));
  const known = items.filter((key) => !(key instanceof Unknown));
  return new PyDict(known.map((key) => [key, run.getItem(mapping, key)])).doubting(doubt);
}

/** One of several dicts has the keys of them all. */
function oneOfSeveral(run: Run, unknown: Unknown): PyDict {
  const union = new PyDict();
  const options = unknown.alternatives?.filter((each) => each !== null) ?? [unknown];
  const dicts = options.filter((each) => each instanceof PyDict);
  if (dicts.length < options.length || dicts.some((dict) => dict.doubt)) union.doubting(unknown);
  for (const key of dicts.flatMap((dict) => dict.keys())) {
    run.spend(1);
    const values = dicts.map((dict) => dict.get(key)).filter((value) => value !== undefined);
    union.set(key, merge(values, unknown));
    if (values.length < options.length) (union.doubting(unknown).optionalKeys ??= new Set()).add(hashKeyOf(key));
  }
  return union;
}

/** `dict.update` with a mapping, or with pairs. */
export function updateDict(run: Run, dict: PyDict, source: Value): void {
  const inner = unwrap(source);
  const isMapping =
    inner instanceof PyDict || inner instanceof Unknown || run.findAttribute(source, "keys") !== undefined;
  const other = isMapping ? asDict(run, source) : fromPairs(run, source);
  run.checkSize(other.size * 4);
  dict.doubting(other.doubt);
  for (const [key, value] of other.entries()) {
    const slot = hashKeyOf(key);
    const old = dict.slots.get(slot);
    const doubt = other.optionalKeys?.has(slot) ? other.doubt : undefined;
    if (doubt && old === undefined) (dict.optionalKeys ??= new Set()).add(slot);
    const span = typeof key === "string" ? other.spans?.get(key) : undefined;
    dict.set(key, doubt && old !== undefined ? merge([old, value], doubt) : value, span);
  }
}

function fromPairs(run: Run, pairs: Value): PyDict {
  const { items, doubt } = drain(run, pairs);
  const dict = new PyDict().doubting(doubt);
  for (const pair of items) {
    const [key, value, extra] = pair instanceof Unknown ? [pair, pair] : run.list(pair);
    if (key === undefined || value === undefined || extra !== undefined) {
      throw pyError("ValueError", "dictionary update sequence element must have length 2");
    }
    dict.set(key, value);
  }
  return dict;
}

function update(dict: PyDict, call: Call): PyDict {
  if (call.args.length > 0) updateDict(runOf(call), dict, call.arg(0));
  for (const [name, value] of call.kwargs) dict.set(name, value, call.kwargSpans.get(name));
  return dict.doubting(call.doubt);
}

export class DictView extends NativeObject {
  readonly cls = viewClass();

  constructor(
    readonly dict: PyDict,
    readonly part: "keys" | "values" | "items",
  ) {
    super();
  }

  get items(): Value[] {
    return this.part === "items" ? this.dict.entries().map((entry) => new PyTuple(entry)) : this.dict[this.part]();
  }
}

const viewClass = once((): ClassValue =>
  nativeClass("dict_view", DictView, {
    complete: true,
    methods: {
      __iter__(self, { runtime }) {
        runtime.checkSize(self.dict.size);
        return PyIterator.over(self.items).doubting(self.dict.doubt);
      },
      __len__: ({ dict }) => dict.doubt?.derive() ?? dict.size,
      __contains__: (self, call) =>
        contains(
          runOf(call),
          self.part === "keys" ? self.dict : new PyList(self.items).doubting(self.dict.doubt),
          call.arg(0),
        ),
      __repr__: (self, { runtime }) =>
        concatenate(runtime, [`dict_${self.part}(`, runtime.repr(new PyList(self.items)), ")"]),
    },
  }),
);

/** A subclass's `__missing__` supplies absent keys. */
function subscript(self: Value, call: Call): Value {
  const dict = unwrap(self);
  const key = call.arg(0);
  const run = runOf(call);
  const isAbsent = dict instanceof PyDict && dict.get(key) === undefined;
  const supplied = isAbsent ? callSpecial(run, self, "__missing__", [key]) : undefined;
  return supplied === undefined ? run.getItem(dict, key) : supplied;
}

function get(self: PyDict, call: Call): Value {
  const absent = call.optional(1) ?? null;
  const value = lookupKey(runOf(call), self, call.arg(0), absent);
  return value === undefined ? absent : value;
}

export function dictClass(): ClassValue {
  return nativeClass("dict", PyDict, {
    complete: true,
    construct: (call) => update(new PyDict(), call),
    statics: {
      ...containerProtocol("dict"),
      __getitem__: new NativeMethod("dict.__getitem__", subscript, "method"),
      fromkeys(call) {
        const { items, doubt } = drain(runOf(call), call.arg(0));
        return new PyDict(items.map((key) => [key, call.optional(1) ?? null])).doubting(doubt);
      },
    },
    methods: {
      get,
      keys: (self) => new DictView(self, "keys"),
      values: (self) => new DictView(self, "values"),
      items: (self) => new DictView(self, "items"),
      update(self, call) {
        update(self, call);
        return null;
      },
      copy(self, call) {
        const copy = new PyDict();
        updateDict(runOf(call), copy, self);
        return copy;
      },
      setdefault(self, call) {
        const key = call.arg(0);
        const value = self.get(key);
        if (value !== undefined) return value;
        self.set(key, call.optional(1) ?? null);
        return call.optional(1) ?? null;
      },
      pop(self, call) {
        const run = runOf(call);
        const absent = call.optional(1);
        const value = lookupKey(run, self, call.arg(0), absent);
        if (value === undefined) {
          if (absent === undefined) throw keyError(run, call.arg(0));
          return absent;
        }
        removeKey(run, self, call.arg(0));
        return value;
      },
      popitem(self, call) {
        if (self.doubt) return self.doubt.derive();
        call.runtime.checkSize(self.size);
        const entry = self.entries().pop();
        if (!entry) throw keyError(call.runtime, "popitem(): dictionary is empty");
        removeKey(runOf(call), self, entry[0]);
        return new PyTuple(entry);
      },
      clear(self, call) {
        for (const key of self.keys()) removeKey(runOf(call), self, key);
        return null;
      },
    },
  });
}

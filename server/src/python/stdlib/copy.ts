import { Container, PyDict, PyList, PySet, PyTuple } from "../containers";
import type { Members } from "../library";
import type { Runtime } from "../runtime";
import { Instance, type Value } from "../values";
import { DATA_DEPTH, unmodelled } from "./support";

/** Copies containers and the objects of user classes. Everything else is immutable, or is shared by Python too. */
class Copier {
  private readonly copies = new Map<Value, Value>();

  constructor(
    private readonly runtime: Runtime,
    private readonly isDeep: boolean,
  ) {}

  copy(value: Value, depth: number): Value {
    if (!(value instanceof Container || value instanceof Instance) || (depth > 0 && !this.isDeep)) return value;
    if (depth > DATA_DEPTH) unmodelled(this.runtime, `a copy more than ${DATA_DEPTH} deep`);
    this.runtime.spend(1);
    return (
      this.copies.get(value) ?? (value instanceof Instance ? this.instance(value, depth) : this.container(value, depth))
    );
  }

  private remember<Copy extends Value>(original: Value, copy: Copy): Copy {
    this.copies.set(original, copy);
    return copy;
  }

  private container(original: Container, depth: number): Value {
    const inner = (item: Value): Value => this.copy(item, depth + 1);
    if (original instanceof PyTuple) return new PyTuple(original.items.map(inner)).doubting(original.doubt);
    if (original instanceof PySet)
      return this.remember(original, new PySet(original.items.map(inner), original.frozen).doubting(original.doubt));
    if (original instanceof PyList) {
      const copy = this.remember(original, new PyList([]));
      for (const item of original.items) copy.items.push(inner(item));
      copy.spans = original.spans;
      return copy.doubting(original.doubt);
    }
    if (!(original instanceof PyDict)) return unmodelled(this.runtime, "a copy of an iterator");
    const copy = this.remember(original, new PyDict());
    for (const [key, item] of original.entries())
      copy.set(inner(key), inner(item), typeof key === "string" ? original.spans?.get(key) : undefined);
    return copy.doubting(original.doubt);
  }

  private instance(original: Instance, depth: number): Value {
    if (original.cls.inherits("enum.Enum")) return original;
    const own = original.cls.lookup(this.isDeep ? "__deepcopy__" : "__copy__");
    if (own !== undefined) return this.runtime.call(own, this.isDeep ? [original, new PyDict()] : [original]);
    const copy = this.remember(original, new Instance(original.cls, original.call));
    if (original.native !== undefined) copy.native = this.copy(original.native, depth);
    for (const [name, item] of original.attributes) copy.attributes.set(name, this.copy(item, depth + 1));
    return copy;
  }
}

export function copy(): Members {
  return {
    copy: (call) => new Copier(call.runtime, false).copy(call.arg(0, "x"), 0),
    deepcopy: (call) => new Copier(call.runtime, true).copy(call.arg(0, "x"), 0),
  };
}

import { typeClass } from "../builtins/types";
import { PyTuple } from "../containers";
import { type ClassSpec, nativeClass } from "../library";
import { Instance, type Value } from "../values";

/** A maker of a library's named tuples. */
export function namedTuple(
  qualifiedName: string,
  fields: readonly string[],
  spec: ClassSpec<Instance> = {},
): (items: Value[]) => Instance {
  const cls = nativeClass(qualifiedName, Instance, { ...spec, bases: [typeClass("tuple")] });
  return (items) => {
    const made = new Instance(cls, undefined);
    made.native = new PyTuple(items);
    fields.forEach((field, index) => made.attributes.set(field, items[index] ?? null));
    return made;
  };
}

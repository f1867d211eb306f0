/** Turns Python's hashable values into keys of a JavaScript Map: equal values give the same key. */
import { PyDict, PyList, PySet, PyTuple } from "./containers";
import { pyError } from "./errors";
import { heap, PyObject } from "./heap";
import { Instance, Unknown, type Value } from "./values";

export type HashKey = null | number | bigint | string | PyObject;

/** What `hash()` gives. The number differs between processes, but equal values have equal hashes. */
export class Hash extends Unknown {
  key = "";
}

export function hashKeyOf(value: Value): HashKey {
  if (typeof value === "boolean") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof PyTuple) return `\0(${joinedKeys(value.items).join()})`;
  if (value instanceof PySet && value.frozen) return `\0{${joinedKeys(value.items).sort().join()}}`;
  if (value instanceof PyList) throw pyError("TypeError", "unhashable type: 'list'");
  if (value instanceof PyDict) throw pyError("TypeError", "unhashable type: 'dict'");
  if (value instanceof PySet) throw pyError("TypeError", "unhashable type: 'set'");
  if (value instanceof Instance) return instanceKey(value);
  const key = value.hashKey();
  return typeof key === "string" ? `\0${key}` : key;
}

/** A string that only equal values share. */
export function hashText(value: Value): string {
  const key = hashKeyOf(value);
  if (key instanceof PyObject) return `#${key.serial}`;
  return typeof key === "string" ? `${key.length}:${key}` : String(key);
}

function joinedKeys(items: readonly Value[]): string[] {
  let length = 0;
  return items.map((item) => {
    const text = hashText(item);
    heap.running?.runtime.checkSize((length += text.length) >> 4);
    return text;
  });
}

function instanceKey(instance: Instance): HashKey {
  const method = instance.cls.lookup("__hash__");
  if (method === null) throw pyError("TypeError", `unhashable type: '${instance.cls.name}'`);
  if (method !== undefined && heap.running) {
    const hash = heap.running.runtime.call(method, [instance]);
    if (hash instanceof Hash) return `\0hash ${hash.key}`;
    if (typeof hash === "number") return `\0hash ${hash}`;
  }
  return instance.native === undefined ? instance : hashKeyOf(instance.native);
}

/** A value that the evaluator found, as code. It is the last resort: the user's own expression is better. */
import { AssetKey } from "../../dagster/api/keys";
import { EnvVarObject } from "../../dagster/api/resources";
import type { Call } from "../../python/call";
import { Container, PyDict, PyList, PySet, PyTuple } from "../../python/containers";
import { ClassValue, Float, FunctionValue, Instance, libraryName, Unknown, type Value } from "../../python/values";
import { support } from "../code/symbols";
import { isDagster } from "../project/resolver";
import { pyCall, pyDict, pyList, pyLiteral, pyString } from "../python/literals";
import { lookUp } from "../rewrite/vocabulary";
import type { Draft } from "./draft";

const DEEPEST = 40;

export function valueCode(value: Value, draft: Draft, depth = 0): string | undefined {
  if (typeof value !== "object" || value === null) return pyLiteral(value);
  if (depth > DEEPEST || (value instanceof Container && value.doubt)) return undefined;
  const all = (values: readonly Value[]): string[] | undefined => {
    const codes: string[] = [];
    for (const each of values) {
      const code = valueCode(each, draft, depth + 1);
      if (code === undefined) return undefined;
      codes.push(code);
    }
    return codes;
  };
  const called = (callee: string | undefined, { args, kwargs, doubt }: Call): string | undefined => {
    const [positional, named] = [all(args), all([...kwargs.values()])];
    if (callee === undefined || !positional || !named || doubt) return undefined;
    return pyCall(
      callee,
      positional,
      Object.fromEntries([...kwargs.keys()].map((name, index) => [name, named[index]])),
    );
  };
  if (value instanceof Float) return pyLiteral(value.value).replace(/^-?\d+$/, "$&.0");
  if (value instanceof PyList || value instanceof PyTuple || value instanceof PySet) {
    const items = all(value.items);
    return (
      items &&
      (value instanceof PyList ? pyList(items) : `${value instanceof PySet ? "set" : "tuple"}(${pyList(items)})`)
    );
  }
  if (value instanceof PyDict) {
    const [keys, values] = [all(value.keys()), all(value.values())];
    return keys && values && pyDict(keys.map((key, index) => [key, values[index] ?? ""]));
  }
  if (value instanceof AssetKey) return pyCall(support("keys", "AssetKey"), [pyLiteral(value.path)]);
  if (value instanceof EnvVarObject && typeof value.name === "string") {
    return pyCall(support("config", "EnvVar") + (value.integer ? ".int" : ""), [pyString(value.name)]);
  }
  if (value instanceof Instance) return value.call && called(valueCode(value.cls, draft), value.call);
  if (value instanceof Unknown && value.origin) return called(valueCode(value.origin.callee, draft), value.origin.call);
  const node =
    value instanceof ClassValue ? value.definition?.node : value instanceof FunctionValue ? value.node : undefined;
  if (node) return node.kind === "Lambda" ? undefined : draft.definition(node);
  const path = libraryName(value)?.split(".") ?? [];
  const found = isDagster({ kind: "library", path }) ? lookUp(path) : undefined;
  return found?.attributes === 0 ? found.word.code : undefined;
}

import { bodyOf } from "../../../server/src/python/syntax/body";
import { locate } from "../../../server/src/python/syntax/span";

/** A tree as JSON: function bodies parsed, and every span as its current offsets. */
export function plain(value) {
  if (Array.isArray(value)) return value.map(plain);
  if (value === null || typeof value !== "object") return value;
  const { unit: _unit, from: _from, to: _to, ...fields } = value;
  const { start, end } = locate(value);
  if (value.kind === "FunctionDef") fields.body = bodyOf(value);
  return { at: [start, end], ...Object.fromEntries(Object.entries(fields).map(([key, each]) => [key, plain(each)])) };
}

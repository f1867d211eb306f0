/** `tomllib`, `tomli` and `toml`. */
import { parse, TomlDate, TomlError } from "smol-toml";
import { normalize } from "../builtins/numbers";
import type { Call } from "../call";
import { PyDict, PyList } from "../containers";
import { type Members, once } from "../library";
import type { Runtime } from "../runtime";
import { Float, type Value } from "../values";
import { isoMoment } from "./dates/fields";
import { DateTime, DateValue } from "./dates/values";
import { readFile } from "./files";
import { pathArgument } from "./paths";
import { allowOnly, DATA_DEPTH, documentText, errorClass, libraryError, unmodelled } from "./support";

const decodeError = once(() => errorClass("tomllib.TOMLDecodeError", "ValueError"));

function toValue(runtime: Runtime, data: unknown, depth: number): Value {
  if (depth > DATA_DEPTH) unmodelled(runtime, `TOML nested more than ${DATA_DEPTH} deep`);
  if (typeof data === "string" || typeof data === "boolean") return data;
  if (typeof data === "bigint") return normalize(data);
  if (typeof data === "number") return new Float(data);
  if (Array.isArray(data)) return new PyList(data.map((item) => toValue(runtime, item, depth + 1)));
  if (data instanceof TomlDate) {
    if (data.isTime()) return runtime.unknown("a TOML time of day is not modelled");
    const moment = isoMoment(runtime, data.toISOString());
    return data.isDate() ? new DateValue(moment.wall) : new DateTime(moment);
  }
  const entries = Object.entries(data ?? {});
  const table = new PyDict(entries.map(([key, item]) => [key, toValue(runtime, item, depth + 1)]));
  // JavaScript puts keys that are numbers first.
  const isReordered = entries.length > 1 && /^\d+$/.test(entries[0]?.[0] ?? "");
  return table.doubting(
    isReordered ? runtime.unknown("the order of a TOML table's numeric keys is not kept") : undefined,
  );
}

function load(call: Call, source: Value): Value {
  allowOnly(call, 1);
  try {
    return toValue(call.runtime, parse(documentText(call.runtime, source), { integersAsBigInt: true }), 0);
  } catch (error) {
    throw error instanceof TomlError
      ? libraryError(decodeError(), `the TOML is not valid on line ${error.line}`)
      : error;
  }
}

export function tomllib(): Members {
  const read = (call: Call): Value => load(call, call.arg(0));
  return { TOMLDecodeError: decodeError(), load: read, loads: read };
}

/** Its `load` also takes a path. */
export function toml(): Members {
  const file = (call: Call): Value =>
    call.runtime.findAttribute(call.arg(0), "read") === undefined
      ? readFile(call.runtime, pathArgument(call), "r")
      : call.arg(0);
  return {
    TomlDecodeError: decodeError(),
    load: (call) => load(call, file(call)),
    loads: (call) => load(call, call.arg(0)),
  };
}

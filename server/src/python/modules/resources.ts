/** `importlib.resources` and its forerunners: the data files of a package in the workspace. */
import { dirname, join } from "node:path";
import type { Call } from "../call";
import type { Members } from "../library";
import { pathValue } from "../stdlib/pathlib";
import { withForwardSlashes } from "../stdlib/paths";
import { ModuleValue, type Native, type Value } from "../values";

function packageFolder(call: Call): string {
  const { runtime } = call;
  const given = call.optional(0, "package") ?? runtime.callerModule;
  const module = typeof given === "string" ? runtime.importModule(given) : given;
  if (module instanceof ModuleValue) return module.directory ?? dirname(module.path);
  throw runtime.unknown("this package's files are not in the workspace");
}

function resourcePath(call: Call): string {
  return withForwardSlashes(join(packageFolder(call), call.text(1, "resource")));
}

function onResource(method: string): Native {
  return (call) => call.runtime.call(call.runtime.getAttribute(pathValue(call.runtime, resourcePath(call)), method));
}

/** A context manager that gives this value. */
function giving({ runtime }: Call, value: Value): Value {
  return runtime.call(runtime.importMember("contextlib", "nullcontext"), [value]);
}

export function importlibResources(): Members {
  return {
    files: (call) => pathValue(call.runtime, packageFolder(call)),
    as_file: (call) => giving(call, call.arg(0)),
    path: (call) => giving(call, pathValue(call.runtime, resourcePath(call))),
    read_text: onResource("read_text"),
    read_binary: onResource("read_bytes"),
    open_text: onResource("open"),
  };
}

export function pkgResources(): Members {
  return { resource_filename: resourcePath, resource_string: onResource("read_bytes") };
}

/** Dagster's helpers and constants that project code uses while it is imported. */
import { PyDict, PyList } from "../../python/containers";
import type { Members } from "../../python/library";
import type { Runtime } from "../../python/runtime";
import { absolute, joinPaths, pathArgument, pathText } from "../../python/stdlib/paths";
import { parseYaml } from "../../python/stdlib/yaml";
import type { Native, Value } from "../../python/values";
import { KIND_PREFIX } from "../selection/graph";
import type { Args } from "./args";
import { api, decorator } from "./objects";

export function parseConfigYaml(runtime: Runtime, text: string): Value {
  return parseYaml(runtime, text, { keepsDatesAsText: true });
}

/** Later documents win, key by key. */
function deepMerge(base: Value | undefined, added: Value): Value {
  if (!(base instanceof PyDict && added instanceof PyDict)) return added;
  return new PyDict([
    ...base.entries(),
    ...added.entries().map(([key, value]) => [key, deepMerge(base.get(key), value)] as const),
  ]).doubting(base.doubt ?? added.doubt);
}

function configFromYaml(args: Args, parameter: string, read: (value: Value) => string): Value {
  const documents = args.items(parameter).map(({ value }) => parseConfigYaml(args.runtime, read(value)));
  const [first = new PyDict(), ...later] = documents.filter((document) => document !== null);
  return later.reduce(deepMerge, first);
}

function readConfigFile({ runtime }: Args, value: Value): string {
  const path = pathText(runtime, value);
  const text = runtime.readText(path);
  if (text === undefined) throw runtime.unknown(`the file ${path} is not in the workspace`);
  return text;
}

export function utilitiesApi(): Members {
  const annotations = "public beta preview experimental deprecated superseded usable_as_dagster_type";
  return {
    ...Object.fromEntries(annotations.split(" ").map((name) => [name, decorator(name, "fn", (_, target) => target)])),
    scaffold_with: decorator("scaffold_with", "scaffolder_cls", (_, cls) => cls),
    MAX_RUNTIME_SECONDS_TAG: "dagster/max_runtime",
    MULTIPARTITION_KEY_DELIMITER: "|",
    KIND_PREFIX,
    build_kind_tag: (call) => new PyDict([[KIND_PREFIX + call.text(0, "kind"), ""]]),
    file_relative_path: (call) =>
      absolute(
        call.runtime,
        joinPaths([pathArgument(call, 0, "dunderfile"), "..", pathArgument(call, 1, "relative_path")]),
      ),
    merge_dicts: (call) => call.args.reduce((merged, each) => call.runtime.binary("|", merged, each), new PyDict()),
    deep_merge_dicts: (call) => call.unknown?.derive() ?? deepMerge(call.arg(0, "onto_dict"), call.arg(1, "from_dict")),
    config_from_files: api("config_from_files", "config_files", (args) =>
      configFromYaml(args, "config_files", (value) => readConfigFile(args, value)),
    ),
    config_from_yaml_strings: api("config_from_yaml_strings", "yaml_strings", (args) =>
      configFromYaml(args, "yaml_strings", (value) => args.runtime.text(value)),
    ),
  };
}

const EMPTY_WHEN_OPTIONAL = /^opt_(list|sequence|iterable|dict|mapping)_/;

/** The assertions of `dagster._check` give back what they check, and a record's `replace` is its `_replace`. */
export function helperMember(module: string, name: string): Native | undefined {
  if (/\._?record$/.test(module) && (name === "replace" || name === "copy")) {
    return (call) => call.runtime.invoke(call.runtime.getAttribute(call.arg(0, "obj"), "_replace"), call.shift());
  }
  if (name === "load_yaml_from_path" && module.endsWith(".yaml_utils")) {
    return api(name, "path", (args) => parseConfigYaml(args.runtime, readConfigFile(args, args.get("path") ?? null)));
  }
  if (!/\._?check$/.test(module) || !/^(inst|opt_inst|not_none|is_\w+|\w+_param)$/.test(name)) return undefined;
  return (call) => {
    const value = call.arg(0, name === "not_none" ? "value" : "obj");
    if (value !== null) return value;
    if (EMPTY_WHEN_OPTIONAL.test(name)) return /dict|mapping/.test(name) ? new PyDict() : new PyList([]);
    return call.kwargs.get("default") ?? null;
  };
}

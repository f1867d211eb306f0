/** What the attributes of each kind of context become. */
import { current, imported, support } from "../code/symbols";
import type { Dialect } from "../triggers/types";
import { codeOf } from "./vocabulary";

/** By the attributes after the context. An empty replacement means that the attribute is still there. */
export type Members = ReadonlyMap<string, string>;

function called(spellings: Readonly<Record<string, string>>, suffix = "()"): [string, string][] {
  return Object.entries(spellings).flatMap(([name, paths]) =>
    paths.split(" ").map((path): [string, string] => [path, current(name) + suffix]),
  );
}

function kept(names: string): [string, string][] {
  return names.split(" ").map((name) => [name, ""]);
}

function anywhere(): [string, string][] {
  return [["log", support("current", "log")], ...called({ resources: "resources" })];
}

function common(): [string, string][] {
  return [
    ...anywhere(),
    ...called({
      run_id: "run_id run.run_id dagster_run.run_id",
      job_name: "job_name job_def.name run.job_name dagster_run.job_name",
    }),
  ];
}

function partitionKey(): [string, string][] {
  return [...called({ partition_key: "partition_key" }), ["has_partition_key", `${support("runs", "has_run_key")}()`]];
}

function step(): [string, string][] {
  const dynamic = "get_dynamic_partitions has_dynamic_partition add_dynamic_partitions delete_dynamic_partition";
  return [
    ...common(),
    ...partitionKey(),
    ...called({
      partition_keys: "partition_keys",
      partition_key_range: "partition_key_range asset_partition_key_range",
      partition_window: "partition_time_window",
      partitions: "assets_def.partitions_def",
      asset_key: "asset_key assets_def.key",
      asset_keys: "selected_asset_keys",
      metadata_by_key: "assets_def.metadata_by_key",
      selected_output_names: "selected_output_names",
      run_tags: "run_tags run.tags dagster_run.tags",
      retry_number: "retry_number",
      name: "op.name op_handle.name",
      definition_name: "op_def.name",
      step_key: "step_key step.key",
      error: "op_exception",
    }),
    ...called(
      {
        partition_key: "asset_partition_key_for_output",
        partition_keys: "asset_partition_keys_for_output",
        partition_key_range: "asset_partition_key_range_for_output",
        partition_window: "asset_partitions_time_window_for_output",
        asset_key: "asset_key_for_output",
        input_key: "asset_key_for_input",
        input_partition_key: "asset_partition_key_for_input",
        input_partition_keys: "asset_partition_keys_for_input",
        input_window: "asset_partitions_time_window_for_input",
        add_metadata: "add_output_metadata",
        add_asset_metadata: "add_asset_metadata",
        mapping_key: "get_mapping_key",
        log_event: "log_event",
        run_tag: "get_tag",
      },
      "",
    ),
    ...["run", "dagster_run"].flatMap((run): [string, string][] => [
      // Clearing a task runs it again within the same run, so no run has a parent.
      [`${run}.parent_run_id`, "None"],
      [`${run}.root_run_id`, "None"],
      [`${run}.is_resume_retry`, "False"],
    ]),
    ["instance.get_run_by_id", support("instance", "run")],
    ["instance.get_run_stats", support("instance", "run_stats")],
    ["instance.add_run_tags", support("instance", "add_run_tags")],
    ["instance.get_event_records", support("instance", "event_records")],
    ["op_config", `${support("schemas", "config_values")}()`],
    ...["", "run.", "dagster_run."].map((run): [string, string] => [
      `${run}run_config`,
      `${support("config", "run_config")}()`,
    ]),
    // A run fills one key, never a range.
    ["has_partition_key_range", "False"],
    ...dynamic.split(" ").map((name): [string, string] => [`instance.${name}`, support("partitions", name)]),
  ];
}

function slot(): [string, string][] {
  return [
    ...common(),
    ...partitionKey(),
    ...kept("name step_key mapping_key asset_key has_asset_key has_asset_partitions"),
    ...kept("asset_partition_key asset_partition_keys asset_partition_key_range asset_partitions_time_window"),
    ...kept("asset_partitions_def definition_metadata metadata output_metadata add_output_metadata"),
    ...kept("get_identifier get_asset_identifier dagster_type"),
    ...kept("upstream_output.name upstream_output.step_key upstream_output.asset_key upstream_output.get_identifier"),
    ...kept("upstream_output.definition_metadata upstream_output.metadata upstream_output.mapping_key"),
    ["instance.get_event_records", support("instance", "event_records")],
  ];
}

export type Kind = "step" | "slot" | "setup" | "trigger";

const TABLES: Readonly<Record<Kind, () => [string, string][]>> = {
  step,
  slot,
  setup: () => [...common(), ...kept("resource_config")],
  trigger: anywhere,
};

const tables = new Map<Kind | Dialect, Members>();

export function membersOf(kind: Kind | Dialect): Members {
  let members = tables.get(kind);
  if (!members) {
    const own = typeof kind === "string" ? [] : Array.from(kind.context, ([path, to]) => [path, codeOf(to)] as const);
    members = new Map([...TABLES[typeof kind === "string" ? kind : "trigger"](), ...own]);
    tables.set(kind, members);
  }
  return members;
}

/** Those that take a run's id. They are translated for the task's own run alone. */
export const OF_OWN_RUN = /^(get_run_by_id|get_run_stats|add_run_tags)$/;

/** Attributes and calls that only lead to another view of the running step. */
export const DETOURS = new Set(["op_execution_context", "step_context", "get_step_execution_context()"]);

export function airflowContext(): string {
  return `${imported("airflow.sdk", "get_current_context")}()`;
}

export function kindOfType(name: string): Kind | undefined {
  if (/^(Op|Asset|AssetCheck)ExecutionContext$|^HookContext$/.test(name)) return "step";
  if (name === "InputContext" || name === "OutputContext") return "slot";
  if (name === "InitResourceContext") return "setup";
  return /(Evaluation|Sensor)Context$/.test(name) ? "trigger" : undefined;
}

/** For the methods that Dagster calls with a context. */
export function kindOfMethod(name: string): Kind | undefined {
  if (/^(handle_output|load_input|dump_to_path|load_from_path)$/.test(name)) return "slot";
  const isLifecycle = /^((setup_for|yield_for|teardown_after)_execution|create_resource|create_io_manager)$/.test(name);
  return isLifecycle ? "setup" : undefined;
}

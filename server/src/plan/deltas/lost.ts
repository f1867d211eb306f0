/** Names every argument that the translation has no use for, so that none is dropped silently. */
import { opsIn } from "../../dagster/bodies/ops";
import type { Argument, Origin } from "../../dagster/model";
import { PyDict, PySet, Sequence } from "../../python/containers";
import type { Span } from "../../python/syntax/span";
import { currentDataVersionUse } from "../bodies";
import { definitionOf } from "../definitions";
import { evaluatesConditions } from "../sensors";
import type { Row } from "../types";
import { listOf } from "../words";
import { bodyOfRow } from "./assets";
import type { Note } from "./note";

const TRANSLATED = [
  // Names and labels
  "name key key_prefix description owners tags group_name kinds compute_kind",
  // Assets, ops and checks
  "ins out outs deps specs non_argument_deps internal_asset_deps partitions_def can_subset output_required skippable",
  "is_required automation_condition auto_materialize_policy freshness_policy legacy_freshness_policy backfill_policy",
  "auto_observe_interval_minutes retry_policy io_manager_key io_manager_def required_resource_keys resource_defs hooks",
  "config config_schema check_specs asset assets additional_deps additional_ins blocking compute_fn observe_fn spec",
  "graph_def op_def keys_by_input_name keys_by_output_name input_defs output_defs",
  // Freshness
  "lower_bound_delta deadline_cron timezone severity freshness_checks",
  // Jobs and triggers
  "selection op_retry_policy job jobs job_name target default_status cron_schedule execution_timezone run_config",
  "execution_fn run_config_fn should_execute minute_of_hour hour_of_day day_of_week day_of_month evaluation_fn",
  "pipeline_name execution_time execution_day_of_week execution_day_of_month",
  "minimum_interval_seconds asset_key asset_keys asset_selection monitored_assets monitored_jobs job_selection",
  "run_status request_job request_jobs request_assets asset_materialization_fn run_status_sensor_fn",
].join(" ");

const CONSEQUENCES: Readonly<Record<string, string>> = {
  code_version: "nothing there marks an asset as out of date with its code",
  pool: "set an Airflow pool on the task",
  op_tags: "resource requests and concurrency keys need executor_config or a pool",
  run_tags: "resource requests, limits and run retries need executor_config, max_active_runs or retries",
  executor_def: "Airflow's executor is set for the whole deployment",
  monitor_all_code_locations: "only the DAGs of its own code location get the callback",
  monitor_all_repositories: "only the DAGs of its own code location get the callback",
};

/** They only feed Dagster's catalog, so they are in the table and get no squiggle. */
const COSMETIC = new Set(["metadata", "dagster_type"]);
/** Tags that make Dagster behave differently. */
const ACTIVE_TAG = /^dagster(-k8s)?\/(?!kind\/|storage_kind)|^ecs\//;

/** The tags of an asset or a sensor only label it, whatever they say. */
const TAGS_REACH_RUNS = /job|schedule|graph$|^GraphDefinition|^op$|^OpDefinition/i;

const TAG_CURES: Readonly<Record<string, string>> = {
  "dagster/max_runtime": "dagrun_timeout",
  "dagster/max_retries": "retries",
  "dagster/priority": "priority_weight",
  "dagster/concurrency_key": "a pool",
  "dagster-k8s/config": "executor_config",
};

let translated: ReadonlySet<string> | undefined;

function isGiven({ value }: Argument): boolean {
  if (value instanceof PyDict) return value.size > 0;
  return value instanceof Sequence || value instanceof PySet
    ? value.items.length > 0
    : value !== null && value !== false;
}

function originsOf(row: Row): Iterable<Origin> {
  const { subject } = row;
  if (subject.kind === "condition" || subject.kind === "freshness") return [];
  // An integration's arguments configure work that the row already calls untranslated.
  const body = bodyOfRow(row);
  if (body?.kind === "opaque" || (subject.kind === "asset" && subject.asset.provider !== "python")) return [];
  if (subject.kind === "sensor" && !subject.sensor.fn && !evaluatesConditions(subject.sensor)) return [];
  const origins = new Map<Span, Origin>();
  const add = ({ origin }: { readonly origin: Origin }): void => void origins.set(origin.call, origin);
  add(definitionOf(subject));
  if (subject.kind === "asset" && subject.asset.computation) add(subject.asset.computation);
  opsIn(body).forEach(add);
  return origins.values();
}

export function lostNotes(row: Row): Note[] {
  const known = (translated ??= new Set(TRANSLATED.split(" ")));
  const notes: Note[] = [];
  for (const origin of originsOf(row)) {
    origin.arguments.forEach((argument, name) => {
      const isLost = name === "tags" ? TAGS_REACH_RUNS.test(origin.api) : !known.has(name);
      if (!isLost || !isGiven(argument)) return;
      notes.push(...(name === "tags" ? tagNotes(row, argument) : [argumentNote(row, name, argument)]));
    });
  }
  return notes.length > 1 ? [...new Map(notes.map((note) => [note.text, note])).values()] : notes;
}

function argumentNote(row: Row, name: string, { span }: Argument): Note {
  const rule = "lost-in-airflow";
  const consequence = Object.hasOwn(CONSEQUENCES, name) && CONSEQUENCES[name];
  const text = `The ${name} of ${row.name} ${name === "pool" ? "is not carried over" : "has no place in Airflow"}${consequence ? `: ${consequence}` : ""}.`;
  if (COSMETIC.has(name)) return { rule, class: "MECH", text };
  return { rule, class: name === "code_version" ? "NONE" : "JUDG", text, span };
}

function tagNotes({ name }: Row, { value, span }: Argument): Note[] {
  const keys = value instanceof PyDict ? [...value.keys()].filter((key) => typeof key === "string") : [];
  const active = keys.filter((key) => ACTIVE_TAG.test(key));
  if (active.length === 0) return [];
  const cures = [...new Set(active.flatMap((key) => TAG_CURES[key] ?? []))];
  const text = `The ${active.length > 1 ? "tags" : "tag"} ${listOf(active)} of ${name} ${active.length > 1 ? "steer" : "steers"} Dagster, and a tag in Airflow is only a label${cures.length > 0 ? `: use ${listOf(cures)}` : ""}.`;
  return [{ rule: "lost-in-airflow", class: "JUDG", text, span }];
}

export function doubtNotes({ subject }: Row): Note[] {
  const [doubt] = definitionOf(subject).origin.doubts;
  return doubt
    ? [
        {
          class: "JUDG",
          text: `It is defined under a condition that could not be decided (${doubt.reason}), and is translated as if it held.`,
        },
      ]
    : [];
}

export function dataVersionNotes({ subject, name }: Row): Note[] {
  const span = subject.kind === "asset" ? currentDataVersionUse(subject.asset) : undefined;
  if (!span) return [];
  const text = `The data version that ${name} reports has no place in Airflow, where every successful run counts as an update.`;
  return [{ rule: "lost-in-airflow", class: "NONE", text, span }];
}

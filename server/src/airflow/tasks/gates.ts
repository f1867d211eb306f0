/** Tasks that can hold back a run, and tasks that check how old an asset is, by what their code does. */
import type { Node } from "../../python/syntax/ast";
import { textOf } from "../../python/syntax/span";
import { libraryName } from "../../python/values";
import type { AirflowTask } from "../model";
import { durationOf } from "../objects/dates";
import { helperOf } from "../read/generated";
import { type Code, isOperator, mentions, raisedName, taskCode, valueIn } from "./code";

export interface Gate {
  readonly task: AirflowTask;
  /** It is a sensor, and looks again until it passes. */
  readonly waits: boolean;
  readonly readsEvents: boolean;
  /** One updated inlet is enough for it. */
  readonly passesOnAny: boolean;
  readonly readsRunTime: boolean;
  readonly readsClock: boolean;
  readonly readsKey: boolean;
  readonly readsSources: boolean;
}

const RUN_TIME = ["run_after", "logical_date", "data_interval_start", "data_interval_end", "ts", "start_date"];
const CLOCK = ["now", "utcnow", "today", "time"];

export function isSensor(task: AirflowTask): boolean {
  return isOperator(task, /Sensor(Operator|Async)?$/);
}

export function isExternalSensor(task: AirflowTask): boolean {
  return isOperator(task, /^ExternalTaskSensor/);
}

export function gateOf(task: AirflowTask): Gate | undefined {
  const code = taskCode(task);
  const waits = isSensor(task);
  const stops =
    isOperator(task, /ShortCircuit|Branch/) ||
    ["skip_if", "run_if"].some((name) => task.arguments.has(name)) ||
    mentions(code, "AirflowSkipException") ||
    (mentions(code, "inlet_events") && raises(code));
  if (!waits && !stops) return undefined;
  return {
    task,
    waits,
    readsEvents: mentions(code, "inlet_events"),
    passesOnAny: code.some(({ nodes }) => nodes.some(returnsAnyInlet)),
    readsRunTime: mentions(code, ...RUN_TIME),
    readsClock: mentions(code, ...CLOCK),
    readsKey: mentions(code, "partition_key", "partition_date"),
    readsSources: mentions(code, "source_dag_id", "source_dag_run"),
  };
}

/** Written as text, or as a member of `TriggerRule`. Empty if there is none, or it cannot be known. */
export function triggerRuleOf(task: AirflowTask): string {
  const value = task.arguments.get("trigger_rule")?.value;
  if (typeof value === "string") return value;
  return /\.TriggerRule\.([A-Z_]+)(\.value)?$/.exec(libraryName(value) ?? "")?.[1]?.toLowerCase() ?? "";
}

/** It runs whatever became of the tasks before it. */
export function alwaysRuns(task: AirflowTask): boolean {
  return /^(all_done|always)$/.test(triggerRuleOf(task));
}

/** It runs although a task before it has failed. */
export function ignoresFailures(task: AirflowTask): boolean {
  return /^(all_done\w*|always|none_skipped|(one|all)_failed)$/.test(triggerRuleOf(task));
}

function raises(code: readonly Code[]): boolean {
  return code.some(({ nodes }) => nodes.some((node) => raisedName(node) !== undefined || node.kind === "Assert"));
}

/** `return any(... inlet_events[each] ... for each in deps)`. */
function returnsAnyInlet(node: Node): boolean {
  const call = node.kind === "Return" ? node.value : null;
  if (call?.kind !== "Call" || textOf(call.func) !== "any") return false;
  const [over] = call.args;
  if (over?.kind !== "GeneratorExp" && over?.kind !== "ListComp") return false;
  return over.generators.some(({ target }) => textOf(over).includes(`[${textOf(target)}]`));
}

/** `load_orders`, `LoadOrders` and `load-orders` all give "load orders". */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^\p{L}\d]+/gu, " ")
    .toLowerCase();
}

export function wordsOfId({ id }: AirflowTask): string {
  return wordsOf(id.slice(id.lastIndexOf(".") + 1));
}

/** The id of a task that writes data, whatever that data is called. */
export const WRITES = /^(load|extract|ingest|write|store|save|build|update|record|log|publish|set)\b/;

/** It fails, or warns, when something is older than a limit. */
export function checksStaleness(task: AirflowTask): boolean {
  const made = helperOf(task.fn);
  if (made && /^(gates|watchdogs)\./.test(made.helper)) return made.helper.startsWith("watchdogs.");
  if (isSensor(task) || task.outlets.length > 0) return false;
  const code = taskCode(task);
  const readsClock = mentions(code, ...CLOCK);
  if (readsClock && mentions(code, "timestamp") && mentions(code, "inlet_events", "triggering_asset_events")) {
    return raises(code) || mentions(code, "warning", "error");
  }
  const words = wordsOfId(task);
  const isNamed =
    /\b(freshness|staleness)\b/.test(words) ||
    (/\b(fresh|stale)\b/.test(words) && /\b(check|assert|verify|ensure|is)\b/.test(words));
  // `dbt source freshness` is about what the DAG reads, not what it updates.
  const isOther = WRITES.test(words) || /\bsources? freshness\b/.test(words);
  return isNamed && !isOther && !isOperator(task, /^(Empty|Dummy)Operator$/);
}

/** The lengths of time that a task's own code names. */
export function durationsIn(task: AirflowTask): number[] {
  const passed = [...task.passed.values()].map(({ value }) => value);
  const written = taskCode(task).flatMap(({ fn, nodes }) =>
    nodes.flatMap((node) => {
      const mayBeOne =
        node.kind === "Name" || (node.kind === "Call" && /(timedelta|duration)$/.test(textOf(node.func)));
      return mayBeOne ? [valueIn(fn, node)] : [];
    }),
  );
  return [...passed, ...written].flatMap((value) => durationOf(value) ?? []);
}

/** Rewrites an `@asset` as an asset, a task and a DAG. */
import type { AirflowDag } from "../../../airflow/model";
import { expressionAt } from "../../../airflow/origin";
import { pyString } from "../../../emit/python/literals";
import { textOf } from "../../../python/syntax/span";
import type { Fix } from "../../types";
import { airflowName, fix } from "./fix";

export const ASSET_ARGUMENTS = ["name", "uri", "group", "extra", "watchers"];

/** What Airflow passes to a task's function by name. */
export const CONTEXT_KEY =
  /^(dag_run|dag|ti|task|task_instance|run_id|params|partition_(key|date)|logical_date|ds|ds_nodash|ts|ts_nodash|data_interval_(start|end)|(in|out)let_events|triggering_asset_events|macros|var|conn)$/;

const TASK_ARGUMENT =
  /^(retries|retry_\w+|max_retry_delay|pool\w*|queue|owner|email\w*|inlets|execution_timeout|executor\w*|priority_weight|weight_rule|trigger_rule|depends_on_past|on_retry_callback)$/;
const DAG_ARGUMENT =
  /^(schedule|is_paused_upon_creation|dag_display_name|description|params|on_(success|failure)_callback|access_control|owner_links|tags|max_active_(runs|tasks)|catchup|(start|end)_date|default_args|deadline|dagrun_timeout|doc_md|fail_fast)$/;

export function spellOutFixes({ id, origin, fn, release }: AirflowDag): Fix[] {
  const [call, node] = [expressionAt(origin.call), fn?.node];
  if (
    origin.api !== "asset" ||
    call?.kind !== "Call" ||
    node?.kind !== "FunctionDef" ||
    node.decoratorList.length !== 1
  )
    return [];
  const written = (wanted: (name: string) => boolean): string[] =>
    call.keywords.filter(({ arg }) => arg && wanted(arg)).map(textOf);
  const [ofAsset, ofTask, ofDag] = [
    written((name) => ASSET_ARGUMENTS.includes(name)),
    written((name) => TASK_ARGUMENT.test(name)),
    written((name) => DAG_ARGUMENT.test(name)),
  ];
  const placed = ofAsset.length + ofTask.length + ofDag.length + written((name) => name === "dag_id").length;
  const context = node.params.find(({ name, category }) => name === "context" && category !== "varKeyword");
  const isPassed = node.params.every(
    (each) => each === context || each.default || each.category.startsWith("var") || CONTEXT_KEY.test(each.name),
  );
  if (placed < call.keywords.length || !isPassed) return [];

  return [
    fix("Write it with @dag and @task", (editor) => {
      const file = editor.at(call);
      const [asset, task, dag] = ["Asset", "task", "dag"].map((name) => airflowName(file, name, release));
      const [taskName, dagName] = [file.freshName(`${node.name}_task`), file.freshName(`${node.name}_dag`)];
      const named = origin.arguments.has("name") ? ofAsset : [`name=${pyString(node.name)}`, ...ofAsset];
      // The function's name goes on meaning the asset, since other code may be scheduled on it.
      file.insertBefore(node, `${node.name} = ${asset}(${named.join(", ")})\n\n`);
      file.replace(
        call,
        `${task}(${[`task_id=${pyString(node.name)}`, `outlets=[${node.name}]`, ...ofTask].join(", ")})`,
      );
      file.replace(node.nameSpan, taskName);
      if (context) {
        file.removeItem(context);
        file.startBodyWith(node, `context = ${airflowName(file, "get_current_context", release)}()`);
      }
      const options = [`dag_id=${pyString(id)}`, ...ofDag].join(", ");
      file.insertAfter(node, `\n\n@${dag}(${options})\ndef ${dagName}():\n    ${taskName}()\n\n\n${dagName}()`);
    }),
  ];
}

/** The little that can be said of what tasks do: whether each op has one, and whether it does anything. */
import type { AirflowTask } from "../../airflow/model";
import { codeOf, isOperator, tasksBefore } from "../../airflow/tasks/code";
import { isLogging } from "../../airflow/tasks/dateReads";
import { gateOf } from "../../airflow/tasks/gates";
import type { Graph, GraphSource, Op } from "../../dagster/model";
import { FunctionValue } from "../../python/values";

/** The names of the nodes whose results an input takes. */
export function feedersOf(source: GraphSource): string[] {
  if (source.kind === "fan-in") return source.sources.flatMap(feedersOf);
  return source.kind === "output" ? [source.node] : [];
}

/** Whether Dagster's body calls anything but a log. */
export function hasWork(body: Op | Graph | { readonly kind: "opaque" }): boolean {
  if (body.kind === "opaque") return true;
  if (body.kind === "graph") return body.nodes.some(({ definition }) => hasWork(definition));
  const nodes = body.fn instanceof FunctionValue ? codeOf(body.fn).nodes : [];
  return nodes.some((node) => node.kind === "Call" && !isLogging(node));
}

function isBlank(task: AirflowTask): boolean {
  if (!task.fn) return !task.instance && isOperator(task, /^(Empty|Dummy)Operator$/);
  const isWrapped = task.wrappers.length > 0 || task.fn.unknownDecorators.length > 0;
  if (isWrapped || task.fn.node.kind === "Lambda") return false;
  return codeOf(task.fn).nodes.every(({ kind }) => kind === "Pass" || kind === "Expr" || kind === "Constant");
}

/** It does nothing, and does not stand at the end of unnamed tasks that may have done the work. */
export function isPlaceholder(task: AirflowTask): boolean {
  return isBlank(task) && tasksBefore(task).every((each) => each.outlets.length > 0 || isBlank(each) || gateOf(each));
}

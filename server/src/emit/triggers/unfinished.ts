import type { Span } from "../../python/syntax/span";
import { pyCall, pyString } from "../python/literals";
import type { DagFile } from "./types";

/** A task that fails, naming the source and the reason. */
export function unfinishedTask(span: Span, reason: string, taskId: string, file: DagFile): string {
  const message = pyString(file.unfinished(span, reason, taskId));
  const decorator = pyCall(file.imports.from("airflow.sdk", "task"), [], { task_id: pyString(taskId) });
  return `${decorator}(lambda: ${pyCall(file.imports.from("include.unfinished", "unfinished"), [message])})()`;
}

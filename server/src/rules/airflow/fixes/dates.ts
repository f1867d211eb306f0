/** Replaces what comes from the logical date, for runs that have none. */
import type { AirflowDag } from "../../../airflow/model";
import type { DateRead } from "../../../airflow/tasks/dateReads";
import { runsHaveKeys } from "../../../airflow/tasks/outletKeys";
import { atLeast } from "../../../airflow/versions";
import { textOf } from "../../../python/syntax/span";
import type { Fix } from "../../types";
import type { FileEdit } from "./fileEdit";
import { fix } from "./fix";

const FORMATS: Readonly<Record<string, string>> = { ds: "%Y-%m-%d", ds_nodash: "%Y%m%d", ts_nodash: "%Y%m%dT%H%M%S" };

export function dateFixes({ schedule, release }: AirflowDag, read: DateRead): Fix[] {
  const { name, span } = read;
  const isKeyed = runsHaveKeys(schedule);
  // In a keyed run the tick is not the date of the data, so only the key will do.
  const hasSubstitute = isKeyed
    ? name === "ds"
    : /^(ds|ds_nodash|ts|ts_nodash|logical_date|data_interval_end)$/.test(name);
  const isEditable = read.form === "template" ? read.template.isExact : read.form !== "optional";
  if (!hasSubstitute || !isEditable || !atLeast(release, "3.0")) return [];

  const python = (file: FileEdit, run: string, quote = '"'): string => {
    const date = `(${run}.logical_date or ${run}.run_after)`;
    if (isKeyed) return `${run}.partition_key`;
    if (name === "ts") return `${date}.isoformat()`;
    return FORMATS[name]
      ? `${date}.strftime(${quote}${FORMATS[name]}${quote})`
      : `${file.module("pendulum")}.instance${date}`;
  };
  const edit = (file: FileEdit): void => {
    if (read.form === "template") {
      const date = "(dag_run.logical_date or dag_run.run_after)";
      const filtered = read.template.isWholeTag ? `${date} | ${name}` : `(${date} | ${name})`;
      file.replace(span, isKeyed ? "dag_run.partition_key" : /^(ds|ts)/.test(name) ? filtered : date);
    } else if (read.form === "item") {
      const quote = textOf(read.item.slice).charAt(0);
      file.replace(span, python(file, `${textOf(read.item.value)}[${quote}dag_run${quote}]`, quote));
    } else if (read.form === "parameter" && read.fn.node.kind === "FunctionDef") {
      const { parameter, fn } = read;
      if (fn.node.params.some((other) => other.name === "dag_run")) file.removeItem(parameter);
      else file.replace(parameter, parameter.default ? "dag_run=None" : "dag_run");
      file.startBodyWith(read.fn.node, `${name} = ${python(file, "dag_run")}`);
    }
  };
  return [fix(isKeyed ? "Use the partition key" : "Fall back on run_after", (editor) => edit(editor.at(span)))];
}

/** An asset that is a DAG by itself, written with Airflow's `@asset`. */
import type { PlannedDag } from "../../plan/types";
import { imported } from "../code/symbols";
import { type Keywords, pyCall, pyString } from "../python/literals";
import { dagBody } from "../triggers/index";
import type { DagFile } from "../triggers/types";

/** The arguments of a DAG that `@asset` takes too. It never catches up. */
const ACCEPTED = /^(schedule|is_paused_upon_creation|description|tags|params|on_(success|failure)_callback)$/;

/** The decorator, unless the DAG needs more than it can say. */
export function standaloneAsset(
  dag: PlannedDag,
  { catchup, ...keywords }: Keywords,
  file: DagFile,
): string | undefined {
  const [task, ...others] = dag.tasks;
  const [outlet, ...moreOutlets] = task?.outlets ?? [];
  if (dag.role !== "standalone" || !outlet || others.length + moreOutlets.length > 0 || catchup === "True")
    return undefined;
  if (Object.entries(keywords).some(([name, value]) => value !== undefined && !ACCEPTED.test(name))) return undefined;
  // It can hold one task, and so no guard.
  if (task?.inlets.length || dagBody(dag, file, { statements: [], first: [] }).length > 0) return undefined;
  const asset = file.asset(outlet);
  return pyCall(imported("airflow.sdk", "asset"), [], {
    name: `${asset}.name`,
    uri: `${asset}.uri`,
    dag_id: pyString(dag.id),
    ...keywords,
  });
}

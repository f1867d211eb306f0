/** Fixes that bring a DAG's trigger into line with the plan. */
import type { AirflowDag } from "../../../airflow/model";
import { pyDatetime, pyList } from "../../../emit/python/literals";
import type { Analysis } from "../../../plan/analysis";
import { isSame } from "../../../plan/compare/helpers";
import type { Difference } from "../../../plan/compare/types";
import type { Guard, PlannedDag } from "../../../plan/types";
import type { Statement } from "../../../python/syntax/ast";
import { bodyOf } from "../../../python/syntax/body";
import { shortestGap } from "../../../time";
import { SECOND } from "../../../zones";
import type { Fix } from "../../types";
import { assetSource, canWrite, isEditable, plannedSource, scheduleSite, setSchedule } from "./assets";
import type { FileEdit } from "./fileEdit";
import { airflowName, fix } from "./fix";
import { nodesAround } from "./nodes";

export function plannedFixes(analysis: Analysis, planned: PlannedDag, { dag, aspect }: Difference): Fix[] {
  if (!isEditable(analysis, dag)) return [];
  const { call, api } = dag.origin;
  const editing = (title: string, edit: (file: FileEdit) => void): Fix[] => [
    fix(title, (editor) => edit(editor.at(call))),
  ];
  const takesOptions = !api.startsWith("asset");
  if (aspect === "catchup") return editing("Set catchup=False", (file) => file.setKeyword(call, "catchup", "False"));
  if (aspect === "concurrency" && takesOptions) {
    return editing("Set max_active_runs=1", (file) => file.setKeyword(call, "max_active_runs", "1"));
  }
  const addGuard = guardWriter(analysis, planned, dag);
  if (aspect === "guard") return addGuard ? editing("Wait for the upstreams after each tick", addGuard) : [];
  if (aspect !== "schedule" || !canWrite(analysis, dag, planned.schedule)) return [];
  return editing("Use the planned schedule", (file) => {
    setSchedule(file, dag, plannedSource(scheduleSite(analysis, file, dag), planned.schedule));
    if (planned.maxActiveRuns === 1 && dag.maxActiveRuns !== 1 && takesOptions)
      file.setKeyword(call, "max_active_runs", "1");
    for (const [name, bound] of [
      ["start_date", planned.startDate],
      ["end_date", planned.endDate],
    ] as const) {
      if (bound !== undefined && takesOptions) file.setKeyword(call, name, pyDatetime(bound, file));
    }
    addGuard?.(file);
  });
}

/** The last statement of the block that makes a DAG's tasks. */
function lastStatementOf({ origin, fn }: AirflowDag): Statement | undefined {
  const [, block] = origin.api === "DAG" ? nodesAround(origin.call) : [];
  const body =
    origin.api === "dag" && fn?.node.kind === "FunctionDef"
      ? bodyOf(fn.node)
      : block?.kind === "With"
        ? block.body
        : [];
  const last = body.at(-1);
  return last?.kind === "Return" ? undefined : last;
}

/** Writes a sensor for `on_cron`, if the DAG has no task that looks at its inlets and each key reads only itself. */
function guardWriter(analysis: Analysis, planned: PlannedDag, dag: AirflowDag): ((file: FileEdit) => void) | undefined {
  const guard = planned.guards.find(
    (each): each is Guard & { kind: "updated-since-tick" } => each.kind === "updated-since-tick",
  );
  const own = planned.keys.kind === "run-key" ? planned.keys.partitions : undefined;
  const keyed = guard?.deps.filter(({ keys }) => keys) ?? [];
  const isSimple =
    keyed.length === 0 ||
    (keyed.length === guard?.deps.length && keyed.every(({ keys }) => isSame(keys?.partitions, own)));
  const hasSensor = dag.tasks.some(
    ({ inlets, classes }) => inlets.length > 0 && classes.includes("BaseSensorOperator"),
  );
  const last = guard && isSimple && !hasSensor ? lastStatementOf(dag) : undefined;
  if (!guard || !last) return undefined;
  return (file) => {
    const site = { analysis, file, span: dag.origin.call, release: dag.release };
    const gap = shortestGap("airflow", { crons: [guard.cron], timezone: guard.timezone }, analysis.now) / SECOND;
    const poke = Math.min(60, gap / 4);
    const sameKey = keyed.length > 0 ? " and event.partition_key == dag_run.partition_key" : "";
    file.insertAfter(
      last,
      `
upstreams = ${pyList(guard.deps.map(({ asset }) => assetSource(site, asset)))}

@${airflowName(file, "task", dag.release)}.sensor(inlets=upstreams, mode="reschedule", poke_interval=${poke}, timeout=${gap - 2 * poke}, soft_fail=True)
def deps_updated(*, dag_run=None, inlet_events=None):
    def updated(upstream):
        return any(event.timestamp >= dag_run.run_after${sameKey} for event in inlet_events[upstream])

    return dag_run.run_type != "scheduled" or all(map(updated, upstreams))

guard = deps_updated()
guard >> [first for first in guard.operator.dag.roots if first is not guard.operator]`,
    );
  };
}

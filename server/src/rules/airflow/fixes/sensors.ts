/** Replaces a DAG's `ExternalTaskSensor`s by outlets upstream and an asset schedule. */
import type { AirflowDag, AirflowTask } from "../../../airflow/model";
import { given, textArgument } from "../../../airflow/origin";
import { runsHaveKeys } from "../../../airflow/tasks/outletKeys";
import { atLeast } from "../../../airflow/versions";
import { pyList, pyString } from "../../../emit/python/literals";
import type { Analysis } from "../../../plan/analysis";
import { assetsOf } from "../../../plan/compare/behaviour";
import type { BinOp } from "../../../python/syntax/ast";
import { outerSpan, type Span, textOf } from "../../../python/syntax/span";
import { walk } from "../../../python/syntax/walk";
import type { Fix } from "../../types";
import { assetSource, declarationSource, isEditable, scheduleSite, setSchedule } from "./assets";
import type { FileEdit } from "./fileEdit";
import { airflowName, fix, makesOnlyOne } from "./fix";
import { keywordOf, nodesAround, statementsOf } from "./nodes";

export function sensorFixes(
  analysis: Analysis,
  dag: AirflowDag,
  upstreams: ReadonlyMap<AirflowTask, AirflowDag | undefined>,
): Fix[] {
  const { airflow } = analysis;
  const awaited = [...upstreams].flatMap(([sensor, upstream]) => {
    const task =
      upstream && upstream !== dag && !runsHaveKeys(upstream.schedule) ? awaitedTask(sensor, upstream) : undefined;
    const canTakeOutlet =
      task && (task.outlets.length > 0 || (makesOnlyOne(airflow, task.origin.call) && !task.arguments.has("outlets")));
    return upstream && task && canTakeOutlet && makesOnlyOne(airflow, sensor.origin.call)
      ? [[task, upstream] as const]
      : [];
  });
  if (awaited.length < upstreams.size || !isEditable(analysis, dag) || runsHaveKeys(dag.schedule)) return [];
  return [
    fix("Replace the sensors with an outlet and an asset schedule", (editor) => {
      const file = editor.at(dag.origin.call);
      const site = scheduleSite(analysis, file, dag);
      const sources = Array.from(new Map(awaited), ([task, { id, release }]) => {
        const [existing] = assetsOf(airflow, task.outlets);
        if (existing) return assetSource(site, existing);
        const asset = { name: `${id}.${task.id}`, uri: `${id}.${task.id}` };
        const theirs = editor.at(task.origin.call);
        theirs.setKeyword(task.origin.call, "outlets", pyList([declarationSource(theirs, asset, release)]));
        if (!atLeast(dag.release, "3.0")) return declarationSource(file, asset, dag.release);
        return `${airflowName(file, "Asset", dag.release)}.ref(name=${pyString(asset.name)})`;
      });
      setSchedule(file, dag, pyList(sources));
      for (const { origin } of upstreams.keys()) removeSensor(editor.at(origin.call), origin.call, dag);
    }),
  ];
}

/** The one task whose success the sensor waits for. */
function awaitedTask(sensor: AirflowTask, { tasks }: AirflowDag): AirflowTask | undefined {
  if (["external_task_ids", "external_task_group_id", "execution_date_fn"].some((name) => given(sensor, name)))
    return undefined;
  const id = textArgument(sensor, "external_task_id");
  const candidates = tasks.filter((task) =>
    given(sensor, "external_task_id") ? task.id === id : task.downstream.size === 0,
  );
  return candidates.length === 1 && !candidates[0]?.mappedAt ? candidates[0] : undefined;
}

/** A sensor that only leads chains of `>>` is taken out. Any other keeps its place in the graph, as an empty task. */
function removeSensor(file: FileEdit, call: Span, { release }: AirflowDag): void {
  const [statement] = nodesAround(call);
  const variable =
    statement?.kind === "Assign" && statement.targets[0]?.kind === "Name" ? statement.targets[0].id : undefined;
  const uses: Span[] = variable ? [] : [call];
  walk(statementsOf(call.unit.file), (node) => {
    if (node.kind === "Name" && node.id === variable && node.ctx === "Load") uses.push(node);
  });
  const chains = uses.flatMap((use) => chainLedBy(use) ?? []);
  if (statement && chains.length === uses.length && chains.length > 0) {
    if (variable) file.removeStatement(statement);
    for (const { first, whole } of chains) {
      if (first === whole && first.right.kind === "Name") file.removeStatement(whole);
      else file.replace({ ...first, to: outerSpan(first.right).from }, "");
    }
    return;
  }
  const kept = ["task_id", "dag", "task_group"].flatMap((name) => keywordOf(call, name) ?? []).map(textOf);
  file.replace(call, `${airflowName(file, "EmptyOperator", release)}(${kept.join(", ")})`);
}

function chainLedBy(use: Span): { first: BinOp; whole: BinOp } | undefined {
  const around = nodesAround(use);
  const links = around.slice(
    0,
    Math.max(
      0,
      around.findIndex(({ kind }) => kind === "Expr"),
    ),
  );
  const shifts = links.filter((node): node is BinOp => node.kind === "BinOp" && node.op === ">>");
  const [first, whole] = [shifts[0], shifts.at(-1)];
  const leads =
    shifts.length === links.length && shifts.every(({ left }, index) => left === (shifts[index - 1] ?? use));
  return first && whole && leads ? { first, whole } : undefined;
}

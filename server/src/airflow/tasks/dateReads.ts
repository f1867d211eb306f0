/** Where a task reads the parts of its context that come from the run's logical date. */
import type { Program } from "../../python/program";
import type { Expression, Name, Node, Parameter, Subscript } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import type { FunctionValue } from "../../python/values";
import type { AirflowDag, AirflowSchedule, AirflowTask } from "../model";
import { helperOf } from "../read/generated";
import { ancestorsOf, type Code, codeOf, entryPoints, mentions, taskCode } from "./code";
import { runsHaveKeys } from "./outletKeys";
import { type TemplateName, templateNames } from "./templates";

const DATE_NAMES = [
  "ds",
  "ds_nodash",
  "ts",
  "ts_nodash",
  "ts_nodash_with_tz",
  "logical_date",
  "data_interval_start",
  "data_interval_end",
  "prev_data_interval_start_success",
  "prev_data_interval_end_success",
];
const RUN_DATE = /^(logical_date|data_interval_(start|end))$/;

export type DateRead = {
  readonly name: string;
  readonly span: Span;
  /** The code copes with its absence. */
  readonly isGuarded: boolean;
} & (
  | { readonly form: "template"; readonly template: TemplateName }
  | { readonly form: "parameter"; readonly parameter: Parameter; readonly fn: FunctionValue; readonly isUsed: boolean }
  | { readonly form: "item"; readonly item: Subscript }
  /** `dag_run.logical_date`, or `context.get("ds")`. */
  | { readonly form: "optional" }
);

/** Whether Airflow 3 starts some of this schedule's runs with no logical date. */
export function lacksLogicalDate(schedule: AirflowSchedule): boolean {
  return "assets" in schedule || runsHaveKeys(schedule);
}

export function dateReads(program: Program, dag: AirflowDag, task: AirflowTask): DateRead[] {
  const reached = taskCode(task);
  if (!mentions(reached, ...DATE_NAMES)) return templateReads(program, dag, task);
  const given = contextParameters(task, reached);
  const inCode = reached.flatMap((code) => {
    if (!mentions([code], ...DATE_NAMES)) return [];
    const takesContext = code.fn === task.fn && !task.origin.api.startsWith("asset");
    return [...(takesContext ? parameterReads(code, task) : []), ...expressionReads(code, given.get(code.fn))];
  });
  return [
    ...inCode.filter((read) => read.form === "optional" || !mayBeSupplied(task, read.name)),
    ...templateReads(program, dag, task),
  ];
}

/** Whether the task's caller, or a decorator of the project's, may pass it this name. */
function mayBeSupplied(task: AirflowTask, name: string): boolean {
  const wrappers = task.wrappers.filter((wrapper) => !helperOf(wrapper));
  return task.passed.has(name) || task.mayBePassedMore || mentions(wrappers.map(codeOf), name);
}

/** The parameters that hold the context: a task's own, and those of the helpers to which it always hands that. */
function contextParameters(task: AirflowTask, reached: readonly Code[]): Map<FunctionValue, string[]> {
  const holdsContext = ({ name, category }: Parameter): boolean =>
    category === "varKeyword" || (name === "context" && !task.passed.has(name));
  const given = new Map(
    entryPoints(task).map((fn) => [fn, fn.node.params.filter(holdsContext).map(({ name }) => name)]),
  );
  for (const code of reached) {
    const isContext = contextTest(code, given.get(code.fn));
    if (copesWithoutDate(code, isContext)) continue;
    for (const [call, callee] of code.calls) {
      if (callee.definingClass || ancestorsOf(code, call).some(({ kind }) => /^(If|IfExp|Try)$/.test(kind))) continue;
      const names = [
        ...call.args.map((argument, index) => isContext(argument) && callee.node.params[index]?.name),
        ...call.keywords.map(({ arg, value }) => isContext(value) && arg),
      ].filter((name) => typeof name === "string");
      given.set(callee, [...(given.get(callee) ?? []), ...names]);
    }
  }
  return given;
}

/** It may supply the date itself, or read it only when there is one. */
function copesWithoutDate(code: Code, isContext: (node: Expression) => boolean): boolean {
  return branchesOnRun(code) || code.nodes.some((node) => changesEntry(node, isContext));
}

function changesEntry(node: Node, isContext: (node: Expression) => boolean): boolean {
  if (node.kind === "Subscript") return node.ctx === "Store" && isContext(node.value);
  return node.kind === "Attribute" && /^(update|setdefault)$/.test(node.attr) && isContext(node.value);
}

function templateReads(program: Program, dag: AirflowDag, task: AirflowTask): DateRead[] {
  const isStrict = !dag.origin.arguments.has("template_undefined");
  return templateNames(program, dag, task).flatMap((template) => templateRead(template, isStrict));
}

function templateRead(template: TemplateName, isStrict: boolean): DateRead[] {
  const [root = "", member = "", more] = template.path.split(".");
  const { span } = template;
  const isGuarded = template.isGuarded || !isStrict;
  if (DATE_NAMES.includes(root)) return [{ form: "template", name: root, span, isGuarded, template }];
  const isOfRun = root === "dag_run" && RUN_DATE.test(member);
  return isOfRun ? [{ form: "optional", name: member, span, isGuarded: isGuarded || !more }] : [];
}

function parameterReads(code: Code, task: AirflowTask): DateRead[] {
  const { fn } = code;
  const byPosition = task.arguments.has("op_args") || task.passed.has("*0");
  if (byPosition) return [];
  return fn.node.params
    .filter(({ name }) => DATE_NAMES.includes(name))
    .map((parameter) => {
      const { name, nameSpan: span } = parameter;
      const uses = code.nodes.filter((node) => node.kind === "Name" && node.id === name);
      const breaksOnNone = uses.some((use) => needsValue(code, use)) && !uses.some((use) => isTested(code, use));
      const fallback = fn.defaults.get(name);
      const isGuarded = fallback !== undefined && (fallback !== null || !breaksOnNone || branchesOnRun(code));
      return { form: "parameter", name, span, isGuarded, parameter, fn, isUsed: uses.length > 0 };
    });
}

function expressionReads(code: Code, given: readonly string[] | undefined): DateRead[] {
  const isContext = contextTest(code, given);
  const copes = copesWithoutDate(code, isContext);
  return code.nodes.flatMap((node): DateRead[] => {
    const isCaught = (): boolean =>
      copes || ancestorsOf(code, node).some((each) => each.kind === "Try" && each.handlers.length > 0);
    if (node.kind === "Subscript" && node.ctx === "Load" && isContext(node.value)) {
      const name = dateNameIn(node.slice);
      return name ? [{ form: "item", name, span: node, isGuarded: isCaught(), item: node }] : [];
    }
    const name = optionalName(node, isContext);
    return name ? [{ form: "optional", name, span: node, isGuarded: !needsValue(code, node) || isCaught() }] : [];
  });
}

function dateNameIn(node: Expression | undefined): string | undefined {
  return node?.kind === "Constant" && node.type === "str" && DATE_NAMES.includes(node.value) ? node.value : undefined;
}

function optionalName(node: Node, isContext: (node: Expression) => boolean): string | undefined {
  if (node.kind === "Attribute") {
    return RUN_DATE.test(node.attr) && /\bdag_run(["']\])?$/.test(textOf(node.value)) ? node.attr : undefined;
  }
  if (node.kind !== "Call" || node.func.kind !== "Attribute" || node.func.attr !== "get") return undefined;
  return node.args.length === 1 && isContext(node.func.value) ? dateNameIn(node.args[0]) : undefined;
}

function getsContext(node: Expression): boolean {
  return node.kind === "Call" && dottedName(node.func)?.endsWith("get_current_context") === true;
}

/** Tells the expressions that are surely the context. `given` are the parameters that hold it. */
function contextTest(code: Code, given: readonly string[] = []): (node: Expression) => boolean {
  const [holding, rebound] = [new Set(given), new Set<string>()];
  for (const node of code.nodes) {
    if (node.kind !== "Name" || node.ctx !== "Store") continue;
    const parent = code.parents.get(node);
    const value = parent?.kind === "Assign" || parent?.kind === "AnnAssign" ? parent.value : null;
    (value && getsContext(value) ? holding : rebound).add(node.id);
  }
  const isShadowed = (node: Name): boolean =>
    ancestorsOf(code, node).some((each) => "params" in each && each.params.some(({ name }) => name === node.id));
  return (node) =>
    node.kind === "Name" ? holding.has(node.id) && !rebound.has(node.id) && !isShadowed(node) : getsContext(node);
}

/** Whether None in this place raises, or ends up in a path or a query. */
function needsValue(code: Code, node: Node): boolean {
  const parent = code.parents.get(node);
  if (parent?.kind === "FormattedValue") return !ancestorsOf(code, node).some(isLogging);
  if (parent?.kind === "BinOp") return parent.op !== "%";
  return (parent?.kind === "Attribute" || parent?.kind === "Subscript") && parent.value === node;
}

export function isLogging(node: Node): boolean {
  const name = node.kind === "Call" ? dottedName(node.func) : null;
  return name !== null && /^(p?print|.*log\w*\.(debug|info|warning|error|exception))$/i.test(name);
}

function isTested(code: Code, node: Node): boolean {
  const parent = code.parents.get(node);
  if (node.kind === "Name" && node.ctx === "Store") return true;
  if (parent?.kind === "If" || parent?.kind === "IfExp") return parent.test === node;
  return parent?.kind === "BoolOp" || parent?.kind === "Compare" || parent?.kind === "UnaryOp";
}

/** Whether it asks what kind of run it is in, or whether the date is there. */
function branchesOnRun({ nodes }: Code): boolean {
  const asks =
    /\b(run_type|run_id|triggering_\w+|partition_key)\b|\.get\(|["'] +(not +)?in\b|\.(logical_date|data_interval_\w+)\b(?!\.)/;
  return nodes.some((node) => {
    if (node.kind === "BoolOp") return node.values.slice(0, -1).some((value) => asks.test(textOf(value)));
    return (node.kind === "If" || node.kind === "IfExp") && asks.test(textOf(node.test));
  });
}

/** Where a task reads the parts of its context that come from the run's logical date. */
import type { Program } from "../../python/program";
import type { Expression, Node, Parameter, Subscript } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import type { FunctionValue } from "../../python/values";
import type { AirflowDag, AirflowSchedule, AirflowTask } from "../model";
import { ancestorsOf, type Code, entryPoints, mentions, taskCode } from "./code";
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
  | { readonly form: "parameter"; readonly parameter: Parameter; readonly fn: FunctionValue }
  | { readonly form: "item"; readonly item: Subscript }
  /** `dag_run.logical_date`, or `context.get("ds")`. */
  | { readonly form: "optional" }
);

/** Whether Airflow 3 starts some of this schedule's runs with no logical date. */
export function lacksLogicalDate(schedule: AirflowSchedule): boolean {
  return "assets" in schedule || runsHaveKeys(schedule);
}

export function dateReads(program: Program, dag: AirflowDag, task: AirflowTask): DateRead[] {
  const entries = entryPoints(task);
  const reached = taskCode(task);
  if (!mentions(reached, ...DATE_NAMES)) return templateReads(program, dag, task);
  const given = contextParameters(entries, reached);
  const inCode = reached.flatMap((code) => {
    if (!mentions([code], ...DATE_NAMES)) return [];
    const takesContext = code.fn === task.fn && !task.origin.api.startsWith("asset");
    return [...(takesContext ? parameterReads(code, task) : []), ...expressionReads(code, given.get(code.fn))];
  });
  return [
    ...inCode.filter((read) => read.form === "optional" || !task.passed.has(read.name)),
    ...templateReads(program, dag, task),
  ];
}

/** The parameters that hold the context: a task's own, and those of the helpers to which it always hands that. */
function contextParameters(entries: readonly FunctionValue[], reached: readonly Code[]): Map<FunctionValue, string[]> {
  const holdsContext = ({ name, category }: Parameter): boolean => category === "varKeyword" || name === "context";
  const given = new Map(entries.map((fn) => [fn, fn.node.params.filter(holdsContext).map(({ name }) => name)]));
  for (const code of reached) {
    const contexts = contextNames(code, given.get(code.fn));
    const isContext = (node: Expression): boolean => (node.kind === "Name" ? contexts.has(node.id) : getsContext(node));
    // The caller may supply the date, or call only when there is one.
    if (branchesOnRun(code) || code.nodes.some((node) => changesEntry(node, isContext))) continue;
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
  const keywords = task.arguments.get("op_kwargs");
  if (byPosition || (keywords && task.passed.size === 0)) return [];
  return fn.node.params
    .filter(({ name }) => DATE_NAMES.includes(name))
    .map((parameter) => {
      const { name, nameSpan: span } = parameter;
      const uses = code.nodes.filter((node) => node.kind === "Name" && node.id === name);
      const breaksOnNone = uses.some((use) => needsValue(code, use)) && !uses.some((use) => isTested(code, use));
      const fallback = fn.defaults.get(name);
      const isGuarded = fallback !== undefined && (fallback !== null || !breaksOnNone || branchesOnRun(code));
      return { form: "parameter", name, span, isGuarded, parameter, fn };
    });
}

function expressionReads(code: Code, given: readonly string[] | undefined): DateRead[] {
  const contexts = contextNames(code, given);
  const isContext = (node: Expression): boolean => (node.kind === "Name" ? contexts.has(node.id) : getsContext(node));
  const branches = branchesOnRun(code);
  return code.nodes.flatMap((node): DateRead[] => {
    const isCaught = (): boolean =>
      branches || ancestorsOf(code, node).some((each) => each.kind === "Try" && each.handlers.length > 0);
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

function contextNames({ nodes }: Code, given: readonly string[] = []): Set<string> {
  const assigned = nodes.flatMap((node) => {
    if (node.kind !== "Assign" && node.kind !== "AnnAssign") return [];
    const target = node.kind === "Assign" ? node.targets[0] : node.target;
    return target?.kind === "Name" && node.value && getsContext(node.value) ? [target.id] : [];
  });
  return new Set([...given, ...assigned]);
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

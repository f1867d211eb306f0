/** The function under a task's decorators: the user's own where it can be, or else a few lines that call theirs. */
import type { Parameter } from "../../dagster/model";
import type { FunctionDef } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { locate } from "../../python/syntax/span";
import { commentsWithin, indentationAt, lineStart } from "../code/edits";
import { isDocstring } from "../project/module";
import type { FunctionPiece } from "../project/pieces";
import { bodyReferences } from "../project/resolver";
import type { FunctionSource } from "../project/sources";
import { indent, pyCall, pyString } from "../python/literals";
import { airflowContext } from "../rewrite/members";
import { isStepDefinition } from "../rewrite/roles";
import type { Surroundings } from "../rewrite/surroundings";
import type { TaskReport } from "./draft";

export interface FunctionPlan {
  readonly wantedName: string;
  /** Absent when there is nothing to call, and the report says why. */
  readonly source: FunctionSource | undefined;
  readonly parameters: readonly Parameter[];
  /** The code for each parameter that the function fills itself. */
  readonly values: ReadonlyMap<string, string>;
  /** The parameters that it still takes. */
  readonly passed?: readonly string[];
  readonly lead: readonly string[];
  readonly report: TaskReport;
  decorators(name: string): readonly string[];
}

export interface TaskFunction extends FunctionPlan {
  /** The placeholder for its name. */
  readonly name: string;
}

function contextName({ parameters }: FunctionPlan): string | undefined {
  return parameters.find(({ role }) => role === "context")?.name;
}

function leadOf({ report, lead }: FunctionPlan): string[] {
  return [...report.refusals.map((message) => `raise NotImplementedError(${pyString(message)})`), ...lead];
}

function headOf(plan: FunctionPlan, name: string): string {
  const decorators = plan.decorators(name).map((decorator) => `@${decorator}\n`);
  return `${decorators.join("")}def ${name}(${plan.passed?.join(", ") ?? ""}):`;
}

/** Whether the function does the same with its parameters turned into its first statements. */
export function canBeInline(plan: FunctionPlan): boolean {
  if (plan.source?.how !== "name") return false;
  const { fn, resolver, module } = plan.source.piece;
  if (fn.kind === "Lambda" || fn.isAsync || fn.typeParams.length > 0) return false;
  const isPlain = fn.decoratorList.length === (isStepDefinition(resolver, fn) ? 1 : 0);
  const given = [...plan.values.keys(), ...(plan.passed ?? []), ...(contextName(plan) ? [contextName(plan)] : [])];
  const isFilled = fn.params.length === given.length && fn.params.every(({ name }) => given.includes(name));
  const [first] = bodyOf(fn);
  return (
    isPlain && isFilled && first !== undefined && lineStart(module.text, locate(first).start) > locate(fn.header).end
  );
}

export function inlineFunction(
  plan: FunctionPlan,
  piece: FunctionPiece,
  fn: FunctionDef,
  surroundings: Surroundings,
): string {
  const { edits, read } = piece.rewritten(surroundings).rewriter;
  const { text } = piece.module;
  const body = bodyOf(fn);
  const isRead = (name: string): boolean =>
    bodyReferences(fn).some((use) => use.id === name && use.ctx !== "Store" && read.has(use));
  const context = contextName(plan);
  const prologue = [
    ...leadOf(plan),
    ...(context && isRead(context) ? [`${context} = ${airflowContext()}`] : []),
    ...Array.from(plan.values, ([name, code]) => (isRead(name) ? `${name} = ${code}` : code)),
  ];
  const [first = fn] = body;
  const { start, end } = { start: locate(fn.header).end, end: locate(fn).end };
  const { before, after } = piece.module.commentsAround(fn);
  // After the docstring, and ahead of any comment on the first statement.
  const lineEnd = text.indexOf("\n", isDocstring(body[0]) ? locate(first).end : start);
  const split = lineEnd < 0 ? end : Math.min(lineEnd, end);
  const indentation = indentationAt(text, locate(first).start);
  const added = prologue.map((statement) => `\n${indentation}${statement}`).join("");
  return (
    before +
    commentsWithin(fn.unit.file, { start: locate(fn).start, end: start }) +
    headOf(plan, fn.name) +
    edits.render({ start, end: split }) +
    added +
    edits.render({ start: split, end }) +
    after
  );
}

export function callingFunction(plan: FunctionPlan, name: string, callee: string | undefined): string {
  const positional = [...(contextName(plan) ? [airflowContext()] : []), ...(plan.passed ?? [])];
  const call = callee && `return ${pyCall(callee, positional, Object.fromEntries(plan.values))}`;
  return `${headOf(plan, name)}\n${indent([...leadOf(plan), ...(call ? [call] : [])].join("\n"))}`;
}

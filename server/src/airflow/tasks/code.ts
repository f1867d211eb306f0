/** What the functions of a task say, read from their syntax. None of it is run. */
import type { Call as CallNode, Expression, If, Node } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { scopeOf } from "../../python/syntax/scopes";
import { dottedName, type Nodes, walk } from "../../python/syntax/walk";
import { FunctionValue, type Value } from "../../python/values";
import { noteRead } from "../memo";
import type { AirflowTask } from "../model";
import { functionOf } from "../objects/decorators";

export interface Code {
  readonly fn: FunctionValue;
  /** Parents before children. */
  readonly nodes: readonly Node[];
  readonly parents: ReadonlyMap<Node, Node | null>;
  /** Its parameters, names, attributes, keywords and one-word strings. */
  readonly words: ReadonlySet<string>;
  /** Of those, the attributes and strings: what may name an entry of something else. */
  readonly keys: ReadonlySet<string>;
  /** The project's functions that it calls. */
  readonly calls: ReadonlyMap<CallNode, FunctionValue>;
}

const codes = new WeakMap<FunctionValue, { body: Nodes; code: Code }>();

export function codeOf(fn: FunctionValue): Code {
  const body = fn.node.kind === "Lambda" ? fn.node.body : bodyOf(fn.node);
  noteRead(fn.node.unit.file);
  const known = codes.get(fn);
  if (known?.body === body) return known.code;
  const parents = new Map<Node, Node | null>();
  const words = new Set(fn.node.params.map(({ name }) => name));
  const keys = new Set<string>();
  const calls = new Map<CallNode, FunctionValue>();
  walk(body, (node, parent) => {
    if (parent?.kind === "If" && isRuledOut(fn, parent, node)) return false;
    parents.set(node, parent);
    const word = wordOf(node);
    if (word) words.add(word);
    if (word && (node.kind === "Attribute" || node.kind === "Constant")) keys.add(word);
    const callee = node.kind === "Call" && calleeOf(fn, node.func);
    if (callee) calls.set(node, callee);
    return true;
  });
  const code = { fn, nodes: [...parents.keys()], parents, words, keys, calls };
  codes.set(fn, { body, code });
  return code;
}

/** A branch on a flag that the function's factory has already fixed. */
function isRuledOut(fn: FunctionValue, { test, body, orelse }: If, child: Node): boolean {
  if (test.kind !== "Name" || fn.scope.definingScope(test.id)?.isModule !== false) return false;
  const flag = valueIn(fn, test);
  return typeof flag === "boolean" && (flag ? orelse : body).some((statement) => statement === child);
}

function wordOf(node: Node): string | null {
  if (node.kind === "Name") return node.id;
  if (node.kind === "Attribute") return node.attr;
  if (node.kind === "Keyword") return node.arg;
  return node.kind === "Constant" && node.type === "str" && /^\w+$/.test(node.value) ? node.value : null;
}

function calleeOf(fn: FunctionValue, callee: Expression): FunctionValue | undefined {
  const [root, member, more] = dottedName(callee)?.split(".") ?? [];
  if (root === undefined) return undefined;
  if (root === "self" && member && !more) return functionOf(fn.definingClass?.lookup(member));
  return fn.scope.lookup(root) === undefined ? undefined : functionOf(valueIn(fn, callee));
}

/** The value of an expression in a body, unless it depends on the function's own variables. */
export function valueIn(fn: FunctionValue, expression: Expression): Value | undefined {
  const { locals } = scopeOf(fn.node);
  let isLocal = false;
  walk(expression, (node) => {
    isLocal ||= node.kind === "Name" && locals.has(node.id);
  });
  return isLocal ? undefined : fn.scope.evaluate(expression);
}

/** These functions first, then all of the project's that they call, however indirectly. */
export function reachedFrom(functions: readonly FunctionValue[]): Code[] {
  const reached = new Set(functions);
  const found: Code[] = [];
  for (const fn of reached) {
    const code = codeOf(fn);
    found.push(code);
    for (const callee of code.calls.values()) reached.add(callee);
  }
  return found;
}

/** The functions that Airflow calls to run a task. */
export function entryPoints(task: AirflowTask): FunctionValue[] {
  const methods = ["execute", "poke"].map((name) => task.instance?.cls.lookup(name));
  const conditions = ["skip_if", "run_if", "pre_execute"].map((name) => task.arguments.get(name)?.value);
  return [task.fn, ...methods, ...conditions].filter((value) => value instanceof FunctionValue);
}

export function taskCode(task: AirflowTask): Code[] {
  return reachedFrom(entryPoints(task));
}

export function mentions(code: readonly Code[], ...words: string[]): boolean {
  return code.some((each) => words.some((word) => each.words.has(word)));
}

/** From the nearest outwards. */
export function ancestorsOf({ parents }: Code, node: Node): Node[] {
  const found: Node[] = [];
  for (let parent = parents.get(node); parent; parent = parents.get(parent)) found.push(parent);
  return found;
}

/** The last part of the name of what a `raise` raises. */
export function raisedName(node: Node): string | undefined {
  if (node.kind !== "Raise" || !node.exc) return undefined;
  return dottedName(node.exc.kind === "Call" ? node.exc.func : node.exc)
    ?.split(".")
    .at(-1);
}

export function isOperator(task: AirflowTask, pattern: RegExp): boolean {
  return task.classes.some((name) => pattern.test(name));
}

/** Every task that must finish before this one, nearest first. */
export function tasksBefore(task: AirflowTask): AirflowTask[] {
  const found = new Set(task.upstream);
  for (const earlier of found) for (const each of earlier.upstream) found.add(each);
  return [...found];
}

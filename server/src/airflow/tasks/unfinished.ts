/** Finds where a task would raise because its code was never finished. */
import { PyDict, Sequence } from "../../python/containers";
import type { Call, Node } from "../../python/syntax/ast";
import { dottedName, walk } from "../../python/syntax/walk";
import { ClassValue, FunctionValue, Instance, ModuleValue, type Value } from "../../python/values";
import type { AirflowDag, AirflowTask } from "../model";
import { functionOf } from "../objects/decorators";
import { codeOf, entryPoints, raisedName, valueIn } from "./code";

const SOURCE_LOCATION = /\.\w+:\d+/;

/**
 * A task's own function counts if it always raises `NotImplementedError`. Anything that the task may use counts if it
 * holds one of the marks that `convert` leaves, which name their place in the Dagster source. Each answer is a
 * sentence. It remembers what it has searched, so make a new one after an edit.
 */
export class UnfinishedSearch {
  private readonly finished = new Set<Value>();
  private readonly dags = new Map<AirflowDag, string | undefined>();

  inDag(dag: AirflowDag): string | undefined {
    if (!this.dags.has(dag)) {
      const callback = this.markAmong(Array.from(dag.origin.arguments.values(), ({ value }) => value));
      this.dags.set(dag, this.inTasks(dag.tasks) ?? (callback && `A callback of ${dag.id} raises: ${callback}`));
    }
    return this.dags.get(dag);
  }

  inTasks(tasks: readonly AirflowTask[]): string | undefined {
    for (const task of tasks) {
      const entries = entryPoints(task);
      const mark = this.markAmong([
        ...entries,
        ...task.wrappers,
        ...Array.from(task.arguments.values(), ({ value }) => value),
      ]);
      if (mark) return `${task.id} raises: ${mark}`;
      if (entries.some(isStub)) return `${task.id} raises NotImplementedError.`;
    }
    return undefined;
  }

  private markAmong(roots: readonly Value[]): string | undefined {
    const reached = new Set(roots);
    for (const value of reached) {
      if (this.finished.has(value)) continue;
      const mark = markOf(value);
      if (mark) return mark;
      for (const next of usedBy(value)) if (next && typeof next === "object") reached.add(next);
    }
    for (const value of reached) this.finished.add(value);
    return undefined;
  }
}

function isStub(fn: FunctionValue): boolean {
  const { nodes, parents } = codeOf(fn);
  return nodes.some((node) => !parents.get(node) && raisedName(node) === "NotImplementedError");
}

function markOf(value: Value): string | undefined {
  if (value instanceof Instance && value.cls.name === "Unfinished") {
    const message = value.call?.args[0];
    return typeof message === "string" ? message : "it uses an object that was left behind";
  }
  const marks = value instanceof FunctionValue ? codeOf(value).nodes.filter(mayBeMark) : [];
  let message: string | undefined;
  walk(marks, (node) => {
    if (node.kind === "Constant" && node.type === "str" && SOURCE_LOCATION.test(node.value)) message ??= node.value;
  });
  return message;
}

function mayBeMark(node: Node): boolean {
  const isCall = node.kind === "Call" && /^[Uu]nfinished$/.test(dottedName(node.func) ?? "");
  return isCall || raisedName(node) === "NotImplementedError";
}

function usedBy(value: Value): Iterable<Value | undefined> {
  if (value instanceof FunctionValue) return namedIn(value);
  if (value instanceof Sequence) return value.items;
  if (value instanceof PyDict) return value.values();
  if (value instanceof ClassValue) return value.definition ? [...value.attributes.values(), ...value.bases] : [];
  if (value instanceof Instance) return value.cls.definition ? [...value.attributes.values(), value.cls] : [];
  return [functionOf(value)];
}

const usedByCode = new WeakMap<object, (Value | undefined)[]>();

function namedIn(fn: FunctionValue): (Value | undefined)[] {
  const code = codeOf(fn);
  const { nodes, parents, calls } = code;
  const known = usedByCode.get(code);
  if (known) return known;
  const products = new Map<Node | null | undefined, Value>();
  for (const [call, callee] of calls) {
    const product = callee.name === "made_by" ? productOf(fn, call, callee) : undefined;
    if (product) products.set(call, product);
  }
  const named = nodes.map((node) => {
    const parent = parents.get(node);
    const value = node.kind === "Name" ? (products.get(parent) ?? fn.scope.lookup(node.id)) : undefined;
    return value instanceof ModuleValue && parent?.kind === "Attribute" ? valueIn(fn, parent) : value;
  });
  const used = [...named, ...fn.defaults.values()];
  usedByCode.set(code, used);
  return used;
}

const factoryProducts = new WeakMap<FunctionValue, Map<Value | undefined, Value>>();

/**
 * The function that `made_by(factory, name)` gives. A factory may pass unfinished objects around without harm, so only
 * what its product uses counts. Each factory is evaluated once, for all its products.
 */
function productOf(fn: FunctionValue, call: Call, madeBy: FunctionValue): Value | undefined {
  const [factory, name] = call.args.map((argument) => valueIn(fn, argument));
  const made = madeBy.module.attributes.get("_made");
  if (!(factory instanceof FunctionValue) || !(made instanceof Sequence)) return undefined;
  let products = factoryProducts.get(factory);
  if (!products) {
    const before = made.items.length;
    valueIn(fn, call);
    const fresh = made.items.splice(before).filter((item) => item instanceof Instance);
    products = new Map(fresh.map((item) => [item.attributes.get("name"), item]));
    factoryProducts.set(factory, products);
  }
  return products.get(name);
}

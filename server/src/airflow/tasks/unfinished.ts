/** Finds where a task would raise because its code was never finished. */
import { PyDict, Sequence } from "../../python/containers";
import type { Node } from "../../python/syntax/ast";
import { type Span, textOf } from "../../python/syntax/span";
import { dottedName } from "../../python/syntax/walk";
import { ClassValue, FunctionValue, Instance, ModuleValue, type Value } from "../../python/values";
import type { AirflowTask } from "../model";
import { functionOf } from "../objects/decorators";
import { codeOf, entryPoints, raisedName, valueIn } from "./code";

const SOURCE_LOCATION = /\.(py|ya?ml):\d+/;

/** Remembers what it has searched, so make a new one after an edit. */
export class UnfinishedSearch {
  private readonly finished = new Set<Value>();

  /**
   * A task's own function counts if it always raises `NotImplementedError`. Anything that the task may use counts if it
   * holds one of the marks that `convert` leaves, which name their place in the Dagster source.
   */
  placeIn(task: AirflowTask): Span | undefined {
    const entries = entryPoints(task);
    const stub = entries
      .map(codeOf)
      .flatMap(({ nodes, parents }) => nodes.filter((node) => !parents.get(node)))
      .find((node) => raisedName(node) === "NotImplementedError");
    return stub ?? this.markAmong([...entries, ...task.wrappers, ...[...task.arguments.values()].map((a) => a.value)]);
  }

  markAmong(roots: readonly Value[]): Span | undefined {
    const reached = new Set(roots);
    for (const value of reached) {
      if (this.finished.has(value)) continue;
      if (value instanceof Instance && value.cls.name === "Unfinished" && value.call) return value.call.span;
      const mark = value instanceof FunctionValue && codeOf(value).nodes.find(isMark);
      if (mark) return mark;
      for (const next of usedBy(value)) if (next && typeof next === "object") reached.add(next);
    }
    for (const value of reached) this.finished.add(value);
    return undefined;
  }
}

function isMark(node: Node): boolean {
  const isCall = node.kind === "Call" && /^[Uu]nfinished$/.test(dottedName(node.func) ?? "");
  return (isCall || raisedName(node) === "NotImplementedError") && SOURCE_LOCATION.test(textOf(node));
}

function usedBy(value: Value): Iterable<Value | undefined> {
  if (value instanceof FunctionValue) return namedIn(value);
  if (value instanceof Sequence) return value.items;
  if (value instanceof PyDict) return value.values();
  if (value instanceof ClassValue) return value.definition ? [...value.attributes.values(), ...value.bases] : [];
  if (value instanceof Instance) return value.cls.definition ? [...value.attributes.values(), value.cls] : [];
  return [functionOf(value)];
}

function namedIn(fn: FunctionValue): (Value | undefined)[] {
  const { nodes, parents } = codeOf(fn);
  const named = nodes.map((node) => {
    const value = node.kind === "Name" ? fn.scope.lookup(node.id) : undefined;
    const parent = parents.get(node);
    return value instanceof ModuleValue && parent?.kind === "Attribute" ? valueIn(fn, parent) : value;
  });
  return [...named, ...fn.defaults.values()];
}

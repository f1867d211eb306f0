/** Every value that an expression in a body can have, through loops, local names and the arguments of helpers. */
import { DictView } from "../../python/builtins/dict";
import { PyDict, PySet, Sequence } from "../../python/containers";
import type { Expression, Node } from "../../python/syntax/ast";
import { walk } from "../../python/syntax/walk";
import { Unknown, type Value } from "../../python/values";
import { AssetKey } from "../api/keys";
import type { Key } from "../model";
import { argumentsFor, type Reach, type Reached } from "./reach";

const MAX_DEPTH = 8;
const MAX_VALUES = 1000;

/** Undefined unless all of them are known. */
function possibleValues(reach: Reach, within: Reached, expression: Expression, depth = 0): Value[] | undefined {
  if (depth > MAX_DEPTH) return undefined;
  let bindings: ReadonlyMap<string, Value>[] = [new Map()];
  for (const name of localNames(within, expression)) {
    const values = valuesOfName(reach, within, name, depth + 1);
    if (!values || values.length * bindings.length > MAX_VALUES) return undefined;
    bindings = bindings.flatMap((others) => values.map((value) => new Map(others).set(name, value)));
  }
  const values = bindings.map((each) => within.fn.scope.with(each).evaluate(expression));
  return values.some((value) => value instanceof Unknown) ? undefined : values;
}

/** The asset keys that an expression can be or list. */
export function possibleKeys(reach: Reach, within: Reached, expression: Expression): Key[] | undefined {
  const keys = possibleValues(reach, within, expression)
    ?.flatMap((value) => itemsOf(value) ?? [value])
    .map((each) => (each instanceof AssetKey && !each.unknown ? each.text : undefined));
  return keys?.every((key) => key !== undefined) ? keys : undefined;
}

function localNames({ scan, fn }: Reached, expression: Expression): string[] {
  const read = new Set<string>();
  const own = new Set<string>();
  walk(expression, (node) => {
    if (node.kind === "Name") (node.ctx === "Load" ? read : own).add(node.id);
  });
  const isLocal = (id: string): boolean => scan.assigned.has(id) || fn.node.params.some(({ name }) => name === id);
  return [...read].filter((id) => !own.has(id) && isLocal(id));
}

function valuesOfName(reach: Reach, within: Reached, name: string, depth: number): Value[] | undefined {
  const assigned = within.scan.assigned.get(name);
  if (assigned && isChangedInPlace(within, name)) return undefined;
  const bound = within.caller ? undefined : within.bound.get(name);
  if (!assigned && bound !== undefined) return [bound];
  const lists = assigned
    ? assigned.map((value) => valuesAssigned(reach, within, name, value, depth))
    : argumentsFor(reach, within, name).map((each) => each && possibleValues(reach, each.from, each.argument, depth));
  return lists.length > 0 && lists.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
}

function isChangedInPlace({ scan }: Reached, name: string): boolean {
  const isIt = (node: Node): boolean => node.kind === "Name" && node.id === name;
  return (
    scan.attributes.some(({ value, attr }) => isIt(value) && /^(append|extend|add|update|remove|pop)$/.test(attr)) ||
    scan.nodes.some((node) => node.kind === "Subscript" && node.ctx !== "Load" && isIt(node.value))
  );
}

function valuesAssigned(
  reach: Reach,
  within: Reached,
  name: string,
  value: Expression,
  depth: number,
): Value[] | undefined {
  const statement = within.scan.parents.get(value);
  if (statement?.kind === "AugAssign" || statement?.kind === "WithItem") return undefined;
  const values = possibleValues(reach, within, value, depth);
  if (statement?.kind !== "For" && statement?.kind !== "Comprehension") {
    const isUnpacked = statement?.kind === "Assign" && statement.targets.some(({ kind }) => kind !== "Name");
    return isUnpacked ? undefined : values;
  }
  const { target } = statement;
  const items = values?.flatMap<Value | undefined>((each) => itemsOf(each) ?? [undefined]);
  const position = "elts" in target ? target.elts.findIndex((each) => each.kind === "Name" && each.id === name) : -1;
  const taken = target.kind === "Name" ? items : items?.map((item) => itemsOf(item)?.[position]);
  return taken?.every((each) => each !== undefined) ? taken : undefined;
}

function itemsOf(value: Value | undefined): readonly Value[] | undefined {
  if (value instanceof DictView) return value.items;
  if (value instanceof PyDict) return [...value.keys()];
  return value instanceof Sequence || value instanceof PySet ? value.items : undefined;
}

import type { Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyTextOf } from "../../python/syntax/body";
import { FunctionValue } from "../../python/values";
import type { Asset } from "../model";
import { timePartitionsOf } from "../partitions";
import { opsIn } from "./ops";
import { ancestors, calleeName, ingredients, scanOf, type Scan } from "./scan";

const WINDOW = /partitions?_time_window|time_window_for_partition_key/;
const MAX_HELPER_DEPTH = 3;
const paddingByScan = new WeakMap<Scan, readonly Expression[]>();

/** Where an asset's function, or a helper that it hands its context to, shifts the ends of its partition's window. */
export function paddingOf({ partitions, computation }: Asset): Expression[] {
  if (!timePartitionsOf(partitions?.value) || !computation) return [];
  return opsIn(computation.body).flatMap(({ fn }) => (fn instanceof FunctionValue ? windowPadding(fn) : []));
}

function windowPadding(fn: FunctionValue, depth = 0): Expression[] {
  if (fn.node.kind === "Lambda" || depth > MAX_HELPER_DEPTH) return [];
  const text = bodyTextOf(fn.node);
  const found = WINDOW.test(text) ? [...ownPadding(fn.node)] : [];
  const callees = [...text.matchAll(/(?<![.\w])(\w+)\(\s*(?:\w+=)?context\s*[,)]/g)].map(([, name = ""]) => name);
  for (const name of new Set(callees)) {
    const helper = fn.scope.lookup(name);
    if (helper instanceof FunctionValue && helper !== fn) found.push(...windowPadding(helper, depth + 1));
  }
  return found;
}

function ownPadding(node: FunctionDef): readonly Expression[] {
  const scan = scanOf(node);
  let padding = paddingByScan.get(scan);
  if (!padding) paddingByScan.set(scan, (padding = scan.nodes.filter((each) => isPadding(scan, each))));
  return padding;
}

function isPadding(scan: Scan, node: Node): node is Expression {
  if (node.kind === "Call" && node.func.kind === "Attribute" && /^(add|subtract|shift)$/.test(node.func.attr)) {
    return node.args.length === 0 && isWindowEnd(scan, node.func.value);
  }
  if (node.kind !== "BinOp" || (node.op !== "+" && node.op !== "-")) return false;
  const isDuration = (each: Node): boolean =>
    each.kind === "Call" && /^(timedelta|relativedelta|duration|Timedelta|DateOffset)$/.test(calleeName(each) ?? "");
  return isWindowEnd(scan, node.left) && ingredients(scan, node.right).some(isDuration);
}

function isWindowEnd(scan: Scan, expression: Expression): boolean {
  // In a loop, it is stepping through the window.
  if ([...ancestors(scan, expression)].some(({ kind }) => /^(While|For|ListComp|GeneratorExp)$/.test(kind)))
    return false;
  return ingredients(scan, expression).some((node) => node.kind === "Attribute" && WINDOW.test(node.attr));
}

import type { Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyTextOf } from "../../python/syntax/body";
import { FunctionValue } from "../../python/values";
import type { Asset } from "../model";
import { timePartitionsOf } from "../partitions";
import { opsIn } from "./ops";
import { ancestors, calleeName, ingredients, scanOf, type Scan } from "./scan";

const WINDOW = /partitions?_time_window|time_window_for_partition_key/;
const GIVEN_CONTEXT = /(?<![.\w])(\w+)\(\s*(?:\w+=)?context\s*[,)]/g;
const MAX_FUNCTIONS = 40;
const paddingByScan = new WeakMap<Scan, readonly Expression[]>();

/** Where an asset's function, or a helper that it hands its context to, shifts the ends of its partition's window. */
export function paddingOf(asset: Asset): Expression[] {
  return windowReaders(asset).flatMap((node) => (WINDOW.test(bodyTextOf(node)) ? ownPadding(node) : []));
}

/** The functions that could read an asset's window. They are found in the text, so that no body is parsed for it. */
export function windowReaders({ partitions, computation }: Asset): FunctionDef[] {
  if (!computation || !timePartitionsOf(partitions?.value)) return [];
  const readers: FunctionDef[] = [];
  const pending = new Set<unknown>(opsIn(computation.body).map(({ fn }) => fn));
  for (const fn of pending) {
    if (!(fn instanceof FunctionValue) || fn.node.kind === "Lambda" || readers.length === MAX_FUNCTIONS) continue;
    readers.push(fn.node);
    for (const [, name = ""] of bodyTextOf(fn.node).matchAll(GIVEN_CONTEXT)) pending.add(fn.scope.lookup(name));
  }
  return readers;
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

import type { Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyTextOf } from "../../python/syntax/body";
import { FunctionValue } from "../../python/values";
import type { Asset } from "../model";
import { timePartitionsOf } from "../partitions";
import { opsIn } from "./ops";
import { ancestors, calleeName, ingredients, scanOf, type Scan } from "./scan";

const WINDOW = /partitions?_time_window|time_window_for_partition_key/;
const KEY = /^(partition_key|asset_partition_key_for_output)$/;
const DURATION = /^(timedelta|relativedelta|duration|Timedelta|DateOffset)$/;
const PARSER = /^(strptime|fromisoformat|parse|from_format|to_datetime|Timestamp)$/;
const GIVEN_CONTEXT = /(?<![.\w])(\w+)\(\s*(?:\w+=)?context\s*[,)]/g;
const MAX_FUNCTIONS = 40;
const paddingByScan = new WeakMap<Scan, readonly Node[]>();

/** Where an asset's function, or a helper that it hands its context to, shifts the ends of its partition's window. */
export function paddingOf(asset: Asset): Node[] {
  return windowReaders(asset).flatMap((node) => (mayPad(bodyTextOf(node)) ? ownPadding(node) : []));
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

function mayPad(text: string): boolean {
  return WINDOW.test(text) || (text.includes("partition_key") && /delta|DateOffset/.test(text));
}

function ownPadding(node: FunctionDef): readonly Node[] {
  const scan = scanOf(node);
  let padding = paddingByScan.get(scan);
  if (!padding) paddingByScan.set(scan, (padding = scan.nodes.filter((each) => isPadding(scan, each))));
  return padding;
}

function isPadding(scan: Scan, node: Node): boolean {
  if (node.kind === "Call" && node.func.kind === "Attribute" && /^(add|subtract|shift)$/.test(node.func.attr)) {
    return node.args.length === 0 && reads(scan, node.func.value, WINDOW) && !isInLoop(scan, node);
  }
  if ((node.kind !== "BinOp" && node.kind !== "AugAssign") || !/^[+-]/.test(node.op)) return false;
  const [left, right] = node.kind === "BinOp" ? [node.left, node.right] : [node.target, node.value];
  // Adding to a parsed key is how a window's own end is found, so only going back from it counts.
  const isStart = node.op.startsWith("-") && isParsedKey(scan, left);
  return (isStart || reads(scan, left, WINDOW)) && isMadeBy(scan, right, DURATION) && !isInLoop(scan, node);
}

/** Whether it is such a call, or a multiple of one, under whatever local names. */
function isMadeBy(scan: Scan, expression: Expression, callee: RegExp): boolean {
  const pending = new Set([expression]);
  for (const each of pending) {
    if (each.kind === "Call" && callee.test(calleeName(each) ?? "")) return true;
    if (each.kind === "Name") scan.assigned.get(each.id)?.forEach((value) => pending.add(value));
    if (each.kind === "BinOp" && each.op === "*") pending.add(each.left).add(each.right);
    if (each.kind === "Call" && each.func.kind === "Attribute" && /^(date|replace)$/.test(each.func.attr))
      pending.add(each.func.value);
  }
  return false;
}

function isParsedKey(scan: Scan, expression: Expression): boolean {
  return isMadeBy(scan, expression, PARSER) && reads(scan, expression, KEY);
}

/** There it is stepping through the window. */
function isInLoop(scan: Scan, node: Node): boolean {
  return [...ancestors(scan, node)].some(({ kind }) => /^(While|For|ListComp|GeneratorExp)$/.test(kind));
}

function reads(scan: Scan, expression: Expression, attribute: RegExp): boolean {
  return ingredients(scan, expression).some((node) => node.kind === "Attribute" && attribute.test(node.attr));
}

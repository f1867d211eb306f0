import { concatenated } from "../../collections";
import type { Expression, FunctionDef, Node } from "../../python/syntax/ast";
import { bodyTextOf } from "../../python/syntax/body";
import type { Asset } from "../model";
import { timePartitionsOf } from "../partitions";
import { functionsIn, isDefinedFunction } from "./ops";
import { ancestors, calleeName, ingredients, scanOf, type Scan } from "./scan";

const WINDOW = /partitions?_time_window|time_window_for_partition_key/;
const KEY = /^(partition_key|asset_partition_key_for_output)$/;
const DURATION = /^(timedelta|relativedelta|duration|Timedelta|DateOffset)$/;
const PARSER = /^(strptime|fromisoformat|parse|from_format|to_datetime|Timestamp)$/;
/** It looks back for the name, since trying every word as one is slow. */
const GIVEN_CONTEXT = /\((?=\s*(?:\w+=)?context\s*[,)])(?<=(?<![.\w])(\w+)\()/g;
const MAX_FUNCTIONS = 40;
const paddingByScan = new WeakMap<Scan, readonly Node[]>();

/** Where these functions shift the ends of a partition's window. */
export function paddingIn(readers: readonly FunctionDef[]): Node[] {
  return concatenated(readers.filter((node) => glanceAt(node).mayPad).map(ownPadding));
}

/** An asset's functions, and the helpers that they hand their context to. */
export function windowReaders({ partitions, computation }: Asset): FunctionDef[] {
  if (!computation || !timePartitionsOf(partitions?.value)) return [];
  const functions = functionsIn(computation.body);
  const readers: FunctionDef[] = [];
  for (const fn of functions) {
    if (readers.push(fn.node) === MAX_FUNCTIONS) break;
    for (const name of glanceAt(fn.node).helpers) {
      const helper = fn.scope.lookup(name);
      if (isDefinedFunction(helper) && !functions.includes(helper)) functions.push(helper);
    }
  }
  return readers;
}

/** What a body's text shows, so that none is parsed for nothing. */
interface Glance {
  readonly text: string;
  readonly mayPad: boolean;
  /** The names of the functions that it hands its context to. */
  readonly helpers: readonly string[];
}

const glances = new WeakMap<FunctionDef, Glance>();

function glanceAt(node: FunctionDef): Glance {
  const text = bodyTextOf(node);
  let glance = glances.get(node);
  if (glance?.text !== text) {
    const mayPad = WINDOW.test(text) || (text.includes("partition_key") && /delta|DateOffset/.test(text));
    const helpers = Array.from(text.matchAll(GIVEN_CONTEXT), ([, name = ""]) => name);
    glances.set(node, (glance = { text, mayPad, helpers }));
  }
  return glance;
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
  return ancestors(scan, node).some(({ kind }) => /^(While|For|ListComp|GeneratorExp)$/.test(kind));
}

function reads(scan: Scan, expression: Expression, attribute: RegExp): boolean {
  return ingredients(scan, expression).some((node) => node.kind === "Attribute" && attribute.test(node.attr));
}

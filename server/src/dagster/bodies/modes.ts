/** Whether a sensor that follows several assets asks for a run when any of them has updated, or only when all have. */
import type { Call, Compare, Expression, Node, Statement } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { walk } from "../../python/syntax/walk";
import type { Key } from "../model";
import { dependsOnCursor, isCursor } from "./cursor";
import type { Reach, Reached, Site } from "./reach";
import { ancestors, argumentOf, calleeName, ingredients, nodesOf } from "./scan";
import { possibleKeys } from "./values";

/**
 * What a test needs in order to let the request through. More updates never hold a request back, so a test about one
 * asset needs that asset, whichever way round it is written.
 */
type Need =
  | { readonly kind: "any" | "all" | "unclear" }
  | { readonly kind: "asset"; readonly key: Key }
  | { readonly kind: "and" | "or"; readonly parts: readonly Need[] };

const UNCLEAR: Need = { kind: "unclear" };
const NOTHING: Need = { kind: "and", parts: [] };
const MAX_DEPTH = 12;

const anyIf = (isAny: boolean): Need => ({ kind: isAny ? "any" : "all" });

/**
 * Undefined for anything else, such as two out of three, or a test of something other than their events. With
 * `seesOnlyNew`, Dagster keeps the cursor; otherwise a test that leaves the cursor out only asks whether there is an event.
 */
export function modeOf(
  reach: Reach,
  requests: readonly Site[],
  reads: readonly Site[],
  assets: readonly Key[],
  seesOnlyNew: boolean,
): "any" | "all" | undefined {
  const reader = new NeedReader(reach, reads, assets, seesOnlyNew);
  const need: Need = { kind: "or", parts: requests.map((request) => reader.ofRequest(request)) };
  if (isUnclear(need)) return undefined;
  if (assets.every((only) => isMet(need, (key) => key === only))) return "any";
  return assets.some((absent) => isMet(need, (key) => key !== absent)) ? undefined : "all";
}

function isUnclear(need: Need): boolean {
  return "parts" in need ? need.parts.some(isUnclear) : need.kind === "unclear";
}

/** When some of the assets have updated, and not all. */
function isMet(need: Need, hasUpdated: (key: Key) => boolean): boolean {
  if (need.kind === "asset") return hasUpdated(need.key);
  if (!("parts" in need)) return need.kind === "any";
  const isPartMet = (part: Need): boolean => isMet(part, hasUpdated);
  return need.kind === "and" ? need.parts.every(isPartMet) : need.parts.some(isPartMet);
}

function has(nodes: Node | readonly Node[], kind: Node["kind"]): boolean {
  return nodesOf(nodes).some((node) => node.kind === kind);
}

class NeedReader {
  constructor(
    private readonly reach: Reach,
    private readonly reads: readonly Site[],
    private readonly assets: readonly Key[],
    private readonly seesOnlyNew: boolean,
  ) {}

  ofRequest({ within, call }: Site): Need {
    const need = this.toReach(within, call);
    const runKey = argumentOf(call, "run_key", 0);
    if (this.seesOnlyNew || !runKey || !isMet(need, () => false)) return need;
    // Only the run key stops repeats, so a run follows each asset that the key is made from.
    const parts = this.assetsIn(within, runKey).map((key): Need => ({ kind: "asset", key }));
    return parts.length > 0 ? { kind: "or", parts } : anyIf(true);
  }

  private toReach(within: Reached, call: Call): Need {
    const { fn, scan, caller } = within;
    const path = new Set([call, ...ancestors(scan, call)]);
    const parts = fn.node.kind === "Lambda" ? [] : this.along(within, bodyOf(fn.node), path);
    for (const node of path)
      if (node.kind === "IfExp") parts.push(this.ofTest(within, node.test, path.has(node.body), 0));
    return { kind: "and", parts: caller ? [...parts, this.toReach(caller.from, caller.call)] : parts };
  }

  private along(within: Reached, statements: readonly Statement[], path: ReadonlySet<Node>): Need[] {
    const needs: Need[] = [];
    for (const statement of statements) {
      if (path.has(statement)) {
        if (statement.kind === "For") return [...needs, anyIf(true)];
        if (statement.kind !== "If")
          return "body" in statement ? [...needs, ...this.along(within, statement.body, path)] : needs;
        const holds = statement.body.some((each) => path.has(each));
        const inner = this.along(within, holds ? statement.body : statement.orelse, path);
        return [...needs, this.ofTest(within, statement.test, holds, 0), ...inner];
      }
      if (statement.kind === "FunctionDef" || !has(statement, "Return")) continue;
      // A loop that gives up at one asset needs them all.
      if (statement.kind === "For") needs.push(this.givesUpAtOld(within, statement) ? anyIf(false) : NOTHING);
      else if (statement.kind !== "If" || has(statement.orelse, "Return")) needs.push(UNCLEAR);
      else
        needs.push(statement.body.at(-1)?.kind === "Return" ? this.ofTest(within, statement.test, false, 0) : UNCLEAR);
    }
    return needs;
  }

  private givesUpAtOld(within: Reached, loop: Node): boolean {
    const isExit = (node: Node): boolean => node.kind === "If" && has(node.body, "Return");
    return nodesOf(loop).some((node) => isExit(node) && "test" in node && this.asksWhatIsNew(within, node.test));
  }

  private asksWhatIsNew(within: Reached, test: Expression): boolean {
    return this.seesOnlyNew || dependsOnCursor(this.reach, within, test);
  }

  private ofTest(within: Reached, test: Expression, holds: boolean, depth: number): Need {
    const need = this.ofAnyTest(within, test, holds, depth);
    if ("parts" in need || need === UNCLEAR || this.asksWhatIsNew(within, test)) return need;
    return test.kind === "Compare" && need.kind === "asset" && !test.ops[0]?.startsWith("is") ? UNCLEAR : NOTHING;
  }

  private ofAnyTest(within: Reached, test: Expression, holds: boolean, depth: number): Need {
    if (depth > MAX_DEPTH) return UNCLEAR;
    const inner = (each: Expression, outcome = holds): Need => this.ofTest(within, each, outcome, depth + 1);
    if (test.kind === "UnaryOp" && test.op === "not") return inner(test.operand, !holds);
    if (test.kind === "BoolOp")
      return { kind: (test.op === "and") === holds ? "and" : "or", parts: test.values.map((each) => inner(each)) };
    if (test.kind === "Name") {
      const gathered = this.ofGathered(within, test.id, holds);
      const [only, ...others] = within.scan.assigned.get(test.id) ?? [];
      return gathered ?? (only && others.length === 0 ? inner(only) : UNCLEAR);
    }
    const name = test.kind === "Call" ? calleeName(test) : undefined;
    if (name === "any" || name === "all") return anyIf((name === "any") === holds);
    if (/Comp$/.test(test.kind)) return anyIf(holds);

    const [key, ...others] = this.assetsIn(within, test);
    if (key !== undefined && others.length === 0) return { kind: "asset", key };
    if (test.kind === "Compare") return ofComparison(within, test, holds);
    if (this.reads.some(({ call }) => call === test)) return anyIf(holds);
    const target = this.reach.sites.find(({ call }) => call === test)?.target;
    const helper = this.reach.functions.find(({ fn }) => fn === target);
    const [returned, ...more] = helper?.scan.nodes.filter((node) => node.kind === "Return") ?? [];
    return helper && returned?.value && more.length === 0
      ? this.ofTest(helper, returned.value, holds, depth + 1)
      : UNCLEAR;
  }

  /** A flag that a loop sets, or a container that it fills. */
  private ofGathered({ scan }: Reached, name: string, holds: boolean): Need | undefined {
    const [first, ...later] = scan.assigned.get(name) ?? [];
    const isInLoop = (node: Node): boolean => ancestors(scan, node).some(({ kind }) => kind === "For");
    if (first?.kind === "Constant" && typeof first.value === "boolean" && later.length > 0) {
      const isFlag = later.every((each) => each.kind === "Constant" && each.value !== first.value && isInLoop(each));
      return isFlag ? anyIf(first.value !== holds) : UNCLEAR;
    }
    const isEmpty =
      (first?.kind === "List" && first.elts.length === 0) ||
      (first?.kind === "Dict" && first.keys.length === 0) ||
      (first?.kind === "Call" && /^(set|list|dict)$/.test(calleeName(first) ?? "") && first.args.length === 0);
    return isEmpty && later.length === 0 ? anyIf(holds) : undefined;
  }

  /** The followed assets that an expression names or, if it names none, that its local names were made from. */
  private assetsIn(within: Reached, expression: Expression): Key[] {
    const seen = new Set([expression]);
    for (let level = [expression]; level.length > 0;) {
      const found = new Set<Key>();
      const next: Expression[] = [];
      walk(level, (node) => {
        const keys = this.named(within, node);
        keys.forEach((key) => found.add(key));
        if (keys.length > 0) return false;
        if (node.kind === "Name") next.push(...(within.scan.assigned.get(node.id) ?? []));
        return undefined;
      });
      if (found.size > 0) return [...found];
      level = next.filter((each) => !seen.has(each) && seen.add(each));
    }
    return [];
  }

  private named(within: Reached, node: Node): Key[] {
    if (node.kind === "Constant")
      return node.type === "str" ? this.assets.filter((key) => `/${key}`.endsWith(`/${node.value}`)) : [];
    const mayBeKey =
      node.kind === "Name" ||
      node.kind === "Attribute" ||
      node.kind === "Subscript" ||
      (node.kind === "Call" && calleeName(node) === "AssetKey");
    return mayBeKey ? (possibleKeys(this.reach, within, node) ?? []).filter((key) => this.assets.includes(key)) : [];
  }
}

/** A comparison that is about all the assets at once. */
function ofComparison({ scan }: Reached, { left, ops: [op], comparators: [right] }: Compare, holds: boolean): Need {
  if (!right) return UNCLEAR;
  const calls = (side: Expression, name: string): boolean => {
    const [value = side] = side.kind === "Name" ? (scan.assigned.get(side.id) ?? []) : [];
    return value.kind === "Call" && calleeName(value) === name;
  };
  if (calls(left, "len")) {
    if (calls(right, "len")) return (op === "==" || op === ">=") === holds ? anyIf(false) : UNCLEAR;
    const isZero = right.kind === "Constant" && right.value === 0;
    return isZero ? anyIf((op === "==") !== holds) : UNCLEAR;
  }
  if (![left, right].some((side) => ingredients(scan, side).some(isCursor))) return UNCLEAR;
  if (calls(left, "min") || calls(right, "min")) return anyIf(false);
  const differs = (op === "!=" && holds) || (op === "==" && !holds);
  return differs || calls(left, "max") || calls(right, "max") ? anyIf(true) : UNCLEAR;
}

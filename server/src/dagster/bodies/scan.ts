import type { Attribute, Call, Expression, FunctionDef, Lambda, Node, Return } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { walk } from "../../python/syntax/walk";

/** One body, indexed once. */
export interface Scan {
  readonly nodes: readonly Node[];
  readonly calls: readonly Call[];
  readonly attributes: readonly Attribute[];
  /** Its own, and not those of functions inside it. */
  readonly returns: readonly Return[];
  readonly parents: ReadonlyMap<Node, Node>;
  /** Everything that is assigned to each local name. */
  readonly assigned: ReadonlyMap<string, readonly Expression[]>;
  /** The dotted name behind each name that the body imports. */
  readonly imported: ReadonlyMap<string, string>;
}

const scans = new WeakMap<object, Scan>();

/** The same object until the body is edited. */
export function scanOf(fn: FunctionDef | Lambda): Scan {
  const body = fn.kind === "Lambda" ? fn.body : bodyOf(fn);
  let scan = scans.get(body);
  if (!scan) scans.set(body, (scan = index(body)));
  return scan;
}

function index(body: Node | readonly Node[]): Scan {
  const nodes: Node[] = [];
  const parents = new Map<Node, Node>();
  const assigned = new Map<string, Expression[]>();
  const imported = new Map<string, string>();

  function assign(target: Expression, value: Expression, isPaired = false): void {
    if (target.kind === "Name") assigned.set(target.id, [...(assigned.get(target.id) ?? []), value]);
    else if (target.kind === "Tuple" || target.kind === "List") {
      const parts = isPaired && value.kind === "Tuple" && value.elts.length === target.elts.length ? value.elts : [];
      target.elts.forEach((each, position) => assign(each, parts[position] ?? value));
    }
  }

  walk(body, (node, parent) => {
    nodes.push(node);
    if (parent) parents.set(node, parent);
    if (node.kind === "Assign") node.targets.forEach((target) => assign(target, node.value, true));
    else if ((node.kind === "AnnAssign" || node.kind === "AugAssign" || node.kind === "NamedExpr") && node.value) {
      assign(node.target, node.value);
    } else if (node.kind === "For" || node.kind === "Comprehension") assign(node.target, node.iter);
    else if (node.kind === "WithItem" && node.optionalVars) assign(node.optionalVars, node.contextExpr);
    else if (node.kind === "Import") node.names.forEach(({ name, asname }) => imported.set(asname ?? name, name));
    else if (node.kind === "ImportFrom") {
      node.names.forEach(({ name, asname }) => imported.set(asname ?? name, `${node.module ?? ""}.${name}`));
    }
  });
  const calls = nodes.filter((node) => node.kind === "Call");
  const attributes = nodes.filter((node) => node.kind === "Attribute");
  const returns = nodes
    .filter((node) => node.kind === "Return")
    .filter((node) => !ancestors({ parents }, node).some(({ kind }) => kind === "FunctionDef"));
  return { nodes, calls, attributes, returns, parents, assigned, imported };
}

/** The nearest first. */
export function ancestors({ parents }: Pick<Scan, "parents">, node: Node): Node[] {
  const found: Node[] = [];
  for (let parent = parents.get(node); parent; parent = parents.get(parent)) found.push(parent);
  return found;
}

/** The last part of what is called: `RunRequest` of `dg.RunRequest(...)`. */
export function calleeName({ func }: Call): string | undefined {
  if (func.kind === "Name") return func.id;
  return func.kind === "Attribute" ? func.attr : undefined;
}

/** An argument, unless it is left out or a literal None. */
export function argumentOf(call: Call, name: string, position?: number): Expression | undefined {
  const argument =
    call.keywords.find(({ arg }) => arg === name)?.value ?? (position === undefined ? undefined : call.args[position]);
  return argument?.kind === "Constant" && argument.type === "None" ? undefined : argument;
}

/** The nodes of an expression, and of what the local names in it were assigned from. */
export function ingredients(scan: Scan, expression: Expression): Node[] {
  const found: Node[] = [];
  const pending = new Set([expression]);
  for (const next of pending) {
    walk(next, (node) => {
      found.push(node);
      if (node.kind === "Name") scan.assigned.get(node.id)?.forEach((value) => pending.add(value));
    });
  }
  return found;
}

export function nodesOf(root: Node | readonly Node[]): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => void nodes.push(node));
  return nodes;
}

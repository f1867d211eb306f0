/**
 * Follows names to the statements that compute them from something unfinished. The evaluator may only be able to say
 * that such a value is unknown, so its history is read from the text.
 */
import { addTo } from "../../collections";
import type { Program } from "../../python/program";
import type { Scope } from "../../python/scope";
import type { ImportFrom, Name, Node, Statement, Try } from "../../python/syntax/ast";
import { aliasBinding, boundNames } from "../../python/syntax/scopes";
import { dottedName, walk } from "../../python/syntax/walk";
import { ModuleValue, type Value } from "../../python/values";

/** Code that computes a value as its module is imported, such as a statement that `convert` put under `try`. */
export class Derivation {
  readonly parents: ReadonlyMap<Node, Node | null>;
  readonly nodes: readonly Node[];

  constructor(
    roots: readonly Node[],
    readonly scope: Scope,
  ) {
    const parents = new Map<Node, Node | null>();
    walk(roots, (node, parent) => void parents.set(node, parent));
    this.parents = parents;
    this.nodes = [...this.parents.keys()];
  }
}

export type Used = Value | Derivation | undefined;

type Binder = Derivation | { readonly statement: ImportFrom; readonly name: string };

export function isMarkCall(node: Node): boolean {
  return node.kind === "Call" && /^[Uu]nfinished$/.test(dottedName(node.func) ?? "");
}

function isContained(statement: Statement): statement is Try {
  const [fallback] = statement.kind === "Try" ? (statement.handlers[0]?.body ?? []) : [];
  return fallback?.kind === "Assign" && isMarkCall(fallback.value);
}

const bindersByModule = new WeakMap<ModuleValue, Map<string, Binder[]>>();

function bindersOf(program: Program, module: ModuleValue): Map<string, Binder[]> {
  const known = bindersByModule.get(module);
  if (known) return known;
  const binders = new Map<string, Binder[]>();
  for (const statement of program.source(module.path)?.statements ?? []) {
    if (statement.kind === "ImportFrom")
      for (const alias of statement.names) addTo(binders, aliasBinding(alias), { statement, name: alias.name });
    const evaluation = isContained(statement) && program.evaluateFile(module.path);
    if (!evaluation) continue;
    const derivation = new Derivation(statement.body, program.scopeOf(evaluation));
    for (const name of boundNames(statement.handlers)) addTo(binders, name, derivation);
  }
  bindersByModule.set(module, binders);
  return binders;
}

function importedBy(program: Program, from: ModuleValue, name: string, level = 0): ModuleValue | undefined {
  const path = program.resolveModule(name, from.path, level);
  const evaluation = path === undefined ? undefined : program.evaluateFile(path);
  return evaluation && program.scopeOf(evaluation).module;
}

function derivationsOf(program: Program, module: ModuleValue, name: string, seen = new Set<Binder>()): Derivation[] {
  const binders = bindersOf(program, module);
  return (binders.get(name) ?? binders.get("*") ?? []).flatMap((binder) => {
    if (binder instanceof Derivation) return [binder];
    if (seen.has(binder)) return [];
    const source = importedBy(program, module, binder.statement.module ?? "", binder.statement.level);
    return source ? derivationsOf(program, source, binder.name === "*" ? name : binder.name, seen.add(binder)) : [];
  });
}

/** What the names in some code stand for, with `module.member` and the code's own imports followed. */
export function usesIn(
  program: Program,
  { nodes, parents, scope }: Derivation,
  isSkipped?: (name: Name) => boolean,
): Used[] {
  const used = new Set<Used>();
  const imported = importsAmong(program, scope.module, nodes);
  for (const node of nodes) {
    if (node.kind !== "Name" || (isSkipped?.(node) && !imported.has(node.id))) continue;
    const isGlobal = scope.definingScope(node.id)?.isModule !== false;
    let [module, name] = imported.get(node.id) ?? [isGlobal ? scope.module : undefined, node.id];
    let value = imported.has(node.id) ? memberOf(module, name) : scope.lookup(name);
    for (let up = parents.get(node); value instanceof ModuleValue && up?.kind === "Attribute"; up = parents.get(up)) {
      [module, name] = [value, up.attr];
      value = memberOf(module, name);
    }
    used.add(value);
    for (const derivation of module ? derivationsOf(program, module, name) : []) used.add(derivation);
  }
  return [...used];
}

/** The empty name is the module itself. */
function memberOf(module: ModuleValue | undefined, name: string): Value | undefined {
  return name === "" ? module : module?.attributes.get(name);
}

function importsAmong(program: Program, from: ModuleValue, nodes: readonly Node[]): Map<string, [ModuleValue, string]> {
  const imported = new Map<string, [ModuleValue, string]>();
  for (const node of nodes) {
    if (node.kind !== "Import" && node.kind !== "ImportFrom") continue;
    const [parent, level] = node.kind === "ImportFrom" ? [node.module, node.level] : [null, 0];
    for (const alias of node.names) {
      const binding = aliasBinding(alias);
      const whole = importedBy(program, from, parent ? `${parent}.${alias.name}` : alias.name, level);
      const bound = node.kind === "Import" && !alias.asname ? importedBy(program, from, binding) : whole;
      const owner = node.kind === "ImportFrom" ? importedBy(program, from, parent ?? "", level) : undefined;
      if (owner?.attributes.has(alias.name)) imported.set(binding, [owner, alias.name]);
      else if (bound) imported.set(binding, [bound, ""]);
    }
  }
  return imported;
}

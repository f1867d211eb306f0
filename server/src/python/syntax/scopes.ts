/** Python's rules for which scope a name belongs to. */
import type { Alias, Comprehension, FunctionDef, Lambda, Name, Node } from "./ast";
import { bodyOf } from "./body";
import { headChildren, nodeList, type Nodes } from "./walk";

export interface Scope {
  /** Parameters and names bound in the body, less those declared `global` or `nonlocal`. */
  readonly locals: ReadonlySet<string>;
  readonly globals: ReadonlySet<string>;
  readonly nonlocals: ReadonlySet<string>;
  readonly isGenerator: boolean;
}

/** `import a.b` binds `a`. */
export function aliasBinding(alias: Alias): string {
  return alias.asname ?? alias.name.replace(/\..*/, "");
}

/** The names that these nodes assign, import, define or delete in the scope they stand in. */
export function boundNames(nodes: Nodes): Set<string> {
  return collect(nodes).locals;
}

const scopes = new WeakMap<object, Scope>();

export function scopeOf(fn: FunctionDef | Lambda): Scope {
  const body = fn.kind === "Lambda" ? fn.body : bodyOf(fn);
  let scope = scopes.get(body);
  if (!scope) scopes.set(body, (scope = scopeOfBlock(body, fn.params)));
  return scope;
}

function scopeOfBlock(body: Nodes, params: readonly { name: string }[] = []): Scope {
  const scope = collect(body);
  for (const { name } of params) scope.locals.add(name);
  for (const name of [...scope.globals, ...scope.nonlocals]) scope.locals.delete(name);
  return scope;
}

function collect(nodes: Nodes): Scope & { locals: Set<string> } {
  const scope = {
    locals: new Set<string>(),
    globals: new Set<string>(),
    nonlocals: new Set<string>(),
    isGenerator: false,
  };
  const pending = nodeList(nodes).toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.kind === "Global" || node.kind === "Nonlocal") {
      for (const { name } of node.names) (node.kind === "Global" ? scope.globals : scope.nonlocals).add(name);
      continue;
    }
    if (node.kind === "Yield" || node.kind === "YieldFrom") scope.isGenerator = true;
    for (const name of namesBoundBy(node)) scope.locals.add(name);
    for (const next of childrenInSameScope(node).reverse()) pending.push(next);
  }
  return scope;
}

function namesBoundBy(node: Node): readonly string[] {
  switch (node.kind) {
    case "Name":
      return node.ctx === "Load" ? [] : [node.id];
    case "Identifier":
    case "FunctionDef":
    case "ClassDef":
      return [node.name];
    case "Alias":
      return node.name === "*" ? [] : [aliasBinding(node)];
    case "Invalid":
      return node.names;
    default:
      return [];
  }
}

/** A comprehension is entered, because `:=` inside it binds outside; its own targets are not. */
function childrenInSameScope(node: Node): Node[] {
  if (node.kind === "Lambda") return [...node.params];
  if (node.kind === "ClassDef") return [...node.decoratorList, ...node.bases, ...node.keywords];
  if (node.kind === "Comprehension") return [node.iter, ...node.ifs];
  return headChildren(node);
}

/** A scope opened inside the nodes being searched. */
interface Inner {
  readonly locals: Pick<ReadonlySet<string>, "has">;
  readonly globals?: ReadonlySet<string>;
  readonly isClass?: boolean;
  readonly parent: Inner | null;
}

type Visit = readonly [nodes: readonly Node[], scope: Inner | null];

/**
 * Every name, read or written, that no function, lambda, class or comprehension among these nodes
 * binds for itself, in source order. Given a function, these are the names it takes from outside,
 * decorators and annotations included. Given its body, they include its parameters and locals.
 */
export function freeReferences(nodes: Nodes): Name[] {
  const found: Name[] = [];
  const pending: [Node, Inner | null][] = [];
  const schedule = (visits: Visit[]): void => {
    for (const [group, scope] of visits.reverse()) for (const node of group.toReversed()) pending.push([node, scope]);
  };
  schedule([[nodeList(nodes), null]]);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, scope] = next;
    if (node.kind !== "Name") schedule(visitsOf(node, scope));
    else if (isFree(node, scope)) found.push(node);
  }
  return found;
}

export function freeNames(nodes: Nodes): Set<string> {
  return new Set(freeReferences(nodes).map((name) => name.id));
}

/** The uses of a name of the scope that these nodes stand in. For a parameter, pass the function's body. */
export function referencesTo(name: string, nodes: Nodes): Name[] {
  return freeReferences(nodes).filter((reference) => reference.id === name);
}

function isFree({ id, ctx }: Name, innermost: Inner | null): boolean {
  for (let scope = innermost; scope; scope = scope.parent) {
    // A class's names are not seen from the scopes inside it.
    if (scope.isClass && scope !== innermost) continue;
    if (scope.globals?.has(id)) return true;
    if (scope.locals.has(id) || (scope.isClass && ctx !== "Load")) return false;
  }
  return true;
}

function visitsOf(node: Node, scope: Inner | null): Visit[] {
  switch (node.kind) {
    case "FunctionDef": {
      const parent = withTypeParams(node.typeParams, scope);
      const signature = headChildren(node).slice(node.decoratorList.length);
      return [
        [node.decoratorList, scope],
        [signature, parent],
        [bodyOf(node), { ...scopeOf(node), parent }],
      ];
    }
    case "Lambda":
      return [
        [node.params, scope],
        [[node.body], { ...scopeOf(node), parent: scope }],
      ];
    case "ClassDef": {
      const parent = withTypeParams(node.typeParams, scope);
      return [
        [node.decoratorList, scope],
        [[...node.typeParams, ...node.bases, ...node.keywords], parent],
        ...classVisits(node.body, parent),
      ];
    }
    case "TypeAlias":
      return [
        [[node.name], scope],
        [[...node.typeParams, node.value], withTypeParams(node.typeParams, scope)],
      ];
    case "ListComp":
    case "SetComp":
    case "GeneratorExp":
      return comprehensionVisits([node.elt], node.generators, scope);
    case "DictComp":
      return comprehensionVisits([node.key, node.value], node.generators, scope);
    default:
      return [[headChildren(node), scope]];
  }
}

function withTypeParams(params: readonly { name: string }[], parent: Inner | null): Inner | null {
  return params.length === 0 ? parent : { locals: new Set(params.map(({ name }) => name)), parent };
}

/** A class body reads a name from outside until it has bound it, as in `name = name`. */
function classVisits(body: readonly Node[], parent: Inner | null): Visit[] {
  const { globals } = scopeOfBlock(body);
  const boundAt = new Map<string, number>();
  return body.map((statement, index) => {
    const isDeclaration = statement.kind === "AnnAssign" && !statement.value;
    for (const name of isDeclaration ? [] : boundNames(statement)) if (!boundAt.has(name)) boundAt.set(name, index);
    const locals = { has: (name: string) => (boundAt.get(name) ?? index) < index };
    return [[statement], { locals, globals, isClass: true, parent }];
  });
}

/** The first iterable is evaluated outside the comprehension. */
function comprehensionVisits(results: Node[], generators: readonly Comprehension[], parent: Inner | null): Visit[] {
  const inside = { locals: boundNames(generators.map(({ target }) => target)), parent };
  const clauses = generators.flatMap(({ target, iter, ifs }, index): Visit[] => [
    [[target], inside],
    [[iter], index === 0 ? parent : inside],
    [ifs, inside],
  ]);
  return [[results, inside], ...clauses];
}

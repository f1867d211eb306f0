/** Which of Airflow's modules and names a file asks for, whatever happens. */
import type { Program } from "../python/program";
import type { Alias, Node, Statement } from "../python/syntax/ast";
import { aliasBinding, boundNames, freeReferences } from "../python/syntax/scopes";
import type { Span } from "../python/syntax/span";
import { dottedName, walk } from "../python/syntax/walk";
import { perText } from "./memo";
import type { AirflowDag } from "./model";
import { ancestorsOf, type Code, codeOf, entryPoints } from "./tasks/code";
import { homesOf } from "./versions";

export interface Reference {
  readonly module: string;
  /** Absent for `import module`. */
  readonly name?: string;
  readonly span: Span;
  /** The import that it is, or through which it reaches the module. */
  readonly alias: Alias;
  readonly form: "import" | "attribute" | "starred";
}

const isAirflow = (module: string | null): module is string => /^airflow(\.|$)/.test(module ?? "");

function importsIn(node: Node): Reference[] {
  if (node.kind === "Import") {
    const aliases = node.names.filter(({ name }) => isAirflow(name));
    return aliases.map((alias) => ({ module: alias.name, span: alias.nameSpan, alias, form: "import" }));
  }
  if (node.kind !== "ImportFrom" || node.level > 0 || !isAirflow(node.module)) return [];
  const { module } = node;
  return node.names.map((alias) => ({ module, name: alias.name, span: alias.nameSpan, alias, form: "import" }));
}

/** The imports at the top level of a file. One under `try` or `if` is written for several versions. */
export function topImports(program: Program, path: string): Reference[] {
  return (program.source(path)?.statements ?? []).flatMap(importsIn);
}

/** Under these, code may be meant for another release. */
const CONDITIONAL = new Set<Node["kind"]>(["If", "IfExp", "Try", "BoolOp", "Match"]);

function asksForRelease({ words }: Code): boolean {
  return [...words].some((word) => /^(hasattr|suppress)$|version|AIRFLOW_V/i.test(word));
}

/** Whether a node of a function runs on every release, as far as its text shows. */
export function runsOnAnyRelease(code: Code, node: Node): boolean {
  return !asksForRelease(code) && !ancestorsOf(code, node).some(({ kind }) => CONDITIONAL.has(kind));
}

function isAnnotation(node: Node, parent: Node | null): boolean {
  return parent !== null && ("returns" in parent ? parent.returns : Reflect.get(parent, "annotation")) === node;
}

/** The nodes that run for certain: at import, in the functions that make these DAGs, and in their tasks. */
function certainNodes(statements: readonly Statement[], dags: readonly AirflowDag[]): Set<Node> {
  const sure = dags.filter(({ doubts }) => doubts.length === 0);
  const functions = sure.flatMap(({ fn, tasks }) => [...(fn ? [fn] : []), ...tasks.flatMap(entryPoints)]);
  const called = new Set<Node>(functions.filter((fn) => !asksForRelease(codeOf(fn))).map(({ node }) => node));
  const calls = new Set<Span>(sure.flatMap(({ origin }) => [origin.call, ...origin.callers]));
  const runs = (fn: Node): boolean => {
    let found = called.has(fn);
    walk(fn, (node) => !(found ||= calls.has(node)));
    return found;
  };
  const nodes = new Set<Node>();
  const skipped = new Set<Node>();
  walk(statements, (node, parent) => {
    if (CONDITIONAL.has(node.kind) || isAnnotation(node, parent)) return false;
    if (parent && skipped.has(parent) && !isDecorator(node, parent)) return false;
    const isUncalled = (node.kind === "FunctionDef" || node.kind === "Lambda") && !runs(node);
    const isForgiven = node.kind === "With" && node.items.some(({ contextExpr }) => isSuppress(contextExpr));
    if (isUncalled || isForgiven) skipped.add(node);
    return nodes.add(node);
  });
  return nodes;
}

function isDecorator(node: Node, parent: Node): boolean {
  return parent.kind === "FunctionDef" && parent.decoratorList.some((decorator) => decorator === node);
}

function isSuppress(node: Node): boolean {
  return node.kind === "Call" && /\bsuppress$/.test(dottedName(node.func) ?? "");
}

/** `sdk.Asset`, after any import that binds `sdk`. */
function attributesOf(imports: readonly Reference[], nodes: Iterable<Node>): Reference[] {
  const byBinding = new Map(imports.map((each) => [aliasBinding(each.alias), each]));
  return [...nodes].flatMap((node): Reference[] => {
    if (node.kind !== "Attribute" || homesOf(node.attr).length === 0) return [];
    const [root = "", ...rest] = dottedName(node.value)?.split(".") ?? [];
    const bound = byBinding.get(root);
    if (!bound) return [];
    const { module, name, alias } = bound;
    const start = name ? [module, name] : [alias.asname ? module : root];
    return [{ module: [...start, ...rest].join("."), name: node.attr, span: node, alias, form: "attribute" }];
  });
}

/** Names that only the file's one `import *` can supply. */
function starredOf(imports: readonly Reference[], statements: readonly Statement[], nodes: Set<Node>): Reference[] {
  const star = imports.find(({ name }) => name === "*");
  if (!star) return [];
  let stars = 0;
  walk(statements, (node) => void (stars += Number(node.kind === "Alias" && node.name === "*")));
  const bound = boundNames(statements);
  return (stars === 1 ? freeReferences(statements) : [])
    .filter((node) => nodes.has(node) && !bound.has(node.id) && homesOf(node.id).length > 0)
    .map((node) => ({ ...star, name: node.id, span: node, form: "starred" }));
}

const hasInnerImport = perText((text) => /^[ \t]+(from|import)[ \t]+airflow\b/m.test(text));

/** Modules have lower-case names, and so have a few decorators. */
const mayBindModule = ({ name }: Reference): boolean => !name || (/^[a-z*]/.test(name) && homesOf(name).length === 0);

/** `dags` are those that the file has a part in. */
export function referencesIn(program: Program, path: string, dags: readonly AirflowDag[]): Reference[] {
  const file = program.source(path);
  const top = topImports(program, path);
  // Most files need no more, and their function bodies stay unparsed.
  if (!file || !(hasInnerImport(file) || top.some(mayBindModule))) return top;
  const nodes = certainNodes(file.statements, dags);
  const imports = [...nodes].flatMap(importsIn);
  return [...imports, ...attributesOf(imports, nodes), ...starredOf(imports, file.statements, nodes)];
}

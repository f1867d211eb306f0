/** The statements that a module runs for their side effects, such as `load_dotenv()`. They come along with any of it. */
import { getOrCreate } from "../../collections";
import type { Expression, Statement } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { walk } from "../../python/syntax/walk";
import { changedNames, isDefinition, isImport, type Module, rootName } from "./module";
import type { Resolver } from "./resolver";
import type { Sources } from "./sources";

const known = new WeakMap<Module, Statement[]>();

export function effectsOf(sources: Sources, module: Module): readonly Statement[] {
  return getOrCreate(known, module, () => module.statements.filter((each) => isEffect(sources, module, each)));
}

function isEffect(sources: Sources, module: Module, statement: Statement): boolean {
  if (isImport(statement) || module.isScript(statement) || sources.factoryCalls.has(statement)) return false;
  const resolver = (): Resolver => sources.statement(module, statement).resolver;
  if (statement.kind === "FunctionDef" || statement.kind === "ClassDef") {
    return statement.decoratorList.some((each) => registers(resolver(), each)) && !mentionsDagster(resolver());
  }
  let acts = false;
  walk(statement, (node) => {
    const isCall = node.kind === "Expr" && node.value.kind === "Call";
    const isStore = (node.kind === "Attribute" || node.kind === "Subscript") && node.ctx !== "Load";
    const subject = isCall ? node.value : isStore ? node : undefined;
    const root = subject && rootName(subject);
    // A change to one of the module's own objects is needed only along with that object.
    if (root) acts ||= module.imports.has(root) || module.binders.get(root)?.[0]?.kind === "FunctionDef";
    return !isDefinition(node);
  });
  return acts && !mentionsDagster(resolver());
}

function mentionsDagster(resolver: Resolver): boolean {
  let mentions = false;
  walk(resolver.top, (node) => {
    mentions ||= node.kind === "Name" && resolver.dagsterPath(node) !== undefined;
  });
  return mentions;
}

/** A decorator of the project's that files what it decorates in one of its module's objects. */
function registers(resolver: Resolver, decorator: Expression): boolean {
  const target = resolver.resolve(decorator.kind === "Call" ? decorator.func : decorator)?.target;
  if (target?.kind !== "member") return false;
  const { module } = target;
  let changes = false;
  walk(module.binders.get(target.name)?.slice(0, 1) ?? [], (node) => {
    if (node.kind !== "FunctionDef") return;
    const names = bodyOf(node).flatMap((statement) => [...changedNames(statement)]);
    changes ||= names.some((name) => module.binders.has(name) && !module.imports.has(name) && !/^_?log/i.test(name));
  });
  return changes;
}

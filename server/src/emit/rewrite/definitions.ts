/** Rewrites functions and classes: their decorators, signatures and bases. */
import type { ClassDef, Expression, FunctionDef, Name } from "../../python/syntax/ast";
import { bodyOf } from "../../python/syntax/body";
import { scopeOf } from "../../python/syntax/scopes";
import { locate, outerSpan } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { commentsWithin, indentationAt } from "../code/edits";
import { support } from "../code/symbols";
import { bodyReferences } from "../project/resolver";
import { pyCall, pyString } from "../python/literals";
import type { Place, Rewriter } from "./rewriter";
import { decoratorPath, decoratorRole, runsInTask } from "./roles";
import { lookUp, reasonFor } from "./vocabulary";

/** A step's function with Dagster's decorator gone, and those above it, which were given Dagster's definition. */
export function visitBareFunction(rewriter: Rewriter, fn: FunctionDef): void {
  const last = fn.decoratorList.findLastIndex((each) => runsInTask(decoratorRole(rewriter.resolver, each)));
  visitDecorators(rewriter, fn, last + 1);
  visitSignature(rewriter, fn);
  rewriter.firstOfBody = rewriter.globals.length;
  visitBody(rewriter, fn, "step");
}

export function visitFunction(rewriter: Rewriter, fn: FunctionDef, place: Place): void {
  const roles = fn.decoratorList.map((decorator) => decoratorRole(rewriter.resolver, decorator));
  const declaring = fn.decoratorList[roles.indexOf("declaration")];
  if (declaring) return replaceDeclaration(rewriter, fn, declaring);
  const step = roles.findLastIndex(runsInTask);
  visitDecorators(rewriter, fn, Math.max(step, 0));
  visitSignature(rewriter, fn);
  visitBody(rewriter, fn, step >= 0 ? "step" : place);
}

export function visitClass(rewriter: Rewriter, cls: ClassDef, place: Place): void {
  const { resolver, edits } = rewriter;
  const paths = cls.bases.map((base) => resolver.dagsterPath(base.kind === "Subscript" ? base.value : base));
  const foreign = paths.find((path) => path && !lookUp(path));
  if (foreign) return edits.replace(cls, rewriter.leftBehind(cls.nameSpan, reasonFor(foreign), [cls.name]));
  visitDecorators(rewriter, cls, 0);
  rewriter.noteLacks(cls);
  for (const [index, base] of cls.bases.entries()) {
    const isGeneric = base.kind === "Subscript" && paths[index];
    if (isGeneric) edits.replace({ start: locate(outerSpan(base.value)).end, end: locate(base).end }, "");
    rewriter.visit(isGeneric ? base.value : base, place);
  }
  rewriter.visitAll([...cls.typeParams, ...cls.keywords, ...cls.body], place);
}

function visitSignature(rewriter: Rewriter, fn: FunctionDef): void {
  rewriter.visitAll([...fn.typeParams, ...fn.params], "elsewhere");
  if (fn.returns) rewriter.visit(fn.returns, "annotation");
}

/** A variable that only Dagster's arguments read is marked as unused. What it was given may still matter. */
function visitBody(rewriter: Rewriter, fn: FunctionDef, place: Place): void {
  const { edits, read } = rewriter;
  const before = edits.count;
  rewriter.noteLacks(fn);
  rewriter.visitAll(bodyOf(fn), place);
  if (edits.count > before) for (const store of storesNoLongerRead(fn, read)) edits.replace(store, `_${store.id}`);
}

function storesNoLongerRead(fn: FunctionDef, read: ReadonlySet<Name>): Name[] {
  const { locals } = scopeOf(fn);
  const uses = bodyReferences(fn).filter(({ id }) => locals.has(id) && !id.startsWith("_") && !locals.has(`_${id}`));
  const loads = uses.filter(({ ctx }) => ctx !== "Store");
  const unread = new Set(loads.map(({ id }) => id));
  for (const use of loads) if (read.has(use)) unread.delete(use.id);
  for (const { name } of fn.params) unread.delete(name);
  if (unread.size === 0) return [];
  walk(bodyOf(fn), (node) => {
    if (node.kind === "AugAssign" && node.target.kind === "Name") unread.delete(node.target.id);
    if (node.kind === "Nonlocal") for (const { name } of node.names) unread.delete(name);
  });
  return uses.filter(({ ctx, id }) => ctx === "Store" && unread.has(id));
}

/** Those above `first` are removed. */
function visitDecorators(rewriter: Rewriter, definition: FunctionDef | ClassDef, first: number): void {
  if (first > 0) removeDecorators(rewriter, definition, 0, first);
  for (const [index, decorator] of definition.decoratorList.entries()) {
    if (index < first) continue;
    if (decoratorRole(rewriter.resolver, decorator) !== "inert") rewriter.visit(decorator);
    else removeDecorators(rewriter, definition, index, index + 1);
  }
}

function removeDecorators({ edits }: Rewriter, definition: FunctionDef | ClassDef, from: number, to: number): void {
  const { decoratorList, header } = definition;
  const { file } = header.unit;
  const startOf = (decorator: Expression | undefined): number =>
    decorator ? file.text.lastIndexOf("@", locate(outerSpan(decorator)).start) : locate(header).start;
  const removed = { start: startOf(decoratorList[from]), end: startOf(decoratorList[to]) };
  edits.replace(removed, commentsWithin(file, removed, indentationAt(file.text, removed.start)));
}

/** A job's name is all that other code needs of it. */
function replaceDeclaration(rewriter: Rewriter, fn: FunctionDef, decorator: Expression): void {
  const { resolver, edits } = rewriter;
  const path = decoratorPath(resolver, decorator) ?? [];
  if (path.at(-1) !== "job") return edits.replace(fn, rewriter.leftBehind(fn.nameSpan, reasonFor(path), [fn.name]));
  const given = decorator.kind === "Call" ? decorator.keywords.find(({ arg }) => arg === "name")?.value : undefined;
  if (given) rewriter.visit(given);
  const name = given ? `(${edits.render(locate(given))})` : pyString(fn.name);
  edits.replace(fn, `${fn.name} = ${pyCall(support("standins", "Job"), [name])}`);
}

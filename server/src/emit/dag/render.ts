/** A DAG file's text, once it is settled which of the user's code lives in it. */
import { imported, resolveSymbols } from "../code/symbols";
import { LiftedPiece } from "../project/lift";
import { inSourceOrder, keepFutureImports, preambleOf } from "../project/moduleFile";
import { FunctionPiece, type Piece, wholeStatements } from "../project/pieces";
import { identifierFor, Names } from "../python/identifiers";
import { Imports } from "../python/imports";
import type { Surroundings } from "../rewrite/surroundings";
import { type Draft, functionExpression, type Pending } from "./draft";
import { callingFunction, type FunctionPlan, inlineFunction } from "./functions";
import type { Placement } from "./placement";

export function renderDagFile(
  draft: Draft,
  placement: Placement,
  surroundings: Surroundings,
  codeOf: (piece: Piece) => string,
): string {
  const { local } = placement;
  const whole = wholeStatements(local);
  const isSuperseded = (piece: Piece): boolean => piece instanceof FunctionPiece && whole.has(piece.top);
  const inline = new Map([...placement.inline].filter(([piece]) => local.has(piece)));
  const isInline = ({ source }: FunctionPlan): boolean => source !== undefined && inline.has(source.piece);
  const nameOf = (piece: Piece): string =>
    local.has(piece) ? (piece.name ?? "") : imported(piece.module.name, piece.name);

  const names = new Names([...placement.names, ...[...local].flatMap(({ name }) => name ?? [])]);
  const imports = new Imports(names);
  for (const { module, member, local: name } of placement.imports) imports.keep(module, member, name);
  for (const { module } of local) keepFutureImports(module, imports);
  const locals = new Set([...local].flatMap(({ boundNames }) => boundNames));
  const claim = (wanted: string, fallback = wanted): string => {
    const isFree = (name: string): boolean => !names.has(identifierFor(name)) && !SHADOWS_BUILT_IN.test(name);
    return names.claim(isFree(wanted) && !locals.has(wanted) ? wanted : fallback);
  };
  const bind = (entry: Pending): string => {
    if (entry.kind === "piece") return nameOf(entry.piece);
    if (entry.kind === "global")
      return entry.module === draft.home ? entry.name : imported(entry.module.name, entry.name);
    if (entry.kind === "name") return claim(entry.wanted, entry.fallback);
    const { source, wantedName } = entry.plan;
    return source && isInline(entry.plan) ? nameOf(source.piece) : claim(wantedName, `run_${wantedName}`);
  };
  // Imports come before generated names, so that they keep their usual spelling.
  const outside = (piece: Piece): boolean => !local.has(piece);
  for (const piece of [...draft.pieces].filter(outside))
    if (!locals.has(piece.name ?? "")) resolveSymbols(nameOf(piece), imports);
  const taken = [...locals].filter((name) => !USED_AT_TOP_LEVEL.includes(name));
  for (const name of taken) names.reserve(name);
  const bound = draft.pendings.map(bind);

  const pieceText = (piece: Piece): string => {
    const plan = inline.get(piece);
    const isInlined = plan && piece instanceof FunctionPiece && piece.fn.kind === "FunctionDef";
    return isInlined ? inlineFunction(plan, piece, piece.fn, surroundings) : codeOf(piece);
  };
  const ranks = new Map(
    [...new Set(Array.from(local, ({ module }) => module))].map((module, index) => [module, index]),
  );
  const rank = ({ module }: Piece): number => ranks.get(module) ?? 0;
  const pieces = inSourceOrder([...local].filter((piece) => !isSuperseded(piece))).sort((a, b) => rank(a) - rank(b));
  // Decorators name lifted functions and hooks, which must be there first.
  const isEarly = (piece: Piece): boolean => draft.isReferenced(piece) && (piece instanceof LiftedPiece || !draft.home);
  const callers = draft.functions.filter((plan) => !isInline(plan));
  const sections = [
    Array.from(draft.constants, ([expression, name]) => `${name} = ${expression}`).join("\n"),
    ...[...pieces.filter(isEarly), ...pieces.filter((piece) => !isEarly(piece))].map(pieceText),
    ...callers.map((plan) => {
      const callee = plan.source && functionExpression(plan.source, nameOf(plan.source.piece));
      return callingFunction(plan, resolveSymbols(plan.name, imports, bound), callee);
    }),
    ...draft.dagFunctions,
  ];
  const code = resolveSymbols(sections.join("\n"), imports, bound);
  const effects = placement.importedForEffects.map(({ name }) => `import ${name}  # noqa: F401, F811`);
  const lines = imports.render().split("\n");
  const futures = lines[0]?.startsWith("from __future__") ? 1 : 0;
  const head = [...lines.slice(0, futures), ...effects, ...lines.slice(futures)];
  return [draft.home ? preambleOf(draft.home) : "", ...head, "", code].join("\n");
}

/** A local variable of the user's cannot hide these, since no function body refers to them. */
const USED_AT_TOP_LEVEL = ["dag", "task", "step", "asset"];

/** The built-in names that generated code relies on. */
const SHADOWS_BUILT_IN = /^(NotImplementedError|str|int|float|bool|list|dict|set|tuple)$/;

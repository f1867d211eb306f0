/** Writes what is kept of a module. */
import { textOf } from "../../python/syntax/span";
import { resolveSymbols } from "../code/symbols";
import { Names } from "../python/identifiers";
import { Imports, spellImports } from "../python/imports";
import type { KeptImport, KeptModule } from "./kept";
import { LiftedPiece } from "./lift";
import { isDocstring, isImport, type Module } from "./module";
import { FunctionPiece, type Piece, wholeStatements } from "./pieces";

export function keepFutureImports(module: Module, imports: Imports): void {
  for (const { statement, alias } of module.imports.values()) {
    if (statement.kind === "ImportFrom" && statement.module === "__future__") imports.keep("__future__", alias.name);
  }
}

/** The comments and docstring with which a module starts. */
export function preambleOf(module: Module): string {
  const [first] = module.statements;
  if (!first || !(isDocstring(first) || isImport(first))) return "";
  return module.commentsAround(first).before + (isDocstring(first) ? textOf(first) : "");
}

/** In the order of the source. A lifted function follows the statement that it came from. */
export function inSourceOrder(pieces: Iterable<Piece>): Piece[] {
  const place = (piece: Piece): number => piece.module.indexOf(piece.top) + (piece instanceof LiftedPiece ? 0.5 : 0);
  return [...pieces].sort((a, b) => place(a) - place(b));
}

export function moduleText(module: Module, kept: KeptModule, codeOf: (piece: Piece) => string): string {
  // A function that other code refers to keeps its name and key, so that form serves its task as well.
  const whole = wholeStatements(kept.pieces);
  const pieces = inSourceOrder(kept.pieces).filter(
    (piece) => !(piece instanceof FunctionPiece && whole.has(piece.top)),
  );
  const lines = [...kept.imports.values()].flat();
  const names = new Names([
    ...pieces.flatMap(({ boundNames }) => boundNames),
    ...[...kept.used, ...pieces.map(({ name }) => name)].flatMap((name) => name ?? []),
  ]);
  const imports = new Imports(names);
  if (pieces.length > 0) keepFutureImports(module, imports);
  // An import that follows other code stays there: it may depend on that code, or break a cycle.
  const firstCode = pieces[0] ? module.indexOf(pieces[0].top) : Infinity;
  const sections = pieces.map((piece): [number, string] => [module.indexOf(piece.top), codeOf(piece)]);
  for (const line of lines) {
    const index = module.indexOf(line.statement);
    const isExport = !kept.used.has(line.local.split(".")[0]) && line.member !== "*";
    if (index < firstCode && !isExport && line.member !== "*") imports.keep(line.module, line.member, line.local);
    else sections.push([index, spell(line, isExport)]);
    names.reserve(line.local);
  }
  const body = [...new Set(sections.sort(([a], [b]) => a - b).map(([index, code]) => `${index} ${code}`))];
  const code = resolveSymbols(body.map((each) => each.replace(/^\d+ /, "")).join("\n"), imports);
  // The copy is in UTF-8, whatever the source was in.
  const preamble = preambleOf(module).replace(/^#(!|.*coding[:=]).*\n/gm, "");
  return [preamble, imports.render(), code].filter(Boolean).join("\n");
}

function spell(line: KeptImport, isExport: boolean): string {
  const statement = spellImports([line]).join("");
  if (!isExport) return statement;
  // Both spellings tell a linter that the name is there for other modules.
  return line.member === line.local ? `${statement} as ${line.local}` : `${statement}  # noqa: F401`;
}

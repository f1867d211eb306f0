/** What becomes of each statement of a file that is rewritten in place. Nothing that the DAGs do not replace is lost. */
import { locate, textOf } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { commentsWithin } from "../code/edits";
import { pyComment } from "../python/literals";
import { isStepDefinition } from "../rewrite/roles";
import type { Surroundings } from "../rewrite/surroundings";
import { isDocstring, isImport, type Module } from "./module";
import { Piece } from "./pieces";
import type { Resolver } from "./resolver";
import type { Sources } from "./sources";

/** A statement of which only the comments stay or, where no DAG stands for it, the text as a comment. */
export class Remains extends Piece {
  readonly nodes = [];
  readonly name = undefined;

  constructor(
    resolver: Resolver,
    readonly isReplaced: boolean,
  ) {
    super(resolver);
  }

  protected write(): string {
    const { before, after } = this.module.commentsAround(this.top);
    if (!this.isReplaced) return `${before}# Left behind:\n${pyComment(textOf(this.top) + after)}`;
    const { start, end } = locate(this.top);
    const isPreamble = this.top === this.module.statements[0] && isImport(this.top);
    return (
      (isPreamble ? "" : before) + commentsWithin(this.top.unit.file, { start, end: end + after.length })
    ).trimEnd();
  }
}

function dagsterPathsIn(resolver: Resolver): (readonly string[])[] {
  const paths: (readonly string[])[] = [];
  walk(resolver.top, (node) => {
    const path = node.kind === "Name" || node.kind === "Attribute" ? resolver.dagsterPath(node) : undefined;
    if (path) paths.push(path);
    return !path;
  });
  return paths;
}

/** A DAG has its own. */
const IN_THE_DAG = /PartitionsDefinition|define_asset_job/;

export function piecesInPlace(sources: Sources, home: Module, hasDags: boolean, surroundings: Surroundings): Piece[] {
  return home.statements.flatMap((top, index): Piece | Piece[] => {
    if (index === 0 && isDocstring(top)) return [];
    const piece = sources.statement(home, top);
    const { resolver } = piece;
    if (isImport(top)) return new Remains(resolver, true);
    if (top.kind === "FunctionDef" && isStepDefinition(resolver, top)) return sources.function(top) ?? [];
    const { issues, globals } = piece.rewritten(surroundings);
    const paths = dagsterPathsIn(resolver);
    const isReplaced =
      hasDags && top.kind !== "Invalid" && top.kind !== "ClassDef" && paths.every(([library]) => library === "dagster");
    if (top.kind === "FunctionDef" || top.kind === "ClassDef") {
      const isGone = sources.isDeclaration(top) || issues.some(({ span }) => span === top.nameSpan);
      return isGone ? new Remains(resolver, isReplaced) : piece;
    }
    const definesStep = (name = ""): boolean =>
      home.binders.get(name)?.some((each) => isStepDefinition(sources.statement(home, each).resolver, each)) ?? false;
    const isWiring =
      sources.isLiftedFrom(top) ||
      globals.some(({ name }) => definesStep(name)) ||
      paths.some((path) => IN_THE_DAG.test(path.join()));
    return issues.length > 0 || (hasDags && isWiring) || home.isScript(top)
      ? new Remains(resolver, isReplaced && !home.isScript(top))
      : piece;
  });
}

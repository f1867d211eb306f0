/** Works out how much of the project some code needs: the statements that it reaches by name, and no others. */
import type { Statement } from "../../python/syntax/ast";
import { type ImportLine, type Need, translateImport } from "../rewrite/imports";
import type { Surroundings } from "../rewrite/surroundings";
import { effectsOf } from "./effects";
import { isImport, type Module } from "./module";
import type { Piece } from "./pieces";
import { starSource } from "./resolver";
import type { Sources } from "./sources";
import { aliasBinding } from "../../python/syntax/scopes";

export interface KeptImport extends ImportLine {
  readonly statement: Statement;
}

/** The top-level imports that bind a name, a star import included. */
export function importsFor({ modules }: Sources, module: Module, name: string): KeptImport[] {
  const binders = module.binders.get(name);
  if (binders) {
    return binders.filter(isImport).flatMap((statement) =>
      statement.names
        .filter((alias) => aliasBinding(alias) === name)
        .flatMap((alias) => translateImport(modules, module, { statement, alias }) ?? [])
        .map((line) => ({ ...line, statement })),
    );
  }
  const source = starSource(modules, module, name);
  return module.starImports.flatMap((statement): KeptImport[] => {
    const from = modules.find(statement.module ?? "", module, statement.level);
    if (source?.kind === "member") {
      return from === source.module ? [{ module: from.name, member: name, local: name, need: source, statement }] : [];
    }
    const [alias] = statement.names;
    const line = alias && !from && !source ? translateImport(modules, module, { statement, alias }) : undefined;
    return line ? [{ ...line, statement }] : [];
  });
}

export class KeptModule {
  readonly pieces = new Set<Piece>();
  readonly imports = new Map<string, readonly KeptImport[]>();
  /** The names that its own code uses. Any other import is there for other modules. */
  readonly used = new Set<string | undefined>();
  /** The modules that it imports. */
  readonly dependencies = new Set<Module>();
}

export class Kept {
  readonly modules = new Map<Module, KeptModule>();
  private readonly pending: (() => void)[] = [];

  constructor(
    private readonly sources: Sources,
    private readonly surroundings: Surroundings,
    pieces: Iterable<Piece>,
    needs: Iterable<Need>,
  ) {
    for (const piece of pieces) this.addPiece(piece);
    for (const need of needs) this.addNeed(need);
    for (let next = this.pending.pop(); next; next = this.pending.pop()) next();
  }

  get pieces(): Piece[] {
    return [...this.modules.values()].flatMap(({ pieces }) => [...pieces]);
  }

  private use(module: Module): KeptModule {
    let kept = this.modules.get(module);
    if (!kept) {
      this.modules.set(module, (kept = new KeptModule()));
      const parent = this.sources.modules.parent(module);
      if (parent) this.follow(kept, { module: parent, isBare: true });
      for (const effect of effectsOf(this.sources, module)) this.addPiece(this.sources.statement(module, effect));
    }
    return kept;
  }

  private follow(from: KeptModule, need: Need): void {
    from.dependencies.add(need.module);
    this.pending.push(() => this.addNeed(need));
  }

  private addPiece(piece: Piece): void {
    const kept = this.use(piece.module);
    if (kept.pieces.has(piece)) return;
    kept.pieces.add(piece);
    const { globals, needs } = piece.rewritten(this.surroundings);
    for (const { name } of globals) kept.used.add(name);
    for (const need of [...globals, ...needs]) this.follow(kept, need);
  }

  private addNeed({ module, name, isBare }: Need): void {
    const kept = this.use(module);
    if (isBare) return;
    if (name === undefined)
      return void [...module.binders.keys()].forEach((each) => this.addNeed({ module, name: each }));
    if (kept.imports.has(name)) return;
    const imports = importsFor(this.sources, module, name);
    kept.imports.set(name, imports);
    for (const { need } of imports) if (need) this.follow(kept, need);
    for (const binder of module.binders.get(name) ?? []) {
      if (!isImport(binder)) this.addPiece(this.sources.statement(module, binder));
    }
  }
}

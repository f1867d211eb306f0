/** Decides which of the user's code lives in a DAG's own file, and what that code must import there. */
import { perObject } from "../../collections";
import { textOf } from "../../python/syntax/span";
import { walk } from "../../python/syntax/walk";
import { effectsOf } from "../project/effects";
import { importsFor, type Kept } from "../project/kept";
import { isImport, type Module } from "../project/module";
import { type Piece, wholeStatements } from "../project/pieces";
import type { Sources } from "../project/sources";
import type { ImportLine, Need } from "../rewrite/imports";
import { isStepDefinition } from "../rewrite/roles";
import type { Surroundings } from "../rewrite/surroundings";
import type { Draft } from "./draft";
import { canBeInline, type FunctionPlan } from "./functions";

/** What tells code where it is. */
const PLACE_BOUND = /^(__file__|__name__|__package__|globals|locals|vars|eval|exec)$/;

/** Spares most code a walk. */
const MAY_STAY = /__|\b(globals?|locals|vars|eval|exec|class)\b/;

function canMove({ nodes }: Piece): boolean {
  if (!nodes.some((node) => MAY_STAY.test(textOf(node)))) return true;
  let stays = false;
  // A class stays where pickle can find it again.
  walk(nodes, (node) => {
    stays ||= node.kind === "Global" || node.kind === "ClassDef" || (node.kind === "Name" && PLACE_BOUND.test(node.id));
  });
  return !stays;
}

/** The names that a function of the module assigns through `global`. An import would keep their first value. */
const reboundIn = perObject(({ text }: Module) => {
  const declarations = text.match(/(?<=^[ \t]*global[ \t]).*/gm) ?? [];
  return new Set(declarations.join().match(/[\p{L}\w]+/gu));
});

function definesSteps({ resolver, top }: Piece): boolean {
  let defines = false;
  walk(top, (node) => void (defines ||= node !== top && isStepDefinition(resolver, node)));
  return defines && top.kind === "FunctionDef";
}

/** The pieces that are the body of one function of the file, and that nothing else there refers to. */
function inlineCandidates(draft: Draft): Map<Piece, FunctionPlan> {
  const plans = new Map<Piece, FunctionPlan | null>();
  for (const entry of draft.pendings) {
    const piece = entry.kind === "function" ? entry.plan.source?.piece : undefined;
    if (entry.kind === "function" && piece) plans.set(piece, plans.has(piece) ? null : entry.plan);
  }
  return new Map(
    [...plans].flatMap(([piece, plan]) =>
      plan && !draft.isReferenced(piece) && canBeInline(plan) ? [[piece, plan]] : [],
    ),
  );
}

/** What is known of every DAG file at once. */
export class Sharing {
  /** Null for a piece that several files need. */
  private readonly owners = new Map<Piece, Draft | null>();
  /** By module and name, the pieces that use it; null stands for an import by another module. */
  private readonly users = new Map<Module, Map<string | undefined, Set<Piece | null>>>();

  constructor(
    drafts: readonly Draft[],
    everything: Kept,
    readonly surroundings: Surroundings,
  ) {
    for (const draft of drafts) {
      for (const piece of draft.pieces) this.owners.set(piece, this.owners.has(piece) ? null : draft);
      for (const entry of draft.pendings) if (entry.kind === "global") this.addUser(entry, null);
    }
    for (const { pieces, imports } of everything.modules.values()) {
      for (const { need } of [...imports.values()].flat()) if (need) this.addUser(need, null);
      for (const piece of pieces) {
        const { globals, needs } = piece.rewritten(surroundings);
        for (const need of [...globals, ...needs]) this.addUser(need, need.module === piece.module ? piece : null);
      }
    }
  }

  isOwnedBy(piece: Piece, draft: Draft): boolean {
    return this.owners.get(piece) === draft;
  }

  usersOf(module: Module, name: string | undefined): (Piece | null)[] {
    const users = this.users.get(module);
    return [...(users?.get(name) ?? []), ...(users?.get(undefined) ?? [])];
  }

  private addUser({ module, name, isBare }: Need, user: Piece | null): void {
    if (isBare) return;
    const users = this.users.get(module) ?? new Map<string | undefined, Set<Piece | null>>();
    this.users.set(module, users.set(name, (users.get(name) ?? new Set()).add(user)));
  }
}

export class Placement {
  readonly local = new Set<Piece>();
  /** By the name that each binds. */
  private readonly lines = new Map<string, readonly ImportLine[]>();
  /** What each name of the file stands for. */
  private readonly meanings = new Map<string, string>();
  private readonly sources: Sources;
  /** The functions that are themselves a task's, if they are local. */
  readonly inline: ReadonlyMap<Piece, FunctionPlan>;

  /** `resident` is the code that is in the file already. */
  constructor(
    private readonly draft: Draft,
    private readonly sharing: Sharing,
    resident: readonly Piece[],
  ) {
    this.sources = draft.sources;
    for (const piece of resident) this.local.add(piece);
    const whole = wholeStatements(resident);
    this.inline = new Map([...inlineCandidates(draft)].filter(([piece]) => !whole.has(piece.top)));
    for (const name of resident.flatMap((piece) => this.namesUsedBy(piece))) {
      if (draft.home) this.bind(draft.home, name, importsFor(this.sources, draft.home, name));
    }
    for (const name of draft.home?.binders.keys() ?? []) {
      if (draft.home && !draft.home.imports.has(name)) this.bind(draft.home, name, []);
    }
    const isMovable = (piece: Piece): boolean =>
      sharing.isOwnedBy(piece, draft) && sharing.usersOf(piece.module, piece.name).length === 0;
    const own = [...draft.pieces].filter(
      (piece) => !this.local.has(piece) && isMovable(piece) && !draft.sources.providers.has(piece),
    );
    for (const piece of own) this.adopt(piece);
    for (const piece of this.local) for (const factory of this.factoriesOnlyFor(piece)) this.adopt(factory);
  }

  get imports(): ImportLine[] {
    return [...this.lines.values()].flat();
  }

  /** The names that the user's code takes in the file. */
  get names(): string[] {
    return [...this.meanings.keys()];
  }

  /** The modules whose side effects the file's code expects, and that it would not otherwise import. */
  get importedForEffects(): Module[] {
    const { modules } = this.sources;
    const entries = this.draft.dags.flatMap(({ location }) =>
      location.entry.endsWith(".py") ? modules.at(location.entry) : [],
    );
    const wanted = new Set(
      this.draft.functions.length > 0 ? [...entries, ...Array.from(this.local, ({ module }) => module)] : [],
    );
    for (const module of wanted) wanted.add(modules.parent(module) ?? module);
    return [...wanted].filter((module) => module !== this.draft.home && effectsOf(this.sources, module).length > 0);
  }

  /** What the file takes from include/project. */
  get needs(): Need[] {
    return [
      ...this.imports.flatMap(({ need }) => need ?? []),
      ...[...this.local].flatMap((piece) => piece.rewritten(this.sharing.surroundings).needs),
      ...this.draft.pendings.flatMap((entry) =>
        entry.kind === "global" && entry.module !== this.draft.home ? entry : [],
      ),
      ...this.importedForEffects.map((module) => ({ module, isBare: true })),
    ];
  }

  /** A function that becomes a task's own loses its signature, and with it the names in its annotations. */
  private namesUsedBy(piece: Piece): string[] {
    const { globals, rewriter } = piece.rewritten(this.sharing.surroundings);
    return globals.slice(this.inline.has(piece) ? rewriter.firstOfBody : 0).flatMap((need) => need.name ?? []);
  }

  private factoriesOnlyFor(piece: Piece): Piece[] {
    return piece.rewritten(this.sharing.surroundings).globals.flatMap(({ module, name = "" }) => {
      const [only, ...others] = module.binders.get(name) ?? [];
      const factory = only && others.length === 0 ? this.sources.statement(module, only) : undefined;
      if (!factory || this.local.has(factory) || !definesSteps(factory)) return [];
      return this.sharing.usersOf(module, name).every((user) => user && this.local.has(user)) ? factory : [];
    });
  }

  /** Takes a piece in, unless that would change what it means, or what other code in the file does. */
  private adopt(piece: Piece): void {
    const { module, name } = piece;
    if (!name || !canMove(piece)) return;
    const used = this.namesUsedBy(piece);
    const bindings = [...new Set(used)].map((each) => [each, this.linesFor(module, each)] as const);
    const fits = (each: string, lines: readonly ImportLine[] | undefined): boolean =>
      lines !== undefined && [undefined, meaningOf(module, each, lines)].includes(this.meanings.get(each));
    const itself = [{ module: module.name, member: name, local: name }];
    if (!fits(name, itself) || !bindings.every(([each, lines]) => fits(each, lines))) return;
    for (const [each, lines] of bindings) if (!this.meanings.has(each)) this.bind(module, each, lines ?? []);
    this.bind(module, name, itself);
    this.lines.delete(name);
    this.local.add(piece);
  }

  private bind(module: Module, name: string, lines: readonly ImportLine[]): void {
    this.meanings.set(name, meaningOf(module, name, lines));
    this.lines.set(name, lines);
  }

  /** How another file comes by a name of a module. Undefined if it cannot. */
  private linesFor(module: Module, name: string): readonly ImportLine[] | undefined {
    const binders = module.binders.get(name) ?? [];
    if (reboundIn(module).has(name) || binders.some(({ kind }) => kind === "If" || kind === "Try" || kind === "Delete"))
      return undefined;
    if (!binders.every(isImport)) return [{ module: module.name, member: name, local: name, need: { module, name } }];
    const lines = importsFor(this.sources, module, name);
    return lines.some(({ member }) => member === "*") ? undefined : lines;
  }
}

function meaningOf(module: Module, name: string, lines: readonly ImportLine[]): string {
  if (lines.length === 0) return module.binders.has(name) ? `${module.name} ${name}` : "built-in";
  return lines.map((line) => `${line.module} ${line.member}`).join();
}

/** The top-level statements that a name depends on, across the project's modules, found without evaluating any. */
import { addTo } from "../collections";
import type { Program } from "../python/program";
import type { Statement } from "../python/syntax/ast";
import { boundNames } from "../python/syntax/scopes";
import type { SourceFile } from "../python/syntax/sourceFile";
import { textOf } from "../python/syntax/span";
import { type Member, syntaxOf } from "./codeShape";

export interface Trace {
  /** What the statements say, whatever their layout and order. */
  readonly shapes: readonly string[];
  readonly readsClock: boolean;
  /** Whether the files that it was read from are as they were. */
  holds(): boolean;
}

const traces = new WeakMap<Program, { revision: number; byName: Map<string, Trace> }>();

/** `subject` is a global of the file at `path` with the attributes after it, or something that the file imports. */
export function traceOf(program: Program, path: string, subject: readonly string[] | Member): Trace {
  const known = traces.get(program);
  const byName = known?.revision === program.revision ? known.byName : new Map<string, Trace>();
  traces.set(program, { revision: program.revision, byName });
  const name = JSON.stringify([path, subject]);
  const trace = byName.get(name) ?? new Tracer(program).trace(path, subject);
  byName.set(name, trace);
  return trace;
}

/** Modules that import each other's members can make a path grow without end. */
const LONGEST_PATH = 12;

class Tracer {
  private readonly pending = new Map<string, readonly [path: string, subject: readonly string[] | Member]>();
  private readonly statements = new Set<Statement>();
  private readonly texts = new Map<string, string | undefined>();
  /** Each says whether an import still leads where it did. */
  private readonly resolutions: (() => boolean)[] = [];

  constructor(private readonly program: Program) {}

  trace(path: string, subject: readonly string[] | Member): Trace {
    this.follow(path, subject);
    for (const [from, next] of this.pending.values()) {
      if ("module" in next) this.visitMember(from, next);
      else this.visitGlobal(from, next);
    }
    const reached = [...this.statements].map(syntaxOf);
    return {
      shapes: reached.map(({ shape }) => shape).sort(),
      readsClock: reached.some(({ readsClock }) => readsClock),
      holds: this.watch(),
    };
  }

  private watch(): Trace["holds"] {
    const { program, texts, resolutions } = this;
    let { revision, edition } = program;
    return () => {
      if (program.revision === revision) return true;
      if ([...texts].some(([path, text]) => program.source(path)?.text !== text)) return false;
      if (program.edition !== edition && !resolutions.every((holds) => holds())) return false;
      ({ revision, edition } = program);
      return true;
    };
  }

  private follow(path: string, subject: readonly string[] | Member): void {
    this.pending.set(JSON.stringify([path, subject]), [path, subject]);
  }

  private visitMember(from: string, { module, level, names }: Member): void {
    const { program } = this;
    const path = program.resolveModule(module, from, level);
    this.resolutions.push(() => program.resolveModule(module, from, level) === path);
    if (path === undefined || names.length > LONGEST_PATH) return;
    const [first, ...rest] = names;
    if (path.endsWith(".py")) this.follow(path, names);
    if (first !== undefined) this.follow(from, { module: module ? `${module}.${first}` : first, level, names: rest });
  }

  /** With no name, the module is used as a whole. */
  private visitGlobal(path: string, [name, ...attributes]: readonly string[]): void {
    const file = this.program.source(path);
    this.texts.set(path, file?.text);
    if (!file) return;
    const globals = globalsOf(file);
    if (name === undefined) {
      for (const each of globals.keys()) this.follow(path, [each]);
      return;
    }
    for (const statement of globals.get(name) ?? globals.get("*") ?? []) {
      for (const { binding, member } of syntaxOf(statement).imports) {
        if (binding === name) this.follow(path, { ...member, names: [...member.names, ...attributes] });
        else if (binding === "*") this.follow(path, { ...member, names: [name, ...attributes] });
      }
      if (statement.kind !== "Import" && statement.kind !== "ImportFrom") this.add(path, statement);
    }
  }

  private add(path: string, statement: Statement): void {
    if (this.statements.has(statement)) return;
    this.statements.add(statement);
    const { references, importedUses } = syntaxOf(statement);
    for (const each of [...references, ...importedUses]) this.follow(path, each);
  }
}

const globalsByFile = new WeakMap<object, ReadonlyMap<string, readonly Statement[]>>();

/** By name: the statements that bind it or, like `NAME[...] = ` and `NAME.update()`, change it. Star imports are under `*`. */
function globalsOf({ statements }: SourceFile): ReadonlyMap<string, readonly Statement[]> {
  const known = globalsByFile.get(statements);
  if (known) return known;
  const globals = new Map<string, Statement[]>();
  for (const statement of statements) {
    const changed = /^\w+(?=[.[])/.exec(textOf(statement)) ?? [];
    const stars = statement.kind === "ImportFrom" && statement.names[0]?.name === "*" ? ["*"] : [];
    for (const name of [...boundNames(statement), ...changed, ...stars]) addTo(globals, name, statement);
  }
  globalsByFile.set(statements, globals);
  return globals;
}

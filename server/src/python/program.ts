/** The evaluator's entry point: a workspace of Python, evaluated lazily and kept current. */
import { dirname } from "node:path";
import type { Evaluation, TaskResult } from "./evaluation";
import type { FileHost } from "./fileHost";
import { runTask } from "./interpreter/topLevel";
import type { Library } from "./library";
import { type Alternative, Environment, Exploration } from "./loading/environment";
import { Libraries } from "./loading/libraries";
import { Loader, type LoaderParts } from "./loading/loader";
import { Sources } from "./loading/sources";
import { Tracked } from "./loading/tracked";
import { CORE_LIBRARY } from "./modules/index";
import type { Runtime } from "./runtime";
import type { Scope } from "./scope";
import { STANDARD_LIBRARY } from "./stdlib/index";
import type { SourceFile } from "./syntax/sourceFile";

export interface ProgramOptions {
  readonly host: FileHost;
  /** The standard library is always there. */
  readonly libraries?: readonly Library[];
  /** Every other variable is unset. */
  readonly environment?: Readonly<Record<string, string>>;
  /** Milliseconds since the epoch. */
  readonly now?: () => number;
  /** Told of each module that is asked for, whether or not it had to be evaluated. */
  readonly onLoad?: (evaluation: Evaluation) => void;
}

/** Paths are absolute. Call `loadParser` before evaluating anything. */
export class Program {
  private readonly loader: Loader;
  private readonly changedAt = new Map<string, number>();
  private lastRevision = 0;

  constructor(options: ProgramOptions | Loader) {
    if (options instanceof Loader) {
      this.loader = options;
      return;
    }
    const { host, libraries = [], environment = {}, now = Date.now, onLoad } = options;
    const parts: LoaderParts = {
      host,
      sources: new Sources(host),
      libraries: new Libraries([...libraries, CORE_LIBRARY, STANDARD_LIBRARY]),
      now,
      onLoad,
    };
    this.loader = new Loader(parts, new Environment(new Map(Object.entries(environment))));
  }

  get host(): FileHost {
    return this.loader.parts.host;
  }

  /** Moves on when an evaluation is dropped or amended, or a file comes or goes; not for an edit to an uncalled body. */
  get edition(): number {
    return this.loader.edition;
  }

  /** Moves on when a file or folder is created or deleted. */
  get layout(): number {
    return this.loader.layout;
  }

  /** Moves on at every reported change. */
  get revision(): number {
    return this.lastRevision;
  }

  /** The files and folders that were reported as changed after a revision. */
  changedSince(revision: number): ReadonlySet<string> {
    const paths = new Set<string>();
    for (const [path, changed] of this.changedAt) if (changed > revision) paths.add(path);
    return paths;
  }

  source(path: string): SourceFile | undefined {
    return this.loader.parts.sources.get(path);
  }

  /** The current text of any workspace file, from its unsaved buffer if it has one. */
  text(path: string): string | undefined {
    const text = this.host.read(path);
    return typeof text === "string" ? text : undefined;
  }

  /** Evaluates a Python file, or a folder as a package. Undefined if there is no such thing. */
  evaluateFile(path: string): Evaluation | undefined {
    const { loader } = this;
    let file: string | undefined = path;
    if (!loader.modules.has(path)) {
      if (!path.endsWith(".py")) file = loader.resolver.under(path, []);
      else if (this.host.kind(path) !== "file" && !this.source(path)) file = undefined;
    }
    return file === undefined ? undefined : loader.settle(() => loader.load(file));
  }

  /**
   * The file that an import in `fromPath` (a file or a folder) means, or the folder of a namespace package.
   * `level` counts its leading dots. Undefined for a library.
   */
  resolveModule(name: string, fromPath: string, level = 0): string | undefined {
    return this.loader.resolver.resolve(name, fromPath, level, this.loader.modules.get(fromPath)?.sysPath);
  }

  moduleName(path: string): string {
    return this.loader.resolver.moduleName(path);
  }

  /** The nearest folder above a file that has a project file or, failing that, its workspace root. */
  projectFolder(path: string): string {
    return this.loader.resolver.projectFolder(dirname(path));
  }

  scopeOf(evaluation: Evaluation): Scope {
    return tracked(evaluation).scope;
  }

  /** The modules that have been evaluated and are current. */
  evaluations(): Evaluation[] {
    return [...this.loader.modules.values()];
  }

  /** Runs user code after its module has loaded. The result is kept, under `key`, until something it read changes. */
  task<T>(evaluation: Evaluation, key: string, work: (runtime: Runtime) => T): TaskResult<T> {
    const owner = tracked(evaluation);
    const known = owner.tasks.get(key);
    if (known?.evaluation.isCurrent) {
      if (known.evaluation.visited !== this.loader.edition) this.loader.revisit(known.evaluation);
      return known as TaskResult<T>;
    }
    const task = this.loader.track(owner.scope);
    task.dependOn(owner);
    const outcome = { result: this.loader.within(task, () => runTask(this.loader, task, work)), evaluation: task };
    owner.tasks.set(key, outcome);
    return outcome;
  }

  /**
   * Wrap a whole analysis in this, and ask for files in a stable order, entry points first: modules that change each
   * other's objects depend on that order, as in Python. `work` runs twice if an edit has made a module do so.
   */
  settle<T>(work: () => T): T {
    return this.loader.settle(work);
  }

  /** Reports an edit, creation or deletion of a file or folder. `invalidated` is false if no evaluation is affected. */
  fileChanged(path: string): { invalidated: boolean } {
    this.changedAt.set(path, ++this.lastRevision);
    for (const alias of this.host.aliases(path)) this.changedAt.set(alias, this.lastRevision);
    return { invalidated: this.loader.fileChanged(path) };
  }

  /** A program that assumes more variables. It shares this one's syntax trees, and lasts until the next change. */
  withEnvironment(extra: Readonly<Record<string, string>>): Program {
    const assumed = new Map([...this.loader.environment.assumed, ...Object.entries(extra)]);
    return new Program(new Loader(this.loader.parts, new Environment(assumed)));
  }

  /**
   * The values of unset variables that would send code down another branch. `repeat` must do again, in the program that
   * it is given, what has been done in this one. It is not called if no code has missed a variable.
   */
  alternativeEnvironments(repeat: (program: Program) => void): Alternative[] {
    if (!this.loader.environment.missedAny) return [];
    const exploration = new Exploration();
    repeat(new Program(new Loader(this.loader.parts, new Environment(this.loader.environment.assumed, exploration))));
    return exploration.alternatives();
  }
}

function tracked(evaluation: Evaluation): Tracked {
  if (evaluation instanceof Tracked) return evaluation;
  throw new TypeError("This evaluation did not come from a Program.");
}

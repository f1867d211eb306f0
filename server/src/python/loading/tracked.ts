/** An evaluation, with everything that it read. */
import type { Evaluation, Problem, VariableRead } from "../evaluation";
import type { Globals } from "../globals";
import type { Scope } from "../scope";
import type { FunctionDef, Statement } from "../syntax/ast";
import type { ClassValue, ModuleValue } from "../values";

/** A question about which files exist, to be asked again when one is created or deleted. */
interface Probe {
  readonly ask: () => string | undefined;
  readonly answer: string | undefined;
}

export class Tracked implements Evaluation {
  readonly records: object[] = [];
  readonly problems: Problem[] = [];
  readonly variableReads: VariableRead[] = [];
  readonly dataFiles = new Set<string>();
  readonly imports = new Set<Tracked>();
  isCurrent = true;
  amendments = 0;

  readonly dependents = new Set<Tracked>();
  readonly bodies = new Set<FunctionDef>();
  /** The classes with bases that it defined, for `__subclasses__`. */
  readonly subclasses: ClassValue[] = [];
  readonly probes: Probe[] = [];
  /** The variables of the modules that it went through whole, as `dir` and module loaders do. */
  listed: Set<Globals> | undefined;
  /** For a file's evaluation: see `ModuleBody.amend`. */
  amend: ((statements: readonly Statement[]) => boolean) | undefined;
  /** The modules that it loaded, in order. It does not depend on those that it only passed through. */
  readonly loaded = new Set<string>();
  /** The folders that it, or a module that it imports, put on `sys.path`. */
  sysPath: readonly string[] = [];
  readonly tasks = new Map<string, { readonly result: unknown; readonly evaluation: Tracked }>();
  /** The `__init__.py` files that run before it. */
  parents: readonly string[] = [];
  /** The latest edition in which the modules that it loaded were made current. */
  visited: number;
  /** The evaluations, itself included, whose order matters to it. If there are any, it is "fragile". */
  readonly ties = new Set<Tracked>();
  /** Whether loading it, when it was last visited, led to a fragile evaluation kept from an earlier edition. */
  reachesFragile = false;

  constructor(
    readonly scope: Scope,
    /** How many changes of consequence the program had seen when it ran. */
    readonly edition: number,
    /** False for an inspection, which nothing keeps and which must leave no trace. */
    readonly isKept: boolean,
  ) {
    this.visited = edition;
  }

  get module(): ModuleValue {
    return this.scope.module;
  }

  dependOn(other: Tracked): void {
    if (other === this || !this.isKept || this.imports.has(other)) return;
    this.imports.add(other);
    other.dependents.add(this);
    if (other.sysPath.length > 0) this.sysPath = [...new Set([...this.sysPath, ...other.sysPath])];
  }

  probe<Answer extends string | undefined>(ask: () => Answer): Answer {
    const answer = ask();
    this.probes.push({ ask, answer });
    return answer;
  }
}

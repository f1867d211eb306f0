/** What a library can ask of the evaluator. */
import type { Call } from "./call";
import type { PyIterator } from "./containers";
import type { PyError } from "./errors";
import type { DirectoryEntry, FileKind } from "./fileHost";
import type { BinaryOperator, CompareOperator } from "./syntax/ast";
import type { Span } from "./syntax/span";
import type { ClassValue, ModuleValue, Unknown, Value } from "./values";

/** An unknown condition that the running code is under. */
export interface Condition {
  /** The test, or the loop over an unknown collection. */
  readonly span: Span;
  readonly unknown: Unknown;
  /** False in an `else` branch. */
  readonly holds: boolean;
}

/**
 * A native raises with `throw pyError("ValueError", message)`. It may also `throw` an `Unknown`, which becomes the
 * result of its call: the methods below that return plain JavaScript values do so when they cannot know.
 */
export interface Runtime {
  /** The expression being evaluated. */
  readonly span: Span;
  /** The module whose top level is running, or for which a task runs. */
  readonly module: ModuleValue;
  /** The module of the innermost user function that is running. */
  readonly callerModule: ModuleValue;
  /** Outermost first. Empty in code that surely runs. */
  readonly conditions: readonly Condition[];
  /** The call sites of the user functions that are running, outermost first. */
  stack(): Span[];

  call(callee: Value, args?: readonly Value[], kwargs?: ReadonlyMap<string, Value>): Value;
  /** Passes a call on, with its spans. */
  invoke(callee: Value, call: Call): Value;
  /** Runs `work` as the body of a `try`, and returns what it raises. */
  attempt<T>(work: () => T): T | PyError;

  getAttribute(target: Value, name: string): Value;
  /** Undefined where `getAttribute` would raise AttributeError. */
  findAttribute(target: Value, name: string): Value | undefined;
  setAttribute(target: Value, name: string, value: Value): void;
  getItem(target: Value, key: Value): Value;
  setItem(target: Value, key: Value, value: Value): void;
  binary(operator: BinaryOperator, left: Value, right: Value): Value;
  compare(operator: CompareOperator, left: Value, right: Value): Value;
  truth(value: Value): boolean | Unknown;
  equals(left: Value, right: Value): boolean | Unknown;
  typeOf(value: Value): ClassValue | Unknown;
  isInstance(value: Value, type: Value): boolean | Unknown;
  /** An unknown collection gives one unknown item, and the iterator has a `doubt`. */
  iterate(value: Value): PyIterator;
  /** All that `iterate` gives, in a new array. */
  list(value: Value): Value[];
  str(value: Value): string | Unknown;
  repr(value: Value): string | Unknown;
  /** The string that a value is, subclasses of `str` included. Throws an unknown, or raises TypeError. */
  text(value: Value): string;
  /** The int that a value is. Throws an unknown, or raises TypeError. */
  integer(value: Value): number;
  /** An unknown at the current place. */
  unknown(reason: string): Unknown;

  /** A workspace module, a library's symbol or, if it cannot be loaded, an unknown. */
  importModule(name: string): Value;
  /** `from module import name`. */
  importMember(module: string, name: string): Value;
  /** Evaluates a workspace file, or a folder as a package. */
  importPath(path: string): ModuleValue | undefined;
  /** The names of a package's modules and subpackages, sorted, as `pkgutil.iter_modules` finds them. */
  submodules(directory: string): { name: string; isPackage: boolean }[];

  /** The project folder of the running module, which stands for the working directory. */
  readonly workingDirectory: string;
  /** These are tracked, take absolute or relative paths, and see nothing outside the workspace. */
  readText(path: string): string | undefined;
  listDirectory(path: string): readonly DirectoryEntry[] | undefined;
  fileKind(path: string): FileKind | undefined;
  /** False for a path whose existence cannot be known. */
  inWorkspace(path: string): boolean;
  /** An environment variable, or undefined if it is unset. The read is recorded. */
  variable(name: string): Value | undefined;
  /** Milliseconds since the epoch. */
  now(): number;

  /** Attaches something that a native made to the running evaluation. */
  record(record: object): void;
  problem(message: string, span?: Span): void;
  /** A library's state for the running evaluation, such as a stack of open `with` blocks. `make` is also its key. */
  state<T>(make: () => T): T;
  /**
   * Runs `work` as an evaluation of its own, with its own budget, and keeps the result under `key` until something that
   * it read changes, even if the caller runs again. It must use nothing of the caller's. Undefined if it failed.
   */
  memo(key: string, work: (runtime: Runtime) => Value): Value | undefined;
  /** Spends steps of the statement's budget. Call it in any loop that user values can make long. */
  spend(steps: number): void;
  /** Stops the statement if a string or collection of this length would be past the limit. */
  checkSize(length: number): void;
}

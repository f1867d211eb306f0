/** What evaluating a module, or running a task, found. */
import type { Span } from "./syntax/span";
import type { ModuleValue } from "./values";

export interface Problem {
  /** "limit" is a budget or size limit; "library" comes from `Runtime.problem`. */
  readonly kind: "exception" | "syntax" | "limit" | "library";
  readonly message: string;
  /** Where it happened, which may be inside a function of another file. */
  readonly span: Span;
  /** The top-level statement that was running. */
  readonly statement: Span;
  /** The unset environment variable behind it. */
  readonly variable?: string;
}

export interface VariableRead {
  readonly name: string;
  readonly span: Span;
}

/**
 * The same object is returned until something that it read changes, so it can key a WeakMap. An edit to a function that
 * nothing has named amends it in place: that changes its problems and variable reads, and its module's `snapshot`.
 */
export interface Evaluation {
  readonly module: ModuleValue;
  readonly records: readonly object[];
  readonly problems: readonly Problem[];
  readonly variableReads: readonly VariableRead[];
  /** The files that it read as data. */
  readonly dataFiles: ReadonlySet<string>;
  /** The evaluations of the modules that it used directly. */
  readonly imports: ReadonlySet<Evaluation>;
  /** False once something that it read has changed. */
  readonly isCurrent: boolean;
  readonly amendments: number;
}

export interface TaskResult<T> {
  /** Undefined if the task raised or ran past a limit: see the evaluation's problems. */
  readonly result: T | undefined;
  readonly evaluation: Evaluation;
}

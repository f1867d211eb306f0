import type { Span } from "./syntax/span";
import type { Value } from "./values";

export interface Argument {
  readonly value: Value;
  readonly span: Span;
}

/** The call to an engine that made something. */
export interface CallOrigin {
  /** The engine's name for what was called: `asset`, `AutomationCondition.on_cron`, `DAG`, `task.sensor`. */
  readonly api: string;
  /** The whole call, or decorator. */
  readonly call: Span;
  /** What to underline when no argument is at fault: the function's name, or else the callee. */
  readonly name: Span;
  /** The project's own calls that led here, outermost first. Empty unless a factory or helper made it. */
  readonly callers: readonly Span[];
  /** Every argument that was passed, by parameter name, so that none is dropped silently. */
  readonly arguments: ReadonlyMap<string, Argument>;
}

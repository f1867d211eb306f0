/** What the evaluator throws. Neither is an `Error`, whose stack trace is slow to capture. */
import type { Span } from "./syntax/span";
import type { Instance } from "./values";

/** A Python exception in flight. */
export class PyError {
  /** The object that `except ... as` binds. For a native's error it is made on demand. */
  instance: Instance | undefined;
  span: Span | undefined;
  /** The unset environment variable behind it. */
  variable: string | undefined;

  constructor(
    /** The name of its class. */
    readonly type: string,
    readonly message: string,
  ) {}
}

/** `type` names a built-in exception: `throw pyError("ValueError", "no such key")`. */
export function pyError(type: string, message: string): PyError {
  return new PyError(type, message);
}

/** Stops a top-level statement. Python code cannot catch it. */
export class LimitExceeded {
  constructor(readonly message: string) {}
}

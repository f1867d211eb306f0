/** What the code that triggers a DAG needs from the code that assembles its file. */
import type { Parameter } from "../../dagster/model";
import type { Analysis } from "../../plan/analysis";
import type { AirflowAsset } from "../../plan/types";
import type { Span } from "../../python/syntax/span";
import type { FunctionValue, Value } from "../../python/values";
import type { Importer } from "../python/imports";

/** `name` in `module`, then any attributes: `{ module: "include.run_requests", name: "tick", suffix: ".cursor" }`. */
export interface Replacement {
  readonly module: string;
  readonly name: string;
  readonly suffix?: string;
}

/**
 * How Dagster's API is respelled in one kind of function. Each replacement works anywhere in the running task, so a
 * helper that was handed the context needs no argument in its place. `log` and `resources` are as in any other body.
 */
export interface Dialect {
  /** By the attributes after the context: `cursor`, `instance.get_dynamic_partitions`. The longest match wins. */
  readonly context: ReadonlyMap<string, Replacement>;
}

/** As much of a file as it takes to write a schedule into it. */
export interface ScheduleFile {
  readonly imports: Importer;
  /** The expression for an asset. */
  asset(asset: AirflowAsset): string;
  /** Binds an expression at module level, ahead of the tasks, and gives its name. The same expression is bound once. */
  constant(wantedName: string, expression: string): string;
}

/** The DAG file that is being written, as seen from one of its DAGs. */
export interface DagFile extends ScheduleFile {
  readonly analysis: Analysis;
  /**
   * Brings a user's function along, rewritten, and gives an expression for it. Its context and resource parameters are
   * gone, since it sets its resources up itself; its other parameters, its `yield`s and its `return`s stay.
   * What cannot be translated raises, and is recorded as unfinished.
   */
  callable(fn: FunctionValue, parameters: readonly Parameter[], dialect: Dialect): string;
  /** An expression that gives this value at run time, if there is one. */
  value(value: Value): string | undefined;
  /** Records that the DAG is unfinished, and gives the message to raise: the source location and the reason. */
  unfinished(span: Span, reason: string, taskId?: string): string;
}

/** The part of a DAG function that creates its planned tasks and orders them. */
export interface Wiring {
  readonly statements: readonly string[];
  /** The variables that hold the tasks which follow no other. */
  readonly first: readonly string[];
}

import type { FileChange } from "../emit/types";
import type { Analysis } from "../plan/analysis";
import type { Row } from "../plan/types";
import type { Span } from "../python/syntax/span";
import type { Severity } from "../settings/settings";

export interface Related {
  readonly span: Span;
  readonly message: string;
}

/** A small edit in place. It is worked out only when asked for. */
export interface Fix {
  readonly title: string;
  changes(): readonly FileChange[];
}

export interface Finding {
  readonly severity: Severity;
  /** The argument at fault. */
  readonly span: Span;
  readonly message: string;
  readonly subjects: readonly string[];
  readonly related?: readonly Related[];
  /** On Dagster code: the rows that it is about. They give it its rewrites, and it clears when they are translated. */
  readonly rows?: readonly Row[];
  readonly fixes?: readonly Fix[];
}

/** A small project, by file name. Tests hold that the rule fires on `before` and not on `after`. */
export interface Example {
  readonly before: Readonly<Record<string, string>>;
  readonly after?: Readonly<Record<string, string>>;
}

/** One side of a diagnostic. A rule that fires on both sides has two of these under one name, and one page. */
export interface Rule {
  readonly name: string;
  readonly side: "dagster" | "airflow";
  readonly severities: readonly Severity[];
  /** One sentence: what it finds. */
  readonly summary: string;
  /** Markdown: why it matters, and what to write instead. */
  readonly explanation: string;
  readonly example: Example;
  check(analysis: Analysis): Iterable<Finding>;
}

export interface Diagnostic extends Finding {
  readonly rule: string;
}

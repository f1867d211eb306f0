import type { PlannedDag } from "../plan/types";
import type { Span } from "../python/syntax/span";

/** Replaces the text between two offsets of a file as it is now. */
export interface TextEdit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export type FileChange =
  | { readonly kind: "edit"; readonly path: string; readonly edits: readonly TextEdit[] }
  | { readonly kind: "create"; readonly path: string; readonly text: string };

export interface GeneratedFile {
  /** Relative to the output folder, with forward slashes. */
  readonly path: string;
  /** Bytes only for data files that come along unchanged. */
  readonly content: string | Uint8Array;
  /** The project's files that it was made from, as absolute paths. */
  readonly sources: readonly string[];
}

/** A place where generated code raises, because the source could not be translated. */
export interface Unfinished {
  readonly dag: PlannedDag;
  readonly taskId?: string;
  readonly span: Span;
  readonly reason: string;
}

export interface Generated {
  readonly files: readonly GeneratedFile[];
  readonly unfinished: readonly Unfinished[];
}

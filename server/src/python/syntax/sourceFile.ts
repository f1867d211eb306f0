import type { Expression, Statement } from "./ast";
import { Block, type BodyChanges } from "./block";
import { LIMITS, limitProblem } from "./problems";
import { spanAt, type Text } from "./span";

export interface Changes extends BodyChanges {
  /** Whether `statements` is another array: something outside function bodies, comments and blank lines changed. */
  readonly skeletonChanged: boolean;
}

/** A Python file, parsed when its statements are first read. Await `loadParser()` before that. */
export class SourceFile implements Text {
  text = "";
  private readonly module = new Block(this, null);
  private refusal: readonly Statement[] | null = null;

  constructor(
    readonly path: string,
    text: string,
  ) {
    this.update(text);
  }

  get statements(): readonly Statement[] {
    return this.refusal ?? this.module.statements;
  }

  /** Statements whose own text is the same keep their nodes, and those nodes locate in the new text. */
  update(text: string): Changes {
    const changes: BodyChanges = { changedBodies: [], changedSteps: [] };
    if (text === this.text) return { skeletonChanged: false, ...changes };
    const wasRefused = this.refusal !== null;
    this.text = text;
    this.refusal = text.length > LIMITS.fileLength ? [this.tooLong()] : null;
    const differs = this.module.setText(this.refusal ? "" : text, changes);
    return { skeletonChanged: differs || wasRefused || this.refusal !== null, ...changes };
  }

  private tooLong(): Statement {
    const problem = limitProblem(`the file is longer than ${LIMITS.fileLength.toLocaleString("en")} characters`);
    return { kind: "Invalid", ...spanAt(this, 0, 0), ...problem, names: [] };
  }
}

/** Parses text that is no part of a file, such as a quoted annotation. */
export function parseExpression(text: string): Expression | null {
  const [statement, extra] = new SourceFile("<string>", text.trim()).statements;
  return statement?.kind === "Expr" && !extra ? statement.value : null;
}

/** Generator objects. The statement executor stops and resumes them: see `GeneratorState`. */
import { PyIterator } from "../containers";
import { PyError, pyError } from "../errors";
import type { Value } from "../values";
import type { Frame, GeneratorState } from "./frame";

export class Generator extends PyIterator {
  /** What it returned. */
  result: Value = null;
  private readonly state: GeneratorState = { yielded: [], pauses: [], thrown: undefined, depth: 0 };
  private status: "paused" | "running" | "finished" = "paused";

  /** `proceed` runs the body, and returns undefined if it stopped at a yield. */
  constructor(
    private readonly frame: Frame,
    private readonly proceed: () => Value | undefined,
  ) {
    super(() => this.advance());
    frame.generator = this.state;
  }

  /** Raises an exception at the yield, and returns what it yields next. */
  throwInto(error: PyError): Value | undefined {
    if (this.status === "finished") throw error;
    this.state.yielded.length = 0;
    this.state.thrown = error;
    return this.advance();
  }

  private advance(): Value | undefined {
    const { yielded } = this.state;
    for (;;) {
      const [source] = yielded;
      if (source) {
        let item: Value | undefined;
        try {
          item = source.next();
        } catch (thrown) {
          // What a `yield from` raises is raised in this generator.
          if (thrown instanceof PyError) return this.throwInto(thrown);
          throw thrown;
        }
        this.doubt ??= source.doubt;
        if (item !== undefined) return item;
        yielded.shift();
      } else if (this.status === "finished") return undefined;
      else this.resume();
    }
  }

  private resume(): void {
    if (this.status === "running") throw pyError("ValueError", "generator already executing");
    this.status = "running";
    this.state.depth = this.frame.run.branches.depth;
    let result: Value | undefined = null;
    try {
      result = this.proceed();
    } finally {
      this.status = result === undefined ? "paused" : "finished";
      this.result = result ?? null;
    }
  }
}

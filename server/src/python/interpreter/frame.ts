import type { PyIterator } from "../containers";
import type { PyError } from "../errors";
import type { Scope } from "../scope";
import type { Value } from "../values";
import type { Completion } from "./branches";
import type { Run } from "./run";

/** Where one statement was when its generator yielded. */
export interface Pause {
  /** The index of a statement in its block, or of the part of a compound statement. */
  readonly step: number;
  readonly iterator?: PyIterator;
  readonly manager?: Value;
  /** The exception being handled, or how a `try` ended before its `finally`. */
  readonly pending?: PyError | Completion;
}

/** A generator stops between statements. Each open statement notes where it was, innermost first. */
export interface GeneratorState {
  readonly yielded: PyIterator[];
  readonly pauses: Pause[];
  /** To be raised where it resumes. */
  thrown: PyError | undefined;
  /** It cannot stop inside an unknown branch that began deeper than this. */
  depth: number;
}

/** Running code: a module, a class body, a comprehension or a call. */
export class Frame {
  /** More than one if it returned under an unknown condition. */
  readonly returned: Value[] = [];
  generator: GeneratorState | undefined;

  constructor(
    readonly run: Run,
    readonly scope: Scope,
  ) {}

  get isReadyToYield(): boolean {
    const { generator } = this;
    return generator !== undefined && generator.yielded.length > 0 && this.run.branches.depth === generator.depth;
  }

  /** Where the statement that is starting had stopped, if a generator is being resumed. */
  resume(): Pause | undefined {
    return this.generator?.pauses.pop();
  }

  pause(pause: Pause): void {
    this.generator?.pauses.push(pause);
  }
}

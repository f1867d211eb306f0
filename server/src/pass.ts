/**
 * Makes a stage's time follow the edit. The stage is run from the top each time, as a new `Pass`, but its costly steps
 * go through `reuse`, which gives back the last pass's result while the step would come out the same.
 *
 * A step is a function that closes over nothing. It learns things only from its arguments and through `ask`, and changes
 * its pass only through `perform`.
 */
import { sameItems } from "./collections";

interface Call {
  run(pass: Pass, key: unknown): unknown;
  readonly key: unknown;
}

interface Question extends Call {
  readonly answer: unknown;
  isSame(a: unknown, b: unknown): boolean;
}

interface Work {
  readonly args: readonly unknown[];
  readonly asked: Question[];
  effects?: Call[];
  result?: unknown;
}

/** One step's work, by its first argument or, if that is a list, by its first item. What a pass does not use is forgotten. */
interface Shelf {
  readonly round: number;
  readonly current: Map<unknown, Work>;
  readonly earlier?: Map<unknown, Work>;
}

/** What one pass leaves to the next. */
export class Memory {
  readonly shelves = new Map<object, Shelf>();
  rounds = 0;
}

/** Lists are alike if they hold the same things. */
function isAlike(a: unknown, b: unknown): boolean {
  return a === b || (Array.isArray(a) && Array.isArray(b) && sameItems(a, b));
}

export class Pass {
  private readonly round: number;
  private running?: Work;

  constructor(private readonly memory: Memory) {
    this.round = ++memory.rounds;
  }

  ask<Key, Answer>(
    question: (pass: this, key: Key) => Answer,
    key: Key,
    isSame: (a: Answer, b: Answer) => boolean = isAlike,
  ): Answer {
    const { running } = this;
    // What the question asks in turn is covered by its answer.
    this.running = undefined;
    const answer = question(this, key);
    this.running = running;
    running?.asked.push({ run: question, key, answer, isSame });
    return answer;
  }

  perform<Item>(effect: (pass: this, item: Item) => void, item: Item): void {
    if (this.running) (this.running.effects ??= []).push({ run: effect, key: item });
    effect(this, item);
  }

  /** A step that another one calls is simply a part of it. */
  reuse<Args extends [object, ...unknown[]], Result>(
    step: (pass: this, ...args: Args) => Result,
    ...args: Args
  ): Result {
    if (this.running) return step(this, ...args);
    const { current, earlier } = this.shelfOf(step);
    const id: unknown = Array.isArray(args[0]) ? args[0][0] : args[0];
    let work = current.get(id) ?? earlier?.get(id);
    if (work && sameArguments(work, args) && this.answersAlike(work)) {
      if (work.effects) for (const { run, key } of work.effects) run(this, key);
    } else {
      this.running = work = { args, asked: [], effects: undefined, result: undefined };
      try {
        work.result = step(this, ...args);
      } finally {
        this.running = undefined;
      }
    }
    current.set(id, work);
    return work.result as Result;
  }

  private answersAlike({ asked }: Work): boolean {
    for (const { run, key, answer, isSame } of asked) if (!isSame(run(this, key), answer)) return false;
    return true;
  }

  private shelfOf(step: object): Shelf {
    const { round, memory } = this;
    let shelf = memory.shelves.get(step);
    if (shelf?.round !== round)
      memory.shelves.set(step, (shelf = { round, current: new Map(), earlier: shelf?.current }));
    return shelf;
  }
}

function sameArguments(work: Work, args: readonly unknown[]): boolean {
  for (let index = 0; index < args.length; index++) if (!isAlike(work.args[index], args[index])) return false;
  return true;
}

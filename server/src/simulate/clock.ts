import { UserError } from "../userError";
import { Heap } from "./heap";

/** At one instant, all work ends before an engine decides what to start. */
export const Phase = { work: 0, decide: 1 } as const;
type Phase = (typeof Phase)[keyof typeof Phase];

/** For one lane of one group of connected triggers. */
const MAX_EVENTS = 8_000_000;

export class TooMuchToSimulateError extends UserError {
  constructor() {
    super(`It takes more than ${MAX_EVENTS.toLocaleString("en-US")} steps. Choose a shorter span.`);
  }
}

interface Event {
  readonly at: number;
  readonly phase: Phase;
  readonly order: number;
  readonly action: () => void;
}

const precedes = (a: Event, b: Event): boolean => (a.at - b.at || a.phase - b.phase || a.order - b.order) < 0;

/** A queue of future events. */
export class Clock {
  private readonly events = new Heap(precedes);
  private steps = 0;

  constructor(
    public now: number,
    readonly end: number,
  ) {}

  /** Counts work towards the limit. */
  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_EVENTS) throw new TooMuchToSimulateError();
  }

  at(at: number, phase: Phase, action: () => void): void {
    if (at >= this.end) return;
    this.spend(1);
    this.events.push({ at: Math.max(at, this.now), phase, order: this.steps, action });
  }

  /** Queues each item only once the one before it is due, which keeps the queue short. */
  each<T extends { readonly at: number }>(items: Iterable<T>, action: (item: T) => void): void {
    const iterator = items[Symbol.iterator]();
    const queueNext = (): void => {
      const next = iterator.next();
      if (next.done) return;
      this.at(next.value.at, Phase.work, () => {
        action(next.value);
        queueNext();
      });
    };
    queueNext();
  }

  run(): void {
    for (let event = this.events.pop(); event; event = this.events.pop()) {
      this.now = event.at;
      event.action();
    }
  }
}

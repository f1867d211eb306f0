// What happens alike on both engines: how long work takes, what goes wrong, and what arrives from outside.
import type { Key } from "../dagster/model";
import type { Span } from "../time";
import { MINUTE, SECOND, floorTo } from "../zones";
import type { AssetNode } from "./graph";
import type { PartitionKey } from "./keySpace";
import type { Disturbance, Scenario } from "./types";

const DEFAULT_RUN_MINUTES = 5;
const DEFAULT_MINUTES = { late: 120, twice: 30, fail: 0 };

/** Nothing starts on the very instant of a tick, so work that is due to end on one ends just after it. */
export const LAG = 100;

/** An update that no simulated run makes. */
export interface OutsideUpdate {
  readonly at: number;
  readonly node: AssetNode;
  readonly key: PartitionKey;
}

/** One group of connected triggers, as every lane sees it. */
export interface World {
  /** Opens early, so that what was under way at the scenario's start is under way here too. */
  readonly span: Span;
  readonly work: Work;
  /** In time order. */
  readonly updates: readonly OutsideUpdate[];
  /**
   * Assets that only a recorded history updates. Their runs are listed, and have no effect. Each comes with the instant
   * whose partitions count as filled; for any other asset that is the start of the span.
   */
  readonly replayed: ReadonlyMap<Key, number>;
}

export interface Step {
  /** Earlier steps of the same run. */
  readonly after: readonly Step[];
  readonly assets: readonly Key[];
  /** How many times the assumed run time it takes. */
  readonly length: number;
}

export interface Outcome<S> {
  readonly step: S;
  readonly start: number;
  readonly end: number;
  readonly state: "succeeded" | "failed" | "upstream-failed";
  /** When its assets update once more. */
  readonly again?: number;
}

/** How a run goes: the steps of interest, and when the last of all its steps ends. */
export interface Course<S> {
  readonly outcomes: readonly Outcome<S>[];
  readonly end: number;
}

export class Work {
  readonly runTime: number;
  private readonly disturbances = new Map<string, number>();

  constructor(private readonly scenario: Scenario) {
    this.runTime = Math.round((scenario.runMinutes ?? DEFAULT_RUN_MINUTES) * MINUTE);
    for (const { asset, kind, minutes = DEFAULT_MINUTES[kind] } of scenario.disturbances ?? []) {
      this.disturbances.set(`${kind} ${asset}`, Math.round(minutes * MINUTE));
    }
  }

  /** How a step goes that starts at `start`. */
  attempt<S extends Step>(step: S, start: number): Outcome<S> {
    const disturbed = this.disturbances.size > 0 && start + step.length * this.runTime >= this.scenario.from;
    const amount = (kind: Disturbance["kind"]): number | undefined =>
      disturbed
        ? step.assets.map((key) => this.disturbances.get(`${kind} ${key}`)).find((each) => each !== undefined)
        : undefined;
    const due = step.length > 0 ? floorTo(start, SECOND) + step.length * this.runTime + LAG : start;
    const end = due + (amount("late") ?? 0);
    if (amount("fail") !== undefined) return { step, start, end, state: "failed" };
    const pause = amount("twice");
    return { step, start, end, state: "succeeded", again: pause === undefined ? undefined : end + pause };
  }

  /**
   * How a run of these steps goes from any start. A step stands in its outcome as what `interestIn` makes of it, and is
   * left out if that is nothing. Undisturbed, it takes no longer to tell for a job of thousands.
   */
  courseOf<S extends Step, T>(
    steps: readonly S[],
    interestIn: (step: S) => T | undefined,
  ): (start: number) => Course<T> {
    let interests: readonly (T | undefined)[] | undefined;
    const from = (start: number): Course<T> => {
      const all = this.run(steps, start);
      const end = all.reduce((latest, each) => Math.max(latest, each.end), start);
      const outcomes = (interests ??= steps.map(interestIn)).flatMap((step, index) => {
        const outcome = all[index];
        return step === undefined || !outcome ? [] : { ...outcome, step };
      });
      return { outcomes, end };
    };
    if (this.disturbances.size > 0) return from;
    let usual: Course<T> | undefined;
    return (start) => {
      usual ??= from(0);
      const shift = (offset: number): number => (offset === 0 ? start : floorTo(start, SECOND) + offset);
      return {
        outcomes: usual.outcomes.map((each) => ({
          step: each.step,
          start: shift(each.start),
          end: shift(each.end),
          state: each.state,
        })),
        end: shift(usual.end),
      };
    };
  }

  /** Each step starts once those before it have ended. */
  private run<S extends Step>(steps: readonly S[], start: number): Outcome<S>[] {
    const outcomes = new Map<Step, Outcome<S>>();
    for (const step of steps) {
      const ready = step.after.reduce((latest, each) => Math.max(latest, outcomes.get(each)?.end ?? start), start);
      const blocked = step.after.some((each) => (outcomes.get(each)?.state ?? "succeeded") !== "succeeded");
      outcomes.set(
        step,
        blocked ? { step, start: ready, end: ready, state: "upstream-failed" } : this.attempt(step, ready),
      );
    }
    return [...outcomes.values()];
  }
}

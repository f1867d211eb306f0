import type { Run } from "../time";
import { MINUTE } from "../zones";
import type { SimulatedRun } from "./types";

/** Neither engine starts a run to the second. */
const TOLERANCE = MINUTE;

const keyOf = ({ key }: Run): Run["key"] => key;
const byTime = (a: Run, b: Run): number => a.at - b.at;

/** Walks two series in time order and pairs a run with the first candidate that is neither early nor past `latest`. */
function pairUp(
  expected: readonly Run[],
  actual: readonly Run[],
  latest: (run: Run) => number,
  onPair: (wanted: Run, got: Run) => void,
): void {
  let index = 0;
  for (const wanted of expected) {
    while ((actual[index]?.at ?? Infinity) < wanted.at - TOLERANCE) index++;
    const got = actual[index];
    if (!got || got.at > latest(wanted)) continue;
    onPair(wanted, got);
    index++;
  }
}

/**
 * A lane's runs, marked against Dagster's. Both come in time order. A run is late if it has the key of one of Dagster's
 * and starts after it, but before Dagster runs that key again.
 */
export function markRuns(dagster: readonly Run[], lane: readonly Run[]): SimulatedRun[] {
  const same = (run: Run, index: number): boolean => run.at === dagster[index]?.at && run.key === dagster[index].key;
  if (lane.length === dagster.length && lane.every(same)) return [...lane];

  const answered = new Set<Run>();
  const marks = new Map<Run, SimulatedRun["mark"]>();
  const pair = (
    expected: readonly Run[],
    actual: readonly Run[],
    latest: (run: Run) => number,
    mark?: SimulatedRun["mark"],
  ): void =>
    pairUp(
      expected.filter((run) => !answered.has(run)),
      actual.filter((run) => !marks.has(run)),
      latest,
      (wanted, got) => {
        answered.add(wanted);
        marks.set(got, mark);
      },
    );
  const onTime = ({ at }: Run): number => at + TOLERANCE;
  const [wantedByKey, gotByKey] = [Map.groupBy(dagster, keyOf), Map.groupBy(lane, keyOf)];

  for (const [key, wanted] of wantedByKey) pair(wanted, gotByKey.get(key) ?? [], onTime);
  pair(dagster, lane, onTime, "wrong-key");
  for (const [key, wanted] of wantedByKey) {
    const following = new Map(wanted.map((run, index) => [run, wanted[index + 1]]));
    const deadline = (run: Run): number => {
      const next = following.get(run);
      if (!next) return Infinity;
      // A run just ahead of Dagster's next is early for that one, rather than late for this.
      return answered.has(next) ? next.at - 1 : (run.at + next.at) / 2;
    };
    pair(wanted, gotByKey.get(key) ?? [], deadline, "late");
  }

  const started = lane.map((run): SimulatedRun => {
    const mark = marks.has(run) ? marks.get(run) : "extra";
    return mark ? { at: run.at, key: run.key, mark } : run;
  });
  const missing = dagster
    .filter((run) => !answered.has(run))
    .map(({ at, key }): SimulatedRun => ({ at, key, mark: "missing" }));
  return [...started, ...missing].sort(byTime);
}

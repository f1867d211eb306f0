// What every view of a simulation says of a lane.
import { count, numeral } from "../plan/words";
import type { LaneName, SimulatedRun, SimulatedTrigger } from "./types";

export type Mark = NonNullable<SimulatedRun["mark"]>;

export const MARKS: readonly Mark[] = ["missing", "extra", "late", "wrong-key"];

export const markName = (mark: string): string => mark.replace("-", " ");
export const isMarked = (run: SimulatedRun): boolean => run.mark !== undefined;
export const isMissing = (run: SimulatedRun): boolean => run.mark === "missing";

/** The runs that a lane itself starts. */
export function startedRuns(runs: readonly SimulatedRun[] = []): SimulatedRun[] {
  return runs.filter((run) => !isMissing(run));
}

/** The lanes that a trigger has, in the order in which they are shown. */
export function lanesOf(lanes: SimulatedTrigger["lanes"]): { lane: LaneName; runs: readonly SimulatedRun[] }[] {
  return (["dagster", "airflow", "workspace", "naive"] as const).flatMap((lane) => {
    const runs = lanes[lane];
    return runs ? { lane, runs } : [];
  });
}

/** Such as "7 runs: 2 late". */
export function laneSummary(lane: LaneName, runs: readonly SimulatedRun[]): string {
  const faults = MARKS.flatMap((mark) => {
    const { length } = runs.filter((run) => run.mark === mark);
    return length > 0 ? `${numeral(length)} ${markName(mark)}` : [];
  });
  const verdict = lane === "dagster" ? "" : faults.length > 0 ? `: ${faults.join(", ")}` : ", as in Dagster";
  return count(startedRuns(runs).length, "run") + verdict;
}

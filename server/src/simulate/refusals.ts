// Scenarios that make no sense, or ask for too much.
import { perObject } from "../collections";
import type { DagsterProject } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import { numeral } from "../plan/words";
import { countTicks, type Span } from "../time";
import { UserError } from "../userError";
import { DAY } from "../zones";
import type { Trigger } from "./dagster/triggers";
import type { Scenario } from "./types";

const MAX_SPAN_DAYS = 400;
/** Of all lanes and triggers together. */
const MAX_RUNS = 10_000_000;

export const knownKeys = perObject(({ locations }: DagsterProject) => {
  const assets = locations.flatMap((location) => [...location.assets.values()]);
  return new Set(assets.flatMap(({ key, deps }) => [key, ...deps.map((dep) => dep.key)]));
});

export function checkScenario(
  { from, to, runMinutes, disturbances = [], history }: Scenario,
  { dagster }: Analysis,
): void {
  if (!(to > from)) throw new UserError("The span must end after it starts.");
  if (to - from > MAX_SPAN_DAYS * DAY) throw new UserError(`A span can be at most ${MAX_SPAN_DAYS} days long.`);
  if (runMinutes !== undefined && !(runMinutes >= 1))
    throw new UserError("The assumed run time must be at least a minute.");
  if (disturbances.length === 0 && !history) return;
  const known = knownKeys(dagster);
  for (const { asset, minutes = 1 } of disturbances) {
    if (!known.has(asset))
      throw new UserError(`The project has no asset ${JSON.stringify(asset)}. Give its whole key, joined by "/".`);
    if (!(minutes > 0)) throw new UserError(`The delay of ${asset} must be a number of minutes above zero.`);
  }
  const [first] = history ?? [];
  if (first && !history?.some(({ asset }) => known.has(asset))) {
    throw new UserError(
      `${first.place ?? "The history"}: the project has no asset ${JSON.stringify(first.asset)}, nor any other in the file.`,
    );
  }
}

export function checkRunCount(runs: number): void {
  if (runs > MAX_RUNS)
    throw new UserError(`That is more than ${numeral(MAX_RUNS)} runs. Choose a shorter span, or fewer triggers.`);
}

/** Each lane lists every tick of a plain schedule, as a run or as missing. Counting them takes no time. */
export function certainRuns(trigger: Trigger, span: Span): number {
  if (trigger.kind !== "cron" || trigger.keys !== "none") return 0;
  return countTicks("dagster", trigger.schedule, span) * (trigger.row.naive ? 3 : 2);
}

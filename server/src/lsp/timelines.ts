import type { Analysis } from "../plan/analysis";
import { legendHtml, timelineHtml } from "../report/timeline";
import { readHistory } from "../simulate/history";
import { simulate } from "../simulate/simulate";
import { spanFor, type SpanRequest } from "../workspace/scenario";
import { DAY } from "../zones";
import type { TimelineQuery, Timelines } from "./protocol";

/** Below this many days of one row each, a simulation is over before another thread has read the project. */
const MOST_ROW_DAYS = 50_000;

export function mayTakeLong(analysis: Analysis, query: TimelineQuery): boolean {
  if (query.history) return true;
  const { from, to } = spanFor(analysis, spanRequestOf(query));
  return (analysis.plan.rows.length * (to - from)) / DAY > MOST_ROW_DAYS;
}

function spanRequestOf({ preset, from, to }: TimelineQuery): SpanRequest {
  return preset === "custom" ? { from, to } : { preset };
}

export function timelinesFor(analysis: Analysis, query: TimelineQuery): Timelines {
  const { rowIds, runMinutes, disturbances } = query;
  const history = query.history && readHistory(Buffer.from(query.history.base64, "base64"), query.history.name);
  const span = spanFor(analysis, spanRequestOf(query), history);
  const simulation = simulate(analysis, { ...span, rowIds, runMinutes, disturbances, history });
  return {
    legendHtml: legendHtml(),
    htmlByRow: Object.fromEntries(
      simulation.triggers.map((trigger) => [trigger.rowId, timelineHtml(simulation, trigger)]),
    ),
  };
}

import type { Analysis } from "../plan/analysis";
import { legendHtml, timelineHtml } from "../report/timeline";
import { readHistory } from "../simulate/history";
import { simulate } from "../simulate/simulate";
import { spanFor } from "../workspace/scenario";
import type { TimelineQuery, Timelines } from "./protocol";

export function timelinesFor(analysis: Analysis, query: TimelineQuery): Timelines {
  const { rowIds, runMinutes, disturbances, preset } = query;
  const history = query.history && readHistory(Buffer.from(query.history.base64, "base64"), query.history.name);
  const span = spanFor(analysis, preset === "custom" ? { from: query.from, to: query.to } : { preset }, history);
  const simulation = simulate(analysis, { ...span, rowIds, runMinutes, disturbances, history });
  return {
    legendHtml: legendHtml(),
    htmlByRow: Object.fromEntries(
      simulation.triggers.map((trigger) => [trigger.rowId, timelineHtml(simulation, trigger)]),
    ),
  };
}

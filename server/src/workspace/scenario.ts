import type { Analysis } from "../plan/analysis";
import { readInstant } from "../settings/parse";
import { presetSpan, weekFrom } from "../simulate/presets";
import type { Materialization, Scenario } from "../simulate/types";
import { UserError } from "../userError";
import { DAY } from "../zones";

export const PRESETS = ["week", "clock-change", "unpause"] as const;

export interface SpanRequest {
  readonly preset?: (typeof PRESETS)[number];
  readonly from?: string;
  readonly to?: string;
}

/** The span that the user asked for. Left unsaid, it is the days of the history being replayed, or else the next week. */
export function spanFor(
  analysis: Analysis,
  { preset = "week", ...dates }: SpanRequest,
  history: readonly Materialization[] = [],
): Pick<Scenario, "from" | "to" | "unpause"> {
  const days = history.map(({ at }) => Math.floor(at / DAY) * DAY).sort((a, b) => a - b);
  const [firstDay, lastDay] = [days[0], days.at(-1)];
  const replayed = preset === "week" && firstDay !== undefined && lastDay !== undefined;
  const fallback = replayed ? { from: firstDay, to: lastDay + 2 * DAY } : presetSpan(analysis, preset);
  const from = dates.from === undefined ? fallback.from : readInstant(dates.from, "The start of the span");
  const defaultEnd = dates.from === undefined || replayed ? fallback.to : weekFrom(from).to;
  const to = dates.to === undefined ? defaultEnd : readInstant(dates.to, "The end of the span");
  if (to <= from) throw new UserError("The span must end after it starts.");
  return { ...fallback, from, to };
}

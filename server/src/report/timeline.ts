import { htmlText } from "../escape";
import { MARKS, isMarked, laneSummary, lanesOf, markName, type Mark } from "../simulate/summary";
import type { LaneName, SimulatedRun, SimulatedTrigger, Simulation } from "../simulate/types";
import { DAY, HOUR, formatInstant } from "../zones";

type Span = Pick<Simulation, "from" | "to">;

const LANE_TITLES: Record<LaneName, string> = {
  dagster: "Dagster",
  airflow: "Dagshift's translation",
  workspace: "DAG in the workspace",
  naive: "Naive translation",
};

/** Each mark has a shape of its own, so that none is told by colour alone. */
const SHAPES: Record<Mark | "run", string> = {
  run: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  missing: "M-4.5-4.5l9 9m0-9l-9 9",
  extra: "M0-6l6 10.5h-12z",
  late: "M-4-5.5l10 5.5l-10 5.5z",
  "wrong-key": "M0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z",
};

/** Marks closer together than this share of the width would be drawn on top of each other. */
const COLUMNS = 400;
const LISTED_RUNS = 40;
const AXIS_STEPS = [1, 3, 6, 12, 24, 48, 7 * 24, 14 * 24, 30 * 24, 91 * 24].map((hours) => hours * HOUR);

const percentAt = ({ from, to }: Span, at: number): string => `${((100 * (at - from)) / (to - from)).toFixed(2)}%`;
export const clockText = (at: number): string => formatInstant(at).slice(0, 16).replace("T", " ");

function runText({ at, key, mark }: SimulatedRun): string {
  return [clockText(at), key === null ? "" : `key ${key}`, mark ? `(${markName(mark)})` : ""].filter(Boolean).join(" ");
}

function axisTicks({ from, to }: Span): { at: number; label: string }[] {
  const step = AXIS_STEPS.find((candidate) => (to - from) / candidate <= 8) ?? (to - from) / 8;
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at < to; at += step) {
    const [, day, month] = new Date(at).toUTCString().split(" ");
    ticks.push({ at, label: step >= DAY || at % DAY === 0 ? `${Number(day)} ${month}` : clockText(at).slice(11) });
  }
  return ticks;
}

function shapeOf(mark: Mark | "run"): string {
  return `<path class="mark ${mark}" d="${SHAPES[mark]}"/>`;
}

function laneHtml(span: Span, lane: LaneName, runs: readonly SimulatedRun[]): string {
  const drawn = new Map<string, SimulatedRun>();
  for (const run of runs) {
    const slot = `${Math.floor((COLUMNS * (run.at - span.from)) / (span.to - span.from))} ${run.mark}`;
    if (!drawn.has(slot)) drawn.set(slot, run);
  }
  const grid = axisTicks(span).map(
    ({ at }) => `<line class="grid" x1="${percentAt(span, at)}" x2="${percentAt(span, at)}" y2="24"/>`,
  );
  const marks = [...drawn.values()].map(
    (run) =>
      `<svg x="${percentAt(span, run.at)}" y="12"><title>${htmlText(runText(run))}</title>${shapeOf(run.mark ?? "run")}</svg>`,
  );
  return (
    `<div class="lane"><div class="lane-title"><span>${LANE_TITLES[lane]}</span>` +
    `<span class="verdict ${runs.some(isMarked) ? "different" : "same"}">${laneSummary(lane, runs)}</span></div>` +
    `<svg class="track" width="100%" height="24" aria-hidden="true">${grid.join("")}` +
    `<line class="rail" x2="100%" y1="12" y2="12"/>${marks.join("")}</svg></div>`
  );
}

function axisHtml(span: Span): string {
  const labels = axisTicks(span).map(
    ({ at, label }) => `<text x="${percentAt(span, at)}" dx="2" y="12">${label}</text>`,
  );
  return `<div class="lane"><span></span><svg class="axis" width="100%" height="16" aria-hidden="true">${labels.join("")}</svg></div>`;
}

function runListHtml(lane: LaneName, runs: readonly SimulatedRun[]): string {
  const items = runs.slice(0, LISTED_RUNS).map((run) => `<li>${htmlText(runText(run))}</li>`);
  if (runs.length > LISTED_RUNS) items.push(`<li>and ${runs.length - LISTED_RUNS} more</li>`);
  return `<div><strong>${LANE_TITLES[lane]}</strong><ul>${items.join("") || "<li>No runs</li>"}</ul></div>`;
}

/** One trigger's lanes, one above the other. The panel and the HTML report both show this, styled by timeline.css. */
export function timelineHtml(span: Span, trigger: SimulatedTrigger): string {
  if (trigger.unsupported) return `<p class="unsupported">${htmlText(trigger.unsupported)}</p>`;
  const lanes = lanesOf(trigger.lanes);
  return (
    `<div class="timeline">${lanes.map(({ lane, runs }) => laneHtml(span, lane, runs)).join("")}${axisHtml(span)}` +
    trigger.assumptions.map((text) => `<p class="assumption">${htmlText(text)}</p>`).join("") +
    `<details><summary>Runs and keys</summary><div class="run-lists">` +
    `${lanes.map(({ lane, runs }) => runListHtml(lane, runs)).join("")}</div></details></div>`
  );
}

export function legendHtml(): string {
  const items = (["run", ...MARKS] as const).map(
    (mark) =>
      `<li><svg width="16" height="16" viewBox="-8 -8 16 16" aria-hidden="true">${shapeOf(mark)}</svg>${markName(mark)}</li>`,
  );
  return `<ul class="legend" aria-label="Marks">${items.join("")}<li>times in UTC</li></ul>`;
}

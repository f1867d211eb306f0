import { terminalText } from "../escape";
import { count, numeral } from "../plan/words";
import { formatInstant } from "../zones";
import { isMarked, isMissing, laneSummary, lanesOf, markName, startedRuns } from "./summary";
import type { LaneName, SimulatedRun, SimulatedTrigger, Simulation } from "./types";

const LANE_TITLES: Record<LaneName, string> = {
  dagster: "Dagster",
  airflow: "Translation",
  workspace: "Workspace DAG",
  naive: "Naive",
};
/** Of each lane. JSON has them all. */
const LISTED_RUNS = 10;

const unclosed = (fields: object): string => JSON.stringify(fields).slice(0, -1);

/** Written as text, since a year can have millions of runs and an object for each would double the time. */
function laneJson(lane: LaneName, runs: readonly SimulatedRun[]): string {
  const runJson = ({ at, key, mark }: SimulatedRun): string =>
    `{"at":"${formatInstant(at)}","key":${key === null ? key : JSON.stringify(key)}${mark ? `,"mark":"${mark}"` : ""}}`;
  return `"${lane}":[${runs.map(runJson).join()}]`;
}

/** Each lane lists the runs that it starts. Dagster's runs that a lane lacks are under `missing`. */
function triggerJson(trigger: SimulatedTrigger): string {
  const { name, dagId, unsupported, assumptions } = trigger;
  const lanes = lanesOf({ dagster: [], airflow: [], ...trigger.lanes });
  const started = lanes.map(({ lane, runs }) => laneJson(lane, startedRuns(runs)));
  const missing = lanes
    .filter(({ runs }) => runs.some(isMissing))
    .map(({ lane, runs }) => laneJson(lane, runs.filter(isMissing)));
  return `${unclosed({ name, dagId, unsupported, assumptions })},${started.join()},"missing":{${missing.join()}}}`;
}

/** In pieces, since the whole can be longer than a string may be. Indenting a year of runs would treble its size. */
export function* simulationJson({ from, to, runMinutes, triggers }: Simulation): Generator<string> {
  yield `${unclosed({ from: formatInstant(from), to: formatInstant(to), runMinutes })},"triggers":[\n`;
  for (const [index, trigger] of triggers.entries()) yield (index > 0 ? ",\n" : "") + triggerJson(trigger);
  yield "\n]}\n";
}

function laneText(lane: LaneName, runs: readonly SimulatedRun[]): string[] {
  const listed = lane === "dagster" ? runs : runs.filter(isMarked);
  const lines = listed
    .slice(0, LISTED_RUNS)
    .map(({ at, key, mark }) => [formatInstant(at), key, mark && markName(mark)].filter(Boolean).join("  "));
  if (listed.length > LISTED_RUNS) lines.push(`and ${numeral(listed.length - LISTED_RUNS)} more`);
  return [`  ${LANE_TITLES[lane].padEnd(15)}${laneSummary(lane, runs)}`, ...lines.map((line) => `    ${line}`)];
}

function triggerText(trigger: SimulatedTrigger): string {
  const { name, dagId, lanes, unsupported, assumptions } = trigger;
  return [
    dagId === null ? name : `${name} -> DAG ${dagId}`,
    ...(unsupported ? [`  Cannot be simulated. ${unsupported}`] : []),
    ...lanesOf(lanes).flatMap(({ lane, runs }) => laneText(lane, runs)),
    ...assumptions.map((sentence) => `  ${sentence}`),
  ]
    .map(terminalText)
    .join("\n");
}

export function simulationText({ from, to, runMinutes, triggers }: Simulation): string {
  const head = `From ${formatInstant(from)} to ${formatInstant(to)}, with ${count(runMinutes, "minute")} for each asset.`;
  const skipped = triggers.filter((trigger) => trigger.unsupported).length;
  const differing = triggers.filter(({ lanes }) => lanes.airflow?.some(isMarked)).length;
  const same = triggers.length - skipped - differing;
  const summary = `${count(triggers.length, "trigger")}: ${same} translated with the same runs, ${differing} with other runs, ${skipped} not simulated.`;
  return `${[head, ...triggers.map(triggerText), summary].join("\n\n")}\n`;
}

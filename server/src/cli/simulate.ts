import { displayPath } from "../paths";
import { startsRuns } from "../report/table";
import { readHistory } from "../simulate/history";
import { simulationJson, simulationText } from "../simulate/render";
import { simulate } from "../simulate/simulate";
import type { Disturbance } from "../simulate/types";
import { oneOf, UserError } from "../userError";
import { PRESETS, spanFor } from "../workspace/scenario";
import type { Flags } from "./arguments";
import { openTarget } from "./open";
import { readUserFile } from "./userFile";

function minutesOf(text: string | undefined, flag: string): number | undefined {
  if (text === undefined) return undefined;
  const minutes = Number(text);
  if (!(minutes > 0 && Number.isFinite(minutes)))
    throw new UserError(`${flag} takes a number of minutes above zero, not ${JSON.stringify(text)}`);
  return minutes;
}

function disturbancesOf({ late = [], fail = [], twice = [] }: Flags): Disturbance[] {
  return [
    ...late.map((argument): Disturbance => {
      const [asset = "", minutes] = argument.split("=");
      return { asset, kind: "late", minutes: minutesOf(minutes, "--late") };
    }),
    ...fail.map((asset): Disturbance => ({ asset, kind: "fail" })),
    ...twice.map((asset): Disturbance => ({ asset, kind: "twice" })),
  ];
}

export async function run(path: string | undefined, flags: Flags): Promise<number> {
  const format = oneOf(flags.format ?? "text", ["text", "json"], "--format");
  const preset = oneOf(flags.preset ?? "week", PRESETS, "--preset");
  const assumptions = {
    disturbances: disturbancesOf(flags),
    runMinutes: minutesOf(flags["run-minutes"], "--run-minutes"),
    history: flags.history === undefined ? undefined : readHistory(readUserFile(flags.history), flags.history),
  };
  const { project, includes } = await openTarget(path, flags);
  const analysis = project.analysis();
  const triggers = analysis.plan.rows.filter(
    (row) => startsRuns(row) && includes(displayPath(analysis.root, row.span.unit.file.path)),
  );
  const unknown = flags.only?.find((name) => !triggers.some((row) => row.name === name));
  if (unknown !== undefined)
    throw new UserError(`--only ${unknown}: no schedule, sensor or automated asset has that name`);
  const rowIds = triggers.filter(({ name }) => flags.only?.includes(name) ?? true).map(({ id }) => id);
  const span = spanFor(analysis, { preset, from: flags.from, to: flags.to }, assumptions.history);
  const simulation = simulate(analysis, { ...span, ...assumptions, rowIds });
  for (const piece of format === "json" ? simulationJson(simulation) : [simulationText(simulation)])
    process.stdout.write(piece);
  return 0;
}

import { perObject } from "../collections";
import type { Key } from "../dagster/model";
import type { Analysis } from "../plan/analysis";
import type { Row } from "../plan/types";
import { type Run, TooManyTicksError } from "../time";
import { DAY, MINUTE, SECOND, floorTo } from "../zones";
import { airflowRuns } from "./airflowRuns";
import { TooMuchToSimulateError } from "./clock";
import { simulateDagster } from "./dagster/simulator";
import { Triggers, type Trigger } from "./dagster/triggers";
import { AssetGraph, type AssetNode } from "./graph";
import { connectedGroups, runUp } from "./groups";
import { naiveLane, translationLane, type Lane } from "./lanes";
import { markRuns } from "./marks";
import { assumptionFor, filledBefore, keylessRows, looseKey, misspeltRows, outsideUpdates } from "./outside";
import { certainRuns, checkRunCount, checkScenario, knownKeys } from "./refusals";
import type { Materialization, Scenario, SimulatedRun, SimulatedTrigger, Simulation } from "./types";
import { workspaceLane } from "./workspaceLane";
import { Work, type World } from "./world";

/** Lanes go on this long after the span, so that a run which is late at its end is not taken for missing. */
const RUN_OUT = DAY;

type History = ReadonlyMap<Key, readonly Materialization[]>;

/** What every group of one simulation shares. */
interface Stage {
  readonly analysis: Analysis;
  readonly scenario: Scenario;
  readonly graph: AssetGraph;
  readonly work: Work;
  readonly history?: History;
  readonly historyStart: number;
  /** The first row of each asset that the project does not have, by its loose key. */
  readonly strangers: ReadonlyMap<string, Materialization>;
}

function worldOf(group: readonly Trigger[], unproduced: ReadonlySet<AssetNode>, stage: Stage): World {
  const { scenario, work, history, historyStart } = stage;
  const span = { from: scenario.from - runUp(group, scenario.from), to: scenario.to + RUN_OUT };
  const watched = new Set(group.flatMap(({ watches }) => watches));
  const replayed = new Map(
    [...watched].flatMap((node) => {
      const rows = history?.get(node.key);
      return rows ? [[node.key, filledBefore(node, rows, Math.max(span.from, historyStart))] as const] : [];
    }),
  );
  return { span, work, replayed, updates: outsideUpdates(watched, unproduced, history, span, work) };
}

function identify({ id, name, dag }: Row): Pick<SimulatedTrigger, "rowId" | "name" | "dagId"> {
  return { rowId: id, name, dagId: dag?.id ?? null };
}

function unsupported(row: Row, reason: string): SimulatedTrigger {
  return { ...identify(row), lanes: {}, unsupported: reason, assumptions: [] };
}

function toTheSecond(run: Run): Run {
  const at = floorTo(run.at, SECOND);
  return at === run.at ? run : { at, key: run.key };
}

function simulateGroup(group: readonly Trigger[], wanted: ReadonlySet<Trigger>, stage: Stage): SimulatedTrigger[] {
  const { analysis, scenario, graph } = stage;
  const produced = new Set(group.flatMap(({ updates }) => updates));
  const unproduced = new Set(
    stage.history ? [] : group.flatMap(({ watches }) => watches).filter((node) => !produced.has(node)),
  );
  const world = worldOf(group, unproduced, stage);
  const unpauseAt = scenario.unpause ? scenario.from : undefined;
  const run = (lane: Lane): Map<Trigger, Run[]> =>
    [...lane.probes.keys()].some((trigger) => wanted.has(trigger))
      ? airflowRuns(lane, world, analysis, graph.spaces, unpauseAt)
      : new Map();

  const translation = translationLane(group, analysis);
  const workspace = workspaceLane(group, translation, analysis);
  const dagsterRuns = simulateDagster(group, graph, world);
  const laneRuns = {
    airflow: run(translation),
    workspace: run(workspace),
    naive: run(naiveLane(group, translation, analysis)),
  };

  const inOrder = (runs: Run[] = []): Run[] =>
    runs
      .filter(({ at }) => at >= (unpauseAt ?? -Infinity))
      .map(toTheSecond)
      .sort((a, b) => a.at - b.at);
  const inSpan = (runs: readonly SimulatedRun[]): SimulatedRun[] =>
    runs.filter(({ at }) => at >= scenario.from && at < scenario.to);
  return group
    .filter((trigger) => wanted.has(trigger))
    .map((trigger) => {
      const { row, watches } = trigger;
      const dagster = inOrder(dagsterRuns.get(trigger));
      const marked = Object.entries(laneRuns)
        .filter(([, runs]) => runs.has(trigger))
        .map(([name, runs]) => [name, inSpan(markRuns(dagster, inOrder(runs.get(trigger))))]);
      const schedule = row.dag?.schedule;
      const assumptions = [
        ...trigger.assumptions,
        ...watches.filter((node) => unproduced.has(node)).map(assumptionFor),
        ...watches.flatMap((node) => keylessRows(node, stage.history?.get(node.key))),
        ...watches.flatMap((node) => misspeltRows(node, stage.strangers)),
        ...(schedule?.kind === "unfinished" ? [`The translation has no schedule yet: ${schedule.reason}`] : []),
      ].concat(workspace.unreadable.get(trigger) ?? []);
      return { ...identify(row), lanes: { dagster: inSpan(dagster), ...Object.fromEntries(marked) }, assumptions };
    });
}

/** Hovers simulate one project again and again. */
const triggersOf = perObject(({ plan, dagster }: Analysis) => new Triggers(plan, new AssetGraph(dagster)));

function stageOf(analysis: Analysis, scenario: Scenario, graph: AssetGraph): Stage {
  const history = scenario.history && Map.groupBy(scenario.history, ({ asset }) => asset);
  const strangers = [...(history ?? [])].flatMap(([key, [first]]) =>
    first && !knownKeys(analysis.dagster).has(key) ? [[looseKey(key), first] as const] : [],
  );
  return {
    analysis,
    scenario,
    graph,
    work: new Work(scenario),
    history,
    strangers: new Map(strangers),
    historyStart: (scenario.history ?? []).reduce((first, { at }) => Math.min(first, at), Infinity),
  };
}

/** The runs of each trigger on Dagster and on each way of writing it in Airflow. Throws `UserError`. */
export function simulate(analysis: Analysis, scenario: Scenario): Simulation {
  checkScenario(scenario, analysis);
  const triggers = triggersOf(analysis);
  const stage = stageOf(analysis, scenario, triggers.graph);
  const rowIds = scenario.rowIds && new Set(scenario.rowIds);
  const results = new Map<string, SimulatedTrigger>();
  const rows = analysis.plan.rows.filter(({ id }) => rowIds?.has(id) ?? true);
  const wanted = new Set<Trigger>();
  for (const row of rows) {
    const trigger = triggers.of(row);
    if (typeof trigger === "object") wanted.add(trigger);
    else if (trigger !== undefined) results.set(row.id, unsupported(row, trigger));
  }

  checkRunCount([...wanted].reduce((sum, trigger) => sum + certainRuns(trigger, scenario), 0));
  let listed = 0;
  for (const group of connectedGroups([...wanted], triggers)) {
    try {
      for (const result of simulateGroup(group, wanted, stage)) {
        results.set(result.rowId, result);
        for (const runs of Object.values(result.lanes)) listed += runs.length;
      }
    } catch (error) {
      if (!(error instanceof TooManyTicksError || error instanceof TooMuchToSimulateError)) throw error;
      for (const { row } of group.filter((trigger) => wanted.has(trigger)))
        results.set(row.id, unsupported(row, error.message));
    }
    checkRunCount(listed);
  }
  const { from, to } = scenario;
  return {
    from,
    to,
    runMinutes: stage.work.runTime / MINUTE,
    triggers: rows.flatMap(({ id }) => results.get(id) ?? []),
  };
}

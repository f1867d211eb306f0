/** What a row's DAGs add up to. */
import { awaitedBy } from "../../airflow/conditions";
import { addTo, concatenated, perObject } from "../../collections";
import type { Asset, Check } from "../../dagster/model";
import type { LocationPlan, Plan, PlannedDag, PlannedTask, Row } from "../types";
import { assetsIn } from "../expressions";
import { airflowSideOf } from "./airflowSide";
import { assetsOf } from "./behaviour";
import type { Translations } from "./translations";
import type { Difference, Match, Sides, Translation } from "./types";

export const NOT_TRANSLATED: Match = { status: "not translated", dags: [], triggerIsFaithful: false };

export function isAboutTrigger({ aspect }: Difference): boolean {
  return aspect !== "work";
}

export interface StatusContext {
  readonly sides: Sides;
  readonly held: Translations;
  /** The translation of a planned DAG, by the alternative that its DAGs follow. */
  translationOf(planned: PlannedDag): Translation;
}

/** A row's match if its source is as it was and its code is finished, and the means to find out whether they are. */
export interface Standing extends Match {
  readonly translations?: readonly Translation[];
  readonly unfinishedBy?: () => string | undefined;
}

export function statusOf(row: Row, context: StatusContext): Standing {
  const { sides, held } = context;
  if (!row.dag) return statusWithoutDag(row, context);
  const own = held.of(row.dag);
  const everywhere = tasksFor(row, held.sides.plan);
  const here = everywhere.filter(([dag]) => dag === row.dag).map(([, task]) => task);
  const planned = here.length > 0 ? here : undefined;
  const tasks = held.tasksOf(row.dag);
  const doing = planned?.flatMap((task) => tasks.doing(task));
  const uri = "asset" in row.subject ? sides.plan.airflowAsset(row.subject.asset.key).uri : undefined;
  if (own.dags.length === 0) return NOT_TRANSLATED;

  const companions = row.companions.filter((dag) => isNeeded(dag, own, context)).map(context.translationOf);
  const all = [own, ...companions];
  const dags = [...new Set(all.flatMap((each) => each.dags))];
  const absent = companions.find((each) => each.dags.length === 0);
  const isOwnSensor = ({ sensor }: Difference): boolean =>
    row.subject.kind === "sensor" && row.subject.sensor === sensor;
  const concerns = (difference: Difference): boolean => {
    // A DAG whose callback was left unwritten is not ready to be unpaused.
    if (difference.sensor) return isOwnSensor(difference) || (!planned && difference.isUnfinished === true);
    if (planned && difference.task) return planned.includes(difference.task);
    return (
      !planned || isAboutTrigger(difference) || (difference.asset ? difference.asset.uri === uri : doing?.length === 0)
    );
  };
  const differences = all.flatMap((each) => each.differences).filter(concerns);
  const isUnfaithful = (each: Difference): boolean =>
    isAboutTrigger(each) || isOwnSensor(each) || row.subject.kind === "freshness";
  const triggerIsFaithful = !absent && !differences.some(isUnfaithful);
  const match = (status: Match["status"], difference?: string): Standing => ({
    translations: all,
    status,
    dags,
    difference,
    triggerIsFaithful,
  });

  const certain = differences.find(({ rule }) => rule);
  if (certain) return match("differs", certain.text);
  if (absent) return match("differs", `It also needs ${absent.planned.id}, and no DAG stands for that.`);
  // Where jobs overlap, each has a task of its own for the asset.
  const copies = everywhere.flatMap(([dag, task]) => (dag === row.dag ? [] : held.tasksOf(dag).doing(task)));
  const work = doing?.length
    ? [...tasks.named("trigger-unfinished"), ...doing, ...copies].map(({ task }) => task)
    : undefined;
  const left = differences.find(({ isUnfinished }) => isUnfinished);
  if (left) return match("unfinished", left.text);
  return {
    ...(differences[0] ? match("differs", differences[0].text) : match("matches")),
    unfinishedBy() {
      const side = airflowSideOf(sides);
      return (work?.map((task) => side.unfinishedInTask(task)) ?? dags.map((dag) => side.unfinishedInDag(dag))).find(
        Boolean,
      );
    },
  };
}

const tasksBySubject = perObject(({ dags }: LocationPlan) => {
  const index = new Map<Asset | Check, [PlannedDag, PlannedTask][]>();
  for (const dag of dags) {
    for (const task of dag.tasks) {
      const done = task.work.kind === "computation" ? [...task.work.assets, ...task.work.checks] : [];
      for (const each of done) addTo(index, each, [dag, task]);
    }
  }
  return index;
});

/** The planned tasks of an asset's or a check's row, in every DAG. A trigger's row is about the whole DAG. */
function tasksFor({ subject }: Row, { locations }: Plan): [PlannedDag, PlannedTask][] {
  if (subject.kind !== "asset" && subject.kind !== "check") return [];
  const done = subject.kind === "check" ? subject.check : subject.asset;
  return concatenated(locations.map((location) => tasksBySubject(location).get(done) ?? []));
}

/** A relay is not needed by a DAG that gets the same updates through relays of its own. */
function isNeeded(
  companion: PlannedDag,
  { planned, dags, differences }: Translation,
  { sides, held }: StatusContext,
): boolean {
  if (companion.role !== "relay" || held.matches.has(companion) || differences.some(isAboutTrigger)) return true;
  if (!("assets" in planned.schedule)) return true;
  const awaited = new Set(
    dags.flatMap((dag) => assetsOf(sides.airflow, awaitedBy(dag.schedule))).map(({ uri }) => uri),
  );
  return assetsIn(planned.schedule.assets).every(({ uri }) => awaited.has(uri));
}

/** What needs no DAG is done once the translation of its code location has begun, unless it has no equivalent. */
function statusWithoutDag(row: Row, { held }: StatusContext): Match {
  const hasBegun = held.hasBegun(row.location);
  const isLost = row.subject.kind !== "asset" && (row.class === "NONE" || row.class === "REDESIGN");
  return hasBegun && !isLost ? { status: "matches", dags: [], triggerIsFaithful: false } : NOT_TRANSLATED;
}

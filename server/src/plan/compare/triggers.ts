/** Holds the way in which a DAG is started against the plan. */
import { awaitedBy } from "../../airflow/conditions";
import type { AirflowDag } from "../../airflow/model";
import { blockedBy } from "../../airflow/tasks/blocked";
import { lacksLogicalDate } from "../../airflow/tasks/dateReads";
import { producersOf } from "../../airflow/tasks/outletKeys";
import type { AirflowAsset, AssetExpression, DagSchedule, PlannedDag, RunKeys } from "../types";
import { assetsOf, chosenKeys, dagsStartedBy, scheduleOf } from "./behaviour";
import { catchupDifferences, clockDifferences } from "./clocks";
import { guardDifferences } from "./guards";
import { isSame } from "./helpers";
import { isGenerated } from "./staleness";
import type { Comparison, Difference, DifferenceRule, Sides } from "./types";
import { mapperDifference, upstreamDifference } from "./upstreams";
import { assetsIn } from "../expressions";
import { scheduleText } from "./wording";
import { listOf } from "../words";

export interface TriggerContext extends Pick<Sides, "airflow" | "settings" | "now">, Pick<Comparison, "keyingOf"> {
  /** The planned DAG that updates a signal, or that starts a relay, by URI or by id. */
  feederOf(name: string): PlannedDag | undefined;
  /** Whether it is the URI of one of Dagster's own assets. */
  isDagsters(uri: string): boolean;
  /** Whether a DAG also stands for the sensor or schedule that starts this planned one. */
  startsItself(planned: PlannedDag, dag: AirflowDag): boolean;
}

export function triggerDifferences(context: TriggerContext, planned: PlannedDag, dag: AirflowDag): Difference[] {
  if (context.startsItself(planned, dag)) return [];
  const actual = scheduleOf(context.airflow, dag);
  const schedule = scheduleDifferences(context, planned, dag, actual);
  const isOtherKind = schedule.length > 0 && actual.kind !== planned.schedule.kind;
  if (isOtherKind) return [...schedule, ...catchupDifferences(planned, dag, context)];
  return [
    ...(schedule.length > 0
      ? schedule
      : [...silentDifferences(context, dag), ...keyTaskDifferences(planned, dag, actual)]),
    ...guardDifferences(context, planned, dag),
    ...catchupDifferences(planned, dag, context),
    ...(schedule.length > 0 ? [] : [...concurrencyDifferences(planned, dag), ...pastDifferences(planned, dag)]),
  ];
}

function differs(dag: AirflowDag, rule: DifferenceRule | undefined, text: string): Difference[] {
  return [{ rule, aspect: "schedule", dag, span: dag.scheduleSpan, text }];
}

function scheduleDifferences(
  context: TriggerContext,
  planned: PlannedDag,
  dag: AirflowDag,
  actual: DagSchedule,
): Difference[] {
  const wanted = planned.schedule;
  if (wanted.kind === "unfinished")
    return differs(dag, undefined, `Dagster's trigger cannot be compared: ${wanted.reason}.`);
  if (wanted.kind === "queue") {
    const isWatched = awaitedBy(dag.schedule).some(({ target }) => target.kind === "asset" && target.watched);
    if (isWatched) return [];
    if (actual.kind === "manual" && isGenerated(dag)) return differs(dag, undefined, "This DAG has no watcher yet.");
  }
  if (dag.schedule.kind === "once" && wanted.kind !== "manual")
    return differs(dag, "translation-mismatch", `Dagster runs ${scheduleText(wanted)}; this DAG runs once.`);
  if (actual.kind === "unfinished")
    return differs(dag, undefined, `This DAG's schedule cannot be compared: ${actual.reason}.`);
  const byHand = (schedule: DagSchedule): boolean => schedule.kind === "manual" || schedule.kind === "keyed-at-runtime";
  if (byHand(wanted) && byHand(actual)) return [];
  if (wanted.kind !== actual.kind) {
    const blocked = "assets" in wanted ? silentDifferences(context, dag) : [];
    if (blocked.length > 0) return blocked;
    const waitsAfterTick = planned.guards.some(({ kind }) => kind === "updated-since-tick");
    const once = waitsAfterTick ? ", once its upstreams have updated" : "";
    const rule = waitsAfterTick && actual.kind === "time-or-assets" ? "on-cron-inversion" : "translation-mismatch";
    return differs(dag, rule, `Dagster runs ${scheduleText(wanted)}${once}; this DAG runs ${scheduleText(actual)}.`);
  }
  // How often to poll is the author's choice.
  const mayPoll = ["polling", "watchdog"].includes(planned.role) && !isGenerated(dag);
  const clocks =
    "timetable" in wanted && "timetable" in actual && !mayPoll
      ? clockDifferences({
          planned,
          wanted: wanted.timetable,
          dag,
          actual: actual.timetable,
          now: context.now,
          cutover: context.settings.cutover,
        })
      : [];
  return clocks.length > 0 ? clocks : assetDifferences(context, planned, dag, actual);
}

function assetDifferences(
  context: TriggerContext,
  planned: PlannedDag,
  dag: AirflowDag,
  actual: DagSchedule,
): Difference[] {
  const wanted = planned.schedule;
  if (!("assets" in wanted) || !("assets" in actual)) return [];
  const direct = upstreamDifference(wanted.assets, actual.assets);
  const found =
    direct && upstreamDifference(plannedSources(context, wanted.assets), actualSources(context, actual.assets));
  if (found) {
    const { airflow } = context;
    const stray = awaitedBy(dag.schedule).find((use) => assetsOf(airflow, [use])[0]?.uri === found.stray?.uri);
    const rule =
      found.waitsForMore && !planned.trigger && wanted.assets.kind === "any" ? "eager-is-any" : "translation-mismatch";
    return [{ rule, aspect: "schedule", dag, span: stray?.span ?? dag.scheduleSpan, text: found.text }];
  }
  if (wanted.kind !== "keyed-assets" || actual.kind !== "keyed-assets") return [];
  const names = new Map(assetsIn(actual.assets).map(({ uri, name }) => [uri, name]));
  return assetsIn(wanted.assets).flatMap(({ name, uri }): Difference[] => {
    const ours = actual.mappers.get(names.get(uri) ?? "");
    const text = ours && mapperDifference(name, wanted.mappers.get(name) ?? { kind: "identity" }, ours);
    return text ? differs(dag, "translation-mismatch", text) : [];
  });
}

/** Puts what stands behind each relayed asset in its place, so that relays with other names compare equal. */
function substitute(
  expression: AssetExpression,
  behind: (asset: AirflowAsset) => AssetExpression | undefined,
): AssetExpression {
  if (expression.kind === "asset") return behind(expression.asset) ?? expression;
  return { kind: expression.kind, operands: expression.operands.map((operand) => substitute(operand, behind)) };
}

function plannedSources({ feederOf, isDagsters }: TriggerContext, expression: AssetExpression): AssetExpression {
  return substitute(expression, ({ uri }) => {
    const relay = isDagsters(uri) ? undefined : feederOf(uri);
    const schedule = relay && (feederOf(relay.id) ?? relay).schedule;
    return schedule?.kind === "assets" || schedule?.kind === "keyed-assets" ? schedule.assets : undefined;
  });
}

function actualSources({ airflow, isDagsters }: TriggerContext, expression: AssetExpression): AssetExpression {
  const sourcesOf = (dag: AirflowDag): AssetExpression[] => {
    const own = dag.tasks.flatMap(({ outlets }) => assetsOf(airflow, outlets)).filter(({ uri }) => isDagsters(uri));
    const schedule = scheduleOf(airflow, dag);
    if (own.length > 0) return own.map((asset) => ({ kind: "asset", asset }));
    return schedule.kind === "assets" || schedule.kind === "keyed-assets" ? [schedule.assets] : [];
  };
  const startersOf = ({ id }: AirflowDag): AirflowDag[] =>
    airflow.dags.filter(({ tasks }) => tasks.some((task) => dagsStartedBy(task).includes(id)));
  return substitute(expression, ({ uri }) => {
    const relays = isDagsters(uri) ? [] : producersOf(airflow.assets.get(uri)).map(({ dag }) => dag);
    const operands = relays
      .flatMap((relay) => (relay.schedule.kind === "manual" ? startersOf(relay) : [relay]))
      .flatMap(sourcesOf);
    return operands.length > 0 ? { kind: "any", operands } : undefined;
  });
}

/** The schedule reads as planned, but the events that it waits on are of the wrong kind. */
function silentDifferences({ airflow, keyingOf }: TriggerContext, dag: AirflowDag): Difference[] {
  const blocked = blockedBy(dag, ({ target }) => keyingOf(airflow.assetOf(target)));
  const [first] = blocked;
  if (!first) return [];
  const names = listOf(assetsOf(airflow, blocked).map(({ name }) => name));
  const isKeyed = dag.schedule.kind === "keyed-assets";
  const text = `Dagster runs on updates of ${names}; this DAG ignores them, since they carry ${isKeyed ? "no" : "a"} partition key.`;
  return [
    {
      rule: isKeyed ? "mixed-partition-upstreams" : "partitioned-upstream",
      aspect: "schedule",
      dag,
      span: first.span,
      text,
    },
  ];
}

/** Where the scheduler gives no key, something in the DAG has to choose Dagster's. */
function keyTaskDifferences({ keys }: PlannedDag, dag: AirflowDag, actual: DagSchedule): Difference[] {
  const chosen = chosenKeys(dag);
  if (keys.kind === "none" || keys.partitions.kind === "unknown") return [];
  if (chosen && chosen.kind !== "none") {
    const isMappedAlike = (chosen.kind === "mapped") === (keys.kind === "mapped");
    const skips = (each: RunKeys): boolean => "skipsExcluded" in each && each.skipsExcluded === true;
    const isAlike =
      isMappedAlike &&
      (chosen.kind !== "latest-key" || skips(chosen) === skips(keys)) &&
      isSame(chosen.partitions, keys.partitions);
    return isAlike
      ? []
      : differs(dag, "translation-mismatch", "This DAG chooses its keys from other partitions than Dagster's.");
  }
  if (keys.kind === "mapped") {
    const isMapped = dag.tasks.some(({ mappedAt }) => mappedAt);
    return isMapped
      ? []
      : differs(dag, "translation-mismatch", "Dagster fills each key on its own; no task of this DAG is mapped.");
  }
  const hasKeys = actual.kind === "time" ? actual.timetable.kind !== "cron-trigger" : actual.kind === "keyed-assets";
  if (keys.kind !== "latest-key" || hasKeys) return [];
  return differs(
    dag,
    undefined,
    "Dagster fills the latest partition; which one this DAG fills cannot be read from source.",
  );
}

function pastDifferences({ guards }: PlannedDag, dag: AirflowDag): Difference[] {
  if (lacksLogicalDate(dag.schedule) || guards.some(({ kind }) => kind === "earlier-keys")) return [];
  const span = dag.tasks
    .map((task) => task.arguments.get("depends_on_past"))
    .find((each) => each?.value === true)?.span;
  const text = "After a failed run Dagster goes on; with depends_on_past this DAG stops until that run is cleared.";
  return span ? [{ rule: "translation-mismatch", aspect: "work", dag, span, text }] : [];
}

function concurrencyDifferences(planned: PlannedDag, dag: AirflowDag): Difference[] {
  const { maxActiveRuns, origin } = dag;
  if (planned.maxActiveRuns !== 1 || maxActiveRuns === 1 || planned.schedule.kind !== "assets") return [];
  const span = origin.arguments.get("max_active_runs")?.span ?? origin.name;
  const text =
    "While a run is busy Dagster starts no other; without max_active_runs=1 this DAG starts one for each update.";
  return [{ rule: "translation-mismatch", aspect: "concurrency", dag, span, text }];
}

/** A finished draft as the model's DAG. */
import { PyDict } from "../../python/containers";
import type { Unknown, Value } from "../../python/values";
import { DAY } from "../../zones";
import type { AirflowDag, AirflowSchedule, AirflowTask, Argument } from "../model";
import { momentOf } from "../objects/dates";
import { functionOf, layersOf } from "../objects/decorators";
import type { DagDraft, TaskDraft } from "../objects/graph";
import { entriesOf, given } from "../origin";
import { atLeast, type Release } from "../versions";
import { usesOf } from "./assets";
import type { Configuration } from "./deployment";
import { scheduleOf, type ScheduleContext } from "./schedule";

export interface FileContext {
  readonly path: string;
  readonly release: Release;
  readonly configuration: Configuration;
  /** What went wrong while the file was evaluated. */
  readonly doubts: readonly Unknown[];
}

export function dagOf(draft: DagDraft, { path, release, configuration, doubts }: FileContext): AirflowDag {
  const { origin } = draft;
  const isAirflow3 = atLeast(release, "3.0");
  const dated = (name: string): Argument | undefined =>
    given(origin, name) ?? given({ arguments: draft.defaults }, name);
  const defaultZone = configuration.timezone ?? "UTC";
  const [startDate, endDate] = [dated("start_date"), dated("end_date")];
  const start = momentOf(startDate?.value, defaultZone);
  const context: ScheduleContext = {
    release,
    timezone: startDate ? start?.zone : defaultZone,
    dataIntervals: configuration.cronDataIntervals ?? !isAirflow3,
  };
  const written = ["schedule", "schedule_interval", "timetable"]
    .map((name) => origin.arguments.get(name))
    .find(Boolean);
  const option = (name: string): Value | undefined => draft.value.attributes.get(name) ?? given(origin, name)?.value;
  const catchup = option("catchup") ?? (origin.api.startsWith("asset") ? false : undefined);
  const maxActiveRuns = option("max_active_runs");
  return {
    id: draft.id,
    path,
    release,
    schedule: written ? scheduleOf(written, context) : defaultSchedule(draft, context),
    scheduleSpan: written?.span ?? origin.name,
    timing: {
      startDate: start?.instant,
      endDate: momentOf(endDate?.value, defaultZone)?.instant,
      catchup: catchup === undefined ? (configuration.catchupByDefault ?? !isAirflow3) : catchup === true,
      airflowVersion: release,
    },
    startDate,
    endDate,
    maxActiveRuns: typeof maxActiveRuns === "number" ? maxActiveRuns : undefined,
    tasks: tasksOf(draft, release),
    doubts: [...draft.doubts, ...doubts],
    fn: draft.fn,
    origin,
  };
}

function defaultSchedule({ origin }: DagDraft, { release }: ScheduleContext): AirflowSchedule {
  if (origin.doubt) return { kind: "unknown", reason: origin.doubt.reason };
  if (atLeast(release, "3.0")) return { kind: "manual" };
  return { kind: "time", timetable: { kind: "delta", every: DAY, dataInterval: true } };
}

interface UnlinkedTask extends AirflowTask {
  readonly upstream: Set<AirflowTask>;
  readonly downstream: Set<AirflowTask>;
}

function tasksOf(dag: DagDraft, release: Release): AirflowTask[] {
  const tasks = new Map(Array.from(dag.tasks.values(), (draft) => [draft, taskOf(draft, release)]));
  for (const [draft, task] of tasks) {
    for (const earlier of draft.upstream) {
      const before = tasks.get(earlier);
      if (before) task.upstream.add(before);
      before?.downstream.add(task);
    }
  }
  return [...tasks.values()];
}

function taskOf(draft: TaskDraft, release: Release): UnlinkedTask {
  const { id, classes, origin, placedAt, mappedAt, value } = draft;
  const all = new Map([...draft.defaults, ...origin.arguments]);
  // The attributes of the project's own operator class are its own business.
  for (const [name, assigned] of value.cls.definition ? [] : value.attributes) {
    if (!/^(task_id|inlets|outlets)$/.test(name)) all.set(name, { value: assigned, span: origin.name });
  }
  const keywords = all.get("op_kwargs")?.value ?? new PyDict();
  const hasUnreadKeywords = !(keywords instanceof PyDict) || keywords.doubt !== undefined;
  const isExpandedOverDicts = mappedAt !== undefined && (draft.passed?.has("*0") ?? all.has("kwargs"));
  const assets = (name: string): Argument | undefined => {
    const assigned = value.attributes.get(name) ?? (all.has(name) ? undefined : origin.doubt);
    return assigned === undefined ? all.get(name) : { value: assigned, span: all.get(name)?.span ?? origin.name };
  };
  const layers = layersOf(draft.fn ?? functionOf(all.get("python_callable")?.value));
  return {
    id,
    classes,
    fn: layers.at(-1),
    wrappers: layers.slice(0, -1),
    instance: value.cls.definition ? value : undefined,
    passed: draft.passed ?? entriesOf(all.get("op_kwargs")),
    mayBePassedMore: draft.passedDoubt !== undefined || hasUnreadKeywords || isExpandedOverDicts,
    arguments: all,
    outlets: usesOf(assets("outlets"), release),
    inlets: usesOf(assets("inlets"), release),
    mappedAt,
    isTeardown: draft.role === "teardown",
    upstream: new Set(),
    downstream: new Set(),
    placedAt,
    origin,
  };
}

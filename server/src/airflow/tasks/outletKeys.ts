/** Whether the events of an outlet carry a partition key. */
import { perObject } from "../../collections";
import type { Expression } from "../../python/syntax/ast";
import { Sequence } from "../../python/containers";
import type { FunctionValue, Value } from "../../python/values";
import { awaitedBy, mapperFor } from "../conditions";
import type {
  AirflowDag,
  AirflowProject,
  AirflowSchedule,
  AirflowTask,
  AssetPlace,
  KeyMapper,
  WorkspaceAsset,
} from "../model";
import { targetOf } from "../read/assets";
import { keyedByStep } from "../read/generated";
import { hasFeature } from "../versions";
import { codeOf, entryPoints, mentions, reachedFrom, taskCode, valueIn } from "./code";

export type Keying = "keyed" | "unkeyed" | "unknown";

export type Producer = AssetPlace & { readonly dag: AirflowDag; readonly task: AirflowTask };

const producers = perObject(({ places }: WorkspaceAsset) =>
  places.filter((place): place is Producer => place.role === "produces"),
);

export function producersOf(asset: WorkspaceAsset | undefined): readonly Producer[] {
  return asset ? producers(asset) : [];
}

/** Such a run stamps its key on every outlet. */
export function runsHaveKeys(schedule: AirflowSchedule): boolean {
  if (schedule.kind === "time") return ["cron-partition", "generated"].includes(schedule.timetable.kind);
  return schedule.kind === "keyed-assets";
}

/** What all of an asset's producers agree on. */
export function keyingOf(asset: WorkspaceAsset | undefined): Keying {
  const [only, other] = new Set(producersOf(asset).map((producer) => outletKeying(producer, asset?.uri)));
  return only && !other ? only : "unknown";
}

function outletKeying({ dag, task }: Producer, uri: string | undefined): Keying {
  const { schedule, release } = dag;
  if (!hasFeature(release, "partition-keys")) return "unkeyed";
  if (runsHaveKeys(schedule)) return "keyed";
  if (hasFeature(release, "add-partitions")) {
    const keyed = [...keyedByStep(task), ...entryPoints(task).flatMap(givenKeys)].map((value) =>
      targetOf({ value, span: task.placedAt }, release),
    );
    if (keyed.some((target) => target?.kind === "asset" && target.uri === uri)) return "keyed";
    if (keyed.some((target) => target?.kind !== "asset")) return task.outlets.length === 1 ? "keyed" : "unknown";
    if (keyed.length > 0) return "unkeyed";
  }
  // Whoever starts such a run by hand may give it a key.
  const mayBeGivenKey =
    schedule.kind === "manual" && dag.tasks.some((each) => mentions(taskCode(each), "partition_key"));
  return schedule.kind === "unknown" || schedule.kind === "keyed-at-runtime" || mayBeGivenKey ? "unknown" : "unkeyed";
}

/** The assets in `events[asset].add_partitions(...)`, or handed to a helper that calls it. None where not known. */
function givenKeys(fn: FunctionValue): Value[] {
  const { nodes, calls } = codeOf(fn);
  const assetsIn = (expression: Expression): Value[] => {
    const value = valueIn(fn, expression.kind === "Starred" ? expression.value : expression) ?? null;
    return value instanceof Sequence ? value.items : [value];
  };
  return nodes.flatMap((node) => {
    if (node.kind === "Attribute" && node.attr === "add_partitions") {
      return node.value.kind === "Subscript" ? assetsIn(node.value.slice) : [null];
    }
    const helper = node.kind === "Call" && calls.get(node);
    if (!helper || !mentions(reachedFrom([helper]), "add_partitions")) return [];
    return node.args.length > 0 ? node.args.flatMap(assetsIn) : [null];
  });
}

/** The `strftime` format of the keys of a DAG's runs, where every run has the same one. */
function keyFormatOf(project: AirflowProject, dag: AirflowDag, seen = new Set<AirflowDag>()): string | undefined {
  const { schedule } = dag;
  if (schedule.kind === "time") {
    const { timetable } = schedule;
    if (timetable.kind === "generated") return timetable.partitions.fmt;
    return timetable.kind === "cron-partition" ? timetable.keyFormat : undefined;
  }
  if (schedule.kind !== "keyed-assets" || seen.has(dag)) return undefined;
  seen.add(dag);
  const formats = awaitedBy(schedule).map(({ target }) =>
    formatAfter(mapperFor(schedule, target), () => assetKeyFormat(project, project.assetOf(target), seen)),
  );
  return formats.every((format) => format === formats[0]) ? formats[0] : undefined;
}

export function assetKeyFormat(
  project: AirflowProject,
  asset: WorkspaceAsset | undefined,
  seen = new Set<AirflowDag>(),
): string | undefined {
  const formats = producersOf(asset).map(({ dag }) => keyFormatOf(project, dag, seen));
  return formats.every((format) => format === formats[0]) ? formats[0] : undefined;
}

function formatAfter(mapper: KeyMapper | undefined, incoming: () => string | undefined): string | undefined {
  switch (mapper?.kind) {
    case "identity":
      return incoming();
    case "start-of":
      return mapper.outputFormat;
    case "rollup":
      return formatAfter(mapper.upstream, incoming);
    case "fan-out":
      return formatAfter(mapper.downstream, () => undefined);
    case "chain":
      return formatAfter(mapper.mappers.at(-1), () => undefined);
    default:
      return undefined;
  }
}

/** Guards as calls to include/gates.py. */
import type { Partitions } from "../../dagster/model";
import { timePartitionsOf } from "../../dagster/partitions";
import { givesKeys } from "../../plan/events";
import { assetsAwaitedBy } from "../../plan/expressions";
import type { Guard, GuardedDep, PlannedDag } from "../../plan/types";
import {
  pyCall,
  pyDatetime,
  pyList,
  pyListOrNothing,
  pyLiteral,
  pyString,
  pyTimedelta,
  type Keywords,
} from "../python/literals";
import { mappingExpression, partitionsName, timePartitionsName } from "./partitions";
import type { DagFile } from "./types";

const GATES = "include.gates";

/** Each kind's function, and the task id that the function gives by default. The cheapest test comes first. */
const FUNCTIONS: Readonly<Record<Guard["kind"], readonly [name: string, taskId: string]>> = {
  "not-run-together": ["not_run_together", "not-run-together"],
  "latest-window": ["in_latest_window", "in-latest-window"],
  "still-missing": ["still_missing", "still-missing"],
  "deps-present": ["deps_present", "deps-present"],
  "updated-since-tick": ["updated_since_tick", "deps-updated"],
  "earlier-keys": ["earlier_keys", "earlier-keys"],
};

/** A DAG's guards in the order in which they run, each with its task id. */
export function orderedGuards(dag: PlannedDag): { guard: Guard; taskId: string }[] {
  return Object.entries(FUNCTIONS).flatMap(([kind, [, taskId]]) =>
    dag.guards
      .filter((guard) => guard.kind === kind)
      .map((guard, index) => ({ guard, taskId: index === 0 ? taskId : `${taskId}-${index + 1}` })),
  );
}

export function guardCalls(dag: PlannedDag, file: DagFile): string[] {
  return orderedGuards(dag).map(({ guard, taskId }) => {
    const [name, usualId] = FUNCTIONS[guard.kind];
    const [subject, keywords] = guardArguments(guard, dag, file);
    const task_id = taskId === usualId ? undefined : pyString(taskId);
    return pyCall(file.imports.from(GATES, name), [subject], { ...keywords, task_id });
  });
}

export function cutoverArgument({ analysis, imports }: DagFile): string | undefined {
  const { cutover } = analysis.settings;
  return cutover === undefined ? undefined : pyDatetime(cutover, imports);
}

/** The partitions to which the key that a guard sees belongs. */
function guardedPartitions({ keys }: PlannedDag): Partitions | undefined {
  if (keys.kind === "none") return undefined;
  return (keys.kind === "mapped" && timePartitionsOf(keys.partitions)) || keys.partitions;
}

function guardArguments(guard: Guard, dag: PlannedDag, file: DagFile): [string, Keywords] {
  const own = (deps: readonly GuardedDep[]): string | undefined => {
    const partitions = guardedPartitions(dag);
    return partitions && deps.some((dep) => dep.keys) ? partitionsName(partitions, file) : undefined;
  };
  const all = (deps: readonly GuardedDep[]): string => pyList(deps.map((dep) => depExpression(dep, file)));
  switch (guard.kind) {
    case "updated-since-tick":
      return [
        all(guard.deps),
        {
          cron: pyString(guard.cron),
          timezone: pyString(guard.timezone),
          partitions: own(guard.deps),
          enough: guard.enough && pyLiteral(guard.enough),
          on_timeout: pyString(guard.onTimeout),
        },
      ];
    case "deps-present":
      return [all(guard.deps), { partitions: own(guard.deps), cutover: cutoverArgument(file) }];
    case "earlier-keys":
    case "still-missing":
      return [depExpression(guard.dep, file), { partitions: own([guard.dep]), cutover: cutoverArgument(file) }];
    case "latest-window": {
      const lookback = guard.lookbackSeconds ? pyTimedelta(guard.lookbackSeconds, file.imports) : undefined;
      return [timePartitionsName(guard.partitions, file), { lookback }];
    }
    case "not-run-together": {
      // A partitioned schedule makes a run for each event; only a plain one merges them.
      const merged = givesKeys(dag.schedule) ? [] : assetsAwaitedBy(dag.schedule).map((asset) => file.asset(asset));
      return [pyLiteral(guard.dagIds), { assets: pyListOrNothing(merged) }];
    }
  }
}

function depExpression({ asset, keys }: GuardedDep, file: DagFile): string {
  const partitions = keys && partitionsName(keys.partitions, file);
  const mapping = keys && partitions && mappingExpression(keys.mapping, file.imports);
  return pyCall(file.imports.from(GATES, "Dep"), [file.asset(asset)], mapping ? { partitions, mapping } : {});
}

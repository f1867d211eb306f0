/** A script for Dagster's own environment that turns its sensor and partition state into Airflow Variables. */
import type { Partitions } from "../../dagster/model";
import type { Plan } from "../../plan/types";
import { pyLiteral } from "../python/literals";
import { stateName } from "../triggers/requests";

const SENSORS = `
for name, prefix, keeps_cursor in SENSORS:
    states = [each for each in instance.all_instigator_state() if each.instigator_name == name]
    if len(states) > 1:
        raise SystemExit(f"Several code locations have a sensor named {name}: pick one by its origin")
    if keeps_cursor and states and states[0].instigator_data and states[0].instigator_data.cursor:
        variables[f"{prefix}.cursor"] = states[0].instigator_data.cursor
    runs = instance.get_runs(dg.RunsFilter(tags={"dagster/sensor_name": name}), ascending=True)
    variables[f"{prefix}.run_keys"] = [run.tags["dagster/run_key"] for run in runs if "dagster/run_key" in run.tags]`;

const PARTITIONS = `
for name in DYNAMIC_PARTITIONS:
    keys = list(instance.get_dynamic_partitions(name))
    variables[f"partitions.{name}"] = variables[f"partitions.{name}.before_cutover"] = keys`;

const ASSETS = `
known = {key.to_user_string() for key in instance.all_asset_keys()}
variables["never_materialized"] = [name for name in GUARDED_ASSETS if name not in known]`;

/** Undefined where there is no such state. */
export function stateExportScript(plan: Plan): string | undefined {
  const sensors = plan.dags.flatMap((dag) =>
    dag.tasks.flatMap(({ work }) =>
      // The cursor of an asset sensor points into Dagster's event log, and means nothing to Airflow.
      work.kind === "requests" && !("crons" in work.trigger)
        ? [
            [
              work.trigger.name,
              `sensor.${stateName(work.trigger, dag)}`,
              work.trigger.type === "STANDARD" && dag.role === "polling",
            ],
          ]
        : [],
    ),
  );
  const partitions = plan.dags.flatMap(({ keys }) => (keys.kind === "none" ? [] : dynamicNames(keys.partitions)));
  const assets = plan.dags.flatMap(({ guards }) =>
    guards.flatMap((guard) => {
      const deps = guard.kind === "deps-present" ? guard.deps : "dep" in guard ? [guard.dep] : [];
      return deps.map(({ asset }) => asset.name);
    }),
  );
  const parts = [
    { name: "SENSORS", values: sensors, code: SENSORS },
    { name: "DYNAMIC_PARTITIONS", values: [...new Set(partitions)], code: PARTITIONS },
    { name: "GUARDED_ASSETS", values: [...new Set(assets)], code: ASSETS },
  ].filter(({ values }) => values.length > 0);
  if (parts.length === 0) return undefined;
  return [
    "# fmt: off\nimport json\n\nimport dagster as dg\n",
    ...parts.map(({ name, values }) => `${name} = ${pyLiteral(values)}`),
    "\ninstance = dg.DagsterInstance.get()\nvariables = {}",
    ...parts.map(({ code }) => code),
    '\nwith open("variables.json", "w") as file:\n    json.dump(variables, file)',
  ].join("\n");
}

function dynamicNames(partitions: Partitions): string[] {
  if (partitions.kind === "multi") return [...partitions.dimensions.values()].flatMap(dynamicNames);
  return partitions.kind === "dynamic" ? [partitions.name] : [];
}

/** Airflow 3.0 deactivates an asset that tasks only read, and then fails those tasks. Later versions do not. */
import type { Analysis } from "../../plan/analysis";
import { assetsAwaitedBy } from "../../plan/expressions";
import type { AirflowAsset, PlannedDag } from "../../plan/types";
import { pyCall, pyString } from "../python/literals";
import type { GeneratedFile } from "../types";
import { assetsReadBy } from "./cutover";

/**
 * A DAG file that keeps those assets active by naming them in a schedule, if one of `dags` needs it.
 * It covers the whole plan, so that rewriting one DAG never takes away what another needs.
 */
export function externalAssetFiles({ plan, settings }: Analysis, dags: readonly PlannedDag[]): GeneratedFile[] {
  if (settings.airflowVersion !== "3.0" || dags.every((dag) => onlyReadBy(dag).length === 0)) return [];
  const onlyRead = new Map(plan.dags.flatMap(onlyReadBy).map((asset) => [asset.name, asset]));
  const assets = [...onlyRead.values()].map(({ name, uri }) => {
    const asset = pyCall("Asset", [], { name: pyString(name), uri: pyString(uri) });
    return `        ${asset},  # dagshift: external\n`;
  });
  const content = `"""Airflow 3.0 deactivates an asset that tasks only read. Leave this DAG paused."""

from airflow.sdk import DAG, Asset

# fmt: off
external_assets = DAG(
    "external-assets",
    schedule=[
${assets.join("")}    ],
    is_paused_upon_creation=True,
)
`;
  return [{ path: "dags/external-assets.py", content, sources: [] }];
}

/** That another DAG produces an asset does not count: it may not have been rewritten yet. */
function onlyReadBy(dag: PlannedDag): AirflowAsset[] {
  const active = [...assetsAwaitedBy(dag.schedule), ...dag.tasks.flatMap(({ outlets }) => outlets)];
  const names = new Set(active.map(({ name }) => name));
  return assetsReadBy(dag).filter(({ name }) => !names.has(name));
}

/** Airflow 3.0 deactivates an asset that tasks only read, and then fails those tasks. Later versions do not. */
import type { Analysis } from "../../plan/analysis";
import { assetsAwaitedBy } from "../../plan/expressions";
import { pyCall, pyString } from "../python/literals";
import { assetsReadBy } from "./cutover";

/** A DAG file that keeps those assets active by naming them in a schedule. Undefined where none is needed. */
export function externalAssetsText({ plan, settings }: Analysis): string | undefined {
  if (settings.airflowVersion !== "3.0") return undefined;
  const active = plan.dags.flatMap(({ schedule, tasks }) => [
    ...assetsAwaitedBy(schedule),
    ...tasks.flatMap(({ outlets }) => outlets),
  ]);
  const onlyRead = new Map(plan.dags.flatMap(assetsReadBy).map((asset) => [asset.name, asset]));
  for (const { name } of active) onlyRead.delete(name);
  if (onlyRead.size === 0) return undefined;
  const assets = [...onlyRead.values()].map(({ name, uri }) => {
    const asset = pyCall("Asset", [], { name: pyString(name), uri: pyString(uri) });
    return `        ${asset},  # dagshift: external\n`;
  });
  return `"""Airflow 3.0 deactivates an asset that tasks only read. Leave this DAG paused."""

from airflow.sdk import DAG, Asset

# fmt: off
external_assets = DAG(
    "external-assets",
    schedule=[
${assets.join("")}    ],
    is_paused_upon_creation=True,
)
`;
}

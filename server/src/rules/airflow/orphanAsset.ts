import { isMarkedExternal } from "../../airflow/comments";
import { awaitedBy, labelOf, uriLiteralOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowProject, AssetDeclaration, AssetUse, WorkspaceAsset } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { neverFires } from "../../airflow/tasks/blocked";
import { HiddenProducers } from "../../airflow/tasks/hiddenProducers";
import { producersOf } from "../../airflow/tasks/outletKeys";
import { normaliseUri } from "../../airflow/uri";
import { getOrCreate } from "../../collections";
import { pyString } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { namedAsset } from "../../plan/compare/helpers";
import { plannedOutlets } from "../../plan/compare/matching";
import type { Fix, Rule } from "../types";
import { assetSource } from "./fixes/assets";
import { fix, replacing } from "./fixes/fix";
import { Speller } from "./nearest";
import { example, MAX_RELATED } from "./shared";

export const orphanAsset: Rule = {
  name: "orphan-asset",
  side: "airflow",
  severities: ["warning"],
  summary: "A DAG waits on an asset that nothing in the workspace produces.",
  explanation: `A typo or a rename makes a new asset. Waiting on it is legal, so the DAG just never runs.

Use the URI that the producer has. If something outside the workspace posts the events, write \`# dagshift: external\` beside
the asset, or list it under \`external-assets\` in the settings. An asset with a watcher needs neither.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset("s3://lake/orders")])()


@dag(schedule=[Asset("s3://lake/order")])
def report():
    task(lambda: None, task_id="read")()


load()
report()
`,
    },
    ['lake/order"', 'lake/orders"'],
  ),
  *check(analysis) {
    const { airflow, program } = analysis;
    const hidden = new HiddenProducers(airflow, program);
    let suggest: ReturnType<typeof suggester> | undefined;
    let known: ReadonlySet<string> | undefined;
    const declaredExternal = new Map<WorkspaceAsset, boolean>();
    for (const dag of airflow.dags) {
      const orphans = awaitedBy(dag.schedule).filter(({ target, span }) => {
        const asset = airflow.assetOf(target);
        if (target.kind === "unknown" || producersOf(asset).length > 0) return false;
        const { name, uri } = namedAsset(airflow, target) ?? { name: labelOf(target), uri: labelOf(target) };
        known ??= updatedElsewhere(analysis);
        if (known.has(uri) || analysis.settings.externalAssets.includes(name)) return false;
        if (asset && getOrCreate(declaredExternal, asset, isDeclaredExternal)) return false;
        return !isMarkedExternal(span) && !hidden.mayUpdate(target);
      });
      for (const use of orphans) {
        const nearest = (suggest ??= suggester(airflow))(use);
        const wanted = namedAsset(airflow, use.target)?.uri ?? labelOf(use.target);
        const effect =
          dag.schedule.kind !== "time-or-assets" && neverFires(dag, orphans)
            ? `${dag.id} never runs`
            : `it never starts ${dag.id}`;
        yield {
          severity: "warning",
          span: use.span,
          subjects: [dag.id],
          message: `Nothing in the workspace updates ${wanted}, so ${effect}.${nearest ? ` Did you mean ${nearest.uri}?` : ""}`,
          related: producersOf(nearest && airflow.assets.get(nearest.uri))
            .slice(0, MAX_RELATED)
            .map(({ span, task }) => ({
              span,
              message: `${task.id} updates ${nearest?.uri}`,
            })),
          fixes: [
            ...(nearest ? nearestFixes(analysis, dag, use, nearest) : []),
            fix("Mark it as updated from outside the workspace", (editor) =>
              editor.at(use.span).commentOn(use.span, "# dagshift: external"),
            ),
          ],
        };
      }
    }
  },
};

function isDeclaredExternal({ declarations, places }: WorkspaceAsset): boolean {
  const isMarked = places.some(({ role, span }) => role === "declares" && isMarkedExternal(span));
  return isMarked || declarations.some(({ watched }) => watched);
}

/** The URIs of the settings' external assets, and of what Dagster updates until it is translated. */
function updatedElsewhere({ settings, dagster, plan }: Analysis): Set<string> {
  const keys = [...settings.externalAssets, ...dagster.locations.flatMap(({ assets }) => [...assets.keys()])];
  return new Set([
    ...settings.externalAssets.map((uri) => normaliseUri(uri, settings.airflowVersion)),
    ...[...keys.map((key) => plan.airflowAsset(key)), ...plan.dags.flatMap(plannedOutlets)].map(({ uri }) => uri),
  ]);
}

/** Gives the produced asset whose URI or name is spelt most like an orphan's, or else one with the same last part. */
function suggester(airflow: AirflowProject): (use: AssetUse) => AssetDeclaration | undefined {
  const lastPart = (uri: string): string => uri.split("/").findLast(Boolean) ?? "";
  const speller = new Speller<AssetDeclaration>();
  const byLastPart = new Map<string, AssetDeclaration>();
  for (const asset of airflow.assets.values()) {
    const [declaration] = asset.declarations;
    if (!declaration || producersOf(asset).length === 0) continue;
    for (const text of [asset.uri, declaration.name]) speller.add(text, declaration);
    byLastPart.set(lastPart(asset.uri), declaration);
  }
  return ({ target }) => {
    const wanted = namedAsset(airflow, target);
    if (!wanted) return undefined;
    const limit = Math.min(2, Math.ceil(lastPart(wanted.uri).length / 4));
    return (
      speller.nearest(wanted.name, 0) ?? speller.nearest(wanted.uri, limit) ?? byLastPart.get(lastPart(wanted.uri))
    );
  };
}

function nearestFixes(
  analysis: Analysis,
  { release }: AirflowDag,
  { target, span }: AssetUse,
  nearest: AssetDeclaration,
): Fix[] {
  const title = `Wait on ${nearest.uri}`;
  const literal = target.kind === "asset" && uriLiteralOf(target);
  if (
    literal &&
    (target.name === nearest.name || (target.name === target.writtenUri && nearest.name === nearest.writtenUri))
  ) {
    return [replacing(title, literal, pyString(nearest.writtenUri))];
  }
  if (!["Name", "Attribute", "Call"].includes(expressionAt(span)?.kind ?? "")) return [];
  return [
    fix(title, (editor) =>
      editor.at(span).replace(span, assetSource({ analysis, file: editor.at(span), span, release }, nearest)),
    ),
  ];
}

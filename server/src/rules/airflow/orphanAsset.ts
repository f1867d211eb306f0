import { awaitedBy, labelOf, uriLiteralOf } from "../../airflow/conditions";
import type { AirflowDag, AirflowProject, AssetDeclaration, AssetUse } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { neverFires } from "../../airflow/tasks/blocked";
import { producersOf } from "../../airflow/tasks/outletKeys";
import { pyString } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import { namedAsset } from "../../plan/compare/helpers";
import { plannedOutlets } from "../../plan/compare/matching";
import type { Fix, Rule } from "../types";
import { assetSource } from "./fixes/assets";
import { fix, replacing } from "./fixes/fix";
import { Speller } from "./nearest";
import { OtherSources } from "./otherSources";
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
    const { airflow } = analysis;
    const others = new OtherSources(analysis);
    let suggest: ReturnType<typeof suggester> | undefined;
    let known: ReadonlySet<string> | undefined;
    for (const dag of airflow.dags) {
      const orphans = awaitedBy(dag.schedule).filter((use) => {
        const { target } = use;
        if (target.kind === "unknown" || producersOf(airflow.assetOf(target)).length > 0) return false;
        known ??= updatedByDagster(analysis);
        return !known.has(namedAsset(airflow, target)?.uri ?? labelOf(target)) && !others.mayUpdate(use);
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

/** The URIs of what Dagster updates until it is translated. */
function updatedByDagster({ dagster, plan }: Analysis): Set<string> {
  const keys = dagster.locations.flatMap(({ assets }) => [...assets.keys()]);
  const assets = [...keys.map((key) => plan.airflowAsset(key)), ...plan.dags.flatMap(plannedOutlets)];
  return new Set(assets.map(({ uri }) => uri));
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

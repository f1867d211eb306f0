import { addTo } from "../../collections";
import { awaitedBy, placeOf } from "../../airflow/conditions";
import type { AirflowDag, AssetDeclaration } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { pyString } from "../../emit/python/literals";
import type { Analysis } from "../../plan/analysis";
import type { Finding, Fix, Rule } from "../types";
import type { FileEdit } from "./fixes/fileEdit";
import { fix } from "./fixes/fix";
import { dagIdsOf, example, onAirflow3 } from "./shared";

export const assetConflict: Rule = {
  name: "asset-conflict",
  side: "airflow",
  severities: ["error", "information"],
  summary: "One asset name has two URIs, or one URI has two names.",
  explanation: `Airflow 3 needs both to be unique, and keeps only one of the two assets active. Tasks with the other as an outlet or inlet
fail, and DAGs that wait on it never run. There is no import error. \`Asset(uri)\` takes the URI as its name, so it conflicts
with \`Asset(name=..., uri=uri)\`.

Use the whole key as the name, never its last part, and declare each asset once.`,
  example: example(
    {
      "dags/orders.py": `from airflow.sdk import Asset, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset(name="orders", uri="s3://lake/raw/orders")])()


@dag(schedule=[Asset.ref(uri="s3://lake/raw/orders")])
def report():
    task(lambda: None, task_id="read", outlets=[Asset(name="orders", uri="s3://lake/clean/orders")])()


load()
report()
`,
    },
    ['name="orders", uri="s3://lake/clean', 'name="lake/clean/orders", uri="s3://lake/clean'],
  ),
  *check(analysis) {
    const { airflow } = analysis;
    const [byName, byUri] = [new Map<string, Registered[]>(), new Map<string, Registered[]>()];
    // Airflow stores only the assets that a DAG mentions.
    for (const dag of airflow.dags) {
      const deployment = airflow.files.get(dag.path)?.deployment;
      for (const { target } of [
        ...dag.tasks.flatMap((task) => [...task.outlets, ...task.inlets]),
        ...awaitedBy(dag.schedule),
      ]) {
        if (target.kind !== "asset") continue;
        addTo(byName, `${deployment} ${target.name}`, { dag, declaration: target });
        addTo(byUri, `${deployment} ${target.uri}`, { dag, declaration: target });
      }
    }
    for (const group of byName.values()) yield* conflictIn(analysis, group, "uri");
    for (const group of byUri.values()) yield* conflictIn(analysis, group, "name");
  },
};

interface Registered {
  readonly dag: AirflowDag;
  readonly declaration: AssetDeclaration;
}

/** The members of a group share one of name and URI, and should share the other, `field`. */
function* conflictIn({ settings }: Analysis, group: readonly Registered[], field: "name" | "uri"): Iterable<Finding> {
  // A producer's spelling is the one to keep.
  const isProduced = ({ dag, declaration }: Registered): boolean =>
    dag.tasks.some(({ outlets }) => outlets.some(({ target }) => target === declaration));
  if (group.every(({ declaration }) => declaration[field] === group[0]?.declaration[field])) return;
  const kept = (group.find(isProduced) ?? group[0])?.declaration;
  const others = group.filter(({ declaration }) => declaration[field] !== kept?.[field]);
  const [other] = others;
  if (!kept || !other || others.some(({ dag }) => dag.doubts.length > 0)) return;
  const { declaration, dag } = other;
  const clash =
    field === "uri"
      ? `The name ${kept.name} is given to both ${kept.uri} and ${declaration.uri}.`
      : `${kept.uri} is declared under two names, ${kept.name} and ${declaration.name}.`;
  const wholeKey = (uri: string): string =>
    uri.startsWith(settings.uriPrefix) ? uri.slice(settings.uriPrefix.length) : uri.replace(/^[\w+.-]+:\/*/, "");
  const renames = new Map(
    others.map((each) => [each.declaration, field === "name" ? kept.name : wholeKey(each.declaration.uri)]),
  );
  yield {
    ...onAirflow3(
      dag,
      "error",
      `${clash} Airflow keeps one of them inactive: its tasks fail, and DAGs that wait on it never run.`,
    ),
    span: placeOf(declaration),
    subjects: dagIdsOf(group),
    related: [{ span: placeOf(kept), message: `${kept.name} at ${kept.uri}` }],
    fixes: dag.release.startsWith("3") ? renameFixes(renames) : [],
  };
}

function renameFixes(renames: ReadonlyMap<AssetDeclaration, string>): Fix[] {
  const isWritten = ([each, name]: [AssetDeclaration, string]): boolean =>
    name !== each.name && (each.origin.api === "asset" || placeOf(each) === each.origin.call);
  const calls = new Set(Array.from(renames.keys(), ({ origin }) => origin.call));
  if (![...renames].every(isWritten) || calls.size < renames.size) return [];
  return [
    fix(`Name it ${[...new Set(renames.values())].join(", ")}`, (editor) => {
      for (const [declaration, name] of renames) rename(editor.at(declaration.origin.call), declaration, name);
    }),
  ];
}

function rename(file: FileEdit, { origin, name: old }: AssetDeclaration, name: string): void {
  const call = expressionAt(origin.call);
  const [first] = call?.kind === "Call" ? call.args : [];
  const hasUri = origin.arguments.has("uri") && origin.arguments.has("name");
  if (first && hasUri) return file.replace(first, pyString(name));
  if (first) return file.replace(first, `${pyString(name)}, ${pyString(old)}`);
  file.setKeyword(origin.call, "name", pyString(name));
  if (!origin.arguments.has("uri")) file.setKeyword(origin.call, "uri", pyString(old));
  // The id of an `@asset`'s DAG is the asset's name unless it is given.
  if (origin.api === "asset" && !origin.arguments.has("dag_id")) file.setKeyword(origin.call, "dag_id", pyString(old));
}

import { basename, dirname, join } from "node:path";
import { uriLiteralOf } from "../../airflow/conditions";
import type { AssetDeclaration } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { atLeast, moduleOf } from "../../airflow/versions";
import { constantFor } from "../../emit/python/identifiers";
import { displayPath, isWithin } from "../../paths";
import type { Analysis } from "../../plan/analysis";
import { listOf } from "../../plan/words";
import { type Span, textOf } from "../../python/syntax/span";
import type { Fix, Rule } from "../types";
import type { FileEdit } from "./fixes/fileEdit";
import { airflowName, fix } from "./fixes/fix";
import { nodesAround, statementsOf } from "./fixes/nodes";
import { MAX_RELATED, usersByPath } from "./shared";

export const duplicatedAssetUri: Rule = {
  name: "duplicated-asset-uri",
  side: "airflow",
  severities: ["hint"],
  summary: "One asset URI is written out in several files.",
  explanation: `The URI is the only link between a producer and its consumers. A change to one copy breaks the link without an error.

Declare the asset in one module, and import it wherever it is used.`,
  example: {
    before: {
      "dags/load.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[ORDERS])()


load()
`,
      "dags/report.py": `from airflow.sdk import Asset, dag, task

ORDERS = Asset("s3://lake/orders")


@dag(schedule=[ORDERS])
def report():
    task(lambda: None, task_id="work")()


report()
`,
    },
  },
  *check(analysis) {
    for (const asset of analysis.airflow.assets.values()) {
      const { uri, declarations } = asset;
      if (declarations.length < 2) continue;
      const written = [...new Map(declarations.filter(uriLiteralOf).map((each) => [each.origin.call, each])).values()];
      const byPath = Map.groupBy(written, ({ origin }) => origin.call.unit.file.path);
      if (byPath.size < 2) continue;
      const fixes = sharingFixes(analysis, written);
      const files = Array.from(byPath.keys(), (path) => displayPath(analysis.root, path));
      for (const [index, [path, inFile]] of [...byPath].entries()) {
        const [own] = inFile;
        if (!own) continue;
        const others = written.slice(0, MAX_RELATED + inFile.length).filter((each) => !inFile.includes(each));
        yield {
          severity: "hint",
          span: uriLiteralOf(own) ?? own.origin.call,
          message: `${uri} is also written out in ${listOf(files.toSpliced(index, 1))}. Declare it once, and import it.`,
          subjects: usersByPath(asset).get(path) ?? [],
          related: others.slice(0, MAX_RELATED).map(({ origin }) => ({ span: origin.call, message: "Another copy" })),
          fixes,
        };
      }
    }
  },
};

const MODULE = "shared_assets";

/** Airflow puts the DAGs folder on the import path. */
function dagsFolder(root: string, path: string): string {
  for (let folder = dirname(path); isWithin(root, folder) && folder !== root; folder = dirname(folder)) {
    if (basename(folder) === "dags") return folder;
  }
  return root;
}

function sharingFixes({ root, program, airflow }: Analysis, written: readonly AssetDeclaration[]): Fix[] {
  const [first] = written;
  const folders = new Set(written.map(({ origin }) => dagsFolder(root, origin.call.unit.file.path)));
  const [folder] = folders;
  const isPlain = ({ origin, name }: AssetDeclaration): boolean =>
    origin.api !== "asset" &&
    name === first?.name &&
    [...origin.arguments.values()].every(({ span }) => expressionAt(span)?.kind === "Constant");
  if (!first || folder === undefined || folders.size > 1 || !written.every(isPlain)) return [];
  const path = join(folder, `${MODULE}.py`);
  return [
    fix(`Move it to ${displayPath(root, path)}`, (editor) => {
      const release = airflow.files.get(first.origin.call.unit.file.path)?.release ?? "3.3";
      const cls = atLeast(release, "3.0") ? "Asset" : "Dataset";
      const inside = textOf(first.origin.call).slice(textOf(first.origin.name).length);
      const existing = program.source(path);
      const last = existing && statementsOf(existing).at(-1);
      const own = written.find(({ origin }) => origin.call.unit.file.path === path);
      const wanted =
        written.map(({ origin }) => assignmentOf(origin.call)?.name).find(Boolean) ??
        constantFor(first.name.split("/").findLast(Boolean) ?? "");
      const name = (own && assignmentOf(own.origin.call)?.name) ?? (last ? editor.at(last).freshName(wanted) : wanted);
      if (last && !own)
        editor.at(last).insertAfter(last, `${name} = ${airflowName(editor.at(last), cls, release)}${inside}`);
      if (!last) editor.create(path, `from ${moduleOf(cls, release)} import ${cls}\n\n${name} = ${cls}${inside}\n`);
      for (const { origin } of written)
        if (origin.call.unit.file.path !== path) useShared(editor.at(origin.call), origin.call, name);
    }),
  ];
}

function assignmentOf(call: Span): { statement: Span; name: string } | undefined {
  const [statement, outer] = nodesAround(call);
  const [target, other] = statement?.kind === "Assign" && !outer ? statement.targets : [];
  return statement && target?.kind === "Name" && !other ? { statement, name: target.id } : undefined;
}

function useShared(file: FileEdit, call: Span, name: string): void {
  const assignment = assignmentOf(call);
  if (assignment?.name === name) file.replace(assignment.statement, `from ${MODULE} import ${name}`);
  else file.replace(call, file.from(MODULE, name));
}

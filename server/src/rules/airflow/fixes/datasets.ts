import type { AirflowFile } from "../../../airflow/model";
import { atLeast } from "../../../airflow/versions";
import type { Analysis } from "../../../plan/analysis";
import type { Alias } from "../../../python/syntax/ast";
import { aliasBinding, referencesTo } from "../../../python/syntax/scopes";
import { walk } from "../../../python/syntax/walk";
import type { Fix } from "../../types";
import { airflowName, fix } from "./fix";

/** What a file imports from Airflow unconditionally: an import under `try` or `if` is written for several versions. */
export function importsOf({ program }: Analysis, path: string): [module: string, Alias][] {
  return (program.source(path)?.statements ?? []).flatMap((statement) => {
    const module = statement.kind === "ImportFrom" && statement.level === 0 ? statement.module : null;
    if (statement.kind !== "ImportFrom" || !module || !/^airflow\b/.test(module)) return [];
    return statement.names.map((alias): [string, Alias] => [module, alias]);
  });
}

export function datasetImports(analysis: Analysis, path: string): Alias[] {
  return importsOf(analysis, path)
    .filter(
      ([module, { name }]) =>
        !module.startsWith("airflow.providers.") && /^Dataset(Alias|All|Any|OrTimeSchedule)?$/.test(name),
    )
    .map(([, alias]) => alias);
}

export function newNameOf(name: string): string {
  return name.replace("Dataset", "Asset");
}

export function renameDatasets(analysis: Analysis, { path, release }: AirflowFile): Fix {
  return fix("Use the Airflow 3 names", (editor) => {
    const statements = analysis.program.source(path)?.statements ?? [];
    for (const alias of datasetImports(analysis, path)) {
      const file = editor.at(alias);
      file.dropImport(alias);
      const name = airflowName(
        file,
        newNameOf(alias.name),
        atLeast(release, "3.0") ? release : analysis.settings.airflowVersion,
      );
      const uses = new Set<object>(referencesTo(aliasBinding(alias), statements));
      walk(statements, (node) => {
        if (uses.has(node)) file.replace(node, name);
        if (node.kind !== "Call" || !uses.has(node.func)) return;
        const keyword = node.keywords.find(({ arg }) => arg === "datasets");
        if (keyword?.argSpan) file.replace(keyword.argSpan, "assets");
        // The second parameter was `extra`, and is now `uri`.
        const [, second] = alias.name === "Dataset" ? node.args : [];
        if (second?.kind === "Dict") file.append({ ...second, to: second.from }, "extra=");
      });
    }
  });
}

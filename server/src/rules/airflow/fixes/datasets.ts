import type { AirflowFile } from "../../../airflow/model";
import { topImports } from "../../../airflow/references";
import { atLeast } from "../../../airflow/versions";
import type { Analysis } from "../../../plan/analysis";
import type { Alias } from "../../../python/syntax/ast";
import { aliasBinding, referencesTo } from "../../../python/syntax/scopes";
import { walk } from "../../../python/syntax/walk";
import type { Fix } from "../../types";
import { airflowName, fix } from "./fix";

export function datasetImports({ program }: Analysis, path: string): Alias[] {
  return topImports(program, path)
    .filter(({ module }) => !module.startsWith("airflow.providers."))
    .filter(({ name = "" }) => /^Dataset(Alias|All|Any|OrTimeSchedule)?$/.test(name))
    .map(({ alias }) => alias);
}

export function newNameOf(name: string): string {
  return name.replace("Dataset", "Asset");
}

export function renameDatasets(analysis: Analysis, { path, release }: AirflowFile): Fix {
  return fix("Use the Airflow 3 names", (editor) => {
    const statements = analysis.program.source(path)?.statements ?? [];
    const aliases = datasetImports(analysis, path);
    for (const alias of aliases) editor.at(alias).dropImport(alias);
    // A name may be imported twice.
    for (const alias of new Map(aliases.map((each) => [aliasBinding(each), each])).values()) {
      const file = editor.at(alias);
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

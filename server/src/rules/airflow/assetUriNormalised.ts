import { placeOf, uriLiteralOf } from "../../airflow/conditions";
import { pyString } from "../../emit/python/literals";
import type { Rule } from "../types";
import { fix } from "./fixes/fix";
import { dagIdsOf, example, usersByPath } from "./shared";

export const assetUriNormalised: Rule = {
  name: "asset-uri-normalised",
  side: "airflow",
  severities: ["information"],
  summary: "Airflow stores an asset under another URI than the one written.",
  explanation: `Airflow lowercases the scheme, drops trailing slashes, fragments and passwords, sorts the query, and adds a slash to a URI
that is only a host. Events posted from outside, and \`Asset.ref(uri=...)\`, must use the stored form. The asset's default name
stays as written, so two spellings of one URI conflict.

Write the stored form.`,
  example: example(
    {
      "dags/load.py": `from airflow.sdk import Asset, dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Asset("dagster://orders")])()


load()
`,
    },
    ['//orders"', '//orders/"'],
  ),
  *check({ airflow }) {
    for (const asset of airflow.assets.values()) {
      const { uri, declarations, places } = asset;
      const rewritten = declarations.filter(({ writtenUri }) => writtenUri !== uri);
      // The default name is the URI as written, so all copies have to change together.
      const literals = new Set(rewritten.flatMap((declaration) => uriLiteralOf(declaration) ?? []));
      const respell = fix(`Write ${uri}`, (editor) => {
        for (const literal of literals) editor.at(literal).replace(literal, pyString(uri));
      });
      const fixes = rewritten.every(uriLiteralOf) ? [respell] : [];
      for (const declaration of rewritten) {
        const span = uriLiteralOf(declaration) ?? placeOf(declaration);
        yield {
          severity: "information",
          span,
          subjects: usersByPath(asset).get(span.unit.file.path) ?? dagIdsOf(places),
          message: `Airflow stores this URI as ${uri}. References and events from outside must use that spelling.`,
          fixes,
        };
      }
    }
  },
};

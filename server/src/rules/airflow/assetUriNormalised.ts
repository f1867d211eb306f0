import { placeOf, uriLiteralOf } from "../../airflow/conditions";
import { pyString } from "../../emit/python/literals";
import type { Rule } from "../types";
import { fix } from "./fixes/fix";
import { dagIdsOf, example } from "./shared";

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
    for (const { uri, declarations, places } of airflow.assets.values()) {
      const rewritten = declarations.filter(({ writtenUri }) => writtenUri !== uri);
      // The default name is the URI as written, so all copies have to change together.
      const literals = new Set(rewritten.flatMap((declaration) => uriLiteralOf(declaration) ?? []));
      const respell = fix(`Write ${uri}`, (editor) => {
        for (const literal of literals) editor.at(literal).replace(literal, pyString(uri));
      });
      for (const declaration of rewritten) {
        yield {
          severity: "information",
          span: uriLiteralOf(declaration) ?? placeOf(declaration),
          subjects: dagIdsOf(places),
          message: `Airflow stores this URI as ${uri}. References and events from outside must use that spelling.`,
          fixes: rewritten.every(uriLiteralOf) ? [respell] : [],
        };
      }
    }
  },
};

import type { AirflowDag } from "../../airflow/model";
import { atLeast } from "../../airflow/versions";
import type { Rule } from "../types";
import { datasetImports, newNameOf, renameDatasets } from "./fixes/datasets";
import { dagsIn, example } from "./shared";

function usesAssets({ schedule, tasks }: AirflowDag): boolean {
  return "assets" in schedule || tasks.some(({ inlets, outlets }) => inlets.length + outlets.length > 0);
}

export const airflow2Dataset: Rule = {
  name: "airflow2-dataset",
  side: "airflow",
  severities: ["hint"],
  summary: "Code uses `Dataset` or its kin, which Airflow 3 calls `Asset`.",
  explanation: `\`airflow.datasets\` is deprecated in Airflow 3.0 and gone in 3.2. The new names are \`Asset\`, \`AssetAlias\`, \`AssetAll\`,
\`AssetAny\` and \`AssetOrTimeSchedule\`. The fix renames them all in the file; it is not offered while the project pins Airflow 2.`,
  example: example(
    {
      "dags/load.py": `from airflow import Dataset
from airflow.sdk import dag, task


@dag(schedule="@daily")
def load():
    task(lambda: None, task_id="write", outlets=[Dataset("orders")])()


load()
`,
    },
    [
      `from airflow import Dataset
`,
      "",
    ],
    ["import dag", "import Asset, dag"],
    ["[Dataset", "[Asset"],
  ),
  *check(analysis) {
    for (const file of analysis.airflow.files.values()) {
      for (const { name, nameSpan } of datasetImports(analysis, file.path)) {
        yield {
          severity: "hint",
          span: nameSpan,
          message: `In Airflow 3, ${name} is ${newNameOf(name)}.`,
          subjects: dagsIn(analysis, file.path)
            .filter(usesAssets)
            .map(({ id }) => id),
          fixes: file.pinned && !atLeast(file.release, "3.0") ? [] : [renameDatasets(analysis, file)],
        };
      }
    }
  },
};

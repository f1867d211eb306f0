import type { AirflowDag } from "../../airflow/model";
import { stalenessOf } from "../../plan/compare/staleness";
import { fingerprintsOf, originLines } from "../../plan/provenance";
import type { PlannedDag } from "../../plan/types";
import type { Program } from "../../python/program";
import { commentsOf } from "../../python/syntax/comments";
import { spanAt } from "../../python/syntax/span";
import type { Fix, Rule } from "../types";
import { replacing } from "./fixes/fix";
import { DAILY_LOAD, sourceOf } from "./shared";

export const staleTranslation: Rule = {
  name: "stale-translation",
  side: "airflow",
  severities: ["warning"],
  summary: "The Dagster source has changed since a DAG was generated from it.",
  explanation: `Until cutover both systems run, and a change made to only one of them is lost at cutover. The header of a generated file
holds a fingerprint of each definition that it was made from; the message names those that are no longer the same, and
gives the old and the new trigger, or says that a body has changed.

If you have not edited the file, convert again. Otherwise carry the change over by hand, and then take the fix, which
records the present source in the header.`,
  example: {
    before: {
      "definitions.py": DAILY_LOAD,
      "dags/load.py": `# dagshift-dag: ["load",{"orders":"00000000"}]
# dagshift-format: 1 checksum: 0
from airflow.sdk import Asset, CronPartitionTimetable, dag, task


@task(outlets=[Asset(name="orders", uri="dagster://assets/orders")])
def orders(): ...


@dag(schedule=CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1, key_format="%Y-%m-%d"))
def load():
    orders()


load()
`,
    },
  },
  *check({ airflow, comparison, program }) {
    for (const translation of comparison.translations()) {
      const stale = stalenessOf(translation, { airflow, program });
      if (!stale) continue;
      const { dag, text, names } = stale;
      const changed = translation.rows.filter(({ subject, name }) => names.includes(`${subject.kind} ${name}`));
      const related = changed.map(({ name, span }) => ({ span, message: `${name} as it is now` }));
      yield {
        severity: "warning",
        span: dag.origin.name,
        message: text,
        subjects: [dag.id],
        related: related.length > 0 ? related : sourceOf(translation),
        fixes: headerFixes(dag, translation.planned, program),
      };
    }
  },
};

function headerFixes({ origin }: AirflowDag, planned: PlannedDag, program: Program): Fix[] {
  const { file } = (origin.callers[0] ?? origin.call).unit;
  const lineFor = (prints: ReadonlyMap<string, string>): string =>
    originLines({ dags: new Map([[planned.id, prints]]), choices: new Map() }).join("");
  const opening = lineFor(new Map()).replace(/\}\]$/, "");
  const old = commentsOf(file).find(({ text }) => text.startsWith(opening));
  const title = "Record that the change has been carried over";
  return old ? [replacing(title, spanAt(file, old.start, old.end), lineFor(fingerprintsOf(planned, program)))] : [];
}

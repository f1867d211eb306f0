import type { AirflowProject } from "../airflow/model";
import { provenanceOf } from "../plan/provenance";
import type { Program } from "../python/program";

type Choice = readonly [row: string, alternative: string];

/** The alternative translations that generated files say they were written with. The plan keeps to them. */
export class RecordedChoices {
  private byPath = new Map<string, { readonly text: string; readonly choices: readonly Choice[] }>();

  read(program: Program, airflow: AirflowProject): Choice[] {
    const known = this.byPath;
    this.byPath = new Map();
    for (const path of airflow.files.keys()) {
      const text = program.source(path)?.text ?? "";
      const last = known.get(path);
      this.byPath.set(path, last?.text === text ? last : { text, choices: [...(provenanceOf(text)?.choices ?? [])] });
    }
    return [...this.byPath.values()].flatMap(({ choices }) => choices);
  }
}

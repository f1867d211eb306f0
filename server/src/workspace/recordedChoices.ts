import type { AirflowProject } from "../airflow/model";
import { provenanceOfFile } from "../plan/provenance";
import type { Program } from "../python/program";

type Choice = readonly [row: string, alternative: string];

/** The alternative translations that generated files say they were written with. The plan keeps to them. */
export function recordedChoices(program: Program, { files }: AirflowProject): Choice[] {
  const choices: Choice[] = [];
  for (const path of files.keys()) {
    const file = program.source(path);
    for (const choice of (file && provenanceOfFile(file)?.choices) ?? []) choices.push(choice);
  }
  return choices;
}

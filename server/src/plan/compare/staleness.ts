/** What a generated file's header says of its source, held against the source as it is. */
import type { AirflowDag, AirflowProject } from "../../airflow/model";
import type { Program } from "../../python/program";
import { differInBody, fingerprintsOf, placedFingerprintsOf } from "../fingerprint";
import { type Provenance, provenanceOfFile } from "../provenance";
import type { PlannedDag } from "../types";
import { listOf } from "../words";
import { scheduleOf } from "./behaviour";
import type { Sides, Staleness, Translation } from "./types";
import { scheduleText } from "./wording";

function provenanceOfDag({ origin }: AirflowDag): Provenance | undefined {
  return provenanceOfFile((origin.callers[0] ?? origin.call).unit.file);
}

export function isGenerated(dag: AirflowDag): boolean {
  return provenanceOfDag(dag) !== undefined;
}

export function stalenessOf(
  translation: Translation,
  { airflow, program }: Pick<Sides, "airflow" | "program">,
): Staleness | undefined {
  const stale = translation.dags.map((dag) => changesSince(translation.planned, dag, program)).find(Boolean);
  const effect = stale && effectOf(translation, stale.dag, airflow);
  return stale && effect ? { ...stale, text: `${stale.text} ${effect}` } : stale;
}

/** The DAG still has the old trigger, and the plan has the new one. */
function effectOf({ planned, differences }: Translation, dag: AirflowDag, project: AirflowProject): string | undefined {
  const first = differences.find((each) => each.dag === dag && each.rule);
  const [before, after] = [scheduleOf(project, dag), planned.schedule].map(scheduleText);
  const isRetimed = first?.aspect === "schedule" && before !== after;
  return isRetimed ? `Dagster now runs ${after}; this DAG runs ${before}.` : first?.text;
}

/** Fingerprints that were found equal. Both stay the same objects until their files change. */
const agreed = new WeakMap<object, object>();

function changesSince(planned: PlannedDag, dag: AirflowDag, program: Program): Staleness | undefined {
  const recorded = provenanceOfDag(dag)?.dags.get(planned.id);
  const current = recorded && fingerprintsOf(planned, program);
  if (!current || agreed.get(recorded) === current) return undefined;
  const isAsRecorded = (name: string): boolean =>
    recorded.get(name) === current.get(name) || recorded.get(name) === placedFingerprintsOf(planned, program).get(name);
  const names = [...current.keys()].filter((name) => !isAsRecorded(name));
  const rewritten = names.filter((name) => differInBody(recorded.get(name), current.get(name)));
  const changed = names.filter((name) => recorded.has(name) && !differInBody(recorded.get(name), current.get(name)));
  const added = names.filter((name) => !recorded.has(name));
  const gone = [...recorded.keys()].filter((name) => !current.has(name));
  const clause = (subjects: string[], one: string, many: string): string[] =>
    subjects.length > 0 ? [`${listOf(subjects)} ${subjects.length > 1 ? many : one}`] : [];
  const clauses = [
    ...clause(rewritten, "has another body", "have other bodies"),
    ...clause(changed, "has changed", "have changed"),
    ...clause(added, "is new", "are new"),
    ...clause(gone, "is gone", "are gone"),
  ];
  if (clauses.length > 0) return { dag, names, text: `Since ${dag.id} was generated, in Dagster ${listOf(clauses)}.` };
  agreed.set(recorded, current);
  return undefined;
}

/** What a generated file's header says of its source, held against the source as it is. */
import { perText } from "../../airflow/memo";
import type { AirflowDag } from "../../airflow/model";
import { fingerprintsOf, type Provenance, provenanceOf } from "../provenance";
import type { PlannedDag } from "../types";
import { listOf } from "../words";
import type { Staleness, Translation } from "./types";

const provenanceOfFile = perText(provenanceOf);

function provenanceOfDag({ origin }: AirflowDag): Provenance | undefined {
  return provenanceOfFile((origin.callers[0] ?? origin.call).unit.file);
}

export function isGenerated(dag: AirflowDag): boolean {
  return provenanceOfDag(dag) !== undefined;
}

export function stalenessOf({ planned, dags }: Translation): Staleness | undefined {
  return dags.map((dag) => changesSince(planned, dag)).find(Boolean);
}

/** Fingerprints that were found equal. Both stay the same objects until their files change. */
const agreed = new WeakMap<object, object>();

function changesSince(planned: PlannedDag, dag: AirflowDag): Staleness | undefined {
  const recorded = provenanceOfDag(dag)?.dags.get(planned.id);
  const current = recorded && fingerprintsOf(planned);
  if (!current || agreed.get(recorded) === current) return undefined;
  const names = [...current.keys()].filter((name) => recorded.get(name) !== current.get(name));
  const [changed, added] = [names.filter((name) => recorded.has(name)), names.filter((name) => !recorded.has(name))];
  const gone = [...recorded.keys()].filter((name) => !current.has(name));
  const clause = (subjects: string[], one: string, many: string): string[] =>
    subjects.length > 0 ? [`${listOf(subjects)} ${subjects.length > 1 ? many : one}`] : [];
  const clauses = [
    ...clause(changed, "has changed", "have changed"),
    ...clause(added, "is new", "are new"),
    ...clause(gone, "is gone", "are gone"),
  ];
  if (clauses.length > 0) return { dag, names, text: `Since ${dag.id} was generated, in Dagster ${listOf(clauses)}.` };
  agreed.set(recorded, current);
  return undefined;
}

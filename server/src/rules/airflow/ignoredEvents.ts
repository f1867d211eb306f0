import { labelOf } from "../../airflow/conditions";
import type { AirflowDag, AssetUse } from "../../airflow/model";
import { blockedBy, neverFires } from "../../airflow/tasks/blocked";
import { producersOf } from "../../airflow/tasks/outletKeys";
import type { Analysis } from "../../plan/analysis";
import { listOf } from "../../plan/words";
import type { Finding } from "../types";
import type { OtherSources } from "./otherSources";
import { MAX_RELATED } from "./shared";

interface IgnoredEvents {
  readonly uses: readonly AssetUse[];
  readonly names: string;
  /** Nothing else can start the DAG. */
  readonly isDead: boolean;
  readonly finding: Omit<Finding, "message">;
}

/** The assets whose events are of the wrong kind, keyed or unkeyed, for a DAG's schedule. */
export function ignoredEvents(
  { airflow, comparison }: Analysis,
  dag: AirflowDag,
  others: OtherSources,
): IgnoredEvents | undefined {
  const uses = blockedBy(dag, ({ target }) => comparison.keyingOf(airflow.assetOf(target)));
  const [first] = uses;
  if (!first) return undefined;
  const producers = uses.map(({ target }) => producersOf(airflow.assetOf(target)));
  const isDead =
    dag.schedule.kind !== "time-or-assets" &&
    neverFires(
      dag,
      uses.filter((use) => !others.mayUpdate(use)),
    );
  // A producer that is only planned may yet be written otherwise.
  const isCertain = producers.every((each) => each.length > 0);
  const related = producers
    .flatMap((each) => each.slice(0, MAX_RELATED))
    .map((place) => ({ span: place.dag.scheduleSpan, message: `The producer, ${place.dag.id}` }));
  return {
    uses,
    isDead,
    names: listOf(uses.map(({ target }) => labelOf(target))),
    finding: { severity: isDead && isCertain ? "error" : "warning", span: first.span, subjects: [dag.id], related },
  };
}

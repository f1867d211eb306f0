import type { Asset, Check, Job, Origin, Schedule, Sensor } from "../dagster/model";
import type { Span } from "../python/syntax/span";
import { Unknown } from "../python/values";
import type { PlannedDag, Row, RowSubject } from "./types";

export function definitionOf(subject: RowSubject): Asset | Check | Job | Schedule | Sensor {
  switch (subject.kind) {
    case "schedule":
      return subject.schedule;
    case "sensor":
      return subject.sensor;
    case "check":
      return subject.check;
    case "job":
      return subject.job;
    default:
      return subject.asset;
  }
}

/** The DAG that does a row's work, then those that it needs. */
export function plannedDagsOf({ dag, companions }: Row): readonly PlannedDag[] {
  return dag ? [dag, ...companions] : companions;
}

/** The first of these arguments that was passed, or else the definition's name. */
export function argumentSpan(origin: Origin, ...names: string[]): Span {
  for (const name of names) {
    const argument = origin.arguments.get(name);
    if (argument) return argument.span;
  }
  return origin.name;
}

/** Dagster makes such a job up for a trigger's `target`. */
export function isAnonymous(job: Job): boolean {
  return job.name.startsWith("__");
}

export function jobOf({ job }: Schedule): Job | undefined {
  return job instanceof Unknown ? undefined : job;
}

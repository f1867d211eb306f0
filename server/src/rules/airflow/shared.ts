/** What several rules on Airflow code have in common. */
import type { AirflowDag, AirflowProject, AirflowTask, AssetPlace, WorkspaceAsset } from "../../airflow/model";
import { helperOf, stepOf } from "../../airflow/read/generated";
import { entryPoints } from "../../airflow/tasks/code";
import { atLeast } from "../../airflow/versions";
import { indexBy, perObject } from "../../collections";
import type { Analysis } from "../../plan/analysis";
import type { Difference, DifferenceRule, Translation } from "../../plan/compare/types";
import { locate, type Span } from "../../python/syntax/span";
import type { Severity } from "../../settings/settings";
import type { Example, Finding, Fix, Related, Rule } from "../types";
import { plannedFixes } from "./fixes/planned";

export function* tasksIn({ airflow }: Analysis): Iterable<[AirflowDag, AirflowTask]> {
  for (const dag of airflow.dags) for (const task of dag.tasks) yield [dag, task];
}

/** Tasks that one loop or factory makes for a DAG share one finding. */
export function oncePerPlace(check: Rule["check"]): Rule["check"] {
  return function* (analysis) {
    const seen = new Set<string>();
    for (const finding of check(analysis)) {
      const { path, start } = locate(finding.span);
      const place = JSON.stringify([path, start, finding.severity, finding.subjects]);
      if (!seen.has(place)) yield finding;
      seen.add(place);
    }
  };
}

export function dagIdsOf(places: readonly Pick<AssetPlace, "dag">[]): string[] {
  return [...new Set(places.flatMap(({ dag }) => dag?.id ?? []))];
}

const dagsByPath = perObject(({ dags }: AirflowProject) => Map.groupBy(dags, ({ path }) => path));

/** The DAGs that importing a file makes. */
export function dagsIn({ airflow }: Analysis, path: string): readonly AirflowDag[] {
  return dagsByPath(airflow).get(path) ?? [];
}

const dagsByCode = perObject(({ dags }: AirflowProject) =>
  indexBy(dags, ({ path, origin, tasks }) => {
    const spans = [origin.call, ...origin.callers, ...tasks.flatMap(entryPoints).map(({ node }) => node)];
    return new Set([path, ...spans.map(({ unit }) => unit.file.path)]);
  }),
);

/** Those, and the DAGs whose factory or tasks are in the file. */
export function dagsMadeWith({ airflow }: Analysis, path: string): readonly AirflowDag[] {
  return dagsByCode(airflow).get(path) ?? [];
}

/** The ids of the DAGs that use an asset, by the path of their file. */
export const usersByPath = perObject(
  ({ places }: WorkspaceAsset) =>
    new Map(
      Array.from(
        Map.groupBy(places, ({ dag }) => dag?.path),
        ([path, inFile]) => [path, dagIdsOf(inFile)],
      ),
    ),
);

/** A finding links to no more places than this. A thousand DAGs may each have one about the same thousand. */
export const MAX_RELATED = 20;

/** What breaks only after an upgrade to Airflow 3 is information, and its message says so. */
export function onAirflow3(
  { release }: AirflowDag,
  severity: Severity,
  message: string,
): Pick<Finding, "severity" | "message"> {
  return atLeast(release, "3.0")
    ? { severity, message }
    : { severity: "information", message: `After an upgrade to Airflow 3: ${message}` };
}

export function sourceOf({ rows, planned }: Translation): Related[] {
  const row = rows.find(({ dag, subject }) => dag?.id === planned.id && subject.kind !== "asset") ?? rows[0];
  return row ? [{ span: row.span, message: `${row.name} in Dagster: ${row.source}` }] : [];
}

/** The differences that a rule reports: for each DAG, the first of each aspect. */
export function* differenceFindings(
  analysis: Analysis,
  rule: DifferenceRule,
  fixesFor = (difference: Difference, { planned }: Translation): Fix[] => plannedFixes(analysis, planned, difference),
): Iterable<Finding> {
  const reported = new Map<AirflowDag, Set<string>>();
  for (const translation of analysis.comparison.translations()) {
    for (const difference of translation.differences) {
      const { dag, aspect, span, text } = difference;
      const aspects = reported.get(dag) ?? new Set();
      if (difference.rule !== rule || aspects.has(aspect)) continue;
      reported.set(dag, aspects.add(aspect));
      const related = sourceOf(translation);
      yield {
        severity: "warning",
        span,
        message: text,
        subjects: [dag.id],
        rows: translation.rows,
        related,
        fixes: fixesFor(difference, translation),
      };
    }
  }
}

/** Whether a DAG is timed as the Dagster code that it stands for, so that advice to time it otherwise would be wrong. */
export function followsDagster({ comparison }: Analysis, dag: AirflowDag): boolean {
  return comparison.rowsOf(dag).length > 0;
}

/** A task that `convert` made: its outlets are where Dagster had them, and its body does what it did there. */
export function isTranslatedStep(task: AirflowTask): boolean {
  return (
    stepOf(task) !== undefined || /^(relays|observers|key_tasks|run_requests)\./.test(helperOf(task.fn)?.helper ?? "")
  );
}

export function outletsSpan({ arguments: passed, origin }: AirflowTask): Span {
  return passed.get("outlets")?.span ?? origin.name;
}

/** The runs of a DAG that have no logical date, as the subject of a sentence. */
export function undatedRuns({ id, schedule }: AirflowDag): string {
  return `the runs of ${id} that ${"assets" in schedule ? "assets start" : "its partition timetable starts"}`;
}

/** The Dagster source in the examples of the rules that hold a DAG against one. */
export const DAILY_LOAD = `import dagster as dg

daily = dg.DailyPartitionsDefinition(start_date="2024-01-01")


@dg.asset(partitions_def=daily)
def orders(): ...


schedule = dg.build_schedule_from_partitioned_job(dg.define_asset_job("load", [orders]))
defs = dg.Definitions(assets=[orders], schedules=[schedule])
`;

/** An example whose cure is some replacements, each made in whichever files have the text. */
export function example(before: Record<string, string>, ...changes: [from: string, to: string][]): Example {
  const cure = (text: string): string => changes.reduce((result, [from, to]) => result.replace(from, () => to), text);
  return {
    before,
    get after() {
      return Object.fromEntries(Object.entries(before).map(([name, text]) => [name, cure(text)]));
    },
  };
}

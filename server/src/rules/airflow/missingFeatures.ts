/** The arguments and methods that a DAG uses and its release lacks. */
import { awaitedBy, clockOf, mapperFor, readerOf } from "../../airflow/conditions";
import type { AirflowDag } from "../../airflow/model";
import { expressionAt } from "../../airflow/origin";
import { runsOnAnyRelease } from "../../airflow/references";
import { codeOf, entryPoints } from "../../airflow/tasks/code";
import { type Feature, featureSince, hasFeature } from "../../airflow/versions";
import { type Span, textOf } from "../../python/syntax/span";
import type { Finding } from "../types";

type Use = readonly [Feature, what: string, Span | undefined];

/** Each feature, the attributes that are part of it, and what they are attributes of. */
const ATTRIBUTES: readonly (readonly [Feature, attribute: RegExp, owner: RegExp])[] = [
  ["add-partitions", /^add_partitions$/, /./],
  ["event-filters", /^(after|before|ascending|limit)$/, /\binlet_events(["']\])?\[[^\]]*\]$/],
  ["partition-keys", /^partition_key$/, /\bdag_run(["']\])?$/],
];

function scheduleUses({ schedule, scheduleSpan }: AirflowDag): Use[] {
  const isExpression = "assets" in schedule && expressionAt(scheduleSpan)?.kind === "BinOp";
  const mappers =
    schedule.kind === "keyed-assets" ? awaitedBy(schedule).map(({ target }) => mapperFor(schedule, target)) : [];
  const zones = new Set(mappers.map((mapper) => readerOf(mapper)?.origin.arguments.get("timezone")?.span));
  return [
    ["run-immediately", "run_immediately", clockOf(schedule)?.origin?.arguments.get("run_immediately")?.span],
    ["asset-expressions", "| or & between datasets", isExpression ? scheduleSpan : undefined],
    ...Array.from(zones, (span): Use => ["local-keys", "timezone on a mapper", span]),
  ];
}

function taskUses({ release, tasks }: AirflowDag): Use[] {
  return ATTRIBUTES.filter(([feature]) => !hasFeature(release, feature)).flatMap(([feature, attribute, owner]) =>
    [...new Set(tasks.flatMap(entryPoints))].map(codeOf).flatMap((code): Use[] => {
      const use = code.nodes
        .filter((node) => node.kind === "Attribute")
        .find((node) => attribute.test(node.attr) && owner.test(textOf(node.value)) && runsOnAnyRelease(code, node));
      return use ? [[feature, use.attr, use]] : [];
    }),
  );
}

export function* missingFeatures(dag: AirflowDag): Iterable<Finding> {
  const { id, release } = dag;
  for (const [feature, what, span] of [...scheduleUses(dag), ...taskUses(dag)]) {
    if (!span || hasFeature(release, feature)) continue;
    const message = `Airflow ${release} has no ${what}, which came with ${featureSince(feature)}.`;
    yield { severity: "error", span, subjects: [id], message };
  }
}

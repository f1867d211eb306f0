import { concatenated } from "../../collections";
import type { LocationPlan, Row, RowSubject } from "../../plan/types";
import { listOf } from "../../plan/words";
import { exampleOf } from "../examples";
import type { Finding, Rule } from "../types";
import { eachLocation } from "./rows";

export const overlappingJobs: Rule = {
  name: "overlapping-jobs",
  side: "dagster",
  severities: ["warning"],
  summary: "Two triggers that select the same asset.",
  explanation: `
Each trigger becomes a DAG, and the asset's task function is used in both. Nothing keeps the two from running it at the
same time, and each of them emits its event, so a consumer runs after either.

That is what Dagster does too, unless the instance has a pool or a tag limit, which cannot be seen in the code. Giving
the asset to only one of the DAGs would change how often it runs. If two runs must not overlap, put the task in an
Airflow pool with one slot.`,
  example: exampleOf(`
    @dg.asset
    def rates(): ...

    hourly = dg.ScheduleDefinition(job=dg.define_asset_job("fx", selection=[rates]), cron_schedule="0 * * * *")
    nightly = dg.ScheduleDefinition(job=dg.define_asset_job("everything"), cron_schedule="0 3 * * *")`),
  check: eachLocation(overlapsIn),
};

/** One finding for all the assets that the same triggers share. */
function overlapsIn({ batches }: LocationPlan): Finding[] {
  const rowsOf = (kind: RowSubject["kind"]): Row[] => concatenated(batches.get(kind) ?? []);
  const shared = rowsOf("asset").filter(({ facts }) => facts.triggers.length > 1);
  if (shared.length === 0) return [];
  const triggerRows = [...rowsOf("schedule"), ...rowsOf("sensor"), ...rowsOf("condition")];
  const byKey = new Map(triggerRows.map((row) => [row.choiceKey, row]));
  const groups = Map.groupBy(shared, ({ facts }) =>
    facts.triggers.map(({ kind, name }) => (kind === "condition" ? kind : `${kind}:${name}`)).join("\n"),
  );
  return [...groups.values()].flatMap((assets) => {
    const triggers = assets[0]?.facts.triggers.flatMap(({ kind, name }) => byKey.get(`${kind}:${name}`) ?? []) ?? [];
    const named = triggers.filter(({ subject }) => subject.kind !== "condition");
    const last = named.at(-1);
    if (!last) return [];
    const keys = assets.map(({ name }) => name);
    const names = named.map(({ name }) => name);
    const who = listOf(named.length < triggers.length ? [...names, "an automation condition"] : names);
    return {
      severity: "warning",
      span: last.span,
      message: `${who} each run ${listOf(keys)}. Each needs the same task in its DAG, where the runs can overlap and each emits an event.`,
      subjects: [...names, ...keys],
      related: triggers
        .filter((row) => row !== last)
        .map(({ span, name }) => ({ span, message: `Also selected by ${name}` })),
      rows: assets,
    } as const;
  });
}

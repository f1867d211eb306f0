import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assetsAwaitedBy } from "../../../server/src/plan/expressions";
import type { AssetExpression, Plan, PlannedDag } from "../../../server/src/plan/types";
import { AIRFLOW_VERSIONS } from "../../../server/src/settings/settings";
import { analyse } from "../../support/analyse";
import { planOf, PRELUDE, rowOf, triggerOf } from "./support";

const anAsset = fc.record({
  partitions: fc.constantFrom("None", "None", "daily", "daily", "hourly", "regions", "by_region"),
  trigger: fc.constantFrom("eager", "eager", "eager", "on_cron", "schedule", "keyless", "shared", "sensor", "none"),
  deps: fc.uniqueArray(fc.nat(6), { maxLength: 3 }),
  location: fc.constantFrom("one", "two"),
});

function filesOf(assets) {
  const lines = { one: [], two: [] };
  assets.forEach(({ partitions, trigger, deps, location }, index) => {
    const [name, out] = [`"a${index}"`, lines[location]];
    const isTime = ["daily", "hourly", "by_region"].includes(partitions);
    const condition = { eager: "AC.eager()", on_cron: 'AC.on_cron("@daily")' }[trigger] ?? "None";
    const keys = JSON.stringify(deps.filter((dep) => dep < index).map((dep) => `a${dep}`));
    out.push(`assets.append(make(${name}, ${keys}, partitions_def=${partitions}, automation_condition=${condition}))`);
    if (trigger === "schedule" || trigger === "keyless") {
      out.push(`schedules.append(${isTime && trigger === "schedule" ? "filling" : "nightly"}("job${index}", ${name}))`);
    } else if (trigger === "shared" && partitions === "None") {
      out.push(
        `assets.append(make("b${index}", partitions_def=daily))`,
        `schedules.append(filling("job${index}", ${name}, "b${index}"))`,
      );
    } else if (trigger === "sensor") {
      out.push(
        `sensors.append(dg.sensor(name="s${index}", job=dg.define_asset_job("job${index}", [${name}]))(lambda: dg.RunRequest(partition_key=input())))`,
      );
    }
  });
  const file = (own: string[]) =>
    `${PRELUDE}by_region = dg.MultiPartitionsDefinition({"date": daily, "region": regions})\nassets, schedules, sensors = [], [], []\n` +
    `${own.join("\n")}\ndefs = dg.Definitions(assets=assets, schedules=schedules, sensors=sensors)\n`;
  return {
    "one.py": file(lines.one),
    "two.py": file(lines.two),
    "workspace.yaml": "load_from:\n  - python_file: one.py\n  - python_file: two.py\n",
  };
}

/** Airflow's own rules, apart from the planner's account of them. An event is `name` or `name keyed`. */
function eventsOf({ schedule, keys, tasks }: PlannedDag, version: string) {
  const runHasKey =
    schedule.kind === "keyed-assets" ||
    (schedule.kind === "time" && ["cron-partition", "generated"].includes(schedule.timetable.kind));
  return tasks.flatMap(({ outlets, work }) =>
    outlets.map(({ name }) => {
      const isPartitioned =
        work.kind === "signal" || (work.kind === "computation" && work.assets.some((asset) => asset.partitions));
      return runHasKey || (version >= "3.3" && keys.kind !== "none" && isPartitioned) ? `${name} keyed` : name;
    }),
  );
}

function fires({ schedule }: PlannedDag, events: Set<string>) {
  const holds = (expression: AssetExpression) =>
    expression.kind === "asset"
      ? events.has(expression.asset.name + (schedule.kind === "keyed-assets" ? " keyed" : ""))
      : expression.operands[expression.kind === "any" ? "some" : "every"](holds);
  return "assets" in schedule && holds(schedule.assets);
}

/** The DAGs that come to run after this one event, through relays. */
function startedBy(event: string, plan: Plan, version: string) {
  const events = new Set([event]);
  const started = new Set<PlannedDag>();
  for (let size = -1; size !== started.size + events.size;) {
    size = started.size + events.size;
    for (const dag of plan.dags) if (fires(dag, events)) started.add(dag);
    for (const relay of [...started].filter(({ role }) => role === "relay")) {
      eventsOf(relay, version).forEach((each) => events.add(each));
      for (const { work } of relay.tasks)
        if (work.kind === "start-dag") started.add(plan.dags.find(({ id }) => id === work.dagId));
    }
  }
  return started;
}

describe("any plan", () => {
  it("has no consumer that waits for ever, and none that misses an upstream without saying so", async () => {
    let reached = 0;
    const property = fc.property(
      fc.array(anAsset, { minLength: 3, maxLength: 7 }),
      fc.constantFrom(...AIRFLOW_VERSIONS, "3.3", "3.3"),
      async (assets, airflowVersion) => {
        const { plan } = await analyse(filesOf(assets), { settings: { airflowVersion } });
        const emitted = new Set(plan.dags.flatMap((dag) => eventsOf(dag, airflowVersion)));
        assert.equal(new Set(plan.dags.map(({ id }) => id)).size, plan.dags.length);
        for (const dag of plan.dags) {
          assert.notEqual(dag.schedule.kind, "unfinished", dag.id);
          for (const { name } of assetsAwaitedBy(dag.schedule)) {
            assert.ok(
              emitted.has(dag.schedule.kind === "keyed-assets" ? `${name} keyed` : name),
              `${dag.id} waits for ever on ${name}`,
            );
          }
        }
        for (const row of plan.rows.filter(({ subject }) => subject.kind === "condition")) {
          for (const key of row.facts.automation.branches.flatMap(({ follows }) => follows)) {
            for (const event of [key, `${key} keyed`].filter((each) => emitted.has(each))) {
              const isStated = row.deltas.some(({ rule }) => rule === "needs-newer-airflow");
              assert.ok(
                startedBy(event, plan, airflowVersion).has(row.dag) || isStated,
                `${row.name} misses "${event}"`,
              );
              reached++;
            }
          }
        }
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 200 });
    assert.ok(reached > 100);
  });

  it("does not depend on the order, nesting or labels of a condition's operators", async () => {
    const operators = [
      'AC.cron_tick_passed("0 6 * * *")',
      'AC.on_cron("0 9 * * *")',
      "AC.eager()",
      "AC.any_deps_updated()",
      "AC.missing()",
      "~AC.in_progress()",
      "~AC.any_deps_missing()",
      "AC.in_latest_time_window()",
      "AC.code_version_changed()",
      'AC.all_deps_updated_since_cron("0 6 * * *")',
    ];
    const clauses = fc.array(fc.subarray(operators, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const property = fc.property(clauses, fc.constantFrom("None", "daily"), async (terms, partitions) => {
      const plain = terms.map((term) => `(${term.join(" & ")})`).join(" | ");
      const nested = (parts: string[], sign: string) =>
        parts.reduce((rest, part) => `(${part} ${sign} ${rest}).with_label("x")`);
      const turned = nested(
        terms.map((term) => nested(term, "&")),
        "|",
      );
      const [first, second] = await Promise.all(
        [plain, turned].map(async (condition) => {
          const code = `u, p = make("u"), make("p", partitions_def=daily)\nc = make("c", ["u", "p"], partitions_def=${partitions}, automation_condition=${condition})`;
          const row = rowOf(await planOf(code), "condition:c");
          return [
            [row.dag, ...row.companions].map((dag) => [dag.id, triggerOf(dag), dag.maxActiveRuns]),
            row.class,
            row.deltas,
          ];
        }),
      );
      assert.deepEqual(second, first);
    });
    await fc.assert(property, { seed: 5, numRuns: 60 });
  });
});

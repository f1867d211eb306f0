import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { simulate } from "../../server/src/simulate/simulate";
import { DAY, HOUR, MINUTE, floorTo, strftime } from "../../server/src/zones";
import { analyse } from "../support/analyse";
import { dagshift } from "../support/dagshift";
import { writeProject } from "../support/project";
import { LiveAirflow } from "./support/airflow";

const definitions = (cron: string, start: string) => `
import dagster as dg

C = dg.AutomationCondition
daily = dg.DailyPartitionsDefinition(start_date="${start}")
sources = [dg.AssetSpec("u"), dg.AssetSpec("v"), dg.AssetSpec("p", partitions_def=daily), dg.AssetSpec("q", partitions_def=daily)]

@dg.asset(deps=["u", "v"], automation_condition=C.eager())
def either() -> None: ...

@dg.asset(deps=["u", "v"], automation_condition=C.on_cron("${cron}"))
def guarded() -> None: ...

@dg.asset(deps=["p", "q"], partitions_def=daily, automation_condition=C.eager())
def keyed() -> None: ...

@dg.asset(deps=[keyed], automation_condition=C.eager())
def relayed() -> None: ...
${Object.keys(HAND_WRITTEN)
  .map((name) => `\n@dg.asset(deps=["u", "v", "p", "q"], automation_condition=C.eager())\ndef ${name}() -> None: ...\n`)
  .join("")}
defs = dg.Definitions(assets=[*sources, ${TRIGGERS}])
`;

const GENERATED = ["either", "guarded", "keyed", "relayed"];
/** DAG arguments, written over the generated DAGs to try what the translation never asks of the scheduler. */
const HAND_WRITTEN = {
  both: "schedule=[u, v]",
  deaf: "schedule=p | v",
  pairs: "schedule=PartitionedAssetTimetable(assets=p & q)",
  mixed: "schedule=PartitionedAssetTimetable(assets=p & u)",
  months:
    'schedule=PartitionedAssetTimetable(assets=p, default_partition_mapper=StartOfMonthMapper(input_format="%Y-%m-%d"))',
  busy: "schedule=u | v, max_active_runs=1",
};
const TRIGGERS = [...GENERATED, ...Object.keys(HAND_WRITTEN)];
/** These start when a guard next looks, or when a slot is freed, and so in no particular step. */
const DEFERRED = ["guarded", "busy"];

const handWritten = (name: string, release: string) => `
import os, time
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, PartitionedAssetTimetable, StartOfMonthMapper, task

u, v, p, q, own = (Asset(name=key, uri=f"dagster://assets/{key}") for key in ["u", "v", "p", "q", "${name}"])

@task(task_id="${name}", outlets=[own])
def hold():
    while not os.path.exists(${JSON.stringify(release)}):
        time.sleep(0.5)

with DAG("${name}", ${HAND_WRITTEN[name]}):
    ${name === "busy" ? "hold()" : `EmptyOperator(task_id="${name}", outlets=[own])`}
`;

describe("the simulated Airflow lanes", () => {
  let airflow: LiveAirflow;
  after(() => airflow?.stop());

  it("start the runs that a real scheduler starts, event by event", async () => {
    // The newest key must stay the same throughout.
    const untilMidnight = DAY - (Date.now() % DAY);
    if (untilMidnight < 4 * MINUTE) await sleep(untilMidnight);
    const now = Date.now();
    const day = (back: number) => strftime("%Y-%m-%d", now - back * DAY);
    const steps: [asset: string, key?: string][][] = [
      [["u"], ["p", day(1)]],
      [["u"], ["p", day(2)]],
      [["v"], ["q", day(1)]],
      [["q", day(2)]],
    ];

    // Early enough that the simulated steps, which are further apart than the real ones, fall on the same day.
    const tick = Math.max(floorTo(now, DAY), floorTo(now, MINUTE) - HOUR);
    const root = writeProject({ "definitions.py": definitions(strftime("%M %H * * *", tick), day(5)) });
    const out = join(root, "airflow_project");
    const converted = dagshift(["convert", root, "--out", out]);
    assert.notEqual(converted.status, 2, converted.stderr);
    const dagFile = (name: string) => join(out, "dags", `${name}.py`);
    const release = join(root, "release");
    for (const name of Object.keys(HAND_WRITTEN)) writeFileSync(dagFile(name), handWritten(name, release));
    // Its tick has passed. Unpausing is to start that run, so that the test need not wait for another.
    writeFileSync(
      dagFile("guarded"),
      readFileSync(dagFile("guarded"), "utf8").replace(/run_immediately=[\w.]+\(0\)/, "run_immediately=True"),
    );

    const analysis = await analyse(root, { now });
    const stepTime = (step: number) => tick + MINUTE + step * 5 * MINUTE;
    const { triggers } = simulate(analysis, {
      from: tick,
      to: tick + 3 * HOUR,
      runMinutes: 1,
      disturbances: [{ asset: "busy", kind: "late", minutes: 60 }],
      history: steps.flatMap((events, step) =>
        events.map(([asset, key]) => ({ at: stepTime(step), asset, partition: key ?? null })),
      ),
    });
    const simulated = (lane: string, names: string[], until = Infinity) =>
      names.map((name) => {
        const runs = triggers.find((trigger) => trigger.name === name).lanes[lane];
        return [name, runs.filter(({ at, mark }) => at < until && mark !== "missing").map(({ key }) => key)];
      });

    const dagIds = analysis.airflow.dags.map(({ id }) => id);
    airflow = await LiveAirflow.start(out, { dagIds });
    const worked = (names: string[]) =>
      Promise.all(
        names.map(async (name) => [
          name,
          (await airflow.runs(name)).filter(({ tasks }) => tasks[name] === "success").map(({ key }) => key),
        ]),
      );
    /** Waits until these DAGs have had nothing to do for longer than the scheduler takes to react. */
    const settle = async (ids: string[]) => {
      let [last, since] = ["", Date.now()];
      await airflow.until("the DAGs to fall idle", async () => {
        const runs = (await Promise.all(ids.map((id) => airflow.runs(id)))).flat();
        const state = runs.some(({ end }) => !end) ? String(Date.now()) : String(runs.length);
        if (state !== last) [last, since] = [state, Date.now()];
        return Date.now() - since > 4000;
      });
    };
    await airflow.unpause(...dagIds);

    const prompt = TRIGGERS.filter((name) => !DEFERRED.includes(name));
    for (const [step, events] of steps.entries()) {
      for (const [asset, key] of events) await airflow.emit(asset, { key });
      await settle(dagIds.filter((id) => !DEFERRED.includes(id)));
      assert.deepEqual(simulated("workspace", prompt, stepTime(step + 1)), await worked(prompt), `after step ${step}`);
    }
    writeFileSync(release, "");
    await settle(dagIds);

    assert.deepEqual(simulated("workspace", TRIGGERS), await worked(TRIGGERS));
    assert.deepEqual(simulated("airflow", GENERATED), await worked(GENERATED));
    assert.deepEqual(
      (await worked(TRIGGERS)).map(([name, keys]) => `${name} ${keys.length}`),
      ["either 3", "guarded 1", "keyed 1", "relayed 1", "both 1", "deaf 1", "pairs 2", "mixed 0", "months 2", "busy 2"],
    );
  });
});

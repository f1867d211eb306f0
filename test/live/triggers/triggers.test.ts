import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, MINUTE, formatInZone } from "../../../server/src/zones";
import { convert } from "../../engines/triggers/convert";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { LiveAirflow } from "../support/airflow";
import { Services, freePort } from "../support/processes";
import { AGES, CHOICES, DAY_ZONE, SCENARIOS, daysAgo, type Scenario } from "./scenarios";

const here = (name: string) => join(import.meta.dirname, name);
const NAIVE =
  "either total mixed chain_2 chain_3 chain_4 joined rolled_up whole_day two_days fanned_out balance once after_both freshness marker"
    .split(" ")
    .map((name) => `naive_${name}`);

describe("same triggers: generated DAGs on a real scheduler", () => {
  const [notes, uploads] = [writeProject(), writeProject()];
  const redis = new Services(writeProject());
  let airflow: LiveAirflow;
  let converted, dagster, redisPort;

  // The cases wait on clocks, so all of them start together, and each `it` only reports on one.
  const cases: (() => void)[] = [];
  function concurrently(title: string, body: () => Promise<void>) {
    let outcome: Promise<void>;
    cases.push(() => void (outcome = body()).catch(() => {}));
    it(title, () => outcome);
  }

  before(async () => {
    const env = { DAY_ZONE, NOTES: notes, UPLOADS: uploads };
    dagster = askEngine(
      "dagster",
      here("dagster_answers.py"),
      { file: here("definitions.py"), scenarios: SCENARIOS, ages: AGES },
      { env },
    );
    converted = await convert(
      { "definitions.py": readFileSync(here("definitions.py")) },
      {
        now: Date.now(),
        settings: {
          env: new Map([["DAY_ZONE", DAY_ZONE]]),
          choices: CHOICES,
        },
      },
    );
    assert.deepEqual(
      converted.generated.unfinished.map(({ reason }) => reason),
      [],
    );
    copyFileSync(here("naive.py"), join(converted.folder, "dags/naive.py"));

    redisPort = String(await freePort());
    redis.start("redis", "redis-server", ["--bind", "127.0.0.1", "--port", redisPort, "--save", ""]);
    const dagIds = converted.analysis.plan.dags.map(({ id }) => id);
    airflow = await LiveAirflow.start(converted.folder, {
      dagIds: [...dagIds, ...NAIVE],
      triggerer: true,
      env: {
        ...env,
        AIRFLOW_CONN_REDIS_DEFAULT: `redis://127.0.0.1:${redisPort}`,
        AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "False",
      },
    });
    const paused = await airflow.paused();
    assert.deepEqual(
      dagIds.filter((id) => !paused[id]),
      [],
    );
    for (const start of cases) start();
  });

  after(() => {
    airflow?.stop();
    redis.stop();
  });

  const dagOf = (kind: string, name: string): string => converted.rowOf(kind, name).dag.id;
  const dagsOf = (kind: string, name: string): string[] => [
    dagOf(kind, name),
    ...converted.rowOf(kind, name).companions.map(({ id }) => id),
  ];
  const noted = (name: string) => (existsSync(join(notes, name)) ? readFileSync(join(notes, name), "utf8") : undefined);
  const runsOf = async (dagIds: string[]) => (await Promise.all(dagIds.map((id) => airflow.runs(id)))).flat();
  const keysOf = async (asset: string) => (await airflow.events(asset)).map(({ key }) => key);

  function emit(update: string) {
    const [asset, key] = update.split(" ");
    return airflow.emit(asset, { key, extra: { byTest: true } });
  }

  /** What DAGs have updated so far, in the scenarios' spelling. */
  async function updatesOf(targets: string[], prefix = "") {
    const events = await Promise.all(targets.map((target) => airflow.events(prefix + target)));
    return targets.map((target, index) =>
      events[index].filter(({ extra }) => !extra.byTest).map(({ key }) => (key ? `${target} ${key}` : target)),
    );
  }

  /** Waits until the scheduler has seen every event, and these DAGs have ended or are held by a guard. */
  async function settle(dagIds: string[]) {
    const isAtRest = ({ end, tasks }) => end || Object.values(tasks).includes("up_for_reschedule");
    for (let before = -1; ;) {
      const marker = randomUUID();
      await airflow.emit("marker", { key: marker });
      await airflow.until("the marker", async () =>
        (await airflow.runs("naive_marker")).some(({ key, end }) => key === marker && end),
      );
      const runs = await runsOf(dagIds);
      if (runs.length === before && runs.every(isAtRest)) return;
      await airflow.until(`${dagIds} to rest`, async () => (await runsOf(dagIds)).every(isAtRest));
      before = runs.length;
    }
  }

  /** Gives a function that says what the targets have gained since it was last called. */
  function newUpdates(targets: string[], prefix = "") {
    let seen = targets.map(() => 0);
    return async () => {
      const updates = await updatesOf(targets, prefix);
      const added = updates.flatMap((each, index) => each.slice(seen[index]));
      seen = updates.map(({ length }) => length);
      return added;
    };
  }

  async function playEvents({ targets, steps, naive }: Scenario, expected: string[][]) {
    const dagIds = targets.flatMap((target) => dagsOf("condition", target));
    await airflow.unpause(...dagIds);
    const [ours, theirs] = [newUpdates(targets), newUpdates(targets, "naive_")];
    const seen = { ours: [], naive: [] };
    for (const [index, step] of steps.entries()) {
      for (const update of step) await emit(update);
      const due = expected.slice(0, index + 1).flat().length;
      await airflow.until(`${due} updates of ${targets}`, async () => (await updatesOf(targets)).flat().length >= due);
      await settle([...dagIds, ...targets.map((target) => `naive_${target}`)]);
      seen.ours.push(await ours());
      seen.naive.push(await theirs());
    }
    assert.deepEqual(seen, { ours: expected, naive });
    assert.notDeepEqual(seen.naive, expected);
  }

  async function playTicks({ targets, steps }: Scenario, expected: string[][]) {
    const dagId = dagOf("condition", targets[0]);
    await airflow.unpause(dagId);
    // The DAG was parsed some time ago, so its first run can be for a tick that is nearly over.
    const since = Date.now();
    const fresh = async () =>
      (await airflow.runs(dagId)).filter(({ runAfter, type }) => type === "scheduled" && Date.parse(runAfter) > since);
    const ours = newUpdates(targets);
    const seen = [];
    for (const [index, step] of steps.entries()) {
      await airflow.until(`tick ${index} of ${dagId}`, async () => (await fresh())[index]);
      for (const update of step) await emit(update);
      const run = await airflow.until(`the end of run ${index} of ${dagId}`, async () =>
        (await fresh()).find((each, at) => at === index && each.end),
      );
      assert.equal(run.state, "success");
      assert.equal(run.tasks["deps-updated"], expected[index].length > 0 ? "success" : "skipped");
      seen.push(await ours());
    }
    await airflow.pause(dagId);
    assert.deepEqual(seen, expected);
  }

  for (const [title, scenario] of Object.entries(SCENARIOS))
    concurrently(title, () => (scenario.ticks ? playTicks : playEvents)(scenario, dagster.scenarios[title]));

  concurrently("eager does not rebuild a child that its parent's run has built", async () => {
    const dagId = dagOf("condition", "joint_child");
    await airflow.unpause(dagId, "together");
    await airflow.runByHand("together");
    await settle([dagId]);
    assert.equal((await airflow.events("joint_child")).length, 1);
    await airflow.emit("joint_parent");
    await airflow.until(
      "the child to follow its parent",
      async () => (await airflow.events("joint_child")).length === 2,
    );
  });

  concurrently("AssetOrTimeSchedule runs at a tick at which on_cron waits", async () => {
    const [run] = await airflow.finished("naive_after_both");
    await airflow.pause("naive_after_both");
    assert.deepEqual([run.type, run.tasks], ["scheduled", { work: "success" }]);
    assert.deepEqual(dagster.scenarios["on_cron waits for every dep within one tick"][0], []);
  });

  concurrently("a guard that is told to fail does so at its timeout, and a run by hand passes it", async () => {
    const dagId = dagOf("condition", "after_both_or_fail");
    await airflow.unpause(dagId);
    const [run] = await airflow.finished(dagId);
    assert.deepEqual([run.state, run.tasks["deps-updated"]], ["failed", "failed"]);
    assert.match(airflow.logOf(run), /Not updated since .*cron_b/);
    const byHand = await airflow.runByHand(dagId);
    await airflow.pause(dagId);
    assert.deepEqual(Object.values(byHand.tasks), ["success", "success"]);
  });

  concurrently("watchdogs pass, warn and fail as Dagster does, and not on what Dagster did before", async () => {
    const states = { PASS: "success", UNKNOWN: "success", WARN: "skipped", FAIL: "failed" };
    await airflow.pause("naive_freshness");
    for (const [asset, age] of Object.entries(AGES))
      if (age !== null) await airflow.emit(asset, { at: Date.now() - age * MINUTE });
    await airflow.unpause("naive_freshness");
    const seen = await Promise.all(
      Object.keys(AGES).map(async (asset) => {
        const dagId = dagOf("freshness", asset);
        await airflow.unpause(dagId);
        const run = asset.startsWith("due") ? await airflow.runByHand(dagId) : (await airflow.finished(dagId))[0];
        await airflow.pause(dagId);
        return Object.values(run.tasks);
      }),
    );
    assert.deepEqual(Object.values(dagster.freshness), ["PASS", "WARN", "FAIL", "UNKNOWN", "PASS", "FAIL"]);
    assert.deepEqual(
      seen,
      Object.values<string>(dagster.freshness).map((state) => [states[state]]),
    );
    assert.deepEqual(await airflow.runs("naive_freshness"), []);
  });

  concurrently("a watchdog wants the last partition, unless Dagster was to fill it", async () => {
    const dagId = dagOf("freshness", "due_days");
    const check = async () => (await airflow.runByHand(dagId)).state;
    await airflow.unpause(dagId);
    assert.equal(await check(), "success");
    await airflow.setVariable("watched_since.due_days", JSON.stringify(new Date(Date.now() - 3 * DAY)));
    await airflow.emit("due_days", { key: daysAgo(2) });
    assert.equal(await check(), "failed");
    await airflow.emit("due_days", { key: daysAgo(1) });
    assert.equal(await check(), "success");
  });

  concurrently("a polling DAG keeps its cursor, and starts each run key once with its key and config", async () => {
    const [poller, target] = dagsOf("sensor", "new_uploads");
    for (const name of ["done in Dagster", "a"]) writeFileSync(join(uploads, name), `{{ 1 + 1 }} in ${name}\n`);
    await airflow.setVariable(`sensor.${poller}.run_keys`, '["done in Dagster"]');
    await airflow.unpause(poller, target);
    await airflow.finished(poller);
    writeFileSync(join(uploads, "b"), "second");
    await airflow.runByHand(poller);
    await airflow.finished(target, 2);
    await airflow.pause(poller);
    assert.deepEqual(await keysOf("ingested"), ["a", "b"]);
    assert.deepEqual(
      ["a", "b"].map((key) => noted(`ingested ${key}`)),
      ["{{ 1 + 1 }} in a\n", "second"],
    );
    assert.match(await airflow.variable(`sensor.${poller}.cursor`), /^(\{\{ seen \}\}){2,}$/);
    const { changes } = JSON.parse(await airflow.variable("partitions.uploads.summary"));
    assert.deepEqual(
      changes,
      ["a", "done in Dagster", "b"].map((key) => [key, true]),
    );
  });

  concurrently("a queue watcher fires on a message in Redis", async () => {
    const dagId = dagOf("sensor", "messages");
    const redisCli = (...args: string[]) =>
      execFileSync("redis-cli", ["-h", "127.0.0.1", "-p", redisPort, ...args], { encoding: "utf8" });
    await airflow.unpause(dagId);
    // Airflow starts a watcher when it parses a DAG that is not paused.
    await airflow.reparse(dagId);
    await airflow.until("the watcher to subscribe", () => redisCli("pubsub", "channels").includes("orders"));
    assert.deepEqual(await airflow.runs(dagId), []);
    redisCli("publish", "orders", "hello");
    const [run] = await airflow.finished(dagId);
    assert.deepEqual([run.type, run.state, noted("message")], ["asset_triggered", "success", "handled"]);
  });

  concurrently("a schedule's function starts its runs, and run status sensors follow them", async () => {
    const [launcher, job] = dagsOf("schedule", "reports");
    await airflow.unpause(launcher, job, "mail");
    const [tick] = await airflow.finished(launcher);
    const runs = await airflow.finished(job, 2);
    assert.deepEqual(
      runs
        .slice(0, 2)
        .map(({ conf, state }) => `${conf.run_key} ${state}`)
        .sort(),
      ["broken failed", "us success"],
    );
    const declined = await airflow.runByHand(launcher);
    await airflow.pause(launcher);
    assert.equal(declined.tasks["request_runs.start"], "skipped");
    const ticks = (await airflow.runs(launcher)).map(({ runAfter }) =>
      formatInZone("%Y-%m-%dT%H:%M:%S+05:30", Date.parse(runAfter), "Asia/Kolkata"),
    );
    assert.equal(tick.type, "scheduled");
    assert.ok(ticks.includes(noted("report us")));
    await airflow.until("the run status sensors", () => noted("sent") && noted("failure"));
    assert.deepEqual(JSON.parse(noted("failure")), [
      "report",
      { ops: { write_report: { config: { label: "broken" } } } },
    ]);
  });

  concurrently("an observer emits only when the version changes", async () => {
    const dagId = dagOf("condition", "price_list");
    await airflow.unpause(dagId);
    for (const version of ["1", "1", "2"]) {
      writeFileSync(join(notes, "price version"), version);
      assert.equal((await airflow.runByHand(dagId)).state, "success");
    }
    assert.deepEqual(
      (await airflow.events("price_list")).map(({ extra }) => extra.data_version),
      ["1", "2"],
    );
  });

  concurrently("asset sensors read the metadata of events that they have not yet handled", async () => {
    const [launcher, job] = dagsOf("sensor", "large_loads");
    await airflow.unpause(launcher, job);
    for (const [index, rows] of [5, 500].entries()) {
      await airflow.emit("loaded", { extra: { rows } });
      await airflow.finished(launcher, index + 1);
    }
    assert.equal((await airflow.finished(job)).length, 1);
    assert.equal(noted("audit"), "500");

    // This shares the job, so it comes afterwards.
    const follower = dagOf("sensor", "both_coasts");
    await airflow.unpause(...dagsOf("sensor", "both_coasts"));
    for (const [asset, rows] of [
      ["east", 1],
      ["west", 20],
      ["east", 300],
    ] as const) {
      await airflow.emit(asset, { extra: { rows } });
      await settle([follower]);
    }
    assert.equal((await airflow.finished(job, 2)).length, 2);
    assert.equal(noted("audit"), "21");
  });

  /** Runs the one command in MIGRATION.md that matches. None of those used here has a space within quotes. */
  function runFromGuide(pattern: RegExp) {
    const [command] = pattern.exec(readFileSync(join(converted.folder, "MIGRATION.md"), "utf8"));
    return airflow.cli(...command.replaceAll("'", "").split(" ").slice(1));
  }

  concurrently("the guide's rehearsal fills a key while the DAG is paused", async () => {
    await runFromGuide(/^airflow dags test rehearsed .*/m);
    assert.deepEqual(await keysOf("rehearsed_days"), [daysAgo(1)]);
  });

  concurrently("unpausing starts nothing, and the guide's backfills fill the newest key", async () => {
    const sunday = daysAgo(7 + new Date(formatInZone("%Y-%m-%d", Date.now(), "Europe/Paris")).getUTCDay());
    const newest = {
      midweek: ["sunday_weeks", sunday],
      late: ["late_days", daysAgo(1)],
      regions: ["by_region", daysAgo(1)],
    };
    const dagIds = Object.keys(newest);
    const since = Date.now();
    await airflow.unpause(...dagIds);
    await settle(dagIds);
    assert.deepEqual(
      (await runsOf(dagIds)).filter(({ runAfter }) => Date.parse(runAfter) < since - 5 * MINUTE),
      [],
    );
    for (const dagId of dagIds) await runFromGuide(new RegExp(`^airflow backfill create --dag-id[= ]${dagId} .*`, "m"));
    for (const [dagId, [asset, key]] of Object.entries(newest)) {
      const [run] = await airflow.finished(dagId);
      assert.deepEqual([run.type, run.state, await keysOf(asset)], ["backfill", "success", [key]]);
    }
  });
});

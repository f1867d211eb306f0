import assert from "node:assert/strict";
import { join } from "node:path";
import { askEngine } from "../../support/engines";
import { convert } from "./convert";

const SOURCE = `
  from datetime import timedelta

  import dagster as dg

  when = dg.AutomationCondition
  days = dg.DailyPartitionsDefinition(start_date="2025-03-03")
  day_before = dg.TimeWindowPartitionMapping(start_offset=-1, end_offset=-1)
  files = dg.DynamicPartitionsDefinition(name="files")

  def make(name, deps=(), condition=None, **more):
      @dg.asset(name=name, deps=list(deps), automation_condition=condition, **more)
      def _asset() -> None: ...

      return _asset

  YEARLY = "0 0 1 1 *"

  @dg.multi_asset(specs=[dg.AssetSpec(f"from_{key}", deps=[key], automation_condition=when.on_cron(YEARLY)) for key in "ab"])
  def after_either(): ...

  assets = [
      make("a"),
      make("b"),
      make("after_both", ["a", "b"], when.on_cron(YEARLY)),
      after_either,
      make("source", partitions_def=days),
      make("once", ["source"], when.on_missing(), partitions_def=days),
      make("balance", ["source", dg.AssetDep("balance", partition_mapping=day_before)], when.eager(), partitions_def=days),
      make("top"),
      make("side", ["top"], when.eager()),
      make("bottom", ["top", "side"], when.eager()),
      make("loaded", partitions_def=files),
      make("watched", freshness_policy=dg.FreshnessPolicy.time_window(timedelta(hours=2), timedelta(hours=1))),
  ]

  @dg.observable_source_asset(automation_condition=when.on_cron(YEARLY))
  def prices():
      return dg.DataVersion("1")

  @dg.op
  def work(): ...

  @dg.job
  def plain():
      work()

  @dg.sensor(job=dg.define_asset_job("load", ["loaded"]))
  def new_files(context):
      names = [str(n) for n in range(2500) if n >= int(context.cursor or 0)]
      known = set(context.instance.get_dynamic_partitions("files"))
      new = [name for name in names if name not in known]
      return dg.SensorResult(
          run_requests=[dg.RunRequest(run_key=name, partition_key=name) for name in new],
          dynamic_partitions_requests=[files.build_add_request(new)],
          cursor="2500",
      )

  @dg.sensor(job=plain)
  def batches(context):
      batch = int(context.cursor or 0)
      context.update_cursor(str(batch + 1))
      for n in range([1025, 1024, 0][batch]):
          yield dg.RunRequest(tags={"n": str(n)})

  @dg.schedule(job=plain, cron_schedule=YEARLY)
  def everyone():
      return [dg.RunRequest(run_key=str(n)) for n in range(1100)]

  defs = dg.Definitions(
      assets=[*assets, prices],
      jobs=[dg.define_asset_job("refresh", ["top"])],
      sensors=[new_files, batches],
      schedules=[everyone],
  )
`;

const numbers = (count: number) => Array.from({ length: count }, (_, n) => String(n));
const guard =
  (dag: string, task: string) =>
  (events: object[], more = {}) => ({ do: "guard", dag, task, events, ...more });
const poll = (dag: string, run: string) => ({ do: "poll", dag, run });
const variable = (name: string) => ({ do: "variable", name });

describe("the tasks of generated DAGs, without a scheduler", () => {
  const cases = {};
  let converted, answer;

  function playing(title: string, steps: object[], check: unknown[] | ((results) => void)) {
    cases[title] = steps;
    it(title, () => (Array.isArray(check) ? assert.deepEqual(answer.cases[title], check) : check(answer.cases[title])));
  }

  before(async () => {
    converted = await convert({ "definitions.py": SOURCE });
    assert.deepEqual(converted.generated.unfinished, []);
    const asked = { folder: join(converted.folder, "dags"), cases };
    answer = askEngine("airflow", join(import.meta.dirname, "run_tasks.py"), asked, { env: converted.env });
  });

  const LAST_YEAR = 400 * 86_400;
  const [both, either] = [guard("after_both", "deps-updated"), guard("after_either", "deps-updated")];
  playing(
    "a tick waits for every dep, or with `enough` for any one",
    [
      both([{ asset: "b" }]),
      both([{ asset: "a" }, { asset: "b" }]),
      either([]),
      either([{ asset: "a", age: LAST_YEAR }]),
      either([{ asset: "a" }]),
      either([{ asset: "b" }]),
    ],
    ["waits", "passes", "waits", "waits", "passes", "passes"],
  );

  const nearTick = (left: number, meanwhile = []) => both([{ asset: "a" }], { do: "near tick", left, meanwhile });
  playing(
    "a guard sleeps until a last look that is too near for Airflow to reschedule it",
    [nearTick(15), nearTick(14), nearTick(5.5), nearTick(5.5, [{ asset: "b" }]), nearTick(4)],
    [
      ["waits", 0],
      ["skips", 9],
      ["skips", 0.5],
      ["passes", 0.5],
      ["skips", 0],
    ],
  );

  const once = guard("once", "still-missing");
  const filled = [{ asset: "once", key: "2025-03-05" }];
  playing(
    "`still-missing` passes a key once, from an empty database on, and leaves Dagster's keys alone",
    [
      once([], { key: "2025-03-05" }),
      once(filled, { key: "2025-03-05" }),
      once(filled, { key: "2025-03-05", type: "manual" }),
      once(filled, { key: "2025-03-06" }),
      once(filled, { key: "2025-03-04" }),
      once([{ asset: "once", extra: { partition_keys: ["2025-03-06", "2025-03-07"] } }], { key: "2025-03-06" }),
    ],
    ["passes", "skips", "passes", "passes", "skips", "skips"],
  );

  const balance = (key: string, activeRuns: number, events = []) =>
    guard("balance", "earlier-keys")(events, { key, activeRuns });
  playing(
    "the first run of a self-dependency does not wait for Dagster's keys",
    [balance("2025-03-07", 1)],
    ["passes"],
  );
  playing(
    "first runs that start together keep their order, whichever looks first",
    [
      balance("2025-03-07", 2),
      balance("2025-03-06", 2),
      { do: "set", name: "guarded_since.balance", value: "2025-03-08T00:00:00+00:00" },
      balance("2025-03-07", 2),
      balance("2025-03-06", 2),
      balance("2025-03-07", 1, [{ asset: "balance", key: "2025-03-06" }]),
    ],
    ["waits", "waits", null, "waits", "passes", "passes"],
  );

  playing(
    "below Airflow 3.3, an observation's event names every key that changed",
    [
      {
        do: "observe",
        dag: "prices",
        task: "prices.prices-changed",
        events: [{ asset: "prices", extra: { data_versions: { us: "1", eu: "1" } } }],
        observations: [{ asset: "prices", extra: { data_versions: { us: "2", eu: "1", uk: "1" } } }],
      },
    ],
    ([extra]) => assert.deepEqual(extra.partition_keys, ["us", "uk"]),
  );

  const bottom = (...events: object[]) => guard("bottom", "not-run-together")(events, { type: "asset_triggered" });
  const shortWay = { asset: "top", from: "refresh", age: 10, triggers: true };
  playing(
    "the foot of a diamond skips the short way, and no other update",
    [
      bottom(shortWay),
      bottom(shortWay, { asset: "side", from: "side", age: 20 }),
      bottom({ asset: "side", from: "side", triggers: true }),
      bottom({ asset: "top", triggers: true }),
      // Airflow merges this one into the run that is due, and does not list it.
      bottom(shortWay, { asset: "top", age: 5 }),
    ],
    ["skips", "skips", "passes", "passes", "passes"],
  );

  const watch = guard("watched_freshness", "is_fresh");
  playing(
    "a watchdog passes, warns and fails, and a trial by hand does not start its clock",
    [
      watch([], { type: "manual" }),
      variable("watched_since.watched"),
      ...[1800, 5400, 9000].map((age) => watch([{ asset: "watched", age }])),
    ],
    ["passes", null, "passes", "skips", "fails"],
  );

  playing(
    "one poll starts every request past Airflow's limit, though the sensor never asks again",
    [poll("new_files", "1"), variable("sensor.new_files.cursor"), poll("new_files", "2")],
    ([first, cursor, second]) =>
      assert.deepEqual([first.map(({ partition_key }) => partition_key), cursor, second], [numbers(2500), "2500", []]),
  );

  playing(
    "so it does without run keys",
    ["1", "2", "3"].map((run) => poll("batches", run)),
    (polls) => {
      assert.deepEqual(
        polls.map((runs) => runs.map(({ tags }) => tags.n)),
        [1025, 1024, 0].map(numbers),
      );
      assert.equal(new Set(polls.flat().map(({ id }) => id)).size, 1025 + 1024);
    },
  );

  playing("so does a schedule's function", [poll("everyone", "1")], ([runs]) =>
    assert.deepEqual(
      runs.map(({ run_key }) => run_key),
      numbers(1100),
    ),
  );

  playing(
    "clearing an old poll's last task does not take the cursor back",
    [
      poll("batches", "1"),
      poll("batches", "2"),
      { do: "save", dag: "batches", run: "1" },
      variable("sensor.batches.cursor"),
    ],
    (results) => assert.equal(results.at(-1), "2"),
  );

  const without = (name: string, step: object) => ({ ...step, unreachable: [name] });
  const OUTAGE = "API_SERVER_ERROR";
  playing(
    "a poll that cannot read a part of its state fails, and changes nothing",
    [
      poll("batches", "1"),
      ...["cursor", "run_keys", "last_tick"].map((part) => without(`sensor.batches.${part}`, poll("batches", "2"))),
      variable("sensor.batches.cursor"),
      ...["", ".summary", ".change.0.taken"].map((part) => without(`partitions.files${part}`, poll("new_files", "1"))),
    ],
    ([, ...results]) => assert.deepEqual(results, [OUTAGE, OUTAGE, OUTAGE, "1", OUTAGE, OUTAGE, OUTAGE]),
  );

  playing(
    "so do guards and watchdogs",
    [
      without("never_materialized", once([], { key: "2025-03-05" })),
      without("airflow_fills_from.once", once([], { key: "2025-03-05" })),
      without("watched_since.watched", watch([])),
    ],
    [OUTAGE, OUTAGE, OUTAGE],
  );

  playing(
    "state is read as `Variable.set` stores it, and text that is not JSON is refused by name",
    [
      { do: "set", name: "partitions.files", value: numbers(2499) },
      poll("new_files", "1"),
      { do: "set", name: "partitions.files", text: "['a']" },
      poll("new_files", "2"),
    ],
    ([, runs, , refusal]) => {
      assert.deepEqual(
        runs.map(({ partition_key }) => partition_key),
        ["2499"],
      );
      assert.match(refusal, /^The Variable partitions.files must hold JSON/);
    },
  );

  it("a first window, run keys and observed versions have one writer at a time", () => {
    const single = Object.keys(answer.writers).filter((task) => answer.writers[task] === 1);
    assert.deepEqual(single.sort(), [
      "balance.earlier-keys",
      "batches.request_runs.save",
      "new_files.request_runs.save",
      "prices.prices.prices-changed",
    ]);
  });

  it("tasks that change dynamic partitions at the same time lose nothing", () => {
    const expected = ["a first", "a last", "b first", "b last", "c first", "c last", "from Dagster"];
    for (const keys of askEngine("airflow", join(import.meta.dirname, "racing_keys.py"), {}, { env: converted.env })) {
      assert.deepEqual(keys.toSorted(), expected);
      assert.equal(keys[0], "from Dagster");
      for (const name of "abc") assert.ok(keys.indexOf(`${name} first`) < keys.indexOf(`${name} last`));
    }
  });
});

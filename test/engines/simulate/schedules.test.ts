import assert from "node:assert/strict";
import { join } from "node:path";
import { simulate } from "../../../server/src/simulate/simulate";
import { DAY, formatInstant, parseInstant } from "../../../server/src/zones";
import { analyse } from "../../support/analyse";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { convert } from "../triggers/convert";

const SOURCE = `import dagster as dg

NY = "America/New_York"
START = "2025-06-01"
regions = dg.StaticPartitionsDefinition(["us", "eu"])
daily = dg.DailyPartitionsDefinition(start_date=START)
PARTITIONED = {
    "daily": (daily, {}),
    "later": (daily, {"hour_of_day": 6, "minute_of_hour": 30}),
    "zoned": (dg.DailyPartitionsDefinition(start_date=START, timezone=NY), {"hour_of_day": 2}),
    "offset": (dg.DailyPartitionsDefinition(start_date=START, hour_offset=6, timezone="Australia/Sydney"), {"hour_of_day": 2}),
    "ahead": (dg.DailyPartitionsDefinition(start_date=START, end_offset=1, timezone="Europe/Paris"), {}),
    "behind": (dg.DailyPartitionsDefinition(start_date=START, end_offset=-1), {}),
    "ended": (dg.DailyPartitionsDefinition(start_date=START, end_date="2026-03-08"), {}),
    "future": (dg.DailyPartitionsDefinition(start_date="2026-03-08"), {}),
    "future_ahead": (dg.DailyPartitionsDefinition(start_date="2026-03-08", end_offset=1), {}),
    "hourly": (dg.HourlyPartitionsDefinition(start_date="2026-03-07-00:00", end_date="2026-03-09-00:00", timezone=NY, minute_offset=15), {}),
    "weekly": (dg.WeeklyPartitionsDefinition(start_date=START, timezone=NY), {"day_of_week": 1}),
    "monthly": (dg.MonthlyPartitionsDefinition(start_date=START, day_offset=15), {"day_of_month": 6}),
    "static": (regions, {"cron_schedule": "30 2 * * *", "execution_timezone": NY}),
    "multi": (dg.MultiPartitionsDefinition({"region": regions, "date": daily}), {"hour_of_day": 3}),
    "multi_reversed": (dg.MultiPartitionsDefinition({"area": regions, "date": dg.DailyPartitionsDefinition(start_date=START, end_date="2026-03-08", timezone=NY)}), {}),
    "weekdays": (dg.DailyPartitionsDefinition(start_date=START, exclusions=["0 0 * * 0,6"]), {}),
    "first_excluded": (dg.DailyPartitionsDefinition(start_date="2026-03-07", end_offset=1, exclusions=["0 0 * * 0,6"]), {}),
    "midnight_gap": (dg.DailyPartitionsDefinition(start_date=START, timezone="America/Havana", exclusions=["0 * * * 0,6"]), {}),
    "multi_weekdays": (dg.MultiPartitionsDefinition({"region": regions, "date": dg.DailyPartitionsDefinition(start_date=START, exclusions=["0 0 * * 0,6"])}), {}),
}
assets, schedules = [], []


def job_of(name, partitions=None):
    @dg.asset(name=name, partitions_def=partitions)
    def made(): ...

    assets.append(made)
    return dg.define_asset_job(f"{name}_job", selection=[made], partitions_def=partitions)


for name, (partitions, arguments) in PARTITIONED.items():
    schedules.append(dg.build_schedule_from_partitioned_job(job_of(name, partitions), **arguments))

plain = job_of("plain")
schedules += [
    dg.ScheduleDefinition(name="midnight", job=plain, cron_schedule="@daily", default_status=dg.DefaultScheduleStatus.STOPPED),
    dg.ScheduleDefinition(name="in_gap", job=job_of("gap"), cron_schedule="30 2 * * *", execution_timezone=NY),
    dg.ScheduleDefinition(name="in_fold", job=job_of("fold"), cron_schedule="30 1 * * *", execution_timezone=NY),
    dg.ScheduleDefinition(name="listed", job=job_of("list"), cron_schedule=["0 9 * * 1-5", "0 9 1 * *", "45 23 * * 6"], execution_timezone="Asia/Kolkata"),
    dg.ScheduleDefinition(name="keyless", job=job_of("unkeyed", daily), cron_schedule="0 4 * * *"),
]


@dg.schedule(job=plain, cron_schedule="0 7 * * 1", execution_timezone="Europe/London")
def decorated():
    return dg.RunRequest()


defs = dg.Definitions(assets=assets, schedules=[*schedules, decorated])
`;

/** Opens and closes on a tick of most schedules, with New York's spring change inside. Tasks skip a key in the future. */
const SPAN = { from: parseInstant("2026-03-05"), to: parseInstant("2026-03-12") };

const script = (path: string) => join(import.meta.dirname, path);
const lines = (runs) =>
  runs
    .filter(({ mark }) => mark !== "missing")
    .map(({ at, key }) => `${formatInstant(at)} ${key}`)
    .sort();
const lane = (analysis, name: string, span = SPAN) =>
  Object.fromEntries(simulate(analysis, span).triggers.map((trigger) => [trigger.name, lines(trigger.lanes[name])]));

describe("simulated schedules", () => {
  let root;
  before(() => (root = writeProject({ "definitions.py": SOURCE })));

  it("list what real Dagster requests", async () => {
    const real = askEngine("dagster", script("../triggers/dagster_runs.py"), {
      ...SPAN,
      year: 0,
      file: join(root, "definitions.py"),
    });
    const expected = Object.fromEntries(Object.keys(real).map((name) => [name, lines(real[name].runs)]));
    assert.ok(expected.multi_job_schedule.includes("2026-03-05T03:00:00Z 2026-03-04|us"));
    assert.deepEqual(lane(await analyse(root), "dagster"), expected);
  });

  for (const airflowVersion of ["3.3", "3.1"] as const)
    it(`list what the DAGs generated for Airflow ${airflowVersion} run, whenever they are asked`, async () => {
      const settings = { airflowVersion };
      const { analysis, folder, env } = await convert(root, { now: SPAN.from, settings });
      // The tasks of a launcher are the user's function, which the script does not run.
      const rows = analysis.plan.rows.filter(
        ({ subject, dag }) => subject.kind === "schedule" && dag.role !== "launcher",
      );
      const backfills = Object.fromEntries(rows.map(({ dag }) => [dag.id, null]));
      const real = askEngine(
        "airflow",
        script("../triggers/airflow_runs.py"),
        { ...SPAN, backfills, folder: join(folder, "dags") },
        { env },
      );
      const ours = lane(analysis, "airflow");
      assert.ok(rows.length >= 20);
      assert.deepEqual(
        rows.map(({ name }) => [name, ours[name]]),
        rows.map(({ name, dag }) => [name, lines(real[dag.id].runs)]),
      );
      assert.deepEqual(lane(await analyse(root, { now: SPAN.to + 700 * DAY, settings }), "airflow"), ours);
    });

  it("miss 29 February, as the running scheduler does", async () => {
    const leap = writeProject({
      "definitions.py": `import dagster as dg
@dg.op
def work(): ...
@dg.job
def job(): work()
def on(name, cron):
    return dg.ScheduleDefinition(name=name, job=job, cron_schedule=cron, default_status=dg.DefaultScheduleStatus.RUNNING)
defs = dg.Definitions(schedules=[
    on("leap", "0 6 29 2 *"), on("named", "0 6 29 FEB *"), on("listed", ["0 */6 29 2 *", "0 9 28 2 *"]),
])
`,
    });
    const span = { from: parseInstant("2028-02-27T23:00"), to: parseInstant("2028-03-01") };
    const real = askEngine("dagster", script("dagster_scheduler.py"), { ...span, file: join(leap, "definitions.py") });
    assert.deepEqual([real.leap.length, real.named.length], [0, 1]);
    const expected = Object.fromEntries(Object.keys(real).map((name) => [name, lines(real[name])]));
    assert.deepEqual(lane(await analyse(leap), "dagster", span), expected);
  });
});

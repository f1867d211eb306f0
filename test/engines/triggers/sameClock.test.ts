import assert from "node:assert/strict";
import { join } from "node:path";
import { backfillDates } from "../../../server/src/plan/backfills";
import { windowOfKey } from "../../../server/src/time";
import { DAY, clockChanges, formatInZone } from "../../../server/src/zones";
import { askEngine } from "../../support/engines";
import { writeProject } from "../../support/project";
import { convert } from "./convert";

/** A year that has passed, since a backfill reaches only partitions that exist. */
const SPAN = { year: 2025, from: Date.UTC(2025, 0, 1), to: Date.UTC(2026, 0, 1) };

const START = 'start_date="2024-06-01"';
const HOUR_START = 'start_date="2024-12-01-00:00"';
const NEW_YORK = 'timezone="America/New_York"';
const WEEKENDS = 'exclusions=["0 0 * * 6,0"]';

/** The partitions, and any arguments of the schedule and of the job. */
const PARTITIONED: Record<string, [partitions: string, schedule?: string, job?: string]> = {
  daily: [`DailyPartitionsDefinition(${START})`],
  daily_later: [`DailyPartitionsDefinition(${START}, ${NEW_YORK})`, "hour_of_day=6, minute_of_hour=30"],
  daily_in_gap: [`DailyPartitionsDefinition(${START}, timezone="Europe/Paris")`, "hour_of_day=2"],
  daily_in_fold: [`DailyPartitionsDefinition(${START}, ${NEW_YORK})`, "hour_of_day=1, minute_of_hour=30"],
  midnight_change: [`DailyPartitionsDefinition(${START}, timezone="America/Santiago")`],
  open_day: [`DailyPartitionsDefinition(${START}, end_offset=1)`],
  day_behind: [`DailyPartitionsDefinition(start_date="01.06.2024", end_offset=-1, fmt="%d.%m.%Y")`],
  before_window_ends: [`DailyPartitionsDefinition(${START}, hour_offset=6)`, "hour_of_day=2"],
  hourly: [`HourlyPartitionsDefinition(${HOUR_START})`, "minute_of_hour=15"],
  hourly_local: [`HourlyPartitionsDefinition(${HOUR_START}, timezone="America/Chicago")`],
  weekly: [`WeeklyPartitionsDefinition(${START})`],
  weekly_on_wednesday: [`WeeklyPartitionsDefinition(${START})`, "day_of_week=3"],
  monthly_on_fifth: [`MonthlyPartitionsDefinition(${START}, timezone="Asia/Tokyo")`, "day_of_month=5"],
  weekdays: ['TimeWindowPartitionsDefinition(cron_schedule="0 0 * * 1-5", start="2024-06-03", fmt="%Y-%m-%d")'],
  starts_later: ['DailyPartitionsDefinition(start_date="2025-05-10")'],
  ends: [`DailyPartitionsDefinition(${START}, end_date="2025-08-01")`],
  excluded: [`DailyPartitionsDefinition(${START}, ${WEEKENDS})`],
  excluded_and_named: [`DailyPartitionsDefinition(${START}, ${WEEKENDS})`, "", "partitions_def=partitions"],
  excluded_first_day: [
    `DailyPartitionsDefinition(start_date="2025-05-10", end_offset=1, ${WEEKENDS})`,
    "",
    "partitions_def=partitions",
  ],
  excluded_in_gap: [
    `DailyPartitionsDefinition(${START}, timezone="America/Havana", exclusions=["0 * * * 0,6"])`,
    "",
    "partitions_def=partitions",
  ],
  regions: ['StaticPartitionsDefinition(["us", "eu"])', 'cron_schedule="0 4 * * *"', "partitions_def=partitions"],
  days_by_region: [
    `MultiPartitionsDefinition({"region": dg.StaticPartitionsDefinition(["us", "eu"]), "date": dg.DailyPartitionsDefinition(${START})})`,
  ],
};

const PLAIN: Record<string, [cron: string | string[], timezone: string]> = {
  plain: ["0 6 * * *", "UTC"],
  preset: ["@weekly", "Asia/Kolkata"],
  several: [["0 9 * * 1-5", "0 9,12 1 * *"], "Europe/London"],
  last_day: ["0 22 L * *", "UTC"],
  day_or_weekday: ["0 0 13 * 5", "UTC"],
  wrapping: ["5/20 22-2 * * *", "UTC"],
  plain_in_gap: ["30 2 * * *", "America/New_York"],
};

/** Dagster asks for the same key again after the end date, and on excluded days. */
const REPEATS_KEYS = ["ends", "excluded"];

const SOURCE = [
  "import dagster as dg\n\nassets, schedules = [], []",
  ...Object.entries(PARTITIONED).map(
    ([name, [partitions, schedule = "", job = ""]]) => `
partitions = dg.${partitions}

@dg.asset(partitions_def=partitions)
def ${name}_data() -> None: ...

assets.append(${name}_data)
job = dg.define_asset_job("${name}_job", [${name}_data], ${job})
schedules.append(dg.build_schedule_from_partitioned_job(job, name="${name}", ${schedule}))`,
  ),
  ...Object.entries(PLAIN).map(
    ([name, [cron, timezone]]) => `
@dg.asset
def ${name}_data() -> None: ...

assets.append(${name}_data)
job = dg.define_asset_job("${name}_job", [${name}_data])
schedules.append(dg.ScheduleDefinition(name="${name}", job=job, cron_schedule=${JSON.stringify(cron)}, execution_timezone="${timezone}"))`,
  ),
  "\ndefs = dg.Definitions(assets=assets, schedules=schedules)\n",
].join("\n");

const NAMES = [...Object.keys(PARTITIONED), ...Object.keys(PLAIN)];
const lines = (runs) => runs.map(({ at, key }) => `${new Date(at).toISOString()} ${key}`).sort();
const firstOfEachKey = (runs) => runs.filter(({ key }, index) => key !== runs[index - 1]?.key);

/** The guide's backfill command, widened from the first of these keys to the last. */
function datesFor({ schedule, keys: { partitions } }, keys: string[] | null) {
  const dates = (key: string) => backfillDates(schedule, windowOfKey(partitions, key));
  return (
    keys &&
    [dates(keys[0])[0], dates(keys.at(-1))[1]].map((at) => formatInZone("%Y-%m-%dT%H:%M:%S", at, partitions.timezone))
  );
}

describe("same clock: generated DAGs against Dagster's schedules, for a year", () => {
  const root = writeProject({ "definitions.py": SOURCE });
  let dagster;

  before(() => {
    dagster = askEngine("dagster", join(import.meta.dirname, "dagster_runs.py"), {
      ...SPAN,
      file: join(root, "definitions.py"),
    });
  });

  for (const airflowVersion of ["3.3", "3.2", "3.0"] as const)
    describe(`written for Airflow ${airflowVersion}`, () => {
      let converted, airflow;

      before(async () => {
        converted = await convert(root, { now: SPAN.from, settings: { airflowVersion } });
        const backfills = Object.fromEntries(
          NAMES.map((name) => {
            const { dag } = converted.rowOf("schedule", name);
            return [dag.id, airflowVersion === "3.3" ? datesFor(dag, dagster[name].keys) : null];
          }),
        );
        const asked = { ...SPAN, backfills, folder: join(converted.folder, "dags") };
        airflow = askEngine("airflow", join(import.meta.dirname, "airflow_runs.py"), asked, { env: converted.env });
      });

      for (const name of NAMES)
        it(name, () => {
          const row = converted.rowOf("schedule", name);
          const states = (rule: string) => row.deltas.some((delta) => delta.rule === rule);
          const actual = airflow[row.dag.id];
          let [expectedRuns, actualRuns] = [dagster[name].runs, actual.runs];
          if (REPEATS_KEYS.includes(name) && states("repeated-key")) expectedRuns = firstOfEachKey(expectedRuns);
          if (name === "plain_in_gap") {
            assert.ok(states("dst-divergence"));
            const changes = clockChanges(PLAIN[name][1], SPAN.from, SPAN.to);
            const farFromChange = ({ at }) => changes.every((change) => Math.abs(change.at - at) > DAY / 2);
            assert.equal(actualRuns.length, expectedRuns.length);
            [expectedRuns, actualRuns] = [expectedRuns.filter(farFromChange), actualRuns.filter(farFromChange)];
          }
          assert.notEqual(expectedRuns.length, 0);
          assert.deepEqual(lines(actualRuns), lines(expectedRuns));
          assert.equal(actual.paused, true);
          const { startDate, schedule } = row.dag;
          if (startDate === undefined) assert.equal(actual.firesAtUnpause, schedule.timetable.kind === "cron-interval");
          if (airflowVersion === "3.3" && dagster[name].keys) assert.deepEqual(actual.backfill, dagster[name].keys);
        });
    });
});

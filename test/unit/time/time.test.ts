import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as time from "../../../server/src/time";
import { describeCron } from "../../../server/src/time/describe";
import { DAY, HOUR, MINUTE, formatInstant, parseInstant as at } from "../../../server/src/zones";

const NEW_YORK = "America/New_York";
const NOW = at("2027-01-14T09:00:00Z");
const spanOf = (from, to) => ({ from: at(from), to: at(to) });
const partitionsOf = (cron, more = {}) => ({
  cron,
  timezone: "UTC",
  fmt: "%Y-%m-%d",
  start: at("2024-01-01"),
  endOffset: 0,
  exclusions: [],
  ...more,
});
const hourly = (more = {}) => partitionsOf("0 * * * *", { fmt: "%Y-%m-%d-%H:%M", ...more });

describe("crons", () => {
  it("says why an engine rejects one", () => {
    assert.equal(time.cronProblem("61 * * * *", "airflow"), '"61" is not a valid minute');
    assert.equal(time.cronProblem("0 0 * * * 30", "dagster"), "it needs five fields, and has 6");
    assert.equal(time.cronProblem("0 0 * * * 30", "airflow"), undefined);
    assert.equal(time.cronProblem("0 0 30 2 *", "dagster"), "February has no such day");
  });

  it("respells only what the engines read differently", () => {
    for (const cron of ["@midnight", "*/90 22-2 L * MON-FRI", "0 0 * * 1#2"])
      assert.equal(time.respellForAirflow(cron), cron);
    assert.equal(time.respellForAirflow("0 22-4/3 * * *"), "0 2,22 * * *");
    assert.equal(time.respellForAirflow("0 0 1-31 * */2"), "0 0 * * 0,2,4,6");
  });

  it("puts one in plain words", () => {
    assert.equal(describeCron("30 6 * * MON-FRI", "dagster"), "At 06:30, Monday through Friday");
    assert.equal(describeCron("*/90 * * * *", "dagster"), "Every hour");
    assert.equal(describeCron("0 0 * * L5", "airflow"), "At 00:00, on the last Friday of the month");
  });

  it("ticks in a gap where each engine does", () => {
    const tickOf = (engine) =>
      time
        .ticks(engine, { crons: ["30 2 * * *"], timezone: NEW_YORK }, spanOf("2027-03-14", "2027-03-15"))
        .map(formatInstant);
    assert.deepEqual(tickOf("dagster"), ["2027-03-14T07:00:00Z"]);
    assert.deepEqual(tickOf("airflow"), ["2027-03-14T07:30:00Z"]);
  });

  it("counts as many ticks as it lists", async () => {
    const schedule = fc.record({
      crons: fc.subarray(["*/20 * * * *", "30 2 * * *", "0,30 0-3 * * *", "0 * * * 1-5", "0 1 L * 0"], {
        minLength: 1,
        maxLength: 2,
      }),
      timezone: fc.constantFrom("UTC", NEW_YORK, "America/Santiago", "Australia/Adelaide"),
    });
    const engine = fc.constantFrom("dagster" as const, "airflow" as const);
    const property = fc.property(engine, schedule, fc.nat(365 * 24), (name, each, hours) => {
      const span = { from: NOW + hours * HOUR, to: NOW + hours * HOUR + 70 * DAY };
      assert.equal(time.countTicks(name, each, span), time.ticks(name, each, span).length);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("counts what is too long to list", () => {
    const [schedule, span] = [{ crons: ["* * * * *"], timezone: NEW_YORK }, spanOf("2015-01-01", "2027-01-01")];
    assert.equal(time.countTicks("airflow", schedule, span), (span.to - span.from) / MINUTE);
    assert.throws(() => time.ticks("airflow", { ...schedule, timezone: "UTC" }, span), /more than 600,000 ticks/);
  });

  it("finds the shortest gap", () => {
    const gap = (timezone, ...crons) => time.shortestGap("dagster", { crons, timezone }, NOW);
    assert.equal(gap("UTC", "*/7 * * * *"), 4 * MINUTE);
    assert.equal(gap("UTC", "0 0 1 * *"), 28 * DAY);
    assert.equal(gap("UTC", "0 23 * * 5", "0 1 * * 6"), 2 * HOUR);
    assert.equal(gap(NEW_YORK, "0 6 * * *"), 23 * HOUR);
  });
});

describe("counting ticks", () => {
  it("gives as many as listing them, over years of clock changes", () => {
    const zones = [NEW_YORK, "Europe/Paris", "Africa/Casablanca", "America/Santiago", "Australia/Lord_Howe"];
    const crons = [["30 2 * * *"], ["0 0 * * 0"], ["0 */5 * * 1-5"], ["0 2 1 * *"], ["30 1 * * *", "0 3 * * 6,0"]];
    const span = spanOf("2004-03-27T13:10", "2013-10-27T01:30");
    for (const engine of ["dagster", "airflow"] as const) {
      for (const schedule of zones.flatMap((timezone) => crons.map((each) => ({ crons: each, timezone })))) {
        const listed = time.ticks(engine, schedule, span).length;
        assert.equal(time.countTicks(engine, schedule, span), listed, `${engine} ${JSON.stringify(schedule)}`);
      }
    }
  });
});

describe("a long offset", () => {
  const span = spanOf("2027-03-10", "2027-03-18");
  const cases = [
    hourly({ timezone: NEW_YORK }),
    hourly({ timezone: "Europe/Paris", exclusions: ["0 3 * * *"] }),
    partitionsOf("30 2 * * 1-5", { timezone: NEW_YORK }),
  ];

  it("finds the same windows from tick after tick as short steps do", () => {
    for (const partitions of cases) {
      for (const count of [100, -100]) {
        const instants = time.ticks("dagster", { crons: ["0 */5 * * *"], timezone: "UTC" }, span);
        for (const from of [...instants, ...instants.toReversed()]) {
          let window = time.nthWindow(partitions, from, count / 10);
          for (let leg = 1; leg < 10; leg++)
            window = time.nthWindow(partitions, count > 0 ? window.end : window.start, count / 10);
          assert.deepEqual(time.nthWindow(partitions, from, count), window);
        }
      }
    }
  });

  it("gives a series of Airflow's runs the keys that each has alone", () => {
    for (const { cron, timezone } of [...cases, { cron: "0 * * * 1-5", timezone: NEW_YORK }]) {
      for (const runOffset of [-50, -1, 0, 1, 50]) {
        const timetable = { kind: "cron-partition", cron, timezone, runOffset, keyFormat: "%m-%d %H%z" } as const;
        const runs = time.timetableRuns(timetable, span);
        const alone = runs.flatMap(({ at }) => time.timetableRuns(timetable, { from: at, to: at + 1 }));
        assert.deepEqual(runs, alone);
      }
    }
  });
});

describe("time partitions", () => {
  it("marks the second pass through a fold", () => {
    const keys = time
      .windowsIn(hourly({ timezone: NEW_YORK }), spanOf("2027-11-07T05:00", "2027-11-07T08:00"))
      .map(({ key }) => key);
    assert.deepEqual(keys, ["2027-11-07-01:00", "2027-11-07-01:00-0500", "2027-11-07-02:00"]);
  });

  it("drops from the generated timetable only the repeats that an end date or exclusion causes", () => {
    const keys = (runs) => runs.map(({ key }) => key.slice(8)).join(" ");
    const schedule = {
      cron: "0 0 * * *",
      partitions: partitionsOf("0 0 * * *", { exclusions: ["0 0 * * 0,6"], end: at("2027-01-20") }),
    };
    const span = spanOf("2027-01-15", "2027-01-23");
    assert.equal(keys(time.dagsterPartitionRuns(schedule, span)), "14 15 15 15 18 19 19 19");
    assert.equal(keys(time.timetableRuns({ kind: "generated", ...schedule }, span)), "14 15 18 19");
    const twiceDaily = { ...schedule, cron: "0 */12 * * *" };
    assert.equal(keys(time.generatedRuns(twiceDaily, spanOf("2027-01-15", "2027-01-17"))), "14 14 15 15");
  });
});

describe("choosing a built-in timetable", () => {
  const choose = (cron, partitions, version?) => time.chooseBuiltIn({ cron, partitions }, NOW, version);
  const faithful = (cron, partitions) => {
    const { timetable, difference } = choose(cron, partitions);
    return difference ?? [timetable.runOffset, timetable.keyFormat];
  };

  it("finds the offset and the format", () => {
    assert.deepEqual(faithful("0 0 * * *", partitionsOf("0 0 * * *", { timezone: NEW_YORK })), [-1, "%Y-%m-%d"]);
    assert.deepEqual(faithful("0 0 * * *", partitionsOf("0 0 * * *", { endOffset: 2 })), [1, "%Y-%m-%d"]);
    assert.deepEqual(faithful("0 2 * * *", partitionsOf("0 6 * * *")), [-2, "%Y-%m-%d"]);
    assert.deepEqual(faithful("15 * * * *", hourly()), [-1, "%Y-%m-%d-%H:00"]);
    assert.deepEqual(faithful("0 0 5 * *", partitionsOf("0 0 1 * *")), [-1, "%Y-%m-01"]);
  });

  it("gives the first difference where there is none to be had", () => {
    const summary = ({ difference: { cause, kind, backfill, expected, actual } }: time.BuiltInChoice) =>
      [cause, kind, expected?.key, actual?.key, backfill ? "backfill" : "run"].join(" ");
    assert.equal(
      summary(choose("0 2 * * *", partitionsOf("0 0 * * *", { timezone: "Europe/Paris" }))),
      "clock-change wrong-key 2027-03-27 2027-03-28 run",
    );
    assert.equal(
      summary(choose("0 * * * *", hourly({ timezone: "America/Chicago" }))),
      "clock-change wrong-key 2027-11-07-01:00-0600 2027-11-07-01:00 run",
    );
    assert.equal(
      summary(choose("0 0 * * 3", partitionsOf("0 0 * * 0"))),
      "cadence wrong-key 2027-01-10 2027-01-13 run",
    );
    assert.equal(
      summary(choose("0 0 * * *", partitionsOf("0 0 * * *", { exclusions: [at("2025-12-25")] }))),
      "exclusion wrong-key 2025-12-26 2025-12-25 backfill",
    );
    assert.equal(
      summary(choose("0 0 * * *", partitionsOf("0 0 * * *", { timezone: "Asia/Tokyo" }), "3.2")),
      "cadence wrong-key 2027-01-14 2027-01-13 run",
    );
  });

  it("bounds the DAG so that it runs each partition and no other", () => {
    for (const endOffset of [-1, 0, 1, 2]) {
      const partitions = partitionsOf("0 0 * * *", { start: at("2027-02-01"), end: at("2027-02-04"), endOffset });
      const { timetable, startDate, endDate } = choose("0 0 * * *", partitions);
      const runs = time.timetableRuns(timetable, { from: NOW, to: NOW + 60 * DAY }, { startDate, endDate });
      assert.deepEqual(
        runs.map(({ key }) => key),
        ["2027-02-01", "2027-02-02", "2027-02-03"],
      );
    }
  });

  it("finds where unpartitioned ticks part", () => {
    const differenceOf = (cron, theirs = cron) =>
      time.tickDifference(
        { crons: [cron], timezone: NEW_YORK },
        { kind: "cron-trigger", crons: [theirs], timezone: NEW_YORK },
        NOW,
      );
    assert.equal(differenceOf("0 6 * * 1-5", "0 6 * * MON-FRI"), undefined);
    assert.deepEqual(differenceOf("30 2 * * *"), {
      kind: "moved",
      expected: { at: at("2027-03-14T07:00Z"), key: null },
      actual: { at: at("2027-03-14T07:30Z"), key: null },
      cause: "clock-change",
      backfill: false,
    });
    assert.equal(differenceOf("0 6 * * *", "0 6 * * 1-5").kind, "missing");
    assert.equal(differenceOf("*/5 * * * *", "*/5 * * 1-11 *").kind, "missing");
  });
});

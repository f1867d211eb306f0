import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";
import * as time from "../../../server/src/time";
import { DAY, HOUR, MINUTE, clockChanges, formatInstant, strftime, strptime } from "../../../server/src/zones";
import { askEngine } from "../../support/engines";
import { ZONES, chooser, nearClockChange, randomCron, randomPartitioned } from "./randomSchedules";

const ask = (engine, questions) =>
  askEngine(engine, fileURLToPath(new URL(`${engine}_clock.py`, import.meta.url)), questions);

const many = <T>(count: number, seed: number, make: (random: ReturnType<typeof chooser>) => T) => {
  const random = chooser(seed);
  return Array.from({ length: count }, () => make(random));
};

function explain({ each, actual, expected }) {
  const [ours, theirs] = [JSON.stringify(actual), JSON.stringify(expected)];
  const from = Math.max(0, [...ours].findIndex((character, index) => character !== theirs[index]) - 50);
  const text = `${JSON.stringify(each)}\n  ours:   ${ours.slice(from, from + 130)}\n  engine: ${theirs.slice(from, from + 130)}`;
  return text.replace(/\b\d{13}\b/g, (digits) => formatInstant(Number(digits)));
}

/** Fails with the first few cases on which we and the engine disagree. */
function assertAgree(cases, answers, ours) {
  // Each engine fails one of its own assertions when asked from certain instants beside a clock change.
  assert.ok(answers.filter((answer) => answer === "crashes").length <= cases.length / 50);
  const mismatches = cases.flatMap((each, index) => {
    if (answers[index] === "crashes") return [];
    const [actual, expected] = [ours(each, answers[index]), answers[index]];
    return isDeepStrictEqual(actual, expected) ? [] : [{ each, actual, expected }];
  });
  if (mismatches.length === 0) return;
  const questions = mismatches.slice(0, 12).map(explain).join("\n");
  assert.fail(`${mismatches.length} of ${cases.length} differ:\n${questions}`);
}

const schedules = many(900, 1, (random) => {
  const timezone = random.pick(ZONES);
  const crons = Array.from({ length: random.chance(0.15) ? 2 : 1 }, () => randomCron(random));
  return { crons, timezone, from: nearClockChange(random, timezone), count: 30 };
});
const isValid = ({ crons }, engine) => crons.every((cron) => time.cronProblem(cron, engine) === undefined);
const neverTicks = ({ crons, timezone, from }, engine) =>
  crons.some((cron) => time.take(time.ticksFrom(engine, { crons: [cron], timezone }, from), 1).length === 0);

/** Excluded weekends where midnight is skipped or doubled, with the first partition before them or among them. */
function skippingAroundMidnightChanges() {
  return ["Atlantic/Azores", "America/Havana", "America/Santiago"].flatMap((timezone) =>
    clockChanges(timezone, Date.UTC(2027, 0), Date.UTC(2028, 0)).flatMap(({ at }) =>
      [
        { minute: 0, endOffset: 0, start: at - 9 * DAY },
        { minute: 15, endOffset: 1, start: at - 9 * DAY },
        { minute: 0, endOffset: 2, start: at - 2 * DAY },
        { minute: 0, endOffset: 1, start: at - DAY },
      ].map(({ minute, ...bounds }) => {
        const [cron, exclusions] = [`${minute} 0 * * *`, [`${minute} * * * 0,6`]];
        const partitions = { cron, timezone, fmt: "%Y-%m-%d", exclusions, ...bounds };
        return { cron, partitions, from: at - 3 * DAY, to: at + 3 * DAY, skipsExcluded: true };
      }),
    ),
  );
}

describe("Dagster's clock", () => {
  const partitioned = many(500, 2, (random) => {
    const each = randomPartitioned(random);
    return { ...each, to: each.from + 12 * each.period };
  });
  const built = partitioned
    .filter(({ partitions }) => partitions.exclusions.length > 0 || partitions.end !== undefined)
    .slice(0, 60)
    .map((each, index) => ({ ...each, cron: each.partitions.cron, skipsExcluded: index % 2 === 0 }))
    .concat(skippingAroundMidnightChanges());
  const mappings = many(400, 3, (random) => {
    const child = randomPartitioned(random);
    const parent = random.chance(0.3) ? child : randomPartitioned(random, child.partitions.timezone);
    const now = child.from + 3 * child.period;
    const start = child.partitions.start - random.int(-1, 2) * Math.max(parent.period, DAY);
    return {
      child: child.partitions,
      parent: { ...parent.partitions, start, end: undefined },
      key: time.lastWindow(child.partitions, now - random.int(0, 2) * child.period)?.key,
      startOffset: random.pick([0, 0, -1, -3, 1]),
      endOffset: random.pick([0, 0, -1, 1]),
      now,
    };
  }).filter(({ key }) => key !== undefined);
  const formats = many(300, 4, ({ int, pick }) => ({
    wall: int(0, 25_000) * DAY + int(0, DAY / 1000) * 1000,
    format: pick([
      "%Y-%m-%d-%H:%M",
      "%Y%m%d%H",
      "%y/%j",
      "%G-W%V-%u",
      "%Y-%U-%w",
      "%Y %W %a",
      "%Y-W%W",
      "%d %B %Y, %A",
      "%I:%M %p %b %d %Y",
      "%c",
      "%x %X",
      "%F %T",
      "%-d.%-m.%Y",
      "%e.%m.%Y %T",
      "%Y%m%d %R",
      "%F",
      "%Y-%m-%d %-I %p",
      "%Y-%m-%dT%H:%M:%S.%f",
      "100%% (%Y)",
      "%G-%V",
    ]),
  }));
  let answers;
  before(() => {
    answers = ask("dagster", { ticks: schedules, keys: partitioned, schedule_runs: built, parents: mappings, formats });
  });

  it("accepts the same crons and gives the same ticks", () => {
    assert.ok(answers.ticks.filter(Array.isArray).length >= 500);
    assertAgree(schedules, answers.ticks, (each, answer) => {
      if (!isValid(each, "dagster")) return answer === "never" ? answer : null;
      return neverTicks(each, "dagster") ? "never" : time.take(time.ticksFrom("dagster", each, each.from), each.count);
    });
  });

  it("gives the same key at each tick, the same partitions, and the same window for each key", () => {
    assertAgree(partitioned, answers.keys, ({ cron, partitions, from, to }) => {
      const span = time.existingSpan(partitions, to);
      const keys = span ? time.windowsIn(partitions, span).map(({ key }) => key) : [];
      assert.equal(time.countPartitions(partitions, to), keys.length);
      const windows = keys.slice(-12).map((key) => time.windowOfKey(partitions, key));
      return {
        runs: time.dagsterPartitionRuns({ cron, partitions }, { from, to }),
        keys,
        windows: windows.map(({ start, end }) => [start, end]),
      };
    });
  });

  it("skips and repeats keys as a partitioned schedule does", () => {
    assertAgree(built, answers.schedule_runs, (each) => time.dagsterPartitionRuns(each, each));
  });

  it("maps a key to the same parents", () => {
    assertAgree(mappings, answers.parents, (each) =>
      time.parentWindows(each.child, each.key, each.parent, each, each.now).map(({ key }) => key),
    );
  });

  it("writes and reads times as Python does", () => {
    assertAgree(formats, answers.formats, ({ wall, format }) => {
      const text = strftime(format, wall);
      return [text, strptime(text, format)?.wall ?? null];
    });
  });
});

describe("Airflow's clock", () => {
  const random = chooser(5);
  const { int, pick, chance } = random;
  const randomTimetable = ({ crons, timezone }) => {
    const runImmediately = pick([false, true, 0, 2 * HOUR]);
    const cron =
      chance(0.05) && !crons[0].startsWith("@") ? `${crons[0]} ${pick(["30", "*/20", "0 2020-2099"])}` : crons[0];
    if (crons.length > 1 || chance(0.3)) return { kind: "cron-trigger", crons, timezone, runImmediately };
    if (chance(0.05)) return { kind: "delta", every: pick([90 * MINUTE, DAY, 7 * DAY]), dataInterval: chance(0.5) };
    const keyFormat = pick(["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d-%H:%M%z"]);
    if (chance(0.3)) return { kind: "cron-interval", cron, timezone, keyFormat };
    return { kind: "cron-partition", cron, timezone, runOffset: int(-2, 1), keyFormat, runImmediately };
  };
  const cronsOf = (timetable) =>
    timetable.kind === "delta" ? { crons: [], timezone: "UTC" } : time.cronScheduleOf(timetable);
  const dags = schedules.map((each) => ({
    timetable: randomTimetable(each),
    timing: { startDate: each.from, endDate: chance(0.2) ? each.from + int(1, 80) * HOUR : undefined, catchup: true },
    count: 20,
  }));
  const working = dags.filter(
    ({ timetable, timing }) =>
      isValid(cronsOf(timetable), "airflow") &&
      !neverTicks({ ...cronsOf(timetable), from: timing.startDate }, "airflow"),
  );
  const unpaused = working.map(({ timetable, timing }) => ({
    timetable,
    now: timing.startDate + pick([0, 1000, 7 * MINUTE, 5 * HOUR]),
    timing: pick([
      { catchup: false },
      { catchup: false, startDate: timing.startDate - pick([-HOUR, HOUR, 40 * DAY]) },
      { catchup: true, startDate: timing.startDate - 3 * DAY },
    ]),
  }));
  const respelled = schedules
    .filter((each) => each.crons.length === 1 && isValid(each, "dagster") && !neverTicks(each, "dagster"))
    .map(({ crons, from }) => ({
      source: crons,
      timetable: { kind: "cron-trigger", crons: crons.map(time.respellForAirflow), timezone: "UTC" },
      timing: { startDate: from, catchup: true },
      count: 8,
    }));
  // Around the second clock change from now, which the choice must foresee.
  const chosen = many(400, 6, randomPartitioned).flatMap(({ cron, partitions: bounded, from: now, period }) => {
    const partitions = { ...bounded, end: undefined, start: bounded.start - 12 * period };
    const { timetable, difference } = time.chooseBuiltIn({ cron, partitions }, now);
    const change = clockChanges(partitions.timezone, now, now + 400 * DAY)[pick([1, 2])]?.at ?? now + 100 * DAY;
    const span = { from: change - 6 * period, to: change + 6 * period };
    const timing = { startDate: span.from, endDate: span.to - 1, catchup: true };
    return difference ? [] : [{ cron, partitions, timetable, ...span, timing, count: 100 }];
  });
  let answers;
  before(() => {
    answers = ask("airflow", { runs: [...dags, ...respelled, ...chosen], unpause: unpaused, backfill: chosen });
  });

  it("accepts the same crons and gives the same runs and keys", () => {
    assert.ok(working.length >= 500);
    assertAgree(dags, answers.runs, (each, answer) => {
      const { timetable, timing, count } = each;
      if (!isValid(cronsOf(timetable), "airflow")) return null;
      if (!working.includes(each)) return "never";
      const to = answer.length === count ? answer.at(-1).at + 1 : Infinity;
      return time.timetableRuns(timetable, { from: timing.startDate, to }, timing);
    });
  });

  it("counts the runs that catchup makes", () => {
    const counted = dags
      .map((each, index) => ({ ...each, runs: answers.runs[index] }))
      .filter(({ runs }) => Array.isArray(runs) && runs.length > 10);
    assertAgree(
      counted,
      counted.map(() => 10),
      ({ timetable, timing, runs }) => time.countCatchupRuns(timetable, runs[9].at, timing),
    );
  });

  it("starts the same run at unpausing", () => {
    assertAgree(
      unpaused,
      answers.unpause,
      ({ timetable, now, timing }) => time.runAtUnpause(timetable, now, timing) ?? null,
    );
  });

  it("gives Dagster's ticks for a respelled cron", () => {
    assert.ok(respelled.some(({ source, timetable }) => source[0] !== timetable.crons[0]));
    assertAgree(respelled, answers.runs.slice(dags.length), ({ source, timing, count }) =>
      time
        .take(time.ticksFrom("dagster", { crons: source, timezone: "UTC" }, timing.startDate), count)
        .map((at) => ({ at, key: null })),
    );
  });

  it("gives Dagster's runs and backfill keys wherever a built-in timetable is chosen", () => {
    assert.ok(chosen.length >= 100);
    assertAgree(chosen, answers.runs.slice(-chosen.length), (each) => time.dagsterPartitionRuns(each, each));
    assertAgree(chosen, answers.backfill, ({ partitions }, keys) =>
      time
        .take(time.windowsFrom(partitions, time.windowOfKey(partitions, keys[0]).start), keys.length)
        .map(({ key }) => key),
    );
  });
});

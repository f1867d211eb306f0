import assert from "node:assert/strict";
import { simulateAirflow } from "../../../server/src/simulate/airflow/simulator";
import { KeySpaces } from "../../../server/src/simulate/keySpace";
import { Work } from "../../../server/src/simulate/world";
import { DAY, HOUR, MINUTE, strftime } from "../../../server/src/zones";

const asset = (name) => ({ kind: "asset", asset: { name, uri: name } });
const keyed = (assets, mappers = {}) => ({ kind: "keyed-assets", assets, mappers: new Map(Object.entries(mappers)) });

/** The minute and key of each run, by DAG id. Each DAG has one task. */
function run(dags, updates, { runMinutes = 1, to = DAY } = {}) {
  const span = { from: 0, to };
  const runs = Object.fromEntries(dags.map(({ id }) => [id, []]));
  const defaults = { timing: {}, keys: { kind: "none" }, maxActiveRuns: 16, guards: [] };
  const tasks = [{ after: [], assets: [], length: 1, outlets: [], starts: [] }];
  simulateAirflow(
    dags.map((dag) => ({ ...defaults, tasks, ...dag })),
    {
      span,
      unpause: false,
      work: new Work({ ...span, runMinutes }),
      spaces: new KeySpaces(),
      updates: updates.map(([uri, key], minute) => ({ at: minute * MINUTE, uri, key, fills: [key] })),
      isReplayed: () => false,
      filledAt: () => 0,
      listenerOf: (dag, task) => task && ((at, keys) => runs[dag.id].push(`${Math.floor(at / MINUTE)} ${keys}`.trim())),
    },
  );
  return runs;
}

describe("the Airflow simulator", () => {
  it("keeps only the newest tick for a busy DAG, unless it catches up", () => {
    const schedule = { kind: "time", timetable: { kind: "cron-trigger", crons: ["0-3 0 * * *"], timezone: "UTC" } };
    const dags = [false, true].map((catchup) => ({
      id: `${catchup}`,
      schedule,
      maxActiveRuns: 1,
      timing: { catchup },
    }));
    assert.deepEqual(run(dags, [], { runMinutes: 10 }), { false: ["0", "10"], true: ["0", "10", "20", "30"] });
  });

  it("rolls hours up once, and fans a day out", () => {
    const [hourFormat, dayFormat] = ["%Y-%m-%d-%H:%M", "%Y-%m-%d"];
    const rollup = {
      kind: "rollup",
      from: "hour",
      to: "day",
      inputFormat: hourFormat,
      outputFormat: dayFormat,
      timezone: "UTC",
    };
    const fanOut = {
      ...rollup,
      kind: "fan-out",
      from: "day",
      to: "hour",
      inputFormat: dayFormat,
      outputFormat: hourFormat,
    };
    const hours = Array.from({ length: 24 }, (_, hour) => strftime(hourFormat, hour * HOUR));
    const runs = run(
      [
        { id: "days", schedule: keyed(asset("h"), { h: rollup }) },
        { id: "misread", schedule: keyed(asset("h"), { h: { ...rollup, inputFormat: "%Y-%m-%dT%H:%M:%S" } }) },
        { id: "hours", schedule: keyed(asset("d"), { d: fanOut }), maxActiveRuns: 24 },
      ],
      [...hours.map((key) => ["h", key]), ["h", hours[5]], ["d", "1970-01-01"]],
    );
    assert.deepEqual(runs, { days: ["23 1970-01-01"], misread: [], hours: hours.map((key) => `25 ${key}`) });
  });

  it("stalls every keyed DAG behind 500 keys that can never run", () => {
    const dags = [
      { id: "stuck", schedule: keyed({ kind: "all", operands: [asset("p"), asset("unkeyed")] }) },
      { id: "bystander", schedule: keyed(asset("q")) },
    ];
    const after = (count) =>
      run(dags, [...Array.from({ length: count }, (_, key) => ["p", `${key}`]), ["q", "a"]]).bystander;
    assert.deepEqual([after(499), after(500)], [["499 a"], []]);
  });
});

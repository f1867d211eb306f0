import assert from "node:assert/strict";
import { join } from "node:path";
import { Imports } from "../../../server/src/emit/python/imports";
import { mappingExpression, partitionsExpression } from "../../../server/src/emit/triggers/partitions";
import { packageFile } from "../../../server/src/packageFile";
import { DAY, HOUR, fromWall } from "../../../server/src/zones";
import { askEngine } from "../../support/engines";

const NEW_YORK = "America/New_York";
const DATE = "%Y-%m-%d";
const DATE_TIME = "%Y-%m-%d-%H:%M";
const json = JSON.stringify;

/** Each case is spelled for Dagster by hand, and for Airflow by the emitter. */
function partitions(dagster: string, model) {
  return { dagster, model, airflow: partitionsExpression(model, new Imports()) };
}

function time(cron: string, timezone: string, fmt: string, start: string, more: any = {}) {
  const local = (date: string) => fromWall(timezone, Date.parse(`${date}T00:00Z`), 0);
  const python = (date: string) => `datetime(${date.split("-").map(Number)})`;
  const isDate = (text: string) => /^\d{4}-/.test(text);
  const { end, endOffset = 0, exclusions = [] } = more;
  return partitions(
    `TimeWindowPartitionsDefinition(cron_schedule=${json(cron)}, timezone=${json(timezone)}, fmt=${json(fmt)}, ` +
      `start=${python(start)}, end=${end ? python(end) : "None"}, end_offset=${endOffset}, ` +
      `exclusions=[${exclusions.map((each) => (isDate(each) ? python(each) : json(each)))}])`,
    {
      ...{ kind: "time", cron, timezone, fmt, endOffset },
      start: local(start),
      end: end && local(end),
      exclusions: exclusions.map((each) => (isDate(each) ? local(each) : each)),
    },
  );
}

function fixed(...keys: string[]) {
  return partitions(`StaticPartitionsDefinition(${json(keys)})`, { kind: "static", keys });
}

function multi(dimensions: Record<string, any>) {
  const entries = Object.entries(dimensions);
  return partitions(`MultiPartitionsDefinition({${entries.map(([name, each]) => `${json(name)}: ${each.dagster}`)}})`, {
    kind: "multi",
    dimensions: new Map(entries.map(([name, each]) => [name, each.model])),
  });
}

function mapping(dagster: string, model) {
  return { dagster, model, airflow: mappingExpression(model, new Imports()) };
}

function overlap(startOffset = 0, endOffset = 0, allowMissing = false) {
  const allow = allowMissing ? "True" : "False";
  return mapping(`TimeWindowPartitionMapping(${startOffset}, ${endOffset}, ${allow})`, {
    ...{ kind: "time", startOffset, endOffset, allowMissing },
  });
}

function described(built, days: number) {
  const now = built.model.start + days * DAY;
  const instants = Array.from({ length: 60 }, (_, index) => built.model.start - DAY + index * 7 * HOUR);
  return { ...built, now, instants: [...instants, now - 1000, now] };
}

const PARTITIONS = [
  ...["UTC", NEW_YORK, "Europe/Dublin", "America/Santiago", "America/Havana", "Asia/Kolkata"].flatMap((zone) => [
    described(time("0 0 * * *", zone, DATE, "2027-01-01"), 365),
    described(time("30 1 * * *", zone, DATE_TIME, "2027-01-01"), 365),
  ]),
  ...["2027-03-12", "2027-11-05"].flatMap((start) =>
    ["0 * * * *", "15 * * * *", "*/20 * * * *", "30 2 * * *", "0,30 1-3 * * *", "0 0-23 * * 0", "0 22-2 * * *"].map(
      (cron) => described(time(cron, NEW_YORK, DATE_TIME, start), 4),
    ),
  ),
  described(time("0 * * * *", NEW_YORK, "%Y-%m-%dT%H%z", "2027-11-06"), 3),
  ...[
    "0 0 * * 0",
    "0 0 5 * *",
    "0 0 L * *",
    "0 0 * * 1-5",
    "0 0 13 * 5",
    "0 0 */2 * 1",
    "0 6 * * 1#2",
    "0 0 1 */3 *",
  ].map((cron) => described(time(cron, "Europe/Paris", DATE, "2027-01-01"), 365)),
  ...[-2, -1, 0, 1, 2].flatMap((endOffset) => [
    described(time("0 0 * * *", "UTC", DATE, "2027-01-01", { endOffset, end: "2027-01-09" }), 20),
    described(
      time("0 0 * * *", NEW_YORK, DATE, "2027-01-01", { endOffset, exclusions: ["0 0 * * 6,0", "2027-01-06"] }),
      20,
    ),
  ]),
];

function mappingCases(start: string, now: string) {
  const hourly = time("0 * * * *", NEW_YORK, DATE_TIME, start);
  const daily = time("0 0 * * *", NEW_YORK, DATE, start);
  const fromSix = time("0 6 * * *", NEW_YORK, DATE, start);
  const cases = [
    [overlap(), hourly, daily],
    [overlap(-1, 0), hourly, daily],
    [overlap(), daily, hourly],
    [overlap(-1, -1), daily, hourly],
    [overlap(-2, -1), hourly, hourly],
    [overlap(), fromSix, daily],
    [overlap(0, 0, true), fromSix, daily],
  ];
  return cases.map(([mapping, upstream, downstream]) => ({ mapping, upstream, downstream, now: Date.parse(now) }));
}

const daily = time("0 0 * * *", "UTC", DATE, "2027-01-01");
const laterDaily = time("0 0 * * *", "UTC", DATE, "2027-03-05");
const weekly = time("0 0 * * 0", "UTC", DATE, "2027-01-01");
const monthly = time("0 0 1 * *", "UTC", DATE, "2027-01-01");
const weekdays = time("0 0 * * *", "UTC", DATE, "2027-01-01", { exclusions: ["0 0 * * 6,0"] });
const regions = fixed("us", "eu");
const identity = mapping("IdentityPartitionMapping()", { kind: "identity" });
const dimension = mapping("MultiToSingleDimensionPartitionMapping()", { kind: "dimension" });
const byRegion = multi({ region: regions, date: laterDaily });

const MAPPINGS = [
  ...mappingCases("2027-03-12", "2027-03-16T17:30Z"),
  ...mappingCases("2027-11-05", "2027-11-09T17:30Z"),
  ...[
    ...[
      [-1, 0],
      [-1, -1],
      [-6, 0],
      [0, 1],
      [1, 1],
      [0, -1],
    ].map(([from, to]) => [overlap(from, to), daily, daily]),
    [overlap(), daily, weekly],
    [overlap(), weekly, daily],
    [overlap(), weekly, monthly],
    [overlap(-1, -1), monthly, weekly],
    [overlap(), laterDaily, daily],
    [overlap(), daily, laterDaily],
    [overlap(-1, -1), weekdays, weekdays],
    [overlap(), weekdays, weekly],
    [identity, regions, regions],
    [identity, regions, fixed("eu", "asia")],
    [mapping("AllPartitionMapping()", { kind: "all" }), weekly, regions],
    [mapping("LastPartitionMapping()", { kind: "last" }), monthly, weekly],
    [mapping('SpecificPartitionsPartitionMapping(["eu"])', { kind: "specific", keys: ["eu"] }), regions, weekly],
    [
      mapping('StaticPartitionMapping({"us": ["a", "b"], "eu": "b"})', {
        kind: "static",
        downstreamByUpstream: new Map(Object.entries({ us: ["a", "b"], eu: ["b"] })),
      }),
      regions,
      fixed("a", "b", "c"),
    ],
    [identity, byRegion, byRegion],
    [dimension, byRegion, regions],
    [dimension, regions, byRegion],
    [dimension, byRegion, laterDaily],
    [dimension, byRegion, weekly],
    [
      mapping('MultiPartitionMapping({"date": DimensionPartitionMapping("day", TimeWindowPartitionMapping(-1, 0))})', {
        kind: "multi",
        byUpstream: new Map([["date", { to: "day", mapping: overlap(-1, 0).model }]]),
      }),
      byRegion,
      multi({ day: laterDaily, colour: fixed("red", "blue") }),
    ],
  ].map(([mapping, upstream, downstream]) => ({ mapping, upstream, downstream, now: Date.parse("2027-03-16T12:00Z") })),
];

describe("the partitions and mappings of generated code", () => {
  let expected, actual;

  before(() => {
    const asked = { partitions: PARTITIONS, mappings: MAPPINGS };
    const env = {
      PYTHONPATH: packageFile("templates"),
      AIRFLOW__CORE__PLUGINS_FOLDER: packageFile("templates/plugins"),
    };
    expected = askEngine("dagster", join(import.meta.dirname, "dagster_partitions.py"), asked);
    actual = askEngine("airflow", join(import.meta.dirname, "template_partitions.py"), asked, { env });
  });

  for (const [index, { airflow }] of PARTITIONS.entries())
    it(`has Dagster's keys, windows and last keys for ${airflow}`, () => {
      assert.notEqual(expected.partitions[index].keys.length, 0);
      assert.deepEqual(actual.partitions[index], expected.partitions[index]);
    });

  for (const [index, { mapping, upstream, downstream }] of MAPPINGS.entries())
    it(`has Dagster's parents and children for ${mapping.airflow} from ${upstream.airflow} to ${downstream.airflow}`, () => {
      assert.deepEqual(actual.mappings[index], expected.mappings[index]);
    });
});

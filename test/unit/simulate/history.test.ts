import assert from "node:assert/strict";
import { readHistory } from "../../../server/src/simulate/history";
import { formatInstant } from "../../../server/src/zones";

const read = (text: string | Uint8Array) =>
  readHistory(Buffer.from(text), "h.csv").map(({ at, asset, partition }) => [formatInstant(at), asset, partition]);

const ROWS = [
  ["2027-01-14T06:30:00Z", "raw/orders", "2027-01-13"],
  ["2027-01-14T18:05:00Z", "rates", null],
];

describe("reading a history", () => {
  const forms = {
    "plain CSV": "time,asset_key,partition\n2027-01-14T06:30:00Z,raw/orders,2027-01-13\n2027-01-14T18:05:00Z,rates,\n",
    "a spreadsheet's CSV":
      '\ufeffsep=;\r\nWeekly export;;\r\n\r\n"Asset Key";Partition;Time (UTC);Note\r\nrates;;14.01.2027 18:05;"a;b"\r\n;;;\r\n raw/orders ;2027-01-13;14.01.2027 06:30:00;\r\n',
    "tabs and American times":
      "timestamp\tasset\tpartition_key\n1/14/2027 6:30 AM\traw/orders\t2027-01-13\n1/14/27 6:05:00 PM\trates\tNULL",
    "a database's rows":
      'timestamp,asset_key,partition\n2027-01-14 07:30:00.123+01,"[""raw"", ""orders""]",2027-01-13\n2027-01-14 18:05:00 UTC,"[""rates""]",\n',
    "JSON Lines":
      '{"timestamp": 1799908200.2, "asset_key": ["raw", "orders"], "partition": "2027-01-13"}\n\n{"time": "1799949900000", "assetKey": "rates", "partition": null}\n',
  };
  for (const [name, text] of Object.entries(forms)) it(`reads ${name}`, () => assert.deepEqual(read(text), ROWS));

  it("learns from one date which way round the others are", () => {
    const times = read("time,asset\n1/2/2027 06:00,a\n13/2/2027 06:00,a\n46401.25,a").map(([time]) => time);
    assert.deepEqual(times, ["2027-01-14T06:00:00Z", "2027-02-01T06:00:00Z", "2027-02-13T06:00:00Z"]);
  });

  const header = "Title\ntime,asset_key,partition\n2027-01-14T06:30:00Z,a,\n";
  const refusals: [string | Uint8Array, RegExp][] = [
    [`${header}01/02/2027 06:30,a,\n`, /h\.csv, line 4: "01\/02\/2027 06:30" could have the day or the month first/],
    [`${header}\n2027-01-14,a,\n`, /line 5: "2027-01-14" is not a date with a time of day/],
    [`${header}1.8E+09,a,\n`, /line 4: "1.8E\+09" is not a date/],
    [`${header}2027-01-14T06:30:00Z,,\n`, /line 4: the asset key is missing/],
    [`${header}2027-01-14T06:30:00Z,a,x,y\n`, /line 4: there are more values than columns/],
    [`${header}2027-01-14T06:30:00Z,"a,\n`, /line 4: a quoted value is not closed/],
    ['{"time": 1799908200, "asset": "a"}\n{"time": 1799908200\n', /line 2: each line must be one JSON object/],
    ["2027-01-14T06:30:00Z,a,\n", /needs a header row/],
    ["time,asset_key,partition\n", /has no materializations/],
    [Buffer.from(`\ufeff${header}`, "utf16le"), /is not UTF-8/],
  ];
  for (const [text, message] of refusals)
    it(`refuses with ${message.source}`, () => assert.throws(() => read(text), message));
});

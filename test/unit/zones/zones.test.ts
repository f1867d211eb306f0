import assert from "node:assert/strict";
import * as fc from "fast-check";
import * as zones from "../../../server/src/zones";

const { HOUR, MINUTE, formatInstant, fromWall, parseInstant: at } = zones;
const NEW_YORK = "America/New_York";

describe("zones", () => {
  it("finds clock changes to the second", () => {
    const changes = (zone) =>
      zones
        .clockChanges(zone, at("2027-01-01"), at("2028-01-01"))
        .map((each) => [formatInstant(each.at), (each.after - each.before) / MINUTE]);
    assert.deepEqual(changes(NEW_YORK), [
      ["2027-03-14T07:00:00Z", 60],
      ["2027-11-07T06:00:00Z", -60],
    ]);
    assert.deepEqual(changes("Australia/Lord_Howe"), [
      ["2027-04-03T15:00:00Z", -30],
      ["2027-10-02T15:30:00Z", 30],
    ]);
    assert.deepEqual(changes("Asia/Kolkata"), []);
  });

  it("reads a wall in a gap or a fold as Python does", () => {
    const both = (wall) => [
      zones.wallKind(NEW_YORK, at(wall)),
      ...[0, 1].map((fold: 0 | 1) => formatInstant(fromWall(NEW_YORK, at(wall), fold))),
    ];
    assert.deepEqual(both("2027-03-14T02:30"), ["gap", "2027-03-14T07:30:00Z", "2027-03-14T06:30:00Z"]);
    assert.deepEqual(both("2027-11-07T01:30"), ["fold", "2027-11-07T05:30:00Z", "2027-11-07T06:30:00Z"]);
    assert.deepEqual(both("2027-11-07T02:00"), ["unique", "2027-11-07T07:00:00Z", "2027-11-07T07:00:00Z"]);
  });

  it("turns any instant into a wall and back", async () => {
    const zone = fc.constantFrom(NEW_YORK, "Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "-03:30");
    const property = fc.property(zone, fc.integer({ min: at("2020-01-01"), max: at("2030-01-01") }), (name, instant) =>
      [0, 1].some((fold: 0 | 1) => fromWall(name, zones.toWall(name, instant), fold) === instant),
    );
    await fc.assert(property, { seed: 1 });
  });

  it("needs no Intl for UTC", () => {
    const real = Intl.DateTimeFormat;
    Intl.DateTimeFormat = undefined;
    try {
      assert.equal(zones.formatInZone("%H:%M%z", 5 * HOUR, "Etc/Zulu"), "05:00+0000");
    } finally {
      Intl.DateTimeFormat = real;
    }
  });

  it("tells an unknown zone", () => {
    assert.equal(zones.isKnownZone("Mars/Olympus"), false);
    assert.throws(() => zones.offsetAt("Mars/Olympus", 0), /not a known time zone/);
  });

  it("reads ISO 8601, and nothing else", () => {
    for (const text of ["2027-01-14", "2027-01-14T00:00Z", "2027-01-14 05:30:00.000+05:30", "20270113T190000-05"]) {
      assert.equal(formatInstant(at(text)), "2027-01-14T00:00:00Z", text);
    }
    for (const text of ["2027-02-29", "2027-01-14T24:00", "14/01/2027", "2027-01-14T00:00+25:00", ""]) {
      assert.equal(at(text), undefined, text);
    }
  });

  it("refuses what strptime refuses", () => {
    assert.deepEqual(zones.strptime("2027-11-07-01:00-0500", "%Y-%m-%d-%H:%M%z"), {
      wall: at("2027-11-07T01:00"),
      offset: -5 * HOUR,
    });
    for (const [text, format] of [
      ["2027-02-30", "%Y-%m-%d"],
      ["2027-01-01 x", "%Y-%m-%d"],
      ["1 1", "%d %d"],
      ["2027x01", "%Y.%m"],
    ]) {
      assert.equal(zones.strptime(text, format), undefined, text);
    }
  });
});

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { markRuns } from "../../../server/src/simulate/marks";
import { difference, intersection, unionOf } from "../../../server/src/simulate/subset";
import { HOUR } from "../../../server/src/zones";

/** "3a" is a run at 03:00 with the key a. */
const runs = (text: string) =>
  text
    .split(" ")
    .filter(Boolean)
    .map((each) => ({ at: parseFloat(each) * HOUR, key: /[a-z]/.exec(each)?.[0] ?? null }));
const marks = (dagster, lane) =>
  markRuns(runs(dagster), runs(lane))
    .map(({ at, key, mark }) => `${at / HOUR}${key ?? ""}${mark ? `:${mark}` : ""}`)
    .join(" ");

describe("marking a lane", () => {
  it("leaves runs alone that are within a minute", () => assert.equal(marks("1 2", "1.01 2"), "1.01 2"));
  it("marks missing and extra runs", () => assert.equal(marks("1 2 3", "0 1 3"), "0:extra 1 2:missing 3"));
  it("takes a run for late until Dagster's next", () => assert.equal(marks("1 2 3", "2.5 3"), "1:missing 2.5:late 3"));
  it("does not take an early run for a very late one", () =>
    assert.equal(marks("1 9", "8.5"), "1:missing 8.5:extra 9:missing"));
  it("lets a key be late past other keys", () => assert.equal(marks("1a 2b", "2b 3a"), "2b 3a:late"));
  it("marks a shifted key as wrong, not as late", () =>
    assert.equal(marks("1a 2b", "1b 2c"), "1b:wrong-key 2c:wrong-key"));
  it("counts runs at one instant", () => assert.equal(marks("1a 1b", "1b 1b 1a"), "1b 1b:extra 1a"));
});

describe("subsets", () => {
  it("behave as sets", async () => {
    const subsetOf = (members: number[]) => unionOf(members.map((each) => [each, each + 1]));
    const members = fc.array(fc.nat(20));
    const property = fc.property(members, members, (left, right) => {
      assert.deepEqual(
        intersection(subsetOf(left), subsetOf(right)),
        subsetOf(left.filter((each) => right.includes(each))),
      );
      assert.deepEqual(
        difference(subsetOf(left), subsetOf(right)),
        subsetOf(left.filter((each) => !right.includes(each))),
      );
    });
    await fc.assert(property, { seed: 1 });
  });
});

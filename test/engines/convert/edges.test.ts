import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { analyse } from "../../support/analyse";
import { fixture, onAirflow, ruffComplaints, writeFiles } from "./harness";

describe("a project that is converted in part, on Airflow", () => {
  let output: string;
  let airflow: any;

  before(async () => {
    output = writeFiles((await generate(await analyse(fixture("edges")))).files);
    const runs = [
      { job: "working", params: { width: 3 } },
      { job: "stuck" },
      { job: "beacon" },
      { job: "working", select: ["optional_extra"] },
    ];
    airflow = onAirflow(output, runs, { ASSET_STORAGE: "" });
  });

  it("imports, though a module computes with what was left behind", () => {
    assert.deepEqual(airflow.errors, {});
    assert.deepEqual(ruffComplaints(output), []);
  });

  it("runs a fused asset inside its consumer's task, with a param from the run's conf", () => {
    assert.equal(airflow.files["out/finished"], "[0, 0, 0]");
    assert.deepEqual(
      airflow.runs[0].updated.map(([name]) => name),
      ["finished", "optional_extra", "scratch"],
    );
    assert.equal(airflow.tasks["working.scratch"], undefined);
  });

  it("stores values in Airflow's home when no place is set", () => {
    assert.ok(existsSync(join(airflow.home, "storage", "scratch")));
  });

  it("fails each unfinished task where it is unfinished, and updates none of their assets", () => {
    assert.deepEqual([airflow.runs[1].succeeded, airflow.runs[1].updated], [false, []]);
    const wrote = ["before", "after", "built", "models", "sheets"].filter((name) => `out/${name}` in airflow.files);
    assert.deepEqual(wrote, ["before"]);
  });

  it("runs a standalone @asset", () => assert.deepEqual(airflow.runs[2].updated, [["beacon", ""]]));

  it("passes over the assets that a requested run does not select", () => {
    assert.deepEqual(airflow.runs[3].updated, [["optional_extra", ""]]);
  });
});

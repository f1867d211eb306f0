import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../../server/src/emit/generate";
import { analyse } from "../../support/analyse";
import { fixture, onAirflow, onDagster, ruffComplaints, writeFiles } from "./harness";

/** Runs a fixture on Dagster and, converted, on Airflow. `more` adds tests of what Airflow did. */
function sameOnBoth(name: string, more: (results: { airflow?: any }) => void) {
  describe(`the ${name} fixture, converted`, () => {
    const results: { dagster?: any; airflow?: any; output?: string; unfinished?: readonly unknown[] } = {};

    before(async () => {
      const plan = JSON.parse(readFileSync(join(fixture(name), "runs.json"), "utf8"));
      const { files, unfinished } = await generate(await analyse(fixture(name)));
      results.unfinished = unfinished.map(({ reason }) => reason);
      results.output = writeFiles(files);
      results.dagster = onDagster(fixture(name), plan);
      results.airflow = onAirflow(results.output, plan.runs);
    });

    it("is finished, imports and serializes", () => {
      assert.deepEqual(results.unfinished, []);
      assert.deepEqual(results.airflow.errors, {});
    });

    it("satisfies Ruff", () => assert.deepEqual(ruffComplaints(results.output!), []));

    it("ends each run as Dagster does, and updates the same assets and keys", () => {
      const runs = results.airflow.runs.map(({ succeeded, updated }) => ({ succeeded, updated }));
      assert.deepEqual(runs, results.dagster.runs);
    });

    it("writes the same files, and stores the same values at the same paths", () => {
      assert.ok(Object.keys(results.dagster.files).length > 4);
      assert.deepEqual(results.airflow.files, results.dagster.files);
    });

    more(results);
  });
}

sameOnBoth("shop", (results) => {
  const json = (path: string) => JSON.parse(results.airflow.files[`out/${path}.json`]);

  it("keeps a dict's integer keys, which XCom would not, under a `-> dict` annotation", () => {
    assert.deepEqual(json("margin/2025-03-09"), { total: 316.25, noon: 60, hours: 23 });
  });

  it("passes on what a generator yields, to parameters named like Airflow's context, and lets a body call another", () => {
    assert.equal(json("two_baskets"), 15);
  });

  it("fails a partitioned run that has no key, and writes nothing for it", () => {
    assert.equal(results.airflow.runs[3].succeeded, false);
    assert.deepEqual(
      Object.keys(results.airflow.files).filter((path) => path.includes("None")),
      [],
    );
  });

  it("goes on past a failed check, unless it is blocking", () => {
    assert.equal(results.airflow.runs[0].succeeded, true);
    assert.deepEqual(results.airflow.runs[6].updated, [["till/receipts", "2025-03-11"]]);
  });

  it("retries at once where Dagster does", () => {
    assert.deepEqual(results.airflow.tasks["takings.receipts"], { retries: 2, delay: 0, owner: "airflow" });
  });

  it("names a factory's tasks after their assets", () => {
    assert.ok(results.airflow.tasks["pricing.price_fig"] && results.airflow.tasks["pricing.price_plum"]);
  });

  it("puts metadata on the asset's event, and owners on its task", () => {
    assert.deepEqual(results.airflow.runs[0].extras.margin, { total: 316.25 });
    assert.equal(results.airflow.tasks["takings.margin"].owner, "team:finance");
  });
});

sameOnBoth("steps", (results) => {
  it("does not retry a Failure that forbids it, and then runs the failure hook", () => {
    assert.equal(results.airflow.files["out/attempts"], "1");
    assert.match(results.airflow.files["out/breakdown"], /break_down.*the belt snapped/);
  });
});

sameOnBoth("assets", (results) => {
  it("records an inline check and added metadata on the event", () => {
    assert.deepEqual(results.airflow.runs[5].extras.found, { length: 9, checks: { is_text: false } });
  });
});

sameOnBoth("managers", (results) => {
  it("runs only the part of a multi-asset that the run selects", () => {
    assert.deepEqual(results.airflow.runs[5].updated, [["seam", ""]]);
  });
});

sameOnBoth("styles", (results) => {
  it("runs the checks that a factory makes", () => {
    assert.equal(Object.keys(results.airflow.tasks).filter((id) => id.includes("exists")).length, 2);
  });
});

sameOnBoth("settings", (results) => {
  it("reads environment variables when the task runs, also inside nested resources", () => {
    assert.match(results.airflow.files["out/connect"], /ME:7:\{'k': '7'\}:\['7'\]/);
  });
});

sameOnBoth("verdicts", (results) => {
  it("updates only the assets whose values are of their declared types, and does not retry the others", () => {
    const updated = results.airflow.runs[0].updated.map(([name]) => name);
    assert.deepEqual(updated, [
      "good_date",
      "good_reader",
      "good_rows",
      "no_crate",
      "north/oats",
      "overruled",
      "yielded",
    ]);
    assert.equal(results.airflow.files["out/attempts"], "once;");
  });

  it("updates an asset whose blocking check fails, and runs its failure hook alone", () => {
    assert.deepEqual(
      results.airflow.runs[1].updated.map(([name]) => name),
      ["sound", "unsound"],
    );
    assert.equal(results.airflow.files["out/hooks_unsound"], "groan True;");
  });

  it("splits a named tuple among several outputs", () => assert.equal(results.airflow.files["out/bran"], "1;"));

  it("gives a standalone asset the task that fails for its blocking check", () => {
    assert.ok(results.airflow.tasks["alone.alone-checks"]);
  });
});

sameOnBoth("types", (results) => {
  it("passes the steps named good, and no other", () => {
    const updated = results.airflow.runs[0].updated.map(([name]) => name);
    assert.ok(updated.length > 8 && updated.every((name) => name.startsWith("good_")), updated.join());
    assert.deepEqual(
      Object.keys(results.airflow.files).filter((path) => /^out\/(after|good|bad)/.test(path)),
      ["out/after_good_dynamic", "out/good_config", "out/good_default"],
    );
  });
});

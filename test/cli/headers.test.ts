import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dagshift } from "../support/dagshift";
import { writeProject } from "../support/project";

const fixture = (name: string) => readFileSync(join("test/fixtures/headers", name), "utf8");

describe("the headers that users have stored", () => {
  // A fingerprint hashes the model's fields, so renaming or reordering one would make every converted DAG look stale.
  it("still fit their unchanged source", () => {
    const root = writeProject({ "definitions.py": fixture("definitions.py") });
    dagshift(["convert", root]);
    const dags = join(root, "airflow_project/dags");
    const lines = readdirSync(dags)
      .sort()
      .flatMap((name) => readFileSync(join(dags, name), "utf8").match(/^# dagshift-dag.*/gm) ?? []);
    assert.deepEqual(lines, fixture("format-1.txt").trim().split("\n"));
  });
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { packageFile } from "../../../server/src/packageFile";
import { askEngine } from "../../support/engines";
import { fixture } from "./harness";

describe("the resources that only build a client", () => {
  it("call their libraries as Dagster's integrations 0.29.27 were recorded to", () => {
    const script = fileURLToPath(new URL("client_calls.py", import.meta.url));
    const calls = askEngine("airflow", script, null, { env: { PYTHONPATH: packageFile("templates") } });
    assert.deepEqual(calls, JSON.parse(readFileSync(fixture("client_calls.json"), "utf8")));
  });
});
